/* The mcp kind: one call of a tool on an MCP server. */
#include <string.h>

#include "mcp_server.h"
#include "results.h"
#include "weir/nodes/registry.h"

static const struct field mcp_fields[] = {
    { .key = "tool", .type = FIELD_TEMPLATE, .required = true, .help = "The tool to call." },
    { .key = "arguments", .type = FIELD_JSON_TEMPLATE, .help = "Its arguments, as a map." },
    MCP_SERVER_FIELDS,
};

static void mcp_describe(const struct node *node, struct buffer *out)
{
    buffer_format(out, "mcp %s", json_text(json_get(node->config, "tool"), ""));
}

static void mcp_validate(const struct node *node, struct problems *problems)
{
    mcp_server_validate(node, node->config, node_config_pos(node, "server"), problems);
}

static void mcp_needs(const struct workflow *workflow, const struct node *node,
                      struct need_list *needs)
{
    mcp_server_needs(workflow, node, node->config, needs);
}

static void mcp_done(void *context, const struct json *reply, const struct error *error)
{
    struct task *task = context;
    struct task_result result = TASK_RESULT_EMPTY;
    char *text = mcp_result_text(reply);
    if (!reply) {
        result_fail_with(&result, "%s: %s", mcp_server_name(task->config), error->message);
        result.timed_out = error->code == ERROR_TIMEOUT;
    } else if (json_boolean(json_get(reply, "isError"), false)) {
        result_fail_with(&result, "the tool failed: %s", text);
    } else {
        task->host->log(task, LOG_STDOUT, text, strlen(text));
        message_list_add_text(&result.outputs, text, ROLE_ASSISTANT);
        result.data = json_copy(json_get(reply, "structuredContent"));
    }
    free(text);
    task->host->finish(task, &result);
}

static void mcp_start(struct task *task)
{
    const struct json *arguments = json_get(task->config, "arguments");
    if (json_type(arguments) == JSON_NULL)
        arguments = NULL;
    if (arguments && json_type(arguments) != JSON_OBJECT) {
        task_finish_failed(task, "\"arguments\" must be a map");
        return;
    }
    task->work = mcp_call_tool(mcp_server_client(task, task->config),
                               json_get_text(task->config, "tool"), arguments,
                               json_integer(json_get(task->config, "timeout"), 0), mcp_done, task);
}

static void mcp_stop(struct task *task)
{
    mcp_cancel(task->work);
    task_finish_failed(task, "cancelled");
}

const struct node_kind mcp_kind = {
    .name = "mcp",
    .summary = "Call one tool of an MCP server.",
    .fields = mcp_fields,
    .field_count = COUNT_OF(mcp_fields),
    .describe = mcp_describe,
    .validate = mcp_validate,
    .needs = mcp_needs,
    .start = mcp_start,
    .cancel = mcp_stop,
};
