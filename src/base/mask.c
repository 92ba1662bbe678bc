#include "weir/base/mask.h"

#include <string.h>
#include <strings.h>

#include "weir/base/text.h"

/* A marker is LEAD, a form, a name and TAIL. Unicode noncharacters keep it valid in JSON and
 * absent from honest text, and the length of LEAD keeps it absent from binary data. */
#define LEAD "\xEF\xB7\x90\xEF\xB7\x91***"
#define TAIL "\xEF\xB7\x92"
#define LEAD_SIZE (sizeof LEAD - 1)
#define TAIL_SIZE (sizeof TAIL - 1)
#define LONGEST_MARKER 300
#define FORM_LEAD '='   /* Stands for LEAD itself. */
#define FORM_NUMBER '#' /* Starts a JSON text that was a number. */
#define NUMBER_MARKER LEAD "#" TAIL
#define STARS "***"
#define SHORTEST_REMNANT 3

struct span {
    char *bytes;
    size_t size;
};

struct mask_pattern {
    struct span clear, marker;
    bool is_secret;
};

bool variable_name_is_secret(const char *name)
{
    static const char *const endings[] = { "TOKEN",      "SECRET",     "PASSWORD",   "API_KEY",
                                           "ACCESS_KEY", "SECRET_KEY", "PRIVATE_KEY" };
    size_t size = strlen(name);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (size >= strlen(endings[i]) &&
            strcasecmp(name + size - strlen(endings[i]), endings[i]) == 0)
            return true;
    return false;
}

bool key_names_credential(const char *key)
{
    static const char *const endings[] = { "AUTHORIZATION", "COOKIE", "APIKEY", "PASSWD" };
    char *upper = text_uppercase(key), *name = text_replaced(upper, "-", "_");
    bool is_one = variable_name_is_secret(name);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        is_one |= text_ends_with(name, endings[i]);
    free(name);
    free(upper);
    return is_one;
}

static void mask_add_pattern(struct mask *mask, const char *clear, char form, const char *name)
{
    VECTOR_EACH (known, mask)
        if (text_equal(known->clear.bytes, clear))
            return;
    char *marker = text_format(LEAD "%c%.200s" TAIL, form, name);
    VECTOR_PUSH(mask, (struct mask_pattern){ .clear = { text_copy(clear), strlen(clear) },
                                             .marker = { marker, strlen(marker) },
                                             .is_secret = form != FORM_LEAD });
}

static char *escape_non_ascii(const char *text)
{
    struct buffer out = { 0 };
    for (size_t at = 0, size = strlen(text); at < size;) {
        int32_t codepoint;
        at += utf8_next(text + at, size - at, &codepoint);
        if (codepoint < 0x80)
            buffer_add_byte(&out, (char)codepoint);
        else if (codepoint < 0x10000)
            buffer_format(&out, "\\u%04x", (unsigned)codepoint);
        else
            buffer_format(&out, "\\u%04x\\u%04x", 0xD7C0U + ((unsigned)codepoint >> 10),
                          0xDC00U + ((unsigned)codepoint & 0x3FF));
    }
    return buffer_take(&out);
}

static char *escape_for_json(const char *text)
{
    struct buffer quoted = { 0 };
    json_write_text(&quoted, text, strlen(text));
    buffer_truncate(&quoted, quoted.size - 1);
    buffer_splice(&quoted, 0, 1, "", 0);
    return buffer_take(&quoted);
}

static char *escape_for_url(const char *text, const char *keep)
{
    struct buffer out = { 0 };
    url_write_escaped(&out, text, keep);
    return buffer_take(&out);
}

static bool text_can_be_hidden(const char *text)
{
    return utf8_length(text, strlen(text)) >= MASK_SHORTEST_SECRET;
}

void mask_add(struct mask *mask, const char *name, const char *value)
{
    if (!text_can_be_hidden(value))
        return;
    char *escaped = escape_for_json(value), *ascii = escape_non_ascii(escaped);
    char *trimmed = text_trimmed(value);
    /* A stored marker names its form by the place in this list. */
    char *forms[] = {
        text_copy(value),
        escaped,
        ascii,
        text_replaced(ascii, "/", "\\/"),
        trimmed,
        escape_for_json(trimmed),
        escape_for_json(escaped),
        escape_for_url(value, ""),
        escape_for_url(value, "/"),
    };
    mask_add_pattern(mask, LEAD, FORM_LEAD, "");
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (text_can_be_hidden(forms[i]))
            mask_add_pattern(mask, forms[i], (char)('0' + i), name);
        free(forms[i]);
    }
}

void mask_free(struct mask *mask)
{
    VECTOR_EACH (pattern, mask) {
        free(pattern->clear.bytes);
        free(pattern->marker.bytes);
    }
    VECTOR_FREE(mask);
}

static struct span pattern_sought(const struct mask_pattern *pattern, enum mask_mode mode)
{
    return mode == MASK_RESTORE ? pattern->marker : pattern->clear;
}

static struct span pattern_replacement(const struct mask_pattern *pattern, enum mask_mode mode)
{
    if (mode == MASK_HIDE && pattern->is_secret)
        return (struct span){ STARS, sizeof STARS - 1 };
    return mode == MASK_CUT ? pattern->marker : pattern->clear;
}

