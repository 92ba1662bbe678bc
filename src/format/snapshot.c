/* A snapshot lists each distinct workflow once, root first:
 *   {"snapshot": 1, "identity": ..., "defaults": {OWNER: {KEY: TEXT}}, "files": [NAME],
 *    "workflows": [{"name", "path", "folder", "home", "source", "places", "subgraphs"}]}
 * "places" has seven numbers for each value of "source", in document order. "subgraphs" pairs the
 * id of a node with the index of its subgraph. "defaults" keeps a run's meaning when a later
 * version changes a default. */
#include "weir/format/load.h"

#include <string.h>

#include "loader.h"
#include "native.h"
#include "weir/model/schema.h"

#define SNAPSHOT_VERSION 1

struct snapshot_writer {
    struct text_list files;
    size_t last_file;
    struct json *defaults;
    struct buffer places;
    const struct tree *root_source;
};

static size_t file_number(struct snapshot_writer *writer, const char *file)
{
    file = file ? file : "";
    size_t number = writer->last_file;
    if (number < writer->files.count && text_equal(writer->files.items[number], file))
        return number;
    for (number = 0;
         number < writer->files.count && !text_equal(writer->files.items[number], file);)
        number++;
    if (number == writer->files.count)
        text_list_add(&writer->files, file);
    return writer->last_file = number;
}

static void write_places(struct snapshot_writer *writer, const struct tree *tree)
{
    int line = tree->pos.line;
    buffer_format(&writer->places, "%zu %d %d %d %d %d %d %d ", file_number(writer, tree->pos.file),
                  line, tree->pos.column, tree->key_pos.line - line, tree->key_pos.column,
                  tree->text_pos.line - line, tree->text_pos.column, tree->text_pos.has_escapes);
    TREE_EACH (member, tree)
        write_places(writer, member);
}

static void write_defaults(struct snapshot_writer *writer, const char *owner,
                           struct field_table table)
{
    if (json_get(writer->defaults, owner))
        return;
    struct json *defaults = json_add(writer->defaults, owner, json_new_object());
    for (size_t i = 0; i < table.count; i++)
        if (table.fields[i].default_text)
            json_add(defaults, table.fields[i].key, json_new_text(table.fields[i].default_text));
}

static size_t index_of_workflow(const struct workflow *root, const struct workflow *workflow)
{
    size_t index = 0;
    while (root->all[index] != workflow)
        index++;
    return index;
}

static struct json *write_workflow(struct snapshot_writer *writer, const struct workflow *root,
                                   const struct workflow *workflow)
{
    const struct tree *source = workflow == root ? writer->root_source : workflow->source;
    struct json *entry = json_new_object();
    json_set_text(entry, "name", workflow->name);
    json_set_text(entry, "path", workflow->path);
    json_set_text(entry, "folder", workflow->folder);
    json_set_text(entry, "home", workflow->home);
    json_add(entry, "source", tree_to_json(source));
    buffer_truncate(&writer->places, 0);
    write_places(writer, source);
    json_set_text(entry, "places", writer->places.bytes);
    struct json *subgraphs = json_add(entry, "subgraphs", json_new_object());
    for (const struct node *node = workflow->nodes; node < workflow->nodes + workflow->node_count;
         node++) {
        if (node->kind)
            write_defaults(writer, node->kind->name, FIELDS_OF(node->kind));
        if (node->subgraph)
            json_add(subgraphs, node->id,
                     json_new_integer((int64_t)index_of_workflow(root, node->subgraph)));
    }
    return entry;
}

static void write_snapshot(struct buffer *out, const struct workflow *root,
                           const struct tree *root_source)
{
    struct json *snapshot = json_new_object();
    json_set_integer(snapshot, "snapshot", SNAPSHOT_VERSION);
    json_set_text(snapshot, "identity", root->identity);
    struct snapshot_writer writer = { .defaults = json_add(snapshot, "defaults", json_new_object()),
                                      .root_source = root_source };
    write_defaults(&writer, "(workflow)", workflow_fields);
    write_defaults(&writer, "(node)", node_fields);
    write_defaults(&writer, "(edge)", edge_fields);
    struct json *workflows = json_add(snapshot, "workflows", json_new_array());
    for (size_t i = 0; i < root->all_count; i++)
        json_append(workflows, write_workflow(&writer, root, root->all[i]));
    struct json *files = json_add(snapshot, "files", json_new_array());
    VECTOR_EACH (file, &writer.files)
        json_append(files, json_new_text(*file));
    json_write(out, snapshot, JSON_COMPACT);
    json_free(snapshot);
    text_list_free(&writer.files);
    buffer_free(&writer.places);
}

