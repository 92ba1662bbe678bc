/* Fan-outs: opening their items, keeping a row for each, and gathering the results. */
#pragma once

#include "executor.h"
#include "weir/store/items.h"

struct items *items_new(void);
void items_free(struct executor *executor);

/* The effects. items_open takes the effect's list over. */
void items_open(struct executor *executor, struct effect *effect);
void items_cancel(struct executor *executor, struct task_id task);
void items_collect(struct executor *executor, const struct effect *effect);
bool items_are_busy(const struct executor *executor);

/* Stores a RECORD_ITEM_STARTED or RECORD_ITEM_ENDED. */
void items_store(struct executor *executor, const struct record *record);
/* Lets go of a visit that has ended; it need not be a fan-out. */
void items_close(struct executor *executor, int32_t visit);

/* As sched_reader's item and item_statuses, with the executor as context. */
struct json *items_read(void *context, int32_t visit, int32_t item, struct error *error);
bool items_read_statuses(void *executor, int32_t visit, item_status_fn *each, void *context,
                         struct error *error);
/* As task_host.each_item. */
bool items_each_outcome(struct task *task, item_outcome_fn *visit, void *context,
                        struct error *error);
/* Fills result's exit code, output and data from a stored row, with secrets put back. */
void item_row_restore(const struct mask *mask, const struct item_row *row,
                      struct task_result *result);
