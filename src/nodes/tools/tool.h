/* One call of a tool, and the tables of weir's own tools. */
#pragma once

#include "weir/model/task.h"
#include "weir/services/http.h"
#include "weir/services/mcp.h"

/* The most text that a tool reads from one file. */
#define TOOL_FILE_LIMIT (16 * MEGABYTE)

struct tool_call {
    struct task *task;
    const struct json *arguments; /* Of a built-in tool: typed, with defaults. */
    struct arena arena;           /* Cleared when the call is over. */
    struct error error;           /* Goes to the model. */
    struct json *image;           /* {media_type, data} to show the model; in the arena. */
    const char *root;             /* The resolved workspace, once a path has been asked for. */
    void *work;                   /* The tool's own. */
    /* What the tool waits for, so that a cancel can end it. Its callback forgets the handle. */
    struct loop_timer *timer;
    struct http_call *http;
    struct mcp_call *mcp;
    bool awaits_host;
};

/* Takes result over; NULL means that call->error is filled. */
void tool_finish(struct tool_call *call, struct json *result);
/* A task_done_fn for a call as context: finishes with the output, or with what went wrong. */
void tool_finish_with_output(void *context, struct task_result *result);
/* Appends as much of a result's output as a model can use. */
void tool_write_output(struct buffer *out, const struct task_result *result);

/* Runs commands in the workspace until one fails, and finishes with a report of the last; or at
 * once, if call->error is filled. They must last as long as the call. */
void tool_run_commands(struct tool_call *call, const struct json *commands,
                       int64_t timeout_seconds);
/* Adds a command of these space-separated words, and returns it to take more. */
struct json *commands_add(struct json *commands, const char *words);

const char *argument_text(const struct tool_call *call, const char *key);
int64_t argument_integer(const struct tool_call *call, const char *key);
bool argument_flag(const struct tool_call *call, const char *key);

enum tool_need { TOOL_NEEDS_NOTHING, TOOL_NEEDS_PYTHON, TOOL_NEEDS_PROGRAM, TOOL_NEEDS_NETWORK };

struct builtin_tool {
    const char *name, *description;
    const struct field *parameters; /* Ends with an entry whose key is NULL. */
    /* One of these two: run returns what tool_finish takes, and start sees to calling it. */
    struct json *(*run)(struct tool_call *call);
    void (*start)(struct tool_call *call);
    enum tool_need need;
    const char *needed;   /* The program or the address. */
    const char *variable; /* A key that it reads. */
};

#define PARAMETERS(...) ((const struct field[]){ __VA_ARGS__, { 0 } })
#define NO_PARAMETERS ((const struct field[]){ { 0 } })
#define REQUIRED(name, kind, text)                                                                 \
    {                                                                                              \
        .key = (name), .type = (kind), .required = true, .help = (text)                            \
    }
#define OPTIONAL(name, kind, fallback, text)                                                       \
    {                                                                                              \
        .key = (name), .type = (kind), .default_text = (fallback), .help = (text)                  \
    }
#define TEXTS(name, is_required, text)                                                             \
    {                                                                                              \
        .key = (name), .shape = FIELD_LIST, .required = (is_required), .help = (text)              \
    }

/* Each ends with an entry whose name is NULL. */
extern const struct builtin_tool file_reading_tools[], file_changing_tools[], executor_tools[],
    sandbox_tools[], uv_tools[], user_tools[], utility_tools[], web_tools[], source_tools[],
    report_tools[], skill_tools[];

struct builtin_tools {
    VECTOR_OF(const struct builtin_tool *);
};
/* Adds the tool with this name, or for "module:All" a module's, by name. False if there is none. */
bool builtin_tools_find(struct builtin_tools *found, const char *name);
/* The nearest name of a tool, or NULL. */
const char *builtin_tools_suggest(const char *name);
struct field_table builtin_tool_parameters(const struct builtin_tool *tool);
/* The parameters as a JSON Schema, for the caller to free. */
struct json *builtin_tool_schema(const struct builtin_tool *tool);