static size_t span_find(struct span sought, const char *bytes, size_t from, size_t size)
{
    const char *found =
        from < size ? memmem(bytes + from, size - from, sought.bytes, sought.size) : NULL;
    return found ? (size_t)(found - bytes) : size;
}

/* The size of the longest ending that is a proper prefix of sought. */
static size_t span_overhang(struct span sought, const char *bytes, size_t size)
{
    for (size_t length = MIN_OF(size, sought.size - 1); length > 0; length--)
        if (bytes[size - length] == sought.bytes[0] &&
            memcmp(bytes + size - length, sought.bytes, length) == 0)
            return length;
    return 0;
}

/* The place, at or after from, where a match might start that more bytes would complete. */
static size_t stream_undecided_from(const struct mask_stream *stream, const char *bytes,
                                    size_t from, size_t size)
{
    size_t longest = 0;
    VECTOR_EACH (pattern, stream->mask) {
        size_t overhang =
            span_overhang(pattern_sought(pattern, stream->mode), bytes + from, size - from);
        longest = MAX_OF(longest, overhang);
    }
    return size - longest;
}

/* The pattern of the leftmost, then longest, match at or after from. places holds each pattern's
 * next match, so that no byte is searched twice for it. */
static size_t stream_next_match(const struct mask_stream *stream, size_t *places, const char *bytes,
                                size_t from, size_t size)
{
    size_t best = 0, best_size = 0;
    for (size_t i = 0; i < stream->mask->count; i++) {
        struct span sought = pattern_sought(&stream->mask->items[i], stream->mode);
        if (from == 0 || places[i] < from)
            places[i] = span_find(sought, bytes, from, size);
        if (places[i] < places[best] || (places[i] == places[best] && sought.size > best_size)) {
            best = i;
            best_size = sought.size;
        }
    }
    return best;
}

/* Appends what is decided to out, and returns how many bytes that used. */
static size_t stream_replace(struct mask_stream *stream, struct buffer *out, const char *bytes,
                             size_t size, bool is_last)
{
    size_t *places = NEW_ARRAY(size_t, stream->mask->count);
    size_t at = 0, limit = is_last ? size : stream_undecided_from(stream, bytes, 0, size);
    for (;;) {
        size_t best = stream_next_match(stream, places, bytes, at, size);
        if (places[best] >= limit)
            break;
        const struct mask_pattern *pattern = &stream->mask->items[best];
        struct span replacement = pattern_replacement(pattern, stream->mode);
        buffer_add(out, bytes + at, places[best] - at);
        buffer_add(out, replacement.bytes, replacement.size);
        stream->has_changed = true;
        at = places[best] + pattern_sought(pattern, stream->mode).size;
        if (at > limit)
            limit = stream_undecided_from(stream, bytes, at, size);
    }
    buffer_add(out, bytes + at, limit - at);
    free(places);
    return limit;
}

bool mask_touches(const struct mask *mask, enum mask_mode mode, const char *bytes, size_t size)
{
    VECTOR_EACH (pattern, mask)
        if (span_find(pattern_sought(pattern, mode), bytes, 0, size) < size)
            return true;
    return false;
}

bool mask_apply(const struct mask *mask, enum mask_mode mode, struct buffer *out, const char *bytes,
                size_t size)
{
    struct mask_stream stream = { .mask = mask, .mode = mode };
    if (mask->count && size)
        stream_replace(&stream, out, bytes, size, true);
    else
        buffer_add(out, bytes, size);
    return stream.has_changed;
}

char *text_masked(const struct mask *mask, enum mask_mode mode, const char *text)
{
    struct buffer out = { 0 };
    if (!text)
        return NULL;
    mask_apply(mask, mode, &out, text, strlen(text));
    return buffer_take(&out);
}

/* The size of the longest beginning of text that is a proper suffix of secret. */
static size_t span_underhang(struct span secret, const char *text)
{
    for (size_t start = 1; start < secret.size; start++)
        if (text_starts_with(text, secret.bytes + start))
            return secret.size - start;
    return 0;
}

char *mask_hide_remnants(const struct mask *mask, const char *text)
{
    if (!text || !mask)
        return text_copy(text);
    struct buffer out = { 0 };
    for (const char *cut; (cut = strstr(text, ELLIPSIS));) {
        const char *rest = cut + strlen(ELLIPSIS);
        size_t size = (size_t)(cut - text), before = 0, after = 0;
        VECTOR_EACH (pattern, mask) {
            size_t head = span_overhang(pattern->clear, text, size);
            size_t tail = span_underhang(pattern->clear, rest);
            before = head >= SHORTEST_REMNANT ? MAX_OF(before, head) : before;
            after = tail >= SHORTEST_REMNANT ? MAX_OF(after, tail) : after;
        }
        buffer_add(&out, text, size - before);
        buffer_format(&out, "%s" ELLIPSIS "%s", before ? STARS : "", after ? STARS : "");
        text = rest + after;
    }
    buffer_add_text(&out, text);
    return buffer_take(&out);
}

