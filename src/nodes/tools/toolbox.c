#include "toolbox.h"

#include <string.h>

#include "../mcp_server.h"
#include "../results.h"
#include "node_tool.h"
#include "tooling.h"
#include "weir/model/config.h"

/* More would not fit any model's context. */
#define LONGEST_RESULT MEGABYTE
enum { DESCRIBE_TIMEOUT_MS = 120000 };

struct tool {
    const struct wish *wish;
    const char *own_name; /* Without the prefix. */
    const char *file;     /* Of a user's function. */
};

struct toolbox {
    struct tool_call call; /* First, so that a call leads to its toolbox. */
    struct arena arena;
    struct wishes wishes;
    size_t next_wish;
    const char *described_file;
    struct map tools;
    struct json *definitions;
    const char *called_name; /* NULL while opening. */
    struct json *result;
    struct task_result spent;
    bool is_finished;
    toolbox_done_fn *done; /* NULL unless something is under way. */
    void *context;
};

static struct toolbox *toolbox_of(struct tool_call *call)
{
    return (struct toolbox *)call;
}

struct toolbox *toolbox_new(struct task *task, void *context)
{
    struct toolbox *toolbox = NEW(struct toolbox);
    toolbox->call.task = task;
    toolbox->definitions = json_in_arena(&toolbox->arena, json_new_array());
    toolbox->context = context;
    return toolbox;
}

void toolbox_free(struct toolbox *toolbox)
{
    VECTOR_FREE(&toolbox->wishes);
    map_free(&toolbox->tools, NULL);
    arena_clear(&toolbox->arena);
    free(toolbox);
}

const struct json *toolbox_definitions(const struct toolbox *toolbox)
{
    return toolbox->definitions;
}

static void toolbox_write_outcome(const struct toolbox *toolbox, struct buffer *text)
{
    const char *name = toolbox->called_name, *why = toolbox->call.error.message;
    if (name && !map_has(&toolbox->tools, name))
        buffer_format(text, "Error: Tool '%s' configuration not found.", name);
    else if (name && why)
        buffer_format(text, "Tool %s error: %s", name, why);
    else if (why)
        buffer_add_text(text, why);
    else
        json_write_bare(text, toolbox->result, JSON_INDENTED);
    if (text->size > LONGEST_RESULT) {
        buffer_truncate(text, utf8_valid_size(text->bytes, LONGEST_RESULT));
        buffer_add_text(text, ELLIPSIS "\n[cut off at 1 MB]");
    }
}

static void toolbox_deliver(void *context)
{
    struct toolbox *toolbox = context;
    struct buffer text = { 0 };
    toolbox_write_outcome(toolbox, &text);
    char *safe = mask_hide_remnants(toolbox->call.task->mask, buffer_text(&text));
    /* The callback may start another call, or free the toolbox. */
    struct tool_call call = toolbox->call;
    struct task_result spent = toolbox->spent;
    toolbox_done_fn *done = toolbox->done;
    json_free(toolbox->result);
    toolbox->call = (struct tool_call){ .task = call.task };
    toolbox->spent = TASK_RESULT_EMPTY;
    toolbox->result = NULL;
    toolbox->done = NULL;
    toolbox->is_finished = false;
    done(toolbox->context,
         &(struct tool_outcome){ call.error.code != ERROR_NONE, safe, call.image, &spent });
    free(safe);
    buffer_free(&text);
    error_clear(&call.error);
    arena_clear(&call.arena);
}

void tool_finish(struct tool_call *call, struct json *result)
{
    struct toolbox *toolbox = toolbox_of(call);
    toolbox->result = result;
    toolbox->is_finished = true;
    loop_after(call->task->loop, 0, toolbox_deliver, toolbox);
}

void tool_write_output(struct buffer *out, const struct task_result *result)
{
    VECTOR_EACH (message, &result->outputs)
        payload_write_head(out, message->body, LONGEST_RESULT + 1);
}

void tool_finish_with_output(void *context, struct task_result *result)
{
    struct tool_call *call = context;
    struct buffer output = { 0 };
    tool_write_output(&output, result);
    const char *error_output = result->error_output ? result->error_output : "";
    if (result->failed)
        error_set(&call->error, ERROR_SYSTEM, "%s%s%s%s", result->error ? result->error : "failed",
                  output.size || *error_output ? "\n" : "", buffer_text(&output), error_output);
    result_add_usage(&toolbox_of(call)->spent, result);
    tool_finish(call, json_new_bytes(buffer_text(&output), output.size));
    buffer_free(&output);
    task_result_clear(result);
}

