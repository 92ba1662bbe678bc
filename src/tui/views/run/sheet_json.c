/* JSON as rows of a sheet. Only what is unfolded is looked at, so a value may be of any size. */
#include <string.h>

#include "sheet.h"
#include "words.h"

enum {
    MOST_MEMBERS = 2000,
    MOST_UNFOLDED_MEMBERS = 20, /* And levels, for a container to start unfolded. */
    UNFOLDED_LEVELS = 2,
    LONGEST_TEXT = 64 * 1024,
    INDENT = 2,
};

struct walk {
    struct sheet *sheet;
    struct buffer path; /* The name, a colon, and then keys with dots between. */
    size_t name_size;
    int first_indent;
};

static bool is_container(const struct json *value)
{
    return json_type(value) == JSON_ARRAY || json_type(value) == JSON_OBJECT;
}

static bool holds_text(const struct json *value, const char *text)
{
    if (!is_container(value))
        return words_find(json_text(value, json_digits(value)), text);
    JSON_EACH (member, value)
        if (words_find(json_key(member), text) || holds_text(member, text))
            return true;
    return false;
}

/* On one line, and no further than the limit. */
static void write_preview(struct buffer *out, const struct json *value, size_t limit)
{
    const char *text = json_text(value, NULL);
    bool is_object = json_type(value) == JSON_OBJECT;
    if (text) {
        json_write_text(out, text, utf8_prefix_size(text, strnlen(text, 4 * limit), limit));
    } else if (!is_container(value)) {
        json_write(out, value, JSON_COMPACT);
    } else {
        buffer_add_byte(out, is_object ? '{' : '[');
        for (const struct json *member = json_first(value); member && out->size < 4 * limit;
             member = json_next(member)) {
            buffer_add_text(out, member == json_first(value) ? "" : ", ");
            if (is_object)
                buffer_format(out, "%s: ", json_key(member));
            write_preview(out, member, limit);
        }
        buffer_add_byte(out, is_object ? '}' : ']');
    }
}

static enum role value_role(const struct json *value)
{
    if (is_container(value))
        return ROLE_MUTED;
    return json_type(value) == JSON_TEXT     ? ROLE_JSON_TEXT
           : json_type(value) == JSON_NUMBER ? ROLE_JSON_NUMBER
                                             : ROLE_JSON_LITERAL;
}

static bool starts_unfolded(const struct walk *walk, const struct json *value, int indent)
{
    if (walk->sheet->sought && holds_text(value, walk->sheet->sought))
        return true;
    return is_container(value) && indent - walk->first_indent < UNFOLDED_LEVELS * INDENT &&
           !json_at(value, MOST_UNFOLDED_MEMBERS);
}

static void add_members(struct walk *walk, const struct json *container, int indent);

static void add_value(struct walk *walk, const char *label, const struct json *value, int indent)
{
    struct sheet *sheet = walk->sheet;
    const char *text = json_text(value, "");
    struct buffer preview = { 0 };
    struct sheet_row row = { indent, label, .label_role = ROLE_JSON_KEY, .role = value_role(value),
                             .value = value };
    size_t room = (size_t)MAX_OF(sheet->width - indent - text_width(label) - 8, 0);
    size_t size = strnlen(text, LONGEST_TEXT);
    if ((is_container(value) && json_first(value)) || size > room || strchr(text, '\n')) {
        row.fold = buffer_text(&walk->path);
        row.is_unfolded = sheet_is_unfolded(sheet, row.fold, starts_unfolded(walk, value, indent));
    }
    if (row.fold && json_type(value) == JSON_ARRAY)
        buffer_format(&preview, "(%zu) ", json_count(value));
    if (!row.is_unfolded)
        write_preview(&preview, value, sheet->width);
    row.text = buffer_text(&preview);
    row.is_changed = json_get(sheet->changes, walk->path.bytes + walk->name_size);
    sheet_add(sheet, row);
    buffer_free(&preview);
    if (row.is_unfolded && is_container(value))
        add_members(walk, value, indent + INDENT);
    else if (row.is_unfolded)
        sheet_add_wrapped(
            sheet, (struct sheet_row){ indent + INDENT, .role = ROLE_JSON_TEXT, .value = value,
                                       .text = arena_copy(&sheet->arena, text, size) });
}

static void add_members(struct walk *walk, const struct json *container, int indent)
{
    struct arena *arena = &walk->sheet->arena;
    size_t path_size = walk->path.size, index = 0;
    JSON_EACH (member, container) {
        if (index == MOST_MEMBERS) {
            const char *rest = arena_format(arena, "and %zu more, which the pager shows",
                                            json_count(container) - index);
            sheet_add(walk->sheet, (struct sheet_row){ indent, .text = rest, .role = ROLE_MUTED });
            return;
        }
        const char *key = json_type(container) == JSON_OBJECT ? json_key(member)
                                                              : arena_format(arena, "%zu", index);
        buffer_format(&walk->path, "%s%s", path_size > walk->name_size ? "." : "", key);
        add_value(walk, arena_format(arena, "%s:", key), member, indent);
        buffer_truncate(&walk->path, path_size);
        index++;
    }
}

void sheet_add_json(struct sheet *sheet, const char *name, const struct json *value, int indent)
{
    struct walk walk = { .sheet = sheet, .first_indent = indent + INDENT };
    buffer_format(&walk.path, "%s:", name);
    walk.name_size = walk.path.size;
    if (is_container(value) && json_first(value))
        add_members(&walk, value, walk.first_indent);
    else
        add_value(&walk, NULL, value, walk.first_indent);
    buffer_free(&walk.path);
}
