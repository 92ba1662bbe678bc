/* The Design view's state, and what its files offer each other. A handler that takes a
 * void pointer gets the design. */
#pragma once

#include "../../widgets/divider.h"
#include "../../widgets/graph_pane.h"
#include "../examples.h"
#include "../views.h"
#include "last_run.h"
#include "problem_map.h"
#include "weir/format/document.h"

/* The workflow on the canvas, or one that it was entered from. */
struct level {
    struct document *document; /* For an inline subgraph, that of the level around it. */
    char *node_id;             /* Of the subgraph node in the level around it; NULL at the top. */
    bool is_inline;
};

enum gesture { GESTURE_NONE, GESTURE_MOVE, GESTURE_CONNECT };

struct design {
    struct app *app;
    VECTOR(struct level) levels; /* Never empty. */
    struct document *document;   /* The last level's. */
    struct problem_map problems;
    struct last_run last_run;
    struct json *typed_inputs; /* What the run dialog last held. */
    char *clipboard;
    bool has_opened;

    struct graph_pane pane;
    struct divider divider;
    struct rect side; /* Where the inspector or a form lies beside the canvas; else empty. */
    bool side_holds_form;
    bool flips_inspector; /* Hidden on a wide screen, shown on a narrow one. */
    int inspector_top;
    int form_count;
    struct rect examples_rect; /* On an empty canvas. */
    struct map marks;          /* By node id; the values mean nothing. */
    const char *pattern;       /* While a node is being sought by name. */
    size_t pending_from;       /* The source of a connection being made, or NO_INDEX. */

    enum gesture gesture;
    struct point mouse, grip; /* On the canvas; and from the corner of the box being moved. */
    bool has_dragged;

    struct notify *notify;
    struct loop_timer *chores;
    uint64_t drafted_revision;
    bool must_check_file, is_shown, draft_has_failed;
    bool gives_up_work; /* The user chose to quit without it, so no draft is kept. */

    /* What a question about files is waiting to do. */
    void (*after_saving)(struct design *design);
    size_t first_unsettled, saved_level;
    char *asked_path;
    bool exports_dap;
    struct document *wanted;
    char *wanted_node;
};

/* The rows at the canvas's foot that seeking a node takes. */
#define SEEK_ROWS 2

extern const struct action_group design_view_actions;
extern const struct action_group seek_actions, form_actions, run_dialog_actions;

/* view.c */
const struct workflow *design_workflow(const struct design *design);
/* Call after anything that touched the document: the pointers it gave out are gone. */
void design_refresh(struct design *design);
/* Finds out anew what the machine lacks, which changes without an edit. */
void design_look_again(struct design *design);
/* Ends the edit group that the caller began; if error is filled, takes it back and reports it. */
bool design_commit(struct design *design, struct error *error);
void design_select(struct design *design, const char *node_id);
/* The selected node, unless an edge is selected. */
const struct node *design_node(const struct design *design);
bool design_has_node(void *design);
bool design_has_selection(void *design);
bool design_has_nodes(void *design);
/* "test -> deploy", in scratch memory. */
const char *design_edge_title(struct design *design, const struct edge *edge);
/* A copy in scratch memory, for text of the workflow that must outlive an edit. */
const char *design_keep(struct design *design, const char *text);

/* actions.c */
void design_edit_selection(void *design);

/* edits.c. Each reports its own failure. */
bool design_add_node(struct design *design, const char *type, const char *id);
void design_add_in_form(struct design *design, const char *type, bool is_connected);
void design_pick_type(void *context, int is_connected);
bool design_connect(struct design *design, const char *from, const char *to);
/* Asks how the selected edge's target joins, if it has to say so and does not. */
void design_ask_join(struct design *design);
void design_delete_nodes(struct design *design, const struct text_list *ids);
void design_delete_edge(struct design *design, const struct edge *edge);
void design_delete_selection(void *context);
void design_rename_node(struct design *design, const char *id, const char *new_id);
void design_toggle_mark(void *context);
void design_copy(void *context);
void design_paste(void *context);
/* Stores where the selected node's box now lies. */
void design_store_place(struct design *design);
void design_move(void *context, int side);
void design_arrange(void *context);

