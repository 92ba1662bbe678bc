/* The ten-key result. */
#include "backend.h"

enum { TEXT_KEY_COUNT = 3 };

const char *const sandbox_result_keys[] = {
    "stdout", "stderr",   "output",    "exit_code", "signal", "message",
    "status", "cpu_time", "wall_time", "memory",    NULL,
};

struct json *result_new(int exit_code)
{
    struct json *result = json_new_object();
    for (size_t i = 0; sandbox_result_keys[i]; i++)
        json_add(result, sandbox_result_keys[i], json_new_text(i < TEXT_KEY_COUNT ? "" : NULL));
    json_set_integer(result, "exit_code", exit_code);
    return result;
}

struct sandbox_outcome outcome_of_fault(const char *reason, int attempts)
{
    struct json *result = result_new(SANDBOX_EXIT_NONE);
    char *brief = text_format("Execution failed: %s", reason);
    char *counted = text_format("Execution failed after %d retries: %s", attempts, reason);
    json_set_text(result, "stderr", brief);
    json_set_text(result, "message", attempts > 1 ? counted : brief);
    free(brief);
    free(counted);
    return (struct sandbox_outcome){ .result = result, .could_not_run = true };
}

void result_blame_compiler(struct json *result)
{
    const char *cause = json_get_text(result, "message");
    char *message = text_format("Compilation error%s%s", cause ? ": " : "", cause ? cause : "");
    json_set_text(result, "message", message);
    free(message);
}
