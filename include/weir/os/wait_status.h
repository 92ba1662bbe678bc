/* What waiting tells of a child. Inline, for the sandbox's keeper, which links nothing of ours. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* 128 + signal if a signal ended it. */
static inline int wait_status_code(int status)
{
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static inline int64_t usage_cpu_ms(const struct rusage *used)
{
    return (used->ru_utime.tv_sec + used->ru_stime.tv_sec) * 1000 +
           (used->ru_utime.tv_usec + used->ru_stime.tv_usec) / 1000;
}

static inline int64_t usage_peak_bytes(const struct rusage *used)
{
    return (int64_t)used->ru_maxrss * 1024;
}
