#include "last_run.h"

#include <string.h>

#include "weir/client/details.h"
#include "weir/client/runs.h"
#include "weir/expr/expr.h"
#include "weir/os/files.h"
#include "weir/store/watch.h"

#define OPERAND_LENGTH 40

struct run_scope {
    const struct last_run *run;
    const char *node_id;
};

void last_run_rest(struct last_run *run)
{
    store_watch_free(run->watch);
    run->watch = NULL;
    run->is_stale = true;
}

void last_run_free(struct last_run *run)
{
    last_run_rest(run);
    run_view_close(run->view);
    *run = (struct last_run){ .is_stale = true };
}

static void last_run_follow(void *context)
{
    struct last_run *run = context;
    int64_t sequence = run->view->sequence;
    if (!run_view_refresh(run->view, NULL) || run_status_is_final(run->view->header.status)) {
        store_watch_free(run->watch);
        run->watch = NULL;
    }
    if (run->view->sequence != sequence)
        app_redraw(run->app);
}

static struct run_id latest_run_of(const char *path)
{
    struct arena arena = { 0 };
    struct run_entries entries = { 0 };
    struct run_id id = { "" };
    char *real_path = path_resolve(path);
    runs_list(&arena, &entries, NULL);
    VECTOR_EACH (entry, &entries) {
        if (!entry->damage && !entry->header.is_try && text_equal(entry->header.path, real_path)) {
            id = entry->header.id;
            break;
        }
    }
    free(real_path);
    VECTOR_FREE(&entries);
    arena_clear(&arena);
    return id;
}

void last_run_find(struct last_run *run, struct app *app, const char *path)
{
    struct run_id id = path ? latest_run_of(path) : run->started;
    if (!*id.text)
        id = run->started;
    last_run_rest(run);
    run->app = app;
    run->is_stale = false;
    if (!run->view || !text_equal(run->view->header.id.text, id.text)) {
        run_view_close(run->view);
        run->view = *id.text ? run_view_open(id.text, NULL) : NULL;
    }
    if (!run->view)
        return;
    run->watch = store_watch_run(app_loop(app), id.text, last_run_follow, run, NULL);
    last_run_follow(run);
    app_redraw(app);
}

const struct node_view *last_run_node(const struct last_run *run, const char *node_id)
{
    if (!run->view || !run->view->top || !node_id)
        return NULL;
    const struct node *node = workflow_find_node(run->view->workflow, node_id);
    return node ? &run->view->top->nodes[node->index] : NULL;
}

static struct expr_found found_json(const struct json *value)
{
    return (struct expr_found){ .type = EXPR_JSON, .json = value };
}

static struct expr_found found_made(struct arena *arena, struct json *value)
{
    return found_json(json_in_arena(arena, value));
}

static bool find_output(struct payload *output, bool is_raw, struct expr_found *found,
                        struct error *error)
{
    *found = (struct expr_found){ .type = EXPR_TEXT, .bytes = "" };
    if (output)
        found->bytes = is_raw ? payload_bytes(output, &found->size, error)
                              : payload_trimmed(output, &found->size, error);
    return found->bytes != NULL;
}

static bool find_node_field(const struct last_run *run, const char *node_id, const char *field,
                            struct arena *scratch, struct expr_found *found, struct error *error)
{
    const struct node_view *node = last_run_node(run, node_id);
    struct visit_details details = { 0 };
    if (node && text_equal(field, "status"))
        *found = found_made(scratch, json_new_text(node_status_name(node->status)));
    else if (node && text_equal(field, "visits"))
        *found = found_made(scratch, json_new_integer(node->visits));
    else if (!node || !node->last)
        return error_set(error, ERROR_NOT_FOUND, "%s did not run", node_id ? node_id : "it");
    else if (!visit_details_read(run->view, node->last, scratch, &details, error))
        return false;
    else if (text_equal(field, "exit_code") && node->last->exit_code != NO_EXIT_CODE)
        *found = found_made(scratch, json_new_integer(node->last->exit_code));
    else if (text_equal(field, "error"))
        *found = found_made(scratch, json_new_text(details.error));
    else if (text_equal(field, "data") && details.data)
        *found = found_json(details.data);
    else if (text_equal(field, "data") || text_equal(field, "exit_code"))
        *found = found_made(scratch, json_new_null());
    else if (text_equal(field, "output") || text_equal(field, "raw_output"))
        return find_output(details.output, text_equal(field, "raw_output"), found, error);
    else
        return error_set(error, ERROR_UNSUPPORTED, "%s is known only during a run", field);
    return true;
}

static bool run_lookup(void *context, const char *const *path, size_t count, struct arena *scratch,
                       struct expr_found *found, struct error *error)
{
    const struct run_scope *scope = context;
    const struct run_view *view = scope->run->view;
    if (text_equal(path[0], "inputs"))
        *found = found_json(view->inputs);
    else if (text_equal(path[0], "state"))
        *found = found_json(view->state);
    else if (text_equal(path[0], "extensions"))
        *found = found_json(json_get(view->state, "extensions"));
    else if (text_equal(path[0], "nodes") && count < 3)
        found->type = EXPR_GROUP;
    else
        return find_node_field(scope->run, count == 3 ? path[1] : scope->node_id, path[count - 1],
                               scratch, found, error);
    return true;
}

const struct json *last_run_evaluate(const struct last_run *run, const char *node_id,
                                     const char *expression, struct arena *arena)
{
    const struct expr *expr = run->view ? expr_parse(arena, expression, NOWHERE, NULL) : NULL;
    struct expr_scope scope = { .context = &(struct run_scope){ run, node_id },
                                .lookup = run_lookup };
    struct error error = { 0 };
    struct json *value = expr ? expr_evaluate(expr, &scope, &error) : NULL;
    error_clear(&error);
    return value ? json_in_arena(arena, value) : NULL;
}

static void operands_describe(const struct json *operands, struct buffer *out)
{
    JSON_EACH (operand, operands) {
        const struct json *value = json_get(operand, "value");
        char *text = value ? json_print(value, JSON_SPACED)
                           : text_copy(json_text(json_get(operand, "summary"), "missing"));
        buffer_format(out, "%s%s = %.*s", operand == json_first(operands) ? " (" : ", ",
                      json_get_text(operand, "name"),
                      (int)utf8_prefix_size(text, strlen(text), OPERAND_LENGTH), text);
        free(text);
    }
    buffer_add_text(out, json_count(operands) ? ")" : "");
}

bool last_run_describe_condition(const struct last_run *run, const char *node_id,
                                 const char *condition, struct buffer *out)
{
    struct arena arena = { 0 };
    bool has_value = run->view && !text_is_blank(condition) && !text_equal(condition, "else");
    const struct expr *expr = has_value ? expr_parse(&arena, condition, NOWHERE, NULL) : NULL;
    struct expr_scope scope = { .context = &(struct run_scope){ run, node_id },
                                .lookup = run_lookup };
    struct json *operands = json_in_arena(&arena, json_new_array());
    struct error error = { 0 };
    bool result;
    if (expr && expr_test(expr, &scope, &result, operands, &error)) {
        buffer_add_text(out, result ? "true" : "false");
        operands_describe(operands, out);
    } else if (expr) {
        buffer_format(out, "no value: %s", error.message);
    }
    error_clear(&error);
    arena_clear(&arena);
    return expr;
}
