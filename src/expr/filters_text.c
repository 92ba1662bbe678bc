/* Filters whose subject is text. */
#include <string.h>
#include <utf8proc.h>

#include "builtin.h"
#include "weir/base/hash.h"

static bool is_space(int32_t codepoint)
{
    utf8proc_category_t category = utf8proc_category(codepoint);
    return (codepoint >= '\t' && codepoint <= '\r') || codepoint == 0x85 ||
           (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

enum casing { CASE_LOWER, CASE_UPPER, CASE_SENTENCE, CASE_TITLE };

static struct value change_case(struct evaluation *evaluation, struct value text,
                                enum casing casing)
{
    struct buffer out = { 0 };
    bool raises = casing != CASE_LOWER;
    for (size_t at = 0; at < text.size;) {
        int32_t codepoint;
        at += utf8_next(text.bytes + at, text.size - at, &codepoint);
        buffer_add_codepoint(&out,
                             raises ? utf8proc_toupper(codepoint) : utf8proc_tolower(codepoint));
        bool ends_word = is_space(codepoint) ||
                         (codepoint > 0 && codepoint < 0x80 && strchr("-({[<", codepoint));
        raises = casing == CASE_UPPER || (casing == CASE_TITLE && ends_word);
    }
    return value_take_text(evaluation, &out);
}

struct value text_lowered(struct evaluation *evaluation, const struct value *values)
{
    return change_case(evaluation, values[0], CASE_LOWER);
}

struct value text_raised(struct evaluation *evaluation, const struct value *values)
{
    return change_case(evaluation, values[0], CASE_UPPER);
}

static struct value capitalize(struct evaluation *evaluation, const struct value *values)
{
    return change_case(evaluation, values[0], CASE_SENTENCE);
}

static struct value title(struct evaluation *evaluation, const struct value *values)
{
    return change_case(evaluation, values[0], CASE_TITLE);
}

/* The size of the character at an offset if it is one of characters (else white space), or 0. */
static size_t strippable_size(struct value text, size_t at, struct value characters)
{
    int32_t codepoint;
    if (at == text.size)
        return 0;
    size_t size = utf8_next(text.bytes + at, text.size - at, &codepoint);
    if (!is_given(characters))
        return is_space(codepoint) ? size : 0;
    return value_find_text(characters, value_text(text.bytes + at, size), 0) != SIZE_MAX ? size : 0;
}

static size_t skip_strippable(struct value text, size_t at, struct value characters)
{
    for (size_t size = 1; size > 0; at += size)
        size = strippable_size(text, at, characters);
    return at;
}

static struct value strip_start(struct evaluation *evaluation UNUSED, const struct value *values)
{
    size_t start = skip_strippable(values[0], 0, values[1]);
    return value_text(values[0].bytes + start, values[0].size - start);
}

static struct value strip_end(struct evaluation *evaluation UNUSED, const struct value *values)
{
    struct value text = value_text(values[0].bytes, values[0].size);
    while (text.size > 0) {
        size_t last = text.size - 1;
        while (last > 0 && (text.bytes[last] & 0xC0) == 0x80)
            last--;
        if (strippable_size(text, last, values[1]) != text.size - last)
            break;
        text.size = last;
    }
    return text;
}

struct value text_stripped(struct evaluation *evaluation, const struct value *values)
{
    return strip_end(evaluation, (struct value[]){ strip_start(evaluation, values), values[1] });
}

static struct value replace(struct evaluation *evaluation, const struct value *values)
{
    struct value text = values[0], old = values[1];
    struct buffer out = { 0 };
    size_t copied = 0, from = 0;
    for (uint64_t left = (uint64_t)integer_or(values[3], -1); left > 0; left--) {
        size_t found = from <= text.size ? value_find_text(text, old, from) : SIZE_MAX;
        if (found == SIZE_MAX || !evaluation_allows_text(evaluation, out.size))
            break;
        buffer_add(&out, text.bytes + copied, found - copied);
        buffer_add(&out, values[2].bytes, values[2].size);
        from = copied = found + old.size;
        if (old.size == 0)
            from += MAX_OF(utf8_prefix_size(text.bytes + from, text.size - from, 1), 1);
    }
    buffer_add(&out, text.bytes + copied, text.size - copied);
    return value_take_text(evaluation, &out);
}

static size_t find_space(struct value text, size_t at)
{
    while (at < text.size && strippable_size(text, at, MISSING) == 0)
        at++;
    return at;
}

static struct value split(struct evaluation *evaluation, const struct value *values)
{
    struct value text = values[0], separator = values[1];
    bool at_spaces = !is_given(separator);
    struct values parts = { 0 };
    if (!at_spaces && separator.size == 0)
        return evaluation_fail(evaluation, "split cannot take an empty separator");
    uint64_t left = (uint64_t)integer_or(values[2], -1);
    for (size_t at = 0; at <= text.size && !evaluation->failed; left--) {
        at = at_spaces ? skip_strippable(text, at, MISSING) : at;
        if (at_spaces && at == text.size)
            break;
        size_t end = left == 0   ? text.size
                     : at_spaces ? find_space(text, at)
                                 : value_find_text(text, separator, at);
        end = MIN_OF(end, text.size);
        values_add(evaluation, &parts, value_text(text.bytes + at, end - at));
        at = end + separator.size;
    }
    return value_take_list(evaluation, &parts);
}

static struct value split_lines(struct evaluation *evaluation, const struct value *values)
{
    struct value text = values[0];
    struct values lines = { 0 };
    for (size_t at = 0; at < text.size && !evaluation->failed;) {
        size_t end = at;
        while (end < text.size && text.bytes[end] != '\n' && text.bytes[end] != '\r')
            end++;
        values_add(evaluation, &lines, value_text(text.bytes + at, end - at));
        at = end + (end + 1 < text.size && memcmp(text.bytes + end, "\r\n", 2) == 0 ? 2 : 1);
    }
    return value_take_list(evaluation, &lines);
}

static struct value count_words(struct evaluation *evaluation UNUSED, const struct value *values)
{
    int64_t count = 0;
    bool in_word = false;
    for (size_t at = 0; at < values[0].size;) {
        int32_t codepoint;
        at += utf8_next(values[0].bytes + at, values[0].size - at, &codepoint);
        utf8proc_category_t category = utf8proc_category(codepoint);
        bool is_word = codepoint == '_' ||
                       (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO);
        count += is_word && !in_word;
        in_word = is_word;
    }
    return value_integer(count);
}

static struct value truncate_text(struct evaluation *evaluation, const struct value *values)
{
    struct value text = values[0], mark = text_or(values[3], "...");
    int64_t length = integer_or(values[1], 255), leeway = integer_or(values[4], 5);
    int64_t mark_length = (int64_t)value_length(evaluation, mark);
    if (length < mark_length)
        return evaluation_fail(evaluation, "truncate needs a length of at least %d",
                               (int)mark_length);
    if ((int64_t)value_length(evaluation, text) - length <= leeway)
        return text;
    size_t size = utf8_prefix_size(text.bytes, text.size, (size_t)(length - mark_length));
    size_t after_space = size;
    while (after_space > 0 && text.bytes[after_space - 1] != ' ')
        after_space--;
    if (after_space > 0 && !value_is_true(values[2]))
        size = after_space - 1;
    return value_operate(evaluation, OPERATION_CONCATENATE, value_text(text.bytes, size), mark);
}

static struct value indent(struct evaluation *evaluation, const struct value *values)
{
    struct value text = values[0], margin = is_given(values[1]) ? values[1] : value_integer(4);
    if (margin.type != VALUE_TEXT)
        margin = value_operate(evaluation, OPERATION_MULTIPLY, value_word(" "), margin);
    struct buffer out = { 0 };
    if (value_is_true(values[2]))
        value_print(evaluation, &out, margin);
    for (size_t i = 0; i < text.size && evaluation_allows_text(evaluation, out.size); i++) {
        bool is_blank =
            i + 1 == text.size || text.bytes[i + 1] == '\n' || text.bytes[i + 1] == '\r';
        buffer_add_byte(&out, text.bytes[i]);
        if (text.bytes[i] == '\n' && (!is_blank || value_is_true(values[3])))
            value_print(evaluation, &out, margin);
    }
    return value_take_text(evaluation, &out);
}

static struct value mark_escaped(struct evaluation *evaluation UNUSED, const struct value *values)
{
    struct value text = values[0];
    text.is_escaped = true;
    return text;
}

static struct value escape(struct evaluation *evaluation, const struct value *values)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&#34;", "&#39;" };
    if (values[0].is_escaped)
        return values[0];
    struct buffer out = { 0 };
    for (size_t i = 0; i < values[0].size; i++) {
        const char *found = memchr(special, values[0].bytes[i], COUNT_OF(entities));
        if (found)
            buffer_add_text(&out, entities[found - special]);
        else
            buffer_add_byte(&out, values[0].bytes[i]);
    }
    return mark_escaped(evaluation, (struct value[]){ value_take_text(evaluation, &out) });
}

void add_url_encoded(struct buffer *out, struct value text, bool in_query)
{
    for (size_t i = 0; i < text.size; i++) {
        if (in_query && text.bytes[i] == ' ')
            buffer_add_byte(out, '+');
        else
            url_write_escaped_byte(out, (unsigned char)text.bytes[i], in_query ? "" : "/");
    }
}

static struct value url_encode(struct evaluation *evaluation, const struct value *values)
{
    struct buffer out = { 0 };
    if (values[0].type != VALUE_OBJECT) {
        add_url_encoded(&out, value_printed(evaluation, values[0]), false);
        return mark_escaped(evaluation, (struct value[]){ value_take_text(evaluation, &out) });
    }
    struct value object = value_open(evaluation, values[0]);
    for (size_t i = 0; i < 2 * object.size && evaluation_allows_text(evaluation, out.size); i++) {
        buffer_add_text(&out, i == 0 ? "" : i % 2 == 0 ? "&" : "=");
        add_url_encoded(&out, value_printed(evaluation, object.items[i]), true);
    }
    return mark_escaped(evaluation, (struct value[]){ value_take_text(evaluation, &out) });
}

static struct value base64_encode(struct evaluation *evaluation, const struct value *values)
{
    struct buffer out = { 0 };
    base64_write(&out, values[0].bytes, values[0].size);
    return value_take_text(evaluation, &out);
}

static struct value base64_decode(struct evaluation *evaluation, const struct value *values)
{
    struct buffer out = { 0 };
    if (!base64_read(&out, values[0].bytes, values[0].size))
        evaluation_fail(evaluation, "the text is not base64");
    return value_take_text(evaluation, &out);
}

static struct value format(struct evaluation *evaluation, const struct value *values)
{
    size_t count = 0;
    while (count < MAX_ARGUMENTS && is_given(values[1 + count]))
        count++;
    return value_format(evaluation, values[0], values + 1, count);
}

const struct builtin text_filters[] = {
    { { "lower", "", "In lower case." }, "t", .call = text_lowered },
    { { "upper", "", "In upper case." }, "t", .call = text_raised },
    { { "capitalize", "", "With only the first letter in upper case." }, "t", .call = capitalize },
    { { "title", "", "With the first letter of each word in upper case." }, "t", .call = title },
    { { "trim", "chars", "Without white space, or those characters, at either end." },
      "tt",
      text_stripped,
      .alias = "strip" },
    { { "lstrip", "chars", "As trim, at the start only." }, "tt", .call = strip_start },
    { { "rstrip", "chars", "As trim, at the end only." }, "tt", .call = strip_end },
    { { "replace", "old, new, count", "With each old, or the first count of them, made new." },
      "ttti",
      replace,
      .required = 2 },
    { { "split", "sep, maxsplit", "The parts between each sep, or else between white space." },
      "tti",
      .call = split },
    { { "lines", "", "A list of the lines." }, "t", split_lines, .alias = "splitlines" },
    { { "wordcount", "", "The number of words." }, "t", .call = count_words },
    { { "truncate", "length, killwords, end, leeway",
        "Cut at a word to 255 characters, or length." },
      "tiati",
      .call = truncate_text },
    { { "indent", "width, first, blank",
        "With each line after the first moved in by 4, or width." },
      "taaa",
      .call = indent },
    { { "format", "values...", "Fills places such as %s, %d and %.2f." },
      "taaaaaa",
      .call = format },
    { { "escape", "", "Made safe within HTML and XML. Also written e." },
      "t",
      escape,
      .alias = "e" },
    { { "safe", "", "Marked so that escape leaves it alone." }, "t", .call = mark_escaped },
    { { "urlencode", "", "Made safe within an address; an object becomes a query." },
      "a",
      .call = url_encode },
    { { "b64encode", "", "As base64." }, "t", .call = base64_encode },
    { { "b64decode", "", "Read from base64." }, "t", .call = base64_decode },
    { .call = NULL },
};
