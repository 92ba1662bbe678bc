/* A stand-in for the runner and the store, in which a test chooses the time and what ends first.
 *
 * Its one kind of task, `step`, follows `do`, a letter for each visit with the last repeated:
 * s succeeds, f fails, n gives no message, m gives two, q asks a question. A gate whose message
 * starts with "no" is rejected, and one that starts with "hold" is left open. */
#pragma once

#include <stdio.h>

#include "../../../src/sched/visit.h"
#include "../unit.h"
#include "weir/base/text.h"
#include "weir/format/load.h"
#include "weir/nodes/registry.h"
#include "weir/sched/reuse.h"
#include "weir/sched/sched.h"

static const struct field step_fields[] = {
    { .key = "do", .type = FIELD_NAME, .default_text = "s" },
    { .key = "say", .type = FIELD_TEMPLATE },
    { .key = "returns", .type = FIELD_JSON_TEMPLATE },
    { .key = "bad_attempts", .type = FIELD_INTEGER },
    { .key = "bad_item", .type = FIELD_NAME },
    { .key = "tokens", .type = FIELD_INTEGER },
};

static const struct node_kind step_kind = {
    .name = "step",
    .fields = step_fields,
    .field_count = COUNT_OF(step_fields),
    .takes_job_slot = true,
};

static const struct node_kind *const world_kinds[] = { &step_kind, &human_kind, &subgraph_kind };
static const struct kind_registry world_registry = { world_kinds, COUNT_OF(world_kinds) };

struct pending {
    struct event event;
    struct task_result result;
    bool is_task;
};

struct stored_items {
    struct json *source;
    struct json **values;
    struct record *rows;
    int32_t count;
};

struct world {
    struct workflow *workflow;
    struct sched *sched;
    struct reuse *reuse;
    const struct world *earlier;
    struct sched_output output;
    VECTOR(struct record) journal;
    VECTOR(struct stored_items) items; /* By visit. */
    VECTOR(struct pending) pending;
    size_t first_pending;
    struct text_list started; /* Each task, as "path#visit[item](inputs)". */
    struct arena arena;
    uint64_t seed; /* 0: first come, first served. */
    int64_t now_ms;
    int jobs, running, most_running;
    bool is_mended; /* Nothing fails any more. */
};

/* Each "@id" stands for a step's id and type. */
static inline struct workflow *world_load(const char *text)
{
    char *yaml = text_replaced(text, "@", "type: step, id: ");
    struct problems problems = { 0 };
    struct load_options options = { .kinds = &world_registry };
    struct workflow *workflow = workflow_load_text(yaml, strlen(yaml), NULL, &options, &problems);
    VECTOR_EACH (problem, &problems)
        if (problem->code != ERROR_WARNING)
            fail_msg("%s\n%s", error_describe(problem), yaml);
    problems_free(&problems);
    free(yaml);
    return workflow;
}

static inline const char *world_variable(void *context UNUSED,
                                         const struct workflow *workflow UNUSED, const char *name)
{
    return name;
}

static inline bool world_journal(void *context, record_fn *each, void *each_context,
                                 struct error *error UNUSED)
{
    VECTOR_EACH (record, &((struct world *)context)->journal)
        each(each_context, record);
    return true;
}

static inline struct stored_items *world_items(struct world *world, int32_t visit)
{
    while (world->items.count <= (size_t)visit)
        VECTOR_PUSH(&world->items, (struct stored_items){ 0 });
    return &world->items.items[visit];
}

static inline bool world_item_statuses(void *context, int32_t visit, item_status_fn *each,
                                       void *each_context, struct error *error UNUSED)
{
    const struct stored_items *items = world_items(context, visit);
    for (int32_t item = 0; item < items->count; item++)
        if (items->rows[item].type)
            each(each_context, item, (enum node_status)items->rows[item].status,
                 json_get_text(items->rows[item].detail, "error"));
    return true;
}

static inline struct json *world_item(void *context, int32_t visit, int32_t item,
                                      struct error *error)
{
    const struct stored_items *items = world_items(context, visit);
    if (item < items->count)
        return json_copy(items->values[item]);
    error_set(error, ERROR_NOT_FOUND, "no such item");
    return NULL;
}

