#include "capture.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "secrets.h"
#include "tasks.h"
#include "weir/os/files.h"

#define MOST_IN_MEMORY ((size_t)256 * 1024)
#define WRITE_OUT_SIZE (16 * MEGABYTE)

/* Part of an output is of no use, and may be what fills the disk. The log holds on to the file, so
 * room is won only by keeping less of it. */
static void capture_give_up(struct capture *capture, uint64_t kept_size)
{
    if (capture->path)
        unlink(capture->path);
    if (capture->fd >= 0) {
        int trimmed UNUSED = ftruncate(capture->fd, (off_t)kept_size);
        close(capture->fd);
    }
    capture->fd = -1;
    if (kept_size < capture->file_size)
        executor_note(capture->executor, (struct task_id){ .item = NO_ITEM },
                      "the last %" PRIu64 " MB of an output's log were dropped to make room",
                      (capture->file_size - kept_size) / MEGABYTE);
    executor_check_disk(capture->executor, &capture->error);
}

static void capture_write(struct capture *capture, const char *bytes, size_t size)
{
    if (capture->file_size % WRITE_OUT_SIZE + size >= WRITE_OUT_SIZE) {
        fd_begin_sync(capture->fd);
        fd_reserve(capture->fd, WRITE_OUT_SIZE + size);
    }
    if (fd_write_all(capture->fd, bytes, size)) {
        capture->file_size += size;
        return;
    }
    bool fills_disk = (errno == ENOSPC || errno == EDQUOT) && capture->file_size > WRITE_OUT_SIZE;
    error_from_errno(&capture->error, "cannot store the output in %s", capture->path);
    capture_give_up(capture, fills_disk ? capture->file_size / 2 : capture->file_size);
}

static struct written capture_write_cut(struct capture *capture, const char *bytes, size_t size)
{
    const char *cut = mask_stream_add(&capture->cut, bytes, &size);
    capture_write(capture, cut, size);
    return (struct written){ cut, capture->error.code ? 0 : size };
}

static void capture_spill(struct capture *capture)
{
    capture->cut = (struct mask_stream){ .mask = &capture->executor->setup.mask, .mode = MASK_CUT };
    capture->fd = store_new_file(capture->executor->store, &capture->path, &capture->error);
    if (capture->fd >= 0)
        capture_write_cut(capture, capture->memory.bytes, capture->memory.size);
    else
        capture_give_up(capture, 0);
    buffer_free(&capture->memory);
}

struct written capture_add(struct capture *capture, const char *bytes, size_t size)
{
    if (capture->error.code)
        return (struct written){ 0 };
    if (capture->path)
        return capture_write_cut(capture, bytes, size);
    buffer_add(&capture->memory, bytes, size);
    if (capture->memory.size > MOST_IN_MEMORY)
        capture_spill(capture);
    return (struct written){ 0 };
}

static struct payload *capture_close_file(struct capture *capture)
{
    size_t size;
    const char *rest = mask_stream_flush(&capture->cut, &size);
    capture_write(capture, rest, size);
    if (capture->error.code)
        return NULL;
    /* Gives back the room that was reserved. */
    int trimmed UNUSED = ftruncate(capture->fd, (off_t)capture->file_size);
    /* Its path is handed to scripts, and a change would reach the log too. */
    fchmod(capture->fd, 0400);
    close(capture->fd);
    struct payload *stored = payload_from_file(capture->path, capture->file_size);
    struct payload *clear = capture->cut.has_changed ? payload_restored(capture->cut.mask, stored)
                                                     : payload_retain(stored);
    if (clear != stored)
        unlink(capture->path);
    payload_release(stored);
    return clear;
}

void capture_finish(struct capture *capture, struct task_result *result)
{
    struct payload *body = capture->path && capture->fd >= 0
                               ? capture_close_file(capture)
                               : payload_from_bytes(capture->memory.bytes, capture->memory.size);
    if (capture->error.code)
        result_fail(result, &capture->error);
    else
        message_list_add(&result->outputs,
                         (struct message){ .body = body, .role = ROLE_ASSISTANT });
    payload_release(body);
    mask_stream_free(&capture->cut);
    buffer_free(&capture->memory);
    free(capture->path);
}
