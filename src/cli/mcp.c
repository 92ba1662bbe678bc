#include "commands.h"
#include "mcp/server.h"

static int mcp_run(const struct invocation *invocation)
{
    struct arena arena = { 0 };
    struct served_tools tools = { 0 };
    struct problems problems = { 0 };
    struct error error = { 0 };
    struct loop *loop = loop_new();
    bool is_ready = run_code_tool_add(&tools, &arena, loop, &error);
    problems_take(&problems, &error);
    VECTOR_EACH (path, &invocation->operands)
        is_ready &= workflow_tool_add(&tools, &arena, *path, invocation_has(invocation, "trust"),
                                      &problems);
    int code = is_ready ? EXIT_OK : command_refuse_problems(invocation, &problems);
    if (is_ready)
        server_run(loop, &tools);
    problems_free(&problems);
    VECTOR_FREE(&tools);
    arena_clear(&arena);
    loop_free(loop);
    return code;
}

const struct command mcp_command = {
    .name = "mcp",
    .group = GROUP_OTHER,
    .summary = "Serve the sandbox and workflows as MCP tools",
    .description =
        "An MCP server on stdin and stdout. The tool run_code runs a program in the sandbox, as "
        "set "
        "by the optional variables SANDBOX_URL, SANDBOX_LANGUAGE, SANDBOX_VERSION, "
        "SANDBOX_RUN_TIMEOUT, SANDBOX_RUN_CPU_TIME, SANDBOX_TOOL_DESCRIPTION and "
        "SANDBOX_RESULT_FIELDS.\n\n"
        "Each FILE becomes a tool that starts a run and reports it. No tool can answer a prompt.",
    .examples = "weir mcp\nweir mcp release.yaml",
    .operands = { { "FILE", ARGUMENT_FILE, .is_optional = true, .repeats = true } },
    .options =
        (const struct command_option[]){
            { .name = "trust", .help = "Let these workflows run code while this server lasts" },
            { 0 },
        },
    .run = mcp_run,
};
