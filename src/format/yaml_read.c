/* YAML 1.2 from libyaml's events. */
#include "weir/format/yaml.h"

#include <ctype.h>
#include <string.h>
#include <yaml.h>

#include "reading.h"
#include "weir/base/text.h"

/* What aliases may add to a file, in all. */
#define ALIAS_VALUE_LIMIT 500000
#define ALIAS_SIZE_LIMIT (64 * MEGABYTE)

#define QUOTE_HINT "put the value in quotes"

struct reader {
    struct arena *arena;
    const char *bytes, *file;
    size_t size;
    struct problems *problems;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t cursor_index, cursor_offset; /* One place, in characters and in bytes. */
    struct map anchors;                 /* An open one has no value yet. */
    size_t value_count, alias_value_count, alias_size;
};

static struct tree *read_value(struct reader *reader, int depth);

static bool is_continuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* libyaml counts characters. Marks come nearly in order, so one cursor maps them all. */
static uint32_t offset_of(struct reader *reader, yaml_mark_t mark)
{
    size_t offset = reader->cursor_offset;
    for (; reader->cursor_index < mark.index && offset < reader->size; reader->cursor_index++)
        do
            offset++;
        while (offset < reader->size && is_continuation(reader->bytes[offset]));
    for (; reader->cursor_index > mark.index; reader->cursor_index--)
        do
            offset--;
        while (is_continuation(reader->bytes[offset]));
    reader->cursor_offset = offset;
    return (uint32_t)offset;
}

static struct source_pos pos_of(const struct reader *reader, yaml_mark_t mark)
{
    return (struct source_pos){ reader->file, (int)mark.line + 1, .column = (int)mark.column + 1 };
}

static char byte_at(const struct reader *reader, size_t offset)
{
    return offset < reader->size ? reader->bytes[offset] : '\0';
}

static bool span_holds(const char *start, const char *end, const char *part)
{
    return memmem(start, (size_t)(end - start), part, strlen(part));
}

/* The usual slips that show in the line itself, or NULL. */
static const char *hint_from_line(const char *line_above, const char *line, const char *end)
{
    if (span_holds(line_above, end, "\u00A0"))
        return "; there is a no-break space here or on the line above, which YAML takes for a "
               "letter";
    if (span_holds(line, end, "```"))
        return "; remove the Markdown fence";
    if (span_holds(line, end, "{{") || span_holds(line, end, "${") || span_holds(line, end, "{%"))
        return "; if the value holds {{ }} or ${ }, " QUOTE_HINT;
    return NULL;
}

/* The usual cause of each of libyaml's complaints. */
static const char *hint_from_problem(const char *problem, bool follows_colon)
{
    if (strstr(problem, "mapping values"))
        return follows_colon ? "; if the value holds \": \", " QUOTE_HINT
                             : "; check the indentation, and the colon on the line above";
    if (strstr(problem, "escape"))
        return "; in double quotes write \\\\ for a backslash, or use single quotes";
    if (strstr(problem, "cannot start"))
        return "; " QUOTE_HINT;
    if (strstr(problem, "expected key") || strstr(problem, "expected '-'"))
        return "; check the indentation and the quotes";
    return "";
}

static const char *syntax_hint(struct reader *reader)
{
    size_t offset = offset_of(reader, reader->parser.problem_mark), start = offset, end = offset;
    if (byte_at(reader, offset) == '\t')
        return "; indent with spaces, not tabs";
    while (start > 0 && reader->bytes[start - 1] != '\n')
        start--;
    while (end < reader->size && reader->bytes[end] != '\n')
        end++;
    const char *line = reader->bytes + start;
    const char *above = start > 1 ? memrchr(reader->bytes, '\n', start - 1) : NULL;
    const char *hint = hint_from_line(above ? above : reader->bytes, line, reader->bytes + end);
    return hint ? hint
                : hint_from_problem(reader->parser.problem, memchr(line, ':', offset - start));
}

static void report_syntax(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    memory_require((void *)parser->problem);
    if (parser->error == YAML_READER_ERROR) {
        size_t offset = MIN_OF(utf8_bom_size(reader->bytes, reader->size) + parser->problem_offset,
                               reader->size);
        problems_add(reader->problems, ERROR_INVALID,
                     source_pos_at(reader->file, reader->bytes, offset), "invalid YAML: %s",
                     parser->problem);
        return;
    }
    char *context = parser->context && parser->context_mark.line != parser->problem_mark.line
                        ? text_format(" %s that starts on line %zu", parser->context,
                                      parser->context_mark.line + 1)
                        : NULL;
    problems_add(reader->problems, ERROR_INVALID, pos_of(reader, parser->problem_mark),
                 "invalid YAML: %s%s%s", parser->problem, context ? context : "",
                 syntax_hint(reader));
    free(context);
}

