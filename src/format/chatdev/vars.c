/* ChatDev puts its vars into every value. Where weir expands variables they stay variables; in
 * other places they are put in here. */
#include <string.h>

#include "translation.h"
#include "weir/expr/template.h"

#define BLANKS " \t\r\n"
#define EXPANSION_LIMIT 1000

static const struct tree *var_find(const struct translation *translation, const char *placeholder,
                                   size_t size)
{
    char *name = text_copy_bytes(placeholder + 2, size - 3);
    const struct tree *value = NULL;
    for (; translation && !value; translation = translation->outer)
        value = tree_get(translation->vars, name);
    free(name);
    return value;
}

const char *chatdev_first_placeholder(struct arena *arena, const char *text)
{
    for (; *text; text++)
        if (variable_size(text))
            return arena_copy(arena, text, variable_size(text));
    return NULL;
}

const char *chatdev_lone_placeholder(struct arena *arena, const char *text)
{
    text += strspn(text, BLANKS);
    size_t size = variable_size(text);
    return size && text_is_blank(text + size) ? arena_copy(arena, text, size) : NULL;
}

const struct tree *chatdev_resolve(const struct translation *translation, const struct tree *value)
{
    for (int step = 0; tree_text(value) && step < WORKFLOW_NESTING_LIMIT; step++) {
        const char *lone = chatdev_lone_placeholder(translation->import->arena, value->text);
        const struct tree *var = lone ? var_find(translation, lone, strlen(lone)) : NULL;
        if (!var)
            break;
        value = var;
    }
    return value;
}

const struct tree *chatdev_get(const struct translation *translation, const struct tree *map,
                               const char *key)
{
    const struct tree *value = chatdev_resolve(translation, tree_get(map, key));
    return tree_is_null(value) || text_equal(tree_text(value), "") ? NULL : value;
}

static void write_expanded(const struct translation *translation, struct buffer *out,
                           const char *text, int *expansions)
{
    while (*text && out->size < WORKFLOW_FILE_LIMIT) {
        size_t size = variable_size(text);
        const struct tree *var = size ? var_find(translation, text, size) : NULL;
        if (var && ++*expansions < EXPANSION_LIMIT) {
            write_expanded(translation, out, chatdev_printed(translation->import->arena, var),
                           expansions);
            text += size;
        } else {
            buffer_add_byte(out, *text++);
        }
    }
}

const char *chatdev_text(const struct translation *translation, const struct tree *value)
{
    const char *text = tree_text(value);
    if (!text || !strstr(text, "${"))
        return text;
    struct buffer expanded = { 0 };
    int expansions = 0;
    write_expanded(translation, &expanded, text, &expansions);
    return arena_adopt(translation->import->arena, buffer_take(&expanded), free);
}

const char *chatdev_get_text(const struct translation *translation, const struct tree *map,
                             const char *key)
{
    return chatdev_text(translation, chatdev_get(translation, map, key));
}

struct tree *chatdev_vars(const struct translation *translation)
{
    struct arena *arena = translation->import->arena;
    const struct tree *source = translation->vars;
    if (!source || source->type != TREE_MAP || !source->count)
        return NULL;
    struct tree *vars = tree_new_map(arena, source->pos);
    TREE_EACH (var, source) {
        const char *text = chatdev_printed(arena, var);
        struct tree *copy = text_equal(text, var->text) ? tree_copy_in(arena, var)
                                                        : tree_new_text(arena, var->pos, text);
        tree_add(vars, var->key, copy)->key_pos = var->key_pos;
    }
    return vars;
}
