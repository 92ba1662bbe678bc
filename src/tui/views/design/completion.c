#include "completion.h"

#include <ctype.h>
#include <string.h>

#include "../../widgets/text_rows.h"
#include "weir/expr/expr.h"
#include "weir/model/graph.h"
#include "weir/model/validate.h"

#define MOST_KEYS 200
#define SAMPLE_LENGTH 60

struct search {
    struct completion *completion;
    const struct completion_site *site;
    const struct workflow *workflow;
    struct arena arena;
    struct map offered;
};

static void offer(struct search *search, const char *word, const char *detail)
{
    if (!map_put(&search->offered, word, search))
        filter_add(&search->completion->filter, word, detail);
}

static void offer_known(struct search *search, const struct known_name *names, bool goes_by_site)
{
    for (; names->name; names++)
        if (!goes_by_site || names->sites & search->site->site)
            offer(search, names->name, names->help);
}

static void offer_helps(struct search *search, const struct expr_help *(*help_at)(size_t index))
{
    for (size_t i = 0; help_at(i); i++)
        offer(search, help_at(i)->name, help_at(i)->summary);
}

static void offer_keys(struct search *search, const struct json *object)
{
    size_t count = 0;
    JSON_EACH (member, json_type(object) == JSON_OBJECT ? object : NULL) {
        char *text = json_type(member) >= JSON_ARRAY ? text_copy(json_type_name(member))
                                                     : json_print(member, JSON_SPACED);
        text[utf8_prefix_size(text, strlen(text), SAMPLE_LENGTH)] = '\0';
        offer(search, json_key(member), text);
        free(text);
        if (++count == MOST_KEYS)
            break;
    }
}

static void offer_nodes(struct search *search, bool only_upstream)
{
    const struct node *own = only_upstream ? search->site->node : NULL;
    struct graph *graph = own ? graph_new(search->workflow) : NULL;
    for (size_t i = 0; i < search->workflow->node_count; i++) {
        const struct node *node = &search->workflow->nodes[i];
        if (!own || graph_is_finally(graph, own) || graph_is_upstream(graph, node, own) ||
            (node == own && search->site->site & (SITE_EDGE | SITE_AFTER)))
            offer(search, node->id, node->description ? node->description : node->type);
    }
    if (graph)
        graph_free(graph);
}

static void offer_state(struct search *search)
{
    offer_keys(search, search->workflow->state);
    for (size_t i = 0; i < search->workflow->node_count; i++) {
        const struct node *node = &search->workflow->nodes[i];
        if (node->save)
            offer(search, arena_copy(&search->arena, node->save, strcspn(node->save, ".")),
                  arena_format(&search->arena, "saved by %s", node->id));
    }
}

/* What may follow a reference: what the workflow declares, and what the last run held there. */
static void offer_members(struct search *search, const char *reference)
{
    const struct expr *expr = expr_parse(&search->arena, reference, NOWHERE, NULL);
    if (!expr || expr_references(expr).count != 1)
        return;
    const struct expr_reference *parsed = expr_references(expr).items;
    const char *name = parsed->keys[0].text;
    if (text_equal(name, "nodes") && parsed->count == 1)
        offer_nodes(search, true);
    else if (text_equal(name, "nodes") && parsed->count == 2)
        offer_known(search, known_node_fields, false);
    else if (text_equal(reference, "run"))
        offer_known(search, known_run_fields, false);
    else if (text_equal(reference, "state"))
        offer_state(search);
    for (size_t i = 0; text_equal(reference, "inputs") && i < search->workflow->input_count; i++)
        offer(search, search->workflow->inputs[i].name, search->workflow->inputs[i].description);
    const struct node *node = search->site->node;
    offer_keys(search, last_run_evaluate(&search->site->design->last_run, node ? node->id : NULL,
                                         reference, &search->arena));
}

/* Where the reference that ends at end begins, such as nodes["a b"].data */
static size_t reference_start(const char *text, size_t end)
{
    for (int depth = 0; end; end--) {
        depth += (text[end - 1] == ']') - (text[end - 1] == '[');
        if (depth < 0 || (!depth && !is_word_byte(text[end - 1]) && !strchr(".[", text[end - 1])))
            break;
    }
    return end;
}

static bool is_within_quotes(const char *text, size_t size)
{
    char quote = 0;
    for (size_t i = 0; i < size; i++) {
        if (quote && text[i] == '\\')
            i++;
        else if (quote ? text[i] == quote : text[i] == '"' || text[i] == '\'')
            quote = quote ? 0 : text[i];
    }
    return quote;
}

