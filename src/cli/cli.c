#include "weir/cli/cli.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "config.h"
#include "help.h"
#include "weir/client/runs.h"
#include "weir/os/files.h"

#define LIST_COMMAND(name) &name##_command,
const struct command *const commands[] = { COMMANDS(LIST_COMMAND) NULL };

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = commands; *command; command++) {
        if (text_equal((*command)->name, name))
            return *command;
    }
    return NULL;
}

int command_refuse_problems(const struct invocation *invocation, const struct problems *problems)
{
    print_problems(stderr, problems);
    if (!invocation_has(invocation, "json"))
        return EXIT_REFUSED;
    struct json *refusal = json_new_object();
    VECTOR_EACH (problem, problems) {
        if (problem->code != ERROR_WARNING && !json_get(refusal, "error"))
            json_set_text(refusal, "error", problem->message);
    }
    json_set(refusal, "problems", problems_to_json(problems));
    print_json(refusal);
    return EXIT_REFUSED;
}

int command_refuse(const struct invocation *invocation, struct error *error)
{
    struct problems problems = { 0 };
    problems_take(&problems, error);
    command_refuse_problems(invocation, &problems);
    problems_free(&problems);
    return EXIT_REFUSED;
}

int command_on_run(const struct invocation *invocation, run_action_fn *act)
{
    struct error error = { 0 };
    struct run_view *view = runs_open(invocation_operand(invocation, 0), &error);
    int code = view ? act(invocation, view) : command_refuse(invocation, &error);
    run_view_close(view);
    return code;
}

static int command_invoke(const struct command *command, char *const *arguments, screen_fn *screen)
{
    struct invocation invocation = { .command = command, .screen = screen };
    struct error error = { 0 };
    bool fits = invocation_parse(&invocation, arguments, &error);
    int code = EXIT_OK;
    if (invocation.wants_help) {
        help_print_command(command);
    } else if (fits) {
        code =
            command->run ? command->run(&invocation) : command_on_run(&invocation, command->run_on);
    } else {
        struct buffer usage = { 0 };
        help_write_usage(&usage, command);
        code = command_refuse(&invocation, &error);
        say("Usage: %s\nSee `weir %s --help`.", usage.bytes, command->name);
        buffer_free(&usage);
    }
    error_clear(&error);
    invocation_free(&invocation);
    return code;
}

static int cli_refuse_word(const char *word)
{
    struct suggestion suggestion = { .wanted = word };
    for (const struct command *const *command = commands; *command; command++)
        suggestion_offer(&suggestion, (*command)->name);
    const char *what = *word == '-' ? "option" : "command";
    if (suggestion.best)
        say("weir: unknown %s \"%s\"; did you mean `weir %s`?", what, word, suggestion.best);
    else if (*word == '-')
        say("weir: unknown option \"%s\"; see `weir --help`", word);
    else
        say("weir: unknown command \"%s\"; see `weir --help`, or draw a new workflow with "
            "`weir %s.yaml`",
            word, word);
    return EXIT_REFUSED;
}

static int cli_help(const char *name)
{
    const struct command *command = name ? command_find(name) : NULL;
    if (name && !command)
        return cli_refuse_word(name);
    if (command)
        help_print_command(command);
    else
        help_print_overview();
    return EXIT_OK;
}

static int cli_open_screen(char *const *arguments, screen_fn *screen)
{
    const char *path = arguments[0];
    /* A bare word is a mistyped command sooner than a new file. */
    if (path && (*path == '-' || (!strpbrk(path, "./") && !file_exists(path))))
        return cli_refuse_word(path);
    if (path && arguments[1]) {
        say("weir: unexpected argument \"%s\"; to run the workflow, use `weir run %s`",
            arguments[1], path);
        return EXIT_REFUSED;
    }
    struct error error = { 0 };
    return screen(path, NULL, &error) ? EXIT_OK : command_refuse(&(struct invocation){ 0 }, &error);
}

static int cli_dispatch(char *const *arguments, screen_fn *screen)
{
    const char *word = arguments[0];
    const struct command *command = command_find(word);
    if (command)
        return command_invoke(command, arguments + 1, screen);
    if (text_equal(word, "help") || text_equal(word, "--help") || text_equal(word, "-h"))
        return cli_help(arguments[1]);
    if (text_equal(word, "--version") || text_equal(word, "-V")) {
        puts("weir " PACKAGE_VERSION);
        return EXIT_OK;
    }
    return cli_open_screen(arguments, screen);
}

int cli_main(char *const *arguments, screen_fn *screen)
{
    /* A file of weir's that took the place of a closed stream would get that stream's text. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    }
    int code = cli_dispatch(arguments, screen);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return code;
    say("weir: cannot write the output");
    return code == EXIT_OK ? EXIT_FAILED : code;
}
