/* The questions that running tasks ask, matched with the scheduler's prompts. */
#pragma once

#include "executor.h"

/* As task_host.ask. */
void questions_ask(struct task *task, const char *text, task_done_fn *done, void *context);
/* Gives the task's oldest question without a prompt this one. */
void questions_note_prompt(struct executor *executor, struct task_id id, int32_t prompt);
/* A NULL text withdraws it. */
void questions_answer(struct executor *executor, struct task_id id, int32_t prompt,
                      const char *text);
