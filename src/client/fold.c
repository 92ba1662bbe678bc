/* From records to the view. A record that does not fit the workflow is passed over. */
#include "source.h"
#include "weir/base/mask.h"
#include "weir/model/kind.h"

/* Ids are given in order, so one far past the last is damage and must not size a table. */
enum { LARGEST_ID_GAP = 1000000 };

static struct scope_view *fold_find_scope(const struct run_view *view, int32_t id)
{
    const struct view_source *source = view->source;
    return (size_t)id < source->scopes_by_id.count ? source->scopes_by_id.items[id] : NULL;
}

static struct visit_view *fold_find_visit(const struct run_view *view, int32_t id)
{
    const struct view_source *source = view->source;
    return (size_t)id < source->visits_by_id.count ? source->visits_by_id.items[id] : NULL;
}

const struct visit_view *run_view_visit(const struct run_view *view, int32_t visit_id)
{
    return fold_find_visit(view, visit_id);
}

const char *visit_status_name(const struct visit_view *visit, enum node_status status)
{
    return status == NODE_RUNNING && visit && visit->is_queued ? "queued"
                                                               : node_status_name(status);
}

static struct node_view *visit_node_view(const struct visit_view *visit)
{
    return &visit->scope->nodes[visit->node->index];
}

/* A question or a subgraph runs nothing of its own, so it is never caught in flight. */
static bool visit_runs_tasks(const struct visit_view *visit)
{
    return !visit->node->kind || visit->node->kind->mode == KIND_TASK;
}

static void visit_settle(const struct run_view *view, struct visit_view *visit)
{
    bool is_open = visit->stored_status == NODE_RUNNING || visit->stored_status == NODE_PENDING;
    bool is_stranded = view->source->is_abandoned && visit->stored_status == NODE_RUNNING;
    if (is_stranded && visit_runs_tasks(visit) &&
        (visit->attempts_in_flight > 0 || visit->items.running > 0))
        visit->status = NODE_UNKNOWN;
    else if (is_open && visit->open_prompts)
        visit->status = NODE_WAITING;
    else
        visit->status = is_stranded ? NODE_PENDING : visit->stored_status;
    visit->is_queued &= visit->status == NODE_RUNNING;
    if (visit_node_view(visit)->last == visit)
        visit_node_view(visit)->status = visit->status;
}

static void fold_run_status(struct run_view *view, const struct record *record)
{
    struct view_source *source = view->source;
    source->stored_status = CLAMP(record->status, RUN_RUNNING, RUN_CANCELLED);
    view->header.status_ms = record->time_ms;
    view->error = shown_text(&source->arena, json_get_text(record->detail, "error"));
    payload_release(view->output);
    view->output = shown_payload(record->body);
}

static void fold_scope_opened(struct run_view *view, const struct record *record)
{
    struct view_source *source = view->source;
    const struct json *state = json_get(record->detail, "state");
    if (record->subject == 0 && json_type(state) == JSON_OBJECT) {
        json_free(source->state);
        view->state = source->state = mask_show_json(state);
    }
    struct visit_view *parent = fold_find_visit(view, record->task.visit);
    if (record->subject <= 0 ||
        (size_t)record->subject > source->scopes_by_id.count + LARGEST_ID_GAP || !parent ||
        !parent->node->subgraph)
        return;
    parent->inner = fold_add_scope(view, record->subject, parent, record->task.item);
}

const struct scope_view *fold_add_scope(struct run_view *view, int32_t id,
                                        const struct visit_view *parent, int32_t item)
{
    struct view_source *source = view->source;
    const struct workflow *workflow = parent ? parent->node->subgraph : view->workflow;
    struct scope_view *scope = ARENA_NEW(&source->arena, struct scope_view);
    *scope = (struct scope_view){
        .id = id,
        .workflow = workflow,
        .parent = parent,
        .item = item,
        .nodes = ARENA_ARRAY(&source->arena, struct node_view, workflow->node_count),
        .edges = ARENA_ARRAY(&source->arena, struct edge_view, workflow->edge_count),
    };
    while (source->scopes_by_id.count <= (size_t)id)
        VECTOR_PUSH(&source->scopes_by_id, NULL);
    return source->scopes_by_id.items[id] = scope;
}

/* The record's subject, or NULL. */
static const struct node *fold_find_node(const struct scope_view *scope,
                                         const struct record *record)
{
    bool fits = scope && (size_t)record->subject < scope->workflow->node_count;
    return fits ? &scope->workflow->nodes[record->subject] : NULL;
}

