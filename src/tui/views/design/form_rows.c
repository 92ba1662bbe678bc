/* From field tables and the document to the rows of a form. */
#include <string.h>

#include "../../widgets/choices.h"
#include "form.h"
#include "weir/format/yaml.h"
#include "weir/model/schema.h"
#include "weir/nodes/registry.h"

static void add_field(struct form *form, const struct form_row *parent, const struct field *field,
                      const char *key, const struct tree *tree);

bool field_is_structural(struct field_table table, const struct field *field)
{
    if (table.fields == workflow_fields.fields)
        return text_index_in(field->key, KEYS("nodes", "edges", "layout")) >= 0;
    return table.fields == node_fields.fields && text_equal(field->key, "config");
}

const char *const *field_choices(const struct field *field)
{
    return field->type == FIELD_BOOLEAN ? boolean_choices : field->choices;
}

static const struct tree *form_source(const struct form *form)
{
    const struct workflow *workflow = design_workflow(form->design);
    if (form->owner.type == OWNER_NODE)
        return workflow_find_node(workflow, form->node_id)->source;
    return form->owner.type == OWNER_EDGE ? workflow->edges[form->owner.edge].source
                                          : workflow->source;
}

struct form_row *form_row(const struct form *form)
{
    return form->rows.items[form->focus];
}

size_t form_find_row(const struct form *form, const char *path)
{
    for (size_t i = 0; i < form->rows.count; i++)
        if (text_equal(form->rows.items[i]->path, path))
            return i;
    return NO_INDEX;
}

const char *const *form_keys_below(struct form *form, const struct form_row *parent,
                                   const char *key)
{
    size_t count = 0;
    while (parent && parent->keys[count])
        count++;
    const char **keys = ARENA_ARRAY(&form->arena, const char *, count + 2);
    for (size_t i = 0; i < count; i++)
        keys[i] = parent->keys[i];
    keys[count] = arena_text(&form->arena, key);
    return keys;
}

/* A row that is not yet listed; with key, for that key below its parent's. */
static struct form_row *row_new(struct form *form, enum row_type type,
                                const struct form_row *parent, const char *key, const char *label)
{
    struct form_row *row = ARENA_NEW(&form->arena, struct form_row);
    *row = (struct form_row){
        .type = type,
        .keys = form_keys_below(form, parent, key),
        .path = arena_format(&form->arena, "%s%c%s", parent ? parent->path : "", key ? '/' : '\n',
                             key ? key : label),
        .label = arena_text(&form->arena, label),
        .parent = parent,
        .depth = parent ? parent->depth + 1 : 0,
    };
    return row;
}

static struct form_row *row_add(struct form *form, struct form_row *row)
{
    VECTOR_PUSH(&form->rows, row);
    return row;
}

/* What is written for a field of an object, which may be in its short form. */
static const struct tree *member_tree(const struct form_row *parent, const struct tree *map,
                                      const struct field *field)
{
    if (map && map->type != TREE_MAP) {
        bool is_short = parent && parent->field && text_equal(parent->field->short_key, field->key);
        return is_short && tree_json_type(map) != JSON_BOOLEAN ? map : NULL;
    }
    const struct tree *tree = tree_get(map, field->key);
    return tree || !field->alias ? tree : tree_get(map, field->alias);
}

/* Adds the table's fields from first up to end. */
static void add_fields(struct form *form, const struct form_row *parent, struct field_table table,
                       const struct tree *map, size_t first, size_t end)
{
    for (const struct field *field = table.fields + first; field < table.fields + end; field++) {
        const struct tree *tree = member_tree(parent, map, field);
        if (field_is_structural(table, field))
            continue;
        if (field->is_advanced && !tree && !form->shows_advanced)
            form->hidden_count++;
        else
            add_field(form, parent, field, tree && tree != map ? tree->key : field->key, tree);
    }
}

