/* A document and its file: opening, saving, outside changes and drafts. */
#include "document_parts.h"

#include <string.h>

#include "unpack.h"
#include "weir/os/files.h"

static bool buffers_equal(const struct buffer *a, const struct buffer *b)
{
    return a->size == b->size && memcmp(buffer_text(a), buffer_text(b), a->size) == 0;
}

static void mark_saved(struct document *document)
{
    buffer_truncate(&document->saved, 0);
    buffer_add(&document->saved, buffer_text(&document->text), document->text.size);
    document->has_stale_base = false;
}

struct document *document_from_text(const char *text, const struct carried_file *files,
                                    size_t file_count, const struct load_options *options)
{
    struct document *document = document_new(options);
    buffer_add_text(&document->text, text);
    document->files =
        carried_files_copy(&document->arena, (struct carried_files){ files, file_count });
    document_load_again(document);
    return document;
}

/* Gives the document the native text of its file, which is of another dialect. */
static bool convert(struct document *document, struct error *error)
{
    struct problems problems = { 0 };
    struct workflow *root = workflow_load(document->path, &document->options, &problems);
    if (root) {
        buffer_truncate(&document->text, 0);
        buffer_truncate(&document->saved, 0);
        unpack_write_native(&document->text, root);
        problems_copy(&document->translation_problems, &root->origin->translation_problems, 0);
        document->files = carried_files_copy(
            &document->arena, (struct carried_files){ root->files, root->file_count });
        text_assign(&document->identity, root->identity);
        document->converted_from = document->path;
        document->path = NULL;
    }
    VECTOR_EACH (problem, &problems)
        if (!root && problem->code != ERROR_WARNING)
            error_at(error, problem->code, problem->pos, "%s", problem->message);
    workflow_free(root);
    problems_free(&problems);
    return document->converted_from;
}

struct document *document_open(const char *path, const struct load_options *options,
                               struct error *error)
{
    struct document *document = document_new(options);
    document->path = text_copy(path);
    document->identity = load_identity_of_path(path);
    if (file_exists(path) && !source_read(path, &document->text, error)) {
        document_free(document);
        return NULL;
    }
    mark_saved(document);
    document->is_own = strspn(buffer_text(&document->text), " \t\r\n") == document->text.size;
    struct parsed_text parsed = document_parse(document);
    if (source_dialect(parsed.tree) != DIALECT_NATIVE) {
        parsed_text_free(&parsed);
        if (!convert(document, error)) {
            document_free(document);
            return NULL;
        }
        parsed = document_parse(document);
    }
    document_rebuild(document, parsed);
    return document;
}

const char *document_path(const struct document *document)
{
    return document->path;
}

const char *document_converted_from(const struct document *document)
{
    return document->path ? NULL : document->converted_from;
}

bool document_is_own(const struct document *document)
{
    return document->is_own;
}

bool document_is_modified(const struct document *document)
{
    return !buffers_equal(&document->text, &document->saved);
}

bool document_changed_outside(const struct document *document)
{
    struct buffer text = { 0 };
    bool differs = document->path && source_read(document->path, &text, NULL) &&
                   (document->has_stale_base || !buffers_equal(&text, &document->saved));
    buffer_free(&text);
    return differs;
}

bool document_reload(struct document *document, struct error *error)
{
    if (!document->path)
        return error_set(error, ERROR_NOT_FOUND, "the workflow has no file yet");
    struct buffer text = { 0 };
    bool is_read = source_read(document->path, &text, error);
    if (is_read) {
        document_replace_text(document, buffer_text(&text), text.size);
        mark_saved(document);
        document->is_own = false;
    }
    buffer_free(&text);
    return is_read;
}

static bool may_save_at(const struct document *document, const char *path, bool overwrite,
                        struct error *error)
{
    if (!path)
        return error_set(error, ERROR_INVALID, "the workflow has no file name yet");
    if (paths_match(document->converted_from, path))
        return error_set(error, ERROR_INVALID,
                         "%s is in another format and stays as it is; save under a new name", path);
    if (overwrite)
        return true;
    if (!paths_match(document->path, path))
        return !file_exists(path) || error_set(error, ERROR_CONFLICT, "%s already exists", path);
    return !document_changed_outside(document) ||
           error_set(error, ERROR_CONFLICT, "%s was changed outside weir", path);
}

static bool write_with_files(const struct document *document, const char *path, struct error *error)
{
    struct unpacking unpacking = { 0 };
    char *folder = path_folder(path);
    bool is_done =
        unpack_files(&unpacking, document->files, folder, error) &&
        file_replace(path, buffer_text(&document->text), document->text.size, 0666, error);
    unpack_end(&unpacking, is_done);
    free(folder);
    return is_done;
}

bool document_save(struct document *document, const char *path, bool overwrite, struct error *error)
{
    path = path ? path : document->path;
    if (!may_save_at(document, path, overwrite, error))
        return false;
    bool is_at_home = paths_match(document->path, path);
    if (is_at_home && file_exists(path) && !document_is_modified(document) &&
        !document_changed_outside(document))
        return true;
    if (!write_with_files(document, path, error))
        return false;
    mark_saved(document);
    text_assign(&document->path, path);
    free(document->identity);
    document->identity = load_identity_of_path(document->path);
    document->files = (struct carried_files){ 0 };
    problems_free(&document->translation_problems);
    if (!is_at_home)
        document_load_again(document);
    return true;
}
