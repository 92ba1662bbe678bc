#include "frame.h"

#include "join.h"
#include "scope.h"

#define NO_BREAK INT32_MAX
#define LAST_DEPTH (INT32_MAX - 1)

static bool frame_is_stepwise(const struct frame *frame)
{
    return frame->owner || frame->scope->workflow->is_lockstep;
}

bool frame_is_done(const struct frame *frame)
{
    return frame->first_open == frame->level->part_count;
}

static void turn_remind(struct turn *turn)
{
    struct scope *scope = turn->frame->scope;
    sched_remind(scope->sched, (struct reminder){ .scope = scope->id, .turn = turn });
}

static void frame_remind_depth(struct frame *frame)
{
    const struct graph_level *level = frame->level;
    int32_t depth = level->parts[frame->first_open].depth;
    for (size_t i = frame->first_open; i < level->part_count && level->parts[i].depth == depth; i++)
        turn_remind(&frame->turns[i]);
}

static struct frame *frame_new(struct scope *scope, struct turn *owner,
                               const struct graph_level *level)
{
    struct frame *frame = ARENA_NEW(&scope->arena, struct frame);
    *frame = (struct frame){ .scope = scope, .owner = owner, .level = level };
    frame->turns = ARENA_ARRAY(&scope->arena, struct turn, level->part_count);
    return frame;
}

static void frame_start_pass(struct frame *frame, int32_t number)
{
    struct pass *pass = ARENA_NEW(&frame->scope->arena, struct pass);
    pass->number = number;
    if (frame->owner) {
        pass->loop = turn_moment(frame->owner);
        pass->nesting = pass->loop.pass->nesting + 1;
    }
    frame->pass = pass;
    frame->first_open = 0;
    frame->break_depth = NO_BREAK;
    frame->head_was_skipped = false;
    for (size_t i = 0; i < frame->level->part_count; i++) {
        const struct graph_part *part = &frame->level->parts[i];
        struct turn *turn = &frame->turns[i];
        *turn = (struct turn){ .frame = frame,
                               .part = part,
                               .phase = part->entry_count ? TURN_BLOCKED : TURN_DUE,
                               .blockers = part->entry_count,
                               .loops = turn->loops };
        for (size_t j = 0; j < part->members.count; j++)
            frame->scope->nodes[part->members.items[j]->index].turn = turn;
    }
    if (!frame_is_done(frame))
        frame_remind_depth(frame);
}

void frame_open_top(struct scope *scope)
{
    scope->top = frame_new(scope, NULL, graph_top(scope->graph));
    frame_start_pass(scope->top, 1);
    for (size_t i = 0; i < scope->top->level->part_count; i++) {
        struct turn *turn = &scope->top->turns[i];
        bool runs_last = graph_is_finally(scope->graph, turn->part->members.items[0]);
        if (scope->only || (runs_last && !turn->part->is_loop))
            turn_finish(turn);
    }
}

void turn_open_last(struct scope *scope, struct node_run *run)
{
    struct graph_part *part = ARENA_NEW(&scope->arena, struct graph_part);
    *part = (struct graph_part){ .members = { &run->node, 1 }, .depth = LAST_DEPTH };
    run->turn = ARENA_NEW(&scope->arena, struct turn);
    *run->turn = (struct turn){ .frame = scope->top, .part = part, .phase = TURN_DUE };
    turn_remind(run->turn);
}

struct moment turn_moment(const struct turn *turn)
{
    return (struct moment){ turn->frame->pass, turn->part->depth,
                            (int32_t)turn->part->members.items[0]->index };
}

static void turn_unblock_targets(struct turn *turn, const struct node *member)
{
    struct frame *frame = turn->frame;
    for (size_t i = 0; i < member->out.count; i++) {
        const struct edge *edge = member->out.items[i];
        int32_t place = graph_level_find(frame->level, edge->to);
        if (place < 0 || !graph_level_counts(frame->level, edge))
            continue;
        struct turn *target = &frame->turns[place];
        if (target->phase != TURN_BLOCKED || --target->blockers)
            continue;
        target->phase = TURN_DUE;
        if (!frame_is_stepwise(frame))
            turn_remind(target);
    }
}

void turn_finish(struct turn *turn)
{
    struct frame *frame = turn->frame;
    struct scope *scope = frame->scope;
    turn->phase = TURN_DONE;
    if (!frame_is_done(frame)) {
        for (size_t i = 0; i < turn->part->members.count; i++)
            turn_unblock_targets(turn, turn->part->members.items[i]);
        int32_t depth = frame->level->parts[frame->first_open].depth;
        while (!frame_is_done(frame) && frame->turns[frame->first_open].phase == TURN_DONE)
            frame->first_open++;
        if (!frame_is_done(frame) && frame_is_stepwise(frame) &&
            frame->level->parts[frame->first_open].depth != depth)
            frame_remind_depth(frame);
    }
    if (scope->is_judged)
        scope_continue_last(scope);
    if (frame_is_done(frame))
        sched_remind(scope->sched,
                     (struct reminder){ .scope = scope->id, .frame = frame->owner ? frame : NULL });
}

