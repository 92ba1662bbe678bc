#include "unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "carried.h"
#include "contents.h"
#include "weir/format/bundle.h"
#include "weir/os/files.h"
#include "yaml_write.h"

static bool make_folders(struct unpacking *unpacking, const char *folder, struct error *error)
{
    if (folder_exists(folder))
        return true;
    char *parent = path_folder(folder);
    bool is_made =
        make_folders(unpacking, parent, error) &&
        (mkdir(folder, 0777) == 0 || error_from_errno(error, "cannot make the folder %s", folder));
    if (is_made)
        text_list_add(&unpacking->folders, folder);
    free(parent);
    return is_made;
}

/* path is absolute and resolved. */
static bool create_file(struct unpacking *unpacking, const char *path,
                        const struct carried_file *file, struct error *error)
{
    char *folder = path_folder(path);
    bool has_folder = make_folders(unpacking, folder, error);
    free(folder);
    if (!has_folder)
        return false;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->is_executable ? 0777 : 0666);
    if (fd < 0 && errno == EEXIST)
        return error_set(error, ERROR_CONFLICT, "%s already exists, and weir overwrites nothing",
                         path);
    if (fd < 0)
        return error_from_errno(error, "cannot write %s", path);
    text_list_add(&unpacking->files, path);
    bool is_written = fd_write_all(fd, file->bytes, file->size) ||
                      error_from_errno(error, "cannot write %s", path);
    return (close(fd) == 0 || error_from_errno(error, "cannot write %s", path)) && is_written;
}

static bool is_there_already(const char *path, const struct carried_file *file)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (!file->is_executable || status.st_mode & S_IXUSR) &&
           file_holds(path, file->bytes, file->size);
}

static bool unpack_file(struct unpacking *unpacking, const char *real_folder,
                        const struct carried_file *file, struct error *error)
{
    char *path = path_join(real_folder, file->path), *real_path = path_resolve(path);
    bool is_done =
        text_equal(path, real_path) ||
        error_set(error, ERROR_CONFLICT,
                  "%s leads through a symbolic link, so weir does not write there", path);
    is_done =
        is_done && (is_there_already(path, file) || create_file(unpacking, path, file, error));
    free(real_path);
    free(path);
    return is_done;
}

bool unpack_files(struct unpacking *unpacking, struct carried_files files, const char *folder,
                  struct error *error)
{
    char *real_folder = path_resolve(folder);
    bool is_done = true;
    for (size_t i = 0; i < files.count && is_done; i++)
        is_done = unpack_file(unpacking, real_folder, &files.items[i], error);
    free(real_folder);
    return is_done;
}

void unpack_end(struct unpacking *unpacking, bool keep)
{
    for (size_t i = 0; !keep && i < unpacking->files.count; i++)
        unlink(unpacking->files.items[i]);
    for (size_t i = unpacking->folders.count; !keep && i > 0; i--)
        rmdir(unpacking->folders.items[i - 1]);
    text_list_free(&unpacking->files);
    text_list_free(&unpacking->folders);
}

static struct carried_files files_of(const struct workflow *root)
{
    return (struct carried_files){ root->files, root->file_count };
}

bool workflow_can_be_imported(const struct workflow *root, const struct problems *problems)
{
    if (!root || problems_error_count(&root->origin->translation_problems))
        return false;
    VECTOR_EACH (problem, problems)
        if (problem->code != ERROR_WARNING &&
            (problem->code != ERROR_UNSUPPORTED || root->origin->dialect != DIALECT_CHATDEV))
            return false;
    return true;
}

/* One comment for each message, however many places it concerns. */
static void write_notes(struct buffer *out, const struct problems *problems)
{
    struct map firsts = { 0 }, repeated = { 0 };
    VECTOR_EACH (problem, problems)
        map_put(map_has(&firsts, problem->message) ? &repeated : &firsts, problem->message,
                problem);
    MAP_EACH (entry, &firsts) {
        const struct error *problem = map_value(entry);
        buffer_format(out, "# %s line %d of the original%s: ",
                      problem->code == ERROR_WARNING ? "Note on" : "Not translated, from",
                      problem->pos.line,
                      map_has(&repeated, problem->message) ? ", and others" : "");
        yaml_write_comment(out, problem->message);
        buffer_add_byte(out, '\n');
    }
    buffer_add_text(out, problems->count ? "\n" : "");
    map_free(&firsts, NULL);
    map_free(&repeated, NULL);
}

