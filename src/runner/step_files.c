#include "step_files.h"

#include <string.h>
#include <unistd.h>

#include "weir/os/files.h"
#include "weir/os/host.h"

struct step_file {
    char *path;
    int memory_fd; /* -1 for a file on disk. */
    size_t holders;
};

/* The newest file of its sort, which later steps share until it is out of date. */
struct shared_file {
    struct step_file *file;
    int32_t owner;
};

struct step_files {
    char *folder; /* NULL until it is made. */
    uint64_t count;
    struct shared_file state, inputs;
};

static void step_file_release(void *object)
{
    struct step_file *file = object;
    if (!file || --file->holders)
        return;
    if (file->memory_fd >= 0)
        close(file->memory_fd);
    else
        unlink(file->path);
    free(file->path);
    free(file);
}

struct step_files *step_files_new(void)
{
    return NEW(struct step_files);
}

void step_files_free(struct executor *executor)
{
    struct step_files *files = executor->step_files;
    step_file_release(files->state.file);
    step_file_release(files->inputs.file);
    if (files->folder)
        tree_remove(files->folder, NULL);
    free(files->folder);
    free(files);
}

void step_files_note_state_change(struct executor *executor)
{
    step_file_release(executor->step_files->state.file);
    executor->step_files->state.file = NULL;
}

static char *step_files_new_path(struct executor *executor, const char *ending, struct error *error)
{
    struct step_files *files = executor->step_files;
    if (!files->folder) {
        /* An executor that was killed leaves its files behind. */
        char *folder = path_join(executor->folder, "tmp");
        if (!tree_remove(folder, error) || !folder_make(folder, 0700, error)) {
            free(folder);
            return NULL;
        }
        files->folder = folder;
    }
    return text_format("%s/%llu-%s", files->folder, (unsigned long long)++files->count, ending);
}

static struct step_file *step_file_new(struct executor *executor, const char *ending,
                                       const char *bytes, size_t size, struct error *error)
{
    struct step_file *file = NEW(struct step_file);
    *file = (struct step_file){ .memory_fd = -1, .holders = 1 };
    bool ok;
    if (mask_touches(&executor->setup.mask, MASK_CUT, bytes, size))
        ok = (file->memory_fd = host_memory_file(bytes, size, &file->path, error)) >= 0;
    else
        ok = (file->path = step_files_new_path(executor, ending, error)) &&
             file_write(file->path, bytes, size, 0400, error);
    if (ok)
        return file;
    executor_check_disk(executor, error);
    free(file->path);
    free(file);
    return NULL;
}

/* The task takes over one hold on the file. */
static const char *step_file_lend(struct step_file *file, struct hosted_task *hosted)
{
    arena_adopt(&hosted->arena, file, step_file_release);
    if (file->memory_fd >= 0)
        text_list_add(&hosted->memory_files, file->path);
    return file->path;
}

static const char *shared_file_lend(struct shared_file *shared, struct hosted_task *hosted,
                                    const char *ending, int32_t owner, const struct json *value,
                                    struct error *error)
{
    if (!shared->file || shared->owner != owner) {
        char *text = value ? json_print(value, JSON_SPACED) : text_copy("{}");
        step_file_release(shared->file);
        *shared = (struct shared_file){
            step_file_new(hosted->executor, ending, text, strlen(text), error), owner
        };
        free(text);
    }
    if (!shared->file)
        return NULL;
    shared->file->holders++;
    return step_file_lend(shared->file, hosted);
}

const char *step_files_state(struct hosted_task *hosted, struct error *error)
{
    int32_t owner;
    const struct json *state = sched_state(hosted->executor->sched, hosted->task.id, &owner);
    return shared_file_lend(&hosted->executor->step_files->state, hosted, "state.json", owner,
                            state, error);
}

const char *step_files_inputs(struct hosted_task *hosted, struct error *error)
{
    return shared_file_lend(&hosted->executor->step_files->inputs, hosted, "inputs.json",
                            hosted->task.id.scope,
                            sched_inputs(hosted->executor->sched, hosted->task.id), error);
}

const char *step_files_script(struct hosted_task *hosted, const char *script, const char *wanted,
                              struct error *error)
{
    size_t size = strlen(script);
    /* Whatever a step has left at that path, such as a link, is not written through. */
    if (wanted && !mask_touches(&hosted->executor->setup.mask, MASK_CUT, script, size)) {
        if (tree_remove(wanted, error) && file_write(wanted, script, size, 0666, error))
            return wanted;
        executor_check_disk(hosted->executor, error);
        return NULL;
    }
    struct step_file *file = step_file_new(hosted->executor, "script", script, size, error);
    return file ? step_file_lend(file, hosted) : NULL;
}