static bool next_event(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    report_syntax(reader);
    return false;
}

static void apply_tag(struct reader *reader, struct tree *tree, const yaml_char_t *written)
{
    static const char *const typed[] = { YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG, YAML_NULL_TAG,
                                         YAML_MAP_TAG, YAML_SEQ_TAG,   NULL };
    const char *tag = (const char *)written;
    if (!tag)
        return;
    tree->is_plain = text_index_in(tag, typed) >= 0;
    if (!tree->is_plain && !text_equal(tag, YAML_STR_TAG))
        problems_add(
            reader->problems, ERROR_UNSUPPORTED, tree->pos,
            "YAML reads \"%s\" as a tag, which weir does not support; if it is text, " QUOTE_HINT,
            tag);
}

/* "echo #1" and 'echo "a # b"' end at the #, which is rarely what was meant. */
static void warn_of_lost_tail(struct reader *reader, const struct tree *tree)
{
    size_t end = tree->span.end;
    if (byte_at(reader, end) != ' ' || byte_at(reader, end + 1) != '#')
        return;
    size_t quote_count = 0;
    for (const char *at = tree->text; *at; at++)
        quote_count += *at == '"';
    unsigned char next = (unsigned char)byte_at(reader, end + 2);
    if (quote_count % 2 || isdigit(next) || (isalpha(next) && strchr(tree->text, ' ')))
        problems_add(
            reader->problems, ERROR_WARNING, tree->pos,
            "this value ends at \" #\", which starts a comment; to keep the rest, " QUOTE_HINT);
}

/* libyaml's span of a | or > scalar takes in the blank lines after it. */
static void fit_lines(const struct reader *reader, struct tree *tree)
{
    const char *bytes = reader->bytes;
    size_t end = tree->span.end;
    if (text_ends_with(tree->text, "\n\n") || text_equal(tree->text, "\n")) {
        end -= bytes[end - 1] == '\n';
        end -= bytes[end - 1] == '\r';
    } else {
        while (end > tree->span.start && isspace((unsigned char)bytes[end - 1]))
            end--;
        while (byte_at(reader, end) == ' ' || byte_at(reader, end) == '\t')
            end++;
    }
    tree->span.end = (uint32_t)end;

    const char *line = memchr(bytes + tree->span.start, '\n', end - tree->span.start);
    if (!line)
        return;
    int indent = 0;
    for (line++; line < bytes + end && isspace((unsigned char)*line); line++)
        indent = *line == ' ' ? indent + 1 : 0;
    tree->text_pos.line++;
    tree->text_pos.column = indent + 1;
}

static struct tree *read_scalar(struct reader *reader, struct tree *tree)
{
    const yaml_event_t *event = &reader->event;
    tree->text = arena_copy(reader->arena, event->data.scalar.value, event->data.scalar.length);
    tree->span.end = offset_of(reader, event->end_mark);
    if (strlen(tree->text) != event->data.scalar.length)
        problems_add(reader->problems, ERROR_INVALID, tree->pos,
                     "text cannot hold a NUL character");
    switch (event->data.scalar.style) {
    case YAML_SINGLE_QUOTED_SCALAR_STYLE:
    case YAML_DOUBLE_QUOTED_SCALAR_STYLE:
        tree->span.style =
            event->data.scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ? TREE_SINGLE : TREE_DOUBLE;
        tree->text_pos.column++;
        tree->text_pos.has_escapes =
            tree->span.style == TREE_DOUBLE && event->start_mark.line == event->end_mark.line;
        break;
    case YAML_LITERAL_SCALAR_STYLE:
    case YAML_FOLDED_SCALAR_STYLE:
        tree->span.style = TREE_LINES;
        fit_lines(reader, tree);
        break;
    default:
        tree->is_plain = true;
        warn_of_lost_tail(reader, tree);
    }
    apply_tag(reader, tree, event->data.scalar.tag);
    return tree;
}

