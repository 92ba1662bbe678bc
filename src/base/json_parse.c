/* cJSON builds the tree. A scan before it refuses what cJSON would let through or silently cut, and
 * a walk after it gives each number its own digits and settles repeated keys. */
#include <ctype.h>
#include <string.h>

#include "json_cell.h"
#include "weir/base/map.h"
#include "weir/base/text.h"

enum { DEPTH_LIMIT = 128, STORED_DEPTH_LIMIT = 512, ESCAPE_SIZE = 6, FEW_KEYS = 16 };
enum { MANY_VALUES = 100000, BYTES_FOR_A_VALUE = 160 };

struct scan {
    const char *bytes;
    size_t size, at;
    char *mendable; /* The same bytes, where a bad escape may be overwritten; or NULL. */
    struct error *error;
    VECTOR(size_t) number_offsets;
    size_t numbers_used, comma_count;
};

static bool is_among(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool scan_fail(struct scan *scan, const char *reason)
{
    return error_at(scan->error, ERROR_INVALID, source_pos_at(NULL, scan->bytes, scan->at),
                    "not valid JSON: %s", reason);
}

/* The value of the \uXXXX at offset, or -1. */
static long escape_value(const struct scan *scan, size_t offset)
{
    if (offset + ESCAPE_SIZE > scan->size || memcmp(scan->bytes + offset, "\\u", 2) != 0)
        return -1;
    char digits[5] = { 0 };
    memcpy(digits, scan->bytes + offset + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool scan_unicode_escape(struct scan *scan)
{
    long unit = escape_value(scan, scan->at);
    if (unit < 0)
        return scan_fail(scan, "\\u needs four hex digits");
    if (unit >> 10 == 0xD800 >> 10 &&
        escape_value(scan, scan->at + ESCAPE_SIZE) >> 10 == 0xDC00 >> 10) {
        scan->at += ESCAPE_SIZE;
    } else if (unit == 0 || unit >> 11 == 0xD800 >> 11) {
        if (!scan->mendable)
            return scan_fail(scan, unit ? "half of a surrogate pair" : "text cannot hold \\u0000");
        memcpy(scan->mendable + scan->at + 2, (char[]){ 'f', 'f', 'f', 'd' }, 4);
    }
    scan->at += ESCAPE_SIZE;
    return true;
}

static bool scan_string(struct scan *scan)
{
    size_t start = scan->at++;
    while (scan->at < scan->size) {
        unsigned char byte = (unsigned char)scan->bytes[scan->at];
        if (byte < ' ')
            return scan_fail(scan, "a line break or control character inside quotes");
        if (byte == '\\' && scan->at + 1 < scan->size && scan->bytes[scan->at + 1] == 'u') {
            if (!scan_unicode_escape(scan))
                return false;
            continue;
        }
        scan->at += byte == '\\' ? 2 : 1;
        if (byte == '"')
            return true;
    }
    scan->at = start;
    return scan_fail(scan, "this quote is never closed");
}

static bool scan_word(struct scan *scan)
{
    const char *word = scan->bytes + scan->at;
    size_t size = 0;
    while (scan->at + size < scan->size &&
           (isalnum((unsigned char)word[size]) || is_among(word[size], "+-.")))
        size++;
    if (size && json_number_size(word, size) == size) {
        VECTOR_PUSH(&scan->number_offsets, scan->at);
    } else if (memmem(word, size, "NaN", 3) || memmem(word, size, "Infinity", 8)) {
        return scan_fail(scan, "NaN and Infinity are not JSON numbers");
    } else if (!size || !is_among(*word, "tfn")) {
        return scan_fail(scan, size && !isalpha((unsigned char)*word) ? "a malformed number"
                                                                      : "unexpected text");
    }
    scan->at += size;
    return true;
}

static bool scan_tokens(struct scan *scan, int depth_limit)
{
    int depth = 0;
    while (scan->at < scan->size) {
        char byte = scan->bytes[scan->at];
        depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
        scan->comma_count += byte == ',';
        if (depth > depth_limit)
            return error_at(scan->error, ERROR_LIMIT, source_pos_at(NULL, scan->bytes, scan->at),
                            "JSON is nested deeper than the limit of %d", depth_limit);
        if (is_among(byte, " ,:\n[]{}\t\r"))
            scan->at++;
        else if (!(byte == '"' ? scan_string(scan) : scan_word(scan)))
            return false;
    }
    size_t valid_size = utf8_valid_size(scan->bytes, scan->size);
    scan->at = valid_size;
    return valid_size == scan->size || scan_fail(scan, "the text is not UTF-8");
}

/* As in Python and JavaScript, a repeated key keeps its first place and its last value. */
static void settle_keys(struct json *object)
{
    bool is_large = json_count(object) > FEW_KEYS;
    struct map seen = { 0 };
    for (struct json *member = json_first(object), *next; member; member = next) {
        next = json_next(member);
        const char *key = json_key(member);
        struct json *first = is_large ? map_get(&seen, key) : json_get(object, key);
        if (!first) {
            map_put(&seen, key, member);
        } else if (first != member) {
            json_replace(first, json_detach(object, member));
        }
    }
    map_free(&seen, NULL);
}

static void finish_value(struct scan *scan, struct json *value)
{
    cJSON *cell = cell_of(value);
    if (cJSON_IsNumber(cell)) {
        size_t offset = scan->number_offsets.items[scan->numbers_used++];
        const char *digits = scan->bytes + offset;
        cell->type = cJSON_Raw;
        cell->valuestring =
            memory_require(strndup(digits, json_number_size(digits, scan->size - offset)));
    }
    JSON_EACH (member, value)
        finish_value(scan, member);
    if (cJSON_IsObject(cell))
        settle_keys(value);
}

/* cJSON reads 63 characters of a number and trips over the rest. It is given a copy with each
 * longer number blanked out; the digits come from the original. */
static char *copy_without_long_numbers(const struct scan *scan)
{
    char *copy = NULL;
    VECTOR_EACH (offset, &scan->number_offsets) {
        size_t size = json_number_size(scan->bytes + *offset, scan->size - *offset);
        if (size < 63)
            continue;
        copy = copy ? copy : text_copy_bytes(scan->bytes, scan->size);
        memset(copy + *offset, ' ', size);
        copy[*offset] = '0';
    }
    return copy;
}

static struct json *build_value(struct scan *scan)
{
    char *copy = copy_without_long_numbers(scan);
    const char *bytes = copy ? copy : scan->bytes, *end = bytes;
    struct json *value = json_of(cJSON_ParseWithLengthOpts(bytes, scan->size, &end, false));
    scan->at = (size_t)(end - bytes);
    while (value && scan->at < scan->size && isspace((unsigned char)bytes[scan->at]))
        scan->at++;
    free(copy);
    if (value && scan->at == scan->size) {
        finish_value(scan, value);
        return value;
    }
    scan_fail(scan, value ? "more text follows the value"
                          : "expected a value, a comma or a closing bracket near here");
    json_free(value);
    return NULL;
}

/* cJSON reports a lack of memory as it does a mistake, and then JSON would pass for plain text. */
static bool scan_fits_in_memory(const struct scan *scan)
{
    if (scan->comma_count < MANY_VALUES)
        return true;
    void *volatile room = malloc(scan->size + scan->comma_count * BYTES_FOR_A_VALUE);
    bool fits = room != NULL;
    free(room);
    return fits || error_set(scan->error, ERROR_LIMIT,
                             "JSON of %zu values is past the limit of the memory at hand",
                             scan->comma_count + 1);
}

static struct json *parse(struct scan scan, int depth_limit)
{
    size_t bom_size = utf8_bom_size(scan.bytes, scan.size);
    scan.bytes = scan.size ? scan.bytes + bom_size : "";
    scan.mendable = scan.mendable ? scan.mendable + bom_size : NULL;
    scan.size -= bom_size;
    struct json *value =
        scan_tokens(&scan, depth_limit) && scan_fits_in_memory(&scan) ? build_value(&scan) : NULL;
    VECTOR_FREE(&scan.number_offsets);
    return value;
}

struct json *json_parse(const char *bytes, size_t size, struct error *error)
{
    return parse((struct scan){ .bytes = bytes, .size = size, .error = error }, DEPTH_LIMIT);
}

struct json *json_parse_stored(const char *bytes, size_t size, struct error *error)
{
    return parse((struct scan){ .bytes = bytes, .size = size, .error = error }, STORED_DEPTH_LIMIT);
}

struct json *json_parse_reply(const char *bytes, size_t size, struct error *error)
{
    struct buffer text = { 0 };
    utf8_repair(&text, bytes, size);
    struct scan scan = {
        .bytes = text.bytes, .size = text.size, .mendable = text.bytes, .error = error
    };
    struct json *value = parse(scan, DEPTH_LIMIT);
    buffer_free(&text);
    return value;
}
