#include "weir/format/json_schema.h"

#include <string.h>

#include "weir/model/config.h"
#include "weir/model/schema.h"

/* In a node's config, any single value may be written with ${NAME} or {{ }}. */
enum site { SITE_CORE, SITE_CONFIG };

static struct json *schema_of_table(struct field_table table, enum site site);

static struct json *parse(const char *text)
{
    return memory_require(json_parse(text, strlen(text), NULL));
}

/* Takes both over. */
static struct json *either(struct json *first, struct json *second)
{
    struct json *schema = json_new_object();
    struct json *choices = json_add(schema, "anyOf", json_new_array());
    json_append(choices, first);
    json_append(choices, second);
    return schema;
}

static struct json *container_of(const char *type, const char *member_key, struct json *member)
{
    struct json *schema = json_new_object();
    json_set_text(schema, "type", type);
    json_add(schema, member_key, member);
    return schema;
}

static struct json *list_of_texts(const char *const *texts)
{
    struct json *list = json_new_array();
    for (; *texts; texts++)
        json_append(list, json_new_text(*texts));
    return list;
}

static struct json *schema_of_number(const struct field *field)
{
    bool is_whole = field->type == FIELD_INTEGER;
    struct json *schema = container_of(is_whole ? "integer" : "number", "minimum",
                                       is_whole ? json_new_integer((int64_t)field->minimum)
                                                : json_new_double(field->minimum));
    if (field->maximum != 0 && field->maximum < INT32_MAX)
        json_add(schema, "maximum", json_new_double(field->maximum));
    return schema;
}

static struct json *schema_of_strict_scalar(const struct field *field)
{
    if (field->type == FIELD_CHOICE)
        return container_of("string", "enum", list_of_texts(field->choices));
    if (field->type == FIELD_BOOLEAN)
        return parse("{\"type\": \"boolean\"}");
    if (field->type == FIELD_DURATION)
        return parse("{\"type\": [\"number\", \"string\"], \"minimum\": 0, \"pattern\": "
                     "\"^([0-9.]+ *(ms|s|m|h|d)? *)+$\"}");
    return schema_of_number(field);
}

static struct json *schema_of_value(const struct field *field, enum site site)
{
    if (field->type == FIELD_WORKFLOW)
        return parse("{\"$ref\": \"#\"}");
    if (field->type == FIELD_JSON || field->type == FIELD_JSON_TEMPLATE || field->takes_literal)
        return json_new_object();
    if (field->type == FIELD_OBJECT) {
        struct json *schema = schema_of_table(FIELDS_OF(field), site);
        if (!field->short_key)
            return schema;
        struct json *short_form =
            schema_of_value(field_find(FIELDS_OF(field), field->short_key), site);
        /* An expression's literal may be anything, which would let a mistaken map pass. */
        json_set(short_form, "not", parse("{\"type\": \"object\"}"));
        return either(schema, either(short_form, parse("{\"type\": [\"boolean\", \"null\"]}")));
    }
    if (field->type != FIELD_CHOICE && field_is_text(field)) {
        struct json *schema = parse("{\"type\": [\"string\", \"number\", \"boolean\", \"null\"]}");
        if (field->choices)
            json_add(schema, "examples", list_of_texts(field->choices));
        return schema;
    }
    struct json *schema = schema_of_strict_scalar(field);
    return site == SITE_CONFIG
               ? either(schema, parse("{\"type\": \"string\", \"pattern\": \"[${]\\\\{\"}"))
               : schema;
}

static struct json *schema_of_field(const struct field *field, enum site site)
{
    struct json *schema = schema_of_value(field, site);
    if (field->shape == FIELD_LIST)
        schema = either(container_of("array", "items", json_copy(schema)), schema);
    if (field->shape == FIELD_MAP)
        schema = container_of("object", "additionalProperties", schema);
    if (field->help)
        json_set_text(schema, "description", field->help);
    if (field->default_text && field->shape == FIELD_ONE && field->type != FIELD_OBJECT)
        json_set(schema, "default",
                 field->type == FIELD_DURATION
                     ? json_new_text(field->default_text)
                     : config_read_text(field, field->default_text, NULL));
    return schema;
}

static struct json *schema_of_table(struct field_table table, enum site site)
{
    struct json *schema = parse("{\"type\": \"object\", \"patternProperties\": {\"^x-\": {}}, "
                                "\"additionalProperties\": false}");
    struct json *properties = json_add(schema, "properties", json_new_object());
    struct json *required = json_add(schema, "required", json_new_array());
    for (const struct field *field = table.fields; field < table.fields + table.count; field++) {
        json_add(properties, field->key, schema_of_field(field, site));
        if (field->alias)
            json_add(properties, field->alias, schema_of_field(field, site));
        else if (field->required)
            json_append(required, json_new_text(field->key));
    }
    return schema;
}

/* Gives one of the table's keys the shape that the loader reads by itself. */
static void set_structure(struct json *schema, const char *key, struct json *shape)
{
    struct json *properties = json_get(schema, "properties");
    json_set(shape, "description", json_copy(json_get(json_get(properties, key), "description")));
    json_set(properties, key, shape);
}

static struct json *rule_for_kind(const struct node_kind *kind)
{
    struct json *rule = parse("{\"if\": {\"required\": [\"type\"], \"properties\": {\"type\": "
                              "{}}}, \"then\": {\"properties\": {}}}");
    json_set_text(json_get_path(rule, "if.properties.type"), "const", kind->name);
    struct json *config = json_add(json_get_path(rule, "then.properties"), "config",
                                   schema_of_table(FIELDS_OF(kind), SITE_CONFIG));
    json_set_text(config, "description", kind->summary);
    if (json_first(json_get(config, "required")))
        json_add(json_get(rule, "then"), "required", parse("[\"config\"]"));
    return rule;
}

static struct json *schema_of_node(const struct kind_registry *kinds)
{
    struct json *schema = schema_of_table(node_fields, SITE_CORE), *names = json_new_array();
    struct json *rules = json_add(schema, "allOf", json_new_array());
    for (size_t i = 0; i < kinds->count; i++) {
        json_append(names, json_new_text(kinds->kinds[i]->name));
        json_append(rules, rule_for_kind(kinds->kinds[i]));
    }
    set_structure(schema, "type", container_of("string", "enum", names));
    return schema;
}

struct json *json_schema_of_workflow(const struct kind_registry *kinds)
{
    struct json *schema = parse("{\"$schema\": \"http://json-schema.org/draft-07/schema#\", "
                                "\"title\": \"A weir workflow\"}");
    struct json *table = schema_of_table(workflow_fields, SITE_CORE);
    JSON_EACH (member, table)
        json_add(schema, json_key(member), json_copy(member));
    json_free(table);
    json_append(json_get(schema, "required"), json_new_text("nodes"));
    set_structure(schema, "nodes", container_of("array", "items", schema_of_node(kinds)));
    set_structure(schema, "edges",
                  container_of("array", "items", schema_of_table(edge_fields, SITE_CORE)));
    set_structure(schema, "layout",
                  container_of("object", "additionalProperties",
                               parse("{\"type\": \"array\", \"items\": {\"type\": \"integer\"}, "
                                     "\"minItems\": 2, \"maxItems\": 2}")));
    return schema;
}
