/* Staying with one run: wait, logs and attach. */
#include <unistd.h>

#include "ask.h"
#include "commands.h"
#include "follow.h"
#include "outcome.h"
#include "weir/client/runs.h"

static int wait_for(const struct invocation *invocation, struct run_view *view)
{
    struct follow_options options = { .until = invocation_has(invocation, "through-prompts")
                                                   ? UNTIL_STOPPED
                                                   : UNTIL_AT_REST };
    struct error error = { 0 };
    if (follow_run(view, &options, &error) == FOLLOW_FAILED)
        return command_refuse(invocation, &error);
    return outcome_report(invocation, view);
}

static void logs_print_all(struct printer *out, struct run_view *view,
                           const struct log_selection *selection)
{
    struct log_printer *printer = log_printer_new(out, view, selection);
    run_view_refresh(view, NULL);
    while (log_printer_print(printer, false) && !ferror(out->stream))
        continue;
    log_printer_end_line(printer);
    printer_flush(out);
    log_printer_free(printer);
}

static int logs_of(const struct invocation *invocation, struct run_view *view)
{
    const char *path = invocation_operand(invocation, 1);
    struct error error = { 0 };
    struct log_selection selection = {
        .node = path ? run_view_find_declared_node(view, path, &error) : NULL,
        .from_end = invocation_has(invocation, "tail"),
        .last_lines = invocation_number(invocation, "tail", 0),
        /* They are the steps' own colours, so a pipe gets them too, as it would from the step. */
        .has_color = text_is_blank(getenv("NO_COLOR")),
        .has_times = invocation_has(invocation, "times"),
        .as_json = invocation_has(invocation, "json"),
    };
    if (error.code)
        return command_refuse(invocation, &error);
    struct printer out = printer_for(stdout);
    struct follow_options options = { .until = UNTIL_STOPPED, .out = &out, .logs = &selection };
    if (!invocation_has(invocation, "follow"))
        logs_print_all(&out, view, &selection);
    else if (follow_run(view, &options, &error) == FOLLOW_FAILED)
        return command_refuse(invocation, &error);
    return EXIT_OK;
}

static int attach_inline(const struct invocation *invocation, struct run_view *view)
{
    return outcome_follow(invocation, view, (struct log_place){ 0 });
}

static int attach(const struct invocation *invocation)
{
    if (invocation->options.count || !terminal_can_ask() || !isatty(STDOUT_FILENO))
        return command_on_run(invocation, attach_inline);
    struct error error = { 0 };
    struct run_id id;
    struct store *store = runs_find(invocation_operand(invocation, 0), &id, &error)
                              ? store_open(id.text, &error)
                              : NULL;
    store_close(store);
    if (error.code || !invocation->screen(NULL, id.text, &error))
        return command_refuse(invocation, &error);
    return EXIT_OK;
}

const struct command wait_command = {
    .name = "wait",
    .group = GROUP_WATCHING,
    .summary = "Wait until a run has ended or needs a person",
    .description = "Prints the run's output, and exits as `weir run` does.",
    .examples = "weir wait \"$(weir run nightly.yaml --detach)\"",
    .operands = { { RUN_OPERAND } },
    .options =
        (const struct command_option[]){
            { .name = "through-prompts", .help = "Keep waiting while prompts are open" },
            { JSON_OPTION },
            { 0 },
        },
    .run_on = wait_for,
};

const struct command logs_command = {
    .name = "logs",
    .group = GROUP_WATCHING,
    .summary = "Print what a run's steps wrote",
    .description = "Each line comes under its node's name, unless NODE is given. Colours are kept "
                   "unless NO_COLOR is set, and every other control sequence is dropped.",
    .examples = "weir logs last -f\nweir logs k3x9q2 test -n 50",
    .operands = { { RUN_OPERAND }, { .name = "NODE", .type = ARGUMENT_NODE, .is_optional = true } },
    .options =
        (const struct command_option[]){
            { .name = "follow", .letter = 'f', .help = "Keep printing until the run stops" },
            { .name = "tail",
              .letter = 'n',
              .value_name = "N",
              .type = ARGUMENT_COUNT,
              .help = "Start N lines before the end" },
            { .name = "times", .letter = 't', .help = "Show when each line was written" },
            { .name = "json", .help = "Print one JSON object for each line" },
            { 0 },
        },
    .run_on = logs_of,
};

const struct command attach_command = {
    .name = "attach",
    .group = GROUP_WATCHING,
    .summary = "Open a run on the full screen",
    .description = "With any option, or without a terminal, it prints the whole log and follows "
                   "the run as `weir run` does.",
    .examples = "weir attach last",
    .operands = { { RUN_OPERAND } },
    .options =
        (const struct command_option[]){
            { .name = "inline", .help = "Follow it without the full screen" },
            { QUIET_OPTION },
            { JSON_OPTION },
            { 0 },
        },
    .run = attach,
};
