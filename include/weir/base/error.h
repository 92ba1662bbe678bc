/* Errors as values with a place, and lists of them for checks that report everything at once. */
#pragma once

#include "weir/base/vector.h"

/* From 1; line 0 means unknown. Columns count characters. */
struct source_pos {
    const char *file;
    int line, column;
    bool has_escapes; /* The text that starts here is written on one line, with \n and \". */
};
#define NOWHERE ((struct source_pos){ 0 })

enum error_code {
    ERROR_NONE,
    ERROR_INVALID,     /* Bad input or usage. */
    ERROR_NOT_FOUND,   /* A file, program, run or name is missing. */
    ERROR_LIMIT,       /* Past a stated limit. */
    ERROR_UNTRUSTED,   /* Needs the user's trust. */
    ERROR_CONFLICT,    /* Someone or something else got there first. */
    ERROR_UNSUPPORTED, /* weir cannot do it. */
    ERROR_TIMEOUT,
    ERROR_DISK,    /* A disk is full, or has failed. */
    ERROR_SYSTEM,  /* The system, a library or a service failed. */
    ERROR_WARNING, /* Worth saying; stops nothing. */
};

/* A zeroed error is empty. A filled one owns its message and file name. */
struct error {
    enum error_code code;
    struct source_pos pos;
    char *message;
};

/* Each fills the error and returns false. A NULL or already filled error is left alone, so the
 * first cause wins. */
bool error_at(struct error *error, enum error_code code, struct source_pos pos, const char *format,
              ...) PRINTF_LIKE(4, 5);
bool error_set(struct error *error, enum error_code code, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Appends ": " and errno's text, and takes the code from errno. */
bool error_from_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
struct suggestion;
/* ERROR_NOT_FOUND: no NOUN named "fech"; did you mean "fetch"? */
bool error_unknown_name(struct error *error, const char *noun, const struct suggestion *nearest);
/* Gives a filled error a place if it has no line yet. Returns false. */
bool error_place(struct error *error, struct source_pos pos);
/* "etl.yaml:12:9: no node named "fech"", for the caller to free. */
char *error_describe(const struct error *error);
void error_clear(struct error *error);

/* The place of a byte offset in a text. Borrows file. */
struct source_pos source_pos_at(const char *file, const char *text, size_t offset);

/* The place after size bytes of the text at pos. Its later lines start in the column margin. */
struct source_pos source_pos_after(struct source_pos pos, int margin, const char *text,
                                   size_t size);

struct problems {
    VECTOR_OF(struct error);
};
void problems_add(struct problems *problems, enum error_code code, struct source_pos pos,
                  const char *format, ...) PRINTF_LIKE(4, 5);
/* Moves a filled error into the list and leaves it empty. */
void problems_take(struct problems *problems, struct error *error);
/* Adds what suggestion_describe says. */
void problems_add_unknown(struct problems *problems, enum error_code code, struct source_pos pos,
                          const char *what, const struct suggestion *nearest);
/* Adds copies of the problems from index first on. */
void problems_copy(struct problems *to, const struct problems *from, size_t first);
/* Warnings do not count. */
size_t problems_error_count(const struct problems *problems);
/* Orders by file, line and column, and drops exact repeats. */
void problems_sort(struct problems *problems);
void problems_free(struct problems *problems);
