/* JSON to a tree with places, which cJSON cannot give. Escapes are left to base/json.h. */
#include "weir/format/yaml.h"

#include <ctype.h>
#include <string.h>

#include "reading.h"
#include "weir/base/text.h"

/* A bundle wraps its workflow in one more level. */
#define JSON_DEPTH_LIMIT (WORKFLOW_NESTING_LIMIT + 1)

struct reader {
    struct arena *arena;
    const char *bytes;
    size_t size, offset;
    struct source_pos pos; /* Of offset. */
    struct problems *problems;
    size_t value_count;
};

static struct tree *read_value(struct reader *reader, int depth);

static void advance(struct reader *reader, size_t size)
{
    reader->pos.column += (int)(size == 1 ? 1 : utf8_length(reader->bytes + reader->offset, size));
    reader->offset += size;
}

/* The next byte that is not white space; NUL at the end. */
static char peek(struct reader *reader)
{
    for (; reader->offset < reader->size; advance(reader, 1)) {
        char byte = reader->bytes[reader->offset];
        if (byte == '\n') {
            reader->pos.line++;
            reader->pos.column = 0;
        } else if (byte != ' ' && byte != '\t' && byte != '\r') {
            return byte;
        }
    }
    return '\0';
}

static bool accept(struct reader *reader, char byte)
{
    if (peek(reader) != byte)
        return false;
    advance(reader, 1);
    return true;
}

static void *refuse(struct reader *reader, const char *expected)
{
    bool is_at_end = !peek(reader);
    problems_add(reader->problems, ERROR_INVALID, reader->pos, "invalid JSON: expected %s%s",
                 expected, is_at_end ? ", but the file ends" : "");
    return NULL;
}

static const char *decode_text(struct reader *reader, size_t size)
{
    struct error error = { 0 };
    struct json *value = json_parse(reader->bytes + reader->offset, size, &error);
    const char *text = arena_text(reader->arena, json_text(value, NULL));
    if (!text)
        problems_add(reader->problems, ERROR_INVALID, reader->pos, "%s", error.message);
    error_clear(&error);
    json_free(value);
    return text;
}

static const char *read_text(struct reader *reader)
{
    const char *start = reader->bytes + reader->offset;
    size_t size = 1, left = reader->size - reader->offset;
    bool has_escape = false;
    for (; size < left && start[size] != '"' && (unsigned char)start[size] >= ' '; size++) {
        has_escape |= start[size] == '\\';
        size += start[size] == '\\';
    }
    if (size >= left || start[size] != '"') {
        advance(reader, MIN_OF(size, left));
        problems_add(reader->problems, ERROR_INVALID, reader->pos,
                     "invalid JSON: the text is not closed, or holds a raw line break or tab");
        return NULL;
    }
    const char *text =
        has_escape ? decode_text(reader, size + 1) : arena_copy(reader->arena, start + 1, size - 1);
    advance(reader, size + 1);
    return text;
}

static const char *read_word(struct reader *reader)
{
    static const char *const words[] = { "true", "false", "null", NULL };
    const char *start = reader->bytes + reader->offset;
    size_t size = 0;
    while (reader->offset + size < reader->size &&
           (isalnum((unsigned char)start[size]) || strchr("+-.", start[size])))
        size++;
    const char *word = arena_copy(reader->arena, start, size);
    struct json *number = json_new_number(word);
    bool is_valid = number || text_index_in(word, words) >= 0;
    json_free(number);
    if (!is_valid)
        return refuse(reader, "a value");
    advance(reader, size);
    return word;
}

static struct tree *read_member(struct reader *reader, int depth)
{
    if (peek(reader) != '"')
        return refuse(reader, "a key in double quotes");
    struct source_pos key_pos = reader->pos;
    size_t key_start = reader->offset;
    const char *key = read_text(reader);
    size_t key_end = reader->offset;
    if (!key)
        return NULL;
    struct tree *member =
        accept(reader, ':') ? read_value(reader, depth) : refuse(reader, "a colon");
    if (!member)
        return NULL;
    member->key = key;
    member->key_pos = key_pos;
    member->span.key_start = (uint32_t)key_start;
    member->span.key_end = (uint32_t)key_end;
    return member;
}

static bool read_members(struct reader *reader, struct tree *container, int depth)
{
    bool is_map = container->type == TREE_MAP;
    char closer = is_map ? '}' : ']';
    advance(reader, 1);
    if (accept(reader, closer))
        return true;
    do {
        struct tree *member =
            is_map ? read_member(reader, depth + 1) : read_value(reader, depth + 1);
        if (!member)
            return false;
        tree_append(container, member);
    } while (accept(reader, ','));
    if (is_map)
        reading_drop_repeated_keys(container, reader->problems);
    return accept(reader, closer) || refuse(reader, is_map ? "a comma or }" : "a comma or ]");
}

static struct tree *read_value(struct reader *reader, int depth)
{
    char first = peek(reader);
    if (++reader->value_count > TREE_VALUE_LIMIT)
        return reading_refuse_count(reader->pos, reader->problems);
    struct tree *tree = tree_new_text(reader->arena, reader->pos, NULL);
    tree->span.start = (uint32_t)reader->offset;
    if (first == '{' || first == '[') {
        if (depth >= JSON_DEPTH_LIMIT)
            return reading_refuse_depth(reader->pos, reader->problems);
        tree->type = first == '{' ? TREE_MAP : TREE_LIST;
        tree->span.style = TREE_FLOW;
        if (!read_members(reader, tree, depth))
            return NULL;
    } else {
        tree->is_plain = first != '"';
        tree->text_pos.column += !tree->is_plain;
        tree->text_pos.has_escapes = !tree->is_plain;
        tree->text = tree->is_plain ? read_word(reader) : read_text(reader);
        if (!tree->text)
            return NULL;
    }
    tree->span.end = (uint32_t)reader->offset;
    return tree;
}

struct tree *json_read(struct arena *arena, const char *bytes, size_t size, const char *file,
                       struct problems *problems)
{
    if (!reading_check_encoding(bytes, size, file, problems))
        return NULL;
    struct reader reader = {
        .arena = arena,
        .bytes = bytes,
        .size = size,
        .offset = utf8_bom_size(bytes, size),
        .pos = { file, 1, .column = 1 },
        .problems = problems,
    };
    struct tree *root = read_value(&reader, 0);
    return root && peek(&reader) ? refuse(&reader, "nothing after the value") : root;
}
