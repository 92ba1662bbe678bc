/* MCP with a child process: one message a line on its stdin and stdout. */
#include <poll.h>
#include <string.h>
#include <sys/wait.h>

#include "session.h"
#include "weir/os/process.h"

enum { STDERR_KEPT = 2000, GOODBYE_MS = 1000, GOODBYE_STEP_MS = 5 };

struct server {
    struct process *process;
    struct jsonrpc_reader reader;
    struct buffer error_output;
};

static void server_forget(struct mcp_client *client)
{
    struct server *server = client->connection;
    jsonrpc_reader_free(&server->reader);
    buffer_free(&server->error_output);
    free(server);
    client->connection = NULL;
}

static void server_take_output(void *context, int stream, const char *bytes, size_t size)
{
    struct mcp_client *client = context;
    struct server *server = client->connection;
    if (stream == 2) {
        buffer_add(&server->error_output, bytes, size);
        if (server->error_output.size > STDERR_KEPT)
            buffer_splice(&server->error_output, 0, server->error_output.size - STDERR_KEPT,
                          ELLIPSIS, strlen(ELLIPSIS));
        return;
    }
    struct json *message;
    jsonrpc_reader_add(&server->reader, bytes, size);
    /* Lines that are not JSON are passed over: many servers print a banner. */
    while (jsonrpc_reader_next(&server->reader, &message, NULL)) {
        session_receive(client, message);
        json_free(message);
    }
}

static void server_exited(void *context, const struct process_exit *exit)
{
    struct mcp_client *client = context;
    struct server *server = client->connection;
    char *last_words = text_trimmed(buffer_text(&server->error_output));
    char *why = text_format("the server exited with code %d%s%s", exit->code,
                            *last_words ? ": " : "", last_words);
    server_forget(client);
    session_break(client, why);
    free(why);
    free(last_words);
}

static const char *const *texts_of(struct arena *arena, const struct json *list)
{
    const char **texts = ARENA_ARRAY(arena, const char *, json_count(list) + 1), **next = texts;
    JSON_EACH (item, list)
        *next++ = json_text(item, "");
    return texts;
}

static bool server_start(struct mcp_client *client)
{
    struct arena arena = { 0 };
    struct process_options options = {
        .argv = texts_of(&arena, json_get(client->address, "argv")),
        .env = texts_of(&arena, json_get(client->address, "env")),
        .folder = json_get_text(client->address, "folder"),
        .streams = { { .type = PROCESS_INPUT },
                     { .type = PROCESS_OUTPUT },
                     { .type = PROCESS_OUTPUT } },
        .watchdog = client->watchdog,
        .on_output = server_take_output,
        .on_exit = server_exited,
        .context = client,
    };
    struct error error = { 0 };
    struct process *process = process_start(client->loop, &options, &error);
    if (process) {
        struct server *server = client->connection = NEW(struct server);
        server->process = process;
    } else {
        session_break(client, error.message);
    }
    error_clear(&error);
    arena_clear(&arena);
    return process;
}

static void stdio_send(struct mcp_client *client, struct mcp_call *call)
{
    if (!client->connection && !server_start(client))
        return;
    struct server *server = client->connection;
    struct buffer line = { 0 };
    jsonrpc_write(&line, call->message);
    process_write(server->process, 0, line.bytes, line.size);
    buffer_free(&line);
    if (jsonrpc_type_of(call->message) != JSONRPC_REQUEST)
        call_succeed(call, NULL);
}

static bool process_has_exited(const struct process *process)
{
    siginfo_t info = { 0 };
    return waitid(P_PID, (id_t)process_pid(process), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

/* The end of its input asks a server to save its work and leave. */
static void stdio_close(struct mcp_client *client)
{
    struct server *server = client->connection;
    if (!server)
        return;
    process_close_input(server->process, 0);
    for (int waited_ms = 0; waited_ms < GOODBYE_MS && !process_has_exited(server->process);
         waited_ms += GOODBYE_STEP_MS)
        poll(NULL, 0, GOODBYE_STEP_MS);
    process_destroy(server->process);
    server_forget(client);
}

const struct mcp_transport mcp_stdio_transport = { .send = stdio_send, .close = stdio_close };
