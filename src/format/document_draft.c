/* Unsaved work that outlives the process. A draft is named KEY-PID.draft, and its first line is the
 * hash of the saved text that it began from. */
#include "document_parts.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "weir/os/files.h"
#include "weir/os/lock.h"

#define DRAFT_ENDING ".draft"

static char *draft_prefix(const struct document *document)
{
    const char *file = document->path ? document->path : document->converted_from;
    char *real_path = path_resolve(file ? file : ".");
    char *prefix = text_format("%.24s-", hash_bytes(real_path, strlen(real_path)).hex);
    free(real_path);
    return prefix;
}

static struct hash saved_hash(const struct document *document)
{
    return hash_bytes(buffer_text(&document->saved), document->saved.size);
}

void document_let_draft_go(struct document *document)
{
    if (document->draft_path && document->draft_lock >= 0)
        close(document->draft_lock);
    free(document->draft_path);
    document->draft_path = NULL;
}

void document_discard_draft(struct document *document)
{
    if (document->draft_path)
        unlink(document->draft_path);
    document_let_draft_go(document);
}

/* Makes the file at path the document's one draft. */
static void hold_draft(struct document *document, const char *path)
{
    if (text_equal(document->draft_path, path))
        document_let_draft_go(document);
    else
        document_discard_draft(document);
    document->draft_path = text_copy(path);
    document->draft_lock = lock_open(path, NULL);
    if (document->draft_lock >= 0)
        lock_try(document->draft_lock);
}

bool document_write_draft(struct document *document, const char *folder, struct error *error)
{
    /* What was only converted or copied can be had again. */
    if (!document_is_modified(document) || (!document->path && !document_can_undo(document))) {
        document_discard_draft(document);
        return true;
    }
    char *prefix = draft_prefix(document);
    char *path = text_format("%s/%s%ld" DRAFT_ENDING, folder, prefix, (long)getpid());
    struct buffer draft = { 0 };
    buffer_format(&draft, "%s\n", document->has_stale_base ? "stale" : saved_hash(document).hex);
    buffer_add(&draft, buffer_text(&document->text), document->text.size);
    bool is_written = folder_make(folder, 0700, error) &&
                      file_replace(path, draft.bytes, draft.size, 0600, error);
    if (is_written)
        hold_draft(document, path);
    buffer_free(&draft);
    free(path);
    free(prefix);
    return is_written;
}

static bool is_orphan(const char *path)
{
    int lock = lock_open(path, NULL);
    bool is_free = lock >= 0 && lock_try(lock);
    if (lock >= 0)
        close(lock);
    return is_free;
}

/* The latest one, in the arena; or NULL. */
static const char *find_orphan(struct arena *arena, const struct document *document,
                               const char *folder)
{
    struct text_list names = { 0 };
    const char *prefix = arena_adopt(arena, draft_prefix(document), free), *latest = NULL;
    time_t latest_time = 0;
    folder_list(folder, &names, NULL);
    VECTOR_EACH (name, &names) {
        struct stat status;
        const char *path = arena_format(arena, "%s/%s", folder, *name);
        if (text_starts_with(*name, prefix) && text_ends_with(*name, DRAFT_ENDING) &&
            stat(path, &status) == 0 && status.st_mtime >= latest_time && is_orphan(path)) {
            latest_time = status.st_mtime;
            latest = path;
        }
    }
    text_list_free(&names);
    return latest;
}

bool document_restore_draft(struct document *document, const char *folder)
{
    struct arena arena = { 0 };
    struct buffer draft = { 0 };
    const char *path = find_orphan(&arena, document, folder);
    const char *header_end = path && file_read(path, BUNDLE_LIMIT, &draft, NULL)
                                 ? strchr(buffer_text(&draft), '\n')
                                 : NULL;
    uint64_t revision = document->revision;
    if (header_end) {
        document_replace_text(document, header_end + 1,
                              draft.size - (size_t)(header_end + 1 - draft.bytes));
        document->has_stale_base = document_is_modified(document) &&
                                   !text_starts_with(draft.bytes, saved_hash(document).hex);
        hold_draft(document, path);
        document_write_draft(document, folder, NULL);
    }
    buffer_free(&draft);
    arena_clear(&arena);
    return document->revision != revision;
}
