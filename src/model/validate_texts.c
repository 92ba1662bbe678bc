/* Finds every expression, template and pattern of a workflow, and checks it where it stands. */
#include <ctype.h>
#include <string.h>

#include "checker.h"
#include "weir/base/regex.h"
#include "weir/model/config.h"
#include "weir/model/kind.h"
#include "weir/model/schema.h"

/* A tag in code is recognised only if it closes this soon, which keeps the scan linear. */
#define MAX_STRAY_TAG_SIZE 200

struct walk {
    struct checker *checker;
    struct site site;
};

static void check_expr(struct checker *checker, struct site site, const struct expr *expr)
{
    if (expr)
        check_references(checker, site, expr_references(expr));
}

static void check_template(struct checker *checker, struct site site,
                           const struct template *template)
{
    if (template)
        check_references(checker, site, template_references(template));
}

static void check_state_path(struct checker *checker, const char *path, struct source_pos pos)
{
    if (!*path || *path == '.' || text_ends_with(path, ".") || strstr(path, ".."))
        problems_add(checker->problems, ERROR_INVALID, pos,
                     "\"%s\" is not a state key; write one such as total or build.size", path);
    else if (text_starts_with(path, "state."))
        problems_add(checker->problems, ERROR_WARNING, pos,
                     "this stores at state.%s; for %s, write just \"%s\"", path, path,
                     path + strlen("state."));
}

static void check_assignments(struct checker *checker, struct site site, struct assignments set)
{
    for (size_t i = 0; i < set.count; i++) {
        const struct expr *value = set.items[i].value;
        check_expr(checker, site, value);
        if (value)
            check_state_path(checker, set.items[i].path, expr_pos(value));
    }
}

/* Such as MB for nodes.size.data.mb. */
static void add_variable_name(struct buffer *out, const struct expr_reference *reference)
{
    char *name = text_as_variable_name(reference->keys[reference->count - 1].text);
    buffer_format(out, "%s%s", isalpha((unsigned char)*name) ? "" : "VALUE", name);
    free(name);
}

static void report_tag_in_code(const struct walk *walk, const struct field *field,
                               const struct expr *expr, const struct expr_reference *reference)
{
    struct buffer name = { 0 };
    add_variable_name(&name, reference);
    bool is_python = text_equal(field->language, "py");
    char *source = text_trimmed(expr_source(expr));
    char quote = strchr(source, '"') ? '\'' : '"';
    if (field_find(FIELDS_OF(walk->site.node->kind), "env"))
        problems_add(
            walk->checker->problems, ERROR_INVALID, reference->keys[0].pos,
            "code is never templated; pass the value with env: {%s: %c{{ %s }}%c} and read "
            "%s%s%s",
            name.bytes, quote, source, quote, is_python ? "os.environ[\"" : "\"$", name.bytes,
            is_python ? "\"]" : "\"");
    else
        problems_add(walk->checker->problems, ERROR_INVALID, reference->keys[0].pos,
                     "code is never templated; pass {{ %s }} to it as input", source);
    free(source);
    buffer_free(&name);
}

/* The expression within the {{ }}, {% if %} or {% for %} that starts here, or NULL. */
static const struct expr *parse_stray_tag(struct arena *arena, const char *tag,
                                          struct source_pos pos)
{
    char *text = arena_copy(arena, tag, strnlen(tag, MAX_STRAY_TAG_SIZE));
    char *end = strstr(text, tag[1] == '{' ? "}}" : "%}"), *start = text + 2;
    if (!end || end < start)
        return NULL;
    end[end > start && end[-1] == '-' ? -1 : 0] = '\0';
    start += strspn(start, "- ");
    if (tag[1] == '%') {
        start = text_starts_with(start, "if ") ? start : strstr(start, " in ");
        if (!start)
            return NULL;
        start += strlen("if ");
    }
    pos.column += (int)(start - text);
    return expr_parse(arena, start, pos, NULL);
}

