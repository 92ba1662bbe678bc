#include "dialog.h"

#include <signal.h>
#include <unistd.h>

#include "ask.h"
#include "describe.h"
#include "weir/client/config.h"
#include "weir/client/control.h"

/* After a decision the next prompt waits this long, so that a doubled key falls before it. */
enum { PAUSE_BETWEEN_PROMPTS_MS = 500 };

struct dialog {
    struct loop *loop;
    struct run_view *view;
    struct printer *out;
    struct log_printer *logs;
    struct asker asker;
    struct loop_watch *input;
    struct loop_timer *pause;
    enum ask_event event;
    const struct prompt_view *prompt; /* The one that was shown last, until it closes. */
    bool asks_about_leaving, has_detached, rings;
};

static void dialog_on_input(void *context, unsigned events UNUSED)
{
    struct dialog *dialog = context;
    if (dialog->event == ASK_TYPING)
        dialog->event = asker_read(&dialog->asker);
}

static void dialog_on_interrupt(void *context)
{
    ((struct dialog *)context)->event = ASK_INTERRUPTED;
}

static void dialog_on_terminate(void *context)
{
    ((struct dialog *)context)->has_detached = true;
}

static void dialog_on_continue(void *context UNUSED)
{
    /* Back in the foreground, it may ask; ending the loop's turn is all that it takes. */
}

static void dialog_on_pause_over(void *context)
{
    ((struct dialog *)context)->pause = NULL;
}

struct dialog *dialog_new(struct loop *loop, struct run_view *view, struct printer *out,
                          struct log_printer *logs)
{
    struct dialog *dialog = NEW(struct dialog);
    *dialog = (struct dialog){ .loop = loop, .view = view, .out = out, .logs = logs };
    struct arena arena = { 0 };
    struct problems ignored = { 0 };
    dialog->rings = user_config_load(&arena, &ignored)->bell;
    problems_free(&ignored);
    arena_clear(&arena);
    dialog->input = loop_watch(loop, STDIN_FILENO, 0, dialog_on_input, dialog);
    loop_on_signal(loop, SIGINT, dialog_on_interrupt, dialog);
    loop_on_signal(loop, SIGTERM, dialog_on_terminate, dialog);
    loop_on_signal(loop, SIGCONT, dialog_on_continue, NULL);
    return dialog;
}

void dialog_free(struct dialog *dialog)
{
    if (!dialog)
        return;
    asker_end(&dialog->asker);
    loop_unwatch(dialog->input);
    loop_timer_cancel(dialog->pause);
    free(dialog);
}

bool dialog_is_asking(const struct dialog *dialog)
{
    return dialog && dialog->asker.is_asking;
}

bool dialog_has_detached(const struct dialog *dialog)
{
    return dialog && dialog->has_detached;
}

static void dialog_listen(struct dialog *dialog, enum ask_mode mode)
{
    log_printer_end_line(dialog->logs);
    asker_begin(&dialog->asker, mode);
    loop_watch_change(dialog->input, LOOP_READ);
}

static void dialog_stop_listening(struct dialog *dialog)
{
    asker_end(&dialog->asker);
    loop_watch_change(dialog->input, 0);
    dialog->asks_about_leaving = false;
}

static void dialog_complain(struct dialog *dialog, struct error *error)
{
    if (error->code)
        print(dialog->out, INK_RED, "%s\n", error->message);
    error_clear(error);
}

static void dialog_take_leave(struct dialog *dialog, const char *typed)
{
    enum { CANCEL, DETACH };
    const char *rest;
    int choice = choice_match(typed, (const char *[]){ "cancel", "detach", NULL }, &rest);
    struct error error = { 0 };
    dialog->has_detached = choice == DETACH;
    if (choice == CANCEL && run_cancel(dialog->view, &error))
        print(dialog->out, INK_YELLOW, "Cancelling.\n");
    dialog_complain(dialog, &error);
}