static inline bool world_earlier_item(void *context, int32_t visit, int32_t item,
                                      const struct json *value, struct task_result *result)
{
    const struct stored_items *items = &((struct world *)context)->earlier->items.items[visit];
    if (item >= items->count || items->rows[item].status != NODE_SUCCEEDED ||
        !json_equal(items->values[item], value))
        return false;
    message_list_add(&result->outputs, (struct message){ .body = items->rows[item].body });
    return true;
}

static inline void world_new_sched(struct world *world)
{
    sched_free(world->sched);
    world->sched = sched_new(&(struct sched_options){
        .workflow = world->workflow,
        .run_id = "r1",
        .jobs = world->jobs ? world->jobs : 32,
        .reuse = world->reuse,
        .reader = { .context = world,
                    .variable = world_variable,
                    .journal = world_journal,
                    .item_statuses = world_item_statuses,
                    .item = world_item,
                    .earlier_item = world_earlier_item },
    });
}

static inline void world_expect(struct world *world, struct event event, struct task_result result,
                                bool is_task)
{
    VECTOR_PUSH(&world->pending, (struct pending){ event, result, is_task });
    world->running += is_task;
    world->most_running = MAX_OF(world->most_running, world->running);
}

static inline void world_expect_decision(struct world *world, const struct record *record)
{
    const char *text = json_get_text(record->detail, "text");
    struct event event = { .type = EVENT_PROMPT_DECIDED,
                           .prompt = record->subject,
                           .outcome =
                               text_starts_with(text, "no") ? PROMPT_REJECTED : PROMPT_APPROVED,
                           .who = "ann",
                           .text = "note" };
    if (record->status == PROMPT_QUESTION)
        event.outcome = PROMPT_ANSWERED;
    if (!text_starts_with(text, "hold"))
        world_expect(world, event, TASK_RESULT_EMPTY, false);
}

static inline void world_store(struct world *world, struct record *record)
{
    if (record->type == RECORD_ITEM_STARTED || record->type == RECORD_ITEM_ENDED) {
        struct record *row = &world->items.items[record->task.visit].rows[record->task.item];
        record_clear(row);
        *row = *record;
    } else {
        VECTOR_PUSH(&world->journal, *record);
    }
    if (record->type == RECORD_PROMPT_OPENED)
        world_expect_decision(world, record);
    *record = (struct record){ 0 };
}

static inline void world_note_start(struct world *world, const struct effect *effect, int64_t visit)
{
    struct buffer line = { 0 };
    char *path = visit_path(visit_find(world->sched, effect->task.visit));
    buffer_format(&line, "%s#%lld", path, (long long)visit);
    if (effect->task.item != NO_ITEM)
        buffer_format(&line, "[%d]", effect->task.item);
    buffer_add_byte(&line, '(');
    VECTOR_EACH (message, effect->inputs) {
        const char *text = payload_bytes(message->body, NULL, NULL);
        buffer_format(&line, "%s%.*s", message == effect->inputs->items ? "" : ",",
                      (int)strcspn(text, "\n"), text);
    }
    buffer_add_byte(&line, ')');
    text_list_give(&world->started, buffer_take(&line));
    free(path);
}

static inline void world_start_task(struct world *world, const struct effect *effect)
{
    struct error error = { 0 };
    struct json *config = sched_config(world->sched, effect->task, &error);
    if (!config)
        fail_msg("%s", error.message);
    int64_t visit = json_integer(effect->memo, 0) + 1;
    const char *plan = json_get_text(config, "do"), *bad_item = json_get_text(config, "bad_item");
    char step = plan[MIN_OF((size_t)visit, strlen(plan)) - 1];
    struct task_result result = TASK_RESULT_EMPTY;
    result.failed =
        !world->is_mended &&
        (step == 'f' || (bad_item && text_equal(json_text(effect->item, ""), bad_item)) ||
         effect->task.attempt <= json_integer(json_get(config, "bad_attempts"), 0));
    result.error = result.failed ? text_copy("broken") : NULL;
    result.memo = json_new_integer(visit);
    result.exit_code = result.failed;
    result.state_changes = json_copy(json_get(config, "returns"));
    result.input_tokens = json_integer(json_get(config, "tokens"), 0);
    char *name = text_format("%s%lld", effect->node->id, (long long)visit);
    if (step == 'm')
        message_list_add_text(&result.outputs, "extra", ROLE_ASSISTANT);
    if (step != 'n')
        message_list_add_text(&result.outputs, json_text(json_get(config, "say"), name),
                              ROLE_ASSISTANT);
    world_note_start(world, effect, visit);
    struct event event = { .type = step == 'q' ? EVENT_TASK_ASKED : EVENT_TASK_ENDED,
                           .task = effect->task,
                           .text = "well?" };
    world_expect(world, event, result, true);
    free(name);
    json_free(config);
}