/* A key that no table has gets a row too, so that it can be mended. */
static void add_strays(struct form *form, const struct form_row *parent, struct field_table table,
                       const struct tree *map)
{
    TREE_EACH (member, map)
        if (member->key && !field_find(table, member->key))
            row_add(form, row_new(form, ROW_VALUE, parent, member->key, member->key))->tree =
                member;
}

static void add_table(struct form *form, const struct form_row *parent, struct field_table table,
                      const struct tree *map, size_t first)
{
    add_fields(form, parent, table, map, first, table.count);
    add_strays(form, parent, table, map);
}

static void add_shaped(struct form *form, struct form_row *row);

static void add_entry(struct form *form, const struct form_row *group, const char *key,
                      const char *label, const struct tree *tree)
{
    struct form_row *row = row_new(form, ROW_VALUE, group, key, label);
    row->field = group->field;
    row->tree = tree;
    row->is_entry = true;
    add_shaped(form, row);
}

static void add_entries(struct form *form, const struct form_row *group)
{
    bool is_list = group->shape == FIELD_LIST;
    size_t count = 0;
    if (is_list && !tree_is_null(group->tree) && group->tree->type != TREE_LIST) {
        add_entry(form, group, "0", "1", group->tree);
        count++;
    }
    TREE_EACH (member, count ? NULL : group->tree) {
        const char *index = arena_format(&form->arena, "%zu", count++);
        const char *number = arena_format(&form->arena, "%zu", count);
        if (is_list || member->key)
            add_entry(form, group, is_list ? index : member->key, is_list ? number : member->key,
                      member);
    }
    const char *next = is_list ? arena_format(&form->arena, "%zu", count) : NULL;
    if (is_list && group->field->type != FIELD_OBJECT)
        add_entry(form, group, next, "+ add", NULL);
    else
        row_add(form, row_new(form, ROW_NEW, group, next, "+ add"))->field = group->field;
}

static void add_shaped(struct form *form, struct form_row *row)
{
    bool is_group = row->shape != FIELD_ONE || row->field->type == FIELD_OBJECT;
    row->type = is_group ? ROW_GROUP : row->field->type == FIELD_WORKFLOW ? ROW_INLINE : ROW_VALUE;
    row_add(form, row);
    if (!is_group)
        return;
    row->is_open = map_has(&form->folds, row->path)
                       ? map_get(&form->folds, row->path) != NULL
                       : !tree_is_null(row->tree) || row->field->required;
    if (row->is_open && row->shape == FIELD_ONE)
        add_table(form, row, FIELDS_OF(row->field), row->tree, 0);
    else if (row->is_open)
        add_entries(form, row);
}

static void add_field(struct form *form, const struct form_row *parent, const struct field *field,
                      const char *key, const struct tree *tree)
{
    struct form_row *row = row_new(form, ROW_VALUE, parent, key, key);
    row->field = field;
    row->tree = tree;
    row->shape = field->shape;
    add_shaped(form, row);
}

/* A key whose fields are shown as if they were the owner's own. */
static struct form_row *unseen_parent(struct form *form, const char *key)
{
    struct form_row *row = row_new(form, ROW_GROUP, NULL, key, key);
    row->field = field_find(node_fields, key);
    row->tree = tree_get(form_source(form), key);
    row->depth = -1;
    return row;
}

static void add_node_rows(struct form *form)
{
    const size_t naming_fields = 2; /* id and type */
    const struct node *node = workflow_find_node(design_workflow(form->design), form->node_id);
    const struct form_row *config = unseen_parent(form, "config");
    add_fields(form, NULL, node_fields, node->source, 0, naming_fields);
    add_table(form, config, node->kind ? FIELDS_OF(node->kind) : (struct field_table){ 0 },
              config->tree, 0);
    row_add(form, row_new(form, ROW_RULE, NULL, NULL, "for any node"));
    add_table(form, NULL, node_fields, node->source, naming_fields);
}

