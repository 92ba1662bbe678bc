#include "outcome.h"

#include <unistd.h>

#include "ask.h"
#include "describe.h"
#include "follow.h"
#include "weir/client/config.h"
#include "weir/client/details.h"
#include "weir/client/report.h"
#include "weir/os/files.h"

static int status_exit_code(enum run_status status)
{
    static const enum exit_code codes[] = {
        [RUN_RUNNING] = EXIT_DETACHED,  [RUN_WAITING] = EXIT_WAITING,
        [RUN_PAUSED] = EXIT_STOPPED,    [RUN_INTERRUPTED] = EXIT_STOPPED,
        [RUN_SUCCEEDED] = EXIT_OK,      [RUN_FAILED] = EXIT_FAILED,
        [RUN_REJECTED] = EXIT_REJECTED, [RUN_CANCELLED] = EXIT_REJECTED,
    };
    return codes[status];
}

int outcome_print_json(const struct invocation *invocation, const struct run_view *view)
{
    struct error error = { 0 };
    struct json *report = run_report(view, &error);
    if (!report)
        return command_refuse(invocation, &error);
    print_json(report);
    return EXIT_OK;
}

/* context counts down the bytes that are left. */
static bool write_to_stdout(void *context, const char *bytes, size_t size)
{
    const uint64_t step = 16 * MEGABYTE;
    uint64_t *left = context;
    if (*left >= step && *left % step < size)
        fd_reserve(STDOUT_FILENO, step);
    *left -= MIN_OF(size, *left);
    return fwrite(bytes, 1, size, stdout) == size;
}

/* A terminal gets it filtered and within reason; anything else gets it byte for byte. */
static bool outcome_print_output(const struct run_view *view, struct error *error)
{
    enum { LARGEST_ON_TERMINAL = 64 * 1024 };
    struct printer out = printer_for(stdout);
    if (!out.is_terminal) {
        /* Its first use. A buffer would cut each large write in two. */
        setvbuf(stdout, NULL, _IONBF, 0);
        uint64_t left = view->output ? payload_size(view->output) : 0;
        return output_read(view->output, write_to_stdout, &left, error) || !error->code;
    }
    struct buffer start = { 0 };
    bool ok = output_excerpt(view->output, LARGEST_ON_TERMINAL, &start, error);
    ansi_filter(&out.text, start.bytes, start.size, out.has_color);
    if (out.text.size && out.text.bytes[out.text.size - 1] != '\n')
        buffer_add_byte(&out.text, '\n');
    if (view->output && payload_size(view->output) > LARGEST_ON_TERMINAL)
        print(&out, INK_DIM, "(cut short; `weir wait %s >FILE` gives all of it)\n",
              view->header.id.text);
    printer_flush(&out);
    buffer_free(&start);
    return ok;
}

static void outcome_print_summary(const struct run_view *view)
{
    struct printer out = printer_for(stderr);
    enum run_status status = view->header.status;
    if (out.is_terminal) {
        print(&out, INK_PLAIN, "\n");
        describe_nodes(&out, view, true);
    }
    if (out.is_terminal || status != RUN_SUCCEEDED) {
        describe_run(&out, view);
        describe_next_steps(&out, view);
    }
    if (status == RUN_RUNNING)
        print(&out, INK_PLAIN, "It goes on; `weir attach %s` returns to it.\n",
              view->header.id.text);
    printer_flush(&out);
}

int outcome_report(const struct invocation *invocation, const struct run_view *view)
{
    struct error error = { 0 };
    outcome_print_summary(view);
    if (invocation_has(invocation, "json")) {
        if (outcome_print_json(invocation, view) != EXIT_OK)
            return EXIT_REFUSED;
    } else if (!invocation_has(invocation, "output") && !outcome_print_output(view, &error)) {
        return command_refuse(invocation, &error);
    }
    return status_exit_code(view->header.status);
}

