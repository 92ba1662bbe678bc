/* What the files that make up a document share. */
#pragma once

#include "loader.h"
#include "splice.h"
#include "weir/format/document.h"

struct change {
    struct splices splices; /* What undoes it, or, once undone, what redoes it. */
    bool starts_step;
};

struct document {
    struct load_options options;
    struct buffer text, saved;
    char *path, *converted_from, *identity;
    char *draft_path; /* Its lock is held, which tells other processes that the writer lives. */
    int draft_lock;
    bool is_own;
    bool has_stale_base;        /* The text was begun from an earlier state of the file. */
    struct arena arena;         /* Holds files. */
    struct carried_files files; /* Still to be written beside it. */

    /* They stand until the converted text is saved, which makes it the user's own version. */
    struct problems translation_problems;

    VECTOR(struct change) history;
    size_t applied_count;
    VECTOR(size_t) groups; /* applied_count at the start of each open one. */

    uint64_t revision;
    struct workflow *root;
    struct problems problems;
    bool is_editable, is_json;
    struct text_list entered; /* The ids that lead to scope. */
    const struct workflow *scope;
};

/* Leaves the draft on disk, for the next one to open the file. */
void document_let_draft_go(struct document *document);

/* A text with its tree, and the problems of the parse. */
struct parsed_text {
    struct arena *arena;
    struct tree *tree;
    struct problems problems;
};

struct parsed_text document_parse(const struct document *document);
void parsed_text_free(struct parsed_text *parsed);
/* Takes parsed over, which must be of the current text. */
void document_rebuild(struct document *document, struct parsed_text parsed);
/* Takes over the splices that undo what was just done to the text. */
void document_record(struct document *document, struct splices undoing);

/* The owner's map; NULL, with error filled, if there is no such node or edge. */
const struct tree *document_owner(const struct document *document, struct owner owner,
                                  struct error *error);

/* An edit changes a copy of the tree in place, and committing splices the difference. */
struct edit {
    struct document *document;
    struct arena arena;
    struct tree *root, *scope;
};

/* False if the text does not parse. Otherwise end the edit with one of the next two. */
bool edit_begin(struct edit *edit, struct document *document, struct error *error);
bool edit_commit(struct edit *edit, struct error *error);
/* Returns false. */
bool edit_abandon(struct edit *edit);
/* As document_owner, in the copy. */
struct tree *edit_owner(struct edit *edit, struct owner owner, struct error *error);
/* A copy of another text's tree that can be put into this one. */
struct tree *edit_fresh(struct edit *edit, const struct tree *tree);
/* The member of map, which is added where the table's order puts it if it is absent. A new or null
 * one becomes an empty collection of this type. */
struct tree *edit_member(struct edit *edit, struct tree *map, struct field_table table,
                         const char *key, enum tree_type type);
/* The workflow's "nodes" or "edges"; NULL, with error filled, if it is no list. */
struct tree *edit_section(struct edit *edit, const char *key, struct error *error);
/* Makes target equal to value, and keeps the parts of it that are equal already. */
void edit_assign(struct tree *target, struct tree *value);
/* Renames nodes, and every mention of them. new_ids maps old ids to new ones. */
void edit_rename(struct edit *edit, const struct map *new_ids);

/* Where a path leads among the field tables. */
struct field_place {
    const struct field *field; /* NULL at the owner, and outside every table. */
    bool is_whole;             /* At a list or map field itself, not at one of its values. */
    struct field_table table;  /* The keys that may come next, if they are fields. */
    const struct node_kind *kind;
};

struct field_place field_place_of(const struct document *document, struct owner owner);
struct field_place field_place_step(struct field_place place, const char *key);
struct field_place field_place_at(const struct document *document, struct owner owner,
                                  const char *const *keys);
/* As document_set; value is a tree of any text. */
bool document_set_tree(struct document *document, struct owner owner, const char *const *keys,
                       const struct tree *value, struct error *error);
