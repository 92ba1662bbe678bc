#include "processor.h"

#include "weir/base/regex.h"
#include "weir/model/edge_functions.h"

static int pattern_group(const struct regex *regex, const char *group)
{
    int64_t number = 0;
    if (group && !text_to_integer(group, &number))
        return regex_group_named(regex, group);
    return number < 0 || number > regex_group_count(regex) ? -1 : (int)number;
}

bool pattern_collect(const struct json *config, struct payload *body, size_t limit,
                     struct text_list *values, struct error *error)
{
    unsigned flags =
        (json_boolean(json_get(config, "case_sensitive"), true) ? 0 : REGEX_IGNORE_CASE) |
        (json_boolean(json_get(config, "multiline"), false) ? REGEX_MULTILINE : 0) |
        (json_boolean(json_get(config, "dotall"), false) ? REGEX_DOT_ALL : 0);
    size_t size, offset = 0, start, end;
    const char *text = payload_bytes(body, &size, error);
    struct regex *regex =
        text ? regex_new(json_text(json_get(config, "pattern"), ""), flags, error) : NULL;
    if (!regex)
        return false;
    int group = pattern_group(regex, json_get_text(config, "group"));
    while (limit && regex_next(regex, text, size, &offset, error)) {
        bool is_set = group >= 0 && regex_group(regex, group, &start, &end);
        text_list_give(values, is_set ? text_copy_bytes(text + start, end - start) : NULL);
        limit -= is_set;
    }
    regex_free(regex);
    return !error->code;
}

static void write_value(struct buffer *out, const struct json *config, const char *value)
{
    const char *template = json_text(json_get(config, "template"), "");
    char *filled = *template ? text_replaced(template, "{match}", value) : NULL;
    buffer_add_text(out, filled ? filled : value);
    free(filled);
}

static bool extract(const struct json *config, struct payload *body, char **text)
{
    const char *otherwise = json_get_text(config, "on_no_match");
    struct text_list values = { 0 };
    struct buffer joined = { 0 };
    struct error error = { 0 };
    size_t limit = json_boolean(json_get(config, "multiple"), false) ? SIZE_MAX : 1, count = 0;
    bool has_run = pattern_collect(config, body, limit, &values, &error);
    VECTOR_EACH (value, &values) {
        if (!*value)
            continue;
        buffer_add_text(&joined, count++ ? "\n" : "");
        write_value(&joined, config, *value);
    }
    if (has_run && count)
        *text = buffer_take(&joined);
    else if (has_run && text_equal(otherwise, "default"))
        *text = text_copy(json_text(json_get(config, "default_value"), ""));
    buffer_free(&joined);
    text_list_free(&values);
    error_clear(&error);
    return !has_run || count || !text_equal(otherwise, "drop");
}

const char *processor_function(const struct json *process)
{
    const char *name = edge_processor_name(process);
    return text_equal(name, PROCESSOR_UPPERCASE) ? NULL : name;
}

bool processor_run(const struct json *process, struct payload *body, struct payload **changed)
{
    char *text = NULL;
    bool goes_on = true;
    if (!edge_processor_name(process))
        goes_on = extract(json_get(process, "config"), body, &text);
    else if (payload_bytes(body, NULL, NULL))
        text = text_uppercase(payload_bytes(body, NULL, NULL));
    *changed = text ? payload_from_text(text) : NULL;
    free(text);
    return goes_on;
}
