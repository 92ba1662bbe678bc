#include "schema.h"

#include <math.h>
#include <string.h>

#include "../fenced_code.h"
#include "weir/base/regex.h"
#include "weir/base/text.h"

/* Both stop a schema that refers to itself without end. */
enum { DEEPEST = 400, MOST_STEPS = 5000000 };

struct checker {
    const struct json *root;
    struct buffer path;
    int depth, steps;
};

static bool check(struct checker *checker, const struct json *schema, const struct json *value,
                  struct error *error);

static bool mismatch(const struct checker *checker, struct error *error, const char *what,
                     const struct json *detail)
{
    char *shown = detail ? json_print(detail, JSON_SPACED) : text_copy("");
    error_set(error, ERROR_INVALID, "$%s %s%s%s", buffer_text(&checker->path), what,
              *shown ? " " : "", shown);
    free(shown);
    return false;
}

static bool has_type(const struct json *value, const struct json *wanted)
{
    static const char *const names[] = {
        [JSON_NULL] = "null",   [JSON_BOOLEAN] = "boolean", [JSON_NUMBER] = "number",
        [JSON_TEXT] = "string", [JSON_ARRAY] = "array",     [JSON_OBJECT] = "object",
    };
    JSON_EACH (choice, wanted)
        if (has_type(value, choice))
            return true;
    const char *name = json_text(wanted, "");
    if (text_equal(name, "integer"))
        return json_double(value, 0.5) == floor(json_double(value, 0.5));
    return text_equal(name, names[json_type(value)]);
}

static bool list_has(const struct json *first, const struct json *value)
{
    for (const struct json *item = first; item; item = json_next(item))
        if (json_equal(item, value))
            return true;
    return false;
}

static bool check_bounds(struct checker *checker, const struct json *schema,
                         const struct json *value, struct error *error)
{
    static const struct {
        const char *key, *complaint;
        enum json_type type;
        int sign;
        bool is_strict;
    } bounds[] = {
        { "minimum", "must be at least", JSON_NUMBER, 1, false },
        { "maximum", "must be at most", JSON_NUMBER, -1, false },
        { "exclusiveMinimum", "must be above", JSON_NUMBER, 1, true },
        { "exclusiveMaximum", "must be below", JSON_NUMBER, -1, true },
        { "minLength", "must have a length of at least", JSON_TEXT, 1, false },
        { "maxLength", "must have a length of at most", JSON_TEXT, -1, false },
        { "minItems", "must have a length of at least", JSON_ARRAY, 1, false },
        { "maxItems", "must have a length of at most", JSON_ARRAY, -1, false },
    };
    const char *text = json_text(value, NULL);
    double measure =
        json_double(value, (double)(text ? utf8_length(text, strlen(text)) : json_count(value)));
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        const struct json *bound = json_get(schema, bounds[i].key);
        if (json_type(bound) != JSON_NUMBER || json_type(value) != bounds[i].type)
            continue;
        double room = (measure - json_double(bound, 0)) * bounds[i].sign;
        if (room < 0 || (room == 0 && bounds[i].is_strict))
            return mismatch(checker, error, bounds[i].complaint, bound);
    }
    return true;
}

static bool check_pattern(struct checker *checker, const struct json *pattern, const char *text,
                          struct error *error)
{
    if (!text || json_type(pattern) != JSON_TEXT)
        return true;
    struct regex *regex = regex_new(json_text(pattern, ""), 0, error);
    size_t offset = 0;
    bool matches = regex && regex_next(regex, text, strlen(text), &offset, error);
    if (regex)
        regex_free(regex);
    return matches || mismatch(checker, error, "must match", pattern);
}

static bool check_members(struct checker *checker, const struct json *schema,
                          const struct json *value, struct error *error)
{
    bool is_object = json_type(value) == JSON_OBJECT;
    bool must_differ = !is_object && json_boolean(json_get(schema, "uniqueItems"), false);
    JSON_EACH (key, is_object ? json_get(schema, "required") : NULL)
        if (!json_get(value, json_text(key, "")))
            return mismatch(checker, error, "lacks the key", key);
    size_t index = 0, path_size = checker->path.size;
    JSON_EACH (member, value) {
        const struct json *rule = json_get(schema, is_object ? "additionalProperties" : "items");
        if (is_object && json_get(json_get(schema, "properties"), json_key(member)))
            rule = json_get(json_get(schema, "properties"), json_key(member));
        if (is_object)
            buffer_format(&checker->path, ".%s", json_key(member));
        else
            buffer_format(&checker->path, "[%zu]", index++);
        bool fits = check(checker, rule, member, error) &&
                    (!must_differ || !list_has(json_next(member), member) ||
                     mismatch(checker, error, "is repeated", NULL));
        buffer_truncate(&checker->path, path_size);
        if (!fits)
            return false;
    }
    return true;
}

