#include "describe.h"

#include <inttypes.h>
#include <string.h>

#include "weir/base/ansi.h"
#include "weir/base/duration.h"
#include "weir/base/text.h"
#include "weir/client/details.h"
#include "weir/draw/paint.h"
#include "weir/os/clock.h"
#include "weir/os/host.h"
#include "weir/store/requests.h"

enum { MOST_BRIEF_ROWS = 30, MOST_INPUT_LINES = 12, MOST_INPUT_BYTES = 2000 };

enum ink run_status_ink(enum run_status status)
{
    return status == RUN_SUCCEEDED   ? INK_GREEN
           : status == RUN_FAILED    ? INK_RED
           : status == RUN_RUNNING   ? INK_CYAN
           : status == RUN_CANCELLED ? INK_DIM
                                     : INK_YELLOW;
}

enum ink node_status_ink(enum node_status status)
{
    static const enum ink inks[NODE_UNKNOWN + 1] = {
        [NODE_PENDING] = INK_DIM,     [NODE_WAITING] = INK_YELLOW, [NODE_RUNNING] = INK_CYAN,
        [NODE_SUCCEEDED] = INK_GREEN, [NODE_FAILED] = INK_RED,     [NODE_REJECTED] = INK_YELLOW,
        [NODE_SKIPPED] = INK_DIM,     [NODE_CANCELLED] = INK_DIM,  [NODE_UNKNOWN] = INK_YELLOW,
    };
    return (size_t)status < COUNT_OF(inks) ? inks[status] : INK_PLAIN;
}

void describe_run(struct printer *printer, const struct run_view *view)
{
    const struct run_header *header = &view->header;
    print_cell(printer, INK_BOLD, header->name, 0);
    print(printer, INK_PLAIN, " %s ", header->id.text);
    print(printer, run_status_ink(header->status), "%s", run_status_name(header->status));
    print(printer, INK_PLAIN, run_status_is_final(header->status) ? " in %s" : ", started %s ago",
          duration_describe(run_elapsed_ms(header, clock_wall_ms())).text);
    if (view->tokens)
        print(printer, INK_PLAIN, ", %" PRId64 " tokens", view->tokens);
    if (view->cost_usd > 0)
        print(printer, INK_PLAIN, ", $%.*f", cost_decimals(view->cost_usd), view->cost_usd);
    print(printer, INK_PLAIN, "\n");
}

static void items_write(struct buffer *out, const struct item_counts *items)
{
    buffer_format(out, "%" PRId64 "/%" PRId64 " items", items->succeeded + items->failed,
                  items->total);
    if (items->failed)
        buffer_format(out, " (%" PRId64 " failed)", items->failed);
}

static void node_write_remarks(struct buffer *out, const struct node_view *node)
{
    const struct visit_view *visit = node->last;
    if (!visit)
        return;
    if (visit->is_fan_out) {
        items_write(out, &visit->items);
        buffer_add_text(out, ", ");
    }
    if (node->visits > 1)
        buffer_format(out, "%d visits, ", (int)node->visits);
    if (visit->attempts > 1)
        buffer_format(out, "%d attempts, ", (int)visit->attempts);
    if (visit->is_reused)
        buffer_add_text(out, "reused, ");
    if (visit->failure_is_allowed)
        buffer_add_text(out, "allowed, ");
    if (visit->error)
        ansi_filter(out, visit->error, strlen(visit->error), false);
    else if (out->size)
        buffer_truncate(out, out->size - 2);
}

static void table_add_node(struct table *table, enum glyph_set glyphs, const struct node *node,
                           const struct node_view *facts)
{
    enum ink ink = node_status_ink(facts->status);
    int64_t time_ms = facts->busy_ms;
    if (facts->status == NODE_RUNNING)
        time_ms += clock_wall_ms() - facts->last->started_ms;
    bool has_time = facts->visits && (time_ms || facts->last->ended_ms);
    struct buffer remarks = { 0 };
    node_write_remarks(&remarks, facts);
    table_add(table, ink, "%s %s", status_symbol(glyphs, facts->status), node->id);
    table_add(table, ink, "%s", visit_status_name(facts->last, facts->status));
    table_add(table, INK_PLAIN, "%s", has_time ? duration_describe(time_ms).text : "");
    table_add(table, INK_DIM, "%s", buffer_text(&remarks));
    buffer_free(&remarks);
}

