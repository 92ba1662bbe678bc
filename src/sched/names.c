#include "names.h"

#include <string.h>

#include "weir/model/expand.h"

#include "attempt.h"
#include "facts.h"
#include "state.h"

/* One question from an expression. */
struct lookup {
    struct names *names;
    const char *const *path;
    size_t count;
    struct arena *scratch;
    struct expr_found *found;
    struct error *error;
};

static void answer_json(const struct lookup *lookup, const struct json *value)
{
    *lookup->found = (struct expr_found){ .type = EXPR_JSON, .json = value };
}

static void answer_new(const struct lookup *lookup, struct json *value)
{
    answer_json(lookup, json_in_arena(lookup->scratch, value));
}

static void answer_bytes(const struct lookup *lookup, const char *bytes, size_t size)
{
    if (bytes)
        *lookup->found = (struct expr_found){ .type = EXPR_TEXT, .bytes = bytes, .size = size };
}

/* NULL is null. */
static void answer_text(const struct lookup *lookup, const char *text)
{
    if (text)
        answer_bytes(lookup, text, strlen(text));
    else
        answer_new(lookup, json_new_null());
}

static void answer_buffer(const struct lookup *lookup, struct buffer *text)
{
    size_t size = text->size;
    answer_bytes(lookup, arena_adopt(lookup->scratch, buffer_take(text), free), size);
}

static void answer_group(const struct lookup *lookup, const char *const *keys)
{
    *lookup->found = (struct expr_found){ .type = EXPR_GROUP, .keys = keys };
}

static void answer_output(const struct lookup *lookup, struct payload *output, bool is_raw)
{
    size_t size = 0;
    const char *bytes = "";
    if (output)
        bytes = is_raw ? payload_bytes(output, &size, lookup->error)
                       : payload_trimmed(output, &size, lookup->error);
    answer_bytes(lookup, bytes, size);
}

static void answer_data(const struct lookup *lookup, struct facts *facts)
{
    if (!facts_read_data(facts, lookup->error))
        return;
    if (facts->data)
        answer_json(lookup, facts->data);
    else if (!facts->output || payload_bytes(facts->output, NULL, lookup->error))
        answer_new(lookup, json_new_null());
}

static void answer_fact(const struct lookup *lookup, struct facts *facts, const char *key)
{
    if (text_equal(key, "output") || text_equal(key, "raw_output"))
        answer_output(lookup, facts->output, text_equal(key, "raw_output"));
    else if (text_equal(key, "data"))
        answer_data(lookup, facts);
    else if (text_equal(key, "status"))
        answer_text(lookup, node_status_name(facts->status));
    else if (text_equal(key, "exit_code"))
        answer_new(lookup, facts->exit_code == NO_EXIT_CODE ? json_new_null()
                                                            : json_new_integer(facts->exit_code));
    else if (text_equal(key, "error"))
        answer_text(lookup, facts->error);
    else if (text_equal(key, "stderr"))
        answer_text(lookup, facts->error_output ? facts->error_output : "");
    else if (text_equal(key, "timed_out"))
        answer_new(lookup, json_new_boolean(facts->timed_out));
}

static void lookup_nodes(const struct lookup *lookup)
{
    static const char *const keys[] = { "output", "data", "status", "exit_code", "visits", NULL };
    const struct names *names = lookup->names;
    if (lookup->count == 1) {
        answer_group(lookup, NULL);
        return;
    }
    const struct node *node = workflow_find_node(names->scope->workflow, lookup->path[1]);
    if (!node)
        return;
    struct node_run *run = &names->scope->nodes[node->index];
    bool is_ending =
        run == names->run && names->facts && run->visit && run->visit->phase != VISIT_ROUTING;
    if (lookup->count == 2)
        answer_group(lookup, keys);
    else if (text_equal(lookup->path[2], "visits"))
        answer_new(lookup, json_new_integer(run->visit_count));
    else if (is_ending)
        answer_fact(lookup, names->facts, lookup->path[2]);
    else if (run->last_visit || text_equal(lookup->path[2], "status"))
        answer_fact(lookup, &run->facts, lookup->path[2]);
}

static void lookup_run(const struct lookup *lookup)
{
    static const char *const keys[] = { "id", "name", "status", "error", NULL };
    const struct scope *scope = lookup->names->scope;
    const struct sched_reader *reader = &scope->sched->options.reader;
    const char *key = lookup->path[lookup->count - 1];
    if (lookup->count == 1)
        answer_group(lookup, keys);
    else if (text_equal(key, "id"))
        answer_text(lookup, scope->sched->options.run_id);
    else if (text_equal(key, "name"))
        answer_text(lookup, scope->workflow->name);
    else if (text_equal(key, "status"))
        answer_text(lookup, run_status_name(scope->verdict.status));
    else if (text_equal(key, "error"))
        answer_text(lookup, scope->verdict.error ? scope->verdict.error : "");
    else if (text_equal(key, "given_state"))
        answer_json(lookup, scope->sched->given_state);
    else if (text_equal(key, "workspace"))
        answer_text(lookup, reader->workspace(reader->context, scope->id, lookup->error));
}

