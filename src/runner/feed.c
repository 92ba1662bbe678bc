#include "feed.h"

#define PIECE_SIZE 65536

static void feed_add(struct feed *feed, const char *bytes, size_t size)
{
    buffer_add(&feed->piece, bytes, size);
    if (size)
        feed->is_within_line = bytes[size - 1] != '\n';
}

static bool feed_read_file(struct feed *feed, const struct payload *body, struct error *error)
{
    const char *path = payload_path(body);
    if (!feed->file && !(feed->file = fopen(path, "rbe")))
        return error_from_errno(error, "cannot read the stored output %s", path);
    char bytes[PIECE_SIZE];
    size_t wanted = MIN_OF(sizeof bytes, payload_size(body) - feed->offset);
    size_t size = fread(bytes, 1, wanted, feed->file);
    if (size < wanted)
        return error_set(error, ERROR_SYSTEM, "the stored output %s is cut short", path);
    feed->offset += size;
    const char *clear = mask_stream_add(&feed->restore, bytes, &size);
    feed_add(feed, clear, size);
    return true;
}

static void feed_end_message(struct feed *feed)
{
    size_t size;
    const char *rest = mask_stream_flush(&feed->restore, &size);
    feed_add(feed, rest, size);
    if (feed->messages.count > 1 && (feed->is_within_line || feed->offset == 0))
        feed_add(feed, "\n", 1);
    if (feed->file)
        fclose(feed->file);
    feed->file = NULL;
    feed->offset = 0;
    feed->index++;
}

bool feed_read(struct feed *feed, struct error *error)
{
    buffer_truncate(&feed->piece, 0);
    while (!feed_is_over(feed) && feed->piece.size < PIECE_SIZE) {
        struct payload *body = feed->messages.items[feed->index].body;
        if (!payload_path(body)) {
            size_t size = MIN_OF(PIECE_SIZE, payload_size(body) - feed->offset);
            feed_add(feed, payload_bytes(body, NULL, NULL) + feed->offset, size);
            feed->offset += size;
        } else if (!feed_read_file(feed, body, error)) {
            return false;
        }
        if (feed->offset == payload_size(body))
            feed_end_message(feed);
    }
    return true;
}

bool feed_is_over(const struct feed *feed)
{
    return feed->index == feed->messages.count;
}

void feed_free(struct feed *feed)
{
    if (feed->file)
        fclose(feed->file);
    message_list_free(&feed->messages);
    mask_stream_free(&feed->restore);
    buffer_free(&feed->piece);
}
