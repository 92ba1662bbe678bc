/* Forms, generated from the field tables. A form writes to the document as the user types, so the
 * canvas and the problems follow; all that it writes is one step to undo. */
#pragma once

#include "../../widgets/editor.h"
#include "completion.h"

enum form_purpose {
    FORM_NODE,
    FORM_NEW_NODE, /* It ends the edit group that the caller began for adding the node. */
    FORM_EDGE,
    FORM_WORKFLOW,
    FORM_GATE,
    FORM_CONDITION,
};

enum row_type {
    ROW_VALUE,
    ROW_GROUP,  /* An object, a list or a map, which folds. */
    ROW_NEW,    /* Adds an object to a list, or takes the key of a new entry of a map. */
    ROW_MORE,   /* Unfolds the advanced fields. */
    ROW_INLINE, /* Leads into an inline subgraph. */
    ROW_REMOVE, /* Removes the gate. */
    ROW_RULE,
};

struct form_row {
    enum row_type type;
    const struct field *field; /* NULL for a key that no table has. */
    const struct tree *tree;   /* As written; NULL if absent. */
    const char *const *keys;   /* From the owner; NULL-ended. */
    const char *path;          /* Names the row, whatever changes around it. */
    const char *label;
    const struct form_row *parent;
    enum field_shape shape; /* FIELD_ONE for an entry of a list or a map. */
    int depth;
    bool is_entry, is_open;
    struct rect rect, value_rect; /* Where it was last drawn. */
};

struct form {
    struct design *design;
    enum form_purpose purpose;
    struct owner owner;
    char *node_id;

    struct arena arena; /* The rows, which are made afresh after each edit. */
    VECTOR(struct form_row *) rows;
    struct map folds;    /* By path, what the user chose: NULL for folded, else unfolded. */
    size_t hidden_count; /* Advanced fields. */
    bool shows_advanced;
    size_t focus;
    int top;

    struct editor editor; /* The focused row's text. */
    char *original;       /* That text when the focus came. */
    char *refusal;        /* Why the document did not take it. */
    struct completion completion;
    struct loop_timer *pause;
    bool is_written; /* The document holds something typed into the focused row. */
    bool is_stale;   /* The text has changed since. */
    bool has_warned; /* The user has been held back once by the row's mistake. */
    bool has_moved, is_closed;
    bool returns_to_node; /* It was a node that was selected, not the edge. */
};

/* On the selection, or the workflow. */
void form_open(struct design *design, enum form_purpose purpose);
void form_open_condition(struct design *design, size_t edge);
/* Has the selected node's code edited in $EDITOR, else file if that is not NULL; with neither,
 * opens its form. */
void form_lend_code(struct design *design, const char *file);

/* Whether the canvas, not a form, edits this field: the nodes, the edges and the like. */
bool field_is_structural(struct field_table table, const struct field *field);
/* The words to choose from or to suggest, or NULL. */
const char *const *field_choices(const struct field *field);
/* Sets a key to true. */
void design_switch_on(struct design *design, struct owner owner, const char *const *keys,
                      struct error *error);

/* Whether the focus is on code or a text of several lines, where Enter begins a line. */
bool form_is_on_block(struct form *form);
/* After the focused row's text has changed. */
void form_note_typing(struct form *form);
/* Writes the row. A text that the document refuses holds the user back once, then is dropped. */
bool form_may_leave(struct form *form);
void form_focus(struct form *form, size_t index);
void form_fold(struct form *form, bool is_open);
/* Handlers of actions, which get the form. */
void form_step(void *context, int step);
void form_accept(void *context);
void form_remove(void *context);
void form_complete(void *context);
bool form_has_suggestions(void *form);

/* form_events.c */
bool form_handle(void *self, const struct input_event *event);
/* The focused row's text, else its default. */
const char *form_current_choice(const struct form *form);

/* form_rows.c */
/* The focus stays on its path, else in its place. */
void form_build_rows(struct form *form);
struct form_row *form_row(const struct form *form);
/* In the form's arena; parent and key may be NULL. */
const char *const *form_keys_below(struct form *form, const struct form_row *parent,
                                   const char *key);
/* The index of the row with this path, or NO_INDEX. */
size_t form_find_row(const struct form *form, const char *path);
/* A value as a person would type it, in the form's arena. */
const char *row_text(struct form *form, const struct form_row *row);
/* NULL unless the row holds one of a few words. */
const char *const *row_choices(struct form *form, const struct form_row *row);
bool row_takes_text(const struct form_row *row);
bool row_is_multiline(const struct form_row *row);
bool row_is_key(const struct form_row *row, const char *key);
/* The row that a problem is shown under: NULL if it is the form's but no row's, or not the form's.
 */
const struct form_row *form_problem_row(const struct form *form,
                                        const struct mapped_problem *problem);
bool form_owns_problem(const struct form *form, const struct mapped_problem *problem);

/* form_values.c */
/* Gives a row the focus, and opens the edit group that its typing goes into. */
void form_begin_row(struct form *form, size_t index);
/* Writes the text so far, if that is harmless. */
void form_write_draft(struct form *form);
/* Writes the text. False, with the refusal kept, if the document does not take it. */
bool form_write_row(struct form *form);
/* Closes the row's edit group. */
void form_end_row(struct form *form);
void form_remove_row(struct form *form);
/* Gives the focused row an empty value, or with key, its map a new entry. */
bool form_add_entry(struct form *form, const char *key);
void form_rename_entry(struct form *form, const char *key);

/* form_draw.c */
void form_draw(void *self, struct area area);