void error_hide_remnants(struct error *error, const struct mask *mask)
{
    char *message = error->message;
    error->message = mask_hide_remnants(mask, message);
    free(message);
}

static const char *stream_pass(struct mask_stream *stream, size_t *size, bool is_last)
{
    buffer_truncate(&stream->ready, 0);
    if (stream->held.size) {
        size_t used =
            stream_replace(stream, &stream->ready, stream->held.bytes, stream->held.size, is_last);
        buffer_splice(&stream->held, 0, used, "", 0);
    }
    *size = stream->ready.size;
    return buffer_text(&stream->ready);
}

const char *mask_stream_add(struct mask_stream *stream, const char *bytes, size_t *size)
{
    if (!stream->mask->count)
        return bytes;
    buffer_add(&stream->held, bytes, *size);
    return stream_pass(stream, size, false);
}

const char *mask_stream_flush(struct mask_stream *stream, size_t *size)
{
    return stream_pass(stream, size, true);
}

void mask_stream_free(struct mask_stream *stream)
{
    buffer_free(&stream->held);
    buffer_free(&stream->ready);
}

/* Just past the marker that starts at bytes, or NULL if it does not end in time. */
static const char *marker_end(const char *bytes, size_t size)
{
    const char *tail = memmem(bytes, MIN_OF(size, LONGEST_MARKER), TAIL, TAIL_SIZE);
    return tail ? tail + TAIL_SIZE : NULL;
}

void mask_show(struct buffer *out, const char *bytes, size_t size)
{
    const char *lead;
    while (size && (lead = memmem(bytes, size, LEAD, LEAD_SIZE))) {
        const char *end = marker_end(lead, size - (size_t)(lead - bytes));
        buffer_add(out, bytes, (size_t)(lead - bytes));
        if (!end || lead[LEAD_SIZE] == FORM_LEAD)
            buffer_add_text(out, LEAD);
        else if (lead[LEAD_SIZE] != FORM_NUMBER)
            buffer_add_text(out, STARS);
        end = end ? end : lead + LEAD_SIZE;
        size -= (size_t)(end - bytes);
        bytes = end;
    }
    buffer_add(out, bytes, size);
}

size_t mask_unfinished_size(const char *bytes, size_t size)
{
    for (size_t length = MIN_OF(size, LONGEST_MARKER - 1); length > 0; length--) {
        const char *start = bytes + size - length;
        if (memcmp(start, LEAD, MIN_OF(length, LEAD_SIZE)) == 0 && !marker_end(start, length))
            return length;
    }
    return 0;
}

bool mask_may_have_marker(const char *bytes, size_t size)
{
    return memchr(bytes, LEAD[0], size) != NULL;
}

/* Without a mask, it shows. */
struct rewrite {
    const struct mask *mask;
    enum mask_mode mode;
};

static bool rewrite_text(struct rewrite rewrite, struct buffer *out, const char *text)
{
    if (rewrite.mask)
        return mask_apply(rewrite.mask, rewrite.mode, out, text, strlen(text));
    if (!strstr(text, LEAD))
        return false;
    mask_show(out, text, strlen(text));
    return !text_equal(buffer_text(out), text);
}

static struct json *rewrite_scalar(struct rewrite rewrite, const struct json *value)
{
    const char *digits = json_digits(value), *text = json_text(value, digits);
    struct buffer out = { 0 };
    struct json *result = NULL;
    if (text && rewrite_text(rewrite, &out, text)) {
        if (digits && rewrite.mode == MASK_CUT)
            buffer_splice(&out, 0, 0, NUMBER_MARKER, sizeof NUMBER_MARKER - 1);
        if (rewrite.mode == MASK_RESTORE && text_starts_with(text, NUMBER_MARKER))
            result = json_new_number(out.bytes + sizeof NUMBER_MARKER - 1);
        if (!result)
            result = json_new_text(buffer_text(&out));
    }
    buffer_free(&out);
    return result ? result : json_copy(value);
}

static struct json *rewrite_json(struct rewrite rewrite, const struct json *value)
{
    if (json_type(value) == JSON_ARRAY) {
        struct json *array = json_new_array();
        JSON_EACH (member, value)
            json_append(array, rewrite_json(rewrite, member));
        return array;
    }
    if (json_type(value) != JSON_OBJECT)
        return rewrite_scalar(rewrite, value);
    struct json *object = json_new_object();
    JSON_EACH (member, value) {
        struct buffer key = { 0 };
        /* Only changed keys can collide. */
        if (rewrite_text(rewrite, &key, json_key(member)))
            json_set(object, buffer_text(&key), rewrite_json(rewrite, member));
        else
            json_add(object, json_key(member), rewrite_json(rewrite, member));
        buffer_free(&key);
    }
    return object;
}

struct json *mask_apply_json(const struct mask *mask, enum mask_mode mode, const struct json *value)
{
    return mask->count ? rewrite_json((struct rewrite){ mask, mode }, value) : json_copy(value);
}

struct json *mask_show_json(const struct json *value)
{
    return rewrite_json((struct rewrite){ NULL, MASK_HIDE }, value);
}