static void fold_node_skipped(struct run_view *view, const struct record *record)
{
    const struct scope_view *scope = fold_find_scope(view, record->task.scope);
    if (!fold_find_node(scope, record))
        return;
    struct node_view *node = &scope->nodes[record->subject];
    const char *cause = json_get_text(record->detail, "node");
    node->skip_sequence = record->sequence;
    node->cut_off_by =
        record->status == SKIP_CUT_OFF && cause ? workflow_find_node(scope->workflow, cause) : NULL;
    if (!node->last)
        node->status = NODE_SKIPPED;
}

static struct visit_view *fold_open_visit(struct run_view *view, const struct record *record)
{
    struct view_source *source = view->source;
    const struct scope_view *scope = fold_find_scope(view, record->task.scope);
    const struct node *node = fold_find_node(scope, record);
    size_t id = record->task.visit;
    if (!node || !id || id > source->visits_by_id.count + LARGEST_ID_GAP)
        return NULL;
    struct node_view *node_view = &scope->nodes[node->index];
    struct visit_view *visit = ARENA_NEW(&source->arena, struct visit_view);
    *visit = (struct visit_view){
        .id = record->task.visit,
        .number = node_view->last ? node_view->last->number + 1 : 1,
        .scope = scope,
        .node = node,
        .previous = node_view->last,
        .exit_code = NO_EXIT_CODE,
        .opened_ms = record->time_ms,
        .items.total = -1,
        .first_sequence = record->sequence,
    };
    node_view->last = visit;
    VECTOR_PUSH(&view->visits, visit);
    while (source->visits_by_id.count <= id)
        VECTOR_PUSH(&source->visits_by_id, NULL);
    return source->visits_by_id.items[id] = visit;
}

static void visit_start_attempt(struct visit_view *visit, const struct record *record)
{
    visit->stored_status = NODE_RUNNING;
    visit->attempts = MAX_OF(visit->attempts, record->task.attempt);
    visit->attempts_in_flight += visit_runs_tasks(visit) && record->task.attempt > 0;
}

static void visit_add_spending(struct run_view *view, struct visit_view *visit,
                               const struct json *detail)
{
    int64_t tokens = json_integer(json_get(detail, "input_tokens"), 0) +
                     json_integer(json_get(detail, "output_tokens"), 0);
    double cost_usd = json_double(json_get(detail, "cost_usd"), 0);
    visit->tokens += tokens;
    visit->cost_usd += cost_usd;
    visit_node_view(visit)->tokens += tokens;
    visit_node_view(visit)->cost_usd += cost_usd;
    view->tokens += tokens;
    view->cost_usd += cost_usd;
}

static void visit_end(struct run_view *view, struct visit_view *visit, const struct record *record)
{
    const struct json *detail = record->detail;
    visit->stored_status = CLAMP(record->status, NODE_PENDING, NODE_UNKNOWN);
    visit->attempts_in_flight = 0;
    visit->ended_ms = record->time_ms;
    visit->result_sequence = record->sequence;
    visit->exit_code = (int32_t)json_integer(json_get(detail, "exit_code"), NO_EXIT_CODE);
    visit->error = shown_text(&view->source->arena, json_get_text(detail, "error"));
    visit->is_reused = json_boolean(json_get(detail, "reused"), false);
    visit->failure_is_allowed = json_boolean(json_get(detail, "allowed"), false);
    if (visit->started_ms)
        visit_node_view(visit)->busy_ms += visit->ended_ms - visit->started_ms;
    visit_add_spending(view, visit, detail);
}

static void visit_resume(struct run_view *view, struct visit_view *visit,
                         const struct record *record)
{
    if (visit->started_ms && visit->ended_ms)
        visit_node_view(visit)->busy_ms -= visit->ended_ms - visit->started_ms;
    if (visit->is_fan_out && visit->ended_ms)
        VECTOR_PUSH(&view->source->live_fan_outs, visit);
    visit->stored_status = visit->is_fan_out || visit->inner ? NODE_RUNNING : NODE_PENDING;
    visit->ended_ms = visit->result_sequence = 0;
    visit->exit_code = NO_EXIT_CODE;
    visit->error = NULL;
    visit_node_view(visit)->resume_sequence = record->sequence;
    view->source->has_resumed = true;
}

/* The subgraph nodes that failed with it go on too. */
static void visit_resume_with_subgraphs(struct run_view *view, struct visit_view *visit,
                                        const struct record *record)
{
    do {
        visit_resume(view, visit, record);
        visit_settle(view, visit);
        visit = visit->scope->parent ? fold_find_visit(view, visit->scope->parent->id) : NULL;
    } while (visit && visit->ended_ms);
}

