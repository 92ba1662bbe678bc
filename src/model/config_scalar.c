/* One scalar of a config, from its text. */
#include "weir/model/config.h"

#include <math.h>
#include <string.h>

#include "weir/base/duration.h"
#include "weir/base/text.h"

static struct json *plain_to_json(const char *text)
{
    return tree_to_json(&(struct tree){ .text = text, .is_plain = true });
}

static void write_refused_text(struct buffer *out, const char *text)
{
    buffer_add_text(out, ", not \"");
    text_write_shortened(out, text, strlen(text), 60);
    buffer_add_byte(out, '"');
}

static struct json *read_choice(const struct field *field, const char *text, struct error *error)
{
    if (text_index_in(text, field->choices) >= 0)
        return json_new_text(text);
    struct suggestion suggestion = { .wanted = text };
    for (const char *const *choice = field->choices; *choice; choice++)
        suggestion_offer(&suggestion, *choice);
    struct buffer choices = { 0 };
    text_write_choices(&choices, field->choices);
    write_refused_text(&choices, text);
    suggestion_write_hint(&choices, &suggestion);
    error_set(error, ERROR_INVALID, "\"%s\" must be %s", field->key, choices.bytes);
    buffer_free(&choices);
    return NULL;
}

static struct json *read_integer(const char *text)
{
    if (plain_json_type(text) != JSON_NUMBER)
        return NULL;
    struct json *number = plain_to_json(text);
    int64_t exact;
    if (text_to_integer(json_digits(number), &exact))
        return number;
    double value = json_double(number, NAN);
    json_free(number);
    return value == floor(value) && fabs(value) < 0x1p53 ? json_new_integer((int64_t)value) : NULL;
}

static struct json *read_unchecked(const struct field *field, const char *text)
{
    int64_t duration_ms;
    switch (field->type) {
    case FIELD_BOOLEAN:
        return plain_json_type(text) == JSON_BOOLEAN ? plain_to_json(text) : NULL;
    case FIELD_INTEGER:
        return read_integer(text);
    case FIELD_NUMBER:
        return plain_json_type(text) == JSON_NUMBER ? plain_to_json(text) : NULL;
    case FIELD_DURATION:
        return duration_parse(text, &duration_ms) ? json_new_integer(duration_ms) : NULL;
    default:
        return plain_to_json(text);
    }
}

static bool check_range(const struct field *field, double value, struct error *error)
{
    bool is_low = value < field->minimum;
    if (!is_low && isfinite(value) && (field->maximum == 0 || value <= field->maximum))
        return true;
    if (!is_low && field->maximum == 0)
        return error_set(error, ERROR_INVALID, "\"%s\" is too large", field->key);
    double bound = is_low ? field->minimum : field->maximum;
    const char *side = is_low ? "least" : "most";
    if (field->type == FIELD_DURATION)
        return error_set(error, ERROR_INVALID, "\"%s\" must be at %s %s", field->key, side,
                         duration_describe((int64_t)bound).text);
    return error_set(error, ERROR_INVALID, "\"%s\" must be at %s %.15g", field->key, side, bound);
}

struct json *config_read_text(const struct field *field, const char *text, struct error *error)
{
    if (field->type == FIELD_CHOICE)
        return read_choice(field, text, error);
    if (field_is_text(field))
        return json_new_text(text);
    struct json *value = read_unchecked(field, text);
    if (!value) {
        struct buffer refused = { 0 };
        write_refused_text(&refused, text);
        error_set(error, ERROR_INVALID, "\"%s\" must be %s%s%s", field->key, field_type_name(field),
                  field->type == FIELD_DURATION ? " such as 500ms, 30s, 5m or 2h" : "",
                  refused.bytes);
        buffer_free(&refused);
        return NULL;
    }
    bool has_range = field->type == FIELD_INTEGER || field->type == FIELD_NUMBER ||
                     field->type == FIELD_DURATION;
    if (has_range && !check_range(field, json_double(value, 0), error)) {
        json_free(value);
        return NULL;
    }
    return value;
}
