/* One random edit of a document, for the property test and the fuzzer. */
#pragma once

#include "trees.h"
#include "weir/format/document.h"

static inline const char *random_id(struct arena *arena, const struct document *document,
                                    uint64_t *seed)
{
    const struct workflow *workflow = document_workflow(document);
    return arena_text(arena,
                      workflow->nodes[random_below(seed, (uint32_t)workflow->node_count)].id);
}

static inline const char *fresh_id(struct arena *arena, const struct document *document,
                                   uint64_t *seed)
{
    return arena_adopt(
        arena, document_free_id(document, arena_format(arena, "%sn", random_text(arena, seed))),
        free);
}

/* Aborts if a value that was set does not read back. */
static inline bool edit_random_key(struct arena *arena, struct document *document, uint64_t *seed,
                                   struct error *error)
{
    static const char *const paths[][4] = {
        { "config", "run" }, { "config", "env", "A" }, { "gate", "message" },
        { "description" },   { "config", "params" },   { "config", "params", "k" },
        { "x-note" },
    };
    uint32_t choice = random_below(seed, COUNT_OF(paths));
    const char *const *keys = paths[choice];
    struct owner owner = OF_NODE(random_id(arena, document, seed));
    const struct tree *params = document_get(document, owner, KEYS("config", "params"));
    if (random_below(seed, 3) == 0 || (choice == 5 && params && params->type == TREE_LIST))
        return document_remove(document, owner, keys, error);
    const struct json *value = json_in_arena(
        arena, choice < 4 ? json_new_text(random_text(arena, seed)) : random_json(arena, seed, 2));
    if (!document_set(document, owner, keys, value, error))
        return false;
    if (!json_equal(json_in_arena(arena, tree_to_json(document_get(document, owner, keys))), value))
        abort();
    return true;
}

static inline bool paste_random_nodes(struct arena *arena, struct document *document,
                                      uint64_t *seed, struct error *error)
{
    const char *ids[] = { random_id(arena, document, seed), random_id(arena, document, seed) };
    struct text_list pasted = { 0 };
    bool is_done = document_paste(
        document, arena_adopt(arena, document_copy_nodes(document, ids, 2), free), &pasted, error);
    text_list_free(&pasted);
    return is_done;
}

static inline bool edit_randomly(struct arena *arena, struct document *document, uint64_t *seed,
                                 struct error *error)
{
    const struct workflow *workflow = document_workflow(document);
    if (!workflow->node_count)
        return document_add_node(document, "first", "step", NULL, NULL, error);
    const char *id = random_id(arena, document, seed);
    size_t edge = random_below(seed, (uint32_t)MAX_OF(workflow->edge_count, 1));
    switch (random_below(seed, 14)) {
    case 0:
        return document_add_node(document, fresh_id(arena, document, seed), "step", NULL, id,
                                 error);
    case 1:
        return document_delete_nodes(document, &id, 1, error);
    case 2:
        return document_rename_node(document, id, fresh_id(arena, document, seed), error);
    case 3:
        return document_add_edge(document, id, random_id(arena, document, seed), error);
    case 4:
        return !workflow->edge_count || document_delete_edge(document, edge, error);
    case 5:
        return !workflow->edge_count || document_set_typed(document, OF_EDGE(edge), "label",
                                                           random_text(arena, seed), error);
    case 6:
        return document_place_node(document, id, (int)random_below(seed, 99), 1, error);
    case 7:
        return paste_random_nodes(arena, document, seed, error);
    default:
        return edit_random_key(arena, document, seed, error);
    }
}
