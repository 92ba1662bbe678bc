/* Copying and pasting nodes. The clipboard is a small workflow file. */
#include "document_parts.h"

#include <ctype.h>
#include <string.h>

#include "lines.h"
#include "weir/format/yaml.h"

static bool leans_on_anchors(const struct tree *tree)
{
    if (tree->span.has_anchor || tree->span.is_alias || tree->span.is_merged)
        return true;
    TREE_EACH (member, tree)
        if (leans_on_anchors(member))
            return true;
    return false;
}

/* The lines of an item, comments included, moved left until its dash is in column 0. */
static const char *take_lines(struct arena *arena, const struct buffer *text,
                              const struct tree *list, const struct tree *previous,
                              const struct tree *item)
{
    if (list->span.style != TREE_BLOCK || list->span.is_alias || list->span.is_merged ||
        leans_on_anchors(item))
        return NULL;
    size_t dash = skip_to_dash(text, previous ? previous->span.end : list->span.start);
    int indent = line_column(text, dash);
    size_t floor = previous ? lines_with_comments_below(text, previous->span.end, indent) : 0;
    size_t end = lines_with_comments_below(text, item->span.end, indent);
    if (item->span.end == text->size)
        return NULL;
    struct buffer lines = { 0 };
    for (size_t line = lines_with_comments_above(text, dash, floor); line < end;
         line = line_after(text, line)) {
        size_t start = MIN_OF(skip_blanks(text, line), line + (size_t)indent);
        buffer_add_text(&lines, lines.size ? "\n" : "");
        buffer_add(&lines, text->bytes + start, line_end(text, line) - start);
    }
    return arena_adopt(arena, buffer_take(&lines), free);
}

static bool is_chosen(const struct map *ids, const struct tree *map, const char *key)
{
    const char *id = tree_text(tree_get(map, key));
    return id && map_has(ids, id);
}

static bool is_chosen_item(const struct map *ids, const struct tree *item)
{
    if (tree_get(item, "id"))
        return is_chosen(ids, item, "id");
    return is_chosen(ids, item, "from") &&
           (is_chosen(ids, item, "to") || text_equal(tree_text(tree_get(item, "to")), END_NODE_ID));
}

/* Appends to target the chosen nodes or edges of a document. */
static void copy_items(struct edit *edit, struct tree *target, const struct document *from,
                       const struct map *ids)
{
    const struct tree *list = tree_get(from->scope->source, target->key), *previous = NULL;
    bool has_own_lines = !from->entered.count || !leans_on_anchors(from->root->source);
    TREE_EACH (item, list && list->type == TREE_LIST ? list : NULL) {
        if (is_chosen_item(ids, item)) {
            struct tree *copy = tree_append(target, edit_fresh(edit, item));
            copy->text =
                has_own_lines ? take_lines(&edit->arena, &from->text, list, previous, item) : NULL;
        }
        previous = item;
    }
}

char *document_copy_nodes(const struct document *document, const char *const *ids, size_t count)
{
    struct map chosen = { 0 };
    for (size_t i = 0; i < count; i++)
        map_put(&chosen, ids[i], NULL);
    struct edit edit = { .document = (struct document *)document };
    struct tree *root = tree_new_map(&edit.arena, NOWHERE);
    copy_items(&edit, tree_add(root, "nodes", tree_new_list(&edit.arena, NOWHERE)), document,
               &chosen);
    copy_items(&edit, tree_add(root, "edges", tree_new_list(&edit.arena, NOWHERE)), document,
               &chosen);
    if (!root->last->count)
        tree_take(root, root->last);
    struct buffer text = { 0 };
    yaml_write(&text, root);
    edit_abandon(&edit);
    map_free(&chosen, NULL);
    return buffer_take(&text);
}

struct id_search {
    const struct workflow *workflow;
    struct map taken;        /* Further ids to avoid. */
    struct map last_numbers; /* By stem, so that many clashes do not each count up from 2. */
};

/* "step2" goes on as "step3". */
static char *find_free_id(struct id_search *search, const char *base)
{
    size_t stem_size = strlen(base);
    while (stem_size > 0 && isdigit((unsigned char)base[stem_size - 1]))
        stem_size--;
    char *stem = text_copy_bytes(base, stem_size), *id = text_copy(base);
    if (!map_has(&search->last_numbers, stem))
        map_put(&search->last_numbers, stem, NEW(int));
    int *last_number = map_get(&search->last_numbers, stem);
    while (workflow_find_node(search->workflow, id) || map_has(&search->taken, id)) {
        free(id);
        *last_number = MAX_OF(*last_number + 1, 2);
        id = text_format("%s%d", stem, *last_number);
    }
    map_put(&search->taken, id, NULL);
    free(stem);
    return id;
}

static void id_search_free(struct id_search *search)
{
    map_free(&search->taken, NULL);
    map_free(&search->last_numbers, free);
}

char *document_free_id(const struct document *document, const char *base)
{
    struct id_search search = { .workflow = document->scope };
    char *id = find_free_id(&search, base);
    id_search_free(&search);
    return id;
}

static bool rename_clashes(const struct document *document, struct document *clipboard,
                           struct error *error)
{
    struct edit edit;
    if (!edit_begin(&edit, clipboard, NULL) || !clipboard->root->node_count) {
        edit_abandon(&edit);
        return error_set(error, ERROR_INVALID, "there are no nodes to paste");
    }
    struct id_search search = { .workflow = document->scope };
    struct map new_ids = { 0 };
    MAP_EACH (entry, &clipboard->root->nodes_by_id)
        map_put(&search.taken, map_key(entry), NULL);
    MAP_EACH (entry, &clipboard->root->nodes_by_id)
        if (workflow_find_node(document->scope, map_key(entry)))
            map_put(&new_ids, map_key(entry), find_free_id(&search, map_key(entry)));
    edit_rename(&edit, &new_ids);
    map_free(&new_ids, free);
    id_search_free(&search);
    return edit_commit(&edit, error);
}

static bool paste_from(struct document *document, const struct document *clipboard,
                       struct error *error)
{
    struct edit edit;
    if (document->scope->node_count + clipboard->root->node_count > WORKFLOW_NODE_LIMIT)
        return error_set(error, ERROR_LIMIT, "the limit is %d nodes", WORKFLOW_NODE_LIMIT);
    if (!edit_begin(&edit, document, error))
        return false;
    for (const char *const *key = KEYS("nodes", clipboard->root->edge_count ? "edges" : NULL); *key;
         key++) {
        struct tree *section = edit_section(&edit, *key, error);
        if (!section)
            return edit_abandon(&edit);
        copy_items(&edit, section, clipboard, &clipboard->root->nodes_by_id);
    }
    return edit_commit(&edit, error);
}

bool document_paste(struct document *document, const char *text, struct text_list *ids,
                    struct error *error)
{
    struct document *clipboard = document_from_text(
        text, NULL, 0, &(struct load_options){ .kinds = document->options.kinds });
    bool is_done =
        rename_clashes(document, clipboard, error) && paste_from(document, clipboard, error);
    for (size_t i = 0; is_done && i < clipboard->root->node_count; i++)
        text_list_add(ids, clipboard->root->nodes[i].id);
    document_free(clipboard);
    return is_done;
}