bool toolbox_cancel(struct toolbox *toolbox)
{
    struct tool_call *call = &toolbox->call;
    if (!toolbox->done || toolbox->is_finished)
        return toolbox->done;
    error_set(&call->error, ERROR_SYSTEM, "cancelled");
    if (call->awaits_host) {
        call->task->host->cancel_parts(call->task);
        return true;
    }
    loop_timer_cancel(call->timer);
    http_cancel(call->http);
    mcp_cancel(call->mcp);
    tool_finish(call, NULL);
    return true;
}

/* What the wish's entry says comes before the tool's own description and schema. */
static void toolbox_add(struct toolbox *toolbox, struct tool tool, const char *description,
                        const struct json *schema)
{
    struct arena *arena = &toolbox->arena;
    const struct json *entry = tool.wish->entry, *given = json_get(entry, "parameters");
    const char *name = mcp_tool_name(arena, wish_tool_name(arena, tool.wish, tool.own_name));
    if (map_put(&toolbox->tools, name, arena_copy(arena, &tool, sizeof tool)))
        error_set(&toolbox->call.error, ERROR_INVALID,
                  "two tools are named \"%s\"; give one a prefix", name);
    if (!description || !json_boolean(json_get(entry, "auto_fill"), true))
        description = "";
    if (!text_is_blank(json_get_text(entry, "description")))
        description = json_get_text(entry, "description");
    if (json_first(given))
        schema = given;
    struct json *definition = json_append(toolbox->definitions, json_new_object());
    json_set_text(definition, "name", name);
    json_set_text(definition, "description", description);
    struct json *parameters =
        json_set(definition, "parameters",
                 json_type(schema) == JSON_OBJECT ? json_copy(schema) : json_new_object());
    json_set_text(parameters, "type", "object");
}

static void toolbox_open_next(struct toolbox *toolbox);

static const struct wish *toolbox_open_wish(const struct toolbox *toolbox)
{
    return &toolbox->wishes.items[toolbox->next_wish - 1];
}

static const struct json *list_find_named(const struct json *list, const char *name)
{
    JSON_EACH (entry, list)
        if (text_equal(json_get_text(entry, "name"), name))
            return entry;
    return NULL;
}

static void toolbox_take_server_tools(void *context, const struct json *tools,
                                      const struct error *error)
{
    struct toolbox *toolbox = context;
    const struct wish *wish = toolbox_open_wish(toolbox);
    const struct json *wanted = json_get(wish->config, "tools");
    toolbox->call.mcp = NULL;
    if (!tools)
        error_set(&toolbox->call.error, error->code, "MCP server %s: %s",
                  mcp_server_name(wish->config), error->message);
    JSON_EACH (entry, wanted)
        if (!list_find_named(tools, json_get_text(entry, "name")))
            error_set(&toolbox->call.error, ERROR_NOT_FOUND,
                      "MCP server %s has no tool named \"%s\"", mcp_server_name(wish->config),
                      json_get_text(entry, "name"));
    JSON_EACH (tool, tools) {
        const char *name = json_get_text(tool, "name");
        if (!json_first(wanted) || list_find_named(wanted, name))
            toolbox_add(toolbox, (struct tool){ wish, arena_text(&toolbox->arena, name), NULL },
                        json_get_text(tool, "description"), json_get(tool, "inputSchema"));
    }
    toolbox_open_next(toolbox);
}

static void toolbox_take_functions(void *context, struct task_result *result)
{
    struct toolbox *toolbox = context;
    const struct wish *wish = toolbox_open_wish(toolbox);
    bool wants_all = text_ends_with(wish->name, ":All");
    toolbox->call.awaits_host = false;
    if (result->failed || (!wants_all && !list_find_named(result->data, wish->name)))
        error_set(&toolbox->call.error, ERROR_INVALID, "cannot load the tool %s from %s: %s",
                  wish->name, toolbox->described_file,
                  result->error ? result->error : "it is not a public function");
    JSON_EACH (function, result->data) {
        const char *name = arena_text(&toolbox->arena, json_get_text(function, "name"));
        if (wants_all || text_equal(name, wish->name))
            toolbox_add(toolbox, (struct tool){ wish, name, toolbox->described_file },
                        json_get_text(function, "description"), json_get(function, "parameters"));
    }
    task_result_clear(result);
    toolbox_open_next(toolbox);
}

static void toolbox_describe_function(struct toolbox *toolbox, const struct wish *wish)
{
    struct task *task = toolbox->call.task;
    toolbox->described_file = wish_find_function(&toolbox->arena, wish, task->folder);
    if (!toolbox->described_file) {
        error_set(&toolbox->call.error, ERROR_NOT_FOUND, "no tool named \"%s\"", wish->name);
        return;
    }
    struct python_call describe = { PYTHON_DESCRIBE, .path = toolbox->described_file,
                                    .timeout_ms = DESCRIBE_TIMEOUT_MS };
    toolbox->call.awaits_host = true;
    task->host->call_python(task, &describe, toolbox_take_functions, toolbox);
}

