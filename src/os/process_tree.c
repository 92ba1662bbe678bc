#include "process_tree.h"

#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "weir/os/clock.h"
#include "weir/os/files.h"

#define POLL_MS 5
/* A process in uninterruptible sleep may never die. */
#define KILL_PATIENCE_MS 10000

struct living {
    pid_t pid, parent, session;
    bool is_member;
};

struct living_list {
    VECTOR_OF(struct living);
};

static bool proc_read(pid_t pid, const char *name, struct buffer *out)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    buffer_truncate(out, 0);
    return file_read(path, 16 * MEGABYTE, out, NULL) && out->size;
}

static bool living_read(pid_t pid, struct living *living, struct buffer *scratch)
{
    /* "pid (name) state parent group session ...", where the name may hold anything. */
    char *rest = proc_read(pid, "stat", scratch) ? strrchr(scratch->bytes, ')') : NULL;
    if (!rest || strlen(rest) < 4 || rest[2] == 'Z' || rest[2] == 'X')
        return false;
    *living = (struct living){ .pid = pid, .parent = (pid_t)strtol(rest + 3, &rest, 10) };
    (void)strtol(rest, &rest, 10);
    living->session = (pid_t)strtol(rest, NULL, 10);
    return true;
}

static int living_compare(const void *a, const void *b)
{
    return ((const struct living *)a)->pid - ((const struct living *)b)->pid;
}

static void living_list_read(struct living_list *list, struct buffer *scratch)
{
    DIR *proc = opendir("/proc");
    if (!proc)
        return;
    for (struct dirent *entry; (entry = readdir(proc));) {
        int64_t pid;
        struct living living;
        if (text_to_integer(entry->d_name, &pid) && living_read((pid_t)pid, &living, scratch))
            VECTOR_PUSH(list, living);
    }
    closedir(proc);
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, living_compare);
}

static const struct living *living_find(const struct living_list *list, pid_t pid)
{
    struct living key = { .pid = pid };
    return bsearch(&key, list->items, list->count, sizeof key, living_compare);
}

static bool tree_has_session(const struct process_tree *tree, pid_t session)
{
    VECTOR_EACH (known, &tree->sessions)
        if (*known == session)
            return true;
    return false;
}

static bool tree_has_tag_of(const struct process_tree *tree, pid_t pid, struct buffer *scratch)
{
    if (!tree->tag_prefix || !proc_read(pid, "environ", scratch))
        return false;
    for (size_t at = 0; at < scratch->size; at += strlen(scratch->bytes + at) + 1) {
        const char *line = scratch->bytes + at;
        if (text_starts_with(line, PROCESS_TAG_NAME "="))
            return text_starts_with(line + sizeof PROCESS_TAG_NAME, tree->tag_prefix);
    }
    return false;
}

static void tree_admit(struct process_tree *tree, struct living *living)
{
    living->is_member = true;
    if (!tree_has_session(tree, living->session))
        VECTOR_PUSH(&tree->sessions, living->session);
}

static void tree_mark_members(struct process_tree *tree, struct living_list *list,
                              struct buffer *scratch)
{
    pid_t own_session = getsid(0);
    VECTOR_EACH (living, list)
        if (living->session != own_session && tree_has_tag_of(tree, living->pid, scratch))
            tree_admit(tree, living);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        VECTOR_EACH (living, list) {
            if (living->is_member || living->session == own_session)
                continue;
            const struct living *parent = living_find(list, living->parent);
            if (tree_has_session(tree, living->session) || (parent && parent->is_member)) {
                tree_admit(tree, living);
                has_grown = true;
            }
        }
    }
}

size_t process_tree_signal(struct process_tree *tree, int signal_number)
{
    struct living_list list = { 0 };
    struct buffer scratch = { 0 };
    living_list_read(&list, &scratch);
    tree_mark_members(tree, &list, &scratch);
    size_t count = 0;
    VECTOR_EACH (living, &list)
        count += living->is_member && kill(living->pid, signal_number) == 0;
    buffer_free(&scratch);
    VECTOR_FREE(&list);
    return count;
}

void process_tree_end(struct process_tree *tree, int64_t grace_ms)
{
    int64_t kill_at_ms = clock_steady_ms() + grace_ms;
    int signal_number = grace_ms > 0 ? SIGTERM : SIGKILL;
    while (process_tree_signal(tree, signal_number) &&
           clock_steady_ms() < kill_at_ms + KILL_PATIENCE_MS) {
        poll(NULL, 0, POLL_MS);
        signal_number = clock_steady_ms() < kill_at_ms ? 0 : SIGKILL;
    }
}

void process_tree_free(struct process_tree *tree)
{
    VECTOR_FREE(&tree->sessions);
}
