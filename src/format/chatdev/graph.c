#include "../chatdev.h"

#include "weir/model/schema.h"
#include "weir/os/files.h"

#include "translation.h"

static const char *const graph_keys[] = {
    "id",    "description", "organization", "initial_instruction", "log_level", "start", "end",
    "nodes", "edges",       "memory",       "is_majority_voting",  "version",   "vars",  NULL,
};

static void add_labels(const struct translation *translation, const struct tree *graph,
                       struct tree *workflow)
{
    static const char *const keys[][2] = {
        { "id", "name" },
        { "description", "description" },
        { "organization", "x-organization" },
        { "initial_instruction", "x-initial-instruction" },
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *text = chatdev_get_text(translation, graph, keys[i][0]);
        if (text)
            chatdev_put_text(translation, workflow, keys[i][1], text, tree_get(graph, keys[i][0]));
    }
}

static void add_entry_and_result(const struct translation *translation, const struct tree *graph,
                                 struct tree *workflow)
{
    chatdev_copy(translation, workflow, graph, workflow_fields, KEYS("start", "end"));
    if (!tree_get(workflow, "start"))
        chatdev_report(translation, ERROR_WARNING, graph,
                       "this graph has no \"start\"; weir starts the nodes that no edge enters");
}

/* Python nodes share a folder, so in ChatDev they take turns. */
static void add_job_limit(const struct translation *translation, const struct tree *graph,
                          struct tree *workflow)
{
    TREE_EACH (node, chatdev_get(translation, graph, "nodes"))
        if (text_equal(chatdev_get_text(translation, node, "type"), "python"))
            chatdev_put_plain(translation, workflow, "jobs", "1", node);
}

static void add_nodes(const struct translation *translation, const struct tree *graph,
                      struct tree *workflow)
{
    struct arena *arena = translation->import->arena;
    const struct tree *source = chatdev_get(translation, graph, "nodes");
    if (!source)
        return;
    if (source->type != TREE_LIST) {
        chatdev_put(workflow, "nodes", tree_copy_in(arena, source), source);
        return;
    }
    struct tree *nodes = chatdev_put(workflow, "nodes", tree_new_list(arena, source->pos), source);
    TREE_EACH (node, source)
        tree_append(nodes, chatdev_node(translation, node));
}

static struct tree *chatdev_graph(struct translation *translation, const struct tree *graph)
{
    if (!graph || graph->type != TREE_MAP) {
        chatdev_report(translation, ERROR_INVALID, graph ? graph : translation->import->document,
                       "a graph must be a map with \"nodes\", \"edges\" and \"start\"");
        return NULL;
    }
    const struct tree *inner_vars = chatdev_get(translation, graph, "vars");
    if (inner_vars && inner_vars->count && inner_vars != translation->vars)
        chatdev_report(translation, ERROR_INVALID, inner_vars,
                       "\"vars\" belongs at the top of the file, beside \"graph\"");
    chatdev_warn_unknown(translation, graph, graph_keys, NULL);
    translation->stores = chatdev_get(translation, graph, "memory");

    struct tree *workflow = tree_new_map(translation->import->arena, graph->pos);
    const struct tree *voting = chatdev_get(translation, graph, "is_majority_voting");
    const struct tree *edges = chatdev_get(translation, graph, "edges");
    struct tree *vars = chatdev_vars(translation);
    add_labels(translation, graph, workflow);
    if (vars)
        chatdev_put(workflow, "vars", vars, translation->vars);
    add_job_limit(translation, graph, workflow);
    if (chatdev_boolean(voting, false)) {
        if (edges && edges->count)
            chatdev_report(translation, ERROR_WARNING, edges, "a vote ignores the edges");
        chatdev_put_text(translation, workflow, "result", "vote", voting);
        add_nodes(translation, graph, workflow);
        return workflow;
    }
    add_entry_and_result(translation, graph, workflow);
    add_nodes(translation, graph, workflow);
    if (edges && (edges->count || edges->type != TREE_LIST))
        chatdev_put(workflow, "edges", chatdev_edges(translation, edges), edges);
    chatdev_state_rules(translation, workflow);
    return workflow;
}

static bool is_same_file(const struct import *a, const struct import *b)
{
    return text_equal(a->folder, b->folder) &&
           text_equal(path_name(a->document->pos.file), path_name(b->document->pos.file));
}

/* Its graph becomes an inline one, since it inherits vars and may be a bare graph. */
static struct tree *translate_file(struct translation *inner, const struct tree *config)
{
    const char *path = chatdev_get_text(inner, config, "path");
    struct import file;
    if (!path) {
        chatdev_report(inner, ERROR_INVALID, config, "a subgraph of type file needs \"path\"");
        return NULL;
    }
    const struct tree *place = tree_get(config, "path");
    if (!import_open(inner->import, path, place->pos, &file))
        return NULL;
    for (const struct translation *outer = inner->outer; outer; outer = outer->outer) {
        if (is_same_file(outer->import, &file)) {
            chatdev_report(inner, ERROR_INVALID, place, "the subgraph \"%s\" leads back to itself",
                           path);
            return NULL;
        }
    }
    struct translation translation = *inner;
    translation.import = &file;
    translation.vars = tree_get(file.document, "vars");
    const struct tree *graph = tree_get(file.document, "graph");
    return chatdev_graph(&translation, graph ? graph : file.document);
}

struct tree *chatdev_subgraph(const struct translation *translation, const struct tree *config)
{
    struct translation inner = { .import = translation->import,
                                 .outer = translation,
                                 .nesting = translation->nesting + 1 };
    const char *type = chatdev_get_text(translation, config, "type");
    const struct tree *body = tree_get(config, "config");
    if (inner.nesting > WORKFLOW_NESTING_LIMIT)
        chatdev_report(translation, ERROR_LIMIT, config,
                       "subgraphs are nested deeper than the limit of %d levels",
                       WORKFLOW_NESTING_LIMIT);
    else if (body && text_equal(type, "file"))
        return translate_file(&inner, body);
    else if (body && text_equal(type, "config"))
        return chatdev_graph(&inner, body);
    else
        chatdev_report(translation, ERROR_INVALID, config,
                       "a subgraph needs \"type\" (file or config) and \"config\"");
    return NULL;
}

struct tree *chatdev_import(struct import *import)
{
    struct translation translation = { .import = import,
                                       .vars = tree_get(import->document, "vars") };
    chatdev_warn_unknown(&translation, import->document, KEYS("version", "vars", "graph"), NULL);
    return chatdev_graph(&translation, tree_get(import->document, "graph"));
}
