/* A cell is a running bubblewrap, which serves one stage at a time. One whose stage ends by itself
 * is kept a moment for the next; stopping a stage ends its cell. */
#pragma once

#include "weir/os/process.h"

struct cell;

struct cell_pool {
    struct loop *loop;
    struct cell *idle;
    /* Each stage gets a bubblewrap of its own. Set for good when a new cell works only that
     * way, as where AppArmor allows no namespaces within bubblewrap. */
    bool is_single_use;
};

struct cell_stage {
    const struct buffer *request; /* Borrowed until the stage is over. */
    int64_t timeout_ms;
    struct watchdog *watchdog;
    /* Of descriptors 1, 2 and FD_BINARY. It may call cell_stop, but not cell_destroy. */
    void (*on_output)(void *context, int stream, const char *bytes, size_t size);
    /* Exactly once; the cell is no longer the caller's. exit->fault is set if nothing ran. A signal
     * means that the cell was killed, and that nothing is known of what the stage used. */
    void (*on_exit)(void *context, const struct process_exit *exit);
    void *context;
};

/* How many the limit on open files has room for. */
int cells_most_at_once(void);
/* NULL if bubblewrap cannot be started. */
struct cell *cell_run(struct cell_pool *pool, const struct cell_stage *stage, struct error *error);
/* Kills the stage; on_exit follows. */
void cell_stop(struct cell *cell);
/* Kills the stage and waits for that. No callback follows. Takes NULL. */
void cell_destroy(struct cell *cell);
/* Ends the idle cells. */
void cell_pool_clear(struct cell_pool *pool);
