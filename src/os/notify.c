#include "weir/os/notify.h"

#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "weir/os/files.h"

struct notify {
    int fd;
    struct loop_watch *watch;
    char *name; /* NULL when a whole folder is watched. */
    void (*changed)(void *context);
    void *context;
};

static bool notify_read_events(const struct notify *notify)
{
    _Alignas(struct inotify_event) char events[4096];
    bool has_changed = false;
    ssize_t size;
    while ((size = read(notify->fd, events, sizeof events)) > 0) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            /* An event without a name is about the folder itself, or says that some were lost. */
            has_changed |= !notify->name || !event->len || strcmp(event->name, notify->name) == 0;
            at += sizeof *event + event->len;
        }
    }
    return has_changed;
}

static void notify_on_ready(void *context, unsigned events UNUSED)
{
    const struct notify *notify = context;
    if (notify_read_events(notify))
        notify->changed(notify->context);
}

struct notify *notify_new(struct loop *loop, const char *path, void (*changed)(void *context),
                          void *context, struct error *error)
{
    /* Editors save by replacing, so a file is watched through its folder. */
    char *real_path = path_resolve(path);
    bool is_folder = folder_exists(real_path);
    char *folder = is_folder ? text_copy(real_path) : path_folder(real_path);
    struct notify *notify = NEW(struct notify);
    *notify = (struct notify){
        .name = is_folder ? NULL : text_copy(path_name(real_path)),
        .changed = changed,
        .context = context,
        .fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
    };
    uint32_t wanted = IN_CLOSE_WRITE | IN_MOVE | IN_DELETE | (is_folder ? IN_CREATE : 0);
    if (notify->fd >= 0 && inotify_add_watch(notify->fd, folder, wanted) >= 0) {
        notify->watch = loop_watch(loop, notify->fd, LOOP_READ, notify_on_ready, notify);
    } else {
        error_from_errno(error, "cannot watch %s", path);
        notify_free(notify);
        notify = NULL;
    }
    free(folder);
    free(real_path);
    return notify;
}

void notify_free(struct notify *notify)
{
    if (!notify)
        return;
    loop_unwatch(notify->watch);
    if (notify->fd >= 0)
        close(notify->fd);
    free(notify->name);
    free(notify);
}
