#include "tooling.h"

#include "../config_checks.h"
#include "../mcp_server.h"
#include "node_tool.h"
#include "skills.h"
#include "weir/model/user_functions.h"

#define DESCRIPTION_FIELD                                                                          \
    {                                                                                              \
        .key = "description", .help = "What the model is told about the tool."                     \
    }
#define PARAMETERS_FIELD                                                                           \
    {                                                                                              \
        .key = "parameters", .type = FIELD_JSON, .help = "A JSON Schema for its arguments."        \
    }
#define UNUSED_FIELD(name)                                                                         \
    {                                                                                              \
        .key = (name), .type = FIELD_JSON, .is_advanced = true,                                    \
        .help = "Accepted from ChatDev, where it does nothing either."                             \
    }

const struct field tool_fields[] = {
    { .key = "name",
      .required = true,
      .help = "One of weir's tools, a Python function of yours, or module:All." },
    DESCRIPTION_FIELD,
    PARAMETERS_FIELD,
    { .key = "auto_fill",
      .type = FIELD_BOOLEAN,
      .is_advanced = true,
      .help = "False keeps the tool's own description from the model." },
};

static const struct field source_fields[] = {
    { .key = "tools",
      .type = FIELD_OBJECT,
      .shape = FIELD_LIST,
      .fields = tool_fields,
      .field_count = COUNT_OF(tool_fields),
      .short_key = "name",
      .help = "The functions; of an MCP server, only these tools." },
    { .key = "path", .help = "The folder of your Python functions, in place of functions/." },
    MCP_SERVER_FIELDS,
    { .key = "type", .help = "The type of node to run as a tool." },
    { .key = "name", .help = "That tool's name." },
    DESCRIPTION_FIELD,
    PARAMETERS_FIELD,
    { .key = "config",
      .type = FIELD_JSON,
      .help = "That node's config. Its templates see arguments and input." },
    UNUSED_FIELD("startup_timeout"),
    UNUSED_FIELD("wait_for_log"),
    UNUSED_FIELD("cache_ttl"),
    UNUSED_FIELD("tool_sources"),
};

static const char *const source_types[] = { "function", "mcp_local", "mcp_remote", "node", NULL };

const struct field tooling_fields[] = {
    { .key = "type",
      .type = FIELD_CHOICE,
      .choices = source_types,
      .required = true,
      .help = "Where the tools come from." },
    { .key = "prefix", .help = "Put before each tool's name, with an underscore." },
    { .key = "config",
      .type = FIELD_OBJECT,
      .fields = source_fields,
      .field_count = COUNT_OF(source_fields),
      .required = true,
      .help = "The functions, the server or the node." },
};

static void wishes_add_functions(struct wishes *wishes, struct wish wish, const struct json *list)
{
    JSON_EACH (entry, list) {
        wish.entry = entry;
        wish.name = json_get_text(entry, "name");
        struct builtin_tools found = { 0 };
        if (wish.name && !builtin_tools_find(&found, wish.name))
            VECTOR_PUSH(wishes, wish);
        VECTOR_EACH (tool, &found)
            VECTOR_PUSH(wishes, (struct wish){ WISH_BUILTIN, wish.prefix, (*tool)->name, *tool,
                                               entry, wish.config });
        VECTOR_FREE(&found);
    }
}

void wishes_list(struct wishes *wishes, const struct json *config)
{
    wishes_add_functions(wishes, (struct wish){ .type = WISH_FUNCTION }, json_get(config, "tools"));
    JSON_EACH (source, json_get(config, "tooling")) {
        const char *type = json_get_text(source, "type");
        struct wish wish = { .type = WISH_FUNCTION,
                             .prefix = json_get_text(source, "prefix"),
                             .config = json_get(source, "config") };
        if (text_equal(type, "function")) {
            wishes_add_functions(wishes, wish, json_get(wish.config, "tools"));
        } else if (text_equal(type, "node") && wish.config) {
            wish.type = WISH_NODE;
            wish.entry = wish.config;
            wish.name =
                json_text(json_get(wish.config, "name"), json_get_text(wish.config, "type"));
            VECTOR_PUSH(wishes, wish);
        } else if (type && wish.config) {
            wish.type = WISH_SERVER;
            wish.entry = source;
            VECTOR_PUSH(wishes, wish);
        }
    }
}

const char *wish_tool_name(struct arena *arena, const struct wish *wish, const char *name)
{
    return text_is_blank(wish->prefix) ? arena_text(arena, name)
                                       : arena_format(arena, "%s_%s", wish->prefix, name);
}

