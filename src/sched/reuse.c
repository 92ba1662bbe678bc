#include "earlier.h"

#include <string.h>

#include "facts.h"

struct earlier_scope {
    const struct workflow *workflow;
    const char *key; /* NULL for an item's. */
};

/* A visit as the journal goes by. */
struct open_visit {
    struct earlier_visit *kept;
    struct earlier_scope scope;
    const struct node *node;
    size_t number; /* Among its node's visits. */
};

struct reuse {
    struct arena arena;
    const struct workflow *workflow;
    const struct node *from;
    struct json *state;
    struct map nodes; /* By their scope's key and their id. */
    VECTOR(struct earlier_scope) scopes;
    VECTOR(struct open_visit) visits;
};

struct reuse *reuse_new(const struct workflow *earlier, const struct node *from)
{
    struct reuse *reuse = NEW(struct reuse);
    *reuse = (struct reuse){ .workflow = earlier, .from = from };
    VECTOR_PUSH(&reuse->visits, (struct open_visit){ 0 });
    return reuse;
}

static void earlier_visit_clear(struct earlier_visit *visit)
{
    record_clear(&visit->end);
    message_list_free(&visit->outputs);
    message_list_free(&visit->history);
    json_free(visit->changes);
    *visit = (struct earlier_visit){ .id = visit->id, .has_items = visit->has_items };
}

static void earlier_node_free(void *object)
{
    struct earlier_node *node = object;
    VECTOR_EACH (visit, &node->visits)
        earlier_visit_clear(*visit);
    VECTOR_FREE(&node->visits);
    message_list_free(&node->inputs);
    message_list_free(&node->next_inputs);
    free(node);
}

void reuse_free(struct reuse *reuse)
{
    if (!reuse)
        return;
    map_free(&reuse->nodes, earlier_node_free);
    VECTOR_FREE(&reuse->scopes);
    VECTOR_FREE(&reuse->visits);
    json_free(reuse->state);
    arena_clear(&reuse->arena);
    free(reuse);
}

const struct node *reuse_from(const struct reuse *reuse)
{
    return reuse->from;
}

const struct json *reuse_state(const struct reuse *reuse)
{
    return reuse->state;
}

char *reuse_scope_key(struct arena *arena, const char *outer_key, const char *id, size_t visit)
{
    return arena_format(arena, "%s%zu:%s#%zu/", outer_key, strlen(id), id, visit);
}

static char *node_key(const char *scope_key, const char *id)
{
    return text_format("%s=%s", scope_key, id);
}

const struct earlier_node *reuse_find(const struct reuse *reuse, const char *scope_key,
                                      const char *id)
{
    char *key = node_key(scope_key, id);
    const struct earlier_node *node = map_get(&reuse->nodes, key);
    free(key);
    return node;
}

static struct earlier_node *reuse_require(struct reuse *reuse, const char *scope_key,
                                          const char *id)
{
    char *key = node_key(scope_key, id);
    if (!map_has(&reuse->nodes, key))
        map_put(&reuse->nodes, key, NEW(struct earlier_node));
    struct earlier_node *node = map_get(&reuse->nodes, key);
    free(key);
    return node;
}

static void reuse_add_scope(struct reuse *reuse, const struct open_visit *opener,
                            const struct record *record)
{
    struct earlier_scope scope = { 0 };
    if (!reuse->scopes.count) {
        scope = (struct earlier_scope){ reuse->workflow, "" };
        reuse->state = json_copy(json_get(record->detail, "state"));
    } else if (opener && opener->node->subgraph && record->task.item == NO_ITEM) {
        scope.workflow = opener->node->subgraph;
        scope.key =
            reuse_scope_key(&reuse->arena, opener->scope.key, opener->node->id, opener->number);
    }
    VECTOR_PUSH(&reuse->scopes, scope);
}

