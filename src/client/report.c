/* A run as one JSON object. */
#include "weir/client/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "source.h"
#include "weir/client/details.h"
#include "weir/os/clock.h"
#include "weir/os/files.h"
#include "weir/store/requests.h"

struct json *report_time(int64_t time_ms)
{
    time_t seconds = (time_t)(time_ms / 1000);
    struct tm parts;
    if (time_ms <= 0 || !gmtime_r(&seconds, &parts))
        return json_new_null();
    char text[64];
    size_t size = strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(text + size, sizeof text - size, ".%03dZ", (int)(time_ms % 1000));
    return json_new_text(text);
}

struct json *report_header(const struct run_header *header)
{
    struct json *report = json_new_object();
    bool has_ended = run_status_is_final(header->status);
    json_set_text(report, "id", header->id.text);
    json_set_text(report, "status", run_status_name(header->status));
    json_set_text(report, "name", header->name);
    json_set_text(report, "file", header->path);
    if (header->is_try)
        json_set_boolean(report, "try", true);
    json_set_text(report, "user", header->user);
    json_set(report, "started", report_time(header->started_ms));
    json_set(report, "ended", report_time(has_ended ? header->status_ms : 0));
    json_set_integer(report, "duration_ms", run_elapsed_ms(header, clock_wall_ms()));
    return report;
}

struct json *report_prompt(const struct prompt_view *prompt)
{
    struct json *report = json_new_object();
    char *id = text_format("p%d", (int)prompt->number);
    json_set_text(report, "id", id);
    free(id);
    json_set_text(report, "node", prompt->node);
    json_set_text(report, "kind", prompt_kind_name(prompt->kind));
    json_set_text(report, "text", prompt->text);
    if (prompt->options)
        json_set(report, "options", json_copy(prompt->options));
    if (prompt->deadline_ms)
        json_set(report, "deadline", report_time(prompt->deadline_ms));
    if (prompt->closed_ms) {
        json_set_text(report, "outcome", prompt_outcome_words(prompt->outcome));
        json_set_text(report, "who", prompt->who);
        json_set_text(report, prompt->outcome == PROMPT_ANSWERED ? "answer" : "note", prompt->note);
        json_set(report, "decided", report_time(prompt->closed_ms));
    }
    return report;
}

static bool count_bytes(void *context, const char *bytes UNUSED, size_t size)
{
    *(uint64_t *)context += size;
    return true;
}

static bool write_bytes(void *context, const char *bytes, size_t size)
{
    return fd_write_all(*(int *)context, bytes, size);
}

/* Names, at key, a file in the run's folder that holds the content; it is written only once. */
static bool report_file(const struct run_view *view, struct json *report, const char *key,
                        const char *name, struct payload *content, struct error *error)
{
    char *path = text_format("%s/%s.%s", store_folder(view->source->store), name, key);
    struct replacement file = { 0 };
    bool ok = file_exists(path) || (replacement_begin(&file, path, 0600, error) &&
                                    (output_read(content, write_bytes, &file.fd, error) ||
                                     error_from_errno(error, "cannot write %s", path)) &&
                                    replacement_commit(&file, error));
    replacement_abandon(&file);
    json_set_text(report, key, path);
    free(path);
    return ok;
}

static bool report_stored_output(const struct run_view *view, struct json *report,
                                 struct payload *output, struct error *error)
{
    if (!output || payload_size(output) <= LARGEST_WHOLE_OUTPUT) {
        size_t size = 0;
        const char *bytes = output ? payload_bytes(output, &size, error) : "";
        json_set(report, "output", bytes ? json_new_bytes(bytes, size) : NULL);
        return bytes;
    }
    /* The stored file serves as it is, unless a secret was cut out of it. */
    uint64_t shown_size = 0;
    json_set(report, "output", NULL);
    if (!output_read(output, count_bytes, &shown_size, error))
        return false;
    if (shown_size != payload_size(output))
        return report_file(view, report, "output_file", path_name(payload_path(output)), output,
                           error);
    json_set_text(report, "output_file", payload_path(output));
    return true;
}

/* A file that someone has deleted to make room must not hide the rest of the run. */
static void report_output(const struct run_view *view, struct json *report, struct payload *output)
{
    struct error error = { 0 };
    if (!report_stored_output(view, report, output, &error))
        json_set_text(report, "output_error", error.message);
    error_clear(&error);
}