void describe_nodes(struct printer *printer, const struct run_view *view, bool is_brief)
{
    const struct workflow *workflow = view->workflow;
    struct table table = { .column_count = 4 };
    size_t left_out[NODE_UNKNOWN + 1] = { 0 }, rows = 0;
    is_brief = is_brief && workflow->node_count > MOST_BRIEF_ROWS;
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct node_view *facts = &view->top->nodes[i];
        bool is_dull = facts->status == NODE_SUCCEEDED || facts->status == NODE_SKIPPED ||
                       facts->status == NODE_PENDING;
        if (is_brief && (is_dull || rows++ >= MOST_BRIEF_ROWS))
            left_out[facts->status]++;
        else
            table_add_node(&table, printer->glyphs, &workflow->nodes[i], facts);
    }
    table_print(&table, printer, "  ");
    for (size_t status = 0; status < COUNT_OF(left_out); status++) {
        if (left_out[status])
            print(printer, node_status_ink(status), "  %s %zu %s\n",
                  status_symbol(printer->glyphs, status), left_out[status],
                  node_status_name(status));
    }
}

static void describe_input(struct printer *printer, const char *input)
{
    size_t size = 0, whole_size = strlen(input);
    for (int line = 0; line < MOST_INPUT_LINES && size < whole_size; line++)
        size += strcspn(input + size, "\n") + 1;
    size = utf8_prefix_size(input, MIN_OF(size, whole_size), MOST_INPUT_BYTES);
    struct buffer start = { 0 };
    ansi_filter(&start, input, size, false);
    print(printer, INK_DIM, "  Input:\n");
    print_indented(printer, INK_PLAIN, "    ", buffer_text(&start));
    if (size < whole_size)
        print(printer, INK_DIM, "    (%zu more bytes; `weir attach` shows them)\n",
              whole_size - size);
    buffer_free(&start);
}

static void describe_details(struct printer *printer, const struct prompt_details *details)
{
    if (details->command) {
        print(printer, INK_DIM, "  Will run:\n");
        print_indented(printer, INK_CYAN, "    ", details->command);
    }
    if (json_first(details->values))
        print(printer, INK_DIM, "  With:\n");
    JSON_EACH (value, details->values) {
        char *line = text_format("%s = %s", json_key(value), json_text(value, ""));
        print_indented(printer, INK_PLAIN, "    ", line);
        free(line);
    }
    if (!text_is_blank(details->input))
        describe_input(printer, details->input);
    for (size_t i = 0; i < details->changed_count; i++)
        print(printer, INK_YELLOW, "  Changed since the run began: %s\n", details->changed[i]);
}

void describe_prompt(struct printer *printer, const struct run_view *view,
                     const struct prompt_view *prompt)
{
    print(printer, INK_YELLOW, "%s %s %s", glyph_text(printer->glyphs, GLYPH_GATE), prompt->node,
          prompt->kind == PROMPT_GATE ? "needs approval" : "needs an answer");
    print(printer, INK_DIM, " (p%d", (int)prompt->number);
    if (prompt->deadline_ms)
        print(printer, INK_DIM, ", times out in %s",
              duration_describe(prompt->deadline_ms - clock_wall_ms()).text);
    print(printer, INK_DIM, ")\n");
    print_indented(printer, INK_BOLD, "  ", prompt->text);

    struct arena arena = { 0 };
    struct prompt_details details;
    struct error error = { 0 };
    if (prompt_details_read(view, prompt, &arena, &details, &error))
        describe_details(printer, &details);
    else
        print(printer, INK_RED, "  What will run cannot be shown: %s\n", error.message);
    int number = 0;
    JSON_EACH (option, prompt->options)
        print(printer, INK_PLAIN, "  %d) %s\n", ++number, json_text(option, ""));
    error_clear(&error);
    arena_clear(&arena);
}

void describe_decision(struct printer *printer, const struct prompt_view *prompt)
{
    bool is_good = prompt->outcome == PROMPT_APPROVED || prompt->outcome == PROMPT_ANSWERED;
    print(printer, INK_PLAIN, "%s (p%d) ", prompt->node, (int)prompt->number);
    print(printer, is_good ? INK_GREEN : INK_YELLOW, "%s", prompt_outcome_words(prompt->outcome));
    if (prompt->who)
        print(printer, INK_PLAIN, " by %s", prompt->who);
    if (!text_is_blank(prompt->note)) {
        print(printer, INK_PLAIN, ": ");
        print_cell(printer, INK_PLAIN, prompt->note, 0);
    }
    print(printer, INK_PLAIN, "\n");
}

/* As one word of a shell command, so that a hint can be copied. */
static void print_word(struct printer *printer, const char *word)
{
    const char *safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    char *quoted = text_replaced(word, "'", "'\\''");
    print(printer, INK_CYAN, *word && !word[strspn(word, safe)] ? "%s" : "'%s'", quoted);
    free(quoted);
}

static void describe_command(struct printer *printer, const struct run_view *view,
                             const char *command, const char *option, const char *operand)
{
    print(printer, INK_CYAN, "weir %s %s%s%s", command, view->header.id.text, option,
          operand ? " " : "");
    if (operand)
        print_word(printer, operand);
}

