/* The tools for asking the person, waiting and telling the time. */
#include <time.h>

#include "tool.h"

enum { LONGEST_WAIT_SECONDS = 24 * 60 * 60 };

static void call_user(struct tool_call *call)
{
    call->awaits_host = true;
    call->task->host->ask(call->task, argument_text(call, "instruction"), tool_finish_with_output,
                          call);
}

static void wait_over(void *context)
{
    struct tool_call *call = context;
    call->timer = NULL;
    tool_finish(call, json_new_text("Done waiting."));
}

static void wait_start(struct tool_call *call)
{
    double seconds = json_double(json_get(call->arguments, "seconds"), 0);
    call->timer =
        loop_after(call->task->loop, (int64_t)(CLAMP(seconds, 0, LONGEST_WAIT_SECONDS) * 1000),
                   wait_over, call);
}

static struct json *get_current_time(struct tool_call *call UNUSED)
{
    time_t now = time(NULL);
    struct tm local;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", localtime_r(&now, &local));
    return json_new_text(text);
}

const struct builtin_tool user_tools[] = {
    {
        .name = "call_user",
        .description = "Ask the person who runs this workflow, and get their reply.",
        .parameters = PARAMETERS(REQUIRED("instruction", FIELD_NAME, "What to ask.")),
        .start = call_user,
    },
    { 0 },
};

const struct builtin_tool utility_tools[] = {
    {
        .name = "wait",
        .description = "Do nothing for a while.",
        .parameters = PARAMETERS(REQUIRED("seconds", FIELD_NUMBER, "How long.")),
        .start = wait_start,
    },
    {
        .name = "get_current_time",
        .description = "The local date and time.",
        .parameters = NO_PARAMETERS,
        .run = get_current_time,
    },
    { 0 },
};