static void lookup_inputs(const struct lookup *lookup)
{
    answer_json(lookup, lookup->names->scope->inputs);
}

static void lookup_state(const struct lookup *lookup)
{
    answer_json(lookup, state_value(lookup->names->scope->state));
}

static void lookup_extensions(const struct lookup *lookup)
{
    answer_json(lookup, json_get(state_value(lookup->names->scope->state), EXTENSIONS_KEY));
}

const struct message_list *names_messages(const struct names *names)
{
    static const struct message_list none;
    if (names->attempt)
        return attempt_inputs(names->attempt);
    return names->run ? &names->run->queue.messages : &none;
}

/* Of a conversation, what has come since the node's own last reply. */
static struct message_list new_messages(const struct names *names)
{
    struct message_list all = *names_messages(names);
    size_t first = all.count && names->run->node->kind->keeps_conversation ? all.count : 0;
    while (first && !(all.items[first - 1].role == ROLE_ASSISTANT &&
                      all.items[first - 1].source == names->run->node->id))
        first--;
    return first ? (struct message_list){ all.items + first, all.count - first, 0 } : all;
}

static void lookup_input(const struct lookup *lookup)
{
    struct message_list messages = new_messages(lookup->names);
    struct buffer text = { 0 };
    VECTOR_EACH (message, &messages) {
        size_t size = 0;
        const char *bytes = payload_trimmed(message->body, &size, lookup->error);
        if (message != messages.items)
            buffer_add_byte(&text, '\n');
        if (bytes)
            buffer_add(&text, bytes, size);
    }
    answer_buffer(lookup, &text);
}

static void lookup_labelled_input(const struct lookup *lookup)
{
    struct buffer text = { 0 };
    message_list_write_labelled(&text, names_messages(lookup->names), lookup->error);
    answer_buffer(lookup, &text);
}

static void lookup_messages(const struct lookup *lookup)
{
    struct json *list = json_new_array();
    VECTOR_EACH (message, names_messages(lookup->names)) {
        size_t size = 0;
        const char *bytes = payload_bytes(message->body, &size, lookup->error);
        struct json *entry = json_append(list, json_new_object());
        json_set_text(entry, "source", message->source);
        json_set_text(entry, "role", message_role_name(message->role));
        json_add(entry, "text", bytes ? json_new_bytes(bytes, size) : NULL);
    }
    answer_new(lookup, list);
}

static void lookup_item(const struct lookup *lookup)
{
    if (lookup->names->attempt)
        answer_json(lookup, attempt_item(lookup->names->attempt, lookup->error));
}

static void lookup_index(const struct lookup *lookup)
{
    const struct attempt *attempt = lookup->names->attempt;
    if (attempt && attempt->id.item != NO_ITEM)
        answer_new(lookup, json_new_integer(attempt->id.item));
}

static void lookup_node(const struct lookup *lookup)
{
    if (lookup->names->run)
        answer_text(lookup, lookup->names->run->node->id);
}

static void lookup_changes(const struct lookup *lookup)
{
    const struct node_run *run = lookup->names->run;
    if (run && run->visit)
        answer_new(lookup, state_extract(lookup->names->scope->state, run->visit->written_paths));
}

static const struct {
    const char *name;
    void (*answer)(const struct lookup *lookup);
} roots[] = {
    { "state", lookup_state },     { "nodes", lookup_nodes },
    { "inputs", lookup_inputs },   { EXTENSIONS_KEY, lookup_extensions },
    { "run", lookup_run },         { "input", lookup_input },
    { "item", lookup_item },       { "index", lookup_index },
    { "node", lookup_node },       { "messages", lookup_messages },
    { "changes", lookup_changes }, { "labelled_input", lookup_labelled_input },
};

static bool names_lookup(void *context, const char *const *path, size_t count,
                         struct arena *scratch, struct expr_found *found, struct error *error)
{
    struct error own = { 0 };
    struct lookup lookup = { context, path, count, scratch, found, &own };
    size_t root = 0;
    while (root < COUNT_OF(roots) && !text_equal(roots[root].name, path[0]))
        root++;
    if (root < COUNT_OF(roots))
        roots[root].answer(&lookup);
    else if (lookup.names->facts)
        answer_fact(&lookup, lookup.names->facts, path[0]);
    bool is_answered = !own.code || error_set(error, own.code, "%s", own.message);
    error_clear(&own);
    return is_answered;
}

static const char *names_variable(void *context, const char *name)
{
    const struct scope *scope = ((struct names *)context)->scope;
    const struct sched_reader *reader = &scope->sched->options.reader;
    return reader->variable(reader->context, scope->workflow, name);
}

struct expr_scope names_scope(struct names *names)
{
    return (struct expr_scope){ names, names_lookup, names_variable };
}

struct json *names_expand_config(struct names *names, struct error *error)
{
    const struct node *node = names->run->node;
    struct expr_scope scope = names_scope(names);
    return config_expand_in(FIELDS_OF(node->kind), node->config, tree_get(node->source, "config"),
                            node->source->pos, &scope, error);
}
