/* An agent's memories: recalling what bears on its input, and storing its reply. */
#pragma once

#include "weir/model/task.h"

extern const struct field memory_fields[8];

struct recall;

/* error is NULL on success. */
typedef void recall_done_fn(void *context, const char *error);

/* Calls done once, never within this call. The cost of embeddings is added to spent. */
struct recall *recall_start(struct task *task, const char *query, struct task_result *spent,
                            recall_done_fn *done, void *context);
/* Appends what was recalled for a stage, such as "gen"; nothing, if nothing was. */
void recall_write(struct buffer *out, const struct recall *recall, const char *stage);
/* Also ends one that is under way, without calling back. Takes NULL. */
void recall_free(struct recall *recall);

bool memories_store(struct task *task, const char *input, const char *reply, struct error *error);

void memories_validate(const struct node *node, struct problems *problems);
void memories_needs(const struct node *node, struct need_list *needs);