void unpack_write_native(struct buffer *out, const struct workflow *root)
{
    write_notes(out, &root->origin->translation_problems);
    yaml_write(out, root->source);
}

/* Scripts, functions and subgraphs are found from the workflow's folder, so they move with it. */
static bool copy_own_files(struct unpacking *unpacking, const struct workflow *root,
                           const char *real_folder, struct error *error)
{
    if (root->origin->dialect == DIALECT_BUNDLE || root->origin->dialect == DIALECT_DAP ||
        text_equal(real_folder, root->folder))
        return true;
    struct contents contents;
    contents_gather(&contents, root);
    bool is_done = true;
    VECTOR_EACH (path, &contents.paths) {
        struct carried_file file;
        is_done = is_done &&
                  contents_read(&contents, &contents.arena, *path, BUNDLE_LIMIT, &file, error) &&
                  unpack_file(unpacking, real_folder, &file, error);
    }
    contents_free(&contents);
    return is_done;
}

bool workflow_import(const struct workflow *root, const char *path, struct text_list *written,
                     struct error *error)
{
    struct buffer text = { 0 };
    unpack_write_native(&text, root);
    struct carried_file file = { .bytes = text.bytes, .size = text.size };
    struct unpacking unpacking = { 0 };
    char *folder = path_folder(path), *real_folder = path_resolve(folder);
    char *real_path = path_join(real_folder, path_name(path));
    bool is_done = create_file(&unpacking, real_path, &file, error) &&
                   unpack_files(&unpacking, files_of(root), folder, error) &&
                   copy_own_files(&unpacking, root, real_folder, error);
    for (size_t i = 0; is_done && i < unpacking.files.count; i++) {
        const char *name = path_below(real_folder, unpacking.files.items[i]);
        text_list_give(written, text_format("%.*s%s", (int)(path_name(path) - path), path, name));
    }
    unpack_end(&unpacking, is_done);
    free(real_path);
    free(real_folder);
    free(folder);
    buffer_free(&text);
    return is_done;
}

/* Data is never bundled, so what lies beside the bundle under a name that a node reads is linked.
 */
static void link_data_files(const struct workflow *root, const char *folder)
{
    struct arena arena = { 0 };
    struct need_list needs = { .arena = &arena };
    struct unpacking unpacking = { 0 };
    workflow_needs(root, &needs);
    VECTOR_EACH (need, &needs) {
        if (need->type != NEED_DATA_FILE || !need->name)
            continue;
        char *link = arena_adopt(&arena,
                                 path_normalize(arena_adopt(
                                     &arena, path_join(need->workflow->folder, need->name), free)),
                                 free);
        const char *relative = path_below(folder, link);
        if (!relative || carried_path_fault(relative))
            continue;
        const char *target = arena_adopt(&arena, path_join(root->home, relative), free);
        if (file_exists(target) && !folder_exists(target) &&
            make_folders(&unpacking, arena_adopt(&arena, path_folder(link), free), NULL))
            (void)!symlink(target, link);
    }
    unpack_end(&unpacking, true);
    VECTOR_FREE(&needs);
    arena_clear(&arena);
}

bool bundle_unpack(struct workflow *root, const char *folder, struct error *error)
{
    if (!root->file_count)
        return true;
    struct unpacking unpacking = { 0 };
    bool is_done = unpack_files(&unpacking, files_of(root), folder, error);
    unpack_end(&unpacking, is_done);
    if (!is_done)
        return false;
    const char *old_folder = root->folder,
               *new_folder = arena_adopt(root->arena, path_resolve(folder), free);
    for (size_t i = 0; i < root->all_count; i++) {
        struct workflow *workflow = (struct workflow *)root->all[i];
        const char *below = path_below(old_folder, workflow->folder);
        if (below)
            workflow->folder =
                *below ? arena_adopt(root->arena, path_join(new_folder, below), free) : new_folder;
    }
    link_data_files(root, new_folder);
    return true;
}
