/* Statements to text. */
#include <string.h>

#include "builtin.h"

static void render_block(struct evaluation *evaluation, const struct statement *statement,
                         struct buffer *out);

static void bind(struct evaluation *evaluation, const char *name, struct value value)
{
    struct binding binding = { name, value, evaluation->bindings };
    evaluation->bindings = arena_copy(evaluation->scratch, &binding, sizeof binding);
}

static void bind_names(struct evaluation *evaluation, const struct statement *statement,
                       struct value value)
{
    evaluation->focus = statement->start;
    if (statement->name_count == 1) {
        bind(evaluation, statement->names[0], value);
        return;
    }
    struct value parts = value_members(evaluation, value_require(evaluation, value));
    if (parts.size != statement->name_count)
        evaluation_fail(evaluation, "cannot share %zu values among %zu names%s", parts.size,
                        statement->name_count,
                        value.type == VALUE_TEXT ? "; for the pairs of an object, use .items()"
                                                 : "");
    for (size_t i = 0; i < parts.size && !evaluation->failed; i++)
        bind(evaluation, statement->names[i], parts.items[i]);
}

/* What is bound or built within a frame ends with it, so a long loop needs no more memory than one
 * of its turns. */
struct frame {
    struct arena scratch, *outer_scratch;
    const struct binding *outer_bindings;
    size_t outer_memory;
};

static void frame_enter(struct evaluation *evaluation, struct frame *frame)
{
    *frame = (struct frame){ .outer_scratch = evaluation->scratch,
                             .outer_bindings = evaluation->bindings,
                             .outer_memory = evaluation->memory };
    evaluation->scratch = &frame->scratch;
}

static void frame_leave(struct evaluation *evaluation, struct frame *frame)
{
    arena_clear(&frame->scratch);
    evaluation->scratch = frame->outer_scratch;
    evaluation->bindings = frame->outer_bindings;
    evaluation->memory = frame->outer_memory;
}

static void render_framed(struct evaluation *evaluation, const struct statement *block,
                          struct buffer *out)
{
    struct frame frame;
    frame_enter(evaluation, &frame);
    render_block(evaluation, block, out);
    frame_leave(evaluation, &frame);
}

static void bind_loop(struct evaluation *evaluation, struct value list, size_t index)
{
    int64_t at = (int64_t)index, length = (int64_t)list.size;
    struct value pairs[] = {
        value_word("index"),     value_integer(at + 1),
        value_word("index0"),    value_integer(at),
        value_word("revindex"),  value_integer(length - at),
        value_word("revindex0"), value_integer(length - at - 1),
        value_word("first"),     value_boolean(at == 0),
        value_word("last"),      value_boolean(at == length - 1),
        value_word("length"),    value_integer(length),
        value_word("previtem"),  at > 0 ? list.items[at - 1] : MISSING,
        value_word("nextitem"),  at + 1 < length ? list.items[at + 1] : MISSING,
    };
    bind(evaluation, "loop",
         (struct value){ .type = VALUE_OBJECT,
                         .height = list.height,
                         .size = COUNT_OF(pairs) / 2,
                         .items = arena_copy(evaluation->scratch, pairs, sizeof pairs) });
}

static struct value filter_items(struct evaluation *evaluation, const struct statement *statement,
                                 struct value list)
{
    struct values kept = { 0 };
    for (size_t i = 0; i < list.size && !evaluation->failed; i++) {
        struct frame frame;
        frame_enter(evaluation, &frame);
        bind_names(evaluation, statement, list.items[i]);
        bool is_kept = value_is_true(evaluate(evaluation, statement->condition));
        frame_leave(evaluation, &frame);
        if (is_kept)
            values_add(evaluation, &kept, list.items[i]);
    }
    return value_take_list(evaluation, &kept);
}

static void render_for(struct evaluation *evaluation, const struct statement *statement,
                       struct buffer *out)
{
    struct value list = evaluate_present(evaluation, statement->value);
    evaluation->focus = statement->value->start;
    list = value_members(evaluation, list);
    if (statement->condition)
        list = filter_items(evaluation, statement, list);
    if (list.size == 0)
        render_framed(evaluation, statement->otherwise, out);
    for (size_t i = 0; i < list.size && evaluation_spend(evaluation, 4); i++) {
        struct frame frame;
        frame_enter(evaluation, &frame);
        bind_names(evaluation, statement, list.items[i]);
        if (statement->uses_loop)
            bind_loop(evaluation, list, i);
        render_block(evaluation, statement->body, out);
        frame_leave(evaluation, &frame);
    }
}