static size_t count_fitting(struct checker *checker, const struct json *schemas,
                            const struct json *value)
{
    size_t count = 0;
    JSON_EACH (schema, schemas)
        count += check(checker, schema, value, NULL);
    return count;
}

static bool check_reference(struct checker *checker, const struct json *reference,
                            const struct json *value, struct error *error)
{
    struct text_list keys = { 0 };
    text_list_split(&keys, json_text(reference, ""), '/');
    const struct json *target = text_equal(keys.items[0], "#") ? checker->root : NULL;
    for (size_t i = 1; i < keys.count; i++)
        target = json_get(target, keys.items[i]);
    text_list_free(&keys);
    return target ? check(checker, target, value, error)
                  : mismatch(checker, error, "has a schema that lacks", reference);
}

static bool check_combinations(struct checker *checker, const struct json *schema,
                               const struct json *value, struct error *error)
{
    const struct json *any = json_get(schema, "anyOf"), *one = json_get(schema, "oneOf");
    const struct json *banned = json_get(schema, "not"), *reference = json_get(schema, "$ref");
    JSON_EACH (part, json_get(schema, "allOf"))
        if (!check(checker, part, value, error))
            return false;
    if (any && !count_fitting(checker, any, value))
        return mismatch(checker, error, "must fit one of", any);
    if (one && count_fitting(checker, one, value) != 1)
        return mismatch(checker, error, "must fit exactly one of", one);
    if (banned && check(checker, banned, value, NULL))
        return mismatch(checker, error, "must not fit", banned);
    return !reference || check_reference(checker, reference, value, error);
}

static bool check(struct checker *checker, const struct json *schema, const struct json *value,
                  struct error *error)
{
    const struct json *type = json_get(schema, "type"), *choices = json_get(schema, "enum");
    const struct json *constant = json_get(schema, "const");
    if (json_type(schema) != JSON_OBJECT)
        return json_boolean(schema, true) || mismatch(checker, error, "is not allowed", NULL);
    if (checker->depth >= DEEPEST || checker->steps >= MOST_STEPS)
        return mismatch(checker, error, "takes too much work to check", NULL);
    if (type && !has_type(value, type))
        return mismatch(checker, error, "must be of type", type);
    if (choices && !list_has(json_first(choices), value))
        return mismatch(checker, error, "must be one of", choices);
    if (constant && !json_equal(constant, value))
        return mismatch(checker, error, "must be", constant);
    checker->depth++;
    checker->steps++;
    bool fits =
        check_bounds(checker, schema, value, error) &&
        check_pattern(checker, json_get(schema, "pattern"), json_text(value, NULL), error) &&
        check_members(checker, schema, value, error) &&
        check_combinations(checker, schema, value, error);
    checker->depth--;
    return fits;
}

bool schema_check(const struct json *schema, const struct json *value, struct error *error)
{
    struct checker checker = { .root = schema };
    bool fits = check(&checker, schema, value, error);
    buffer_free(&checker.path);
    return fits;
}

bool schema_constrains(const struct json *schema)
{
    static const char *const keys[] = { "type",  "properties", "required", "items", "enum", "const",
                                        "anyOf", "oneOf",      "allOf",    "$ref",  NULL };
    JSON_EACH (member, schema)
        if (text_index_in(json_key(member), keys) >= 0)
            return true;
    return false;
}

struct json *reply_find_json(const char *reply)
{
    struct json *value = json_parse_reply(reply, strlen(reply), NULL);
    char *block = value ? NULL : fenced_code_extract(reply);
    if (block)
        value = json_parse_reply(block, strlen(block), NULL);
    free(block);
    const char *start = strpbrk(reply, "{[");
    const char *end = start ? strrchr(start, *start == '{' ? '}' : ']') : NULL;
    return value || !end ? value : json_parse_reply(start, (size_t)(end + 1 - start), NULL);
}
