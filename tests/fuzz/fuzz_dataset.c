/* The first byte picks the format; the rest is the file. */
#include <sys/mman.h>
#include <unistd.h>

#include "weir/base/dataset.h"
#include "weir/os/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const names[] = { "a.csv", "a.tsv", "a.jsonl", "a.json", "a" };
    if (!size)
        return 0;
    int fd = memfd_create("dataset", 0);
    fd_write_all(fd, bytes + 1, size - 1);
    char *path = text_format("/proc/self/fd/%d", fd);
    struct error error = { 0 };
    struct dataset *dataset = dataset_open(path, names[bytes[0] % COUNT_OF(names)], &error);
    for (struct json *row; dataset && (row = dataset_next(dataset, &error));)
        json_free(row);
    dataset_close(dataset);
    error_clear(&error);
    free(path);
    close(fd);
    return 0;
}
