#include "weir/model/inputs.h"

#include <string.h>
#include <strings.h>

#include "weir/os/files.h"

static struct json *boolean_read(const char *text)
{
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return json_new_boolean(i % 2);
    return NULL;
}

static struct json *number_read(const char *text)
{
    struct json *exact = json_new_number(text);
    int64_t whole;
    double value;
    if (exact)
        return exact;
    if (text_to_integer(text, &whole))
        return json_new_integer(whole);
    return text_to_double(text, &value) ? json_new_double(value) : NULL;
}

static struct json *choice_read(const struct input *input, const char *text, struct error *error)
{
    struct text_list options = { 0 };
    json_list_texts(&options, input->options);
    bool is_option = text_list_has(&options, text);
    char *listed = text_list_join(&options, ", ");
    if (!is_option)
        error_set(error, ERROR_INVALID, "must be one of %s, not \"%s\"", listed, text);
    free(listed);
    text_list_free(&options);
    return is_option ? json_new_text(text) : NULL;
}

/* folder is where a relative path starts. */
static struct json *file_input_read(const char *folder, const char *text, struct error *error)
{
    char *base = path_resolve(folder), *path = path_join(base, text);
    struct json *value = NULL;
    if (!*text || file_exists(path) || folder_exists(path))
        value = json_new_text(*text ? path : "");
    else
        error_set(error, ERROR_NOT_FOUND, "names a file that does not exist: %s", text);
    free(path);
    free(base);
    return value;
}

static struct json *input_read_text(const struct input *input, const char *text, const char *folder,
                                    struct error *error)
{
    struct error cause = { 0 };
    struct json *value = NULL;
    switch (input->type) {
    case INPUT_STRING:
        return json_new_text(text);
    case INPUT_CHOICE:
        return choice_read(input, text, error);
    case INPUT_FILE:
        return folder ? file_input_read(folder, text, error) : json_new_text(text);
    case INPUT_NUMBER:
        if (json_type(value = number_read(text)) != JSON_NUMBER)
            error_set(error, ERROR_INVALID, "must be a number, not \"%s\"", text);
        break;
    case INPUT_BOOLEAN:
        if (!(value = boolean_read(text)))
            error_set(error, ERROR_INVALID, "must be true or false, not \"%s\"", text);
        break;
    case INPUT_JSON:
        if (!(value = json_parse(text, strlen(text), &cause)))
            error_set(error, ERROR_INVALID, "must be JSON: %s", cause.message);
        break;
    }
    error_clear(&cause);
    return value;
}

static struct json *input_read(const struct workflow *workflow, const struct input *input,
                               const struct json *given, const char *folder, struct error *error)
{
    if (!given && !input->default_value) {
        error_set(error, ERROR_INVALID, "is missing: give it with -i %s=VALUE", input->name);
        return NULL;
    }
    const struct json *value = given ? given : input->default_value;
    if (json_type(value) == JSON_NULL || (!given && input->type != INPUT_FILE))
        return json_copy(value);
    char *printed = json_print_bare(value, JSON_COMPACT);
    struct json *typed =
        input_read_text(input, printed, given || !folder ? folder : workflow->folder, error);
    free(printed);
    return typed;
}

static void inputs_check_known(const struct workflow *workflow, const char *name,
                               struct problems *problems)
{
    struct suggestion suggestion = { .wanted = name };
    for (size_t i = 0; i < workflow->input_count; i++) {
        if (text_equal(workflow->inputs[i].name, name))
            return;
        suggestion_offer(&suggestion, workflow->inputs[i].name);
    }
    const struct tree *declared = tree_get(workflow->source, "inputs");
    struct source_pos pos = declared ? declared->key_pos : workflow->source->pos;
    problems_add_unknown(problems, ERROR_INVALID, pos, "no input named", &suggestion);
}

struct json *inputs_resolve(const struct workflow *workflow, const struct json *given,
                            const char *folder, struct problems *problems)
{
    struct json *inputs = json_new_object();
    JSON_EACH (value, given)
        inputs_check_known(workflow, json_key(value), problems);
    for (size_t i = 0; i < workflow->input_count; i++) {
        const struct input *input = &workflow->inputs[i];
        struct error error = { 0 };
        struct json *value =
            input_read(workflow, input, json_get(given, input->name), folder, &error);
        if (error.code)
            problems_add(problems, error.code, input->source->key_pos, "input \"%s\" %s",
                         input->name, error.message);
        json_add(inputs, input->name, value);
        error_clear(&error);
    }
    return inputs;
}