/* Takes data over. name tells this result from the run's others. */
static bool report_data(const struct run_view *view, struct json *report, struct json *data,
                        const char *name, struct error *error)
{
    struct buffer text = { 0 };
    if (data)
        json_write(&text, data, JSON_COMPACT);
    bool is_large = text.size > LARGEST_WHOLE_OUTPUT, ok = true;
    json_set(report, "data", is_large ? NULL : data);
    if (is_large) {
        json_free(data);
        struct payload *content = payload_from_bytes(text.bytes, text.size);
        ok = report_file(view, report, "data_file", name, content, error);
        payload_release(content);
    }
    buffer_free(&text);
    return ok;
}

static struct json *report_exit_code(int32_t exit_code)
{
    return exit_code == NO_EXIT_CODE ? json_new_null() : json_new_integer(exit_code);
}

static struct json *report_item_counts(const struct item_counts *counts)
{
    struct json *report = json_new_object();
    json_set_integer(report, "total", counts->total);
    json_set_integer(report, "succeeded", counts->succeeded);
    json_set_integer(report, "failed", counts->failed);
    return report;
}

static bool report_node(const struct run_view *view, const struct node_view *node,
                        struct json *report, struct error *error)
{
    /* While a node waits or runs again, its last result still stands. */
    const struct visit_view *visit = node->last;
    while (visit && !visit->result_sequence)
        visit = visit->previous;
    struct record result = { 0 };
    bool ok = !visit || view_read_record(view, visit->result_sequence, &result, error);
    struct payload *output = shown_payload(result.body);
    char name[32];
    snprintf(name, sizeof name, "%" PRId64, result.sequence);
    json_set_text(report, "status", visit_status_name(node->last, node->status));
    json_set_integer(report, "visits", node->visits);
    report_output(view, report, output);
    ok = ok && report_data(view, report, shown_data(&result), name, error);
    json_set(report, "exit_code", report_exit_code(visit ? visit->exit_code : NO_EXIT_CODE));
    json_set_text(report, "error", visit ? visit->error : NULL);
    json_set_integer(report, "duration_ms", node->busy_ms);
    if (node->last && node->last->is_fan_out)
        json_set(report, "items", report_item_counts(&node->last->items));
    if (visit && visit->is_reused)
        json_set_boolean(report, "reused", true);
    payload_release(output);
    record_clear(&result);
    return ok;
}

static struct json *report_finish(struct json *report, bool ok)
{
    if (!ok)
        json_free(report);
    return ok ? report : NULL;
}

struct json *run_report(const struct run_view *view, struct error *error)
{
    struct json *report = report_header(&view->header);
    bool ok = true;
    report_output(view, report, view->output);
    json_set_text(report, "error", view->error);
    json_set(report, "inputs", json_copy(view->inputs));
    json_set(report, "state", json_copy(view->state));
    json_set_integer(report, "tokens", view->tokens);
    json_set(report, "cost_usd", json_new_double(view->cost_usd));
    struct json *nodes = json_set(report, "nodes", json_new_object());
    for (size_t i = 0; ok && i < view->workflow->node_count; i++) {
        struct json *node = json_add(nodes, view->workflow->nodes[i].id, json_new_object());
        ok = report_node(view, &view->top->nodes[i], node, error);
    }
    struct json *open = json_set(report, "prompts", json_new_array());
    struct json *closed = json_set(report, "decisions", json_new_array());
    VECTOR_EACH (prompt, &view->prompts)
        json_append((*prompt)->closed_ms ? closed : open, report_prompt(*prompt));
    return report_finish(report, ok);
}

struct json *report_item(const struct run_view *view, const struct item_row *row,
                         struct error *error)
{
    struct json *report = json_new_object();
    struct json *data = row->data ? json_copy(row->data) : payload_parse(row->output, NULL);
    char name[64];
    snprintf(name, sizeof name, "%d-%d-%" PRId64, (int)row->visit, (int)row->item, row->ended_ms);
    json_set_integer(report, "index", row->item);
    json_set(report, "item", json_copy(row->value));
    json_set_text(report, "status",
                  visit_status_name(run_view_visit(view, row->visit), row->status));
    json_set_integer(report, "attempts", row->attempt);
    report_output(view, report, row->output);
    bool ok = report_data(view, report, data, name, error);
    json_set(report, "exit_code", report_exit_code(row->exit_code));
    json_set_text(report, "error", row->error);
    return report_finish(report, ok);
}
