#include "keymap.h"

#include <stdio.h>
#include <string.h>

#include "views/views.h"

/* False if a name is no key; the others are still listed. */
static bool key_list_parse(struct key_list *list, const char *names)
{
    bool ok = true;
    while (names && *(names += strspn(names, " "))) {
        struct key_name name;
        int size = (int)strcspn(names, " ");
        snprintf(name.text, sizeof name.text, "%.*s", size, names);
        uint32_t key = key_parse(name.text);
        if (key && list->count < COUNT_OF(list->keys))
            list->keys[list->count++] = key;
        else
            ok = false;
        names += size;
    }
    return ok;
}

void keymap_load(struct keymap *keymap, const struct user_config *config, struct problems *problems)
{
    struct bindings all = { 0 };
    bindings_add_all(&all);
    for (size_t i = 0; i < config->binding_count; i++) {
        const struct key_binding *wanted = &config->bindings[i];
        const struct binding *found = bindings_find(&all, wanted->action);
        struct error error = { 0 };
        if (!found)
            bindings_refuse(&all, "action", wanted->action, &error);
        else if (!key_list_parse(&(struct key_list){ 0 }, wanted->keys))
            error_set(&error, ERROR_INVALID,
                      "\"%s\" is not a list of keys such as \"x Ctrl-D Delete\"", wanted->keys);
        else
            map_put(&keymap->keys_by_action, found->action->name, wanted->keys);
        if (error.code) {
            error_place(&error, wanted->pos);
            problems_take(problems, &error);
        }
    }
    VECTOR_FREE(&all);
}

void keymap_free(struct keymap *keymap)
{
    map_free(&keymap->keys_by_action, NULL);
}

struct key_list keymap_keys(const struct keymap *keymap, const struct action *action)
{
    const char *own = map_get(&keymap->keys_by_action, action->name);
    struct key_list list = { 0 };
    key_list_parse(&list, own ? own : action->default_keys);
    return list;
}

void keymap_describe(const struct keymap *keymap, const struct action *action, struct buffer *out)
{
    struct key_list list = keymap_keys(keymap, action);
    for (size_t i = 0; i < list.count; i++)
        buffer_format(out, "%s%s", i ? " " : "", key_name(list.keys[i]).text);
}

static bool keymap_binds(const struct keymap *keymap, const struct action *action, uint32_t key)
{
    struct key_list list = keymap_keys(keymap, action);
    for (size_t i = 0; i < list.count; i++)
        if (list.keys[i] == key)
            return true;
    return false;
}

const struct binding *keymap_find(const struct keymap *keymap, const struct bindings *bindings,
                                  uint32_t key)
{
    const struct binding *by_default = NULL;
    VECTOR_EACH (binding, bindings) {
        if (!keymap_binds(keymap, binding->action, key) || !binding_is_enabled(binding))
            continue;
        if (map_has(&keymap->keys_by_action, binding->action->name))
            return binding;
        by_default = by_default ? by_default : binding;
    }
    return by_default;
}

void bindings_add_group(struct bindings *bindings, const struct action_group *group, void *context)
{
    for (size_t i = 0; i < group->count; i++)
        VECTOR_PUSH(bindings, (struct binding){ &group->actions[i], group, context });
}

void bindings_add_layer(struct bindings *bindings, const struct layer_type *type, void *self)
{
    for (const struct action_group *const *group = type->groups; group && *group; group++) {
        void *context = type->group_context ? type->group_context(self, *group) : self;
        if (context)
            bindings_add_group(bindings, *group, context);
    }
}

static void bindings_add_new(struct bindings *bindings, const struct action_group *const *groups)
{
    for (; groups && *groups; groups++) {
        bool is_listed = false;
        VECTOR_EACH (binding, bindings)
            is_listed |= binding->group == *groups;
        if (!is_listed)
            bindings_add_group(bindings, *groups, NULL);
    }
}

void bindings_add_all(struct bindings *bindings)
{
    for (int id = 0; id < VIEW_COUNT; id++)
        bindings_add_new(bindings, view_types[id]->layer.groups);
    bindings_add_new(bindings, groups_outside_views);
}

const struct binding *bindings_find(const struct bindings *bindings, const char *name)
{
    VECTOR_EACH (binding, bindings)
        if (text_equal(binding->action->name, name) || text_equal(binding->action->alias, name))
            return binding;
    return NULL;
}

bool bindings_refuse(const struct bindings *bindings, const char *noun, const char *name,
                     struct error *error)
{
    struct suggestion nearest = { .wanted = name };
    VECTOR_EACH (binding, bindings)
        suggestion_offer(&nearest, binding->action->name);
    return error_unknown_name(error, noun, &nearest);
}

bool binding_is_enabled(const struct binding *binding)
{
    return !binding->action->is_enabled || binding->action->is_enabled(binding->context);
}

void binding_run(const struct binding *binding)
{
    const struct action *action = binding->action;
    if (action->run)
        action->run(binding->context);
    else if (action->run_variant)
        action->run_variant(binding->context, action->variant);
    else
        action->run_command(binding->context, "");
}
