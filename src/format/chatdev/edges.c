#include <string.h>

#include "weir/model/edge_functions.h"
#include "weir/model/schema.h"

#include "translation.h"

static const char *const edge_keys[] = {
    "from",
    "to",
    "trigger",
    "carry_data",
    "keep_message",
    "clear_context",
    "clear_kept_context",
    "process",
    "dynamic",
    NULL,
};

static void drop_unknown_processor(const struct translation *translation, struct tree *edge)
{
    const struct tree *process = tree_get(edge, "process");
    const struct tree *name = tree_get(tree_get(process, "config"), "name");
    if (!text_equal(tree_text(tree_get(process, "type")), "function") || !tree_text(name) ||
        !edge_processor_is_users(name->text))
        return;
    char *file = edge_processor_find(translation->import->folder, name->text);
    if (!file) {
        chatdev_report(translation, ERROR_WARNING, name,
                       "functions/edge_processor/ has no function \"%s\"; as in ChatDev, the "
                       "message goes on unchanged",
                       name->text);
        tree_detach(edge, "process");
    }
    free(file);
}

static struct tree *translate_edge(const struct translation *translation, const struct tree *source)
{
    if (source->type != TREE_MAP)
        return tree_copy_in(translation->import->arena, source);
    struct tree *edge = tree_new_map(translation->import->arena, source->pos);
    chatdev_copy(translation, edge, source, edge_fields, KEYS("from", "to"));
    chatdev_condition(translation, chatdev_get(translation, source, "condition"), edge);
    chatdev_copy(translation, edge, source, edge_fields, edge_keys + 2);
    chatdev_warn_unknown(translation, source, edge_keys, KEYS("condition"));
    drop_unknown_processor(translation, edge);
    return edge;
}

struct tree *chatdev_edges(const struct translation *translation, const struct tree *source)
{
    struct arena *arena = translation->import->arena;
    if (source->type != TREE_LIST)
        return tree_copy_in(arena, source);
    struct map by_ends = { 0 };
    TREE_EACH (member, source) {
        struct tree *edge = translate_edge(translation, member);
        const char *from = tree_text(tree_get(edge, "from")), *to = tree_text(tree_get(edge, "to"));
        char *key = from && to ? text_format("%zu:%s%s", strlen(from), from, to)
                               : text_format("%zu", map_count(&by_ends));
        const struct tree *earlier = map_put(&by_ends, key, edge);
        if (earlier)
            chatdev_report(translation, ERROR_WARNING, member,
                           "this edge replaces the one on line %d, which has the same ends",
                           earlier->pos.line);
        free(key);
    }
    struct tree *edges = tree_new_list(arena, source->pos);
    MAP_EACH (entry, &by_ends)
        tree_append(edges, map_value(entry));
    map_free(&by_ends, NULL);
    return edges;
}
