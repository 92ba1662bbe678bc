/* libyaml's emitter escapes emoji, drops | on a whim and leaves "true" bare, so this is our own. */
#include "yaml_write.h"

#include <ctype.h>
#include <string.h>

#include "weir/base/text.h"

#define INDENT_STEP 2
#define LINE_WIDTH 100
/* YAML wants a longer key introduced by a question mark. */
#define LONGEST_SIMPLE_KEY 150

static bool is_printable(int32_t c)
{
    bool breaks_line = c == 0x2028 || c == 0x2029;
    return c >= ' ' && !(c >= 0x7F && c <= 0x9F) && !breaks_line && c != 0xFEFF && c != 0xFFFE &&
           c != 0xFFFF;
}

static bool is_all_printable(const char *text, const char *also)
{
    int32_t c;
    for (size_t left = strlen(text), size; left; text += size, left -= size) {
        size = utf8_next(text, left, &c);
        if (!is_printable(c) && !strchr(also, *text))
            return false;
    }
    return true;
}

static bool can_be_plain(const char *text, bool is_in_flow)
{
    size_t size = strlen(text);
    bool is_option = text[0] == '-' && (isalpha((unsigned char)text[1]) ||
                                        (text[1] == '-' && isalpha((unsigned char)text[2])));
    if (plain_json_type(text) != JSON_TEXT ||
        (strchr("-?:,[]{}#&*!|>'\"%@` ", *text) && !is_option))
        return false;
    if (strchr(": ", text[size - 1]) || strstr(text, ": ") || strstr(text, " #") ||
        text_equal(text, "<<") || text_starts_with(text, "..."))
        return false;
    return !(is_in_flow && strpbrk(text, ",[]{}:?")) && is_all_printable(text, "");
}

/* Text to weir, but a boolean to the many tools that read YAML 1.1. */
static bool is_old_boolean(const char *text)
{
    return !strcasecmp(text, "yes") || !strcasecmp(text, "no") || !strcasecmp(text, "on") ||
           !strcasecmp(text, "off");
}

static void write_double_quoted(struct buffer *out, const char *text)
{
    static const char special[] = "\"\\\n\t\r", letters[] = "\"\\ntr";
    int32_t c;
    buffer_add_byte(out, '"');
    for (size_t left = strlen(text), size; left; text += size, left -= size) {
        size = utf8_next(text, left, &c);
        const char *found = strchr(special, *text);
        if (found)
            buffer_format(out, "\\%c", letters[found - special]);
        else if (is_printable(c))
            buffer_add_codepoint(out, c);
        else
            buffer_format(out, "\\u%04X", (unsigned)c);
    }
    buffer_add_byte(out, '"');
}

void yaml_write_comment(struct buffer *out, const char *text)
{
    int32_t c;
    for (size_t left = strlen(text), size; left; text += size, left -= size) {
        size = utf8_next(text, left, &c);
        buffer_add_codepoint(out, is_printable(c) ? c : ' ');
    }
}

static void write_quoted(struct buffer *out, const char *text, enum tree_style style)
{
    bool wants_single = style == TREE_SINGLE || (style != TREE_DOUBLE && strpbrk(text, "\"\\"));
    if (!wants_single || !is_all_printable(text, "")) {
        write_double_quoted(out, text);
        return;
    }
    char *doubled = text_replaced(text, "'", "''");
    buffer_format(out, "'%s'", doubled);
    free(doubled);
}

/* A scalar keeps the quotes that its span names, if they can hold it. */
static void yaml_write_scalar(struct buffer *out, const struct tree *scalar, bool is_in_flow)
{
    const char *text = scalar->text;
    enum tree_style style = scalar->span.style;
    if (scalar->is_plain && plain_json_type(text) != JSON_TEXT)
        buffer_add_text(out, *text ? text : "null");
    else if (style != TREE_SINGLE && style != TREE_DOUBLE && can_be_plain(text, is_in_flow) &&
             !is_old_boolean(text))
        buffer_add_text(out, text);
    else
        write_quoted(out, text, style);
}

void yaml_write_key(struct buffer *out, const char *key, bool is_in_flow)
{
    if (can_be_plain(key, is_in_flow))
        buffer_add_text(out, key);
    else
        write_quoted(out, key, TREE_BLOCK);
}

void yaml_write_flow(struct buffer *out, const struct tree *tree)
{
    if (tree->type == TREE_SCALAR) {
        yaml_write_scalar(out, tree, true);
        return;
    }
    buffer_add_byte(out, tree->type == TREE_MAP ? '{' : '[');
    TREE_EACH (member, tree) {
        if (tree->type == TREE_MAP) {
            buffer_add_text(out, strlen(member->key) > LONGEST_SIMPLE_KEY ? "? " : "");
            yaml_write_key(out, member->key, true);
            buffer_add_text(out, ": ");
        }
        yaml_write_flow(out, member);
        buffer_add_text(out, member->next ? ", " : "");
    }
    buffer_add_byte(out, tree->type == TREE_MAP ? '}' : ']');
}

bool tree_has_lines(const struct tree *tree)
{
    if (tree->type == TREE_SCALAR)
        return strchr(tree->text, '\n');
    TREE_EACH (member, tree)
        if (tree_has_lines(member))
            return true;
    return false;
}

