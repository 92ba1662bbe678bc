#include "slots.h"

#include "visit.h"

static bool node_takes_slot(const struct node *node)
{
    return node->kind->takes_job_slot && !node->runs_on;
}

static bool slots_are_full(const struct slots *slots)
{
    return slots->limit && slots->used >= slots->limit;
}

bool slots_have_room(const struct scope *scope, const struct node *node)
{
    return !node_takes_slot(node) ||
           (!slots_are_full(&scope->slots) && !slots_are_full(&scope->sched->slots));
}

bool slots_admit(struct visit *visit)
{
    struct scope *scope = visit->scope;
    if (slots_have_room(scope, visit->run->node))
        return true;
    struct slots *full = slots_are_full(&scope->slots) ? &scope->slots : &scope->sched->slots;
    if (visit->awaited_slots != full)
        VECTOR_PUSH(&full->line, visit->id);
    visit->awaited_slots = full;
    return false;
}

void slots_count(const struct visit *visit, int change)
{
    struct scope *scope = visit->scope;
    if (!node_takes_slot(visit->run->node))
        return;
    scope->sched->slots.used += change;
    scope->slots.used += change;
    if (change < 0 && scope->slots.line.count)
        sched_remind(scope->sched, (struct reminder){ .scope = scope->id });
}

bool slots_serve(struct sched *sched, struct slots *slots)
{
    if (slots->first_in_line == slots->line.count) {
        slots->first_in_line = slots->line.count = 0;
        return false;
    }
    if (slots_are_full(slots))
        return false;
    struct visit *visit = visit_find(sched, slots->line.items[slots->first_in_line++]);
    if (visit && visit->awaited_slots == slots) {
        visit->awaited_slots = NULL;
        visit_advance(visit);
    }
    return true;
}
