/* What differs between providers: how a request is written and how a reply is read. */
#pragma once

#include "weir/services/chat.h"

struct chat_wire {
    char *url;
    struct json *headers, *body;
};

/* A part of a reply that arrives in pieces, such as a tool call. */
struct chat_block {
    int64_t index;
    struct json *head;
    struct buffer tail;
};

struct chat_reader {
    struct chat_reply reply;
    VECTOR(struct chat_block) blocks;
    struct buffer reasoning;
    bool is_complete;
};

struct chat_protocol {
    /* Sets the url and fills the headers and body, which start empty. */
    void (*prepare)(const struct chat_request *request, struct chat_wire *wire);
    /* Takes one event of a stream, or a whole reply. */
    void (*read)(struct chat_reader *reader, const struct json *event);
    /* Optional: turns the blocks into the reply's calls and native turn. */
    void (*finish)(struct chat_reader *reader);
};

extern const struct chat_protocol openai_protocol, openai_embedding_protocol, anthropic_protocol,
    gemini_protocol;

void reader_clear(struct chat_reader *reader);
/* The newest block with this index, or NULL. Valid until another is added. */
struct chat_block *reader_find_block(struct chat_reader *reader, int64_t index);
/* Takes head over. */
struct chat_block *reader_add_block(struct chat_reader *reader, int64_t index, struct json *head);
/* Makes up an id if it is blank. */
struct json *reader_add_call(struct chat_reader *reader, const char *id, const char *name,
                             const char *arguments);
/* The first error stands. */
void reader_fail(struct chat_reader *reader, enum fault fault, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Moves a value, if there is one, between objects. */
void body_move(struct json *from, const char *key, struct json *to, const char *new_key);
/* The object or list at key, made if it is missing. */
struct json *body_object(struct json *parent, const char *key);
struct json *body_list(struct json *parent, const char *key);
/* The list under key in the last of the messages if that has this role, else in a new message. */
struct json *body_parts_for(struct json *messages, struct json **last, const char *role,
                            const char *key);
void body_append_copies(struct json *list, const struct json *items);
/* Adds the request's params. A null removes its key. */
void body_merge_params(struct json *body, const struct chat_request *request);
/* The system text, and the output schema in words, for the caller to free. */
char *system_with_schema(const struct chat_request *request);