static void describe_how_to_decide(struct printer *printer, const struct run_view *view,
                                   const struct prompt_view *prompt)
{
    /* In a fan-out, a node may have several prompts. */
    bool needs_id = prompt->visit->is_fan_out || prompt->visit->scope->item != NO_ITEM;
    char *target = needs_id ? text_format("p%d", (int)prompt->number) : text_copy(prompt->node);
    const char *option = needs_id ? " --prompt" : "";
    bool is_gate = prompt->kind == PROMPT_GATE;
    print(printer, INK_PLAIN, "  ");
    describe_command(printer, view, is_gate ? "approve" : "answer", option, target);
    print(printer, is_gate ? INK_DIM : INK_CYAN, is_gate ? "  or  " : " TEXT");
    if (is_gate)
        describe_command(printer, view, "reject", option, target);
    print(printer, INK_PLAIN, "\n");
    free(target);
}

static void describe_failure(struct printer *printer, const struct run_view *view)
{
    struct buffer reason = { 0 };
    ansi_filter(&reason, view->error, strlen(view->error), false);
    print_indented(printer, run_status_ink(view->header.status), "", buffer_text(&reason));
    buffer_free(&reason);
    for (size_t i = 0; view->header.status == RUN_FAILED && i < view->workflow->node_count; i++) {
        const struct visit_view *visit = view->top->nodes[i].last;
        if (!visit || visit->status != NODE_FAILED || visit->failure_is_allowed)
            continue;
        print(printer, INK_DIM, "Once it is mended: ");
        if (visit->is_fan_out)
            describe_command(printer, view, "rerun", " --failed", NULL);
        else
            describe_command(printer, view, "rerun", " --from", visit->node->id);
        print(printer, INK_PLAIN, "\n");
        break;
    }
}

/* An executor that is stopped by a full disk has nowhere to say so. */
static void describe_interruption(struct printer *printer, const struct run_view *view)
{
    char *folder = home_run_folder(view->header.id.text);
    if (host_disk_is_full(folder))
        print(printer, INK_RED, "The disk that holds the run is full. `weir prune` makes room.\n");
    free(folder);
}

void describe_next_steps(struct printer *printer, const struct run_view *view)
{
    enum { MOST_PROMPTS = 10 };
    enum run_status status = view->header.status;
    if (view->error && status != RUN_SUCCEEDED)
        describe_failure(printer, view);
    for (size_t i = 0; i < MIN_OF(view->open_prompts.count, MOST_PROMPTS); i++) {
        describe_prompt(printer, view, view->open_prompts.items[i]);
        describe_how_to_decide(printer, view, view->open_prompts.items[i]);
    }
    if (view->open_prompts.count > MOST_PROMPTS)
        print(printer, INK_DIM, "`weir inbox` lists %zu more prompts.\n",
              view->open_prompts.count - MOST_PROMPTS);
    if (status == RUN_INTERRUPTED)
        describe_interruption(printer, view);
    if (status == RUN_PAUSED || status == RUN_INTERRUPTED) {
        print(printer, INK_DIM, "To go on: ");
        describe_command(printer, view, "resume", "", NULL);
        print(printer, INK_PLAIN, "\n");
    }
}

static void visit_write_progress(struct buffer *out, const struct visit_view *visit, int64_t now_ms)
{
    int64_t elapsed_ms = now_ms - visit->started_ms;
    buffer_format(out, "  %s %s", visit->node->id, visit->is_queued ? "queued " : "");
    if (!visit->is_fan_out) {
        buffer_add_text(out, duration_describe(elapsed_ms).text);
        return;
    }
    int64_t done = visit->items.succeeded + visit->items.failed;
    items_write(out, &visit->items);
    if (done && elapsed_ms >= 1000)
        buffer_format(out, ", %.1f/s, %s left", (double)done * 1000 / (double)elapsed_ms,
                      duration_describe((visit->items.total - done) * elapsed_ms / done).text);
}

void describe_progress(struct printer *printer, const struct run_view *view, int width)
{
    struct buffer running = { 0 };
    int64_t now_ms = clock_wall_ms();
    size_t done = 0;
    for (size_t i = 0; i < view->workflow->node_count; i++) {
        const struct node_view *node = &view->top->nodes[i];
        done += node->status > NODE_RUNNING;
        if (node->status == NODE_RUNNING && running.size < (size_t)width * 4)
            visit_write_progress(&running, node->last, now_ms);
    }
    char *line = text_format("%s %zu/%zu%s", status_symbol(printer->glyphs, NODE_RUNNING), done,
                             view->workflow->node_count, buffer_text(&running));
    print_cell(printer, INK_DIM, line, MAX_OF(width, 1));
    free(line);
    buffer_free(&running);
}
