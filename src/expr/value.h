/* Values during one evaluation. They borrow from the scope or live in the scratch arena, and never
 * change. A failure is kept in the evaluation, and from then on results are missing or empty, so
 * code checks `failed` only where it loops. */
#pragma once

#include "source.h"
#include "weir/base/regex.h"

#define MAX_TEXT_SIZE (64 * MEGABYTE)

enum value_type {
    VALUE_MISSING,
    VALUE_NULL,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_BIG, /* A whole number past 64 bits: it compares and prints exactly. */
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_OBJECT,
    VALUE_GROUP, /* Seen only between two keys of a reference. */
};

struct value {
    enum value_type type;
    uint8_t height;  /* Of a container that was built here. */
    bool is_escaped; /* Text that `escape` leaves alone. */
    /* Where the value came from. A container that has it is not opened: it has no items yet. */
    const struct json *json;
    size_t size; /* Bytes of a text; members of an opened container. */
    union {
        int64_t integer; /* Booleans too. */
        double real;
        const char *bytes;
        const struct value *items; /* For an object, keys and values in turn. */
        const struct absence *absence;
        const struct group *group;
    };
};

/* Why a value is missing, for the message if it is then used. */
struct absence {
    const struct term *term;
    struct value container, key;
};

struct binding {
    const char *name;
    struct value value;
    const struct binding *outer;
};

struct evaluation {
    const struct source *source;
    const struct expr_scope *scope;
    struct error *error;
    bool failed;
    size_t focus; /* The offset that a failure points to. */
    struct arena *scratch;
    size_t steps, memory;
    const struct binding *bindings;
    bool spells_python, prints_url;
    struct json *operands;
    char *pattern; /* The last one compiled, with its regex. */
    struct regex *regex;
};

#define MISSING ((struct value){ .type = VALUE_MISSING })

/* Returns MISSING, as does evaluation_fail_with, which takes the error over. */
struct value evaluation_fail(struct evaluation *evaluation, const char *format, ...)
    PRINTF_LIKE(2, 3);
struct value evaluation_fail_with(struct evaluation *evaluation, struct error *error);
/* Each counts against a limit, and is false once the evaluation has failed. */
bool evaluation_spend(struct evaluation *evaluation, size_t steps);
bool evaluation_reserve(struct evaluation *evaluation, size_t count, size_t size);
bool evaluation_allows_text(struct evaluation *evaluation, size_t size);
/* Room for count values; NULL on failure. */
struct value *evaluation_values(struct evaluation *evaluation, size_t count);
/* Frees the scratch and the rest. False if the evaluation failed. */
bool evaluation_end(struct evaluation *evaluation);

/* The result may be missing; evaluate_present fails then, naming what is missing. */
struct value evaluate(struct evaluation *evaluation, const struct term *term);
struct value evaluate_present(struct evaluation *evaluation, const struct term *term);
struct value value_require(struct evaluation *evaluation, struct value value);
/* A whole evaluation, as expr_evaluate. */
struct json *evaluate_to_json(const struct source *source, const struct term *term,
                              const struct expr_scope *scope, struct error *error);
/* A name with its keys and indexes. */
struct value evaluate_access(struct evaluation *evaluation, const struct term *term);

struct value value_null(void);
struct value value_boolean(bool boolean);
struct value value_integer(int64_t integer);
/* Fails unless the number is finite. */
struct value value_real(struct evaluation *evaluation, double real);
/* These borrow. */
struct value value_text(const char *bytes, size_t size);
struct value value_word(const char *text);
struct value value_from_json(const struct json *json);
struct value value_list(struct evaluation *evaluation, const struct value *items, size_t count);
/* Of equal keys, the last value stands in the first one's place. May change pairs. */
struct value value_object(struct evaluation *evaluation, struct value *pairs, size_t count);
/* These take over what the buffer or vector holds. */
struct value value_take_text(struct evaluation *evaluation, struct buffer *buffer);
struct values {
    VECTOR_OF(struct value);
};
void values_add(struct evaluation *evaluation, struct values *values, struct value value);
struct value value_take_list(struct evaluation *evaluation, struct values *values);

/* A list or object with its items and size filled in; any other value as it is. */
struct value value_open(struct evaluation *evaluation, struct value value);
/* An opened list of what a loop would visit: items, keys or characters. */
struct value value_members(struct evaluation *evaluation, struct value value);
/* A text followed by a NUL, in the scratch. */
const char *value_terminated(struct evaluation *evaluation, struct value text);
/* For the caller to free; never NULL. */
struct json *value_to_json(struct evaluation *evaluation, struct value value);

const char *value_type_name(struct value value);
bool value_is_true(struct value value);
/* Booleans count as 1 and 0. */
bool value_is_number(struct value value);
bool value_is_integer(struct value value);
double value_to_double(struct value number);
/* Characters of a text, members of a container. */
size_t value_length(struct evaluation *evaluation, struct value value);

bool value_equal(struct evaluation *evaluation, struct value a, struct value b);
/* Below, at or above 0. Fails for values that have no order. */
int value_compare(struct evaluation *evaluation, struct value a, struct value b);
struct value value_operate(struct evaluation *evaluation, enum operation operation, struct value a,
                           struct value b);
/* MISSING if there is no such key or index. */
struct value value_get(struct evaluation *evaluation, struct value container, struct value key);
/* bounds are start, stop and step; each may be missing or null. */
struct value value_slice(struct evaluation *evaluation, struct value whole,
                         const struct value *bounds);
/* The offset of the first part at or after from, or SIZE_MAX. */
size_t value_find_text(struct value text, struct value part, size_t from);

/* As {{ }} prints: text bare, anything else in the evaluation's spelling. */
void value_print(struct evaluation *evaluation, struct buffer *out, struct value value);
struct value value_printed(struct evaluation *evaluation, struct value value);
/* As Jinja's tojson: sorted keys, ASCII only, safe within HTML. indent below 0 means one line. */
void value_print_portable(struct evaluation *evaluation, struct buffer *out, struct value value,
                          int indent);
/* Python's `format % values`. */
struct value value_format(struct evaluation *evaluation, struct value format,
                          const struct value *values, size_t count);
