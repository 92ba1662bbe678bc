/* The coding-agent kind: hands a task to a coding agent's own program. */
#include <string.h>

#include "../agent/conversation.h"
#include "../config_checks.h"
#include "../fallback.h"
#include "../process_fields.h"
#include "../results.h"
#include "job.h"
#include "weir/nodes/registry.h"
#include "weir/os/files.h"

enum { JUDGED_BYTES = 2000 };

#define GIT_SWITCH(name, text)                                                                     \
    {                                                                                              \
        .key = (name), .type = FIELD_BOOLEAN, .is_advanced = true, .help = (text)                  \
    }

static const struct field coding_agent_fields[] = {
    { .key = "cli",
      .type = FIELD_CHOICE,
      .choices = coding_program_names,
      .default_text = "claude-code",
      .help = "The coding agent." },
    { .key = "model",
      .alias = "model_id",
      .type = FIELD_TEMPLATE,
      .help = "By default the program's own choice." },
    { .key = "prompt",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .help = "The task, in place of the incoming messages." },
    { .key = "role",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .is_advanced = true,
      .help = "Standing instructions, put before the task." },
    PROGRAM_FIELDS,
    ENV_FIELD,
    { .key = "cwd",
      .alias = "workspace",
      .type = FIELD_TEMPLATE,
      .help = "The folder to work in, from the workflow's." },
    TIMEOUT_FIELD(NULL),
    { .key = "branch",
      .type = FIELD_TEMPLATE,
      .help = "Check this out first, creating it if it is new." },
    { .key = "base",
      .type = FIELD_TEMPLATE,
      .default_text = "develop",
      .help = "Where a new branch starts." },
    GIT_SWITCH("push", "Push the branch to origin after a success."),
    GIT_SWITCH("force_with_lease", "Let the push replace commits that were fetched."),
    { .key = "token",
      .type = FIELD_TEXT,
      .is_credential = true,
      .is_advanced = true,
      .help = "For origin over https, in place of git's own credentials." },
    GIT_SWITCH("require_nonempty_diff", "Fail unless the agent committed a change."),
    GIT_SWITCH("append_only", "Fail if it rewrote or dropped a commit."),
    GIT_SWITCH("ancestry_guard", "Fail if the branch lacks a commit of its remote."),
    GIT_SWITCH("git_state", "Also store the data's keys in the state."),
    FALLBACK_FIELD,
};

static const char *config_binary(const struct json *config, const struct coding_program *program)
{
    const char *given = json_get_text(config, "binary_path");
    return text_unless_blank(given, program->binary);
}

static void coding_agent_describe(const struct node *node, struct buffer *out)
{
    const char *branch = json_get_text(node->config, "branch");
    buffer_format(out, "%s%s%s", json_text(json_get(node->config, "cli"), ""), branch ? " on " : "",
                  branch ? branch : "");
}

static void coding_agent_validate(const struct node *node, struct problems *problems)
{
    static const char *const branch_keys[] = { "push", "ancestry_guard" };
    const struct json *config = node->config;
    for (size_t i = 0; i < COUNT_OF(branch_keys); i++)
        if (json_boolean(json_get(config, branch_keys[i]), false) && !json_get(config, "branch"))
            problems_add(problems, ERROR_INVALID, node_config_pos(node, branch_keys[i]),
                         "\"%s\" needs a \"branch\"", branch_keys[i]);
    if (json_boolean(json_get(config, "push"), false) &&
        !json_boolean(json_get(config, "auto_commits"), true))
        problems_add(problems, ERROR_INVALID, node_config_pos(node, "push"),
                     "with \"auto_commits: false\" there is nothing to push");
    fallback_validate(node, problems);
}

