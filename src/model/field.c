#include "weir/model/field.h"

#include <string.h>

const struct field *field_find(struct field_table table, const char *key)
{
    for (size_t i = 0; i < table.count; i++) {
        const struct field *field = &table.fields[i];
        if (strcmp(field->key, key) == 0 || (field->alias && strcmp(field->alias, key) == 0))
            return field;
    }
    return NULL;
}

bool field_is_text(const struct field *field)
{
    switch (field->type) {
    case FIELD_NAME:
    case FIELD_TEXT:
    case FIELD_TEMPLATE:
    case FIELD_CODE:
    case FIELD_EXPRESSION:
    case FIELD_REGEX:
    case FIELD_NODE_ID:
    case FIELD_CHOICE:
        return true;
    default:
        return false;
    }
}

const char *field_type_name(const struct field *field)
{
    static const char *const names[] = {
        [FIELD_NAME] = "text",
        [FIELD_TEXT] = "text",
        [FIELD_TEMPLATE] = "text",
        [FIELD_CODE] = "text",
        [FIELD_EXPRESSION] = "an expression",
        [FIELD_REGEX] = "a regular expression",
        [FIELD_NODE_ID] = "a node's id",
        [FIELD_CHOICE] = "one of its choices",
        [FIELD_BOOLEAN] = "true or false",
        [FIELD_INTEGER] = "a whole number",
        [FIELD_NUMBER] = "a number",
        [FIELD_DURATION] = "a duration",
        [FIELD_JSON] = "any value",
        [FIELD_JSON_TEMPLATE] = "any value",
        [FIELD_OBJECT] = "a map",
        [FIELD_WORKFLOW] = "a workflow",
    };
    return names[field->type];
}
