/* The index is lines of tab-separated fields, only ever appended to or replaced whole. A line holds
 * the header of a run that has no executor, which cannot change, or just an id, which voids the
 * lines before it. A line that does not parse is passed over, and its run is read again. */
#include "weir/store/index.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layout.h"
#include "parts.h"
#include "weir/base/map.h"
#include "weir/os/clock.h"
#include "weir/os/fifo.h"
#include "weir/os/files.h"
#include "weir/os/lock.h"

enum { ID, STATUS, PROMPTS, TRY, STARTED, CHANGED, NAME, PATH, FOLDER, USER, FIELD_COUNT };
/* A folder that holds no run for longer than this is not one that is just being started. */
enum { LONGEST_START_MS = 60000 };

static int index_lock(void)
{
    char *runs = home_path("runs");
    int fd = folder_exists(runs) ? lock_open(runs, NULL) : -1;
    if (fd >= 0)
        lock_take(fd);
    free(runs);
    return fd;
}

static void index_write(const struct buffer *lines, int how)
{
    char *path = home_path(INDEX_FILE);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | how, 0600);
    /* An index that lacks a line may be wrong; one that is gone is only slow. */
    if (fd < 0 || !fd_write_all(fd, lines->bytes, lines->size))
        unlink(path);
    if (fd >= 0)
        close(fd);
    free(path);
}

static void index_append(struct buffer *lines, int how)
{
    int lock = index_lock();
    if (lock >= 0) {
        index_write(lines, O_APPEND | how);
        close(lock);
    }
    buffer_free(lines);
}

static void line_write(struct buffer *out, const struct run_header *header)
{
    const char *texts[] = { header->name, header->path, header->folder, header->user };
    bool fits = header->status != RUN_RUNNING;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        fits = fits && !(texts[i] && strpbrk(texts[i], "\t\n"));
    if (!fits)
        return;
    buffer_format(out, "%s\t%d\t%d\t%d\t%" PRId64 "\t%" PRId64, header->id.text, header->status,
                  header->has_open_prompts, header->is_try, header->started_ms, header->status_ms);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_format(out, "\t%s", texts[i] ? texts[i] : "");
    buffer_add_byte(out, '\n');
}

void index_remember(const struct run_header *header)
{
    struct buffer line = { 0 };
    line_write(&line, header);
    index_append(&line, 0);
}

static void index_void(const char *run_id, int how)
{
    struct buffer line = { 0 };
    buffer_format(&line, "\n%s\n", run_id);
    index_append(&line, how);
}

/* Were this line lost in a power cut, the one that it voids would be believed for ever. */
void index_forget(const char *run_id)
{
    index_void(run_id, O_DSYNC);
}

static bool line_parse(char *const fields[FIELD_COUNT], struct run_header *header)
{
    int64_t status;
    if (!text_to_integer(fields[STATUS], &status) || status <= RUN_RUNNING ||
        status > RUN_CANCELLED || !text_to_integer(fields[STARTED], &header->started_ms) ||
        !text_to_integer(fields[CHANGED], &header->status_ms))
        return false;
    memcpy(header->id.text, fields[ID], sizeof header->id.text);
    header->status = status;
    header->has_open_prompts = *fields[PROMPTS] == '1';
    header->is_try = *fields[TRY] == '1';
    header->name = fields[NAME];
    header->path = *fields[PATH] ? fields[PATH] : NULL;
    header->folder = fields[FOLDER];
    header->user = fields[USER];
    return true;
}

struct listing {
    struct arena *arena;
    struct run_entries *entries;
    struct map cached; /* Id to header. */
    size_t line_count;
    struct buffer learned; /* Lines that the index lacks. */
};

static void listing_take_line(struct listing *listing, char *line)
{
    char *fields[FIELD_COUNT];
    size_t count = 0;
    while (line && count < FIELD_COUNT)
        fields[count++] = strsep(&line, "\t");
    listing->line_count++;
    if (!run_id_is_valid(fields[ID]))
        return;
    struct run_header *header = ARENA_NEW(listing->arena, struct run_header);
    bool is_whole = count == FIELD_COUNT && !line && line_parse(fields, header);
    map_put(&listing->cached, fields[ID], is_whole ? header : NULL);
}

static void listing_read_index(struct listing *listing)
{
    char *path = home_path(INDEX_FILE);
    struct buffer content = { 0 };
    file_read(path, 1024 * MEGABYTE, &content, NULL);
    size_t size = content.size;
    char *line = arena_adopt(listing->arena, buffer_take(&content), free), *end = line + size;
    for (char *newline; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
        *newline = '\0';
        listing_take_line(listing, line);
    }
    if (line < end)
        buffer_add_byte(&listing->learned, '\n');
    free(path);
}

