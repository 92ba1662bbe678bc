/* What the live graph says of each node and edge. */
#include <stdio.h>

#include "run.h"
#include "weir/base/duration.h"
#include "weir/os/clock.h"

int64_t visit_duration_ms(const struct run_view *run, const struct visit_view *visit)
{
    int64_t now_ms = run->has_executor ? clock_wall_ms() : run->header.status_ms;
    if (!visit->started_ms)
        return 0;
    return MAX_OF((visit->ended_ms ? visit->ended_ms : now_ms) - visit->started_ms, 0);
}

static int64_t items_done(const struct visit_view *visit)
{
    return visit->items.succeeded + visit->items.failed;
}

/* 0 while it is too soon to tell. */
static double items_per_second(const struct run_view *run, const struct visit_view *visit)
{
    int64_t duration_ms = visit_duration_ms(run, visit);
    bool can_tell = visit->status == NODE_RUNNING && duration_ms >= 500;
    return can_tell ? 1000.0 * (double)items_done(visit) / (double)duration_ms : 0;
}

static const char *time_left(struct arena *arena, const struct visit_view *visit, double rate)
{
    double seconds = (double)(visit->items.total - items_done(visit)) / rate;
    return words_elapsed(arena, (int64_t)(seconds * 1000) + 999, false);
}

static const char *rate_text(struct arena *arena, double rate)
{
    return arena_format(arena, "%s/%s", words_amount(arena, rate < 0.1 ? rate * 60 : rate),
                        rate < 0.1 ? "min" : "s");
}

const char *fan_out_progress(struct run_screen *screen, const struct visit_view *visit)
{
    struct arena *arena = app_scratch(screen->app);
    struct buffer text = { 0 };
    double rate = items_per_second(screen->run, visit);
    buffer_format(&text, "%lld of %lld", (long long)items_done(visit),
                  (long long)MAX_OF(visit->items.total, 0));
    if (visit->items.failed)
        buffer_format(&text, ", %lld failed", (long long)visit->items.failed);
    if (rate > 0)
        buffer_format(&text, ", %s, %s left", rate_text(arena, rate),
                      time_left(arena, visit, rate));
    return arena_adopt(arena, buffer_take(&text), free);
}

static const char *fan_out_detail(struct run_screen *screen, const struct visit_view *visit)
{
    struct arena *arena = app_scratch(screen->app);
    double rate = items_per_second(screen->run, visit);
    const char *count = arena_format(arena, "%s/%s", words_amount(arena, (double)items_done(visit)),
                                     words_amount(arena, (double)MAX_OF(visit->items.total, 0)));
    if (rate > 0)
        return arena_format(arena, "%s %s ~%s", count, rate_text(arena, rate),
                            time_left(arena, visit, rate));
    if (visit->items.failed)
        return arena_format(arena, "%s, %lld failed", count, (long long)visit->items.failed);
    return arena_format(arena, "%s %s", count,
                        duration_describe(visit_duration_ms(screen->run, visit)).text);
}

static const char *ended_detail(struct arena *arena, const struct node_view *node)
{
    const struct visit_view *visit = node->last;
    struct duration_text busy = duration_describe(node->busy_ms);
    if (node->status == NODE_FAILED && visit->exit_code && visit->exit_code != NO_EXIT_CODE)
        return arena_format(arena, "exit %d, %s", visit->exit_code, busy.text);
    if (node->status != NODE_SUCCEEDED)
        return node_status_name(node->status);
    if (visit->is_reused)
        return "reused";
    if (node->cost_usd > 0)
        return arena_format(arena, "%s %s tok", words_cost(arena, node->cost_usd),
                            words_amount(arena, (double)node->tokens));
    if (node->tokens)
        return arena_format(arena, "%s tokens", words_amount(arena, (double)node->tokens));
    if (node->visits > 1)
        return arena_format(arena, "%d visits %s", node->visits, busy.text);
    return arena_text(arena, busy.text);
}

static const char *node_detail(struct run_screen *screen, const struct node_view *node)
{
    struct arena *arena = app_scratch(screen->app);
    const struct visit_view *visit = node->last;
    if (node->status == NODE_PENDING)
        return "";
    if (!visit || node->status == NODE_SKIPPED)
        return node_status_name(node->status);
    if (node->status == NODE_WAITING) {
        const char *waited = words_elapsed(arena, clock_wall_ms() - visit->opened_ms, true);
        return arena_format(arena, "waiting %s", *waited == '<' ? "" : waited);
    }
    if (visit->is_fan_out && !visit->is_queued)
        return fan_out_detail(screen, visit);
    if (node->status != NODE_RUNNING)
        return ended_detail(arena, node);
    const char *elapsed = words_elapsed(arena, visit_duration_ms(screen->run, visit),
                                        screen->run->header.status != RUN_RUNNING);
    if (visit->is_queued)
        return arena_format(arena, "queued %s", elapsed);
    if (visit->attempts > 1)
        return arena_format(arena, "try %d %s", visit->attempts, elapsed);
    if (visit->number > 1)
        return arena_format(arena, "visit %d %s", visit->number, elapsed);
    return arena_format(arena, "running %s", elapsed);
}

void run_node_look(void *context, size_t index, struct node_look *look)
{
    struct run_screen *screen = context;
    const struct node_view *node = &screen->scope->nodes[index];
    const struct visit_view *visit = node->last;
    look->has_status = true;
    look->status = node->status;
    snprintf(look->detail, sizeof look->detail, "%s", node_detail(screen, node));
    look->has_progress = visit && visit->is_fan_out && visit->items.total > items_done(visit);
    if (look->has_progress)
        look->progress = (double)items_done(visit) / (double)visit->items.total;
}

void run_edge_look(void *context, size_t index, struct edge_look *look)
{
    const struct run_screen *screen = context;
    const struct edge_view *edge = &screen->scope->edges[index];
    size_t from = screen->scope->workflow->edges[index].from->index;
    if (edge->fired)
        look->state = EDGE_TAKEN;
    else if (edge->sequence || screen->scope->nodes[from].status == NODE_SKIPPED)
        look->state = EDGE_UNTAKEN;
}
