#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "keeper.h"

long require(long result, const char *what)
{
    if (result >= 0)
        return result;
    dprintf(STDERR_FILENO, "cannot %s: %s\n", what, strerror(errno));
    _exit(1);
}

void request_read(void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        long got = require(read(STDIN_FILENO, (char *)bytes + done, size - done), "read");
        if (!got)
            _exit(EXIT_DISMISSED);
        done += (size_t)got;
    }
}

void fd_write_whole(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;)
        done += (size_t)require(write(fd, (const char *)bytes + done, size - done), "write");
}

void request_copy(int fd, int64_t size)
{
    char bytes[65536];
    while (size > 0) {
        size_t part = MIN_OF((size_t)size, sizeof bytes);
        request_read(bytes, part);
        if (fd >= 0)
            fd_write_whole(fd, bytes, part);
        size -= (int64_t)part;
    }
}
