/* Where runs are kept: $WEIR_HOME, else weir/ under $XDG_STATE_HOME or ~/.local/state. A run is the
 * folder runs/ID in it. A returned char * is absolute and the caller's to free. */
#pragma once

#include "weir/base/error.h"

/* The path of name in the home folder, which need not exist yet. */
char *home_path(const char *name);
/* Makes the home folder, private to the user, and runs/ in it. */
bool home_make(struct error *error);
char *home_run_folder(const char *run_id);

#define RUN_ID_LENGTH 6

struct run_id {
    char text[RUN_ID_LENGTH + 1];
};

/* Picks an unused id and makes its empty folder, for store_create. */
bool home_reserve_run(struct run_id *id, struct error *error);
/* Whether text has the form of an id. */
bool run_id_is_valid(const char *text);
