/* Steering a run. Each request is on disk when its function returns; the view is refreshed, but
 * the effect may show only in later refreshes. */
#pragma once

#include "weir/base/text.h"
#include "weir/client/view.h"

enum decision { DECISION_APPROVE, DECISION_REJECT, DECISION_ANSWER };

/* The open prompt that an id such as "p1" means, else a node, else the only one. Both may be NULL.
 * For one that was decided, the error says by whom. */
const struct prompt_view *prompt_choose(const struct run_view *view, const char *prompt_id,
                                        const char *node, struct error *error);
/* text is the note (or NULL), or the answer. Refuses a stale or second decision with
 * ERROR_CONFLICT, naming who decided, and one from a step of the same run. */
bool run_decide(struct run_view *view, const struct prompt_view *prompt, enum decision decision,
                const char *text, struct error *error);

bool run_cancel(struct run_view *view, struct error *error);
bool run_pause(struct run_view *view, struct error *error);

/* What resuming would have to be told. A zeroed one is empty. */
struct resume_doubts {
    struct text_list unknown_nodes; /* Caught in flight: each needs retry or skip. */
    struct text_list changes;       /* Sentences: changed variables, a reboot. */
};

struct resume_choices {
    struct text_list retry, skip; /* Node paths. */
    bool accepts_changes;
};

bool run_resume_doubts(struct run_view *view, struct resume_doubts *doubts, struct error *error);
void resume_doubts_free(struct resume_doubts *doubts);
/* Whether the choices say what to do with that node. */
bool resume_choices_cover(const struct resume_choices *choices, const char *path);
/* Goes on with a paused, interrupted or failed run. Refuses while the choices leave a doubt. */
bool run_resume(struct run_view *view, const struct resume_choices *choices, struct error *error);
