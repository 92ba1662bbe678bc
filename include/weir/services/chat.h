/* One call to a language model, with its retries, in the protocol of its provider. */
#pragma once

#include "weir/services/fault.h"

struct chat_call;

struct chat_provider {
    const char *name;
    const char *base_url;
    const char *url_variable;     /* Replaces base_url where it is set; may be NULL. */
    const char *key_variables[3]; /* The first that is set counts; NULL-ended. */
    const struct chat_protocol *protocol;
    bool has_embeddings;
};

extern const char *const chat_provider_names[];
/* NULL if there is none. */
const struct chat_provider *chat_provider_find(const char *name);

/* US dollars for a million tokens. */
struct chat_price {
    double input, output;
};
/* The list price of a well-known model. */
bool chat_price_find(const char *model, struct chat_price *price);

struct chat_retry {
    int attempts;
    int64_t min_wait_ms, max_wait_ms;
    const struct json *statuses, *phrases; /* Lists that make further failures worth a retry. */
};

struct chat_reply {
    struct buffer text;
    struct json *calls;  /* [{id, name, arguments}], the arguments as text. */
    struct json *native; /* The turn as its provider wants it back; or the embeddings. */
    int64_t input_tokens, output_tokens;
    double cost_usd; /* 0 unless the service says. */
    bool hit_token_limit;
    char *error; /* NULL on success. */
    enum fault fault;
};

/* What it points to must last until the call ends. */
struct chat_request {
    const struct chat_provider *provider;
    const char *base_url, *api_key, *model; /* api_key may be NULL. */
    const struct json *headers, *params;
    const char *system;
    /* {role: user|assistant, text}; a reply adds its calls and native, and a user may add an
     * image, {media_type, data};
     * a tool's result is {role: tool, id, name, text, is_error}. */
    const struct json *turns;
    const struct json *tools; /* [{name, description, parameters}] */
    const struct json *output_schema;
    const struct json
        *texts_to_embed; /* Makes it a call for embeddings, one list of numbers each. */
    bool streams;
    int64_t timeout_ms, stall_ms;
    struct chat_retry retry;
    /* Both are optional, and neither may cancel the call. */
    void (*on_text)(void *context, const char *bytes, size_t size);
    void (*on_note)(void *context, const char *note);
};

/* The reply is freed when this returns; so is the call. */
typedef void chat_done_fn(void *context, const struct chat_reply *reply);

/* Calls done once, never within this call. */
struct chat_call *chat_send(struct loop *loop, struct http_client *http,
                            const struct chat_request *request, chat_done_fn *done, void *context);
/* Frees the call without calling back. Takes NULL. */
void chat_cancel(struct chat_call *call);

struct json *chat_turn_new(const char *role, const char *text);
