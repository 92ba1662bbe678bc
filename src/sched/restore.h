/* Picking a run up again: from its journal, and on the user's word after a failure or a death.
 *
 * To try a failed visit again, the journal is read once more with that visit's end held back.
 * Whatever followed from the end then no longer fits, and is passed over. */
#pragma once

#include "run.h"

/* How many ends of each visit to hold back, by its number. */
struct holds {
    VECTOR_OF(int32_t);
};

void holds_add(struct holds *holds, int32_t visit);
/* Rebuilds the run from its journal and its items, holding back these ends as well as those that
 * earlier resumes took back. */
bool sched_replay(struct sched *sched, const struct holds *holds, struct error *error);
/* Asks for the wakes that the restored run is waiting on. */
void sched_rearm(struct sched *sched);

void visit_apply_lost(struct sched *sched, const struct record *record);
void visit_apply_resumed(struct sched *sched, const struct record *record);
