#include "weir/client/config.h"

#include "weir/format/yaml.h"
#include "weir/model/config.h"
#include "weir/os/files.h"
#include "weir/os/user.h"

static const struct field setting_fields[] = {
    { .key = "on_prompt",
      .type = FIELD_CODE,
      .help = "A shell command to run when a prompt opens." },
    { .key = "theme", .type = FIELD_NAME, .help = "The screen's theme." },
    { .key = "ascii",
      .type = FIELD_BOOLEAN,
      .default_text = "false",
      .help = "Draw with ASCII alone." },
    { .key = "mouse", .type = FIELD_BOOLEAN, .default_text = "true", .help = "Use the mouse." },
    { .key = "bell",
      .type = FIELD_BOOLEAN,
      .default_text = "true",
      .help = "Ring and notify when a prompt opens." },
    { .key = "keys", .type = FIELD_JSON, .help = "The keys of each action." },
};

/* The keys may be one text or a list. NULL for anything else. */
static const char *binding_read_keys(struct arena *arena, const struct tree *value)
{
    if (value->type != TREE_LIST)
        return value->type == TREE_SCALAR ? value->text : NULL;
    const char *keys = "";
    TREE_EACH (key, value) {
        if (key->type != TREE_SCALAR)
            return NULL;
        keys = arena_format(arena, "%s%s%s", keys, *keys ? " " : "", key->text);
    }
    return keys;
}

static void config_read_bindings(struct user_config *config, struct arena *arena,
                                 const struct tree *map, struct problems *problems)
{
    if (!map)
        return;
    if (map->type == TREE_LIST || (map->type == TREE_SCALAR && *map->text)) {
        problems_add(problems, ERROR_INVALID, map->pos,
                     "keys must map actions to keys, as in {node-add: a}");
        return;
    }
    struct key_binding *bindings = ARENA_ARRAY(arena, struct key_binding, map->count);
    config->bindings = bindings;
    TREE_EACH (member, map) {
        const char *keys = binding_read_keys(arena, member);
        if (keys)
            bindings[config->binding_count++] =
                (struct key_binding){ member->key, keys, member->key_pos };
        else
            problems_add(problems, ERROR_INVALID, member->pos, "expected a key or a list of keys");
    }
}

/* NULL unless the file holds a map. */
static struct tree *config_read_file(struct arena *arena, const char *path,
                                     struct problems *problems)
{
    struct buffer text = { 0 };
    struct error error = { 0 };
    struct tree *tree = NULL;
    if (file_read(path, MEGABYTE, &text, &error))
        tree = yaml_read(arena, buffer_text(&text), text.size, path, problems);
    else if (error.code != ERROR_NOT_FOUND)
        problems_take(problems, &error);
    if (tree && tree->type != TREE_MAP && (tree->type == TREE_LIST || *tree->text))
        problems_add(problems, ERROR_INVALID, tree->pos, "expected settings, as in theme: light");
    error_clear(&error);
    buffer_free(&text);
    return tree && tree->type == TREE_MAP ? tree : NULL;
}

const struct user_config *user_config_load(struct arena *arena, struct problems *problems)
{
    struct user_config *config = ARENA_NEW(arena, struct user_config);
    config->folder = arena_adopt(arena, user_folder("XDG_CONFIG_HOME", ".config", "weir"), free);
    const char *path = arena_format(arena, "%s/config.yaml", config->folder);
    struct tree *tree = config_read_file(arena, path, problems);
    struct config_reading reading = { .table = { setting_fields, COUNT_OF(setting_fields) },
                                      .owner = "the settings",
                                      .pos = { path, 1, .column = 1 },
                                      .problems = problems };
    const struct json *values = json_in_arena(arena, config_read(&reading, tree));
    config->on_prompt = json_get_text(values, "on_prompt");
    config->theme = json_get_text(values, "theme");
    config->ascii = json_boolean(json_get(values, "ascii"), false);
    config->mouse = json_boolean(json_get(values, "mouse"), true);
    config->bell = json_boolean(json_get(values, "bell"), true);
    config_read_bindings(config, arena, tree_get(tree, "keys"), problems);
    return config;
}
