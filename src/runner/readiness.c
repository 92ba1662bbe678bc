#include "weir/runner/readiness.h"

#include <string.h>
#include <unistd.h>

#include "environment.h"
#include "secrets.h"
#include "weir/expr/template.h"
#include "weir/model/expand.h"
#include "weir/model/mentions.h"
#include "weir/model/schema.h"
#include "weir/os/files.h"
#include "weir/services/chat.h"
#include "weir/services/launcher.h"
#include "weir/services/python.h"

/* The callables that one start of Python can check. */
struct import_group {
    const struct workflow *workflow;
    char *interpreter;
    struct text_list env, callables;
    struct map faults; /* By callable. */
    VECTOR(const struct need *) needs;
};

struct check {
    const struct workflow *root;
    bool is_trusted;
    bool is_glance; /* Starts nothing, and a bundle's files are not on disk. */
    struct environment *environment;
    struct problems *problems;
    struct arena arena;
    struct map reported, programs, import_groups;
};

static bool mention_is_of_secret(const struct mention *mention)
{
    return mention->is_secret || json_has_text(mention->workflow->secrets, mention->name);
}

/* How a template names what code finds in this variable, or NULL. */
static const char *spelling_in_fields(const char *name)
{
    static const char *const spellings[][2] = { { "WEIR_WORKSPACE", "run.workspace" },
                                                { "WEIR_RUN_ID", "run.id" },
                                                { "ITEM", "item" } };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (text_equal(spellings[i][0], name))
            return spellings[i][1];
    return text_starts_with(name, "INPUT_") ? "inputs.NAME" : NULL;
}

static void check_mention(void *context, const struct mention *mention)
{
    struct check *check = context;
    if (mention->is_argument && mention_is_of_secret(mention))
        problems_add(check->problems, ERROR_INVALID, mention->pos,
                     "%s is a secret, but " SECRET_ARGUMENT_ADVICE, mention->name);
    if (mention->is_optional ||
        environment_get(check->environment, mention->workflow, mention->name) ||
        environment_fault(check->environment) || map_put(&check->reported, mention->name, check))
        return;
    if (json_get(mention->workflow->vars, mention->name))
        problems_add(check->problems, ERROR_NOT_FOUND, mention->pos,
                     "the var %s refers to itself or to a variable that is not set", mention->name);
    else if (spelling_in_fields(mention->name))
        problems_add(check->problems, ERROR_NOT_FOUND, mention->pos,
                     "%s is set only for a step's code; here, write {{ %s }}", mention->name,
                     spelling_in_fields(mention->name));
    else
        problems_add(check->problems, ERROR_NOT_FOUND, mention->pos,
                     "the %s %s is not set: export it, or put it in .env beside the workflow",
                     mention->is_secret ? "secret" : "variable", mention->name);
}

/* NULL if the text is only known at run time, or lacks a variable. */
static const char *check_expand(struct check *check, const struct workflow *workflow,
                                const char *text)
{
    return text && template_is_plain(text) ? environment_expand(check->environment, workflow, text)
                                           : NULL;
}

static const char *need_owner(struct check *check, const struct need *need)
{
    return need->node ? arena_format(&check->arena, "node \"%s\"", need->node->id) : "an edge";
}

static bool check_program(struct check *check, const struct need *need, const char *name)
{
    /* A node with its own PATH or place may find what this machine's PATH lacks. */
    if (need->node && need->type == NEED_PROGRAM && json_get_path(need->node->config, "env.PATH"))
        return true;
    const char *search_path = environment_get(check->environment, need->workflow, "PATH");
    const char *key = arena_format(&check->arena, "%p %s", (const void *)need->workflow, name);
    if (!map_has(&check->programs, key))
        map_put(&check->programs, key,
                path_find_program(name, search_path ? search_path : "/usr/bin:/bin",
                                  need->workflow->folder));
    return map_get(&check->programs, key) != NULL;
}

/* For the caller to free; NULL if it is not known yet. */
static char *check_interpreter(struct check *check, const struct need *need, const char *written)
{
    const char *named = check_expand(check, need->workflow, written);
    return written && !named ? NULL : environment_python(check->environment, need->workflow, named);
}

static void check_python(struct check *check, const struct need *need)
{
    char *interpreter = check_interpreter(check, need, need->name);
    /* Such a node says what becomes of a failure, and this is one of the ways to fail. */
    bool is_foreseen =
        need->name && need->node && need->node->allow_failure && need->node->failure_text;
    if (interpreter && !check_program(check, need, interpreter))
        problems_add(check->problems, is_foreseen ? ERROR_WARNING : ERROR_NOT_FOUND, need->pos,
                     "%s needs the Python interpreter %s, which was not found",
                     need_owner(check, need), need->name ? need->name : interpreter);
    free(interpreter);
}