/* The copy shares its texts with the original. */
static struct tree *expand_alias(struct reader *reader, const struct tree *original, int depth)
{
    struct source_pos pos = pos_of(reader, reader->event.start_mark);
    reader->alias_size +=
        (original->text ? strlen(original->text) : 0) + (original->key ? strlen(original->key) : 0);
    if (original->type != TREE_SCALAR && depth >= WORKFLOW_NESTING_LIMIT)
        return reading_refuse_depth(pos, reader->problems);
    if (++reader->alias_value_count > ALIAS_VALUE_LIMIT || reader->alias_size > ALIAS_SIZE_LIMIT) {
        problems_add(reader->problems, ERROR_LIMIT, pos,
                     "aliases expand past the limit of %d values or %zu MB", ALIAS_VALUE_LIMIT,
                     ALIAS_SIZE_LIMIT / MEGABYTE);
        return NULL;
    }
    struct tree *copy = tree_copy_alone(reader->arena, original);
    copy->span.has_anchor = false;
    TREE_EACH (member, original) {
        struct tree *member_copy = expand_alias(reader, member, depth + 1);
        if (!member_copy)
            return NULL;
        tree_append(copy, member_copy);
    }
    return copy;
}

static struct tree *read_alias(struct reader *reader, int depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const struct tree *original = map_get(&reader->anchors, name);
    if (!original) {
        problems_add(reader->problems, ERROR_INVALID, pos_of(reader, reader->event.start_mark),
                     map_has(&reader->anchors, name)
                         ? "the alias *%s lies inside its own anchor"
                         : "no anchor &%s comes before this alias; if it is text, " QUOTE_HINT,
                     name);
        return NULL;
    }
    struct tree *copy = expand_alias(reader, original, depth);
    if (!copy)
        return NULL;
    copy->key = NULL;
    copy->pos = pos_of(reader, reader->event.start_mark);
    copy->span = (struct tree_span){ .anchor_at = original->span.start, .is_alias = true };
    copy->span.start = offset_of(reader, reader->event.start_mark);
    copy->span.end = offset_of(reader, reader->event.end_mark);
    return copy;
}

static void close_collection(struct reader *reader, struct tree *tree)
{
    /* The end mark of a block lies at the next token, past that token's comments. */
    if (tree->span.style == TREE_FLOW)
        tree->span.end = offset_of(reader, reader->event.end_mark);
    else
        tree->span.end = tree->last ? tree->last->span.end : tree->span.start;
}

static struct tree *read_list(struct reader *reader, struct tree *list, int depth)
{
    list->type = TREE_LIST;
    if (reader->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE)
        list->span.style = TREE_FLOW;
    apply_tag(reader, list, reader->event.data.sequence_start.tag);
    while (next_event(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT) {
            close_collection(reader, list);
            return list;
        }
        struct tree *item = read_value(reader, depth + 1);
        if (!item)
            break;
        tree_append(list, item);
    }
    return NULL;
}

/* Moves the members that the map lacks from source to after *previous. */
static void merge_from(struct tree *map, struct tree **previous, struct tree *source,
                       const struct tree *pair, struct map *keys)
{
    while (source->first) {
        struct tree *member = tree_remove_after(source, NULL);
        if (map_has(keys, member->key))
            continue;
        map_put(keys, member->key, NULL);
        member->span = pair->span;
        member->span.anchor_at = source->span.anchor_at;
        member->span.has_anchor = false;
        member->span.is_merged = true;
        *previous = tree_insert_after(map, *previous, member);
    }
}

static void merge_keys(struct reader *reader, struct tree *map)
{
    struct map keys = { 0 };
    struct tree *previous = NULL, *before_pair = NULL;
    TREE_EACH (member, map) {
        map_put(&keys, member->key, NULL);
        if (strcmp(member->key, "<<") == 0)
            before_pair = previous;
        previous = member;
    }
    struct tree *pair = tree_remove_after(map, before_pair);
    size_t own_count = map->count;
    bool is_list = pair->type == TREE_LIST;
    for (struct tree *source = is_list ? pair->first : pair; source; source = source->next) {
        if (source->type == TREE_MAP)
            merge_from(map, &before_pair,
                       source->span.is_alias ? source : tree_copy_in(reader->arena, source), pair,
                       &keys);
        else
            problems_add(reader->problems, ERROR_INVALID, source->pos,
                         "<< takes a map, or a list of maps");
    }
    map->span.has_idle_merge = map->count == own_count;
    map_free(&keys, NULL);
}

