/* Looking into one run: status, why and items. */
#include "commands.h"
#include "describe.h"
#include "outcome.h"
#include "weir/base/ansi.h"
#include "weir/base/duration.h"
#include "weir/client/details.h"
#include "weir/client/report.h"

static int status_of(const struct invocation *invocation, struct run_view *view)
{
    enum { MOST_DECISIONS = 20 };
    if (invocation_has(invocation, "json"))
        return outcome_print_json(invocation, view);
    struct printer out = printer_for(stdout);
    describe_run(&out, view);
    describe_nodes(&out, view, false);
    size_t count = view->prompts.count;
    for (size_t i = count - MIN_OF(count, MOST_DECISIONS); i < count; i++) {
        if (view->prompts.items[i]->closed_ms)
            describe_decision(&out, view->prompts.items[i]);
    }
    describe_next_steps(&out, view);
    printer_flush(&out);
    return EXIT_OK;
}

static int why_in(const struct invocation *invocation, struct run_view *view)
{
    const char *path = invocation_operand(invocation, 1);
    struct error error = { 0 };
    struct node_place place;
    char *text =
        run_view_find_node(view, path, &place, &error) ? why_explain(view, place, &error) : NULL;
    if (!text)
        return command_refuse(invocation, &error);
    if (invocation_has(invocation, "json")) {
        struct json *report = json_new_object();
        json_set_text(report, "id", view->header.id.text);
        json_set_text(report, "node", path);
        json_set_text(report, "status",
                      node_status_name(place.scope->nodes[place.node->index].status));
        json_set_text(report, "why", text);
        print_json(report);
    } else {
        struct printer out = printer_for(stdout);
        print(&out, INK_PLAIN, "%s\n", text);
        printer_flush(&out);
    }
    free(text);
    return EXIT_OK;
}

/* Rows are printed as they are read, since there may be millions. */
struct item_lister {
    const struct run_view *view;
    struct printer out;
    bool as_json;
    size_t count;
    struct error error;
};

static void lister_add_row(struct item_lister *lister, const struct item_row *row)
{
    enum { LABEL_WIDTH = 24, COLUMNS_BEFORE_RESULT = 53, LONGEST_RESULT = 400 };
    struct printer *out = &lister->out;
    struct buffer start = { 0 }, result = { 0 };
    if (row->error)
        buffer_add_text(&start, row->error);
    else if (row->data)
        json_write(&start, row->data, JSON_SPACED);
    else
        output_excerpt(row->output, LONGEST_RESULT, &start, NULL);
    ansi_filter(&result, start.bytes, utf8_prefix_size(start.bytes, start.size, LONGEST_RESULT),
                false);
    bool has_time = row->started_ms && row->ended_ms;
    if (!lister->count)
        print(out, INK_DIM, "%7s  %-9s  %5s  %-*s  %s\n", "INDEX", "STATUS", "TIME", LABEL_WIDTH,
              "ITEM", "RESULT");
    print(out, INK_PLAIN, "%7d  ", (int)row->item);
    print(out, node_status_ink(row->status), "%-9s",
          visit_status_name(run_view_visit(lister->view, row->visit), row->status));
    print(out, INK_PLAIN, "  %5s  ",
          has_time ? duration_describe(row->ended_ms - row->started_ms).text : "");
    print_cell(out, INK_PLAIN, row->label ? row->label : "", LABEL_WIDTH);
    print(out, INK_PLAIN, "  ");
    int room = MAX_OF(printer_columns(out) - COLUMNS_BEFORE_RESULT - 1, LABEL_WIDTH);
    print_cell(out, INK_PLAIN, buffer_text(&result), out->is_terminal ? room : 0);
    print(out, INK_PLAIN, "\n");
    buffer_free(&result);
    buffer_free(&start);
}

static bool lister_take(void *context, struct item_row *row)
{
    struct item_lister *lister = context;
    if (lister->as_json) {
        struct json *report = report_item(lister->view, row, &lister->error);
        if (!report)
            return false;
        buffer_add_text(&lister->out.text, lister->count ? ",\n " : "[");
        print_json_value(&lister->out, report, JSON_SPACED);
    } else {
        lister_add_row(lister, row);
    }
    if (++lister->count % 256 == 0)
        printer_flush(&lister->out);
    return true;
}

static const struct visit_view *find_fan_out(const struct run_view *view, const char *path,
                                             struct error *error)
{
    struct node_place place;
    if (!run_view_find_node(view, path, &place, error))
        return NULL;
    const struct visit_view *visit = place.scope->nodes[place.node->index].last;
    const char *reason = !place.node->each ? "is not a fan-out"
                         : visit && visit->is_reused
                             ? "took its result from an earlier run, which has the items"
                             : "has not started its items";
    while (visit && !visit->is_fan_out)
        visit = visit->previous;
    if (!visit)
        error_set(error, ERROR_NOT_FOUND, "%s %s", path, reason);
    return visit;
}

static int items_in(const struct invocation *invocation, struct run_view *view)
{
    struct item_lister lister = { .view = view,
                                  .out = printer_for(stdout),
                                  .as_json = invocation_has(invocation, "json") };
    const struct visit_view *visit =
        find_fan_out(view, invocation_operand(invocation, 1), &lister.error);
    if (!visit)
        return command_refuse(invocation, &lister.error);
    struct item_query query = { .visit = visit->id,
                                .only_failed = invocation_has(invocation, "failed"),
                                .with_values = lister.as_json };
    run_view_read_items(view, &query, lister_take, &lister, &lister.error);
    if (lister.as_json && !lister.error.code)
        buffer_add_text(&lister.out.text, lister.count ? "]\n" : "[]\n");
    printer_flush(&lister.out);
    if (!lister.as_json && !lister.count)
        say("%s", query.only_failed ? "No item has failed." : "No item has started.");
    return lister.error.code ? command_refuse(invocation, &lister.error) : EXIT_OK;
}

const struct command status_command = {
    .name = "status",
    .group = GROUP_WATCHING,
    .summary = "Show a run's nodes, decisions and open prompts",
    .description = "Exits 0 whatever the run's status; `weir wait` gives that as an exit code.",
    .examples = "weir status last\nweir status k3x9q2 --json",
    .operands = { { RUN_OPERAND } },
    .options = (const struct command_option[]){ { JSON_OPTION }, { 0 } },
    .run_on = status_of,
};

const struct command why_command = {
    .name = "why",
    .group = GROUP_WATCHING,
    .summary = "Say why a node ran, waits or was skipped",
    .description = "Gives each edge's last decision, with the values that its condition saw. A "
                   "node inside a subgraph is named as in outer/inner.",
    .examples = "weir why last deploy",
    .operands = { { RUN_OPERAND }, { .name = "NODE", .type = ARGUMENT_NODE } },
    .options = (const struct command_option[]){ { JSON_OPTION }, { 0 } },
    .run_on = why_in,
};

const struct command items_command = {
    .name = "items",
    .group = GROUP_WATCHING,
    .summary = "List the items of a fan-out",
    .examples = "weir items last score --failed",
    .operands = { { RUN_OPERAND }, { .name = "NODE", .type = ARGUMENT_NODE } },
    .options =
        (const struct command_option[]){
            { .name = "failed",
              .help = "Only those that failed, exited non-zero or have no known end" },
            { JSON_OPTION },
            { 0 },
        },
    .run_on = items_in,
};
