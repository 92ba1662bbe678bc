/* Reads a fan-out's stored rows back, one at a time. */
#include "capture.h"
#include "item_source.h"
#include "items.h"
#include "secrets.h"
#include "tasks.h"

void item_row_restore(const struct mask *mask, const struct item_row *row,
                      struct task_result *result)
{
    result->exit_code = row->exit_code;
    result->data = mask_apply_json(mask, MASK_RESTORE, row->data);
    result->error = text_masked(mask, MASK_RESTORE, row->error);
    if (row->output)
        VECTOR_PUSH(&result->outputs, (struct message){ .body = payload_restored(mask, row->output),
                                                        .role = ROLE_ASSISTANT });
}

/* Hands over every item's result in order, with an empty one for an item that has no row. */
struct result_walk {
    struct executor *executor;
    bool (*take)(struct result_walk *walk, enum node_status status, struct task_result *result);
    int32_t visit, index;
    struct error *error;
};

static bool walk_fill_gap(struct result_walk *walk, int64_t end)
{
    for (; walk->index < end; walk->index++)
        if (!walk->take(walk, NODE_PENDING, &TASK_RESULT_EMPTY))
            return false;
    return true;
}

static bool walk_take_row(void *context, struct item_row *row)
{
    struct result_walk *walk = context;
    struct task_result result = TASK_RESULT_EMPTY;
    item_row_restore(&walk->executor->setup.mask, row, &result);
    if (!result.data && result.outputs.count)
        result.data = payload_parse(result.outputs.items[0].body, NULL);
    bool goes_on = walk_fill_gap(walk, row->item) && walk->take(walk, row->status, &result);
    walk->index++;
    task_result_clear(&result);
    return goes_on;
}

static bool walk_run(struct result_walk *walk)
{
    struct store *store = walk->executor->store;
    struct item_counts counts;
    return store_count_items(store, walk->visit, &counts, walk->error) &&
           store_read_items(store, &(struct item_query){ .visit = walk->visit }, walk_take_row,
                            walk, walk->error) &&
           !walk->error->code && walk_fill_gap(walk, counts.total);
}

struct outcome_walk {
    struct result_walk walk;
    struct item_cursor cursor;
    item_outcome_fn *visit;
    void *context;
};

static bool outcome_take(struct result_walk *walk, enum node_status status,
                         struct task_result *result)
{
    struct outcome_walk *outcomes = (struct outcome_walk *)walk;
    struct json *item =
        item_source_read(&outcomes->cursor, walk->executor, walk->visit, walk->index, walk->error);
    struct item_outcome outcome = { walk->index, item, result->data, status, result->error };
    bool goes_on = item && outcomes->visit(outcomes->context, &outcome, walk->error);
    json_free(item);
    return goes_on ||
           error_set(walk->error, ERROR_SYSTEM, "the run's copy of the items is cut short");
}

bool items_each_outcome(struct task *task, item_outcome_fn *visit, void *context,
                        struct error *error)
{
    struct outcome_walk outcomes = {
        .walk = { task_hosted(task)->executor, outcome_take, task->id.visit, .error = error },
        .visit = visit,
        .context = context,
    };
    bool ok = walk_run(&outcomes.walk);
    item_cursor_close(&outcomes.cursor);
    return ok;
}

struct list_walk {
    struct result_walk walk;
    struct capture list;
    struct buffer pending;
};

static bool list_take(struct result_walk *walk, enum node_status status, struct task_result *result)
{
    struct list_walk *listing = (struct list_walk *)walk;
    struct buffer *out = &listing->pending;
    buffer_add_text(out, walk->index ? ", " : "");
    if (status != NODE_SUCCEEDED || (!result->data && !result->outputs.count)) {
        buffer_add_text(out, "null");
    } else if (result->data) {
        json_write(out, result->data, JSON_SPACED);
    } else {
        size_t size;
        const char *output = payload_trimmed(result->outputs.items[0].body, &size, walk->error);
        if (!output)
            return false;
        json_write_text(out, output, size);
    }
    if (out->size > MEGABYTE / 16) {
        capture_add(&listing->list, out->bytes, out->size);
        buffer_truncate(out, 0);
    }
    return true;
}

void items_collect(struct executor *executor, const struct effect *effect)
{
    if (!effect->node->each && effect->node->kind->items) {
        tasks_run(executor, effect, effect->node->kind->items->collect);
        return;
    }
    struct error error = { 0 };
    struct task_result result = TASK_RESULT_EMPTY;
    struct list_walk listing = { .walk = { executor, list_take, effect->task.visit,
                                           .error = &error },
                                 .list.executor = executor };
    buffer_add_byte(&listing.pending, '[');
    if (!walk_run(&listing.walk)) {
        executor_check_disk(executor, &error);
        result_fail(&result, &error);
    }
    buffer_add_byte(&listing.pending, ']');
    capture_add(&listing.list, listing.pending.bytes, listing.pending.size);
    capture_finish(&listing.list, &result);
    buffer_free(&listing.pending);
    executor_post(
        executor,
        (struct event){ .type = EVENT_TASK_ENDED, .task = effect->task, .result = &result });
}