/* commands.c: the arguments of the palette's commands. */
void design_command_add(void *design, const char *arguments);
void design_command_connect(void *context, const char *arguments);
void design_command_disconnect(void *design, const char *arguments);
void design_command_set(void *design, const char *arguments);
void design_command_set_edge(void *design, const char *arguments);
void design_command_set_workflow(void *design, const char *arguments);
void design_command_when(void *context, const char *arguments);
void design_command_gate(void *context, const char *arguments);
void design_command_delete(void *design, const char *arguments);
void design_command_rename(void *design, const char *arguments);
void design_command_find(void *design, const char *arguments);
void design_complete_type(void *design, const struct text_list *typed,
                          struct text_list *candidates);
void design_complete_node(void *design, const struct text_list *typed,
                          struct text_list *candidates);
void design_complete_pair(void *design, const struct text_list *typed,
                          struct text_list *candidates);
void design_complete_edge(void *design, const struct text_list *typed,
                          struct text_list *candidates);
void design_complete_node_key(void *design, const struct text_list *typed,
                              struct text_list *candidates);
void design_complete_edge_key(void *design, const struct text_list *typed,
                              struct text_list *candidates);
void design_complete_workflow_key(void *design, const struct text_list *typed,
                                  struct text_list *candidates);
void design_complete_file(void *design, const struct text_list *typed,
                          struct text_list *candidates);

/* files.c: which document is open, and keeping it safe. */
void design_files_start(struct design *design);
void design_files_end(struct design *design);
/* The first time that the view shows without a file: takes up unsaved work that had none. */
void design_open_untitled(struct design *design);
/* Each first asks about unsaved work, if there is any. */
bool design_open_file(struct design *design, const char *path, const char *node_id,
                      struct error *error);
void design_open_new(void *design);
void design_enter_subgraph(void *context);
void design_leave_subgraph(void *context);
/* Soon, after the screen is drawn: keeps a draft, and looks at the file and the last run. */
void design_schedule_chores(struct design *design);
/* After the document has taken another file, or was saved. */
void design_note_file(struct design *design);
/* Drops the levels of inline subgraphs that an undo or a reload took the document out of. */
void design_follow_document(struct design *design);
/* The open document of that file, or NULL. */
struct document *design_find_document(struct design *design, const char *path);

/* saving.c */
/* Whether the document holds work of the user's that its file does not. */
bool document_has_unsaved_work(const struct document *document);
/* Calls then once the work of every level from first_level on is saved or given up. */
void design_settle_work(struct design *design, size_t first_level,
                        void (*then)(struct design *design));
void design_ask_about_conflict(struct design *design);
void design_ask_path(struct design *design);
void design_reload(struct design *design);
/* The file's name without its ending, else the workflow's name, in scratch memory. */
const char *design_file_stem(struct design *design);
/* A path as a person types it, perhaps quoted or starting with ~/, in scratch memory. */
const char *design_take_path(struct design *design, const char *arguments);
/* Keeps a copy in asked_path. */
void design_hold_path(struct design *design, const char *path);
void design_command_write(void *design, const char *arguments);
void design_command_write_and_quit(void *context, const char *arguments);
bool design_allow_quit(void *design);
void design_quit_unsaved(void *design);

/* export.c */
void design_ask_export(void *context);
void design_command_export(void *design, const char *arguments);
void design_command_export_dap(void *design, const char *arguments);

/* seek.c */
void design_seek_node(void *design);
void design_seek_target(void *context);

/* loading.c */
struct launch;
/* Fills an empty launch. */
void launch_load_document(struct launch *launch, const struct document *document);
/* Leaves out the work of every other node, so that what is unfinished there is no obstacle. */
void launch_narrow(struct launch *launch, const struct document *document, const char *node_id);

/* run_dialog.c */
void design_ask_run(void *design);
void design_ask_try(void *context);
void design_command_run(void *design, const char *arguments);

/* inspector.c */
void inspector_draw(struct design *design, struct area pane);
/* All that the node will do, key by key. Returns the row after it. */
int inspector_draw_config(struct area area, int y, const struct node *node);
const char *problem_symbol(enum glyph_set glyphs, const struct error *problem);
/* Its symbol and message, wrapped or on one line. Returns the row after it. */
int problem_draw(struct area area, int y, const struct error *problem, bool wraps);

/* mouse.c */
bool design_handle_mouse(struct design *design, const struct input_event *event);

/* empty.c */
void design_draw_empty(struct design *design, struct area area);
bool design_click_empty(struct design *design, struct point cell);
void design_pick_example(void *context);
