/* Deciding prompts: approve, reject and answer. */
#include "commands.h"
#include "describe.h"
#include "follow.h"
#include "outcome.h"
#include "weir/client/control.h"
#include "weir/client/report.h"

#define ASKING_RUN_OPERAND .name = "RUN", .type = ARGUMENT_ASKING_RUN
#define NODE_OPERAND .name = "NODE", .type = ARGUMENT_NODE, .is_optional = true
#define PROMPT_OPTION .name = "prompt", .value_name = "ID", .help = "Only this prompt, such as p1"
#define HOW_TO_CHOOSE                                                                              \
    "NODE or --prompt is needed if several prompts are open. RUN cannot be `last`, which may "     \
    "have become another run. It returns once the decision is on disk; if someone else was "       \
    "first, "                                                                                      \
    "it says who and exits 2."

static void decision_print(const struct invocation *invocation, const struct run_view *view,
                           const struct prompt_view *prompt)
{
    if (invocation_has(invocation, "json")) {
        struct json *report = report_prompt(prompt);
        json_set_text(report, "run", view->header.id.text);
        print_json(report);
    } else {
        struct printer out = printer_for(stdout);
        print(&out, INK_PLAIN, "Run %s: ", view->header.id.text);
        describe_decision(&out, prompt);
        print_indented(&out, INK_DIM, "  ", prompt->text);
        printer_flush(&out);
    }
    if (view->header.status == RUN_INTERRUPTED || view->header.status == RUN_PAUSED)
        say("The decision is stored, but the run is %s; see `weir resume %s`.",
            run_status_name(view->header.status), view->header.id.text);
}

static int decide(const struct invocation *invocation, struct run_view *view,
                  enum decision decision)
{
    size_t count = invocation->operands.count;
    bool is_answer = decision == DECISION_ANSWER;
    const char *node = count > 1U + is_answer ? invocation_operand(invocation, 1) : NULL;
    const char *text =
        is_answer ? invocation_operand(invocation, count - 1) : invocation_text(invocation, "note");
    struct error error = { 0 };
    const struct prompt_view *prompt = NULL;
    if (text_equal(invocation_operand(invocation, 0), "last"))
        error_set(&error, ERROR_INVALID,
                  "%s needs a run's id, since `last` may have become another run; now it is %s",
                  invocation->command->name, view->header.id.text);
    else
        prompt = prompt_choose(view, invocation_text(invocation, "prompt"), node, &error);
    if (prompt && is_answer && !node && !prompt->options && text_equal(text, prompt->node))
        error_set(&error, ERROR_INVALID, "TEXT is missing after the node \"%s\"", text);
    if (error.code || !run_decide(view, prompt, decision, text, &error))
        return command_refuse(invocation, &error);
    /* The note is shown from the executor's record, where secrets are cut out of it. */
    follow_run(view, &(struct follow_options){ .until = UNTIL_TAKEN_UP }, NULL);
    decision_print(invocation, view, prompt);
    return EXIT_OK;
}

static int approve_in(const struct invocation *invocation, struct run_view *view)
{
    return decide(invocation, view, DECISION_APPROVE);
}

static int reject_in(const struct invocation *invocation, struct run_view *view)
{
    return decide(invocation, view, DECISION_REJECT);
}

static int answer_in(const struct invocation *invocation, struct run_view *view)
{
    return decide(invocation, view, DECISION_ANSWER);
}

static const struct command_option gate_options[] = {
    { .name = "note", .letter = 'm', .value_name = "NOTE", .help = "Kept with the decision" },
    { PROMPT_OPTION },
    { JSON_OPTION },
    { 0 },
};

const struct command approve_command = {
    .name = "approve",
    .group = GROUP_STEERING,
    .summary = "Let a node pass its gate",
    .description = HOW_TO_CHOOSE,
    .examples = "weir approve k3x9q2\nweir approve k3x9q2 deploy -m \"Checked the changelog\"",
    .operands = { { ASKING_RUN_OPERAND }, { NODE_OPERAND } },
    .options = gate_options,
    .run_on = approve_in,
};

const struct command reject_command = {
    .name = "reject",
    .group = GROUP_STEERING,
    .summary = "Stop a node at its gate, or decline its question",
    .description = "The node's `on: rejected` edges get the note as their message. " HOW_TO_CHOOSE,
    .examples = "weir reject k3x9q2 deploy -m \"Not on a Friday\"",
    .operands = { { ASKING_RUN_OPERAND }, { NODE_OPERAND } },
    .options = gate_options,
    .run_on = reject_in,
};

const struct command answer_command = {
    .name = "answer",
    .group = GROUP_STEERING,
    .summary = "Answer a node's question",
    .description = "If the question has options, TEXT must be one of them. " HOW_TO_CHOOSE,
    .examples = "weir answer k3x9q2 \"Looks good\"\nweir answer k3x9q2 review ACCEPT",
    .operands = { { ASKING_RUN_OPERAND }, { NODE_OPERAND }, { .name = "TEXT" } },
    .options = (const struct command_option[]){ { PROMPT_OPTION }, { JSON_OPTION }, { 0 } },
    .run_on = answer_in,
};
