#include "items.h"

#include <string.h>

#include "item_source.h"
#include "secrets.h"
#include "tasks.h"

#define LABEL_LENGTH 200

/* What an item's row needs that its records do not carry. */
struct item_in_flight {
    struct item_key key;
    char *label;
    int64_t started_ms;
};

struct fan_out {
    struct item_cursor cursor;
    struct map in_flight; /* By the item's number. */
};

struct opening {
    struct executor *executor;
    struct task_id task;
    struct item_copy *copy;
    struct item_plan plan;
    struct error error;
};

struct items {
    struct map fan_outs, openings; /* By the visit's number. */
};

struct number_key {
    char text[16];
};

static struct number_key number_key(int32_t number)
{
    struct number_key key;
    snprintf(key.text, sizeof key.text, "%d", number);
    return key;
}

static void item_in_flight_free(void *value)
{
    struct item_in_flight *item = value;
    if (item)
        free(item->label);
    free(item);
}

static void fan_out_free(void *value)
{
    struct fan_out *fan_out = value;
    item_cursor_close(&fan_out->cursor);
    map_free(&fan_out->in_flight, item_in_flight_free);
    free(fan_out);
}

static struct fan_out *fan_out_of(struct executor *executor, int32_t visit)
{
    struct fan_out *fan_out = map_get(&executor->items->fan_outs, number_key(visit).text);
    if (!fan_out)
        map_put(&executor->items->fan_outs, number_key(visit).text, fan_out = NEW(struct fan_out));
    return fan_out;
}

struct items *items_new(void)
{
    return NEW(struct items);
}

void items_free(struct executor *executor)
{
    map_free(&executor->items->fan_outs, fan_out_free);
    free(executor->items);
}

void items_close(struct executor *executor, int32_t visit)
{
    struct fan_out *fan_out = map_remove(&executor->items->fan_outs, number_key(visit).text);
    if (fan_out)
        fan_out_free(fan_out);
}

static void opening_advance(void *context)
{
    struct opening *opening = context;
    struct executor *executor = opening->executor;
    if (!opening->error.code && item_copy_advance(opening->copy, &opening->error)) {
        loop_after(executor->loop, 0, opening_advance, opening);
        return;
    }
    struct task_result result = TASK_RESULT_EMPTY;
    struct event event = { .type = EVENT_ITEMS_OPENED, .task = opening->task, .result = &result };
    if (opening->copy) {
        event.items.count = item_copy_count(opening->copy);
        item_copy_free(opening->copy);
    }
    executor_check_disk(executor, &opening->error);
    if (opening->error.code)
        result_fail(&result, &opening->error);
    event.items.parallel = opening->plan.parallel;
    event.items.max_failures = opening->plan.max_failures;
    executor_post(executor, event);
    map_remove(&executor->items->openings, number_key(opening->task.visit).text);
    free(opening);
}

void items_open(struct executor *executor, struct effect *effect)
{
    struct opening *opening = NEW(struct opening);
    *opening =
        (struct opening){ .executor = executor, .task = effect->task, .plan.path = effect->text };
    map_put(&executor->items->openings, number_key(effect->task.visit).text, opening);
    struct hosted_task *planner =
        effect->node->each ? NULL : tasks_prepare(executor, effect, &opening->error);
    if (planner)
        planner->kind->items->plan(&planner->task, &opening->plan, &opening->error);
    if (!opening->error.code) {
        opening->copy =
            item_copy_new(executor, effect->task.visit, effect->list, effect->workflow->folder,
                          opening->plan.path, &opening->error);
        effect->list = NULL;
    }
    if (planner)
        tasks_discard(planner);
    opening_advance(opening);
}

void items_cancel(struct executor *executor, struct task_id task)
{
    struct opening *opening = map_get(&executor->items->openings, number_key(task.visit).text);
    if (opening)
        error_set(&opening->error, ERROR_CONFLICT, "cancelled");
}

bool items_are_busy(const struct executor *executor)
{
    return map_count(&executor->items->openings) > 0;
}

static char *item_label(const struct mask *mask, const struct json *value)
{
    char *printed = json_print_bare(value, JSON_SPACED);
    char *label = text_masked(mask, MASK_HIDE, printed);
    label[utf8_prefix_size(label, strlen(label), LABEL_LENGTH)] = '\0';
    free(printed);
    return label;
}

struct json *items_read(void *context, int32_t visit, int32_t item, struct error *error)
{
    struct executor *executor = context;
    struct fan_out *fan_out = fan_out_of(executor, visit);
    struct json *value = item_source_read(&fan_out->cursor, executor, visit, item, error);
    if (!value) {
        error_set(error, ERROR_SYSTEM, "item %d is missing from the run's copy of the items", item);
        return NULL;
    }
    struct item_in_flight *in_flight = NEW(struct item_in_flight);
    in_flight->key = item_key_of(value);
    in_flight->label = item_label(&executor->setup.mask, value);
    item_in_flight_free(map_put(&fan_out->in_flight, number_key(item).text, in_flight));
    return value;
}

static bool row_keep_identity(void *context, struct item_row *row)
{
    struct item_in_flight *item = context;
    snprintf(item->key.hex, sizeof item->key.hex, "%s", row->key ? row->key : "");
    item->label = text_copy(row->label);
    item->started_ms = row->started_ms;
    return false;
}

/* One that an earlier executor started is known by its row. */
static struct item_in_flight *item_take(struct executor *executor, struct task_id task)
{
    struct item_in_flight *item =
        map_remove(&fan_out_of(executor, task.visit)->in_flight, number_key(task.item).text);
    if (item)
        return item;
    item = NEW(struct item_in_flight);
    struct item_query query = { task.visit, task.item, .without_results = true };
    store_read_items(executor->store, &query, row_keep_identity, item, NULL);
    return item;
}

void items_store(struct executor *executor, const struct record *record)
{
    struct item_in_flight *item = item_take(executor, record->task);
    struct record cut = record_masked(&executor->setup.mask, MASK_CUT, record);
    bool has_ended = record->type == RECORD_ITEM_ENDED;
    if (!item->started_ms)
        item->started_ms = record->time_ms;
    store_put_item(executor->store,
                   &(struct item_row){
                       .visit = record->task.visit,
                       .item = record->task.item,
                       .status = has_ended ? record->status : NODE_RUNNING,
                       .attempt = record->task.attempt,
                       .exit_code = json_integer(json_get(cut.detail, "exit_code"), NO_EXIT_CODE),
                       .started_ms = item->started_ms,
                       .ended_ms = has_ended ? record->time_ms : 0,
                       .key = item->key.hex,
                       .label = item->label,
                       .error = json_get_text(cut.detail, "error"),
                       .output = cut.body,
                       .data = json_get(cut.detail, "data"),
                   });
    record_clear(&cut);
    if (has_ended)
        item_in_flight_free(item);
    else
        map_put(&fan_out_of(executor, record->task.visit)->in_flight,
                number_key(record->task.item).text, item);
}

struct status_reading {
    item_status_fn *each;
    void *context;
};

static bool row_tell_status(void *context, struct item_row *row)
{
    const struct status_reading *reading = context;
    reading->each(reading->context, row->item, row->status, row->error);
    return true;
}

bool items_read_statuses(void *executor, int32_t visit, item_status_fn *each, void *context,
                         struct error *error)
{
    return store_read_items(((struct executor *)executor)->store,
                            &(struct item_query){ .visit = visit, .without_results = true },
                            row_tell_status, &(struct status_reading){ each, context }, error);
}