static void add_all_rows(struct form *form)
{
    const struct tree *source = form_source(form);
    if (form->purpose == FORM_CONDITION) {
        add_field(form, NULL, field_find(edge_fields, "when"), "when", tree_get(source, "when"));
    } else if (form->purpose == FORM_GATE) {
        const struct form_row *gate = unseen_parent(form, "gate");
        add_table(form, gate, FIELDS_OF(gate->field), gate->tree, 0);
    } else if (form->owner.type == OWNER_NODE) {
        add_node_rows(form);
    } else {
        add_table(form, NULL, form->owner.type == OWNER_EDGE ? edge_fields : workflow_fields,
                  source, 0);
    }
    if (form->hidden_count)
        row_add(form, row_new(form, ROW_MORE, NULL, NULL, "more settings"));
    if (form->purpose == FORM_GATE)
        row_add(form, row_new(form, ROW_REMOVE, NULL, "gate", "remove the gate"));
}

void form_build_rows(struct form *form)
{
    char *path = form->rows.count ? text_copy(form_row(form)->path) : NULL;
    arena_clear(&form->arena);
    form->rows.count = form->hidden_count = 0;
    add_all_rows(form);
    size_t found = form_find_row(form, path);
    form->focus = found != NO_INDEX ? found : MIN_OF(form->focus, form->rows.count - 1);
    if (form_row(form)->type == ROW_RULE)
        form->focus--;
    free(path);
}

bool row_is_key(const struct form_row *row, const char *key)
{
    return !row->parent && text_equal(row->keys[0], key);
}

static bool row_holds_yaml(const struct form_row *row)
{
    return !row->field || row->field->type == FIELD_JSON ||
           row->field->type == FIELD_JSON_TEMPLATE || row->type != ROW_VALUE;
}

const char *row_text(struct form *form, const struct form_row *row)
{
    const struct tree *tree = row->tree;
    if (!tree || (tree->type == TREE_SCALAR && !*tree->text))
        return "";
    if (tree->type == TREE_SCALAR && (!row_holds_yaml(row) || tree->is_plain))
        return tree_is_null(tree) && !row_holds_yaml(row) ? ""
                                                          : arena_text(&form->arena, tree->text);
    struct buffer text = { 0 };
    yaml_write_flow(&text, tree);
    return arena_adopt(&form->arena, buffer_take(&text), free);
}

const char *const *row_choices(struct form *form, const struct form_row *row)
{
    if (row->type != ROW_VALUE || !row->field)
        return NULL;
    if (form->owner.type == OWNER_NODE && row_is_key(row, "type")) {
        const char **names = ARENA_ARRAY(&form->arena, const char *, node_registry.count + 1);
        for (size_t i = 0; i < node_registry.count; i++)
            names[i] = node_registry.kinds[i]->name;
        return names;
    }
    const char *text = row == form_row(form) ? editor_text(&form->editor) : row_text(form, row);
    bool is_closed = row->field->type == FIELD_CHOICE || row->field->type == FIELD_BOOLEAN;
    return is_closed && !strpbrk(text, "${") ? field_choices(row->field) : NULL;
}

bool row_takes_text(const struct form_row *row)
{
    return row->type == ROW_VALUE || (row->type == ROW_NEW && row->field->shape == FIELD_MAP);
}

bool row_is_multiline(const struct form_row *row)
{
    return row->type == ROW_VALUE &&
           (row_holds_yaml(row) || row->field->is_multiline || row->field->type == FIELD_CODE);
}

bool form_owns_problem(const struct form *form, const struct mapped_problem *problem)
{
    return problem->owner == form->owner.type &&
           (problem->owner == OWNER_WORKFLOW || problem_is_in(problem, form_source(form)));
}

const struct form_row *form_problem_row(const struct form *form,
                                        const struct mapped_problem *problem)
{
    /* A problem of the whole node has the place of its first key, which says nothing about that. */
    const struct tree *source = form_source(form);
    if (!form_owns_problem(form, problem) || !source ||
        (problem->owner != OWNER_WORKFLOW && problem->offset == source->span.start))
        return NULL;
    const struct form_row *innermost = NULL;
    VECTOR_EACH (row, &form->rows)
        if (problem_is_in(problem, (*row)->tree))
            innermost = *row;
    return innermost;
}
