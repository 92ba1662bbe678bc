#include "programs.h"

#include <string.h>

#include "../results.h"

static void arguments_add_model(struct text_list *argv, const char *flag, const struct json *config)
{
    if (text_is_blank(json_get_text(config, "model")))
        return;
    text_list_add(argv, flag);
    text_list_add(argv, json_get_text(config, "model"));
}

static void transcript_show(struct transcript *transcript, const char *text)
{
    struct task *task = transcript->task;
    if (text_is_blank(text))
        return;
    task->host->log(task, LOG_STDOUT, text, strlen(text));
    if (!text_ends_with(text, "\n"))
        task->host->log(task, LOG_STDOUT, "\n", 1);
}

/* The first of the NULL-ended paths that holds something. */
static const struct json *first_of(const struct json *object, const char *const *paths)
{
    for (; *paths; paths++) {
        const struct json *value = json_get_path(object, *paths);
        if (json_type(value) == JSON_NUMBER || *json_text(value, ""))
            return value;
    }
    return NULL;
}

#define FIRST_OF(object, ...) first_of(object, (const char *const[]){ __VA_ARGS__, NULL })

static int64_t token_count(const struct json *value)
{
    return CLAMP(json_integer(value, 0), 0, INT32_MAX);
}

static void transcript_add_usage(struct transcript *transcript, const struct json *usage)
{
    transcript->usage.input_tokens +=
        token_count(FIRST_OF(usage, "input_tokens", "prompt_tokens", "prompt_token_count",
                             "promptTokenCount", "prompt")) +
        token_count(json_get(usage, "cache_creation_input_tokens")) +
        token_count(json_get(usage, "cache_read_input_tokens"));
    transcript->usage.output_tokens +=
        token_count(FIRST_OF(usage, "output_tokens", "completion_tokens", "candidates_token_count",
                             "candidatesTokenCount", "candidates"));
}

static void transcript_take_answer(struct transcript *transcript, const struct json *answer)
{
    if (json_type(answer) != JSON_TEXT)
        return;
    text_assign(&transcript->answer, json_text(answer, NULL));
    transcript_show(transcript, transcript->answer);
}

static void claude_add_arguments(struct text_list *argv, const struct json *config)
{
    text_list_split(argv, "--print --output-format stream-json --verbose", ' ');
    arguments_add_model(argv, "--model", config);
}

static void claude_read(struct transcript *transcript, const struct json *event)
{
    const char *type = json_get_text(event, "type");
    JSON_EACH (block,
               text_equal(type, "assistant") ? json_get_path(event, "message.content") : NULL) {
        const struct json *subject =
            FIRST_OF(block, "input.command", "input.file_path", "input.pattern");
        transcript_show(transcript, json_get_text(block, "text"));
        if (json_get_text(block, "name"))
            task_note(transcript->task, "→ %s %s", json_get_text(block, "name"),
                      json_text(subject, ""));
    }
    if (!text_equal(type, "result"))
        return;
    transcript_add_usage(transcript, json_get(event, "usage"));
    transcript->usage.cost_usd = MAX_OF(json_double(json_get(event, "total_cost_usd"), 0), 0);
    if (json_boolean(json_get(event, "is_error"), false))
        text_assign(&transcript->error, json_text(FIRST_OF(event, "result", "errors.0", "subtype"),
                                                  "it reported an error"));
    else
        text_assign(&transcript->answer, json_text(json_get(event, "result"), ""));
}

static void codex_add_arguments(struct text_list *argv, const struct json *config)
{
    text_list_split(argv, "exec --json", ' ');
    arguments_add_model(argv, "--model", config);
}

/* Codex prints a line for each event; older builds and wrappers print one object. */
static void codex_read(struct transcript *transcript, const struct json *event)
{
    const char *type = json_get_text(event, "type");
    const struct json *item = json_get(event, "item");
    transcript_add_usage(transcript, json_get(event, "usage"));
    if (text_equal(type, "item.started") && json_get_text(item, "command")) {
        task_note(transcript->task, "→ %s", json_get_text(item, "command"));
    } else if (text_equal(type, "item.completed") &&
               text_equal(json_get_text(item, "type"), "agent_message")) {
        transcript_take_answer(transcript, json_get(item, "text"));
    } else if (text_equal(type, "turn.failed") || text_equal(type, "error")) {
        text_assign(&transcript->error,
                    json_text(FIRST_OF(event, "error.message", "message"), type));
    } else if (text_equal(type, "turn.completed")) {
        /* An earlier error was a reconnect that worked. */
        text_assign(&transcript->error, NULL);
        if (!transcript->answer)
            transcript->answer = text_copy("");
    } else {
        transcript_take_answer(
            transcript, FIRST_OF(event, "output_text", "result", "response", "text", "output"));
    }
}

static void gemini_add_arguments(struct text_list *argv, const struct json *config)
{
    const char *budget = json_digits(json_get(config, "thinking_budget"));
    arguments_add_model(argv, "-m", config);
    text_list_split(argv, "-o json", ' ');
    if (budget) {
        text_list_add(argv, "--thinking-budget");
        text_list_add(argv, budget);
    }
}

static void gemini_read(struct transcript *transcript, const struct json *event)
{
    const struct json *answer = FIRST_OF(event, "response", "text", "result", "output");
    const struct json *usage = json_get(event, "usage_metadata");
    transcript_take_answer(transcript, answer ? answer : json_get(event, "response"));
    transcript_add_usage(transcript, usage ? usage : json_get(event, "usage"));
    JSON_EACH (model, json_get_path(event, "stats.models"))
        transcript_add_usage(transcript, json_get(model, "tokens"));
    text_assign(&transcript->error, json_text(FIRST_OF(event, "error.message", "error"), NULL));
}

static void aider_add_arguments(struct text_list *argv, const struct json *config)
{
    text_list_split(argv, "--message-file /dev/stdin", ' ');
    arguments_add_model(argv, "--model", config);
    text_list_split(argv,
                    "--yes-always --chat-history-file /dev/null --input-history-file /dev/null "
                    "--no-pretty --no-stream --no-fancy-input --no-check-update "
                    "--no-show-model-warnings --no-gitignore --no-dirty-commits "
                    "--no-suggest-shell-commands --no-auto-test --no-auto-lint --no-analytics",
                    ' ');
    if (!json_boolean(json_get(config, "auto_commits"), true))
        text_list_add(argv, "--no-auto-commits");
}

static const struct coding_program programs[] = {
    { "claude-code", "claude", { "ANTHROPIC_API_KEY" }, claude_add_arguments, claude_read, true },
    { "codex",
      "codex",
      { "OPENAI_API_KEY", "CODEX_API_KEY" },
      codex_add_arguments,
      codex_read,
      false },
    { "gemini-cli",
      "gemini",
      { "GEMINI_API_KEY", "GOOGLE_API_KEY" },
      gemini_add_arguments,
      gemini_read,
      false },
    { "aider",
      "aider",
      { "OPENAI_API_KEY", "ANTHROPIC_API_KEY" },
      aider_add_arguments,
      NULL,
      false },
};

const char *const coding_program_names[] = { "claude-code", "codex", "gemini-cli", "aider", NULL };

const struct coding_program *coding_program_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (text_equal(programs[i].name, name))
            return &programs[i];
    return NULL;
}
