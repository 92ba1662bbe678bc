#include "announcements.h"

#include <unistd.h>

#include "secrets.h"
#include "weir/os/clock.h"
#include "weir/os/process.h"
#include "weir/store/requests.h"

#define LONGEST_ANNOUNCED_TEXT 8192
#define ANNOUNCEMENT_PATIENCE_MS 10000

struct announcement {
    struct executor *executor;
    struct process *process;
    struct task_id task;
    struct buffer said;
};

static void announcement_on_output(void *context, int stream UNUSED, const char *bytes, size_t size)
{
    struct announcement *announcement = context;
    if (announcement->said.size < LONGEST_ANNOUNCED_TEXT)
        buffer_add(&announcement->said, bytes, size);
}

static void announcement_free(struct announcement *announcement)
{
    VECTOR_REMOVE_VALUE(&announcement->executor->announcements, announcement);
    buffer_free(&announcement->said);
    free(announcement);
}

static void announcement_on_exit(void *context, const struct process_exit *exit)
{
    struct announcement *announcement = context;
    char *said = text_trimmed(buffer_text(&announcement->said));
    if (exit->code && !exit->timed_out)
        executor_note(announcement->executor, announcement->task,
                      "on_prompt exited with code %d%s%s", exit->code, *said ? ": " : "", said);
    free(said);
    announcement_free(announcement);
}

/* The command is the user's, so it gets the user's environment and none of the workflow's. */
static void announcement_add_env(struct text_list *env, struct executor *executor,
                                 const struct record *record)
{
    char *text = text_masked(&executor->setup.mask, MASK_HIDE,
                             json_text(json_get(record->detail, "text"), ""));
    for (char **line = environ; *line; line++)
        if (!text_starts_with(*line, "WEIR_") || text_starts_with(*line, "WEIR_HOME="))
            text_list_add(env, *line);
    text_list_give(env, text_format("WEIR_RUN_ID=%s", executor->id.text));
    text_list_give(env, text_format("WEIR_WORKFLOW=%s", executor->setup.workflow->name));
    text_list_give(env,
                   text_format("WEIR_NODE=%s", json_text(json_get(record->detail, "node"), "")));
    text_list_give(env, text_format("WEIR_PROMPT_ID=p%d", record->subject));
    text_list_give(env, text_format("WEIR_PROMPT_KIND=%s", prompt_kind_name(record->status)));
    text_list_give(env, text_format("WEIR_PROMPT_TEXT=%.*s", LONGEST_ANNOUNCED_TEXT, text));
    free(text);
}

static void announcement_start(struct executor *executor, const struct record *record)
{
    const char *command = json_get_text(executor->setup.settings, "on_prompt");
    if (text_is_blank(command))
        return;
    struct announcement *announcement = NEW(struct announcement);
    *announcement = (struct announcement){ .executor = executor, .task = record->task };
    VECTOR_PUSH(&executor->announcements, announcement);
    struct text_list env = { 0 };
    struct error error = { 0 };
    announcement_add_env(&env, executor, record);
    struct process_options options = {
        .argv = (const char *const[]){ "/bin/sh", "-c", command, NULL },
        .env = (const char *const *)env.items,
        .streams[STDERR_FILENO].type = PROCESS_OUTPUT,
        .watchdog = executor->watchdog,
        .on_output = announcement_on_output,
        .on_exit = announcement_on_exit,
        .context = announcement,
    };
    announcement->process = process_start(executor->loop, &options, &error);
    if (!announcement->process) {
        executor_note(executor, record->task, "on_prompt: %s", error.message);
        announcement_free(announcement);
    }
    error_clear(&error);
    text_list_free(&env);
}

void announcements_start(struct executor *executor)
{
    VECTOR_EACH (record, &executor->output.records)
        if (record->type == RECORD_PROMPT_OPENED)
            announcement_start(executor, record);
}

void announcements_end(struct executor *executor)
{
    int64_t end_ms = clock_steady_ms() + ANNOUNCEMENT_PATIENCE_MS;
    while (executor->announcements.count && clock_steady_ms() < end_ms)
        loop_turn(executor->loop, (int)MAX_OF(end_ms - clock_steady_ms(), 0));
    while (executor->announcements.count) {
        process_destroy(executor->announcements.items[0]->process);
        announcement_free(executor->announcements.items[0]);
    }
    VECTOR_FREE(&executor->announcements);
}
