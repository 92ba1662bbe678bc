/* A code-sandbox node that runs a column of a dataset. */
#pragma once

#include "weir/model/task.h"

extern const struct kind_items code_sandbox_rows;

/* The row's cell in that column, whose letter case may differ if only one fits. */
const struct json *row_find_cell(const struct json *row, const char *column);
/* How many jobs of this task's node may run on this machine at once. */
int sandbox_local_width(const struct task *task);
/* Whether the dataset has the target column, lacks the new one, and reads to its end. */
bool sandbox_dataset_check(const struct json *config, const char *folder, struct error *error);
