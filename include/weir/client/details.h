/* The parts of a run that are read only when someone looks at them. Results live in the given
 * arena. Secrets read as ***. */
#pragma once

#include "weir/client/view.h"

struct attempt_details {
    int32_t number, exit_code;
    enum node_status status;
    int64_t started_ms, ended_ms;
    const char *error; /* Or NULL. */
};

/* Any pointer may be NULL. */
struct visit_details {
    struct payload *output; /* May be huge: read it with output_read or output_excerpt. */
    const struct json *data;
    const char *error;
    const struct json *state_changes; /* An object: each path that it set, and the new value. */
    const struct attempt_details *attempts;
    size_t attempt_count;
};

bool visit_details_read(const struct run_view *view, const struct visit_view *visit,
                        struct arena *arena, struct visit_details *details, struct error *error);
/* Hands take an output, which may be NULL, piece by piece. If take returns false, so does this,
 * with error untouched. */
bool output_read(struct payload *output,
                 bool (*take)(void *context, const char *bytes, size_t size), void *context,
                 struct error *error);
/* Appends at most its first limit bytes. */
bool output_excerpt(struct payload *output, size_t limit, struct buffer *out, struct error *error);

/* A fan-out's rows, as store_read_items gives them. */
bool run_view_read_items(const struct run_view *view, const struct item_query *query,
                         bool (*visit)(void *context, struct item_row *row), void *context,
                         struct error *error);

/* What a person sees before deciding. */
struct prompt_details {
    const char *command;        /* What will run, or NULL. May have several lines. */
    const struct json *values;  /* An object of texts: the environment or settings it will get. */
    const char *input;          /* The start of its input, or NULL. */
    const char *const *changed; /* The files that have changed since the run began. */
    size_t changed_count;
};

bool prompt_details_read(const struct run_view *view, const struct prompt_view *prompt,
                         struct arena *arena, struct prompt_details *details, struct error *error);

/* Why the node ran, waits or was skipped: a sentence, then a line for each edge into it with the
 * values that its condition saw. For the caller to free; NULL on failure. */
char *why_explain(const struct run_view *view, struct node_place place, struct error *error);