static void listing_add_damaged(struct listing *listing, const char *run_id,
                                const struct error *cause)
{
    char *folder = home_run_folder(run_id);
    struct stat status;
    bool is_there = stat(folder, &status) == 0;
    free(folder);
    if (!is_there)
        return;
    int64_t changed_ms = (int64_t)status.st_mtime * 1000;
    if (cause->code == ERROR_NOT_FOUND && clock_wall_ms() - changed_ms < LONGEST_START_MS)
        return;
    struct run_entry entry = {
        .header = { .name = "", .started_ms = changed_ms, .status_ms = changed_ms },
        .damage = arena_text(listing->arena, cause->message),
        .is_ruined = cause->code == ERROR_INVALID || cause->code == ERROR_NOT_FOUND,
    };
    entry.header.status = RUN_FAILED;
    memcpy(entry.header.id.text, run_id, sizeof entry.header.id.text);
    VECTOR_PUSH(listing->entries, entry);
}

/* An executor that arrives later voids the new line, as it has to wait for the index's lock. */
static void listing_read_run(struct listing *listing, const char *run_id)
{
    struct error error = { 0 };
    struct run_entry entry = { 0 };
    struct store *store = store_open(run_id, &error);
    entry.has_executor = store && store_has_executor(store);
    if (store && store_read_header(store, listing->arena, &entry.header, &error)) {
        VECTOR_PUSH(listing->entries, entry);
        if (!entry.has_executor)
            line_write(&listing->learned, &entry.header);
    } else {
        listing_add_damaged(listing, run_id, &error);
    }
    store_close(store);
    error_clear(&error);
}

static bool listing_read_folders(struct listing *listing, struct error *error)
{
    char *runs = home_path("runs");
    DIR *folder = opendir(runs);
    if (!folder)
        error_from_errno(error, "cannot list %s", runs);
    free(runs);
    for (const struct dirent *child; folder && (child = readdir(folder));) {
        const struct run_header *header = map_get(&listing->cached, child->d_name);
        if (header)
            VECTOR_PUSH(listing->entries, (struct run_entry){ .header = *header });
        else if (run_id_is_valid(child->d_name))
            listing_read_run(listing, child->d_name);
    }
    return folder && closedir(folder) == 0;
}

static void listing_save(struct listing *listing)
{
    if (listing->line_count <= 2 * listing->entries->count + 100) {
        if (listing->learned.size)
            index_write(&listing->learned, O_APPEND);
        return;
    }
    buffer_truncate(&listing->learned, 0);
    VECTOR_EACH (entry, listing->entries) {
        if (!entry->damage && !entry->has_executor)
            line_write(&listing->learned, &entry->header);
    }
    index_write(&listing->learned, O_TRUNC);
}

static int entry_compare(const void *a, const void *b)
{
    const struct run_header *first = a, *second = b;
    if (first->started_ms != second->started_ms)
        return first->started_ms > second->started_ms ? -1 : 1;
    return strcmp(first->id.text, second->id.text);
}

bool index_list(struct arena *arena, struct run_entries *entries, struct error *error)
{
    int lock = index_lock();
    if (lock < 0)
        return true;
    struct listing listing = { .arena = arena, .entries = entries };
    listing_read_index(&listing);
    bool ok = listing_read_folders(&listing, error);
    if (ok)
        listing_save(&listing);
    close(lock);
    map_free(&listing.cached, NULL);
    buffer_free(&listing.learned);
    if (entries->count)
        qsort(entries->items, entries->count, sizeof *entries->items, entry_compare);
    return ok;
}

/* One that cannot be opened may go, as the caller knows better: on a full disk, none can be. */
static bool run_check_ended(const char *run_id, struct error *error)
{
    struct arena arena = { 0 };
    struct error cause = { 0 };
    struct run_header header;
    struct store *store = store_open(run_id, &cause);
    bool is_readable = store && store_read_header(store, &arena, &header, &cause);
    bool may_go =
        is_readable ? run_status_is_final(header.status) : cause.code != ERROR_UNSUPPORTED;
    if (!may_go && is_readable)
        error_set(error, ERROR_CONFLICT, "run %s has not ended", run_id);
    else if (!may_go)
        error_set(error, ERROR_CONFLICT, "%s", cause.message);
    store_close(store);
    error_clear(&cause);
    arena_clear(&arena);
    return may_go;
}

bool index_remove_run(const char *run_id, struct error *error)
{
    char *folder = home_run_folder(run_id), *bell = home_path(BELL_FILE);
    char *database = path_join(folder, DATABASE_FILE);
    bool ok = run_check_ended(run_id, error);
    int claim = ok ? claim_take_when_free(folder) : -1;
    /* It may have been resumed in between. */
    ok = claim >= 0 ? run_check_ended(run_id, error)
                    : error_set(error, ERROR_CONFLICT, "run %s is in use, or gone", run_id);
    if (ok)
        index_void(run_id, 0);
    /* The database goes first, so that no executor can take up what is left. */
    ok = ok && tree_remove(database, error) && tree_remove(folder, error);
    if (claim >= 0)
        close(claim);
    bell_ring(bell);
    free(database);
    free(bell);
    free(folder);
    return ok;
}