int outcome_follow(const struct invocation *invocation, struct run_view *view,
                   struct log_place from)
{
    if (invocation_has(invocation, "detach")) {
        if (invocation_has(invocation, "json"))
            return outcome_print_json(invocation, view);
        puts(view->header.id.text);
        return EXIT_OK;
    }
    struct printer out = printer_for(stderr);
    struct log_selection logs = { .start = from,
                                  .has_color = out.has_color,
                                  .may_skip = out.is_terminal };
    bool asks = terminal_can_ask();
    struct follow_options options = {
        .until = asks ? UNTIL_STOPPED : UNTIL_AT_REST,
        .out = &out,
        .logs = invocation_has(invocation, "quiet") ? NULL : &logs,
        .shows_progress = out.is_terminal && !text_equal(getenv("TERM"), "dumb"),
        .asks = asks,
    };
    if (out.is_terminal) {
        print_cell(&out, INK_BOLD, view->header.name, 0);
        print(&out, INK_DIM, " %s\n", view->header.id.text);
    }
    struct error error = { 0 };
    if (follow_run(view, &options, &error) == FOLLOW_FAILED)
        return command_refuse(invocation, &error);
    return outcome_report(invocation, view);
}

void trust_needs_print(FILE *stream, const struct launch *launch)
{
    enum { MOST_LISTED = 40 };
    struct printer out = printer_for(stream);
    const struct text_list *needs = &launch->trust_needs;
    for (size_t i = 0; i < MIN_OF(needs->count, MOST_LISTED); i++)
        print_indented(&out, INK_PLAIN, "  ", needs->items[i]);
    if (needs->count > MOST_LISTED)
        print(&out, INK_DIM, "  and %zu more\n", needs->count - MOST_LISTED);
    printer_flush(&out);
}

static const char *launch_name(const struct launch *launch)
{
    return launch->workflow->path ? launch->workflow->path : "the workflow";
}

static void launch_ask_for_trust(struct launch *launch)
{
    enum { YES, ONCE };
    say("%s is not trusted yet. It will do this with your rights:", launch_name(launch));
    trust_needs_print(stderr, launch);
    int choice = ask_choice("Trust it? [y]es, [o]nce, [N]o: ",
                            (const char *[]){ "yes", "once", "no", NULL });
    struct error error = { 0 };
    if (choice == YES && !launch_grant_trust(launch, &error))
        problems_take(&launch->problems, &error);
    launch->is_trusted |= choice == ONCE;
}

static int launch_refuse(const struct invocation *invocation, struct launch *launch, bool was_asked)
{
    bool needs_trust = launch_needs_trust(launch);
    if (needs_trust)
        problems_add(&launch->problems, ERROR_UNTRUSTED, NOWHERE,
                     "%s is not trusted, so nothing ran", launch_name(launch));
    command_refuse_problems(invocation, &launch->problems);
    if (needs_trust && !was_asked) {
        trust_needs_print(stderr, launch);
        say("To allow that, run `weir trust %s`, or give --trust this once.", launch_name(launch));
    }
    return EXIT_REFUSED;
}

/* They would otherwise go unseen, and on_prompt with them. */
static void config_print_problems(void)
{
    struct arena arena = { 0 };
    struct problems problems = { 0 };
    user_config_load(&arena, &problems);
    VECTOR_EACH (problem, &problems)
        problem->code = ERROR_WARNING;
    print_problems(stderr, &problems);
    problems_free(&problems);
    arena_clear(&arena);
}

int outcome_launch(const struct invocation *invocation, struct launch *launch,
                   const struct launch_options *options)
{
    config_print_problems();
    bool is_ready = launch_check(launch, options);
    bool asks = is_ready && launch_needs_trust(launch) && terminal_can_ask();
    if (asks)
        launch_ask_for_trust(launch);
    if (asks && launch->is_trusted)
        is_ready = launch_check(launch, options);
    if (!is_ready || launch_needs_trust(launch))
        return launch_refuse(invocation, launch, asks);
    print_problems(stderr, &launch->problems);

    struct error error = { 0 };
    struct run_id id;
    bool has_started = launch_start(launch, options, &id, &error);
    /* The view reads the workflow again, and can use the same memory. */
    launch_free(launch);
    struct run_view *view = has_started ? run_view_open(id.text, &error) : NULL;
    int code = view ? outcome_follow(invocation, view, (struct log_place){ 0 })
                    : command_refuse(invocation, &error);
    run_view_close(view);
    return code;
}
