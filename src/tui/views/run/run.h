/* The Run view: a live graph above a pane, and beside it the open prompt or the facts of what is
 * selected. The panes show the subject: the chosen visit, the selected node, or the whole run. */
#pragma once

#include "../../widgets/divider.h"
#include "../../widgets/graph_pane.h"
#include "log_window.h"
#include "sheet.h"
#include "weir/client/control.h"
#include "weir/client/details.h"
#include "words.h"

struct run_screen;

enum pane_id { PANE_LOGS, PANE_OUTPUT, PANE_STATE, PANE_TIMELINE, PANE_COUNT };

/* A text for the pager, and how far the pane has come with it. */
struct paging {
    struct run_screen *screen;
    struct buffer text;
    size_t count; /* Of whatever the pane counts, from 0. */
    struct log_place place;
    bool has_start;
};

struct pane_type {
    void (*draw)(struct run_screen *screen, struct area area);
    /* A few words for the rule above it, after draw; may be NULL or give NULL. */
    const char *(*note)(struct run_screen *screen);
    /* To the next row that holds screen->sought. */
    void (*find)(struct run_screen *screen, bool goes_back);
    /* What is selected or in view, for the clipboard. */
    void (*write)(struct run_screen *screen, struct buffer *out);
    /* Adds a little of everything, for the pager, and returns whether there is more. */
    bool (*page)(struct paging *paging);
    /* Both NULL for a pane that has no rows to select. */
    struct list *(*list)(struct run_screen *screen);
    void (*activate)(struct run_screen *screen);
};

extern const struct pane_type log_pane, results_pane, items_pane, timeline_pane;

struct log_view {
    struct log_window window;
    bool is_unwrapped, is_busy;
    int left_column, name_width, height;
};

struct item_table {
    struct list list;
    bool only_failed;
    VECTOR(int32_t) failed; /* Their numbers. */
    /* As the visit had them when those were read; a count of -1 asks for another reading. */
    int64_t failed_count, ended_ms;
    size_t searched_block; /* The rows that a search read last, plus one; 0 before. */
    uint64_t matches;      /* Among those. */
};

struct timeline_row {
    const struct visit_view *visit;
    bool is_critical;
};

struct timeline {
    struct list list;
    VECTOR(struct timeline_row) rows;
    int64_t start_ms, end_ms;
};

struct run_screen {
    struct app *app;
    struct run_view *run; /* NULL until one is opened. */
    struct store_watch *watch;
    struct loop_timer *rest_timer, *clock_timer;
    bool is_shown, has_news;

    const struct scope_view *scope;
    const struct visit_view *chosen_visit; /* NULL: the selected node's last, and all its logs. */
    struct graph_pane graph;
    struct point graph_room; /* What its layout was fitted to. */

    enum pane_id pane;
    bool pane_has_focus, pane_is_maximised;
    int64_t pane_sequence; /* Of the run, when the pane's rows were made; -1 if they are stale. */
    char *sought;
    struct log_view logs;
    struct sheet sheet;
    struct item_table items;
    struct timeline timeline;

    struct resume_doubts doubts; /* Those that the user is asked about. */
    int focused_prompts;         /* Overlays that show one; two while one gives way to the next. */
    const struct prompt_view *offered_prompt; /* The one that the screen last showed, or NULL. */
    struct sheet side;
    const struct prompt_view *side_prompt; /* What side was filled with; NULL for facts. */
    struct divider above_pane, beside_graph;
    struct rect tabs[PANE_COUNT], pane_rect, prompt_rect;
};

extern const struct action_group run_actions, run_steering_actions, log_actions, log_scroll_actions,
    item_actions, prompt_actions;

/* view.c */
/* Takes in what has happened, now. */
void run_screen_refresh(struct run_screen *screen);
/* NULL without a selection, as is the visit of a node that has had none. */
const struct node *run_screen_node(const struct run_screen *screen);
const struct visit_view *run_screen_visit(const struct run_screen *screen);
/* node may be NULL. */
void run_screen_select(struct run_screen *screen, const struct scope_view *scope,
                       const struct node *node);
/* One of the selected node's, or NULL for all. The panes start afresh. */
void run_screen_choose_visit(struct run_screen *screen, const struct visit_view *visit);
void run_screen_show_pane(struct run_screen *screen, enum pane_id pane);
const struct pane_type *run_screen_pane(const struct run_screen *screen);
/* Whether the pane has to make its rows again; it then counts as done. */
bool run_screen_take_staleness(struct run_screen *screen);
/* Selects the next row of a list for which holds is true, going round. */
void run_screen_find_row(struct run_screen *screen, struct list *list, bool goes_back,
                         bool (*holds)(struct run_screen *screen, size_t row));
void run_screen_say_not_found(struct run_screen *screen);

/* actions.c */
/* Shows the text in the pager, without control characters, and frees it. */
void run_screen_page(struct run_screen *screen, struct buffer *text);

/* compose.c */
/* An action's key and a text after it. Returns the x after them. */
int key_hint_draw(struct app *app, struct area area, int x, int y, const char *action,
                  const char *text);
void run_screen_draw(void *self, struct area area);

/* looks.c */
void run_node_look(void *context, size_t index, struct node_look *look);
void run_edge_look(void *context, size_t index, struct edge_look *look);
/* From its start to its end, or to now. */
int64_t visit_duration_ms(const struct run_view *run, const struct visit_view *visit);
/* "37 of 100, 2 failed, 4.1/s, 15s left" */
const char *fan_out_progress(struct run_screen *screen, const struct visit_view *visit);

/* facts.c */
void facts_of_run(struct run_screen *screen, struct sheet *sheet);
/* Of the selected node, and of its visit if it has one. */
void facts_of_node(struct run_screen *screen, struct sheet *sheet);
/* "approved by ada at 10:02: looks fine" */
const char *prompt_decision_text(struct arena *arena, const struct prompt_view *prompt);

/* logs.c */
void log_view_open(struct run_screen *screen);
void log_view_close(struct run_screen *screen);
void log_view_change_subject(struct run_screen *screen);
void log_view_scroll(struct run_screen *screen, long rows);

/* prompt_sheet.c */
/* The selected node's open prompt, else the oldest; NULL if none is open. */
const struct prompt_view *run_screen_prompt(const struct run_screen *screen);
const char *prompt_title(struct run_screen *screen, const struct prompt_view *prompt);
void prompt_fill_sheet(struct run_screen *screen, const struct prompt_view *prompt,
                       struct sheet *sheet);

/* prompt.c */
/* Gives the prompt the keyboard until it is decided or left. */
void prompt_focus(struct run_screen *screen, const struct prompt_view *prompt);
