/* What a gate shows, and the user's command that announces a prompt. */
#pragma once

#include "executor.h"

struct prompts *prompts_new(void);
/* Gives the commands that are still running a moment to finish. */
void prompts_free(struct executor *executor);

/* Adds "shown" to a gate's RECORD_PROMPT_OPENED: "command", "values", "input" and "changed". */
void prompts_describe_gate(struct executor *executor, struct record *record);
/* Runs on_prompt for the prompts that this turn has committed. */
void prompts_announce(struct executor *executor);
