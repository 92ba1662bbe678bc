/* JSON values, in front of cJSON. Numbers keep their digits, texts are valid UTF-8 without NUL,
 * and object keys are unique and ordered. Every reader takes NULL for "absent". Repeated look-ups
 * by key or index take constant time, until a member is removed. */
#pragma once

#include "weir/base/arena.h"
#include "weir/base/buffer.h"
#include "weir/base/error.h"

struct json;

enum json_type {
    JSON_ABSENT,
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_NUMBER,
    JSON_TEXT,
    JSON_ARRAY,
    JSON_OBJECT,
};

/* Parses exactly one value, nested at most 128 deep; the last of two equal keys wins. On failure
 * returns NULL, with the line and column in error. */
struct json *json_parse(const char *bytes, size_t size, struct error *error);
/* For a service's reply: \u0000, lone surrogates and invalid UTF-8 become U+FFFD. */
struct json *json_parse_reply(const char *bytes, size_t size, struct error *error);
/* For what weir wrote itself, where accepted values lie wrapped a few levels deeper. */
struct json *json_parse_stored(const char *bytes, size_t size, struct error *error);

enum json_style {
    JSON_COMPACT,  /* {"a":[1,2]} */
    JSON_SPACED,   /* {"a": [1, 2]} */
    JSON_INDENTED, /* Two spaces a level, no final newline. */
};
void json_write(struct buffer *out, const struct json *value, enum json_style style);
/* Appends the bytes as a JSON string, repaired as by utf8_repair. */
void json_write_text(struct buffer *out, const char *bytes, size_t size);
/* For the caller to free. */
char *json_print(const struct json *value, enum json_style style);
/* As json_write and json_print, but a text goes without quotes or escapes, and NULL as nothing. */
void json_write_bare(struct buffer *out, const struct json *value, enum json_style style);
char *json_print_bare(const struct json *value, enum json_style style);

/* Constructors never return NULL, unless they say so. */
struct json *json_new_null(void);
struct json *json_new_boolean(bool value);
struct json *json_new_integer(int64_t value);
/* The shortest digits that read back exactly, "2.0" for two; null if it is not finite. */
struct json *json_new_double(double value);
/* NULL unless digits is a JSON number. */
struct json *json_new_number(const char *digits);
/* NULL gives null. Both repair their text as utf8_repair does. */
struct json *json_new_text(const char *text);
struct json *json_new_bytes(const char *bytes, size_t size);
struct json *json_new_array(void);
struct json *json_new_object(void);
/* NULL stays NULL. */
struct json *json_copy(const struct json *value);
/* A copy in which each text value, at any depth, is what change makes of it. Keys stay. */
struct json *json_copy_changing_texts(const struct json *value,
                                      struct json *(*change)(void *context,
                                                             const struct json *text),
                                      void *context);
void json_free(struct json *value);
/* Hands value to the arena and returns it. */
struct json *json_in_arena(struct arena *arena, struct json *value);

enum json_type json_type(const struct json *value);
/* "a number", "a list" and so on, for messages. */
const char *json_type_name(const struct json *value);
/* Each gives fallback for a value of another type. json_integer cuts off a fraction. */
bool json_boolean(const struct json *value, bool fallback);
int64_t json_integer(const struct json *value, int64_t fallback);
double json_double(const struct json *value, double fallback);
const char *json_text(const struct json *value, const char *fallback);
/* A number's own digits, else NULL. */
const char *json_digits(const struct json *value);
/* A number written without fraction or exponent; it may be too large for int64_t. */
bool json_is_integer(const struct json *value);
/* Below, at or above 0. Integers compare exactly at any size. */
int json_compare_numbers(const struct json *a, const struct json *b);
/* Deep; key order does not count, and 2 equals 2.0. */
bool json_equal(const struct json *a, const struct json *b);

/* These return a part of their argument, as writable as the argument was. */
struct json *json_get(const struct json *object, const char *key);
/* Follows keys separated by dots; a whole number steps into a list. */
struct json *json_get_path(const struct json *value, const char *path);
struct json *json_at(const struct json *array, size_t index);
struct json *json_first(const struct json *container);
struct json *json_next(const struct json *member);
const char *json_key(const struct json *member);
size_t json_count(const struct json *container);
#define JSON_EACH(member, container) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */              \
    for (struct json *member = json_first(container); member; (member) = json_next(member))

/* The text at key, or NULL. */
const char *json_get_text(const struct json *object, const char *key);
bool json_has_text(const struct json *array, const char *text);
struct text_list;
/* Adds each item of the array; one that is no text is added as "". */
void json_list_texts(struct text_list *texts, const struct json *array);

/* Each takes value over and returns it as stored, perhaps at another address; a NULL value is
 * stored as null. */
struct json *json_set(struct json *object, const char *key, struct json *value);
/* As json_set in constant time, for a key that is known to be new. */
struct json *json_add(struct json *object, const char *key, struct json *value);
struct json *json_append(struct json *array, struct json *value);
/* Gives member new contents where it stands, so a walk over its container stays valid. */
struct json *json_replace(struct json *member, struct json *value);
void json_set_text(struct json *object, const char *key, const char *text);
void json_set_integer(struct json *object, const char *key, int64_t value);
void json_set_boolean(struct json *object, const char *key, bool value);
/* Takes member out of container and gives it to the caller. NULL stays NULL. */
struct json *json_detach(struct json *container, struct json *member);
void json_remove(struct json *object, const char *key);