static void reuse_add_visit(struct reuse *reuse, const struct record *record)
{
    struct open_visit visit = { 0 };
    if ((size_t)record->task.scope < reuse->scopes.count)
        visit.scope = reuse->scopes.items[record->task.scope];
    if (visit.scope.key && (size_t)record->subject < visit.scope.workflow->node_count) {
        visit.node = &visit.scope.workflow->nodes[record->subject];
        struct earlier_node *node = reuse_require(reuse, visit.scope.key, visit.node->id);
        message_list_free(&node->inputs);
        node->inputs = node->next_inputs;
        node->next_inputs = (struct message_list){ 0 };
    }
    VECTOR_PUSH(&reuse->visits, visit);
}

static void reuse_start_visit(struct reuse *reuse, struct open_visit *visit, int32_t id)
{
    struct earlier_node *node = reuse_require(reuse, visit->scope.key, visit->node->id);
    visit->kept = ARENA_NEW(&reuse->arena, struct earlier_visit);
    visit->kept->id = id;
    VECTOR_PUSH(&node->visits, visit->kept);
    visit->number = node->visits.count;
}

static void reuse_add_firing(struct reuse *reuse, const struct open_visit *visit,
                             const struct record *record)
{
    const struct workflow *workflow = visit->scope.workflow;
    const struct message_list *outputs = &visit->kept->outputs;
    if ((size_t)record->subject >= workflow->edge_count || !workflow->edges[record->subject].to)
        return;
    const struct edge *edge = &workflow->edges[record->subject];
    visit->kept->led_on = true;
    struct message message = { .body = record->body,
                               .source = arena_text(&reuse->arena, visit->node->id) };
    if (!message.body && (size_t)record->task.item < outputs->count)
        message.body = outputs->items[record->task.item].body;
    if (message.body && edge->carry_data && reuse->from &&
        text_equal(edge->to->id, reuse->from->id))
        message_list_add(&reuse_require(reuse, visit->scope.key, edge->to->id)->next_inputs,
                         message);
}

static void earlier_visit_add(struct earlier_visit *visit, const struct record *record)
{
    bool is_history = json_get(record->detail, "history") != NULL;
    bool is_output = record->type == RECORD_MESSAGE || record->type == RECORD_VISIT_ENDED;
    if (is_output && record->body && record->task.item == NO_ITEM)
        message_list_add(is_history ? &visit->history : &visit->outputs,
                         message_of_record(record, NULL));
    if (record->type == RECORD_VISIT_ENDED) {
        record_clear(&visit->end);
        visit->end = *record;
        visit->end.body = payload_retain(record->body);
        visit->end.detail = json_copy(record->detail);
    } else if (record->type == RECORD_VISIT_RESUMED || record->type == RECORD_ATTEMPT_STARTED) {
        earlier_visit_clear(visit);
    } else if (record->type == RECORD_ITEMS_OPENED) {
        visit->has_items = true;
    } else if (record->type == RECORD_STATE_CHANGED &&
               text_equal(json_get_text(record->detail, "cause"), "result")) {
        json_free(visit->changes);
        visit->changes = json_copy(json_get(record->detail, "changes"));
    }
}

void reuse_add(void *context, const struct record *record)
{
    struct reuse *reuse = context;
    size_t id = (size_t)record->task.visit;
    bool opens = record->type == RECORD_VISIT_OPENED || record->type == RECORD_VISIT_STARTED;
    if (opens && id == reuse->visits.count)
        reuse_add_visit(reuse, record);
    struct open_visit *visit =
        id < reuse->visits.count && reuse->visits.items[id].node ? &reuse->visits.items[id] : NULL;
    if (record->type == RECORD_STATE_CHANGED && !record->status && reuse->state)
        state_apply_changes(reuse->state, json_get(record->detail, "changes"));

    if (record->type == RECORD_SCOPE_OPENED)
        reuse_add_scope(reuse, visit, record);
    else if (visit && record->type == RECORD_VISIT_STARTED)
        reuse_start_visit(reuse, visit, record->task.visit);
    else if (visit && visit->kept && record->type != RECORD_EDGE_DECIDED)
        earlier_visit_add(visit->kept, record);
    else if (visit && visit->kept && record->status == EDGE_FIRED)
        reuse_add_firing(reuse, visit, record);
}
