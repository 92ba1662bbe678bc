/* Being told of changes, without polling. changed is called from the loop, at least once after any
 * number of changes, and now and then without one. Watch first, then read. */
#pragma once

#include "weir/base/error.h"
#include "weir/os/loop.h"

struct store_watch;

/* Each commit and log write of a run, and the end or death of its executor. */
struct store_watch *store_watch_run(struct loop *loop, const char *run_id,
                                    void (*changed)(void *context), void *context,
                                    struct error *error);
/* Runs that start, change status or are removed, and prompts that open or close. */
struct store_watch *store_watch_home(struct loop *loop, void (*changed)(void *context),
                                     void *context, struct error *error);
/* Takes NULL; may be called from changed. */
void store_watch_free(struct store_watch *watch);
