#include "weir/model/message.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "weir/base/text.h"

struct payload {
    size_t holders;
    uint64_t size;
    char *path;
    char *bytes; /* NULL until a file is read. */
};

struct payload *payload_from_bytes(const void *bytes, size_t size)
{
    struct payload *payload = NEW(struct payload);
    *payload = (struct payload){
        .holders = 1,
        .size = size,
        .bytes = size ? text_copy_bytes(bytes, size) : text_copy(""),
    };
    return payload;
}

struct payload *payload_from_text(const char *text)
{
    return payload_from_bytes(text, strlen(text));
}

struct payload *payload_from_shortened(const struct buffer *text, const struct mask *mask)
{
    struct buffer repaired = { 0 };
    utf8_repair(&repaired, buffer_text(text), text->size);
    char *safe = mask_hide_remnants(mask, buffer_text(&repaired));
    struct payload *payload = payload_from_text(safe);
    free(safe);
    buffer_free(&repaired);
    return payload;
}

struct payload *payload_from_file(const char *path, uint64_t size)
{
    struct payload *payload = NEW(struct payload);
    *payload = (struct payload){ .holders = 1, .size = size, .path = text_copy(path) };
    return payload;
}

struct payload *payload_retain(struct payload *payload)
{
    if (payload)
        payload->holders++;
    return payload;
}

void payload_release(struct payload *payload)
{
    if (!payload || --payload->holders)
        return;
    free(payload->path);
    free(payload->bytes);
    free(payload);
}

uint64_t payload_size(const struct payload *payload)
{
    return payload->size;
}

const char *payload_path(const struct payload *payload)
{
    return payload->path;
}

static bool payload_write_range(struct buffer *out, const struct payload *payload, uint64_t offset,
                                size_t size, struct error *error)
{
    if (payload->bytes) {
        buffer_add(out, payload->bytes + offset, size);
        return true;
    }
    int fd = open(payload->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_from_errno(error, "cannot read the stored output %s", payload->path);
    ssize_t got = pread(fd, buffer_reserve(out, size), size, (off_t)offset);
    if (got < 0)
        error_from_errno(error, "cannot read the stored output %s", payload->path);
    close(fd);
    buffer_commit(out, got < 0 ? 0 : (size_t)got);
    return got == (ssize_t)size ||
           error_set(error, ERROR_SYSTEM, "the stored output %s is cut short", payload->path);
}

const char *payload_bytes(struct payload *payload, size_t *size, struct error *error)
{
    if (!payload->bytes) {
        struct buffer content = { 0 };
        if (payload->size > PAYLOAD_READ_LIMIT) {
            error_set(error, ERROR_LIMIT, "an output over the limit of %zu MB cannot be read here",
                      PAYLOAD_READ_LIMIT / MEGABYTE);
            return NULL;
        }
        if (!payload_write_range(&content, payload, 0, payload->size, error)) {
            buffer_free(&content);
            return NULL;
        }
        payload->bytes = buffer_take(&content);
    }
    if (size)
        *size = payload->size;
    return payload->bytes;
}

const char *payload_trimmed(struct payload *payload, size_t *size, struct error *error)
{
    const char *bytes = payload_bytes(payload, size, error);
    while (bytes && *size && bytes[*size - 1] == '\n')
        (*size)--;
    return bytes;
}

void payload_write_head(struct buffer *out, const struct payload *payload, size_t limit)
{
    payload_write_range(out, payload, 0, MIN_OF(limit, payload->size), NULL);
}

void payload_write_tail(struct buffer *out, const struct payload *payload, size_t limit)
{
    size_t size = MIN_OF(limit, payload->size);
    payload_write_range(out, payload, payload->size - size, size, NULL);
}

struct json *payload_parse(struct payload *payload, struct error *error)
{
    size_t size = 0;
    const char *bytes = payload ? payload_bytes(payload, &size, NULL) : NULL;
    struct error cause = { 0 };
    struct json *value = bytes && size ? json_parse(bytes, size, &cause) : NULL;
    if (cause.code == ERROR_LIMIT)
        error_set(error, cause.code, "%s", cause.message);
    error_clear(&cause);
    return value;
}

const char *message_role_name(enum message_role role)
{
    return role == ROLE_USER ? "user" : "assistant";
}

void message_list_add(struct message_list *list, struct message message)
{
    payload_retain(message.body);
    VECTOR_PUSH(list, message);
}

void message_list_add_text(struct message_list *list, const char *text, enum message_role role)
{
    VECTOR_PUSH(list, (struct message){ .body = payload_from_text(text), .role = role });
}

bool message_list_write_labelled(struct buffer *out, const struct message_list *list,
                                 struct error *error)
{
    VECTOR_EACH (message, list) {
        size_t size;
        const char *bytes = payload_bytes(message->body, &size, error);
        if (!bytes)
            return false;
        buffer_format(out, "%s=== INPUT FROM %s (%s) ===\n\n", message == list->items ? "" : "\n\n",
                      message->source ? message->source : "UNKNOWN",
                      message_role_name(message->role));
        buffer_add(out, bytes, size);
    }
    return true;
}

void message_list_free(struct message_list *list)
{
    VECTOR_EACH (message, list)
        payload_release(message->body);
    VECTOR_FREE(list);
}