bool turn_is_due(const struct node_run *run)
{
    return run->turn->phase == TURN_DUE && !run->turn->part->is_loop;
}

static void loop_emit(struct scope *scope, enum record_type type, const struct node *head,
                      int32_t status)
{
    sched_emit(scope->sched, (struct record){ .type = type,
                                              .task = { .scope = scope->id, .item = NO_ITEM },
                                              .subject = (int32_t)head->index,
                                              .status = status });
}

void turn_advance(struct turn *turn)
{
    struct frame *frame = turn->frame;
    if (turn->phase != TURN_DUE)
        return;
    if (frame_is_stepwise(frame) && !frame_is_done(frame) &&
        turn->part->depth > frame->level->parts[frame->first_open].depth)
        return;
    if (turn->part->is_loop)
        loop_emit(frame->scope, RECORD_PASS_STARTED, join_choose_head(turn), 1);
    else
        join_decide(frame->scope, &frame->scope->nodes[turn->part->members.items[0]->index]);
}

/* The frame that this node heads, if it is between two passes. */
static struct frame *frame_between_passes(const struct node_run *head)
{
    struct frame *frame = head ? head->turn->frame : NULL;
    bool fits = frame && frame->level->head == head->node && frame->owner->phase == TURN_ACTIVE &&
                frame_is_done(frame);
    return fits ? frame : NULL;
}

void frame_advance(struct frame *frame)
{
    struct scope *scope = frame->scope;
    const struct node *head = frame->level->head;
    if (frame_between_passes(&scope->nodes[head->index]) != frame)
        return;
    const struct workflow *workflow = scope->workflow;
    int last_pass = workflow->max_passes - (workflow->continues_at_max_passes ? 1 : 0);
    if (frame->break_depth != NO_BREAK)
        loop_emit(scope, RECORD_LOOP_ENDED, head, LOOP_BROKEN);
    else if (!join_is_triggered(scope, head) || scope->is_stopping)
        loop_emit(scope, RECORD_LOOP_ENDED, head, LOOP_FINISHED);
    else if (frame->pass->number > last_pass)
        loop_emit(scope, RECORD_LOOP_ENDED, head, LOOP_AT_MAX_PASSES);
    else
        loop_emit(scope, RECORD_PASS_STARTED, head, frame->pass->number + 1);
}

static struct frame *loop_enter(struct turn *turn, const struct node *head)
{
    struct scope *scope = turn->frame->scope;
    turn->phase = TURN_ACTIVE;
    for (struct frame *frame = turn->loops; frame; frame = frame->next)
        if (frame->level->head == head)
            return frame;
    struct frame *frame =
        frame_new(scope, turn, graph_level_inside(&scope->arena, turn->part, head));
    frame->next = turn->loops;
    turn->loops = frame;
    return frame;
}

void pass_apply_started(struct sched *sched, const struct record *record)
{
    struct node_run *head = node_run_find(sched, record);
    struct frame *frame = frame_between_passes(head);
    if (frame && record->status == frame->pass->number + 1)
        frame_start_pass(frame, record->status);
    else if (head && record->status == 1 && head->turn->phase == TURN_DUE &&
             head->turn->part->is_loop)
        frame_start_pass(loop_enter(head->turn, head->node), 1);
}

void loop_apply_ended(struct sched *sched, const struct record *record)
{
    struct node_run *head = node_run_find(sched, record);
    struct frame *frame = frame_between_passes(head);
    if (!frame)
        return;
    join_drop_triggers(frame->scope, head);
    turn_finish(frame->owner);
}

void turn_break(const struct turn *turn, const struct edge *edge)
{
    for (; turn->frame->owner; turn = turn->frame->owner) {
        struct frame *frame = turn->frame;
        if (graph_level_find(frame->level, edge->to) >= 0)
            return;
        frame->break_depth = MIN_OF(frame->break_depth, turn->part->depth);
    }
}

bool turn_is_after_break(const struct turn *turn)
{
    for (; turn; turn = turn->frame->owner)
        if (turn->part->depth > turn->frame->break_depth)
            return true;
    return false;
}

const struct node *turn_overrun_head(const struct turn *turn)
{
    for (; turn; turn = turn->frame->owner)
        if (turn->frame->pass->number > turn->frame->scope->workflow->max_passes)
            return turn->frame->level->head;
    return NULL;
}
