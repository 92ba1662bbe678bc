/* Skills: folders of instructions, each with a SKILL.md, that a model reads when it wants them. */
#pragma once

#include "tool.h"

extern const struct field skill_fields[3];

/* Appends what the system message says about the task's skills. False if it has none. */
bool skills_write_list(struct buffer *out, const struct task *task);
void skills_needs(const struct workflow *workflow, const struct node *node,
                  struct need_list *needs);
