/* Stopping and restarting a run: cancel, pause and resume. */
#include "ask.h"
#include "commands.h"
#include "describe.h"
#include "follow.h"
#include "outcome.h"
#include "weir/client/control.h"

static int steer(const struct invocation *invocation, struct run_view *view,
                 bool (*request)(struct run_view *view, struct error *error),
                 enum follow_until until)
{
    struct error error = { 0 };
    if (!request(view, &error) ||
        follow_run(view, &(struct follow_options){ .until = until }, &error) == FOLLOW_FAILED)
        return command_refuse(invocation, &error);
    if (until == UNTIL_CLEAR && view->header.status == RUN_INTERRUPTED) {
        error_set(&error, ERROR_SYSTEM,
                  "run %s was interrupted before the cancel was done; cancel it again to end it",
                  view->header.id.text);
        return command_refuse(invocation, &error);
    }
    if (invocation_has(invocation, "json"))
        return outcome_print_json(invocation, view);
    struct printer out = printer_for(stdout);
    if (view->header.status == RUN_RUNNING) {
        print(&out, INK_PLAIN, "Run %s pauses once its running steps have ended.\n",
              view->header.id.text);
    } else {
        describe_run(&out, view);
        describe_next_steps(&out, view);
    }
    printer_flush(&out);
    return EXIT_OK;
}

static int cancel_run(const struct invocation *invocation, struct run_view *view)
{
    return steer(invocation, view, run_cancel, UNTIL_CLEAR);
}

static int pause_run(const struct invocation *invocation, struct run_view *view)
{
    return steer(invocation, view, run_pause, UNTIL_TAKEN_UP);
}

/* Stops at the first doubt that the user leaves standing. */
static void choices_ask(struct resume_choices *choices, const struct resume_doubts *doubts)
{
    if (doubts->changes.count && !choices->accepts_changes) {
        VECTOR_EACH (change, &doubts->changes)
            say("%s", *change);
        choices->accepts_changes =
            ask_choice("Go on anyway? [y/N]: ", (const char *[]){ "yes", "no", NULL }) == 0;
        if (!choices->accepts_changes)
            return;
    }
    VECTOR_EACH (path, &doubts->unknown_nodes) {
        if (resume_choices_cover(choices, *path))
            continue;
        say("%s was running when the run was interrupted, and how far it got is unknown.", *path);
        int choice = ask_choice("[r]etry it, [s]kip it, or Enter to stop: ",
                                (const char *[]){ "retry", "skip", NULL });
        if (choice < 0)
            return;
        text_list_add(choice == 0 ? &choices->retry : &choices->skip, *path);
    }
}

static int resume_run(const struct invocation *invocation, struct run_view *view)
{
    struct resume_choices choices = { .accepts_changes =
                                          invocation_has(invocation, "accept-changes") };
    struct resume_doubts doubts = { 0 };
    struct error error = { 0 };
    invocation_list(invocation, "retry", &choices.retry);
    invocation_list(invocation, "skip", &choices.skip);
    if (terminal_can_ask() && run_resume_doubts(view, &doubts, &error))
        choices_ask(&choices, &doubts);

    struct run_log *log = run_log_open(view->header.id.text);
    struct log_place log_end = run_log_refresh(log);
    run_log_close(log);
    int code = !error.code && run_resume(view, &choices, &error)
                   ? outcome_follow(invocation, view, log_end)
                   : command_refuse(invocation, &error);
    resume_doubts_free(&doubts);
    text_list_free(&choices.retry);
    text_list_free(&choices.skip);
    return code;
}

const struct command cancel_command = {
    .name = "cancel",
    .group = GROUP_STEERING,
    .summary = "End a run and everything it started",
    .description = "Its `finally` nodes still run; a second cancel stops those too. Returns once "
                   "nothing is left running.",
    .operands = { { RUN_OPERAND } },
    .options = (const struct command_option[]){ { JSON_OPTION }, { 0 } },
    .run_on = cancel_run,
};

const struct command pause_command = {
    .name = "pause",
    .group = GROUP_STEERING,
    .summary = "Let a run's steps finish, and start no more",
    .operands = { { RUN_OPERAND } },
    .options = (const struct command_option[]){ { JSON_OPTION }, { 0 } },
    .run_on = pause_run,
};

const struct command resume_command = {
    .name = "resume",
    .group = GROUP_STEERING,
    .summary = "Go on with a paused, interrupted or failed run",
    .description = "Nothing that has finished runs again. A failed run tries its failed visits and "
                   "items again, with the workflow as it was; for an edited one, see `weir rerun`. "
                   "A node that was caught in flight runs again only if you say so. It then "
                   "follows the run as `weir run` does.",
    .examples = "weir resume last\nweir resume k3x9q2 --retry test --skip notify",
    .operands = { { RUN_OPERAND } },
    .options =
        (const struct command_option[]){
            { .name = "retry",
              .value_name = "NODE",
              .type = ARGUMENT_NODE,
              .repeats = true,
              .help = "Run this node again" },
            { .name = "skip",
              .value_name = "NODE",
              .type = ARGUMENT_NODE,
              .repeats = true,
              .help = "Go on without it" },
            { .name = "accept-changes",
              .help = "Go on although variables have changed or the machine has restarted" },
            { DETACH_OPTION },
            { QUIET_OPTION },
            { JSON_OPTION },
            { 0 },
        },
    .run_on = resume_run,
};
