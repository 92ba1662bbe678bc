/* A document's text, its loaded workflow and its history. */
#include "document_parts.h"

struct document *document_new(const struct load_options *options)
{
    struct document *document = NEW(struct document);
    document->options = *options;
    document->is_own = true;
    document_load_again(document);
    return document;
}

static void forget_undone(struct document *document)
{
    while (document->history.count > document->applied_count)
        splices_free(&document->history.items[--document->history.count].splices);
}

void document_free(struct document *document)
{
    if (!document)
        return;
    document->applied_count = 0;
    forget_undone(document);
    VECTOR_FREE(&document->history);
    VECTOR_FREE(&document->groups);
    buffer_free(&document->text);
    buffer_free(&document->saved);
    free(document->path);
    free(document->converted_from);
    free(document->identity);
    document_let_draft_go(document);
    arena_clear(&document->arena);
    workflow_free(document->root);
    problems_free(&document->problems);
    problems_free(&document->translation_problems);
    text_list_free(&document->entered);
    free(document);
}

struct parsed_text document_parse(const struct document *document)
{
    struct parsed_text parsed = { .arena = NEW(struct arena) };
    const char *file = arena_text(parsed.arena, document->path ? document->path : UNTITLED);
    parsed.tree = source_parse(parsed.arena, buffer_text(&document->text), document->text.size,
                               file, &parsed.problems);
    return parsed;
}

void parsed_text_free(struct parsed_text *parsed)
{
    arena_clear(parsed->arena);
    free(parsed->arena);
    problems_free(&parsed->problems);
}

static struct workflow *load_parsed(const struct document *document, struct arena *arena,
                                    struct tree *tree, struct problems *problems)
{
    struct root_source source = {
        .arena = arena,
        .document = tree,
        .identity = document->identity,
        .files = document->files,
        .path = document->path ? document->path : document->converted_from,
    };
    problems_copy(problems, &document->translation_problems, 0);
    return load_root(&source, &document->options, problems);
}

struct workflow *document_load(const struct document *document, struct problems *problems)
{
    struct parsed_text parsed = document_parse(document);
    VECTOR_EACH (problem, &parsed.problems)
        problems_take(problems, problem);
    problems_free(&parsed.problems);
    return load_parsed(document, parsed.arena, parsed.tree, problems);
}

static const struct workflow *inline_subgraph(const struct workflow *workflow, const char *id)
{
    const struct node *node = workflow_find_node(workflow, id);
    return node && json_get(node->config, "workflow") ? node->subgraph : NULL;
}

static void drop_last_entered(struct document *document)
{
    struct text_list *entered = &document->entered;
    free(entered->items[--entered->count]);
    entered->items[entered->count] = NULL;
}

/* Leaves each subgraph that is no longer there. */
static void find_scope(struct document *document)
{
    size_t depth = 0;
    document->scope = document->root;
    for (const struct workflow *inner;
         depth < document->entered.count &&
         (inner = inline_subgraph(document->scope, document->entered.items[depth]));
         depth++)
        document->scope = inner;
    while (document->entered.count > depth)
        drop_last_entered(document);
    document->revision++;
}

static struct workflow *load_empty(const struct document *document)
{
    struct problems ignored = { 0 };
    struct arena *arena = NEW(struct arena);
    struct workflow *root = load_parsed(document, arena, tree_new_map(arena, NOWHERE), &ignored);
    problems_free(&ignored);
    return root;
}

/* Such problems leave a tree that is not what the text says, so splices could not be checked. */
static bool is_faithful(const struct parsed_text *parsed)
{
    return parsed->tree && !problems_error_count(&parsed->problems) &&
           source_dialect(parsed->tree) == DIALECT_NATIVE;
}

void document_rebuild(struct document *document, struct parsed_text parsed)
{
    workflow_free(document->root);
    problems_free(&document->problems);
    document->problems = parsed.problems;
    document->is_editable = is_faithful(&parsed);
    document->is_json =
        parsed.tree && parsed.tree->span.style == TREE_FLOW &&
        (!parsed.tree->first || document->text.bytes[parsed.tree->first->span.key_start] == '"');
    document->root = load_parsed(document, parsed.arena, parsed.tree, &document->problems);
    if (!document->root) {
        document->is_editable = false;
        document->root = load_empty(document);
    }
    find_scope(document);
}

const struct workflow *document_workflow(const struct document *document)
{
    return document->scope;
}

const struct workflow *document_root(const struct document *document)
{
    return document->root;
}

const struct problems *document_problems(const struct document *document)
{
    return &document->problems;
}

const struct buffer *document_text(const struct document *document)
{
    return &document->text;
}

uint64_t document_revision(const struct document *document)
{
    return document->revision;
}

void document_load_again(struct document *document)
{
    document_rebuild(document, document_parse(document));
}

size_t document_depth(const struct document *document)
{
    return document->entered.count;
}

bool document_enter(struct document *document, const char *id)
{
    if (!inline_subgraph(document->scope, id))
        return false;
    text_list_add(&document->entered, id);
    find_scope(document);
    return true;
}

bool document_leave(struct document *document)
{
    if (!document->entered.count)
        return false;
    drop_last_entered(document);
    find_scope(document);
    return true;
}

void document_record(struct document *document, struct splices undoing)
{
    bool starts_step =
        !document->groups.count || document->groups.items[0] >= document->applied_count;
    forget_undone(document);
    VECTOR_PUSH(&document->history, (struct change){ undoing, starts_step });
    document->applied_count++;
}

void document_replace_text(struct document *document, const char *bytes, size_t size)
{
    struct splices splices = splices_between(&document->text, bytes, size);
    if (!splices.count)
        return;
    splices_swap(&splices, &document->text);
    document_record(document, splices);
    document_load_again(document);
}

/* Returns whether that change started a step. */
static bool undo_change(struct document *document)
{
    struct change *change = &document->history.items[--document->applied_count];
    splices_swap(&change->splices, &document->text);
    return change->starts_step;
}

void document_begin_group(struct document *document)
{
    VECTOR_PUSH(&document->groups, document->applied_count);
}

void document_end_group(struct document *document)
{
    document->groups.count -= document->groups.count > 0;
}

void document_cancel_group(struct document *document)
{
    size_t start =
        document->groups.count ? document->groups.items[--document->groups.count] : SIZE_MAX;
    if (document->applied_count <= start)
        return;
    while (document->applied_count > start)
        undo_change(document);
    forget_undone(document);
    document_load_again(document);
}

bool document_can_undo(const struct document *document)
{
    return document->applied_count > 0;
}

bool document_can_redo(const struct document *document)
{
    return document->applied_count < document->history.count;
}

bool document_undo(struct document *document)
{
    if (!document_can_undo(document))
        return false;
    while (!undo_change(document))
        continue;
    document_load_again(document);
    return true;
}

bool document_redo(struct document *document)
{
    if (!document_can_redo(document))
        return false;
    do
        splices_swap(&document->history.items[document->applied_count++].splices, &document->text);
    while (document_can_redo(document) &&
           !document->history.items[document->applied_count].starts_step);
    document_load_again(document);
    return true;
}
