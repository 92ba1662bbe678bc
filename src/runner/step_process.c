#include "step_process.h"

#include <unistd.h>

#include "capture.h"
#include "feed.h"
#include "step_env.h"
#include "step_files.h"
#include "weir/base/recode.h"
#include "weir/services/process_result.h"

#define KEPT_STDERR_SIZE ((size_t)64 * 1024)

struct step_process {
    struct part *part;
    struct launched *process;
    struct feed feed;
    struct capture output;
    /* The end of stderr is kept cut, so that dropping its start cannot lay half a secret bare. */
    struct mask_stream stderr_cut;
    struct buffer stderr_tail;
    struct recoder *recoders[STDERR_FILENO + 1];
    void (*on_stdout)(void *context, const char *bytes, size_t size);
    struct error error; /* Why it was not started, or was stopped. */
    int64_t timeout_ms;
    bool is_quiet;
};

static void step_keep_stderr(struct step_process *step, const char *bytes, size_t size)
{
    const char *cut = mask_stream_add(&step->stderr_cut, bytes, &size);
    buffer_add(&step->stderr_tail, cut, size);
    if (step->stderr_tail.size > 2 * KEPT_STDERR_SIZE)
        buffer_splice(&step->stderr_tail, 0, step->stderr_tail.size - KEPT_STDERR_SIZE, "", 0);
}

static char *step_take_stderr(struct step_process *step)
{
    size_t size;
    const char *rest = mask_stream_flush(&step->stderr_cut, &size);
    struct buffer *tail = &step->stderr_tail, clear = { 0 }, text = { 0 };
    buffer_add(tail, rest, size);
    size = MIN_OF(tail->size, KEPT_STDERR_SIZE);
    mask_apply(step->stderr_cut.mask, MASK_RESTORE, &clear, buffer_text(tail) + tail->size - size,
               size);
    utf8_repair(&text, buffer_text(&clear), clear.size);
    buffer_free(&clear);
    return buffer_take(&text);
}

static void step_on_output(void *context, int stream, const char *bytes, size_t size)
{
    struct step_process *step = context;
    struct task *task = &step->part->owner->task;
    bytes = recoder_add(step->recoders[stream], bytes, &size);
    if (stream == STDERR_FILENO) {
        task->host->log(task, LOG_STDERR, bytes, size);
        step_keep_stderr(step, bytes, size);
        return;
    }
    if (step->is_quiet)
        capture_add(&step->output, bytes, size);
    else
        hosted_take_stdout(step->part->owner, &step->output, bytes, size);
    if (step->output.error.code)
        launched_cancel(step->process);
    if (step->on_stdout && !step->part->owner->is_finished)
        step->on_stdout(step->part->context, bytes, size);
}

/* The next piece of stdin; NULL on failure. */
static const char *step_read_input(struct step_process *step, size_t *size)
{
    if (!feed_read(&step->feed, &step->error)) {
        executor_check_disk(step->part->owner->executor, &step->error);
        return NULL;
    }
    *size = step->feed.piece.size;
    return recoder_add(step->recoders[STDIN_FILENO], buffer_text(&step->feed.piece), size);
}

static void step_feed(void *context, int stream UNUSED)
{
    struct step_process *step = context;
    size_t size = 0;
    const char *bytes = step_read_input(step, &size);
    /* Closing stdin early would pass half an input off as the whole. */
    if (!bytes)
        launched_cancel(step->process);
    else if (launched_write(step->process, bytes, size) && feed_is_over(&step->feed))
        launched_close_input(step->process);
}

static void step_end(struct step_process *step, struct task_result *result)
{
    if (step->error.code)
        result_fail(result, &step->error);
    capture_finish(&step->output, result);
    result->error_output = step_take_stderr(step);
    part_end(step->part, result);
    feed_free(&step->feed);
    mask_stream_free(&step->stderr_cut);
    buffer_free(&step->stderr_tail);
    for (size_t i = 0; i < COUNT_OF(step->recoders); i++)
        recoder_free(step->recoders[i]);
    free(step);
}

static void step_on_exit(void *context, const struct process_exit *exit)
{
    struct step_process *step = context;
    struct task_result result = TASK_RESULT_EMPTY;
    process_result_fill(&result, exit, step->timeout_ms);
    step_end(step, &result);
}

static void step_cancel(struct part *part)
{
    launched_cancel(((struct step_process *)part->work)->process);
}

