/* The run_code tool, set by the SANDBOX_* variables. */
#include <unistd.h>

#include "server.h"
#include "weir/model/config.h"
#include "weir/nodes/registry.h"
#include "weir/services/sandbox.h"

struct run_code {
    struct sandbox *sandbox;
    struct sandbox_job job;
    struct text_list fields;
    bool has_default_fields;
};

static const struct {
    const char *variable, *key;
} settings[] = {
    { "SANDBOX_URL", "sandbox_url" },           { "SANDBOX_LANGUAGE", "language" },
    { "SANDBOX_VERSION", "version" },           { "SANDBOX_RUN_TIMEOUT", "run_timeout" },
    { "SANDBOX_RUN_CPU_TIME", "run_cpu_time" },
};

static void reply_with_outcome(void *context, struct sandbox_outcome outcome)
{
    struct served_call *call = context;
    const struct run_code *tool = call->tool->context;
    const char *message = json_get_text(outcome.result, "message");
    if (json_integer(json_get(outcome.result, "exit_code"), 0) == SANDBOX_EXIT_BLANK) {
        json_set_text(outcome.result, "stderr", "No code provided");
        json_set_text(outcome.result, "message", "No code provided");
        message = NULL;
    }
    if (outcome.could_not_run) {
        served_call_fail(call, message);
    } else {
        struct json *reply = json_new_object();
        VECTOR_EACH (field, &tool->fields)
            json_set(reply, *field, json_copy(json_get(outcome.result, *field)));
        /* Otherwise a timeout would be a bare -1, which tells a model nothing. */
        if (tool->has_default_fields && message && !text_starts_with(message, "Exited with"))
            json_set_text(reply, "message", message);
        served_call_reply(call, reply, false);
    }
    json_free(outcome.result);
}

static void run_code_start(struct served_call *call)
{
    const struct run_code *tool = call->tool->context;
    struct sandbox_job job = tool->job;
    job.code = json_get_text(call->arguments, "code");
    job.on_done = reply_with_outcome;
    job.context = call;
    if (job.code)
        call->work = sandbox_submit(tool->sandbox, &job);
    else
        served_call_fail(call, "The argument \"code\" is required, as a string.");
}

static void run_code_cancel(struct served_call *call)
{
    sandbox_cancel(call->work);
}

static void run_code_free(void *context)
{
    struct run_code *tool = context;
    sandbox_free(tool->sandbox);
    text_list_free(&tool->fields);
}

static bool read_job(struct run_code *tool, struct arena *arena, struct error *error)
{
    struct field_table table = FIELDS_OF(&code_sandbox_kind);
    struct json *config = json_in_arena(arena, json_new_object());
    json_set_text(config, "language", "python");
    for (size_t i = 0; i < COUNT_OF(settings) && !error->code; i++) {
        const char *text = text_unless_blank(getenv(settings[i].variable), NULL);
        struct error fault = { 0 };
        if (text)
            json_set(config, settings[i].key,
                     config_read_text(field_find(table, settings[i].key), text, &fault));
        if (fault.code)
            error_set(error, fault.code, "%s: %s", settings[i].variable, fault.message);
        error_clear(&fault);
    }
    config_add_defaults(table, config);
    tool->job = sandbox_job_of_config(arena, config);
    tool->job.most_at_once = (int)sysconf(_SC_NPROCESSORS_ONLN);
    return !error->code &&
           (sandbox_check_address(&tool->job, NULL) ||
            error_set(error, ERROR_INVALID, "SANDBOX_URL must begin with http:// or https://"));
}

static bool refuse_field(const char *field, struct error *error)
{
    struct buffer known = { 0 };
    for (const char *const *key = sandbox_result_keys; *key; key++)
        buffer_format(&known, "%s%s", known.size ? ", " : "", *key);
    error_set(error, ERROR_INVALID, "SANDBOX_RESULT_FIELDS: no field \"%s\"; choose from %s", field,
              known.bytes);
    buffer_free(&known);
    return false;
}

static bool read_fields(struct run_code *tool, struct error *error)
{
    const char *chosen = text_unless_blank(getenv("SANDBOX_RESULT_FIELDS"), NULL);
    struct text_list parts = { 0 };
    tool->has_default_fields = !chosen;
    text_list_split(&parts, chosen ? chosen : "stdout,stderr,exit_code", ',');
    VECTOR_EACH (part, &parts)
        if (!text_is_blank(*part))
            text_list_give(&tool->fields, text_trimmed(*part));
    text_list_free(&parts);
    VECTOR_EACH (field, &tool->fields)
        if (text_index_in(*field, sandbox_result_keys) < 0)
            return refuse_field(*field, error);
    return tool->fields.count || refuse_field("", error);
}

bool run_code_tool_add(struct served_tools *tools, struct arena *arena, struct loop *loop,
                       struct error *error)
{
    struct run_code *tool = arena_adopt(arena, ARENA_NEW(arena, struct run_code), run_code_free);
    tool->sandbox = sandbox_new(loop);
    if (!read_job(tool, arena, error) || !read_fields(tool, error))
        return false;
    const char *description = arena_format(
        arena,
        "Run a %s program in a sandbox with no network. Calls share nothing, so print what you "
        "want to see. Returns JSON with %s.",
        tool->job.language, (char *)arena_adopt(arena, text_list_join(&tool->fields, ", "), free));
    struct json *listing = json_in_arena(
        arena, listing_new("run_code",
                           text_unless_blank(getenv("SANDBOX_TOOL_DESCRIPTION"), description)));
    listing_add_property(listing, "code", "string", "The whole program.", true);
    VECTOR_PUSH(tools, (struct served_tool){ listing, tool, run_code_start, run_code_cancel });
    return true;
}
