#include "weir/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "weir/os/clock.h"

enum { GROWTH_SIZE = 64 * 1024, CHUNK_SIZE = 256 * 1024 };

/* Closes fd and keeps errno, so that an earlier failure can still be reported. */
static bool close_after(int fd, bool succeeded)
{
    int earlier = errno;
    bool closed = fd >= 0 && close(fd) == 0;
    if (!succeeded)
        errno = earlier;
    return succeeded && closed;
}

static bool refuse_size(const char *path, size_t limit, struct error *error)
{
    bool in_megabytes = limit && limit % MEGABYTE == 0;
    return error_set(error, ERROR_LIMIT, "%s is larger than the limit of %zu %s", path,
                     in_megabytes ? limit / MEGABYTE : limit, in_megabytes ? "MB" : "bytes");
}

static bool read_to_end(int fd, const char *path, size_t limit, struct buffer *out,
                        struct error *error)
{
    struct stat facts;
    size_t expected = fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode) ? (size_t)facts.st_size : 0;
    for (size_t total = 0; MAX_OF(total, expected) <= limit;) {
        size_t wanted = total < expected    ? expected - total + 1
                        : total == expected ? 1
                                            : GROWTH_SIZE;
        ssize_t size = read(fd, buffer_reserve(out, wanted), wanted);
        if (size <= 0)
            return size == 0 || error_from_errno(error, "cannot read %s", path);
        buffer_commit(out, (size_t)size);
        total += (size_t)size;
    }
    return refuse_size(path, limit, error);
}

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_from_errno(error, "cannot read %s", path);
    return close_after(fd, read_to_end(fd, path, limit, out, error));
}

bool fd_write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool file_write(const char *path, const void *bytes, size_t size, mode_t mode, struct error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    return close_after(fd, fd >= 0 && fd_write_all(fd, bytes, size)) ||
           error_from_errno(error, "cannot write %s", path);
}

void fd_begin_sync(int fd)
{
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void fd_reserve(int fd, size_t size)
{
    struct stat facts;
    if (fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode))
        fallocate(fd, FALLOC_FL_KEEP_SIZE, facts.st_size, (off_t)size);
}

bool path_sync(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    return close_after(fd, fd >= 0 && fsync(fd) == 0);
}

/* Root passes every access check, yet a file without write bits is still meant to stay. */
static bool may_replace(const char *path, const struct stat *old)
{
    errno = S_ISDIR(old->st_mode) ? EISDIR : EACCES;
    return !S_ISDIR(old->st_mode) && (old->st_mode & 0222) && access(path, W_OK) == 0;
}

bool replacement_begin(struct replacement *replacement, const char *path, mode_t mode,
                       struct error *error)
{
    *replacement = (struct replacement){ .fd = -1 };
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !may_replace(path, &old))
        return error_from_errno(error, "cannot write %s", path);
    if (exists && !S_ISREG(old.st_mode)) {
        replacement->path = text_copy(path);
        replacement->fd = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        uint64_t tag;
        random_fill(&tag, sizeof tag);
        replacement->path = path_resolve(path);
        char *folder = path_folder(replacement->path);
        replacement->draft_path = text_format("%s/.weir-%016" PRIx64, folder, tag);
        free(folder);
        replacement->fd =
            open(replacement->draft_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    if (replacement->fd < 0) {
        error_from_errno(error, "cannot write %s", path);
        replacement_abandon(replacement);
        return false;
    }
    if (exists && replacement->draft_path) {
        /* Only root may give a file away; for others it becomes theirs, as with any editor. */
        int owned UNUSED = fchown(replacement->fd, old.st_uid, old.st_gid);
        fchmod(replacement->fd, old.st_mode & 07777);
    }
    return true;
}

bool replacement_commit(struct replacement *replacement, struct error *error)
{
    const char *draft = replacement->draft_path;
    bool done = !draft || (fsync(replacement->fd) == 0 && rename(draft, replacement->path) == 0);
    if (!done) {
        error_from_errno(error, "cannot write %s", replacement->path);
    } else if (draft) {
        char *folder = path_folder(draft);
        path_sync(folder);
        free(folder);
    }
    replacement_abandon(replacement);
    return done;
}

void replacement_abandon(struct replacement *replacement)
{
    if (replacement->path && replacement->fd >= 0) {
        close(replacement->fd);
        if (replacement->draft_path)
            unlink(replacement->draft_path);
    }
    free(replacement->path);
    free(replacement->draft_path);
    *replacement = (struct replacement){ .fd = -1 };
}

bool file_replace(const char *path, const void *bytes, size_t size, mode_t mode,
                  struct error *error)
{
    struct replacement replacement;
    if (!replacement_begin(&replacement, path, mode, error))
        return false;
    if (fd_write_all(replacement.fd, bytes, size))
        return replacement_commit(&replacement, error);
    error_from_errno(error, "cannot write %s", path);
    replacement_abandon(&replacement);
    return false;
}

bool file_read_chunks(const char *path, bool (*take)(void *context, const char *bytes, size_t size),
                      void *context, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char chunk[CHUNK_SIZE];
    ssize_t size = -1;
    while (fd >= 0 && (size = read(fd, chunk, sizeof chunk)) > 0)
        if (!take(context, chunk, (size_t)size))
            return close_after(fd, false);
    return close_after(fd, size == 0) || error_from_errno(error, "cannot read %s", path);
}

static bool hash_chunk(void *hasher, const char *bytes, size_t size)
{
    hasher_add(hasher, bytes, size);
    return true;
}

bool file_hash(const char *path, struct hash *hash, struct error *error)
{
    struct hasher *hasher = hasher_new();
    bool done = file_read_chunks(path, hash_chunk, hasher, error);
    *hash = hasher_finish(hasher);
    return done;
}

static bool write_chunk(void *fd, const char *bytes, size_t size)
{
    return fd_write_all(*(int *)fd, bytes, size);
}

bool file_copy(const char *from, const char *to, mode_t mode, struct error *error)
{
    int fd = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    return close_after(fd, fd >= 0 && file_read_chunks(from, write_chunk, &fd, error)) ||
           error_from_errno(error, "cannot write %s", to);
}

bool file_holds(const char *path, const void *bytes, size_t size)
{
    struct buffer saved = { 0 };
    bool is_same = file_read(path, size, &saved, NULL) && saved.size == size &&
                   memcmp(buffer_text(&saved), bytes, size) == 0;
    buffer_free(&saved);
    return is_same;
}

bool file_is_regular(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

bool file_exists(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode);
}
