#include "environment.h"

#include <stdio.h>
#include <string.h>

#include "weir/expr/template.h"
#include "weir/format/dotenv.h"
#include "weir/services/python.h"

/* Vars that refer to vars could otherwise grow without bound. */
#define EXPANDED_VARS_LIMIT (64 * MEGABYTE)

struct var {
    const char *text, *value;
    bool is_resolved, is_being_resolved;
};

struct layer {
    struct environment *environment;
    const struct workflow *workflow;
    struct layer *outer;
    struct map vars, dotenv;
    struct text_list lines;
};

struct environment {
    struct arena arena;
    struct map own, layers;
    struct error fault;
    int depth;            /* Of vars being resolved. */
    size_t expanded_size; /* Of all that was put into vars. */
};

struct layer_key {
    char text[24];
};

static struct layer_key layer_key_of(const struct workflow *workflow)
{
    struct layer_key key;
    snprintf(key.text, sizeof key.text, "%p", (const void *)workflow);
    return key;
}

static struct layer *layer_of(struct environment *environment, const struct workflow *workflow)
{
    return map_get(&environment->layers, layer_key_of(workflow).text);
}

static void layer_add(struct environment *environment, const struct workflow *workflow,
                      struct layer *outer)
{
    struct arena *arena = &environment->arena;
    struct layer *layer = ARENA_NEW(arena, struct layer);
    *layer = (struct layer){ .environment = environment, .workflow = workflow, .outer = outer };
    map_put(&environment->layers, layer_key_of(workflow).text, layer);
    JSON_EACH (member, workflow->vars) {
        struct var *var = ARENA_NEW(arena, struct var);
        var->text = json_text(member, "");
        map_put(&layer->vars, json_key(member), var);
    }
    if (!outer || !text_equal(outer->workflow->home, workflow->home)) {
        struct json *dotenv =
            json_in_arena(arena, dotenv_load(workflow->home, &environment->fault));
        JSON_EACH (member, dotenv)
            map_put(&layer->dotenv, json_key(member), json_text(member, ""));
    }
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct workflow *inner = workflow->nodes[i].subgraph;
        if (inner && !layer_of(environment, inner))
            layer_add(environment, inner, layer);
    }
}

static void layer_free(void *value)
{
    struct layer *layer = value;
    map_free(&layer->vars, NULL);
    map_free(&layer->dotenv, NULL);
    text_list_free(&layer->lines);
}

char *environment_line_name(const char *line)
{
    return text_copy_bytes(line, strcspn(line, "="));
}

struct environment *environment_new(const struct workflow *root, const char *const *lines)
{
    struct environment *environment = NEW(struct environment);
    for (; *lines; lines++) {
        char *name = environment_line_name(*lines);
        if (strchr(*lines, '='))
            map_put(&environment->own, name,
                    arena_text(&environment->arena, *lines + strlen(name) + 1));
        free(name);
    }
    layer_add(environment, root, NULL);
    for (size_t i = 0; i < root->all_count; i++)
        JSON_EACH (var, root->all[i]->vars)
            environment_get(environment, root->all[i], json_key(var));
    return environment;
}

void environment_free(struct environment *environment)
{
    if (!environment)
        return;
    map_free(&environment->layers, layer_free);
    map_free(&environment->own, NULL);
    error_clear(&environment->fault);
    arena_clear(&environment->arena);
    free(environment);
}

const char *environment_fault(const struct environment *environment)
{
    return environment->fault.message;
}

static const char *layer_get(void *context, const char *name);

static const char *layer_get_counted(void *context, const char *name)
{
    struct environment *environment = ((struct layer *)context)->environment;
    const char *value = layer_get(context, name);
    if (!value || !environment->depth)
        return value;
    environment->expanded_size += strlen(value);
    if (environment->expanded_size <= EXPANDED_VARS_LIMIT)
        return value;
    error_set(&environment->fault, ERROR_LIMIT, "the vars expand past the limit of %zu MB",
              EXPANDED_VARS_LIMIT / MEGABYTE);
    return NULL;
}

