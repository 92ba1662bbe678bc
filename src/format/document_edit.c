/* The steps that every edit is made of. */
#include "document_parts.h"

#include "weir/model/schema.h"

/* The member of copy that stands where member stands in original. */
static struct tree *counterpart(const struct tree *original, const struct tree *copy,
                                const struct tree *member)
{
    struct tree *found = copy->first;
    for (const struct tree *at = original->first; at != member; at = at->next)
        found = found->next;
    return found;
}

static struct tree *copy_of_member(const struct workflow *workflow, const struct tree *copy,
                                   const char *section, const struct tree *member)
{
    return counterpart(tree_get(workflow->source, section), tree_get(copy, section), member);
}

/* The texts are shared with the document's tree, which outlives the copy's use. */
static struct tree *copy_shape(struct arena *arena, const struct tree *tree, bool is_json)
{
    struct tree *copy = tree_copy_alone(arena, tree);
    copy->is_text &= !is_json;
    TREE_EACH (member, tree)
        tree_append(copy, copy_shape(arena, member, is_json));
    return copy;
}

bool edit_begin(struct edit *edit, struct document *document, struct error *error)
{
    *edit = (struct edit){ .document = document };
    if (!document->is_editable)
        return error_set(error, ERROR_INVALID,
                         "the file's text has to be mended before it can be edited here");
    const struct workflow *workflow = document->root;
    edit->root = workflow->source->type == TREE_MAP
                     ? copy_shape(&edit->arena, workflow->source, document->is_json)
                     : tree_new_map(&edit->arena, NOWHERE);
    edit->scope = edit->root;
    VECTOR_EACH (id, &document->entered) {
        const struct node *node = workflow_find_node(workflow, *id);
        edit->scope = tree_get(
            tree_get(copy_of_member(workflow, edit->scope, "nodes", node->source), "config"),
            "workflow");
        workflow = node->subgraph;
    }
    return true;
}

bool edit_abandon(struct edit *edit)
{
    arena_clear(&edit->arena);
    return false;
}

static bool is_as_wanted(const struct edit *edit, const struct parsed_text *parsed,
                         struct error *error)
{
    VECTOR_EACH (problem, &parsed->problems)
        if (problem->code == ERROR_LIMIT)
            return error_set(error, ERROR_LIMIT, "%s", problem->message);
    if (!parsed->tree || problems_error_count(&parsed->problems))
        return false;
    return tree_is_null(parsed->tree) ? !edit->root->count : splices_gave(edit->root, parsed->tree);
}

static bool try_splices(struct edit *edit, bool is_cautious, struct error *error)
{
    struct document *document = edit->document;
    struct splice_request request = { &document->text, document->root->source, edit->root,
                                      document->is_json, is_cautious };
    struct splices splices = splices_plan(&request);
    if (!splices.count)
        return tree_is_null(request.old) || splices_gave(edit->root, request.old);
    splices_swap(&splices, &document->text);
    struct parsed_text parsed = document_parse(document);
    if (is_as_wanted(edit, &parsed, error)) {
        document_record(document, splices);
        document_rebuild(document, parsed);
        return true;
    }
    parsed_text_free(&parsed);
    splices_swap(&splices, &document->text);
    splices_free(&splices);
    return false;
}

bool edit_commit(struct edit *edit, struct error *error)
{
    bool is_done =
        try_splices(edit, false, error) || try_splices(edit, true, error) ||
        error_set(
            error, ERROR_UNSUPPORTED,
            "this part of the file is written in a way that can only be changed in a text editor");
    arena_clear(&edit->arena);
    return is_done;
}

const struct tree *document_owner(const struct document *document, struct owner owner,
                                  struct error *error)
{
    const struct workflow *workflow = document->scope;
    const struct node *node = workflow_find_node(workflow, owner.node);
    if (owner.type == OWNER_WORKFLOW)
        return workflow->source;
    if (owner.type == OWNER_NODE && node)
        return node->source;
    if (owner.type == OWNER_EDGE && owner.edge < workflow->edge_count)
        return workflow->edges[owner.edge].source;
    if (owner.type == OWNER_EDGE)
        error_set(error, ERROR_NOT_FOUND, "there is no such edge");
    else
        workflow_require_node(workflow, owner.node, error);
    return NULL;
}

