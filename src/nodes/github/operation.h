/* One GitHub operation under way, and the table of them. */
#pragma once

#include "weir/model/task.h"
#include "weir/services/http.h"

struct operation;
/* Gets the reply's JSON, which lasts as long as the operation. */
typedef void operation_step_fn(struct operation *operation, const struct json *reply);

struct operation {
    struct task *task;
    struct arena arena;
    struct task_result result; /* Its data is built up step by step. */
    const char *token;
    struct http_call *call;
    operation_step_fn *next;
    int tolerated_status;
    const char *refusal; /* What GitHub said with the tolerated status. */
    int page;
    bool has_next_page;
};

struct operation_type {
    const char *name;
    const char *required[4]; /* NULL-ended. */
    void (*start)(struct operation *operation);
};

extern const char *const operation_names[];
/* NULL if there is none. */
const struct operation_type *operation_type_find(const char *name);

/* A text of the config, trimmed, or NULL. */
const char *operation_text(struct operation *operation, const char *key);
/* Sends a request below /repos/OWNER/NAME/, and takes body over. A failure ends the operation,
 * unless it has the status that was tolerated beforehand. */
void operation_request(struct operation *operation, operation_step_fn *next, const char *method,
                       struct json *body, const char *path_format, ...) PRINTF_LIKE(5, 6);
/* Both free the operation. */
void operation_succeed(struct operation *operation);
void operation_fail(struct operation *operation, const char *reason);
