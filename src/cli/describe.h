/* Runs and prompts in words, for people. */
#pragma once

#include "print.h"
#include "weir/client/view.h"

enum ink run_status_ink(enum run_status status);
enum ink node_status_ink(enum node_status status);
/* One line: its name, id, status and time. */
void describe_run(struct printer *printer, const struct run_view *view);
/* A table of the top-level nodes. If brief, a large one keeps only those that need attention. */
void describe_nodes(struct printer *printer, const struct run_view *view, bool is_brief);
/* The question, and exactly what will run and on what. */
void describe_prompt(struct printer *printer, const struct run_view *view,
                     const struct prompt_view *prompt);
/* One line for a closed prompt: who decided what. */
void describe_decision(struct printer *printer, const struct prompt_view *prompt);
/* Why it failed or stands still, and the commands that would help. Nothing if all is well. */
void describe_next_steps(struct printer *printer, const struct run_view *view);
/* One line without its newline, at most width cells: how far it is and what is running. */
void describe_progress(struct printer *printer, const struct run_view *view, int width);
