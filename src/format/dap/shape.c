/* The keys of a bundle, as field tables. Conditions and free objects are checked where they are
 * translated. */
#include <ctype.h>

#include "import.h"
#include "weir/model/config.h"

#define NAME(name)                                                                                 \
    {                                                                                              \
        .key = (name), .type = FIELD_NAME                                                          \
    }
#define REQUIRED(name)                                                                             \
    {                                                                                              \
        .key = (name), .type = FIELD_NAME, .required = true                                        \
    }
#define ANY(name)                                                                                  \
    {                                                                                              \
        .key = (name), .type = FIELD_JSON                                                          \
    }
#define NUMBER(name)                                                                               \
    {                                                                                              \
        .key = (name), .type = FIELD_NUMBER                                                        \
    }
#define WHOLE(name, low)                                                                           \
    {                                                                                              \
        .key = (name), .type = FIELD_INTEGER, .minimum = (low)                                     \
    }
#define PARTS(table) .type = FIELD_OBJECT, .fields = (table), .field_count = COUNT_OF(table)

static const struct field overrides[] = {
    { .key = "runtime_config", .type = FIELD_JSON, .shape = FIELD_MAP },
    WHOLE("timeout_ms", 0),
    NUMBER("budget_limit_usd"),
};

static const struct field retry[] = {
    { .key = "max_retries", .type = FIELD_INTEGER, .minimum = 1, .maximum = 20, .required = true },
    REQUIRED("retry_to"),
    NAME("on_failure"),
    NAME("feedback_into"),
    ANY("short_circuit_on"),
};

static const struct field node[] = {
    REQUIRED("id"),
    REQUIRED("agent_id"),
    ANY("position"),
    { .key = "overrides", PARTS(overrides) },
    { .key = "retry", PARTS(retry) },
};

static const struct field edge[] = {
    NAME("id"), REQUIRED("source"), REQUIRED("target"), ANY("condition"), NAME("label"),
};

static const struct field defaults[] = {
    ANY("max_attempts"),
    NUMBER("budget_limit_usd"),
    { .key = "approval_required_nodes", .type = FIELD_NAME, .shape = FIELD_LIST },
    WHOLE("gate_timeout_seconds", 1),
    { .key = "requires_terminal_final_status", .type = FIELD_BOOLEAN },
};

static const struct field pipeline[] = {
    NAME("name"),
    NAME("description"),
    { .key = "schema_version",
      .type = FIELD_CHOICE,
      .choices = (const char *const[]){ "langgraph/1.0", NULL } },
    NAME("state_schema_ref"),
    REQUIRED("entry_point"),
    { .key = "nodes", PARTS(node), .shape = FIELD_LIST, .required = true },
    { .key = "edges", PARTS(edge), .shape = FIELD_LIST },
    { .key = "defaults", PARTS(defaults) },
    ANY("ui_metadata"),
    ANY("backend_profiles"),
};

static const struct field agent[] = {
    NAME("name"),
    NAME("role"),
    REQUIRED("runtime_id"),
    NAME("prompt_template"),
    { .key = "runtime_config", .type = FIELD_JSON, .shape = FIELD_MAP },
    ANY("input_schema"),
    ANY("output_schema"),
    ANY("constraints"),
    NUMBER("budget_limit_usd"),
    WHOLE("timeout_ms", 1),
};

static const struct field envelope[] = {
    { .key = "schema_version",
      .type = FIELD_CHOICE,
      .choices = (const char *const[]){ "pipeline-export/1", "pipeline-export/2", NULL },
      .required = true },
    { .key = "pipeline", PARTS(pipeline), .required = true },
    { .key = "bundled_agents", PARTS(agent), .shape = FIELD_MAP },
    { .key = "backend_profiles", .type = FIELD_JSON, .shape = FIELD_MAP },
    ANY("min_dap_version"),
    ANY("pipeline_id"),
    ANY("install_instructions"),
};

/* Such a key is left for config_read to refuse: dropping a misspelt condition or gate would change
 * what runs. */
static bool looks_like_slip(struct field_table table, const struct tree *map, const char *key)
{
    struct suggestion suggestion = { .wanted = key };
    for (size_t i = 0; i < table.count; i++) {
        const char *known = table.fields[i].key;
        if (!tree_get(map, known) && known[0] == tolower((unsigned char)key[0]))
            suggestion_offer(&suggestion, known);
    }
    return suggestion.best != NULL;
}

static bool is_remark(const char *key)
{
    static const char *const remarks[] = { "comment", "description", "note", "notes", NULL };
    return *key == '_' || text_index_in(key, remarks) >= 0;
}

static void tidy_map(struct dap *dap, struct field_table table, struct tree *map);

static void tidy_member(struct dap *dap, const struct field *field, struct tree *member)
{
    if (field->shape == FIELD_LIST && member->type != TREE_LIST && !tree_is_null(member))
        DAP_ERROR(dap, member->pos, "%s must be a list", field->key);
    if (field->type != FIELD_OBJECT || tree_is_null(member))
        return;
    if (field->shape == FIELD_ONE)
        tidy_map(dap, FIELDS_OF(field), member);
    else
        TREE_EACH (item, member)
            tidy_map(dap, FIELDS_OF(field), item);
}

static void tidy_map(struct dap *dap, struct field_table table, struct tree *map)
{
    if (map->type != TREE_MAP) {
        if (tree_is_null(map))
            DAP_ERROR(dap, map->pos, "expected an object, not null");
        return;
    }
    for (size_t left = map->count; left > 0; left--) {
        struct tree *member = tree_detach(map, map->first->key);
        const struct field *field = field_find(table, member->key);
        if (field)
            tidy_member(dap, field, member);
        if (field || (!is_remark(member->key) && looks_like_slip(table, map, member->key)))
            tree_add(map, member->key, member);
        else if (!is_remark(member->key))
            DAP_WARN(dap, member->key_pos, "DAP has no key \"%s\" here; it is ignored",
                     member->key);
    }
}

bool dap_check_shape(struct dap *dap, struct tree *bundle)
{
    size_t earlier = problems_error_count(dap->problems);
    if (text_equal(dap_text(bundle, "schema_version"), "agent-export/1")) {
        DAP_ERROR(dap, bundle->pos, "this is a lone DAP agent; weir runs pipeline bundles");
        return false;
    }
    tidy_map(dap, FIELD_TABLE(envelope), bundle);
    struct config_reading reading = { FIELD_TABLE(envelope), "a DAP bundle", bundle->pos,
                                      .problems = dap->problems };
    json_free(config_read(&reading, bundle));
    return problems_error_count(dap->problems) == earlier;
}
