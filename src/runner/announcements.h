/* The user's on_prompt command, which tells them that a prompt has opened. */
#pragma once

#include "executor.h"

/* Runs it for each prompt that this turn has committed. */
void announcements_start(struct executor *executor);
/* Gives the commands that are still running a moment to finish, then ends them. */
void announcements_end(struct executor *executor);
