#include "weir/model/inputs.h"

#include <string.h>

#include "weir/base/text.h"

static struct json *boolean_of_text(const char *text)
{
    static const char *const words[] = {
        "false", "true", "no", "yes", "off", "on", "0", "1", NULL
    };
    char *lower = text_lowercase(text);
    int place = text_index_in(lower, words);
    free(lower);
    return place < 0 ? NULL : json_new_boolean(place % 2);
}

static struct json *value_as_text(const struct json *value)
{
    if (json_type(value) == JSON_TEXT)
        return json_copy(value);
    char *printed = json_print(value, JSON_COMPACT);
    struct json *text = json_new_text(printed);
    free(printed);
    return text;
}

static struct json *choice_of(const struct input *input, const struct json *value)
{
    struct json *text = value_as_text(value);
    JSON_EACH (option, input->options)
        if (json_equal(option, text))
            return text;
    json_free(text);
    return NULL;
}

/* NULL if the value does not fit. */
static struct json *input_convert(const struct input *input, const struct json *value)
{
    const char *text = json_text(value, NULL);
    switch (input->type) {
    case INPUT_NUMBER:
        return json_new_number(text ? text : json_digits(value) ? json_digits(value) : "");
    case INPUT_BOOLEAN:
        if (text)
            return boolean_of_text(text);
        return json_type(value) == JSON_BOOLEAN ? json_copy(value) : NULL;
    case INPUT_CHOICE:
        return choice_of(input, value);
    case INPUT_JSON:
        return text ? json_parse(text, strlen(text), NULL) : json_copy(value);
    default:
        return value_as_text(value);
    }
}

static void report_mistaken(const struct input *input, const struct json *value,
                            struct problems *problems)
{
    static const char *const wanted[] = {
        [INPUT_NUMBER] = "a number",
        [INPUT_BOOLEAN] = "true or false",
        [INPUT_CHOICE] = "one of",
        [INPUT_JSON] = "JSON",
    };
    struct buffer text = { 0 };
    buffer_format(&text, "the input \"%s\" must be %s", input->name, wanted[input->type]);
    JSON_EACH (option, input->options)
        buffer_format(&text, " %s%s", json_text(option, ""), json_next(option) ? "," : "");
    buffer_add_text(&text, ", not ");
    json_write(&text, value, JSON_SPACED);
    problems_add(problems, ERROR_INVALID, input->source->key_pos, "%s", buffer_text(&text));
    buffer_free(&text);
}

static void report_unknown(const struct workflow *workflow, const char *name,
                           struct problems *problems)
{
    struct suggestion suggestion = { .wanted = name };
    for (size_t i = 0; i < workflow->input_count; i++) {
        if (text_equal(workflow->inputs[i].name, name))
            return;
        suggestion_offer(&suggestion, workflow->inputs[i].name);
    }
    if (suggestion.best)
        problems_add(problems, ERROR_INVALID, workflow->source->pos,
                     "there is no input \"%s\"; did you mean \"%s\"?", name, suggestion.best);
    else
        problems_add(problems, ERROR_INVALID, workflow->source->pos, "there is no input \"%s\"",
                     name);
}

struct json *inputs_resolve(const struct workflow *workflow, const struct json *given,
                            struct problems *problems)
{
    struct json *values = json_new_object();
    for (size_t i = 0; i < workflow->input_count; i++) {
        const struct input *input = &workflow->inputs[i];
        const struct json *written = json_get(given, input->name);
        struct json *value =
            written ? input_convert(input, written) : json_copy(input->default_value);
        if (value)
            json_add(values, input->name, value);
        else if (written)
            report_mistaken(input, written, problems);
        else
            problems_add(problems, ERROR_INVALID, input->source->key_pos,
                         "the input \"%s\" is required; give it with -i %s=VALUE", input->name,
                         input->name);
    }
    JSON_EACH (value, given)
        report_unknown(workflow, json_key(value), problems);
    return values;
}
