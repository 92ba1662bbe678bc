/* Carries a run request across an exec, on stdin. It stays in memory, secrets and all. */
#pragma once

#include "weir/runner/run.h"

bool request_send(const struct run_request *request, struct error *error);
/* False if stdin holds none. The workflow is the caller's to free; the rest is in arena. */
bool request_receive(struct arena *arena, struct run_request *request);
