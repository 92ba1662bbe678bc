/* How a log frame lies in the file: a head, a body, and the body's size, so that the head can be
 * found from the end. Numbers are in the machine's byte order.
 *
 * A plain frame's body is its bytes. A large output is not stored twice: its frames name their
 * bytes in the output's file, which the log keeps by a hard link of its own. From the first such
 * frame on, every body starts with a struct frame_link. Store version 1 has plain frames only. */
#pragma once

#include "weir/store/log.h"

#define FRAME_MAGIC 0x574c
#define FRAME_MAGIC_WITH_LINK 0x574d
#define FRAME_LARGEST_SIZE ((uint32_t)16 * 1024)

struct frame_head {
    uint16_t magic;
    uint8_t stream, continues;
    uint32_t size;
    uint64_t offset; /* Its own, which tells it from a log that a step printed. */
    int64_t time_ms;
    struct task_id task;
};

struct frame_link {
    uint64_t linked_before; /* How many bytes of earlier frames lie in other files. */
    uint64_t offset;
    char name[8]; /* What follows LINKED_LOG_PREFIX. Empty if the bytes follow here after all. */
};

typedef uint32_t frame_tail;

#define FRAME_OVERHEAD (sizeof(struct frame_head) + sizeof(frame_tail))
#define FRAME_LARGEST_BODY (sizeof(struct frame_link) + FRAME_LARGEST_SIZE)
