/* A process's stdin, read out piece by piece: one message byte for byte, or several, each ending
 * in a newline. */
#pragma once

#include <stdio.h>

#include "weir/base/mask.h"
#include "weir/model/message.h"

/* Start with { .restore = { .mask = mask, .mode = MASK_RESTORE } }, then add to messages. */
struct feed {
    struct message_list messages;
    struct mask_stream restore; /* An output in a file has its secrets cut out. */
    size_t index;
    uint64_t offset;
    FILE *file;
    bool is_within_line;
    struct buffer piece;
};

/* Puts the next bytes, which may be none, in feed->piece. */
bool feed_read(struct feed *feed, struct error *error);
bool feed_is_over(const struct feed *feed);
void feed_free(struct feed *feed);
