#include "process_fields.h"

#include <string.h>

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

void need_add_at(struct need_list *needs, const struct node *node, const char *key,
                 struct need need)
{
    need.pos = node_config_pos(node, key);
    VECTOR_PUSH(needs, need);
}

static const char *code_next_statement(const char *code)
{
    for (;;) {
        code += strspn(code, " \t\r\n");
        if (*code != '#')
            return code;
        code += strcspn(code, "\n");
    }
}

void code_describe(struct buffer *out, const char *code)
{
    const char *line = code_next_statement(code);
    size_t size = strcspn(line, "\r\n");
    buffer_add(out, line, size);
    if (*code_next_statement(line + size))
        buffer_add_text(out, " …");
}
