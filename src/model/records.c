#include "weir/model/records.h"

#include <string.h>

#include "weir/base/text.h"

const char *run_status_name(enum run_status status)
{
    static const char *const names[] = {
        [RUN_RUNNING] = "running",         [RUN_WAITING] = "waiting",     [RUN_PAUSED] = "paused",
        [RUN_INTERRUPTED] = "interrupted", [RUN_SUCCEEDED] = "succeeded", [RUN_FAILED] = "failed",
        [RUN_REJECTED] = "rejected",       [RUN_CANCELLED] = "cancelled",
    };
    return (size_t)status < COUNT_OF(names) ? names[status] : "unknown";
}

const char *node_status_name(enum node_status status)
{
    static const char *const names[] = {
        [NODE_PENDING] = "pending", [NODE_WAITING] = "waiting",
        [NODE_RUNNING] = "running", [NODE_SUCCEEDED] = "succeeded",
        [NODE_FAILED] = "failed",   [NODE_REJECTED] = "rejected",
        [NODE_SKIPPED] = "skipped", [NODE_CANCELLED] = "cancelled",
        [NODE_UNKNOWN] = "unknown",
    };
    return (size_t)status < COUNT_OF(names) ? names[status] : "unknown";
}

bool run_status_is_final(enum run_status status)
{
    return status >= RUN_SUCCEEDED;
}

bool node_path_covers(const char *outer, const char *path)
{
    return text_starts_with(path, outer) && strchr("/", path[strlen(outer)]);
}

void task_result_clear(struct task_result *result)
{
    free(result->error);
    free(result->error_output);
    message_list_free(&result->outputs);
    message_list_free(&result->history);
    json_free(result->data);
    json_free(result->state_changes);
    json_free(result->memo);
    json_free(result->audit);
    *result = TASK_RESULT_EMPTY;
}

void record_clear(struct record *record)
{
    payload_release(record->body);
    json_free(record->detail);
    record->body = NULL;
    record->detail = NULL;
}

struct json *record_data(const struct record *record)
{
    const struct json *data = json_get(record->detail, "data");
    return data ? json_copy(data) : payload_parse(record->body, NULL);
}

const struct json *state_get_path(const struct json *state, const struct json *path)
{
    JSON_EACH (step, path)
        state = json_get(state, json_text(step, ""));
    return state;
}

void state_put_path(struct json *state, const struct json *path, const struct json *value)
{
    struct json *member = state;
    JSON_EACH (step, path) {
        if (json_type(member) != JSON_OBJECT)
            json_replace(member, json_new_object());
        struct json *inner = json_get(member, json_text(step, ""));
        member = inner ? inner : json_add(member, json_text(step, ""), NULL);
    }
    json_replace(member, json_copy(value));
}

void state_apply_changes(struct json *state, const struct json *changes)
{
    JSON_EACH (change, changes)
        state_put_path(state, json_get(change, "path"), json_get(change, "value"));
}
