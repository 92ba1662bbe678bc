#include "results.h"

#include <string.h>

void result_fail_with(struct task_result *result, const char *format, ...)
{
    result->failed = true;
    if (result->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    result->error = text_vformat(format, arguments);
    va_end(arguments);
}

void result_add_usage(struct task_result *result, const struct task_result *part)
{
    result->input_tokens += part->input_tokens;
    result->output_tokens += part->output_tokens;
    result->cost_usd += part->cost_usd;
}

void result_add_output(struct task_result *result, const struct json *value)
{
    char *text = json_print_bare(value, JSON_SPACED);
    message_list_add_text(&result->outputs, text, ROLE_ASSISTANT);
    free(text);
}

void task_note(struct task *task, const char *format, ...)
{
    struct buffer line = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&line, format, arguments);
    va_end(arguments);
    buffer_add_byte(&line, '\n');
    char *safe = mask_hide_remnants(task->mask, line.bytes);
    task->host->log(task, LOG_NOTE, safe, strlen(safe));
    free(safe);
    buffer_free(&line);
}

void task_finish_with(void *task, struct task_result *result)
{
    ((struct task *)task)->host->finish(task, result);
}

void task_finish_failed(struct task *task, const char *reason)
{
    struct task_result result = TASK_RESULT_EMPTY;
    result.failed = result.is_final = true;
    result.error = text_copy(reason);
    task->host->finish(task, &result);
}

void task_cancel_parts(struct task *task)
{
    task->host->cancel_parts(task);
}