static void check_stray_tag(const struct walk *walk, const struct config_value *value,
                            const char *tag, struct source_pos pos)
{
    struct arena arena = { 0 };
    const struct expr *expr = parse_stray_tag(&arena, tag, pos);
    struct expr_references references =
        expr ? expr_references(expr) : (struct expr_references){ 0 };
    for (size_t i = 0; i < references.count; i++) {
        const struct expr_reference *reference = &references.items[i];
        if (!site_knows(walk->site, reference->keys[0].text))
            continue;
        if (value->type == FIELD_CODE)
            report_tag_in_code(walk, value->field, expr, reference);
        else
            problems_add(walk->checker->problems,
                         value->type == FIELD_TEXT ? ERROR_INVALID : ERROR_WARNING, pos,
                         "%s is not a template, so this would be used as written%s",
                         value->field->key, value->type == FIELD_TEXT ? "; it takes ${NAME}" : "");
        break;
    }
    arena_clear(&arena);
}

/* Other languages use braces too, so only a tag that names one of weir's values counts. */
static void check_untemplated(const struct walk *walk, const struct config_value *value,
                              const char *text)
{
    struct source_pos pos = value->pos;
    if (strstr(text, LITERAL_BRACES_MARK))
        return;
    for (const char *at = text; *at; at++) {
        if (at[0] == '{' && (at[1] == '{' || at[1] == '%'))
            check_stray_tag(walk, value, at, pos);
        pos = source_pos_after(pos, value->pos.column, at, 1);
    }
}

static void check_config_value(void *context, const struct config_value *value)
{
    const struct walk *walk = context;
    const char *text = json_text(value->value, NULL);
    struct arena arena = { 0 };
    struct error error = { 0 };
    if (!text)
        return;
    if (value->type == FIELD_EXPRESSION)
        check_expr(walk->checker, walk->site, expr_parse(&arena, text, value->pos, &error));
    else if (value->type == FIELD_REGEX && !strstr(text, "${"))
        regex_free(regex_new(text, 0, &error));
    else if (template_is_plain(text))
        return;
    else if (value->type == FIELD_TEMPLATE)
        check_template(walk->checker, walk->site, template_parse(&arena, text, value->pos, &error));
    else if (value->type == FIELD_CODE || value->type == FIELD_TEXT || value->type == FIELD_NAME)
        check_untemplated(walk, value, text);
    if (error.code != ERROR_NONE) {
        error_place(&error, value->pos);
        problems_take(walk->checker->problems, &error);
    }
    arena_clear(&arena);
}

static void check_node_texts(struct checker *checker, const struct node *node)
{
    struct site before = { SITE_BEFORE, node }, after = { SITE_AFTER, node };
    struct walk walk = { checker, { SITE_CONFIG, node } };
    if (node->gate) {
        check_template(checker, before, node->gate->message);
        check_expr(checker, before, node->gate->when);
    }
    if (node->each) {
        check_expr(checker, before, node->each->list);
        check_template(checker, before, node->each->file);
    }
    if (node->kind)
        config_walk(FIELDS_OF(node->kind), node->config, tree_get(node->source, "config"),
                    node->source->pos, check_config_value, &walk);
    check_expr(checker, after, node->fail_when);
    check_template(checker, after, node->failure_text);
    check_assignments(checker, after, node->set);
    if (node->save)
        check_state_path(checker, node->save, key_place(node->source, "save"));
}

static void check_edge_option(struct walk *walk, const struct edge *edge, const char *key,
                              const struct json *value)
{
    if (value)
        config_walk(FIELDS_OF(field_find(edge_fields, key)), value, tree_get(edge->source, key),
                    edge->source->pos, check_config_value, walk);
}

void check_texts(struct checker *checker)
{
    const struct workflow *workflow = checker->workflow;
    check_assignments(checker, (struct site){ SITE_START, NULL }, workflow->set_on_start);
    check_assignments(checker, (struct site){ SITE_AFTER, NULL }, workflow->set_on_failure);
    check_expr(checker, (struct site){ SITE_VERDICT, NULL }, workflow->succeed_when);
    for (size_t i = 0; i < workflow->node_count; i++)
        check_node_texts(checker, &workflow->nodes[i]);
    for (size_t i = 0; i < workflow->edge_count; i++) {
        const struct edge *edge = &workflow->edges[i];
        struct walk walk = { checker, { SITE_EDGE, edge->from } };
        check_expr(checker, walk.site, edge->when);
        check_assignments(checker, walk.site, edge->set);
        check_edge_option(&walk, edge, "process", edge->process);
        check_edge_option(&walk, edge, "dynamic", edge->dynamic);
    }
}
