#include "budget.h"

#include "weir/base/duration.h"

#include "facts.h"
#include "scope.h"

static struct scope *scope_outer(const struct scope *scope)
{
    return scope->opener ? scope->opener->scope : NULL;
}

void budget_add_usage(struct scope *scope, const struct json *detail)
{
    for (; scope && detail; scope = scope_outer(scope))
        usage_add(&scope->usage, detail);
}

static bool budget_applies(const struct scope *scope)
{
    return !scope->is_stopping && !scope->is_judged;
}

static void budget_check_one(struct scope *scope)
{
    const struct budget *budget = &scope->workflow->budget;
    long long tokens = scope->usage.input_tokens + scope->usage.output_tokens;
    if (budget->tokens && tokens > budget->tokens)
        scope_stop(scope, RUN_FAILED,
                   text_format("the budget of %lld tokens is spent: %lld were used",
                               (long long)budget->tokens, tokens));
    else if (budget->usd > 0 && scope->usage.cost_usd > budget->usd)
        scope_stop(scope, RUN_FAILED,
                   text_format("the budget of $%g is spent: the run cost $%g", budget->usd,
                               scope->usage.cost_usd));
}

void budget_check(struct scope *scope)
{
    for (; scope; scope = scope_outer(scope))
        if (budget_applies(scope))
            budget_check_one(scope);
}

void budget_watch_time(struct scope *scope)
{
    struct sched *sched = scope->sched;
    int64_t limit_ms = scope->workflow->budget.duration_ms;
    if (!limit_ms || !budget_applies(scope))
        return;
    int64_t left_ms = limit_ms - (sched_active_ms(sched) - scope->opened_at_active_ms);
    if (left_ms <= 0)
        scope_stop(scope, RUN_FAILED,
                   text_format("the time budget of %s is spent", duration_describe(limit_ms).text));
    else if (sched->status != RUN_RUNNING)
        VECTOR_PUSH(&sched->dozing_scopes, scope->id);
    else
        sched_request(sched, NULL,
                      (struct effect){ .type = EFFECT_WAKE,
                                       .task = { .scope = scope->id, .item = NO_ITEM },
                                       .time_ms = sched->now_ms + left_ms });
}

void budgets_resume_watching(struct sched *sched)
{
    while (sched->dozing_scopes.count) {
        struct scope *scope =
            scope_find(sched, sched->dozing_scopes.items[--sched->dozing_scopes.count]);
        if (scope)
            budget_watch_time(scope);
    }
}