static void offer_first_words(struct search *search, const char *before)
{
    static const char *const operators[] = { "and", "or", "not", "in", "is", "if", "else", NULL };
    if (text_ends_with(before, "|")) {
        offer_helps(search, expr_filter_help);
    } else if (text_ends_with(before, " is") || text_ends_with(before, " is not")) {
        offer_helps(search, expr_test_help);
    } else {
        /* The result at hand is what a condition is most often about. */
        for (const struct known_name *known = known_names; known->name; known++)
            if (known->sites & search->site->site && !(known->sites & SITE_BEFORE))
                offer(search, known->name, known->help);
        offer_known(search, known_names, true);
        if (!*before && search->site->site == SITE_EDGE)
            offer(search, "else", "No earlier condition of this node fired.");
        for (const char *const *word = operators; *before && *word; word++)
            offer(search, *word, NULL);
    }
}

/* The expression begins at first. */
static void offer_in_expression(struct search *search, const char *text, size_t first,
                                size_t cursor)
{
    struct completion *completion = search->completion;
    size_t start = cursor;
    while (start > first && is_word_byte(text[start - 1]))
        start--;
    completion->start = start;
    completion->follows_dot = start > first && text[start - 1] == '.';
    if (is_within_quotes(text + first, cursor - first) || is_word_byte(text[cursor]) ||
        (start < cursor && isdigit((unsigned char)text[start])))
        return;
    if (completion->follows_dot) {
        size_t from = first + reference_start(text + first, start - 1 - first);
        offer_members(search, arena_copy(&search->arena, text + from, start - 1 - from));
        return;
    }
    char *before = text_trimmed(arena_copy(&search->arena, text + first, start - first));
    if (start < cursor || !*before || text_ends_with(before, "|"))
        offer_first_words(search, before);
    free(before);
}

/* The place after the {{ or {% that is open at the cursor, or 0. */
static size_t open_tag_end(const char *text, size_t cursor)
{
    for (size_t at = cursor; at >= 2; at--) {
        if (text[at - 1] == '}' && strchr("}%", text[at - 2]))
            return 0;
        if (text[at - 2] == '{' && strchr("{%", text[at - 1]))
            return at;
    }
    return 0;
}

static void offer_for_field(struct search *search, const char *text, size_t cursor)
{
    const struct field *field = search->site->field;
    bool is_template = field->type == FIELD_TEMPLATE || field->type == FIELD_JSON_TEMPLATE;
    size_t tag_end = is_template ? open_tag_end(text, cursor) : 0;
    if (field->type == FIELD_EXPRESSION || tag_end) {
        offer_in_expression(search, text, tag_end, cursor);
    } else if (field->type == FIELD_NODE_ID) {
        offer_nodes(search, false);
        if (search->site->site == SITE_EDGE)
            offer(search, END_NODE_ID, "Takes the outcome, and stops nothing else.");
    } else {
        for (const char *const *choice = field->choices; choice && *choice; choice++)
            offer(search, *choice, NULL);
    }
}

void completion_find(struct completion *completion, const struct completion_site *site,
                     const struct editor *editor)
{
    struct search search = { .completion = completion,
                             .site = site,
                             .workflow = design_workflow(site->design) };
    const char *text = editor_text(editor);
    offer_for_field(&search, text, editor->cursor);
    if (map_count(&search.offered)) {
        completion->prefix =
            text_copy_bytes(text + completion->start, editor->cursor - completion->start);
        completion->filter.only_labels = true;
        filter_apply(&completion->filter, completion->prefix);
    }
    /* A whole word needs no help, and the keys go back to the form. */
    if (completion->prefix && map_has(&search.offered, completion->prefix))
        completion_clear(completion);
    map_free(&search.offered, NULL);
    arena_clear(&search.arena);
}

void completion_insert(struct completion *completion, struct editor *editor)
{
    const char *word = filter_selected(&completion->filter)->label;
    struct buffer key = { 0 };
    if (completion->follows_dot)
        expr_write_key(&key, word);
    editor_replace(editor, completion->start - completion->follows_dot, editor->cursor,
                   key.size ? key.bytes : word);
    buffer_free(&key);
}

void completion_clear(struct completion *completion)
{
    filter_free(&completion->filter);
    free(completion->prefix);
    *completion = (struct completion){ 0 };
}
