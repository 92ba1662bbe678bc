#include "join.h"

#include "frame.h"
#include "visit.h"

/* An edge back into the head cannot have been tried yet in a loop's first pass. */
static bool edge_is_premature(const struct turn *turn, const struct edge *edge)
{
    const struct frame *frame = turn->frame;
    return edge->to == frame->level->head && frame->pass->number == 1 &&
           graph_level_find(frame->level, edge->from) >= 0;
}

/* An edge from outside a loop has had its say after the first pass. */
static bool edge_is_spent(const struct turn *turn, const struct edge *edge)
{
    for (; turn; turn = turn->frame->owner)
        if (turn->frame->pass->number > 1)
            return graph_level_find(turn->frame->level, edge->from) < 0;
    return false;
}

bool join_is_triggered(const struct scope *scope, const struct node *node)
{
    for (size_t i = 0; i < node->in.count; i++)
        if (scope->edges[node->in.items[i]->index].is_fired)
            return true;
    return scope->nodes[node->index].has_start_trigger;
}

static const struct edge *join_find_unfired(const struct scope *scope, const struct node_run *run)
{
    for (size_t i = 0; i < run->node->in.count; i++) {
        const struct edge *edge = run->node->in.items[i];
        if (edge->trigger && !scope->edges[edge->index].is_fired &&
            !edge_is_premature(run->turn, edge) && !edge_is_spent(run->turn, edge))
            return edge;
    }
    return NULL;
}

static struct origins *join_handled(const struct scope *scope, const struct node *node)
{
    struct origins_list sets = { 0 };
    for (size_t i = 0; i < node->in.count; i++)
        origins_list_add(&sets, scope->edges[node->in.items[i]->index].handles);
    return origins_unite(&sets);
}

/* What has cut the node off and has sent it no failure edge. */
static struct origins *join_unhandled(const struct scope *scope, const struct node_run *run)
{
    const struct node *overrun = turn_overrun_head(run->turn);
    if (overrun && overrun != run->node)
        return origins_of((int32_t)overrun->index, scope->nodes[overrun->index].last_visit);

    struct origins_list sets = { 0 };
    for (size_t i = 0; i < run->node->in.count; i++) {
        const struct edge *edge = run->node->in.items[i];
        if (scope->edges[edge->index].cut_by && !edge_is_premature(run->turn, edge))
            origins_list_add(&sets, scope->edges[edge->index].cut_by);
    }
    struct origins *cut = origins_unite(&sets);
    struct origins *handled = cut ? join_handled(scope, run->node) : NULL;
    struct origins *rest = origins_without(cut, handled);
    origins_release(cut);
    origins_release(handled);
    return rest;
}

/* A loop that does not run must not be set going by a member that runs whatever happened. */
static bool join_is_unconditional(const struct node_run *run)
{
    if (run->node->join != JOIN_ALWAYS)
        return false;
    for (const struct turn *turn = run->turn; turn; turn = turn->frame->owner)
        if (turn->frame->head_was_skipped)
            return false;
    const struct node *overrun = turn_overrun_head(run->turn);
    return !overrun || overrun == run->node;
}

static void join_skip(struct scope *scope, const struct node_run *run, enum skip_reason reason,
                      const struct node *cause)
{
    struct json *detail = cause ? json_new_object() : NULL;
    if (cause)
        json_set_text(detail, "node", cause->id);
    sched_emit(scope->sched, (struct record){ .type = RECORD_NODE_SKIPPED,
                                              .task = { .scope = scope->id, .item = NO_ITEM },
                                              .subject = (int32_t)run->node->index,
                                              .status = reason,
                                              .detail = detail });
}

static void join_decide_by_edges(struct scope *scope, struct node_run *run)
{
    struct origins *cut = join_unhandled(scope, run);
    const struct edge *unfired = run->node->join == JOIN_ALL ? join_find_unfired(scope, run) : NULL;
    if (cut)
        join_skip(scope, run, SKIP_CUT_OFF, &scope->workflow->nodes[cut->first.node]);
    else if (!join_is_triggered(scope, run->node))
        join_skip(scope, run, SKIP_NOT_TRIGGERED, NULL);
    else if (unfired)
        join_skip(scope, run, SKIP_JOIN_ALL, unfired->from);
    else
        visit_begin(scope, run);
    origins_release(cut);
}