const char *wish_find_function(struct arena *arena, const struct wish *wish,
                               const char *workflow_folder)
{
    const char *override = json_text(json_get(wish->config, "path"), getenv("MAC_FUNCTIONS_DIR"));
    return arena_adopt(
        arena, user_function_find(workflow_folder, "function_calling", override, wish->name), free);
}

static struct source_pos wish_pos(const struct node *node, const struct wish *wish)
{
    const struct json *name = json_get(wish->entry, "name");
    return node_value_pos(node, name ? name : json_get(wish->entry, "type"));
}

void tooling_validate(const struct node *node, struct problems *problems)
{
    struct wishes wishes = { 0 };
    struct arena arena = { 0 };
    struct map names = { 0 };
    wishes_list(&wishes, node->config);
    VECTOR_EACH (wish, &wishes) {
        const char *name = wish->name ? wish_tool_name(&arena, wish, wish->name) : NULL;
        if (name && map_put(&names, name, wish))
            problems_add(problems, ERROR_INVALID, wish_pos(node, wish),
                         "two tools are named \"%s\"; give one a prefix", name);
        if (wish->type == WISH_SERVER)
            mcp_server_validate(node, wish->config, wish_pos(node, wish), problems);
        else if (wish->type == WISH_NODE)
            node_tool_validate(node, wish->config, wish_pos(node, wish), problems);
    }
    map_free(&names, NULL);
    arena_clear(&arena);
    VECTOR_FREE(&wishes);
}

/* A missing key or program only matters if the model calls the tool, and then the model is told. */
static void builtin_needs(const struct builtin_tool *tool, struct source_pos pos,
                          struct need_list *needs)
{
    if (tool->need == TOOL_NEEDS_PYTHON || tool->need == TOOL_NEEDS_PROGRAM)
        VECTOR_PUSH(needs, (struct need){ NEED_HOST_CODE, .pos = pos,
                                          .name = arena_format(needs->arena,
                                                               "the tool %s, as the model asks",
                                                               tool->name) });
    if (tool->need == TOOL_NEEDS_PYTHON)
        VECTOR_PUSH(needs, (struct need){ NEED_PYTHON, .pos = pos });
    if (tool->need == TOOL_NEEDS_PROGRAM)
        VECTOR_PUSH(needs, (struct need){ NEED_PROGRAM, .name = tool->needed, .pos = pos,
                                          .is_optional = true });
    if (tool->need == TOOL_NEEDS_NETWORK)
        VECTOR_PUSH(needs, (struct need){ NEED_NETWORK, .name = tool->needed, .pos = pos });
    if (tool->variable)
        VECTOR_PUSH(needs, (struct need){ NEED_VARIABLE, .name = tool->variable, .pos = pos,
                                          .is_optional = true });
}

static const char *describe_missing_tool(struct arena *arena, const char *name)
{
    static const char *const video_tools[] = { "render_manim", "concat_videos", "video:All", NULL };
    const char *nearest = builtin_tools_suggest(name);
    if (text_index_in(name, video_tools) >= 0)
        return arena_format(
            arena, "weir has no video tools, and nothing in functions/ provides \"%s\"", name);
    if (nearest)
        return arena_format(arena, "no tool named \"%s\"; did you mean \"%s\"?", name, nearest);
    return arena_format(arena, "no tool named \"%s\", in weir or in a Python file in functions/",
                        name);
}

static void function_needs(const struct workflow *workflow, const struct wish *wish,
                           struct source_pos pos, struct need_list *needs)
{
    const char *file = wish_find_function(needs->arena, wish, workflow->folder);
    if (file)
        user_function_add_needs(needs, file, pos);
    else
        VECTOR_PUSH(needs, (struct need){ NEED_UNSUPPORTED,
                                          .name = describe_missing_tool(needs->arena, wish->name),
                                          .pos = pos });
}

void tooling_needs(const struct workflow *workflow, const struct node *node,
                   struct need_list *needs)
{
    struct wishes wishes = { 0 };
    wishes_list(&wishes, node->config);
    VECTOR_EACH (wish, &wishes) {
        if (wish->type == WISH_BUILTIN && wish->builtin->need)
            builtin_needs(wish->builtin, wish_pos(node, wish), needs);
        else if (wish->type == WISH_FUNCTION)
            function_needs(workflow, wish, wish_pos(node, wish), needs);
        else if (wish->type == WISH_SERVER)
            mcp_server_needs(workflow, node, wish->config, needs);
        else if (wish->type == WISH_NODE)
            node_tool_needs(workflow, node, wish->config, wish_pos(node, wish), needs);
    }
    VECTOR_FREE(&wishes);
    skills_needs(workflow, node, needs);
}
