/* How a log frame lies in the file: a head, the bytes, and their number again, so that the head can
 * be found from the end. Numbers are in the machine's byte order. */
#pragma once

#include "weir/store/log.h"

#define FRAME_MAGIC 0x574c
#define FRAME_LARGEST_SIZE ((uint32_t)16 * 1024)

struct frame_head {
    uint16_t magic;
    uint8_t stream, continues;
    uint32_t size;
    uint64_t offset; /* Its own, which tells it from a log that a step printed. */
    int64_t time_ms;
    struct task_id task;
};

typedef uint32_t frame_tail;

#define FRAME_OVERHEAD (sizeof(struct frame_head) + sizeof(frame_tail))