/* Whether any backend among these needs is a model, or a program that seems to be installed. */
static bool chain_has_backend(const struct workflow *workflow, const struct need_list *needs,
                              size_t first_need)
{
    bool has_backend = false;
    for (size_t i = first_need; i < needs->count && !has_backend; i++) {
        const struct need *need = &needs->items[i];
        if (need->type == NEED_PROGRAM && !text_equal(need->name, "git"))
            has_backend =
                !text_is_fixed(need->name) ||
                arena_adopt(needs->arena,
                            path_find_program(need->name, getenv("PATH"), workflow->folder), free);
        has_backend |= need->type == NEED_NETWORK;
    }
    return has_backend;
}

static void coding_agent_needs(const struct workflow *workflow, const struct node *node,
                               struct need_list *needs)
{
    const struct coding_program *program = coding_program_find(json_get_text(node->config, "cli"));
    need_add_at(needs, node, "cli",
                (struct need){ NEED_HOST_CODE, .name = program
                                                           ? config_binary(node->config, program)
                                                           : "a coding agent" });
    if (config_uses_git(node->config))
        need_add_at(needs, node, "branch", (struct need){ NEED_PROGRAM, .name = "git" });
    size_t first_need = needs->count;
    if (program)
        need_add_at(needs, node, "cli",
                    (struct need){ NEED_PROGRAM, .name = config_binary(node->config, program) });
    if (program && !program->reports_cost)
        need_add_at(needs, node, "cli", (struct need){ NEED_PRICE, .name = program->name });
    /* Each program may be logged in some other way. */
    for (size_t i = 0; program && program->key_variables[i]; i++)
        need_add_at(
            needs, node, "cli",
            (struct need){ NEED_VARIABLE, .name = program->key_variables[i], .is_optional = true });
    fallback_needs(workflow, node, first_need, needs);
    if (json_first(json_get(node->config, "fallback")) &&
        !chain_has_backend(workflow, needs, first_need))
        need_add_at(
            needs, node, "fallback",
            (struct need){
                NEED_UNSUPPORTED, .is_optional = true,
                .name = "neither this coding agent nor any of its fallbacks was found on PATH" });
}

void job_finish(struct job *job)
{
    struct task *task = job->task;
    struct task_result result = job->result;
    result_add_usage(&result, &job->transcript.usage);
    free(job->transcript.answer);
    free(job->transcript.error);
    jsonrpc_reader_free(&job->lines);
    arena_clear(&job->arena);
    free(job);
    task->host->finish(task, &result);
}

static void job_take_stdout(void *context, const char *bytes, size_t size)
{
    struct job *job = context;
    struct json *event;
    jsonrpc_reader_add(&job->lines, bytes, size);
    while (jsonrpc_reader_next(&job->lines, &event, NULL)) {
        if (json_type(event) == JSON_OBJECT)
            job->program->read(&job->transcript, event);
        json_free(event);
    }
}

/* Takes what did not come as whole lines: one indented object, or plain text. */
static void job_read_rest(struct job *job, const char *output)
{
    struct transcript *transcript = &job->transcript;
    bool may_be_plain =
        !job->program->read || json_boolean(json_get(job->task->config, "use_subscription"), false);
    if (job->program->read)
        job_take_stdout(job, "\n", 1);
    const char *object = strchr(output, '{');
    if (job->program->read && object && !transcript->answer && !transcript->error &&
        strchr(object, '\n') == object + 1) {
        const struct json *whole =
            json_in_arena(&job->arena, json_parse_reply(object, strlen(object), NULL));
        job->program->read(transcript, whole);
    }
    if (may_be_plain && !transcript->answer && !transcript->error)
        transcript->answer = text_trimmed(output);
}

static const char *text_tail(const char *text)
{
    return text ? text + strlen(text) - MIN_OF(strlen(text), JUDGED_BYTES) : "";
}

static enum fault job_fault(struct job *job, const char *output)
{
    const struct task_result *result = &job->result;
    if (result->timed_out)
        return FAULT_TIMEOUT;
    if (result->exit_code == NO_EXIT_CODE)
        return FAULT_UNAVAILABLE;
    /* A stream of events quotes the user's files, whose words must not count. */
    const char *own_words = job->transcript.error ? job->transcript.error
                            : *output == '{'      ? ""
                                                  : text_tail(output);
    return fault_of_text(
        arena_format(&job->arena, "%s\n%s", own_words, text_tail(result->error_output)));
}