static void visit_fail_at_edge(struct run_view *view, struct visit_view *visit, int64_t sequence)
{
    struct record whole = { 0 };
    view_read_record(view, sequence, &whole, NULL);
    visit->stored_status = NODE_FAILED;
    visit->failure_is_allowed = false;
    visit->error = shown_text(&view->source->arena, json_get_text(whole.detail, "error"));
    record_clear(&whole);
    for (size_t i = 0; i < visit->node->out.count; i++) {
        struct edge_view *edge = &visit->scope->edges[visit->node->out.items[i]->index];
        if (edge->last_fired && edge->sequence > visit->result_sequence)
            *edge = (struct edge_view){ .fired = edge->fired - 1 };
    }
}

static void visit_decide_edge(struct run_view *view, struct visit_view *visit,
                              const struct record *record)
{
    if ((size_t)record->subject >= visit->scope->workflow->edge_count)
        return;
    if (record->status == EDGE_ERROR)
        visit_fail_at_edge(view, visit, record->sequence);
    struct edge_view *edge = &visit->scope->edges[record->subject];
    /* An edge is tried for each message, and has fired if it did for any. */
    bool has_fired = edge->last_fired && edge->sequence > visit->result_sequence;
    edge->fired += record->status == EDGE_FIRED && !has_fired;
    if (has_fired)
        return;
    edge->last_fired = record->status == EDGE_FIRED;
    edge->sequence = record->sequence;
    if (edge->last_fired)
        edge->fired_sequence = record->sequence;
}

static void visit_count_prompt(struct run_view *view, const struct visit_view *asker, int change)
{
    for (; asker; asker = asker->scope->parent) {
        struct visit_view *visit = fold_find_visit(view, asker->id);
        visit->open_prompts += change;
        visit_settle(view, visit);
    }
}

static void visit_open_prompt(struct run_view *view, struct visit_view *visit,
                              const struct record *record)
{
    struct arena *arena = &view->source->arena;
    const char *text = shown_text(arena, json_get_text(record->detail, "text"));
    struct prompt_view *prompt = ARENA_NEW(arena, struct prompt_view);
    *prompt = (struct prompt_view){
        .number = record->subject,
        .kind = record->status == PROMPT_GATE ? PROMPT_GATE : PROMPT_QUESTION,
        .visit = visit,
        .node = arena_adopt(arena, run_view_node_path(visit->scope, visit->node), free),
        .text = text ? text : "",
        .options = shown_json(arena, json_get(record->detail, "options")),
        .opened_ms = record->time_ms,
        .deadline_ms = json_integer(json_get(record->detail, "deadline_ms"), 0),
        .sequence = record->sequence,
    };
    VECTOR_PUSH(&view->prompts, prompt);
    VECTOR_PUSH(&view->open_prompts, prompt);
    visit_count_prompt(view, visit, 1);
}

void fold_decision(struct run_view *view, const struct prompt_view *decided)
{
    size_t index = (size_t)decided->number - 1;
    if (index >= view->prompts.count)
        return;
    struct prompt_view *prompt = view->prompts.items[index];
    if (prompt->closed_ms && !decided->sequence)
        return;
    if (!prompt->closed_ms)
        visit_count_prompt(view, prompt->visit, -1);
    prompt->closed_ms = MAX_OF(decided->closed_ms, 1);
    prompt->outcome = decided->outcome;
    prompt->who = shown_text(&view->source->arena, decided->who);
    prompt->note = shown_text(&view->source->arena, decided->note);
}

static void fold_into_visit(struct run_view *view, struct visit_view *visit,
                            const struct record *record)
{
    visit->last_sequence = record->sequence;
    switch (record->type) {
    case RECORD_VISIT_STARTED:
        visit_node_view(visit)->visits += !visit->started_ms;
        visit->started_ms = record->time_ms;
        visit_start_attempt(visit, record);
        break;
    case RECORD_ATTEMPT_STARTED:
        visit_start_attempt(visit, record);
        break;
    case RECORD_ATTEMPT_ENDED:
        visit->attempts_in_flight--;
        visit_add_spending(view, visit, record->detail);
        break;
    case RECORD_ITEM_SPENT:
        visit_add_spending(view, visit, record->detail);
        break;
    case RECORD_VISIT_ENDED:
        visit_end(view, visit, record);
        break;
    case RECORD_VISIT_QUEUED:
        visit->is_queued = record->status;
        break;
    case RECORD_VISIT_LOST:
        visit->stored_status = NODE_UNKNOWN;
        visit->attempts_in_flight = 0;
        break;
    case RECORD_VISIT_RESUMED:
        visit_resume_with_subgraphs(view, visit, record);
        break;
    case RECORD_EDGE_DECIDED:
        visit_decide_edge(view, visit, record);
        break;
    case RECORD_PROMPT_OPENED:
        visit_open_prompt(view, visit, record);
        break;
    case RECORD_ITEMS_OPENED:
        visit->is_fan_out = true;
        visit->items.total = record->status;
        VECTOR_PUSH(&view->source->live_fan_outs, visit);
        break;
    default:
        break;
    }
    visit_settle(view, visit);
}

