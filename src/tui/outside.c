/* Reaching beyond the screen: the shell, the user's editor and pager, the bell and the clipboard.
 */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frame.h"
#include "weir/os/files.h"

#define LENT_TEXT_LIMIT (64 * MEGABYTE)
#define NOTIFICATION_CELLS 200

void app_suspend(void *context)
{
    struct app *app = context;
    terminal_release(app->terminal);
    app_catch_terminal_signals(app, false);
    kill(0, SIGTSTP);
    app_catch_terminal_signals(app, true);
    terminal_reset(app->terminal);
    app_redraw(app);
}

void app_notify(struct app *app, const char *text)
{
    if (!app->config->bell)
        return;
    /* Through a grid, so that nothing in the text can end the sequence. */
    struct grid line = { 0 };
    grid_reset(&line, NOTIFICATION_CELLS, 1);
    area_text(grid_area(&line), 0, 0, text, STYLE(ROLE_TEXT));
    struct buffer sequence = { 0 };
    buffer_add_text(&sequence, "\a\033]9;weir: ");
    grid_write_text(&line, &sequence);
    sequence.bytes[sequence.size - 1] = '\a';
    terminal_send(sequence.bytes);
    buffer_free(&sequence);
    grid_free(&line);
}

void clipboard_copy(const char *bytes, size_t size)
{
    struct buffer sequence = { 0 };
    buffer_add_text(&sequence, "\033]52;c;");
    base64_write(&sequence, bytes, size);
    buffer_add_byte(&sequence, '\a');
    terminal_send(sequence.bytes);
    buffer_free(&sequence);
}

void ignore_signal(void *context UNUSED)
{
}

/* The user's setting is shell text, as it is for git; the path never is. */
static bool program_run(struct app *app, const char *command, const char *path, struct error *error)
{
    char *script = text_format("%s \"$1\"", command);
    char *argv[] = { "sh", "-c", script, "sh", (char *)path, NULL };
    terminal_release(app->terminal);
    /* Ctrl-Z stops weir together with the program, and Ctrl-C is for the program alone. */
    app_catch_terminal_signals(app, false);
    loop_on_signal(app->loop, SIGINT, ignore_signal, NULL);
    loop_on_signal(app->loop, SIGQUIT, ignore_signal, NULL);
    pid_t child;
    int status = 0, failure = posix_spawn(&child, "/bin/sh", NULL, NULL, argv, environ);
    while (!failure && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    app_catch_terminal_signals(app, true);
    terminal_reset(app->terminal);
    free(script);
    errno = failure;
    if (failure)
        return error_from_errno(error, "cannot run %s", command);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 127)
        return error_set(error, ERROR_NOT_FOUND, "there is no program \"%s\"", command);
    return !status || error_set(error, ERROR_SYSTEM, "%s failed, so nothing was changed", command);
}

static const char *editor_command(void)
{
    return text_unless_blank(getenv("VISUAL"), text_unless_blank(getenv("EDITOR"), "vi"));
}

void app_edit_file(struct app *app, const char *path)
{
    struct error error = { 0 };
    if (!program_run(app, editor_command(), path, &error))
        app_report(app, &error);
}

static bool lend_file(struct app *app, enum outside_program program, char *path,
                      struct buffer *text, struct error *error)
{
    if (!file_write(path, buffer_text(text), text->size, 0600, error))
        return false;
    if (program == PROGRAM_PAGER)
        return program_run(app, text_unless_blank(getenv("PAGER"), "less -R"), path, error);
    struct buffer edited = { 0 };
    bool ok = program_run(app, editor_command(), path, error) &&
              file_read(path, LENT_TEXT_LIMIT, &edited, error);
    buffer_free(ok ? text : &edited);
    if (ok)
        *text = edited;
    return ok;
}

bool app_lend_text(struct app *app, enum outside_program program, const char *ending,
                   struct buffer *text)
{
    struct error error = { 0 };
    char *folder = path_join(text_unless_blank(getenv("TMPDIR"), "/tmp"), "weir-XXXXXX");
    if (mkdtemp(folder)) {
        char *path = text_format("%s/text.%s", folder, ending ? ending : "txt");
        lend_file(app, program, path, text, &error);
        tree_remove(folder, NULL);
        free(path);
    } else {
        error_from_errno(&error, "cannot make %s", folder);
    }
    free(folder);
    bool ok = !error.code;
    if (!ok)
        app_report(app, &error);
    return ok;
}