/* Unquoted, {{ x }} is a map whose key is a map. It is kept as text so that it is one problem. */
static struct tree *refuse_complex_key(struct reader *reader, struct tree *map,
                                       const struct tree *key)
{
    if (byte_at(reader, map->span.start) != '{' || byte_at(reader, map->span.start + 1) != '{') {
        problems_add(reader->problems, ERROR_INVALID, key->pos, "a key must be text");
        return map;
    }
    problems_add(reader->problems, ERROR_INVALID, map->pos,
                 "a value that starts with {{ must be in quotes");
    map->type = TREE_SCALAR;
    map->text =
        arena_copy(reader->arena, reader->bytes + map->span.start, map->span.end - map->span.start);
    map->first = map->last = NULL;
    map->count = 0;
    return map;
}

static struct tree *read_map(struct reader *reader, struct tree *map, int depth)
{
    map->type = TREE_MAP;
    if (reader->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE)
        map->span.style = TREE_FLOW;
    apply_tag(reader, map, reader->event.data.mapping_start.tag);
    const struct tree *complex_key = NULL;
    bool has_merge = false;
    while (next_event(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT) {
            close_collection(reader, map);
            reading_drop_repeated_keys(map, reader->problems);
            if (has_merge)
                merge_keys(reader, map);
            return complex_key ? refuse_complex_key(reader, map, complex_key) : map;
        }
        const struct tree *key = read_value(reader, depth + 1);
        struct tree *value = key && next_event(reader) ? read_value(reader, depth + 1) : NULL;
        if (!value)
            break;
        if (key->type != TREE_SCALAR) {
            complex_key = key;
            continue;
        }
        has_merge |= key->is_plain && strcmp(key->text, "<<") == 0;
        value->key_pos = key->pos;
        value->span.key_start = key->span.start;
        value->span.key_end = key->span.end;
        tree_add(map, key->text, value);
    }
    return NULL;
}

static const char *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    return (const char *)(event->type == YAML_MAPPING_START_EVENT
                              ? event->data.mapping_start.anchor
                              : event->data.sequence_start.anchor);
}

/* Reads the value that the current event starts. depth counts the collections around it. */
static struct tree *read_value(struct reader *reader, int depth)
{
    yaml_event_type_t type = reader->event.type;
    struct source_pos pos = pos_of(reader, reader->event.start_mark);
    if (type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    if (type != YAML_SCALAR_EVENT && depth >= WORKFLOW_NESTING_LIMIT)
        return reading_refuse_depth(pos, reader->problems);
    if (++reader->value_count > TREE_VALUE_LIMIT)
        return reading_refuse_count(pos, reader->problems);

    const char *anchor = arena_text(reader->arena, anchor_of(&reader->event));
    if (anchor)
        map_put(&reader->anchors, anchor, NULL);
    struct tree *tree = tree_new_text(reader->arena, pos, NULL);
    tree->span.start = offset_of(reader, reader->event.start_mark);
    tree->span.has_anchor = anchor != NULL;
    if (type == YAML_SCALAR_EVENT)
        tree = read_scalar(reader, tree);
    else
        tree = type == YAML_MAPPING_START_EVENT ? read_map(reader, tree, depth)
                                                : read_list(reader, tree, depth);
    if (anchor)
        map_put(&reader->anchors, anchor, tree);
    return tree;
}

static struct tree *read_stream(struct reader *reader)
{
    struct tree *root = NULL;
    while (next_event(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root ? root
                        : tree_new_plain(reader->arena,
                                         (struct source_pos){ reader->file, 1, .column = 1 }, "");
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct source_pos pos = pos_of(reader, reader->event.start_mark);
        struct tree *document = next_event(reader) ? read_value(reader, 0) : NULL;
        if (!document)
            break;
        if (tree_is_null(document))
            continue;
        if (root)
            problems_add(reader->problems, ERROR_INVALID, pos,
                         "a second YAML document starts here; a file holds one");
        else
            root = document;
    }
    return NULL;
}

struct tree *yaml_read(struct arena *arena, const char *bytes, size_t size, const char *file,
                       struct problems *problems)
{
    if (!reading_check_encoding(bytes, size, file, problems))
        return NULL;
    size_t bom_size = utf8_bom_size(bytes, size);
    struct reader reader = {
        .arena = arena,
        .bytes = bytes,
        .size = size,
        .file = file,
        .problems = problems,
        .cursor_offset = bom_size,
    };
    memory_require(yaml_parser_initialize(&reader.parser) ? &reader : NULL);
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)bytes + bom_size,
                                 size - bom_size);
    struct tree *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    map_free(&reader.anchors, NULL);
    return root;
}
