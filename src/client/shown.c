/* Stored texts carry markers where secrets were cut out; people see *** there. */
#include <string.h>

#include "source.h"
#include "weir/base/mask.h"
#include "weir/client/details.h"
#include "weir/os/files.h"

const char *shown_text(struct arena *arena, const char *stored)
{
    if (!stored)
        return NULL;
    struct buffer shown = { 0 };
    mask_show(&shown, stored, strlen(stored));
    const char *text = arena_text(arena, buffer_text(&shown));
    buffer_free(&shown);
    return text;
}

const struct json *shown_json(struct arena *arena, const struct json *stored)
{
    return stored ? json_in_arena(arena, mask_show_json(stored)) : NULL;
}

struct payload *shown_payload(struct payload *stored)
{
    size_t size;
    const char *bytes = stored && payload_size(stored) <= LARGEST_WHOLE_OUTPUT
                            ? payload_bytes(stored, &size, NULL)
                            : NULL;
    if (!bytes)
        return payload_retain(stored);
    struct buffer shown = { 0 };
    mask_show(&shown, bytes, size);
    struct payload *payload = payload_from_bytes(shown.bytes, shown.size);
    buffer_free(&shown);
    return payload;
}

/* So that a large output is not read whole only to find that it is text. */
static bool payload_may_be_json(const struct payload *payload)
{
    if (!payload || !payload_path(payload))
        return true;
    struct buffer head = { 0 };
    payload_write_head(&head, payload, 256);
    const char *text = buffer_text(&head);
    bool may_be = strchr("[{\"", text[strspn(text, " \t\r\n")]);
    buffer_free(&head);
    return may_be;
}

struct json *shown_data(const struct record *record)
{
    if (!json_get(record->detail, "data") && !payload_may_be_json(record->body))
        return NULL;
    struct json *stored = record_data(record), *shown = mask_show_json(stored);
    json_free(stored);
    return shown;
}

struct output_reader {
    bool (*take)(void *context, const char *bytes, size_t size);
    void *context;
    struct buffer held, shown;
};

static bool reader_pass_on(struct output_reader *reader, size_t size)
{
    buffer_truncate(&reader->shown, 0);
    mask_show(&reader->shown, buffer_text(&reader->held), size);
    buffer_splice(&reader->held, 0, size, "", 0);
    return reader->take(reader->context, buffer_text(&reader->shown), reader->shown.size);
}

static bool reader_take_chunk(void *context, const char *bytes, size_t size)
{
    struct output_reader *reader = context;
    struct buffer *held = &reader->held;
    if (!held->size && !mask_may_have_marker(bytes, size))
        return reader->take(reader->context, bytes, size);
    buffer_add(held, bytes, size);
    return reader_pass_on(reader, held->size - mask_unfinished_size(held->bytes, held->size));
}

bool output_read(struct payload *output,
                 bool (*take)(void *context, const char *bytes, size_t size), void *context,
                 struct error *error)
{
    if (!output)
        return true;
    if (!payload_path(output))
        return take(context, payload_bytes(output, NULL, NULL), payload_size(output));
    struct output_reader reader = { .take = take, .context = context };
    bool ok = file_read_chunks(payload_path(output), reader_take_chunk, &reader, error) &&
              (!reader.held.size || reader_pass_on(&reader, reader.held.size));
    buffer_free(&reader.held);
    buffer_free(&reader.shown);
    return ok;
}

struct excerpt {
    struct buffer *out;
    size_t room;
};

static bool excerpt_take(void *context, const char *bytes, size_t size)
{
    struct excerpt *excerpt = context;
    size = MIN_OF(size, excerpt->room);
    buffer_add(excerpt->out, bytes, size);
    excerpt->room -= size;
    return excerpt->room > 0;
}

bool output_excerpt(struct payload *output, size_t limit, struct buffer *out, struct error *error)
{
    struct excerpt excerpt = { out, limit };
    return output_read(output, excerpt_take, &excerpt, error) || !excerpt.room;
}