void join_decide(struct scope *scope, struct node_run *run)
{
    if (scope->is_stopping)
        join_skip(scope, run, SKIP_STOPPED, NULL);
    else if (turn_is_after_break(run->turn))
        join_skip(scope, run, SKIP_LOOP_BROKEN, NULL);
    else if (scope->is_judged || join_is_unconditional(run))
        visit_begin(scope, run);
    else
        join_decide_by_edges(scope, run);
}

/* An untriggered loop still gets a pass, in which its members are skipped. It starts where a
 * cut-off enters, so that this reaches every member. */
static int head_rank(const struct turn *loop, const struct node *member)
{
    const struct scope *scope = loop->frame->scope;
    if (join_is_triggered(scope, member))
        return 4;
    int rank = 0;
    for (size_t i = 0; i < member->in.count; i++) {
        const struct edge *edge = member->in.items[i];
        int32_t source = graph_level_find(loop->frame->level, edge->from);
        if (source >= 0 && &loop->frame->turns[source] == loop)
            continue;
        if (member->join == JOIN_ALWAYS)
            return 3;
        rank = MAX_OF(rank, scope->edges[edge->index].cut_by ? 2 : 1);
    }
    return rank;
}

const struct node *join_choose_head(const struct turn *loop)
{
    const struct node *head = NULL;
    int best = -1;
    for (size_t i = 0; i < loop->part->members.count; i++) {
        int rank = head_rank(loop, loop->part->members.items[i]);
        if (rank > best) {
            best = rank;
            head = loop->part->members.items[i];
        }
    }
    return head;
}

void join_drop_triggers(struct scope *scope, struct node_run *run)
{
    run->has_start_trigger = false;
    for (size_t i = 0; i < run->node->in.count; i++) {
        struct edge_run *edge = &scope->edges[run->node->in.items[i]->index];
        edge->is_fired = edge->is_fresh = false;
        origins_assign(&edge->handles, NULL);
    }
}

void join_consume(struct visit *visit)
{
    struct scope *scope = visit->scope;
    const struct node *node = visit->run->node;
    visit->handles = join_handled(scope, node);
    visit->has_fresh_cause = scope->opener && scope->opener->has_fresh_cause;
    for (size_t i = 0; i < node->in.count; i++) {
        struct edge_run *edge = &scope->edges[node->in.items[i]->index];
        visit->has_fresh_cause |= edge->is_fresh;
        origins_assign(&edge->cut_by, NULL);
    }
    join_drop_triggers(scope, visit->run);
}

void edge_cut_off(struct scope *scope, const struct edge *edge, struct origins *origins)
{
    if (!edge->to || edge->on == EDGE_ON_FAILURE || edge->on == EDGE_ON_REJECTED)
        return;
    /* Within a loop nothing waits for such an edge, so its mark would come early or late. */
    if (!edge->trigger &&
        graph_part_of(scope->graph, edge->from) == graph_part_of(scope->graph, edge->to))
        return;
    struct edge_run *run = &scope->edges[edge->index];
    run->is_fired = false;
    origins_assign(&run->handles, NULL);
    origins_assign(&run->cut_by, origins);
}

static void join_settle_edges(struct scope *scope, const struct node_run *run)
{
    struct origins *cut = join_unhandled(scope, run);
    for (size_t i = 0; i < run->node->out.count; i++) {
        const struct edge *edge = run->node->out.items[i];
        struct origins **mark = &scope->edges[edge->index].cut_by;
        bool is_own = *mark && (*mark)->count == 1 && (*mark)->first.visit == run->last_visit;
        if (cut)
            edge_cut_off(scope, edge, cut);
        else if (!is_own)
            origins_assign(mark, NULL);
    }
    origins_release(cut);
}

void join_apply_skipped(struct sched *sched, const struct record *record)
{
    struct node_run *run = node_run_find(sched, record);
    if (!run || !turn_is_due(run))
        return;
    struct frame *frame = run->turn->frame;
    join_settle_edges(frame->scope, run);
    join_drop_triggers(frame->scope, run);
    if (record->status == SKIP_CUT_OFF || record->status == SKIP_JOIN_ALL)
        queue_drop_triggering(&run->queue);
    if (!run->last_visit)
        run->facts.status = NODE_SKIPPED;
    frame->head_was_skipped |= frame->level->head == run->node;
    turn_finish(run->turn);
}
