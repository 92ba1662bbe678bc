#include "questions.h"

#include "tasks.h"

static void question_withdraw(struct part *part)
{
    part_fail(part, &(struct error){ .message = text_copy("the question was withdrawn") });
}

void questions_ask(struct task *task, const char *text, task_done_fn *done, void *context)
{
    part_new(task, done, context)->cancel = question_withdraw;
    executor_post(task_hosted(task)->executor,
                  (struct event){ .type = EVENT_TASK_ASKED, .task = task->id, .text = text });
}

/* The oldest open question with this number, of a task or of its children. */
static struct part *question_find(const struct hosted_task *hosted, int32_t prompt)
{
    for (size_t i = 0; hosted && i < hosted->parts.count; i++) {
        struct part *part = hosted->parts.items[i];
        if (!part->is_over && part->child)
            part = question_find(part->child, prompt);
        if (part && !part->is_over && part->cancel == question_withdraw && part->prompt == prompt)
            return part;
    }
    return NULL;
}

void questions_note_prompt(struct executor *executor, struct task_id id, int32_t prompt)
{
    struct part *question = question_find(tasks_find(executor, id), 0);
    if (question)
        question->prompt = prompt;
}

void questions_answer(struct executor *executor, struct task_id id, int32_t prompt,
                      const char *text)
{
    struct part *question = question_find(tasks_find(executor, id), prompt);
    struct task_result result = TASK_RESULT_EMPTY;
    if (question && text) {
        message_list_add_text(&result.outputs, text, ROLE_USER);
        part_end(question, &result);
    } else if (question) {
        question_withdraw(question);
    }
}
