#include "weir/services/fault.h"

#include <string.h>

#include "weir/base/regex.h"

/* Credits come first: services report them with the status of a rate limit. */
static const struct {
    enum fault fault;
    const char *name, *pattern;
} faults[] = {
    { FAULT_OUT_OF_CREDITS, "out_of_credits",
      "insufficient.(quota|credits?|balance|funds)|credit balance|out.of.credits|"
      "payment required|billing.(error|hard.limit)" },
    { FAULT_RATE_LIMIT, "rate_limit",
      "rate.?limit|too many requests|usage limit|hit your limit|resource.exhausted|"
      "quota exceeded|(?<![\\w.:/-])429\\b|\"code\":429\\b" },
    { FAULT_TIMEOUT, "timeout", "timed out|timeout.error|deadline.exceeded|ETIMEDOUT" },
    { FAULT_UNAVAILABLE, "unavailable",
      "overloaded|unavailable|server.error|\\bapi_error|bad gateway|ECONNREFUSED|ECONNRESET|"
      "ENOTFOUND|connection "
      "(error|refused|reset|failed)|(error|status|http|code)\\W{0,3}5\\d\\d\\b" },
};

const char *fault_name(enum fault fault)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (faults[i].fault == fault)
            return faults[i].name;
    return "other";
}

enum fault fault_of_text(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct regex *regex = memory_require(regex_new(faults[i].pattern, REGEX_IGNORE_CASE, NULL));
        size_t offset = 0;
        bool matches = regex_next(regex, text, strlen(text), &offset, NULL);
        regex_free(regex);
        if (matches)
            return faults[i].fault;
    }
    return FAULT_OTHER;
}

enum fault fault_of_response(const struct http_response *response)
{
    int status = response->error.code ? 0 : response->status;
    if (status == 402 ||
        (status / 100 == 4 && fault_of_text(buffer_text(&response->body)) == FAULT_OUT_OF_CREDITS))
        return FAULT_OUT_OF_CREDITS;
    if (status == 429)
        return FAULT_RATE_LIMIT;
    if (status == 408 || response->error.code == ERROR_TIMEOUT)
        return FAULT_TIMEOUT;
    return http_is_transient(response) ? FAULT_UNAVAILABLE : FAULT_OTHER;
}

bool fault_can_pass(enum fault fault)
{
    return fault != FAULT_OTHER && fault != FAULT_OUT_OF_CREDITS;
}
