#include "follow.h"

#include "describe.h"
#include "dialog.h"
#include "weir/os/clock.h"
#include "weir/store/watch.h"

enum {
    TICK_MS = 100,
    /* How long a request may lie without an executor while one is being started for it. */
    HANDOVER_MS = 300,
    TAKE_UP_MS = 1000,
};

struct follower {
    struct run_view *view;
    const struct follow_options *options;
    struct loop *loop;
    struct log_printer *logs;
    struct dialog *dialog;
    bool has_live_line, has_more_logs;
    int64_t deadline_ms; /* When to stop waiting for a request to be taken up; 0: never. */
};

static void on_change(void *context UNUSED)
{
    /* Ending the loop's turn is all that it takes. */
}

static bool follower_gives_up_on_requests(struct follower *follower)
{
    bool has_executor = follower->view->has_executor;
    if (has_executor && follower->options->until != UNTIL_TAKEN_UP)
        follower->deadline_ms = 0;
    else if (!follower->deadline_ms)
        follower->deadline_ms = clock_steady_ms() + (has_executor ? TAKE_UP_MS : HANDOVER_MS);
    return follower->deadline_ms && clock_steady_ms() >= follower->deadline_ms;
}

static bool follower_has_arrived(struct follower *follower)
{
    const struct run_view *view = follower->view;
    enum run_status status = view->header.status;
    if (view->has_requests)
        return follower_gives_up_on_requests(follower);
    follower->deadline_ms = 0;
    switch (follower->options->until) {
    case UNTIL_TAKEN_UP:
        return true;
    case UNTIL_CLEAR:
        return run_status_is_final(status) ? !view->has_executor : status != RUN_RUNNING;
    case UNTIL_STOPPED:
        return status != RUN_RUNNING && status != RUN_WAITING;
    default:
        return status != RUN_RUNNING;
    }
}

static void follower_erase_live_line(struct follower *follower)
{
    if (follower->has_live_line)
        print_erase_line(follower->options->out);
    follower->has_live_line = false;
}

static bool follower_shows_progress(const struct follower *follower)
{
    return follower->options->shows_progress && follower->view->header.status == RUN_RUNNING &&
           !dialog_is_asking(follower->dialog) && !log_printer_is_mid_line(follower->logs);
}

static void follower_draw(struct follower *follower, bool has_arrived)
{
    struct printer *out = follower->options->out;
    follower_erase_live_line(follower);
    if (follower->logs) {
        bool whole_lines = follower->options->logs->as_json || dialog_is_asking(follower->dialog);
        follower->has_more_logs = log_printer_print(follower->logs, whole_lines && !has_arrived);
    }
    /* A prompt comes after the log that led to it. */
    if (follower->dialog && !follower->has_more_logs)
        dialog_update(follower->dialog);
    if (dialog_is_asking(follower->dialog)) {
        dialog_draw(follower->dialog);
        follower->has_live_line = true;
    } else if (follower_shows_progress(follower)) {
        describe_progress(out, follower->view, printer_columns(out) - 1);
        buffer_add_byte(&out->text, '\r');
        follower->has_live_line = true;
    }
    printer_flush(out);
}

static bool follower_look(struct follower *follower, bool *has_arrived, struct error *error)
{
    if (follower->logs)
        log_printer_look(follower->logs);
    if (!run_view_refresh(follower->view, error))
        return false;
    *has_arrived = follower_has_arrived(follower);
    if (*has_arrived && follower->logs)
        log_printer_look(follower->logs);
    return true;
}

static enum follow_end follower_run(struct follower *follower, struct error *error)
{
    struct printer *out = follower->options->out;
    for (bool has_arrived; follower_look(follower, &has_arrived, error);) {
        if (out)
            follower_draw(follower, has_arrived);
        if ((has_arrived && !follower->has_more_logs) || ferror(stdout))
            return FOLLOW_ARRIVED;
        if (dialog_has_detached(follower->dialog))
            return FOLLOW_DETACHED;
        bool ticks = follower_shows_progress(follower) || follower->deadline_ms;
        loop_turn(follower->loop, follower->has_more_logs ? 0 : ticks ? TICK_MS : -1);
    }
    return FOLLOW_FAILED;
}

enum follow_end follow_run(struct run_view *view, const struct follow_options *options,
                           struct error *error)
{
    struct follower follower = { .view = view, .options = options, .loop = loop_new() };
    if (options->logs)
        follower.logs = log_printer_new(options->out, view, options->logs);
    if (options->asks)
        follower.dialog = dialog_new(follower.loop, view, options->out, follower.logs);
    struct store_watch *watch =
        store_watch_run(follower.loop, view->header.id.text, on_change, NULL, error);
    enum follow_end end = watch ? follower_run(&follower, error) : FOLLOW_FAILED;
    if (options->out) {
        follower_erase_live_line(&follower);
        log_printer_end_line(follower.logs);
        printer_flush(options->out);
    }
    store_watch_free(watch);
    dialog_free(follower.dialog);
    log_printer_free(follower.logs);
    loop_free(follower.loop);
    return end;
}