static void check_file(struct check *check, const struct need *need, const char *name)
{
    char *path = path_join(need->workflow->folder, name);
    bool may_look = check->is_trusted || path_is_inside(check->root->folder, path);
    bool may_be_made = need->type == NEED_DATA_FILE &&
                       (!need->node || need->node->in.count || need->workflow != check->root);
    if (may_look && !may_be_made && !file_exists(path) && !folder_exists(path))
        problems_add(check->problems, ERROR_NOT_FOUND, need->pos,
                     "%s needs the file %s, which does not exist", need_owner(check, need), name);
    free(path);
}

static struct json *check_known_env(struct check *check, const struct need *need)
{
    struct json *env = json_new_object();
    JSON_EACH (member, need->node ? json_get(need->node->config, "env") : NULL) {
        const char *value = check_expand(check, need->workflow, json_text(member, NULL));
        if (value)
            json_set_text(env, json_key(member), value);
    }
    return env;
}

static struct import_group *check_import_group(struct check *check, const struct need *need,
                                               const char *interpreter)
{
    struct json *env = check_known_env(check, need);
    struct buffer key = { 0 };
    buffer_format(&key, "%p %s ", (const void *)need->workflow, interpreter);
    json_write(&key, env, JSON_COMPACT);
    struct import_group *group = map_get(&check->import_groups, key.bytes);
    if (!group) {
        group = NEW(struct import_group);
        group->workflow = need->workflow;
        group->interpreter = text_copy(interpreter);
        environment_build(check->environment, need->workflow, env, &group->env);
        map_put(&check->import_groups, key.bytes, group);
    }
    buffer_free(&key);
    json_free(env);
    return group;
}

static void check_queue_import(struct check *check, const struct need *need, const char *callable)
{
    char *interpreter = check_interpreter(check, need, need->detail);
    if (interpreter && check_program(check, need, interpreter)) {
        struct import_group *group = check_import_group(check, need, interpreter);
        if (!map_put(&group->faults, callable, group))
            text_list_add(&group->callables, callable);
        VECTOR_PUSH(&group->needs, need);
    }
    free(interpreter);
}

static void check_imports(struct check *check, struct import_group *group)
{
    struct text_list faults = { 0 };
    python_check_callables(group->interpreter, group->workflow->folder,
                           (const char *const *)group->env.items, &group->callables, &faults);
    for (size_t i = 0; i < faults.count; i++)
        map_put(&group->faults, group->callables.items[i], faults.items[i]);
    VECTOR_EACH (need, &group->needs) {
        const char *callable = check_expand(check, group->workflow, (*need)->name);
        const char *fault = map_get(&group->faults, callable);
        if (*fault)
            problems_add(check->problems, ERROR_NOT_FOUND, (*need)->pos, "%s cannot load %s: %s",
                         need_owner(check, *need), callable, fault);
    }
    text_list_free(&faults);
}

static void import_group_free(void *value)
{
    struct import_group *group = value;
    free(group->interpreter);
    text_list_free(&group->env);
    text_list_free(&group->callables);
    map_free(&group->faults, NULL);
    VECTOR_FREE(&group->needs);
    free(group);
}

/* A budget counts what its subgraphs spend, too. */
static bool check_has_budget(const struct check *check)
{
    for (size_t i = 0; i < check->root->all_count; i++)
        if (check->root->all[i]->budget.usd > 0)
            return true;
    return false;
}

static void check_price(struct check *check, const struct need *need, const char *name)
{
    if ((need->detail || check_has_budget(check)) &&
        !(name && chat_price_find(name, &(struct chat_price){ 0 })))
        problems_add(check->problems, ERROR_WARNING, need->pos,
                     "weir knows no price for %s, so it may count as free against the budget; "
                     "add a budget in tokens, or give an agent its \"price\"",
                     name ? name : need->name);
}

static void check_need(struct check *check, const struct need *need)
{
    const char *name = check_expand(check, need->workflow, need->name);
    if (check->is_glance && check->root->file_count && need->type != NEED_UNSUPPORTED)
        return;
    if (need->type == NEED_UNSUPPORTED)
        problems_add(check->problems, need->is_optional ? ERROR_WARNING : ERROR_UNSUPPORTED,
                     need->pos, "%s", need->name);
    else if (need->type == NEED_PRICE)
        check_price(check, need, name);
    else if (need->type == NEED_PYTHON)
        check_python(check, need);
    else if (need->type == NEED_PROGRAM && name && !check_program(check, need, name))
        problems_add(check->problems, ERROR_NOT_FOUND, need->pos,
                     "%s needs the program %s, which was not found", need_owner(check, need), name);
    else if ((need->type == NEED_FILE || need->type == NEED_DATA_FILE) && name)
        check_file(check, need, name);
    else if (need->type == NEED_CALLABLE && name && check->is_trusted)
        check_queue_import(check, need, name);
}

