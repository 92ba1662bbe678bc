#include "weir/services/process_result.h"

#include <string.h>

#include "weir/base/text.h"

void process_result_fill(struct task_result *result, const struct process_exit *exit,
                         int64_t timeout_ms)
{
    result->timed_out = exit->timed_out;
    if (exit->timed_out) {
        result->error = text_format("timed out after %gs", (double)timeout_ms / 1000);
    } else if (exit->fault) {
        result->error = text_copy(exit->fault);
    } else if (exit->was_cancelled) {
        result->error = text_copy("cancelled");
    } else {
        result->exit_code = exit->code;
        if (exit->signal)
            result->error =
                text_format("was killed by signal %d (%s)", exit->signal, strsignal(exit->signal));
        else if (exit->code)
            result->error = text_format("exited with code %d", exit->code);
    }
    result->failed = result->error != NULL;
}
