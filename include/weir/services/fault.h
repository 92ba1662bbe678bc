/* Why a model's backend failed, as far as it matters to retries and fallbacks. */
#pragma once

#include "weir/services/http.h"

enum fault {
    FAULT_OTHER, /* The request itself is at fault. */
    FAULT_RATE_LIMIT,
    FAULT_OUT_OF_CREDITS,
    FAULT_TIMEOUT,
    FAULT_UNAVAILABLE,
};

/* "rate_limit", "out_of_credits" and so on. */
const char *fault_name(enum fault fault);
/* From the words of an error message. */
enum fault fault_of_text(const char *text);
enum fault fault_of_response(const struct http_response *response);
/* Whether the same backend may do better later. */
bool fault_can_pass(enum fault fault);
