/* The facts of a run or a node, for the side pane and the head of the Output pane. */
#include "run.h"
#include "weir/base/ansi.h"
#include "weir/base/duration.h"
#include "weir/store/requests.h"

#include <string.h>

enum { LABEL_WIDTH = 9, MOST_DECISIONS = 50, MOST_INPUT_CHARACTERS = 200 };

/* A NULL text adds nothing. */
static void add_fact(struct sheet *sheet, const char *label, const char *text, enum role role)
{
    struct buffer plain = { 0 };
    if (!text)
        return;
    ansi_filter(&plain, text, strlen(text), false);
    sheet_add_wrapped(sheet, (struct sheet_row){ .label = label,
                                                 .label_width = LABEL_WIDTH,
                                                 .label_role = ROLE_MUTED,
                                                 .text = buffer_text(&plain),
                                                 .role = role });
    buffer_free(&plain);
}

const char *prompt_decision_text(struct arena *arena, const struct prompt_view *prompt)
{
    bool has_note = !text_is_blank(prompt->note);
    return arena_format(arena, "%s%s%s at %s%s%s", prompt_outcome_words(prompt->outcome),
                        prompt->who ? " by " : "", prompt->who ? prompt->who : "",
                        words_date(arena, prompt->closed_ms), has_note ? ": " : "",
                        has_note ? prompt->note : "");
}

/* The latest first; of one visit, or with NULL of all. */
static void add_decisions(struct sheet *sheet, const struct run_view *run,
                          const struct visit_view *visit)
{
    for (size_t i = run->prompts.count, shown = 0; i-- > 0 && shown < MOST_DECISIONS;) {
        const struct prompt_view *prompt = run->prompts.items[i];
        if (!prompt->closed_ms || (visit && prompt->visit != visit))
            continue;
        const char *text = prompt_decision_text(&sheet->arena, prompt);
        add_fact(sheet, prompt->kind == PROMPT_GATE ? "gate" : "question",
                 visit ? text : arena_format(&sheet->arena, "%s %s", prompt->node, text),
                 ROLE_TEXT);
        shown++;
    }
}

static void add_usage(struct sheet *sheet, int64_t tokens, double cost_usd)
{
    if (tokens)
        add_fact(sheet, "tokens", words_amount(&sheet->arena, (double)tokens), ROLE_TEXT);
    if (cost_usd > 0)
        add_fact(sheet, "cost", words_cost(&sheet->arena, cost_usd), ROLE_TEXT);
}

static void add_node_counts(struct sheet *sheet, const struct scope_view *scope)
{
    size_t counts[NODE_UNKNOWN + 1] = { 0 };
    struct buffer text = { 0 };
    for (size_t i = 0; i < scope->workflow->node_count; i++)
        counts[scope->nodes[i].status]++;
    for (enum node_status status = 0; status <= NODE_UNKNOWN; status++)
        if (counts[status])
            buffer_format(&text, "%s%zu %s", text.size ? ", " : "", counts[status],
                          node_status_name(status));
    add_fact(sheet, "nodes", text.bytes, ROLE_TEXT);
    buffer_free(&text);
}

static void add_inputs(struct sheet *sheet, const struct json *inputs)
{
    JSON_EACH (input, inputs) {
        char *value = json_print(input, JSON_SPACED);
        struct buffer fact = { 0 };
        buffer_format(&fact, "%s = ", json_key(input));
        text_write_shortened(&fact, value, strlen(value), MOST_INPUT_CHARACTERS);
        add_fact(sheet, input == json_first(inputs) ? "inputs" : "",
                 arena_adopt(&sheet->arena, buffer_take(&fact), free), ROLE_TEXT);
        free(value);
    }
}

void facts_of_run(struct run_screen *screen, struct sheet *sheet)
{
    const struct run_view *run = screen->run;
    struct arena *arena = &sheet->arena;
    enum run_status status = run->header.status;
    sheet_add_heading(sheet,
                      arena_format(arena, "%s Run %s: %s",
                                   run_status_symbol(app_glyphs(screen->app), status),
                                   run->header.id.text, run_status_name(status)),
                      run_status_role(status));
    add_fact(sheet, "error", run->error, ROLE_ERROR);
    add_fact(sheet, "started",
             arena_format(arena, "%s by %s", words_date(arena, run->header.started_ms),
                          run->header.user),
             ROLE_TEXT);
    add_node_counts(sheet, run->top);
    add_inputs(sheet, run->inputs);
    add_usage(sheet, run->tokens, run->cost_usd);
    add_decisions(sheet, run, NULL);
    add_fact(sheet, "file", run->header.path, ROLE_TEXT);
}

static void add_visit_facts(struct run_screen *screen, struct sheet *sheet,
                            const struct visit_view *visit)
{
    struct arena *arena = &sheet->arena;
    int32_t visit_count = screen->scope->nodes[visit->node->index].last->number;
    if (visit_count > 1)
        add_fact(sheet, "visit",
                 arena_format(arena, "%d of %d (%s and %s show the others)", visit->number,
                              visit_count, app_key_for(screen->app, "visit-earlier").text,
                              app_key_for(screen->app, "visit-later").text),
                 ROLE_TEXT);
    if (visit->started_ms && visit->ended_ms)
        add_fact(sheet, "ran",
                 arena_format(arena, "%s, from %s",
                              duration_describe(visit_duration_ms(screen->run, visit)).text,
                              words_time(arena, visit->started_ms)),
                 ROLE_TEXT);
    else if (visit->started_ms)
        add_fact(sheet, "started", words_time(arena, visit->started_ms), ROLE_TEXT);
    if (visit->attempts > 1)
        add_fact(sheet, "attempts", arena_format(arena, "%d", visit->attempts), ROLE_TEXT);
    if (visit->ended_ms && visit->exit_code && visit->exit_code != NO_EXIT_CODE)
        add_fact(sheet, "exit code", arena_format(arena, "%d", visit->exit_code), ROLE_ERROR);
    if (visit->is_fan_out)
        add_fact(sheet, "items", fan_out_progress(screen, visit), ROLE_TEXT);
    add_usage(sheet, visit->tokens, visit->cost_usd);
    add_decisions(sheet, screen->run, visit);
}

void facts_of_node(struct run_screen *screen, struct sheet *sheet)
{
    const struct node *node = run_screen_node(screen);
    const struct visit_view *visit = run_screen_visit(screen);
    enum node_status status =
        screen->chosen_visit ? visit->status : screen->scope->nodes[node->index].status;
    sheet_add_heading(sheet,
                      arena_format(&sheet->arena, "%s %s (%s): %s",
                                   status_symbol(app_glyphs(screen->app), status), node->id,
                                   node->type, visit_status_name(visit, status)),
                      status_role(status));
    if (visit)
        add_visit_facts(screen, sheet, visit);
    if (!text_is_blank(node->description))
        add_fact(sheet, "about", words_first_line(&sheet->arena, node->description), ROLE_TEXT);
}
