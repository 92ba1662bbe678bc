#include "background.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "weir/os/files.h"

struct background {
    struct background_job job;
    pid_t child;
    int fd;
    struct loop_watch *watch;
    struct buffer result;
};

static _Noreturn void child_run(struct loop *loop, struct background_job job, int fd)
{
    loop_free(loop);
    setsid();
    signal(SIGPIPE, SIG_IGN);
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        dup2(null, stream);
    struct buffer line = { 0 };
    json_write(&line, job.work(job.context), JSON_COMPACT);
    buffer_add_byte(&line, '\n');
    _exit(!fd_write_all(fd, line.bytes, line.size));
}

void background_cancel(struct background *background)
{
    if (!background)
        return;
    loop_unwatch(background->watch);
    close(background->fd);
    kill(background->child, SIGKILL);
    while (waitpid(background->child, NULL, 0) < 0 && errno == EINTR)
        continue;
    buffer_free(&background->result);
    free(background);
}

/* The result ends at its line break, as whatever the child started may still hold the pipe. */
static void background_read(void *context, unsigned events UNUSED)
{
    struct background *background = context;
    struct buffer *text = &background->result;
    ssize_t size = read(background->fd, buffer_reserve(text, 65536), 65536);
    if (size < 0 && errno == EINTR)
        return;
    buffer_commit(text, (size_t)MAX_OF(size, 0));
    if (size > 0 && text->bytes[text->size - 1] != '\n')
        return;
    struct json *result = json_parse(text->bytes, text->size, NULL);
    struct background_job job = background->job;
    background_cancel(background);
    job.done(job.context, result);
    json_free(result);
}

struct background *background_start(struct loop *loop, struct background_job job,
                                    struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) {
        error_from_errno(error, "cannot make a pipe");
        return NULL;
    }
    pid_t child = fork();
    if (child == 0)
        child_run(loop, job, ends[1]);
    if (child < 0) {
        error_from_errno(error, "cannot start a process");
        close(ends[0]);
    }
    close(ends[1]);
    if (child < 0)
        return NULL;
    struct background *background = NEW(struct background);
    *background = (struct background){ .job = job, .child = child, .fd = ends[0] };
    background->watch = loop_watch(loop, ends[0], LOOP_READ, background_read, background);
    return background;
}
