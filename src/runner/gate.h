/* What a gate shows to whoever must decide it. */
#pragma once

#include "executor.h"

/* Adds "shown" to a gate's RECORD_PROMPT_OPENED: "command", "values", "input" and "changed". */
void gate_describe(struct executor *executor, struct record *record);