static const char *layer_expand(struct layer *layer, const char *text)
{
    if (!text || !strstr(text, "${"))
        return text;
    struct buffer out = { 0 };
    struct expr_scope scope = { .context = layer, .variable = layer_get_counted };
    bool ok = variables_expand(&out, text, &scope, NULL);
    const char *value = ok ? arena_text(&layer->environment->arena, buffer_text(&out)) : NULL;
    buffer_free(&out);
    return value;
}

static const char *var_resolve(struct layer *layer, struct var *var)
{
    if (!var->is_resolved && layer->environment->depth < WORKFLOW_NESTING_LIMIT) {
        var->is_being_resolved = true;
        layer->environment->depth++;
        var->value = layer_expand(layer, var->text);
        layer->environment->depth--;
        var->is_being_resolved = false;
        var->is_resolved = true;
    }
    return var->value;
}

static const char *layer_get(void *context, const char *name)
{
    struct layer *innermost = context;
    /* In PATH: "bin:${PATH}" the inner name means the one below. */
    for (struct layer *layer = innermost; layer; layer = layer->outer) {
        struct var *var = map_get(&layer->vars, name);
        if (var && !var->is_being_resolved)
            return var_resolve(layer, var);
    }
    const char *value = map_get(&innermost->environment->own, name);
    for (struct layer *layer = innermost; layer && !value; layer = layer->outer)
        value = map_get(&layer->dotenv, name);
    return value;
}

const char *environment_get(struct environment *environment, const struct workflow *workflow,
                            const char *name)
{
    return layer_get(layer_of(environment, workflow), name);
}

const char *environment_expand(struct environment *environment, const struct workflow *workflow,
                               const char *text)
{
    return layer_expand(layer_of(environment, workflow), text);
}

char *environment_python(struct environment *environment, const struct workflow *workflow,
                         const char *named)
{
    return python_choose(workflow, named, layer_get, layer_of(environment, workflow));
}

static void names_add_keys(struct text_list *names, const struct map *map)
{
    MAP_EACH (entry, map)
        text_list_add(names, map_key(entry));
}

const struct text_list *environment_lines(struct environment *environment,
                                          const struct workflow *workflow)
{
    struct layer *innermost = layer_of(environment, workflow);
    if (innermost->lines.count)
        return &innermost->lines;
    struct text_list names = { 0 };
    names_add_keys(&names, &environment->own);
    for (struct layer *layer = innermost; layer; layer = layer->outer) {
        names_add_keys(&names, &layer->vars);
        names_add_keys(&names, &layer->dotenv);
    }
    text_list_sort_unique(&names);
    VECTOR_EACH (name, &names) {
        const char *value = layer_get(innermost, *name);
        if (value)
            text_list_give(&innermost->lines, text_format("%s=%s", *name, value));
    }
    text_list_free(&names);
    return &innermost->lines;
}

static bool changes_cover_line(const struct json *changes, const char *line)
{
    size_t size = strcspn(line, "=");
    JSON_EACH (change, changes)
        if (strncmp(json_key(change), line, size) == 0 && !json_key(change)[size])
            return true;
    return false;
}

void environment_build(struct environment *environment, const struct workflow *workflow,
                       const struct json *changes, struct text_list *lines)
{
    const struct text_list *base = environment_lines(environment, workflow);
    VECTOR_EACH (line, base)
        if (!changes_cover_line(changes, *line))
            text_list_add(lines, *line);
    JSON_EACH (change, changes)
        if (json_text(change, NULL))
            text_list_give(lines, text_format("%s=%s", json_key(change), json_text(change, "")));
}

void environment_add_changes(struct json *changes, const struct json *from)
{
    JSON_EACH (member, from)
        if (json_text(member, NULL))
            json_set(changes, json_key(member), json_copy(member));
}
