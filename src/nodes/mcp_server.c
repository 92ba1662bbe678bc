#include "mcp_server.h"

#include <string.h>

#include "config_checks.h"
#include "weir/os/files.h"

static void *pool_create(struct loop *loop UNUSED)
{
    return NEW(struct map);
}

static void client_release(void *client)
{
    mcp_client_free(client);
}

static void pool_destroy(void *pool)
{
    map_free(pool, client_release);
    free(pool);
}

static const struct shared_service pool_service = { pool_create, pool_destroy };

static bool variable_is_basic(const char *name)
{
    static const char *const names[] = { "HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", NULL };
    return text_index_in(name, names) >= 0;
}

static struct json *server_environment(struct task *task, const struct json *config)
{
    const struct json *given = json_get(config, "env");
    bool inherits = json_boolean(json_get(config, "inherit_env"), true);
    struct json *env = json_new_array();
    struct text_list lines = { 0 };
    task->host->environment(task, &lines);
    VECTOR_EACH (line, &lines) {
        char *name = text_copy_bytes(*line, strcspn(*line, "="));
        if (!json_get(given, name) && (inherits || variable_is_basic(name)))
            json_append(env, json_new_text(*line));
        free(name);
    }
    text_list_free(&lines);
    JSON_EACH (variable, given) {
        char *line = text_format("%s=%s", json_key(variable), json_text(variable, ""));
        json_append(env, json_new_text(line));
        free(line);
    }
    return env;
}

static struct json *server_address(struct task *task, const struct json *config)
{
    struct json *address = json_new_object();
    if (json_get(config, "server")) {
        json_set_text(address, "url", json_get_text(config, "server"));
        json_set(address, "headers", json_copy(json_get(config, "headers")));
        return address;
    }
    struct json *argv = json_set(address, "argv", json_new_array());
    json_append(argv, json_copy(json_get(config, "command")));
    JSON_EACH (argument, json_get(config, "args"))
        json_append(argv, json_copy(argument));
    char *folder = path_join(task->folder, json_text(json_get(config, "cwd"), "."));
    json_set_text(address, "folder", folder);
    json_set(address, "env", json_copy(json_get(config, "env")));
    json_set_boolean(address, "inherits", json_boolean(json_get(config, "inherit_env"), true));
    free(folder);
    return address;
}

struct mcp_client *mcp_server_client(struct task *task, const struct json *config)
{
    struct map *pool = task->host->service(task, &pool_service);
    struct json *address = server_address(task, config);
    /* The whole environment differs from node to node, so it is no part of the key. */
    char *key = json_print(address, JSON_COMPACT);
    struct mcp_client *client = map_get(pool, key);
    if (!client) {
        if (json_get(address, "argv"))
            json_set(address, "env", server_environment(task, config));
        client = mcp_client_new(task->loop, task->watchdog, address);
        map_put(pool, key, client);
    }
    free(key);
    json_free(address);
    return client;
}

const char *mcp_server_name(const struct json *config)
{
    return json_text(json_get(config, "server"), json_text(json_get(config, "command"), ""));
}

void mcp_server_validate(const struct node *node, const struct json *config, struct source_pos pos,
                         struct problems *problems)
{
    if (!json_get(config, "command") == !json_get(config, "server"))
        problems_add(problems, ERROR_INVALID, pos,
                     "an MCP server needs either \"command\" or \"server\"");
    address_validate(node, json_get(config, "server"), problems);
}

void mcp_server_needs(const struct workflow *workflow, const struct node *node,
                      const struct json *config, struct need_list *needs)
{
    const struct json *server = json_get(config, "server"), *command = json_get(config, "command");
    if (server)
        need_add_for(needs, node, server,
                     (struct need){ NEED_NETWORK, .name = json_text(server, "") });
    if (!command)
        return;
    const char *program = json_text(command, ""), *folder = json_text(json_get(config, "cwd"), "");
    const char *line = program;
    JSON_EACH (argument, json_get(config, "args")) {
        const char *word = json_text(argument, "");
        line = arena_format(needs->arena, "%s %s", line, word);
        const char *name = arena_adopt(needs->arena, path_join(folder, word), free);
        char *path = path_join(workflow->folder, name);
        if (file_exists(path) && name[0] != '/')
            need_add_for(needs, node, argument, (struct need){ NEED_FILE, .name = name });
        free(path);
    }
    if (strchr(program, '/') && text_is_fixed(program))
        program = arena_adopt(needs->arena, path_join(folder, program), free);
    need_add_for(needs, node, command, (struct need){ NEED_HOST_CODE, .name = line });
    need_add_for(needs, node, command, (struct need){ NEED_PROGRAM, .name = program });
}
