#include "fallback.h"

#include "agent/model.h"
#include "coding_agent/programs.h"
#include "config_checks.h"
#include "process_fields.h"
#include "results.h"
#include "service_task.h"
#include "weir/model/config.h"
#include "weir/nodes/registry.h"

const struct field fallback_fields[] = {
    { .key = "cli",
      .type = FIELD_CHOICE,
      .choices = coding_program_names,
      .help = "Fall back on this coding agent." },
    PROVIDER_FIELD(NULL),
    { .key = "model", .alias = "name", .type = FIELD_TEMPLATE, .help = "The model." },
    BASE_URL_FIELD,
    API_KEY_FIELD,
    PARAMS_FIELD,
    HEADERS_FIELD,
    { .key = "role",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .help = "In place of the node's." },
    { .key = "prompt",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .help = "In place of the node's." },
    ENV_FIELD,
    PROGRAM_FIELDS,
};

struct chain {
    struct task *task;
    const struct node_kind *kind;
    const struct json *next_entry;
    struct task_result spent;
    bool is_cancelled;
};

/* The node's config with the entry laid over it, for the caller to free. Changes *kind to the
 * entry's. A key, an address or a flag never passes to a backend that it was not written for. */
static struct json *backend_config(const struct json *config, const struct json *entry,
                                   const struct node_kind **kind)
{
    static const char *const backend_keys[] = { "model",           "base_url",   "api_key",
                                                "params",          "headers",    "price",
                                                "binary_path",     "extra_args", "use_subscription",
                                                "thinking_budget", NULL };
    const struct json *cli = json_get(entry, "cli"), *provider = json_get(entry, "provider");
    const struct json *address = json_get(entry, "base_url");
    bool is_other = (cli && !json_equal(cli, json_get(config, "cli"))) ||
                    (provider && !json_equal(provider, json_get(config, "provider")));
    *kind = cli ? &coding_agent_kind : provider ? &agent_kind : *kind;
    struct json *merged = json_new_object();
    JSON_EACH (setting, config)
        if (field_find(FIELDS_OF(*kind), json_key(setting)) &&
            !(is_other && text_index_in(json_key(setting), backend_keys) >= 0))
            json_add(merged, json_key(setting), json_copy(setting));
    if (address && !json_equal(address, json_get(config, "base_url"))) {
        json_remove(merged, "api_key");
        json_remove(merged, "headers");
    }
    if (json_get(entry, "model"))
        json_remove(merged, "price");
    JSON_EACH (setting, entry)
        json_set(merged, json_key(setting), json_copy(setting));
    json_remove(merged, "fallback");
    config_add_defaults(FIELDS_OF(*kind), merged);
    return merged;
}

void result_set_fault(struct task_result *result, enum fault fault)
{
    if (fault == FAULT_OTHER)
        return;
    if (!result->audit)
        result->audit = json_new_object();
    json_set_text(result->audit, "fault", fault_name(fault));
    result->timed_out = fault == FAULT_TIMEOUT;
}

static void chain_try(struct chain *chain, const struct json *entry);

static void chain_backend_done(void *context, struct task_result *result)
{
    struct chain *chain = context;
    struct task *task = chain->task;
    const struct json *entry = chain->next_entry;
    const char *fault = json_get_text(result->audit, "fault");
    if (!result->failed || !fault || !entry || chain->is_cancelled) {
        result_add_usage(result, &chain->spent);
        free(chain);
        task->host->finish(task, result);
        return;
    }
    const char *name = json_text(json_get(entry, "cli"), json_get_text(entry, "model"));
    task_note(task, "%s (%s); falling back on %s", result->error, fault,
              name ? name : "the next backend");
    result_add_usage(&chain->spent, result);
    task_result_clear(result);
    chain->next_entry = json_next(entry);
    chain_try(chain, entry);
}

static void chain_try(struct chain *chain, const struct json *entry)
{
    struct task *task = chain->task;
    const struct node_kind *kind = chain->kind;
    struct json *config = backend_config(task->config, entry, &kind);
    task->host->run_child(task, kind, config, &task->inputs, chain_backend_done, chain);
    json_free(config);
}

bool task_has_fallback(const struct task *task)
{
    return json_first(json_get(task->config, "fallback"));
}

void fallback_start(struct task *task, const struct node_kind *kind)
{
    struct chain *chain = task->work = NEW(struct chain);
    *chain =
        (struct chain){ task, kind, .next_entry = json_first(json_get(task->config, "fallback")) };
    chain_try(chain, NULL);
}

void fallback_cancel(struct task *task)
{
    ((struct chain *)task->work)->is_cancelled = true;
    task->host->cancel_parts(task);
}

/* The node as the entry makes it; its config lies in the arena. */
static struct node backend_node(struct arena *arena, const struct node *node,
                                const struct json *entry)
{
    const struct node_kind *kind = node->kind;
    const struct json *config = json_in_arena(arena, backend_config(node->config, entry, &kind));
    return node_as(node, kind, config);
}

void fallback_validate(const struct node *node, struct problems *problems)
{
    struct arena arena = { 0 };
    JSON_EACH (entry, json_get(node->config, "fallback")) {
        struct node backend = backend_node(&arena, node, entry);
        struct source_pos pos = node_value_pos(node, json_first(entry));
        JSON_EACH (setting, entry)
            if (!field_find(FIELDS_OF(backend.kind), json_key(setting)))
                problems_add(problems, ERROR_INVALID, pos,
                             "this fallback is of type %s, which takes no \"%s\"", backend.type,
                             json_key(setting));
        if (backend.kind == &agent_kind && !json_get(backend.config, "model"))
            problems_add(problems, ERROR_INVALID, pos, "this fallback needs a \"model\"");
        model_validate(node, entry, problems);
    }
    arena_clear(&arena);
}

void fallback_needs(const struct workflow *workflow, const struct node *node, size_t first_need,
                    struct need_list *needs)
{
    const struct json *entries = json_get(node->config, "fallback");
    JSON_EACH (entry, entries) {
        struct node backend = backend_node(needs->arena, node, entry);
        backend.kind->needs(workflow, &backend, needs);
    }
    for (size_t i = first_need; json_first(entries) && i < needs->count; i++)
        needs->items[i].is_optional |=
            needs->items[i].type == NEED_PROGRAM || needs->items[i].type == NEED_VARIABLE;
}