void snapshot_write(struct buffer *out, const struct workflow *root)
{
    write_snapshot(out, root, root->source);
}

void snapshot_write_without_state(struct buffer *out, const struct workflow *root)
{
    struct arena arena = { 0 };
    struct tree *source = tree_copy_alone(&arena, root->source);
    TREE_EACH (member, root->source)
        if (!text_equal(member->key, "state"))
            tree_append(source, arena_copy(&arena, member, sizeof *member));
    write_snapshot(out, root, source);
    arena_clear(&arena);
}

struct snapshot_reader {
    struct arena *arena;
    const struct kind_registry *kinds;
    const struct json *defaults;
    const char **files;
    size_t file_count;
    const char *places;
    struct problems problems;
};

static int read_number(struct snapshot_reader *reader)
{
    char *end;
    long number = strtol(reader->places, &end, 10);
    reader->places = end;
    return (int)CLAMP(number, INT32_MIN / 2, INT32_MAX / 2);
}

static struct source_pos read_pos(struct snapshot_reader *reader, const char *file, int base_line)
{
    int line = base_line + read_number(reader);
    return (struct source_pos){ file, line, .column = read_number(reader) };
}

static void read_places(struct snapshot_reader *reader, struct tree *tree)
{
    size_t number = (size_t)read_number(reader);
    const char *file = number < reader->file_count ? reader->files[number] : NULL;
    tree->pos = read_pos(reader, file, 0);
    tree->key_pos = read_pos(reader, file, tree->pos.line);
    tree->text_pos = read_pos(reader, file, tree->pos.line);
    tree->text_pos.has_escapes = read_number(reader) != 0;
    TREE_EACH (member, tree)
        read_places(reader, member);
}

/* The stored defaults of one table that are no longer today's, as a tree of what to state. */
static struct tree *find_changed_defaults(const struct snapshot_reader *reader, const char *owner,
                                          struct field_table table)
{
    struct tree *changed = NULL;
    JSON_EACH (stored, json_get(reader->defaults, owner)) {
        const struct field *field = json_key(stored) ? field_find(table, json_key(stored)) : NULL;
        const char *text = json_text(stored, "");
        if (!field || text_equal(field->default_text, text))
            continue;
        changed = changed ? changed : tree_new_map(reader->arena, NOWHERE);
        tree_add(changed, field->key, tree_new_plain(reader->arena, NOWHERE, text));
    }
    return changed;
}

static void state_defaults(struct arena *arena, struct tree *map, const struct tree *defaults)
{
    TREE_EACH (value, map && map->type == TREE_MAP ? defaults : NULL)
        if (tree_is_null(tree_get(map, value->key)))
            tree_set(map, value->key, tree_new_plain(arena, map->pos, value->text));
}

static void restore_defaults(const struct snapshot_reader *reader, struct tree *source)
{
    struct arena *arena = reader->arena;
    const struct tree *node_defaults = find_changed_defaults(reader, "(node)", node_fields);
    const struct tree *edge_defaults = find_changed_defaults(reader, "(edge)", edge_fields);
    state_defaults(arena, source, find_changed_defaults(reader, "(workflow)", workflow_fields));
    TREE_EACH (edge, tree_get(source, "edges"))
        state_defaults(arena, edge, edge_defaults);
    TREE_EACH (node, tree_get(source, "nodes")) {
        state_defaults(arena, node, node_defaults);
        const struct node_kind *kind = kind_find(reader->kinds, tree_text(tree_get(node, "type")));
        const struct tree *changed =
            kind ? find_changed_defaults(reader, kind->name, FIELDS_OF(kind)) : NULL;
        if (changed && tree_is_null(tree_get(node, "config")))
            tree_set(node, "config", tree_new_map(arena, node->pos));
        state_defaults(arena, tree_get(node, "config"), changed);
    }
}

