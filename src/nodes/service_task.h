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
/* Fails the result as this exchange did, for good unless the failure may pass. */
void result_fail_as(struct task_result *result, const struct http_response *response);