static void fold_into_run(struct run_view *view, const struct record *record)
{
    if (record->type == RECORD_RUN_STATUS) {
        fold_run_status(view, record);
    } else if (record->type == RECORD_SCOPE_OPENED) {
        fold_scope_opened(view, record);
    } else if (record->type == RECORD_SCOPE_ENDED && record->task.scope == 0) {
        /* It waits for nobody now, but has ended only once its leftover processes are gone. */
        view->source->stored_status = RUN_RUNNING;
    } else if (record->type == RECORD_NODE_SKIPPED) {
        fold_node_skipped(view, record);
    } else if (record->type == RECORD_STATE_CHANGED && record->status == 0) {
        struct json *changes = mask_show_json(json_get(record->detail, "changes"));
        state_apply_changes(view->source->state, changes);
        json_free(changes);
    } else if (record->type == RECORD_PROMPT_CLOSED) {
        fold_decision(view, &(struct prompt_view){
                                .number = record->subject,
                                .sequence = record->sequence,
                                .closed_ms = record->time_ms,
                                .outcome = record->status,
                                .who = json_get_text(record->detail, "who"),
                                .note = json_get_text(record->detail, "text"),
                            });
    }
}

static bool fold_record(void *context, struct record *record)
{
    struct run_view *view = context;
    view->sequence = record->sequence;
    fold_into_run(view, record);
    struct visit_view *visit = fold_find_visit(view, record->task.visit);
    if (!visit && (record->type == RECORD_VISIT_OPENED || record->type == RECORD_VISIT_STARTED ||
                   record->type == RECORD_VISIT_ENDED))
        visit = fold_open_visit(view, record);
    if (visit)
        fold_into_visit(view, visit, record);
    return true;
}

bool fold_new_records(struct run_view *view, struct error *error)
{
    struct record_query query = {
        .first = view->sequence + 1,
        .without_bodies = ~RECORD_BIT(RECORD_RUN_STATUS),
        .without_details = RECORD_BIT(RECORD_EDGE_DECIDED) | RECORD_BIT(RECORD_MESSAGE),
    };
    return store_query_records(view->source->store, &query, fold_record, view, error);
}

static bool fold_count_items(struct run_view *view, struct error *error)
{
    struct view_source *source = view->source;
    size_t kept = 0;
    bool ok = true;
    VECTOR_EACH (visit, &source->live_fan_outs) {
        int64_t total = (*visit)->items.total;
        ok = ok && store_count_items(source->store, (*visit)->id, &(*visit)->items, error);
        (*visit)->items.total = total;
        visit_settle(view, *visit);
        if (!(*visit)->ended_ms)
            source->live_fan_outs.items[kept++] = *visit;
    }
    source->live_fan_outs.count = kept;
    return ok;
}

/* What a failure had cut off is pending again once that failure is resumed. */
static void scope_reopen_skipped(const struct scope_view *scope)
{
    for (size_t i = 0; scope && i < scope->workflow->node_count; i++) {
        struct node_view *node = &scope->nodes[i];
        if (!node->last && node->cut_off_by &&
            scope->nodes[node->cut_off_by->index].resume_sequence > node->skip_sequence)
            *node = (struct node_view){ 0 };
    }
}

/* The question of a task that died with its executor has nobody left to hear the answer. */
static void fold_drop_closed_prompts(struct run_view *view)
{
    size_t kept = 0;
    VECTOR_EACH (prompt, &view->open_prompts) {
        if ((*prompt)->visit->status == NODE_UNKNOWN)
            fold_decision(view, &(struct prompt_view){ .number = (*prompt)->number,
                                                       .closed_ms = (*prompt)->opened_ms,
                                                       .outcome = PROMPT_WITHDRAWN });
        if (!(*prompt)->closed_ms)
            view->open_prompts.items[kept++] = *prompt;
    }
    view->open_prompts.count = kept;
}

bool fold_finish(struct run_view *view, bool is_abandoned, struct error *error)
{
    struct view_source *source = view->source;
    for (size_t i = 0; source->has_resumed && i < source->scopes_by_id.count; i++)
        scope_reopen_skipped(source->scopes_by_id.items[i]);
    source->has_resumed = false;
    if (source->is_abandoned != is_abandoned) {
        source->is_abandoned = is_abandoned;
        source->has_stranded_visits = false;
        VECTOR_EACH (visit, &view->visits) {
            visit_settle(view, *visit);
            source->has_stranded_visits |= is_abandoned && (*visit)->status == NODE_UNKNOWN;
        }
    }
    bool ok = fold_count_items(view, error);
    fold_drop_closed_prompts(view);
    return ok;
}