static void dialog_take_verdict(struct dialog *dialog, const char *typed, struct error *error)
{
    enum { YES, NO, DETACH };
    const char *note;
    int choice = choice_match(typed, (const char *[]){ "yes", "no", "detach", NULL }, &note);
    if (choice == YES || choice == NO)
        run_decide(dialog->view, dialog->prompt, choice == YES ? DECISION_APPROVE : DECISION_REJECT,
                   *note ? note : NULL, error);
    else if (choice == DETACH)
        dialog->has_detached = true;
    else
        print(dialog->out, INK_DIM, "Type y or n, then a note if you like, then Enter.\n");
}

/* An option may be given by its number, unless that is an option itself. */
static void dialog_take_answer(struct dialog *dialog, const char *typed, struct error *error)
{
    const struct json *options = dialog->prompt->options;
    int64_t number;
    bool is_number = text_to_integer(typed, &number) && number > 0;
    JSON_EACH (option, options)
        is_number = is_number && !text_equal(json_text(option, ""), typed);
    const char *answer = is_number ? json_text(json_at(options, number - 1), typed) : typed;
    run_decide(dialog->view, dialog->prompt, DECISION_ANSWER, answer, error);
}

static void dialog_take_line(struct dialog *dialog)
{
    char *typed = text_copy(buffer_text(&dialog->asker.typed));
    struct error error = { 0 };
    if (*typed) {
        dialog_draw(dialog);
        print(dialog->out, INK_PLAIN, "\n");
    }
    if (dialog->asks_about_leaving)
        dialog_take_leave(dialog, typed);
    else if (*typed && dialog->prompt->kind == PROMPT_GATE)
        dialog_take_verdict(dialog, typed, &error);
    else if (*typed)
        dialog_take_answer(dialog, typed, &error);
    dialog_complain(dialog, &error);
    dialog_stop_listening(dialog);
    free(typed);
}

static void dialog_take_event(struct dialog *dialog)
{
    enum ask_event event = dialog->event;
    dialog->event = ASK_TYPING;
    if (event == ASK_ENTERED) {
        dialog_take_line(dialog);
    } else if (event == ASK_CLOSED || (event == ASK_INTERRUPTED && dialog->asks_about_leaving)) {
        dialog->has_detached = true;
    } else if (event == ASK_INTERRUPTED) {
        dialog_listen(dialog, ASK_KEY);
        print_erase_line(dialog->out);
        dialog->asks_about_leaving = true;
    }
}

static void dialog_show_next_prompt(struct dialog *dialog)
{
    const struct run_view *view = dialog->view;
    bool can_move = view->header.status == RUN_RUNNING || view->header.status == RUN_WAITING;
    if (!can_move || !view->open_prompts.count)
        return;
    dialog->prompt = view->open_prompts.items[0];
    log_printer_end_line(dialog->logs);
    buffer_add_text(&dialog->out->text, dialog->rings ? "\a\n" : "\n");
    describe_prompt(dialog->out, view, dialog->prompt);
}

void dialog_update(struct dialog *dialog)
{
    dialog_take_event(dialog);
    if (dialog->asks_about_leaving || dialog->has_detached)
        return;
    if (dialog->prompt && dialog->prompt->closed_ms) {
        dialog_stop_listening(dialog);
        describe_decision(dialog->out, dialog->prompt);
        dialog->prompt = NULL;
        dialog->pause =
            loop_after(dialog->loop, PAUSE_BETWEEN_PROMPTS_MS, dialog_on_pause_over, dialog);
    }
    /* Reading the terminal from the background would stop this process. */
    if (dialog->pause || dialog->asker.is_asking || !terminal_can_ask())
        return;
    if (!dialog->prompt)
        dialog_show_next_prompt(dialog);
    if (dialog->prompt)
        dialog_listen(dialog, dialog->prompt->kind == PROMPT_GATE ? ASK_CHOICE : ASK_TEXT);
}

void dialog_draw(const struct dialog *dialog)
{
    const char *label = dialog->asks_about_leaving
                            ? "[c]ancel the run, [d]etach, or Enter to go on: "
                        : dialog->prompt->kind == PROMPT_GATE ? "Approve? [y]es, [n]o, [d]etach: "
                                                              : "Answer: ";
    asker_draw(&dialog->asker, dialog->out, label);
}