static void job_program_done(void *context, struct task_result *result)
{
    struct job *job = context;
    struct transcript *transcript = &job->transcript;
    struct message_list printed = result->outputs;
    const char *output = printed.count ? payload_bytes(printed.items[0].body, NULL, NULL) : NULL;
    job->result = *result;
    result = &job->result;
    result->outputs = (struct message_list){ 0 };
    output = output ? output : "";
    job_read_rest(job, output);
    if (transcript->error && !result->timed_out) {
        free(result->error);
        result->error = NULL;
        result_fail_with(result, "%s: %s", job->program->name, transcript->error);
    } else if (!transcript->answer || job->is_cancelled) {
        result_fail_with(result, "%s ended without a result", job->program->name);
    }
    const char *unread = *output == '{' ? "" : output;
    message_list_add_text(&result->outputs, transcript->answer ? transcript->answer : unread,
                          ROLE_ASSISTANT);
    if (result->failed)
        result_set_fault(result, job_fault(job, output));
    message_list_free(&printed);
    if (result->failed)
        job_finish(job);
    else
        repository_conclude(job, job_finish);
}

static void job_run_program(struct job *job)
{
    struct task *task = job->task;
    struct text_list argv = { 0 };
    text_list_add(&argv, config_binary(task->config, job->program));
    job->program->add_arguments(&argv, task->config);
    json_list_texts(&argv, json_get(task->config, "extra_args"));
    struct json *env = json_in_arena(&job->arena, json_new_object());
    if (json_boolean(json_get(task->config, "use_subscription"), false))
        json_set_text(env, job->program->key_variables[0], "");
    struct message_list input = { 0 };
    message_list_add_text(&input, job->request, ROLE_USER);
    struct task_process process = {
        .argv = (const char *const *)argv.items,
        .env = env,
        .stdin_messages = &input,
        .is_quiet = job->program->read,
        .on_stdout = job->program->read ? job_take_stdout : NULL,
    };
    task->host->run_process(task, &process, job_program_done, job);
    message_list_free(&input);
    text_list_free(&argv);
}

static void coding_agent_start(struct task *task)
{
    if (task_has_fallback(task)) {
        fallback_start(task, &coding_agent_kind);
        return;
    }
    struct error error = { 0 };
    struct job *job = task->work = NEW(struct job);
    *job = (struct job){
        .task = task,
        .program = coding_program_find(json_get_text(task->config, "cli")),
        .result = TASK_RESULT_EMPTY,
        .transcript.task = task,
    };
    job->request = arena_adopt(&job->arena, task_request_text(task, &error), free);
    if (text_is_blank(job->request))
        error_set(&error, ERROR_INVALID, "there is no task: give a \"prompt\" or an input");
    if (text_starts_with(json_text(json_get(task->config, "model"), ""), "-"))
        error_set(&error, ERROR_INVALID, "a model's name cannot start with \"-\"");
    if (error.code) {
        result_fail_with(&job->result, "%s", error.message);
        job->result.is_final = true;
        job_finish(job);
    } else {
        repository_prepare(job, job_run_program);
    }
    error_clear(&error);
}

static void coding_agent_cancel(struct task *task)
{
    if (task_has_fallback(task)) {
        fallback_cancel(task);
        return;
    }
    ((struct job *)task->work)->is_cancelled = true;
    task_cancel_parts(task);
}

const struct node_kind coding_agent_kind = {
    .name = "coding-agent",
    .summary = "Hand a task to Claude Code, Codex, Gemini CLI or aider.",
    .fields = coding_agent_fields,
    .field_count = COUNT_OF(coding_agent_fields),
    .takes_job_slot = true,
    .describe = coding_agent_describe,
    .validate = coding_agent_validate,
    .needs = coding_agent_needs,
    .start = coding_agent_start,
    .cancel = coding_agent_cancel,
};