struct tree *edit_owner(struct edit *edit, struct owner owner, struct error *error)
{
    const struct tree *source = document_owner(edit->document, owner, error);
    if (!source || owner.type == OWNER_WORKFLOW)
        return source ? edit->scope : NULL;
    return copy_of_member(edit->document->scope, edit->scope,
                          owner.type == OWNER_NODE ? "nodes" : "edges", source);
}

static void clear_spans(struct tree *tree)
{
    tree->span = (struct tree_span){ 0 };
    TREE_EACH (member, tree)
        clear_spans(member);
}

struct tree *edit_fresh(struct edit *edit, const struct tree *tree)
{
    if (edit->document->is_json)
        return tree_from_json(&edit->arena, NOWHERE,
                              json_in_arena(&edit->arena, tree_to_json(tree)));
    struct tree *fresh = tree_copy_in(&edit->arena, tree);
    clear_spans(fresh);
    fresh->key = NULL;
    return fresh;
}

/* The member that a new key should follow, or NULL if it should be the first. */
static struct tree *place_of_key(const struct tree *map, struct field_table table, const char *key)
{
    const struct field *field = field_find(table, key);
    if (!field)
        return map->last;
    struct tree *previous = NULL;
    TREE_EACH (member, map) {
        const struct field *other = field_find(table, member->key);
        if (member->span.is_merged || (other && other < field))
            previous = member;
    }
    return previous;
}

struct tree *edit_member(struct edit *edit, struct tree *map, struct field_table table,
                         const char *key, enum tree_type type)
{
    const struct field *field = field_find(table, key);
    struct tree *member = tree_get(map, key);
    if (!member && field && field->alias)
        member = tree_get(map, text_equal(key, field->key) ? field->alias : field->key);
    if (!member) {
        member = tree_insert_after(map, place_of_key(map, table, key),
                                   tree_new_plain(&edit->arena, NOWHERE, ""));
        member->key = arena_text(&edit->arena, key);
    }
    if (tree_is_null(member) && type != TREE_SCALAR) {
        member->type = type;
        member->text = NULL;
    }
    return member;
}

struct tree *edit_section(struct edit *edit, const char *key, struct error *error)
{
    struct tree *list = edit_member(edit, edit->scope, workflow_fields, key, TREE_LIST);
    if (list->type == TREE_LIST)
        return list;
    error_at(error, ERROR_INVALID, list->pos, "\"%s\" must be a list", key);
    return NULL;
}

static void assign_map(struct tree *target, struct tree *value)
{
    struct map values = { 0 };
    TREE_EACH (member, value)
        map_put(&values, member->key, member);
    struct tree *previous = NULL;
    for (struct tree *member = target->first; member;
         member = previous ? previous->next : target->first) {
        struct tree *wanted = map_remove(&values, member->key);
        if (wanted) {
            edit_assign(member, wanted);
            previous = member;
        } else {
            tree_remove_after(target, previous);
        }
    }
    MAP_EACH (entry, &values)
        tree_append(target, map_value(entry));
    map_free(&values, NULL);
}

/* Items are paired in order. While the lengths differ, one that differs is taken as added or
 * removed. */
static void assign_list(struct tree *target, struct tree *value)
{
    struct tree *previous = NULL;
    for (size_t left = target->count; left || value->count;) {
        struct tree *item = previous ? previous->next : target->first;
        bool is_paired =
            left && value->count && (left == value->count || tree_equal(item, value->first));
        if (is_paired) {
            edit_assign(item, tree_remove_after(value, NULL));
            previous = item;
            left--;
        } else if (left > value->count) {
            tree_remove_after(target, previous);
            left--;
        } else {
            previous = tree_insert_after(target, previous, tree_remove_after(value, NULL));
        }
    }
}

void edit_assign(struct tree *target, struct tree *value)
{
    if (target->type == TREE_MAP && value->type == TREE_MAP) {
        assign_map(target, value);
    } else if (target->type == TREE_LIST && value->type == TREE_LIST) {
        assign_list(target, value);
    } else if (tree_json_type(target) != tree_json_type(value) ||
               !text_equal(target->text, value->text)) {
        target->type = value->type;
        target->text = value->text;
        target->is_plain = value->is_plain;
        target->is_text = false;
        target->first = value->first;
        target->last = value->last;
        target->count = value->count;
    }
}