static inline void world_open_items(struct world *world, struct effect *effect)
{
    struct stored_items *items = world_items(world, effect->task.visit);
    if (!items->source) {
        items->source = json_in_arena(&world->arena, json_copy(effect->list));
        items->values = ARENA_ARRAY(&world->arena, struct json *, json_count(items->source));
        items->rows = ARENA_ARRAY(&world->arena, struct record, json_count(items->source));
        JSON_EACH (value, items->source)
            items->values[items->count++] = value;
    }
    struct event event = { .type = EVENT_ITEMS_OPENED,
                           .task = effect->task,
                           .items.count = items->count };
    world_expect(world, event, TASK_RESULT_EMPTY, false);
}

static inline void world_reply(struct world *world, const struct effect *effect, char *text)
{
    struct task_result result = TASK_RESULT_EMPTY;
    message_list_add_text(&result.outputs, text, ROLE_ASSISTANT);
    world_expect(world, (struct event){ .type = EVENT_TASK_ENDED, .task = effect->task }, result,
                 false);
    free(text);
}

static inline void world_collect(struct world *world, const struct effect *effect)
{
    const struct stored_items *items = &world->items.items[effect->task.visit];
    struct json *list = json_new_array();
    for (int32_t item = 0; item < items->count; item++) {
        const struct record *row = &items->rows[item];
        bool has_value = row->status == NODE_SUCCEEDED && row->body;
        json_append(list, has_value ? json_new_text(payload_bytes(row->body, NULL, NULL)) : NULL);
    }
    world_reply(world, effect, json_print(list, JSON_COMPACT));
    json_free(list);
}

static inline void world_cancel(struct world *world, struct task_id task)
{
    VECTOR_EACH (pending, &world->pending) {
        if (!pending->is_task || memcmp(&pending->event.task, &task, sizeof task) != 0)
            continue;
        pending->event.type = EVENT_TASK_ENDED;
        pending->result.failed = true;
    }
}

static inline void world_perform(struct world *world)
{
    VECTOR_EACH (record, &world->output.records)
        world_store(world, record);
    VECTOR_EACH (effect, &world->output.effects) {
        struct event wake = { .type = EVENT_WAKE,
                              .task = effect->task,
                              .time_ms = effect->time_ms };
        if (effect->type == EFFECT_START_TASK)
            world_start_task(world, effect);
        else if (effect->type == EFFECT_OPEN_ITEMS)
            world_open_items(world, effect);
        else if (effect->type == EFFECT_COLLECT_ITEMS)
            world_collect(world, effect);
        else if (effect->type == EFFECT_WAKE)
            world_expect(world, wake, TASK_RESULT_EMPTY, false);
        else if (effect->type == EFFECT_CANCEL_TASK)
            world_cancel(world, effect->task);
        else
            world_reply(world, effect, text_copy(effect->text ? effect->text : "withdrawn"));
    }
    sched_output_clear(&world->output);
}

static inline void world_send(struct world *world, struct event event)
{
    event.time_ms = world->now_ms = MAX_OF(world->now_ms, event.time_ms);
    sched_step(world->sched, &event, &world->output);
    world_perform(world);
}

/* Delivers one event; false if none is left. */
static inline bool world_step(struct world *world)
{
    size_t count = world->pending.count - world->first_pending;
    if (!count)
        return false;
    struct pending *first = &world->pending.items[world->first_pending++];
    struct pending *chosen =
        first + (world->seed ? random_below(&world->seed, (uint32_t)count) : 0);
    struct pending next = *chosen;
    *chosen = *first;
    *first = (struct pending){ 0 };
    world->running -= next.is_task;
    next.event.result = &next.result;
    world_send(world, next.event);
    return true;
}

