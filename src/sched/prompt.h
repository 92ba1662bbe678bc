/* What people are asked: gates, human nodes, and the questions of running tasks. */
#pragma once

#include "run.h"

bool gate_test(struct scope *scope, struct node_run *run, bool *asks, struct error *error);
/* Whether the visit may start. If not, its prompt is open, or the visit has ended. */
bool gate_is_passed(struct visit *visit);
/* Rejects, or fails, if the time is up; else asks to be woken when it is. */
void gate_watch_deadline(struct visit *visit);

/* For a human node. */
void question_open(struct attempt *attempt);
void question_open_for_task(struct attempt *attempt, const char *text);

void prompt_decide(struct sched *sched, const struct event *event);
/* Does nothing unless the prompt is open. */
void prompt_withdraw(struct sched *sched, int32_t number);
void prompts_withdraw_questions(struct attempt *attempt);

void prompt_apply_opened(struct sched *sched, const struct record *record);
void prompt_apply_closed(struct sched *sched, const struct record *record);
