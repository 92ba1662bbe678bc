/* What the kinds that talk to a service have in common. */
#pragma once

#include "weir/model/task.h"
#include "weir/services/http.h"

#define HEADERS_FIELD                                                                              \
    {                                                                                              \
        .key = "headers", .type = FIELD_TEMPLATE, .shape = FIELD_MAP, .is_advanced = true,         \
        .help = "Further headers. None follows a redirect to another host."                        \
    }
#define WAIT_FIELD(fallback)                                                                       \
    {                                                                                              \
        .key = "timeout", .alias = "timeout_seconds", .type = FIELD_DURATION,                      \
        .default_text = (fallback), .is_advanced = true,                                           \
        .help = "The longest wait for one reply; 0 for no limit."                                  \
    }
#define ATTEMPTS_FIELD(fallback)                                                                   \
    {                                                                                              \
        .key = "attempts", .type = FIELD_INTEGER, .default_text = (fallback), .minimum = 1,        \
        .maximum = 100, .is_advanced = true,                                                       \
        .help = "Tries in all, after a rate limit or, for GET and HEAD, an outage."                \
    }

struct http_client *task_http(struct task *task);
/* Logs one line. */
void task_note(struct task *task, const char *format, ...) PRINTF_LIKE(2, 3);
/* Marks the result as failed; the first reason stands. */
void result_fail_with(struct task_result *result, const char *format, ...) PRINTF_LIKE(2, 3);
/* Fails the result as this exchange did, for good unless the failure may pass. */
void result_fail_as(struct task_result *result, const struct http_response *response);
/* Adds the tokens and the cost of part. */
void result_add_usage(struct task_result *result, const struct task_result *part);
/* Adds an output made by json_write_bare. */
void result_add_output(struct task_result *result, const struct json *value);

/* The place of a scalar within the node's config. */
struct source_pos node_value_pos(const struct node *node, const struct json *value);
/* Adds a need that is placed at such a scalar. */
void need_add_for(struct need_list *needs, const struct node *node, const struct json *value,
                  struct need need);
/* The node as if it had this kind and config, so that a part of it can be asked for its needs. */
struct node node_as(const struct node *node, const struct node_kind *kind,
                    const struct json *config);
/* Whether the text is the same once it is expanded. NULL is not. */
bool text_is_fixed(const char *text);
/* Reports an address in the config that is certainly not http or https. */
void address_validate(const struct node *node, const struct json *address,
                      struct problems *problems);
