/* A workflow file being edited. The text is the truth: each edit splices only its own lines, and
 * the workflow is loaded from the text again. Any edit, undo, redo, save or reload invalidates
 * every pointer that the document gave out, so hold node ids and edge indexes; an edit's own
 * arguments may point into the workflow. An edit that fails changes nothing. An edit may leave
 * the workflow with problems: that is no failure. */
#pragma once

#include "weir/base/text.h"
#include "weir/format/load.h"

struct document;

/* The options are copied. */
struct document *document_new(const struct load_options *options);
/* A missing file gives an empty document with that path. A ChatDev file or a bundle gives its
 * native text, modified and without a path. A file that does not parse opens with its problems
 * and an empty workflow, and takes only document_replace_text. NULL if it cannot be read. */
struct document *document_open(const char *path, const struct load_options *options,
                               struct error *error);
/* A copy of an example: modified, without a path, and the user's own. files, which are copied,
 * are written beside it when it is saved. */
struct document *document_from_text(const char *text, const struct carried_file *files,
                                    size_t file_count, const struct load_options *options);
void document_free(struct document *document);

/* Never NULL. The workflow that edits apply to: the root, or an inline subgraph once entered. */
const struct workflow *document_workflow(const struct document *document);
const struct workflow *document_root(const struct document *document);
const struct problems *document_problems(const struct document *document);
const struct buffer *document_text(const struct document *document);
/* NULL until it has a file of its own. */
const char *document_path(const struct document *document);
/* The ChatDev file or bundle that it was converted from, until it is saved; else NULL. */
const char *document_converted_from(const struct document *document);
/* Begun in the designer, so the caller may trust it. Never true of opened content. */
bool document_is_own(const struct document *document);
bool document_is_modified(const struct document *document);
/* Changes whenever the text or the entered subgraph does. */
uint64_t document_revision(const struct document *document);
/* A root of its own from the text, to run or export; as workflow_load. It has the identity of the
 * file that was opened or last saved, and carries a converted bundle's files. */
struct workflow *document_load(const struct document *document, struct problems *problems);

/* Into a node's inline subgraph and out again; false if there is none. For a subgraph with a
 * path, open node->subgraph->path as another document. */
bool document_enter(struct document *document, const char *id);
bool document_leave(struct document *document);
/* How many are entered. An undo or a reload leaves those that are no longer there. */
size_t document_depth(const struct document *document);
/* Loads the same text again, as when a subgraph's file has changed. No undo step. */
void document_load_again(struct document *document);

enum owner_type { OWNER_WORKFLOW, OWNER_NODE, OWNER_EDGE };

/* Whose keys an edit changes. */
struct owner {
    enum owner_type type;
    const char *node; /* Its id. */
    size_t edge;      /* Its index. */
};
#define OF_WORKFLOW ((struct owner){ .type = OWNER_WORKFLOW })
#define OF_NODE(id) ((struct owner){ .type = OWNER_NODE, .node = (id) })
#define OF_EDGE(index) ((struct owner){ .type = OWNER_EDGE, .edge = (index) })
/* A NULL-ended path below an owner: KEYS("config", "env", "A"). A whole number steps into a list,
 * and one past its end appends. */
#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* As written; NULL if absent. */
const struct tree *document_get(const struct document *document, struct owner owner,
                                const char *const *keys);
/* Makes the maps on the way, and spells out a short form such as "gate: true". Of a map or list
 * that is there already, only the parts that differ are rewritten. Give a duration as text. */
bool document_set(struct document *document, struct owner owner, const char *const *keys,
                  const struct json *value, struct error *error);
/* From what a person typed: text for a text field, else YAML such as 3, true or [a, b]. */
bool document_set_text(struct document *document, struct owner owner, const char *const *keys,
                       const char *text, struct error *error);
/* The same for a dotted key that a person typed; a node's may be a config key. An unknown key is
 * refused with the nearest one, and a mistaken value with its reason. Empty text removes it. */
bool document_set_typed(struct document *document, struct owner owner, const char *key,
                        const char *text, struct error *error);
/* Also removes the maps and lists that this leaves empty, but never a gate or an input. An absent
 * key is no failure. */
bool document_remove(struct document *document, struct owner owner, const char *const *keys,
                     struct error *error);
/* After $EDITOR on the whole file. */
void document_replace_text(struct document *document, const char *bytes, size_t size);

/* base, else base2, base3 and so on, for the caller to free. */
char *document_free_id(const struct document *document, const char *base);
/* Writes it after the node called after, or last if that is NULL. config may be NULL. */
bool document_add_node(struct document *document, const char *id, const char *type,
                       const struct json *config, const char *after, struct error *error);
/* With their edges, and their mentions in start, end, finally and layout. */
bool document_delete_nodes(struct document *document, const char *const *ids, size_t count,
                           struct error *error);
/* Leaves each a bare node of this type, with its id, its edges and the state that it sets. */
bool document_blank_nodes(struct document *document, const char *const *ids, size_t count,
                          const char *type, struct error *error);
/* Edges, start, end, finally, layout, expressions and templates follow. */
bool document_rename_node(struct document *document, const char *id, const char *new_id,
                          struct error *error);
/* The new edge is the last. to may be END_NODE_ID. */
bool document_add_edge(struct document *document, const char *from, const char *to,
                       struct error *error);
bool document_delete_edge(struct document *document, size_t index, struct error *error);
bool document_place_node(struct document *document, const char *id, int column, int row,
                         struct error *error);
bool document_clear_layout(struct document *document, struct error *error);

/* The nodes, with their comments and the edges between them, as YAML for the caller to free. */
char *document_copy_nodes(const struct document *document, const char *const *ids, size_t count);
/* Adds what document_copy_nodes gave, renaming ids that are taken, and adds the new ids to ids. */
bool document_paste(struct document *document, const char *text, struct text_list *ids,
                    struct error *error);

/* The edits between the two are one undo step. Groups nest. */
void document_begin_group(struct document *document);
void document_end_group(struct document *document);
/* Ends the innermost group and takes its edits back. */
void document_cancel_group(struct document *document);
/* False if there is nothing to undo or redo. */
bool document_undo(struct document *document);
bool document_redo(struct document *document);
bool document_can_undo(const struct document *document);
bool document_can_redo(const struct document *document);

/* Atomic. A NULL path means its own. Without overwrite, ERROR_CONFLICT refuses a file that was
 * changed outside or is another's; what it was converted from is refused in any case. */
bool document_save(struct document *document, const char *path, bool overwrite,
                   struct error *error);
/* Whether the file now differs from what was last read or saved. A missing file does not. */
bool document_changed_outside(const struct document *document);
/* Takes the file's text, as one undo step. */
bool document_reload(struct document *document, struct error *error);

/* Drafts keep unsaved work in a private folder, one for each file. Writing one of an unmodified
 * document removes it. */
bool document_write_draft(struct document *document, const char *folder, struct error *error);
/* Takes the text of the draft that an ended process left for this file (or, for a new document,
 * the latest one left without a file in the current folder) as one undo step. False if there is
 * none. If the file has changed since, document_changed_outside says so. */
bool document_restore_draft(struct document *document, const char *folder);
void document_discard_draft(struct document *document);