static int64_t wish_timeout_ms(const struct wish *wish)
{
    return json_integer(json_get(wish->config, "timeout"), 0);
}

static void toolbox_open_next(struct toolbox *toolbox)
{
    struct tool_call *call = &toolbox->call;
    while (!call->error.code && toolbox->next_wish < toolbox->wishes.count) {
        const struct wish *wish = &toolbox->wishes.items[toolbox->next_wish++];
        struct tool tool = { wish, wish->name, NULL };
        if (wish->type == WISH_BUILTIN)
            toolbox_add(toolbox, tool, wish->builtin->description,
                        json_in_arena(&call->arena, builtin_tool_schema(wish->builtin)));
        else if (wish->type == WISH_NODE)
            toolbox_add(toolbox, tool, NULL, json_in_arena(&call->arena, node_tool_schema()));
        else if (wish->type == WISH_FUNCTION)
            toolbox_describe_function(toolbox, wish);
        else
            call->mcp = mcp_list_tools(mcp_server_client(call->task, wish->config),
                                       wish_timeout_ms(wish), toolbox_take_server_tools, toolbox);
        if (call->mcp || call->awaits_host)
            return;
    }
    tool_finish(call, NULL);
}

void toolbox_open(struct toolbox *toolbox, bool has_skills, toolbox_done_fn *done)
{
    toolbox->done = done;
    wishes_list(&toolbox->wishes, toolbox->call.task->config);
    for (const struct builtin_tool *tool = skill_tools; has_skills && tool->name; tool++)
        VECTOR_PUSH(&toolbox->wishes,
                    (struct wish){ WISH_BUILTIN, .name = tool->name, .builtin = tool });
    toolbox_open_next(toolbox);
}

static void builtin_start(struct tool_call *call, const struct builtin_tool *tool)
{
    call->arguments = json_in_arena(&call->arena, config_from_json(builtin_tool_parameters(tool),
                                                                   call->arguments, &call->error));
    if (call->arguments && tool->start)
        tool->start(call);
    else
        tool_finish(call, call->arguments ? tool->run(call) : NULL);
}

static void function_done(void *context, struct task_result *result)
{
    /* The model gets the exception; its traceback is in the log. */
    if (result->failed)
        error_set(&((struct tool_call *)context)->error, ERROR_SYSTEM, "%s", result->error);
    tool_finish(context, result->data ? json_copy(result->data) : json_new_null());
    task_result_clear(result);
}

static void server_call_done(void *context, const struct json *result, const struct error *error)
{
    struct tool_call *call = context;
    const char *text = arena_adopt(&call->arena, mcp_result_text(result), free);
    call->mcp = NULL;
    if (!result || json_boolean(json_get(result, "isError"), false))
        error_set(&call->error, ERROR_SYSTEM, "%s", result ? text : error->message);
    tool_finish(call, json_new_text(text));
}

void toolbox_call(struct toolbox *toolbox, const char *name, const char *arguments,
                  toolbox_done_fn *done)
{
    struct tool_call *call = &toolbox->call;
    const struct tool *tool = map_get(&toolbox->tools, name);
    toolbox->done = done;
    toolbox->called_name = arena_text(&call->arena, name);
    call->arguments =
        json_in_arena(&call->arena, json_parse_reply(arguments, strlen(arguments), NULL));
    if (json_type(call->arguments) != JSON_OBJECT)
        call->arguments = json_in_arena(&call->arena, json_new_object());

    if (!tool) {
        error_set(&call->error, ERROR_NOT_FOUND, "no such tool");
        tool_finish(call, NULL);
    } else if (tool->wish->type == WISH_BUILTIN) {
        builtin_start(call, tool->wish->builtin);
    } else if (tool->wish->type == WISH_NODE) {
        node_tool_start(call, tool->wish->config);
    } else if (tool->wish->type == WISH_FUNCTION) {
        struct python_call function = { PYTHON_FUNCTION, .path = tool->file,
                                        .callable = tool->own_name, .arguments = call->arguments };
        call->awaits_host = true;
        call->task->host->call_python(call->task, &function, function_done, call);
    } else {
        call->mcp =
            mcp_call_tool(mcp_server_client(call->task, tool->wish->config), tool->own_name,
                          call->arguments, wish_timeout_ms(tool->wish), server_call_done, call);
    }
}