static inline void world_settle(struct world *world)
{
    for (int steps = 0; world_step(world); steps++)
        assert_true(steps < 1000000);
}

/* The workflow stays the caller's. */
static inline void world_begin(struct world *world, struct workflow *workflow)
{
    struct payload *input = payload_from_text("in");
    world->workflow = workflow;
    world->now_ms = 1000;
    world_new_sched(world);
    sched_start(world->sched, &(struct sched_start){ .input = input }, world->now_ms,
                &world->output);
    world_perform(world);
    payload_release(input);
}

static inline void world_open(struct world *world, const char *yaml)
{
    struct workflow *workflow = world_load(yaml);
    arena_adopt(&world->arena, workflow, (void (*)(void *))workflow_free);
    world_begin(world, workflow);
}

static inline void world_run(struct world *world, const char *yaml)
{
    world_open(world, yaml);
    world_settle(world);
}

static inline void world_drop_pending(struct world *world)
{
    VECTOR_EACH (pending, &world->pending)
        task_result_clear(&pending->result);
    world->pending.count = world->first_pending = 0;
    world->running = 0;
}

/* Kills the executor and starts another. Prompts that were open are decided as before. */
static inline void world_crash(struct world *world)
{
    world_drop_pending(world);
    world_new_sched(world);
    VECTOR_EACH (record, &world->journal)
        if (record->type == RECORD_PROMPT_OPENED)
            world_expect_decision(world, record);
    assert_true(sched_restore(world->sched, world->now_ms, &world->output, NULL));
    world_perform(world);
}

/* NULL, or why it was refused. */
static inline const char *world_resume(struct world *world, struct sched_resume resume)
{
    struct error error = { 0 };
    sched_resume(world->sched, &resume, world->now_ms, &world->output, &error);
    world_perform(world);
    const char *refusal = arena_text(&world->arena, error.message);
    error_clear(&error);
    return refusal;
}

static inline const struct record *world_last(const struct world *world, enum record_type type)
{
    for (size_t i = world->journal.count; i-- > 0;)
        if (world->journal.items[i].type == type)
            return &world->journal.items[i];
    return NULL;
}

static inline const char *world_trace(struct world *world)
{
    return arena_adopt(&world->arena, text_list_join(&world->started, " "), free);
}

static inline const char *world_output(const struct world *world)
{
    struct payload *body = world_last(world, RECORD_RUN_STATUS)->body;
    return body ? payload_bytes(body, NULL, NULL) : "";
}

static inline const char *world_error(const struct world *world)
{
    return json_text(json_get(world_last(world, RECORD_RUN_STATUS)->detail, "error"), "");
}

static inline const char *world_state(struct world *world)
{
    const struct json *state = sched_state(world->sched, (struct task_id){ 0 }, NULL);
    return arena_adopt(&world->arena, json_print(state, JSON_COMPACT), free);
}

static inline void world_close(struct world *world)
{
    world_drop_pending(world);
    sched_free(world->sched);
    reuse_free(world->reuse);
    sched_output_free(&world->output);
    VECTOR_EACH (record, &world->journal)
        record_clear(record);
    VECTOR_EACH (items, &world->items)
        for (int32_t item = 0; item < items->count; item++)
            record_clear(&items->rows[item]);
    VECTOR_FREE(&world->journal);
    VECTOR_FREE(&world->items);
    VECTOR_FREE(&world->pending);
    text_list_free(&world->started);
    arena_clear(&world->arena);
    *world = (struct world){ 0 };
}

#define assert_world(world, status, trace)                                                         \
    do {                                                                                           \
        assert_string_equal(world_trace(world), trace);                                            \
        assert_string_equal(run_status_name(sched_status((world)->sched)), status);                \
    } while (0)

#define assert_run(yaml, status, trace)                                                            \
    do {                                                                                           \
        struct world own_world = { 0 };                                                            \
        world_run(&own_world, yaml);                                                               \
        assert_world(&own_world, status, trace);                                                   \
        world_close(&own_world);                                                                   \
    } while (0)
