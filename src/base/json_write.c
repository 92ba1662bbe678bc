#include <string.h>

#include "weir/base/json.h"
#include "weir/base/text.h"

void json_write_text(struct buffer *out, const char *bytes, size_t size)
{
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    buffer_add_byte(out, '"');
    size_t start = 0;
    for (size_t at = 0; at < size; at++) {
        unsigned char byte = (unsigned char)bytes[at];
        if ((byte >= ' ' && byte != '"' && byte != '\\' && byte != 0x7F) || !byte)
            continue;
        utf8_repair(out, bytes + start, at - start);
        start = at + 1;
        const char *known = strchr(escaped, byte);
        if (known)
            buffer_add(out, (char[]){ '\\', letters[known - escaped] }, 2);
        else
            buffer_format(out, "\\u%04x", byte);
    }
    if (start < size)
        utf8_repair(out, bytes + start, size - start);
    buffer_add_byte(out, '"');
}

static void write_line_break(struct buffer *out, enum json_style style, size_t depth)
{
    if (style == JSON_INDENTED) {
        buffer_add_byte(out, '\n');
        buffer_add_repeated(out, ' ', 2 * depth);
    }
}

static void write_value(struct buffer *out, const struct json *value, enum json_style style,
                        size_t depth);

static void write_container(struct buffer *out, const struct json *container, enum json_style style,
                            size_t depth)
{
    bool is_object = json_type(container) == JSON_OBJECT;
    buffer_add_byte(out, is_object ? '{' : '[');
    JSON_EACH (member, container) {
        write_line_break(out, style, depth + 1);
        if (is_object) {
            json_write_text(out, json_key(member), strlen(json_key(member)));
            buffer_add_text(out, style == JSON_COMPACT ? ":" : ": ");
        }
        write_value(out, member, style, depth + 1);
        if (json_next(member))
            buffer_add_text(out, style == JSON_SPACED ? ", " : ",");
        else
            write_line_break(out, style, depth);
    }
    buffer_add_byte(out, is_object ? '}' : ']');
}

static void write_value(struct buffer *out, const struct json *value, enum json_style style,
                        size_t depth)
{
    switch (json_type(value)) {
    case JSON_ABSENT:
    case JSON_NULL:
        buffer_add_text(out, "null");
        break;
    case JSON_BOOLEAN:
        buffer_add_text(out, json_boolean(value, false) ? "true" : "false");
        break;
    case JSON_NUMBER:
        buffer_add_text(out, json_digits(value));
        break;
    case JSON_TEXT:
        json_write_text(out, json_text(value, ""), strlen(json_text(value, "")));
        break;
    case JSON_ARRAY:
    case JSON_OBJECT:
        write_container(out, value, style, depth);
        break;
    }
}

void json_write(struct buffer *out, const struct json *value, enum json_style style)
{
    write_value(out, value, style, 0);
}

char *json_print(const struct json *value, enum json_style style)
{
    struct buffer out = { 0 };
    json_write(&out, value, style);
    return buffer_take(&out);
}

void json_write_bare(struct buffer *out, const struct json *value, enum json_style style)
{
    if (json_type(value) == JSON_TEXT)
        buffer_add_text(out, json_text(value, ""));
    else if (value)
        json_write(out, value, style);
}

char *json_print_bare(const struct json *value, enum json_style style)
{
    struct buffer out = { 0 };
    json_write_bare(&out, value, style);
    return buffer_take(&out);
}
