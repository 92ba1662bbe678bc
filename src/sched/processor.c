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
    for (; limit && regex_next(regex, text, size, &offset, error); limit--)
        if (group >= 0 && regex_group(regex, group, &start, &end))
            text_list_give(values, text_copy_bytes(text + start, end - start));
    regex_free(regex);
    return !error->code;
}

static char *extract_text(const struct json *config, struct text_list *values)
{
    if (!values->count) {
        bool has_default = text_equal(json_get_text(config, "on_no_match"), "default");
        return has_default ? text_copy(json_text(json_get(config, "default_value"), "")) : NULL;
    }
    const char *template = json_get_text(config, "template");
    for (size_t i = 0; template && *template && i < values->count; i++) {
        char *filled = text_replaced(template, "{match}", values->items[i]);
        free(values->items[i]);
        values->items[i] = filled;
    }
    return text_list_join(values, "\n");
}

static bool extract(const struct json *config, struct payload *body, char **text)
{
    struct text_list values = { 0 };
    struct error error = { 0 };
    size_t limit = json_boolean(json_get(config, "multiple"), false) ? SIZE_MAX : 1;
    bool goes_on = true;
    if (pattern_collect(config, body, limit, &values, &error)) {
        *text = extract_text(config, &values);
        goes_on = values.count || !text_equal(json_get_text(config, "on_no_match"), "drop");
    }
    text_list_free(&values);
    error_clear(&error);
    return goes_on;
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
