/* Trying further backends when one is rate-limited, out of credits, late or unavailable. An agent
 * may fall back on a coding agent, and the other way round. */
#pragma once

#include "weir/model/task.h"
#include "weir/services/fault.h"

extern const struct field fallback_fields[15];
#define FALLBACK_FIELD                                                                             \
    {                                                                                              \
        .key = "fallback", .type = FIELD_OBJECT, .shape = FIELD_LIST, .fields = fallback_fields,   \
        .field_count = COUNT_OF(fallback_fields), .is_advanced = true,                             \
        .help = "Backends to try in turn after a rate limit, lack of credits, timeout or outage."  \
    }

/* If it has, the next two stand in for the kind's own start and cancel. */
bool task_has_fallback(const struct task *task);
void fallback_start(struct task *task, const struct node_kind *kind);
void fallback_cancel(struct task *task);
/* Tells the chain, and the record, why a backend failed. */
void result_set_fault(struct task_result *result, enum fault fault);

void fallback_validate(const struct node *node, struct problems *problems);
/* Adds the needs of the further backends. Programs and keys from first_need on become optional,
 * since the chain is there to go round a missing one. */
void fallback_needs(const struct workflow *workflow, const struct node *node, size_t first_need,
                    struct need_list *needs);
