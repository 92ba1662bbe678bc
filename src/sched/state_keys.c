#include "state_keys.h"

#include <string.h>

#include "weir/base/regex.h"

#include "state.h"

static bool coerce_number(struct json *value, bool is_whole)
{
    struct json *number = json_new_number(json_text(value, ""));
    if (number)
        json_replace(value, number);
    if (json_type(value) != JSON_NUMBER)
        return false;
    if (!is_whole || json_is_integer(value))
        return true;
    int64_t whole = json_integer(value, 0);
    if ((double)whole != json_double(value, 0))
        return false;
    json_replace(value, json_new_integer(whole));
    return true;
}

static bool coerce_boolean(struct json *value)
{
    static const char *const words[] = { "false", "true", "no", "yes", "0", "1", NULL };
    char *lower = text_lowercase(json_text(value, json_digits(value) ? json_digits(value) : ""));
    int place = text_index_in(lower, words);
    free(lower);
    if (place >= 0)
        json_replace(value, json_new_boolean(place % 2));
    return json_type(value) == JSON_BOOLEAN;
}

static bool coerce_to_name(struct json *value, const char *type);

static bool coerce_members(struct json *value, enum json_type container, const char *type)
{
    const char *of = strstr(type, " of ");
    if (json_type(value) != container)
        return false;
    JSON_EACH (member, of ? value : NULL)
        if (!coerce_to_name(member, of + strlen(" of ")))
            return false;
    return true;
}

static bool coerce_to_name(struct json *value, const char *type)
{
    if (text_starts_with(type, "list"))
        return coerce_members(value, JSON_ARRAY, type);
    if (text_starts_with(type, "map") || text_starts_with(type, "object"))
        return coerce_members(value, JSON_OBJECT, type);
    if (text_starts_with(type, "integer") || text_starts_with(type, "number"))
        return coerce_number(value, text_starts_with(type, "integer"));
    if (text_starts_with(type, "boolean"))
        return coerce_boolean(value);
    return !text_starts_with(type, "string") || json_type(value) == JSON_TEXT;
}

/* Changes the value in place where that is plainly what was meant. */
static bool coerce(struct json *value, const struct json *type)
{
    const char *name = json_text(type, NULL);
    if (name)
        return (json_type(value) == JSON_NULL && text_ends_with(name, "?")) ||
               coerce_to_name(value, name);
    JSON_EACH (option, type)
        if (json_equal(option, value))
            return true;
    return false;
}

static bool coerce_key(const char *key, struct json *value, const struct json *type,
                       struct error *error)
{
    if (coerce(value, type))
        return true;
    char *printed = json_print_bare(type, JSON_SPACED);
    error_set(error, ERROR_INVALID, "state.%s must be %s %s, and cannot take %s", key,
              json_type(type) == JSON_TEXT ? "of type" : "one of", printed, json_type_name(value));
    free(printed);
    return false;
}

static void path_move_to_extensions(struct json *path)
{
    struct json *longer = json_new_array();
    json_append(longer, json_new_text(EXTENSIONS_KEY));
    JSON_EACH (step, path)
        json_append(longer, json_copy(step));
    json_replace(path, longer);
}

bool state_keys_conform(const struct json *keys, struct json *changes, struct error *error)
{
    JSON_EACH (change, keys ? changes : NULL) {
        struct json *path = json_get(change, "path");
        const char *key = json_text(json_first(path), "");
        const struct json *type = json_get(keys, key);
        if (!type && !text_equal(key, EXTENSIONS_KEY))
            path_move_to_extensions(path);
        else if (type && json_count(path) == 1 &&
                 !coerce_key(key, json_get(change, "value"), type, error))
            return false;
    }
    return true;
}

bool sched_check_state(const struct workflow *workflow, const struct json *state,
                       struct error *error)
{
    if (state && json_type(state) != JSON_OBJECT)
        return error_set(error, ERROR_INVALID, "the state must be a JSON object, not %s",
                         json_type_name(state));
    JSON_EACH (member, workflow->state_keys ? state : NULL) {
        const struct json *type = json_get(workflow->state_keys, json_key(member));
        if (!type && !text_equal(json_key(member), EXTENSIONS_KEY))
            return error_set(error, ERROR_INVALID,
                             "the state has no key \"%s\"; put it under \"extensions\"",
                             json_key(member));
        struct json *value = json_copy(member);
        bool fits = !type || coerce_key(json_key(member), value, type, error);
        json_free(value);
        if (!fits)
            return false;
    }
    return true;
}

/* The first of these that is not blank is what the output means to hand over. */
static const char *const payload_patterns[] = {
    "(?s)<output>(.*?)</output>",
    /* A block in another language is passed over whole, or its end would open one. */
    ("(?ms)^[ \\t]*```(?:(?:json)?[ \\t\\r]*\\n(.*?)^[ \\t]*```"
     "|[^`\\n]+\\n.*?^[ \\t]*```(*SKIP)(*F))"),
    "(?s)^\\s*(\\{.*\\})\\s*$",
};

static struct json *output_find_object(struct payload *output)
{
    size_t size = 0;
    const char *text = payload_bytes(output, &size, NULL);
    for (size_t i = 0; text && i < COUNT_OF(payload_patterns); i++) {
        struct regex *regex = regex_new(payload_patterns[i], 0, NULL);
        size_t offset = 0, start = 0, end = 0;
        if (regex_next(regex, text, size, &offset, NULL))
            regex_group(regex, 1, &start, &end);
        regex_free(regex);
        if (start + strspn(text + start, " \t\r\n") < end)
            return json_parse(text + start, end - start, NULL);
    }
    return NULL;
}

static bool object_is_acceptable(const struct json *keys, const struct json *wanted,
                                 const struct json *object)
{
    JSON_EACH (member, object) {
        const struct json *type = json_get(keys, json_key(member));
        if (!json_has_text(wanted, json_key(member)) ||
            (type && json_type(member) != JSON_NULL && !coerce(member, type)))
            return false;
    }
    return true;
}

struct json *state_keys_parse_output(const struct json *keys, const struct json *wanted,
                                     struct payload *output, struct json *changes)
{
    struct json *object = output_find_object(output);
    if (json_type(object) == JSON_OBJECT && object_is_acceptable(keys, wanted, object)) {
        JSON_EACH (member, object)
            if (json_type(member) != JSON_NULL)
                changes = changes_add(changes, NULL, json_key(member), json_copy(member));
    }
    json_free(object);
    return changes;
}