static void render_if(struct evaluation *evaluation, const struct statement *branch,
                      struct buffer *out)
{
    while (!value_is_true(evaluate(evaluation, branch->condition))) {
        branch = branch->otherwise;
        if (!branch || branch->type != STATEMENT_IF || branch->next) {
            render_block(evaluation, branch, out);
            return;
        }
    }
    render_block(evaluation, branch->body, out);
}

static void render_set(struct evaluation *evaluation, const struct statement *statement)
{
    struct buffer text = { 0 };
    render_framed(evaluation, statement->body, &text);
    bind_names(evaluation, statement,
               statement->value ? evaluate(evaluation, statement->value)
                                : value_take_text(evaluation, &text));
}

static void render_text(struct evaluation *evaluation, const struct statement *statement,
                        struct buffer *out)
{
    struct error error = { 0 };
    size_t offset;
    if (variables_expand_at(out, statement->text, evaluation->scope, &offset, &error))
        return;
    evaluation->focus = statement->start + offset;
    evaluation_fail_with(evaluation, &error);
}

static bool is_untaken_choice(struct value value)
{
    return value.type == VALUE_MISSING && value.absence && value.absence->term->type == TERM_CHOICE;
}

static void render_url_part(struct evaluation *evaluation, struct value value, struct buffer *out)
{
    size_t start = out->size;
    bool is_in_query = strchr(buffer_text(out), '?');
    add_url_encoded(out, value_printed(evaluation, value), is_in_query);
    char *path = text_format("/%s/", buffer_text(out) + start);
    if (!is_in_query && strstr(path, "/../"))
        evaluation_fail(evaluation, "a value in an address may not climb its path with \"..\"");
    free(path);
}

static void render_print(struct evaluation *evaluation, const struct statement *statement,
                         struct buffer *out)
{
    struct value value = evaluate(evaluation, statement->value);
    if (is_untaken_choice(value))
        return;
    value = value_require(evaluation, value);
    /* The host and port are the author's to give, whole or in parts. */
    const char *host = strstr(evaluation->prints_url ? buffer_text(out) : "", "://");
    if (host && strpbrk(host + 3, "/?") && !value.is_escaped)
        render_url_part(evaluation, value, out);
    else
        value_print(evaluation, out, value);
}

static void render_block(struct evaluation *evaluation, const struct statement *statement,
                         struct buffer *out)
{
    for (; statement && evaluation_spend(evaluation, 1); statement = statement->next) {
        if (statement->type == STATEMENT_TEXT)
            render_text(evaluation, statement, out);
        else if (statement->type == STATEMENT_PRINT)
            render_print(evaluation, statement, out);
        else if (statement->type == STATEMENT_IF)
            render_if(evaluation, statement, out);
        else if (statement->type == STATEMENT_FOR)
            render_for(evaluation, statement, out);
        else if (statement->type == STATEMENT_SET)
            render_set(evaluation, statement);
        else
            evaluation->spells_python = statement->is_python;
        evaluation->focus = statement->start;
        evaluation_allows_text(evaluation, out->size);
    }
}

static bool render(const struct template *template, const struct expr_scope *scope, bool is_url,
                   struct buffer *out, struct error *error)
{
    struct arena scratch = { 0 };
    struct evaluation evaluation = {
        .source = &template->source,
        .scope = scope,
        .error = error,
        .scratch = &scratch,
        .prints_url = is_url,
    };
    render_block(&evaluation, template->statements, out);
    return evaluation_end(&evaluation);
}

bool template_render(const struct template *template, const struct expr_scope *scope,
                     struct buffer *out, struct error *error)
{
    return render(template, scope, false, out, error);
}

bool template_render_url(const struct template *template, const struct expr_scope *scope,
                         struct buffer *out, struct error *error)
{
    return render(template, scope, true, out, error);
}

struct json *template_evaluate(const struct template *template, const struct expr_scope *scope,
                               struct error *error)
{
    const struct statement *only = template->statements;
    if (only && only->type == STATEMENT_PRINT && !only->next &&
        (only->value->type != TERM_CHOICE || only->value->parts[2]))
        return evaluate_to_json(&template->source, only->value, scope, error);
    struct buffer text = { 0 };
    struct json *json = NULL;
    if (template_render(template, scope, &text, error))
        json = json_new_bytes(buffer_text(&text), text.size);
    buffer_free(&text);
    return json;
}
