/* The edge processors that need no I/O, and the patterns that they share with dynamic edges. */
#pragma once

#include "weir/base/text.h"
#include "weir/model/message.h"

/* The name of the function that the runner must call for this `process`, or NULL. */
const char *processor_function(const struct json *process);
/* False if the message is dropped. *changed, for the caller to release, stays NULL if it goes on as
 * it is, which is also what comes of an error. */
bool processor_run(const struct json *process, struct payload *body, struct payload **changed);

/* Adds the chosen group of at most limit matches, by a config with pattern, group and flags.
 * A group that took no part is added as NULL, and does not count. */
bool pattern_collect(const struct json *config, struct payload *body, size_t limit,
                     struct text_list *values, struct error *error);