struct probe {
    struct check *check;
    const struct workflow *workflow;
};

static struct json *probe_expand(void *context, const struct config_value *value,
                                 struct error *error)
{
    const struct probe *probe = context;
    const char *text =
        environment_expand(probe->check->environment, probe->workflow, json_text(value->value, ""));
    if (!text)
        error_set(error, ERROR_NOT_FOUND, "a variable is not set");
    return text ? json_new_text(text) : NULL;
}

static void check_probes(struct check *check, const struct workflow *workflow)
{
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct node *node = &workflow->nodes[i];
        if (!node->kind || !node->kind->probe)
            continue;
        struct json *config =
            config_expand(FIELDS_OF(node->kind), node->config, NULL, node->source->pos,
                          probe_expand, &(struct probe){ check, workflow }, NULL);
        if (config)
            node->kind->probe(workflow, node, config, check->problems);
        json_free(config);
    }
}

static bool check_holds_secret(const struct check *check, const char *text)
{
    struct mask mask = secrets_mask_here(check->root);
    bool holds = mask_touches(&mask, MASK_HIDE, text, strlen(text));
    mask_free(&mask);
    return holds;
}

/* The cluster is asked once about each setting. An untrusted PATH must not choose the srun. */
static void check_launchers(struct check *check, const struct workflow *workflow)
{
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct node *node = &workflow->nodes[i];
        if (!node->runs_on)
            continue;
        char **env =
            check->is_trusted ? environment_lines(check->environment, check->root)->items : NULL;
        struct json *runs_on = config_expand(FIELDS_OF(field_find(node_fields, "runs_on")),
                                             node->runs_on, NULL, node->source->pos, probe_expand,
                                             &(struct probe){ check, workflow }, NULL);
        char *key = runs_on ? json_print(runs_on, JSON_COMPACT) : NULL;
        struct error error = { 0 };
        if (key && !map_put(&check->reported, key, check) && !check_holds_secret(check, key) &&
            !launcher_check(runs_on, (const char *const *)env, &error))
            error_place(&error, tree_get(node->source, "runs_on")->pos);
        problems_take(check->problems, &error);
        json_free(runs_on);
        free(key);
    }
}

void readiness_hide_secrets(const struct workflow *workflow, struct problems *problems)
{
    if (!problems->count)
        return;
    struct mask mask = secrets_mask_here(workflow);
    VECTOR_EACH (problem, problems) {
        error_hide_remnants(problem, &mask);
        char *clear = problem->message;
        problem->message = text_masked(&mask, MASK_HIDE, clear);
        free(clear);
    }
    mask_free(&mask);
}

static bool workflow_needs_no_trust(const struct workflow *workflow)
{
    struct text_list lines = { 0 };
    readiness_list_trust_needs(workflow, &lines);
    bool is_harmless = lines.count == 0;
    text_list_free(&lines);
    return is_harmless;
}

static void check_workflow(const struct workflow *workflow, bool is_trusted, bool is_glance,
                           struct problems *problems)
{
    struct check check = { .root = workflow,
                           .is_trusted = is_trusted,
                           .is_glance = is_glance,
                           .environment = environment_new(workflow, (const char *const *)environ),
                           .problems = problems };
    struct need_list needs = { .arena = &check.arena };
    workflow_needs(workflow, &needs);
    mentions_walk(workflow, &needs, check_mention, &check);
    if (environment_fault(check.environment))
        problems_add(problems, ERROR_SYSTEM, workflow->source->pos, "%s",
                     environment_fault(check.environment));
    VECTOR_EACH (need, &needs)
        if (!need->is_optional || need->type == NEED_UNSUPPORTED)
            check_need(&check, need);
    for (size_t i = 0; i < workflow->all_count && !is_glance; i++)
        check_launchers(&check, workflow->all[i]);
    MAP_EACH (entry, &check.import_groups)
        check_imports(&check, map_value(entry));
    if (!is_glance && (is_trusted || workflow_needs_no_trust(workflow)))
        for (size_t i = 0; i < workflow->all_count; i++)
            check_probes(&check, workflow->all[i]);

    map_free(&check.import_groups, import_group_free);
    map_free(&check.programs, free);
    map_free(&check.reported, NULL);
    VECTOR_FREE(&needs);
    environment_free(check.environment);
    arena_clear(&check.arena);
}

void readiness_check(const struct workflow *workflow, bool is_trusted, struct problems *problems)
{
    check_workflow(workflow, is_trusted, false, problems);
}

void readiness_glance(const struct workflow *workflow, struct problems *problems)
{
    check_workflow(workflow, false, true, problems);
}