static void step_add_messages(struct step_process *step, const struct task *task,
                              const struct message_list *given)
{
    if (!given && task->item) {
        char *printed = json_print_bare(task->item, JSON_COMPACT);
        message_list_add_text(&step->feed.messages, printed, ROLE_USER);
        free(printed);
        return;
    }
    const struct message_list *messages = given ? given : &task->inputs;
    VECTOR_EACH (message, messages)
        message_list_add(&step->feed.messages, *message);
}

static void step_add_recoders(struct step_process *step, const char *encoding)
{
    if (!encoding)
        return;
    step->recoders[STDOUT_FILENO] = recoder_new(encoding, NULL, &step->error);
    step->recoders[STDERR_FILENO] = recoder_new(encoding, NULL, &step->error);
    step->recoders[STDIN_FILENO] = recoder_new(NULL, encoding, &step->error);
}

static void arguments_add_all(struct text_list *argv, const char *const *arguments)
{
    for (; arguments && *arguments; arguments++)
        text_list_add(argv, *arguments);
}

static void step_build_command(struct step_process *step, const struct task_process *wanted,
                               struct text_list *argv)
{
    arguments_add_all(argv, wanted->argv);
    const char *script = wanted->script ? step_files_script(step->part->owner, wanted->script,
                                                            wanted->script_path, &step->error)
                                        : NULL;
    if (script)
        text_list_add(argv, script);
    arguments_add_all(argv, wanted->script_arguments);
}

static void step_launch(struct step_process *step, const struct task_process *wanted,
                        const struct text_list *argv, struct text_list *env)
{
    struct hosted_task *hosted = step->part->owner;
    struct process_stream input = { .type = step->feed.messages.count ? PROCESS_INPUT
                                                                      : PROCESS_UNUSED };
    if (input.type == PROCESS_INPUT && !(input.bytes = step_read_input(step, &input.size)))
        return;
    char *folder = step_folder(hosted->task.workflow, hosted->task.config, wanted->default_folder);
    text_list_give(env, text_format("PWD=%s", folder));
    struct process_options options = {
        .argv = (const char *const *)argv->items,
        .env = (const char *const *)env->items,
        .folder = folder,
        .streams = { input, { .type = PROCESS_OUTPUT }, { .type = PROCESS_OUTPUT } },
        .timeout_ms = step->timeout_ms,
        .watchdog = hosted->task.watchdog,
        .gathers_floods = true,
        .on_output = step_on_output,
        .on_drained = step_feed,
        .on_exit = step_on_exit,
        .context = step,
    };
    step->process = launched_start(hosted->task.loop, &hosted->placement, &options, &step->error);
    if (step->error.code == ERROR_NOT_FOUND && wanted->missing_text) {
        error_clear(&step->error);
        error_set(&step->error, ERROR_NOT_FOUND, "%s", wanted->missing_text);
    }
    free(folder);
}

void step_process_run(struct task *task, const struct task_process *wanted, task_done_fn *done,
                      void *context)
{
    struct executor *executor = task_hosted(task)->executor;
    struct step_process *step = NEW(struct step_process);
    *step = (struct step_process){
        .part = part_new(task, done, context),
        .feed.restore = { .mask = &executor->setup.mask, .mode = MASK_RESTORE },
        .output.executor = executor,
        .stderr_cut = { .mask = &executor->setup.mask, .mode = MASK_CUT },
        .on_stdout = wanted->on_stdout,
        .timeout_ms = wanted->timeout_ms > 0
                          ? wanted->timeout_ms
                          : json_integer(json_get(task->config, "timeout_seconds"), 0),
        .is_quiet = wanted->is_quiet,
    };
    step->part->work = step;
    step->part->cancel = step_cancel;
    step_add_messages(step, task, wanted->stdin_messages);
    step_add_recoders(step, wanted->encoding);

    struct text_list argv = { 0 }, env = { 0 };
    step_build_command(step, wanted, &argv);
    step_env_build(step->part->owner, wanted->env, &env, &step->error);
    if (!step->error.code)
        step_launch(step, wanted, &argv, &env);
    if (!step->process)
        step_end(step, &TASK_RESULT_EMPTY);
    else if (feed_is_over(&step->feed))
        launched_close_input(step->process);
    text_list_free(&argv);
    text_list_free(&env);
}
