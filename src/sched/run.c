/* A scheduler's life, and what others may look up in it. */
#include "run.h"

#include "attempt.h"
#include "names.h"
#include "scope.h"
#include "state.h"
#include "visit.h"

static void sched_prepare(struct sched *sched)
{
    sched->slots.limit = MAX_OF(sched->options.jobs, 1);
    /* Visits and prompts are numbered from 1. */
    VECTOR_PUSH(&sched->visits, NULL);
    VECTOR_PUSH(&sched->prompts, (struct prompt){ 0 });
}

struct sched *sched_new(const struct sched_options *options)
{
    struct sched *sched = NEW(struct sched);
    sched->options = *options;
    sched_prepare(sched);
    return sched;
}

static void sched_release(struct sched *sched)
{
    arena_clear(&sched->retired);
    VECTOR_EACH (visit, &sched->visits)
        if (*visit)
            visit_free(*visit);
    VECTOR_EACH (scope, &sched->scopes)
        if (*scope)
            scope_free(*scope);
    VECTOR_FREE(&sched->scopes);
    VECTOR_FREE(&sched->visits);
    VECTOR_FREE(&sched->prompts);
    VECTOR_FREE(&sched->agenda);
    VECTOR_FREE(&sched->slots.line);
    VECTOR_FREE(&sched->dozing_scopes);
    json_free(sched->given_state);
}

void sched_reset(struct sched *sched)
{
    sched_release(sched);
    *sched = (struct sched){ .options = sched->options, .graphs = sched->graphs };
    sched_prepare(sched);
}

static void release_graph(void *graph)
{
    graph_free(graph);
}

void sched_free(struct sched *sched)
{
    if (!sched)
        return;
    sched_release(sched);
    map_free(&sched->graphs, release_graph);
    free(sched);
}

void sched_output_clear(struct sched_output *output)
{
    VECTOR_EACH (record, &output->records)
        record_clear(record);
    VECTOR_EACH (effect, &output->effects) {
        json_free(effect->list);
        free(effect->text);
    }
    output->records.count = output->effects.count = 0;
}

void sched_output_free(struct sched_output *output)
{
    sched_output_clear(output);
    VECTOR_FREE(&output->records);
    VECTOR_FREE(&output->effects);
}

struct scope *scope_find(const struct sched *sched, int32_t id)
{
    return (size_t)id < sched->scopes.count ? sched->scopes.items[id] : NULL;
}

struct visit *visit_find(const struct sched *sched, int32_t id)
{
    return (size_t)id < sched->visits.count ? sched->visits.items[id] : NULL;
}

struct node_run *node_run_find(const struct sched *sched, const struct record *record)
{
    const struct scope *scope = scope_find(sched, record->task.scope);
    bool exists = scope && (size_t)record->subject < scope->workflow->node_count;
    return exists ? &scope->nodes[record->subject] : NULL;
}

enum run_status sched_status(const struct sched *sched)
{
    return sched->status;
}

static struct names task_names(const struct sched *sched, struct task_id task)
{
    struct visit *visit = visit_find(sched, task.visit);
    return (struct names){ visit->scope, visit->run, attempt_find(visit, task.item), NULL };
}

struct json *sched_config(struct sched *sched, struct task_id task, struct error *error)
{
    struct names names = task_names(sched, task);
    return names_expand_config(&names, error);
}

const struct message_list *sched_messages(struct sched *sched, struct task_id task)
{
    struct names names = task_names(sched, task);
    return names_messages(&names);
}

const struct node *sched_node(const struct sched *sched, struct task_id task)
{
    const struct visit *visit = visit_find(sched, task.visit);
    return visit ? visit->run->node : NULL;
}

const struct json *sched_inputs(const struct sched *sched, struct task_id task)
{
    return scope_find(sched, task.scope)->inputs;
}

const struct workflow *sched_workflow(const struct sched *sched, struct task_id task)
{
    return scope_find(sched, task.scope)->workflow;
}

const struct json *sched_outer_item(struct sched *sched, struct task_id task, int32_t *index,
                                    struct error *error)
{
    const struct scope *scope = scope_find(sched, task.scope);
    while (scope->opener && scope->opener_item == NO_ITEM)
        scope = scope->opener->scope;
    struct attempt *attempt =
        scope->opener ? attempt_find(scope->opener, scope->opener_item) : NULL;
    *index = scope->opener_item;
    return attempt ? attempt_item(attempt, error) : NULL;
}

int32_t sched_workspace_scope(const struct sched *sched, struct task_id task)
{
    const struct scope *scope = scope_find(sched, task.scope);
    while (scope->opener &&
           !text_equal(json_get_text(scope->opener->run->node->config, "workspace"), "own"))
        scope = scope->opener->scope;
    return scope->id;
}

void sched_write_scope_place(struct buffer *out, const struct sched *sched, int32_t id)
{
    const struct scope *scope = scope_find(sched, id);
    if (!scope->opener)
        return;
    const struct node *node = scope->opener->run->node;
    sched_write_scope_place(out, sched, scope->opener->scope->id);
    buffer_format(out, "%zu", node->index + 1);
    if (node->each)
        buffer_format(out, "-%d", scope->opener_item);
    buffer_add_byte(out, '/');
}

const struct json *sched_state(const struct sched *sched, struct task_id task, int32_t *owner)
{
    const struct state *state = scope_find(sched, task.scope)->state;
    if (owner)
        *owner = state_owner(state);
    return state_value(state);
}
