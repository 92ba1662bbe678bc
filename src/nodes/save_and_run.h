/* The edge processor code_save_and_run: the files in a message replace the workspace, main.py runs
 * for a moment, and the message becomes those files and what happened. */
#pragma once

#include "weir/model/task.h"

/* Finishes the task, at once or later, unless it returns false. A refused name changes no file. */
bool save_and_run_start(struct task *task, const char *text, struct error *error);
