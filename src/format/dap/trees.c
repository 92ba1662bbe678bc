/* Small steps in reading the bundle's tree and building the native one. */
#include <inttypes.h>
#include <string.h>

#include "import.h"

/* Past this, holding each mistake against every id would take too long. */
#define MAX_SUGGESTED_PROBLEMS 100

void dap_report_unknown(struct dap *dap, const struct tree *name, const char *what,
                        const struct map *known)
{
    struct suggestion suggestion = { .wanted = name->text };
    if (dap->problems->count < MAX_SUGGESTED_PROBLEMS)
        MAP_EACH (entry, known)
            suggestion_offer(&suggestion, map_key(entry));
    problems_add_unknown(dap->problems, ERROR_INVALID, name->pos, what, &suggestion);
}

struct tree *dap_get(const struct tree *map, const char *key)
{
    struct tree *member = tree_get(map, key);
    return tree_is_null(member) ? NULL : member;
}

const char *dap_text(const struct tree *map, const char *key)
{
    return tree_text(tree_get(map, key));
}

bool dap_flag(const struct tree *map, const char *key, bool fallback)
{
    const char *text = dap_text(map, key);
    return text ? text_equal(text, "true") : fallback;
}

int64_t dap_integer(const struct tree *map, const char *key, int64_t fallback)
{
    const char *text = dap_text(map, key);
    double number;
    return text && text_to_double(text, &number) ? (int64_t)CLAMP(number, -1e12, 1e12) : fallback;
}

struct tree *dap_new_text(struct dap *dap, struct source_pos pos, const char *text)
{
    struct tree *tree = tree_new_text(dap->arena, pos, text);
    tree->text_pos.has_escapes = true;
    return tree;
}

struct tree *dap_set_text(struct dap *dap, struct tree *map, const char *key, const char *text)
{
    return tree_set(map, key, dap_new_text(dap, map->pos, text));
}

struct tree *dap_set_plain(struct dap *dap, struct tree *map, const char *key, const char *text)
{
    return tree_set(map, key, tree_new_plain(dap->arena, map->pos, text));
}

void dap_set_json(struct dap *dap, struct tree *map, const char *key, const char *json_text)
{
    struct json *json = json_parse(json_text, strlen(json_text), NULL);
    tree_set(map, key, tree_from_json(dap->arena, map->pos, json));
    json_free(json);
}

struct tree *dap_map_at(struct dap *dap, struct tree *map, const char *key)
{
    struct tree *member = tree_get(map, key);
    return member && member->type == TREE_MAP
               ? member
               : tree_set(map, key, tree_new_map(dap->arena, map->pos));
}

struct tree *dap_list_at(struct dap *dap, struct tree *map, const char *key)
{
    struct tree *member = tree_get(map, key);
    return member ? member : tree_set(map, key, tree_new_list(dap->arena, map->pos));
}

const char *dap_variable_name(struct dap *dap, const char *text)
{
    return arena_adopt(dap->arena, text_as_variable_name(text), free);
}

const char *dap_duration(struct dap *dap, int64_t duration_ms)
{
    static const struct {
        int64_t ms;
        const char *name;
    } units[] = { { 3600000, "h" }, { 60000, "m" }, { 1000, "s" }, { 1, "ms" } };
    size_t unit = 0;
    while (duration_ms % units[unit].ms != 0)
        unit++;
    return arena_format(dap->arena, "%" PRId64 "%s", duration_ms / units[unit].ms,
                        units[unit].name);
}