static void start_line(struct buffer *out, int indent)
{
    buffer_add_byte(out, '\n');
    buffer_add_repeated(out, ' ', (size_t)indent);
}

void yaml_write_indented(struct buffer *out, const char *text, int indent)
{
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        buffer_add(out, text, (size_t)(end - text));
        start_line(out, end[1] && end[1] != '\n' ? indent : 0);
    }
    buffer_add_text(out, text);
}

static bool can_be_lines(const char *text)
{
    if (!strchr(text, '\n') || text_is_blank(text) || !is_all_printable(text, "\n\t"))
        return false;
    /* A last line of blanks is too easily taken for the gap before the next key. */
    const char *end = text + strlen(text);
    while (isspace((unsigned char)end[-1]))
        end--;
    end += strspn(end, " \t");
    return !end[strspn(end, "\n")];
}

static void write_lines(struct yaml_writer writer, const char *text, int indent)
{
    int step = writer.lines_indent - indent;
    step = step >= 1 && step <= 9 ? step : INDENT_STEP;
    buffer_add_text(writer.out, " |");
    if (strchr(" \t", text[strspn(text, "\n")]))
        buffer_format(writer.out, "%d", step);
    bool ends_line = text_ends_with(text, "\n");
    buffer_add_text(writer.out, !ends_line ? "-" : text_ends_with(text, "\n\n") ? "+" : "");
    start_line(writer.out, *text == '\n' ? 0 : indent + step);
    yaml_write_indented(writer.out, text, indent + step);
    buffer_truncate(writer.out, writer.out->size - ends_line);
}

/* Lists of single values read best on one line, and so do edges. */
static bool suits_flow(const struct tree *tree)
{
    if (tree->type == TREE_MAP)
        return !tree->key && tree_get(tree, "from") && tree_get(tree, "to");
    TREE_EACH (item, tree)
        if (item->type != TREE_SCALAR)
            return false;
    return true;
}

/* Writes the value on the current line, if that is its form. */
static bool write_inline(struct yaml_writer writer, const struct tree *tree, int indent)
{
    struct buffer *out = writer.out;
    size_t start = out->size;
    if (tree->type == TREE_SCALAR && !writer.is_cautious && can_be_lines(tree->text)) {
        write_lines(writer, tree->text, indent);
        return true;
    }
    if (tree->count && (writer.form == FORM_BLOCK ||
                        (writer.form == FORM_FITTING && !suits_flow(tree)) || tree_has_lines(tree)))
        return false;
    buffer_add_byte(out, ' ');
    if (tree->type == TREE_SCALAR)
        yaml_write_scalar(out, tree, false);
    else
        yaml_write_flow(out, tree);
    size_t width = (size_t)indent + (tree->key ? strlen(tree->key) : 0) + 1 + out->size - start;
    if (!tree->count || writer.form == FORM_FLOW || width <= LINE_WIDTH)
        return true;
    buffer_truncate(out, start);
    return false;
}

static bool is_section(const struct tree *member)
{
    return member->key && (text_equal(member->key, "nodes") || text_equal(member->key, "edges") ||
                           text_equal(member->key, "layout"));
}

static void write_members(struct yaml_writer writer, const struct tree *container, int indent)
{
    struct buffer *out = writer.out;
    writer.form = FORM_FITTING;
    writer.lines_indent = 0;
    const struct tree *previous = NULL;
    TREE_EACH (member, container) {
        if (previous) {
            bool wants_gap = text_equal(container->key, "nodes") ||
                             (indent == 0 && (is_section(member) || is_section(previous)));
            /* A gap after a |+ scalar would become a part of it. */
            if (writer.spaces_out && wants_gap && out->bytes[out->size - 1] != '\n')
                buffer_add_byte(out, '\n');
            start_line(out, indent);
        }
        yaml_write_member(writer, member, indent);
        previous = member;
    }
}

void yaml_write_after_key(struct yaml_writer writer, const struct tree *value, int indent)
{
    if (write_inline(writer, value, indent))
        return;
    start_line(writer.out, indent + INDENT_STEP);
    write_members(writer, value, indent + INDENT_STEP);
}

void yaml_write_after_dash(struct yaml_writer writer, const struct tree *item, int indent)
{
    if (write_inline(writer, item, indent))
        return;
    buffer_add_byte(writer.out, ' ');
    write_members(writer, item, indent + INDENT_STEP);
}

void yaml_write_member(struct yaml_writer writer, const struct tree *member, int indent)
{
    if (!member->key && member->type == TREE_MAP && member->text && !writer.is_cautious) {
        yaml_write_indented(writer.out, member->text, indent);
    } else if (!member->key) {
        buffer_add_byte(writer.out, '-');
        yaml_write_after_dash(writer, member, indent);
    } else {
        bool is_long = strlen(member->key) > LONGEST_SIMPLE_KEY;
        buffer_add_text(writer.out, is_long ? "? " : "");
        yaml_write_key(writer.out, member->key, false);
        if (is_long)
            start_line(writer.out, indent);
        buffer_add_byte(writer.out, ':');
        yaml_write_after_key(writer, member, indent);
    }
}

void yaml_write(struct buffer *out, const struct tree *tree)
{
    if (tree->count)
        write_members((struct yaml_writer){ .out = out, .spaces_out = true }, tree, 0);
    else
        yaml_write_flow(out, tree);
    buffer_add_byte(out, '\n');
}
