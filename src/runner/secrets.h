/* Which values are secret, and keeping them out of what is stored. */
#pragma once

#include "environment.h"
#include "weir/base/mask.h"
#include "weir/model/kind.h"
#include "weir/sched/sched.h"
#include "weir/store/store.h"

/* An object from label to value, in a fixed order, for the caller to free. A label is the
 * variable's name, with a suffix if subgraphs give it several values. */
struct json *secrets_find(struct environment *environment, const struct workflow *root,
                          const struct need_list *needs);
struct mask secrets_mask(const struct json *secrets);
/* Of the secrets that a run started from this process would have. */
struct mask secrets_mask_here(const struct workflow *root);

/* One too large for memory keeps its markers until it is streamed. */
struct payload *payload_restored(const struct mask *mask, struct payload *payload);
/* A copy, for record_clear, with its body and detail cut or restored. */
struct record record_masked(const struct mask *mask, enum mask_mode mode,
                            const struct record *record);
/* Hands each stored record to each, with its secrets put back. */
bool journal_read_restored(struct store *store, const struct mask *mask, record_fn *each,
                           void *context, struct error *error);