static struct workflow *read_workflow(struct snapshot_reader *reader, struct json *entry)
{
    struct arena *arena = reader->arena;
    struct tree *source = tree_from_json(arena, NOWHERE, json_get(entry, "source"));
    /* The workflow can be built in the memory that this took. */
    json_remove(entry, "source");
    reader->places = json_text(json_get(entry, "places"), "");
    read_places(reader, source);
    restore_defaults(reader, source);
    struct workflow *workflow = native_build(arena, source, reader->kinds, &reader->problems);
    workflow->name = arena_text(arena, json_text(json_get(entry, "name"), UNTITLED));
    workflow->path = arena_text(arena, json_get_text(entry, "path"));
    workflow->folder = arena_text(arena, json_text(json_get(entry, "folder"), "/"));
    workflow->home = arena_text(arena, json_text(json_get(entry, "home"), "/"));
    return workflow;
}

static void link_subgraphs(struct snapshot_reader *reader, const struct workflow *root,
                           const struct json *entries)
{
    const struct workflow *const *workflow = root->all;
    JSON_EACH (entry, entries) {
        JSON_EACH (link, json_get(entry, "subgraphs")) {
            struct node *node = (struct node *)workflow_find_node(*workflow, json_key(link));
            size_t index = (size_t)json_integer(link, 0);
            if (node && index > 0 && index < root->all_count && root->all[index] != *workflow)
                node->subgraph = root->all[index];
            else
                problems_add(&reader->problems, ERROR_INVALID, NOWHERE, "a subgraph is missing");
        }
        workflow++;
    }
}

static struct workflow *read_root(struct snapshot_reader *reader, const struct json *snapshot)
{
    struct arena *arena = reader->arena;
    const struct json *files = json_get(snapshot, "files"),
                      *entries = json_get(snapshot, "workflows");
    reader->files = ARENA_ARRAY(arena, const char *, json_count(files));
    JSON_EACH (file, files)
        reader->files[reader->file_count++] =
            *json_text(file, "") ? arena_text(arena, json_text(file, "")) : NULL;
    struct workflow **all = ARENA_ARRAY(arena, struct workflow *, json_count(entries));
    size_t count = 0;
    JSON_EACH (entry, entries)
        all[count++] = read_workflow(reader, entry);
    struct workflow *root = all[0];
    root->all = (const struct workflow *const *)all;
    root->all_count = count;
    root->identity = arena_text(arena, json_get_text(snapshot, "identity"));
    root->origin = ARENA_NEW(arena, struct workflow_origin);
    root->origin->folder = root->folder;
    link_subgraphs(reader, root, entries);
    return root;
}

struct workflow *snapshot_load(const char *bytes, size_t size, const struct kind_registry *kinds,
                               struct error *error)
{
    struct json *snapshot = json_parse_stored(bytes, size, NULL);
    int64_t version = json_integer(json_get(snapshot, "snapshot"), 0);
    struct snapshot_reader reader = { .kinds = kinds, .defaults = json_get(snapshot, "defaults") };
    struct workflow *root = NULL;
    if (version > SNAPSHOT_VERSION) {
        error_set(error, ERROR_UNSUPPORTED, "the run's workflow was stored by a newer weir");
    } else if (version < 1 || !json_first(json_get(snapshot, "workflows"))) {
        error_set(error, ERROR_INVALID, "the run's stored workflow is damaged");
    } else {
        reader.arena = NEW(struct arena);
        root = read_root(&reader, snapshot);
    }
    VECTOR_EACH (problem, &reader.problems) {
        if (problem->code == ERROR_WARNING)
            continue;
        error_at(error, problem->code, problem->pos, "the run's stored workflow does not load: %s",
                 problem->message);
        workflow_free(root);
        root = NULL;
    }
    problems_free(&reader.problems);
    json_free(snapshot);
    return root;
}
