/* Finds everything that a process started, however it tried to get away: by session, by descent,
 * and by a tag that it inherited in its environment. */
#pragma once

#include <sys/types.h>

#include "weir/base/vector.h"

/* Its value is "FAMILY.STARTER_PID.NUMBER." */
#define PROCESS_TAG_NAME "WEIR_PROCESS_TAG"
#define PROCESS_GRACE_MS 2000

struct process_tree {
    VECTOR(pid_t) sessions; /* Grows by the sessions of the members that are found. */
    const char *tag_prefix; /* Borrowed; may be NULL. */
};

/* Sends the signal (0 for none) to every living member and returns how many took it. */
size_t process_tree_signal(struct process_tree *tree, int signal_number);
/* Blocks until no member is left: TERM first if there is a grace period, then KILL. */
void process_tree_end(struct process_tree *tree, int64_t grace_ms);
void process_tree_free(struct process_tree *tree);
