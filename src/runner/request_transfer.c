#include "request_transfer.h"

#include <string.h>
#include <unistd.h>

#include "weir/format/load.h"
#include "weir/nodes/registry.h"
#include "weir/os/files.h"
#include "weir/os/host.h"

/* Three parts with a NUL between them: the settings, the workflow and the input. */
bool request_send(const struct run_request *request, struct error *error)
{
    struct json *settings = json_new_object();
    json_set(settings, "inputs", json_copy(request->inputs));
    json_set(settings, "state", json_copy(request->state));
    json_set_boolean(settings, "has_input", request->input != NULL);
    json_set_boolean(settings, "is_trusted", request->is_trusted);
    json_set_integer(settings, "jobs", request->jobs);
    json_set_text(settings, "on_prompt", request->on_prompt);
    json_set_text(settings, "earlier_run", request->earlier_run);
    json_set_text(settings, "from_node", request->from_node);
    json_set_text(settings, "only_node", request->only_node);
    struct buffer out = { 0 };
    json_write(&out, settings, JSON_COMPACT);
    buffer_add_byte(&out, '\0');
    snapshot_write(&out, request->workflow);
    buffer_add_byte(&out, '\0');
    buffer_add(&out, request->input, request->input ? request->input_size : 0);

    char *path = NULL;
    int fd = host_memory_file(out.bytes, out.size, &path, error);
    bool ok =
        fd >= 0 && (dup2(fd, STDIN_FILENO) >= 0 || error_from_errno(error, "cannot set stdin"));
    free(path);
    buffer_free(&out);
    json_free(settings);
    return ok;
}

bool request_receive(struct arena *arena, struct run_request *request)
{
    struct buffer in = { 0 };
    if (isatty(STDIN_FILENO) || !file_read("/dev/stdin", SIZE_MAX / 2, &in, NULL) || !in.size) {
        buffer_free(&in);
        return false;
    }
    const char *end = in.bytes + in.size, *first = arena_adopt(arena, buffer_take(&in), free);
    const char *snapshot = MIN_OF(first + strlen(first) + 1, end);
    const char *input = MIN_OF(snapshot + strlen(snapshot) + 1, end);
    struct json *settings = json_in_arena(arena, json_parse_stored(first, strlen(first), NULL));
    const struct json *state = json_get(settings, "state");
    *request = (struct run_request){
        .workflow = snapshot_load(snapshot, strlen(snapshot), &node_registry, NULL),
        .is_trusted = json_boolean(json_get(settings, "is_trusted"), false),
        .inputs = json_get(settings, "inputs"),
        .state = json_type(state) == JSON_OBJECT ? state : NULL,
        .input = json_boolean(json_get(settings, "has_input"), false) ? input : NULL,
        .input_size = (size_t)(end - input),
        .jobs = (int)json_integer(json_get(settings, "jobs"), 0),
        .on_prompt = json_get_text(settings, "on_prompt"),
        .earlier_run = json_get_text(settings, "earlier_run"),
        .from_node = json_get_text(settings, "from_node"),
        .only_node = json_get_text(settings, "only_node"),
    };
    return request->workflow != NULL;
}
