/* Whether a loaded workflow can run here and now, and what it would have to be trusted with. Each
 * function covers the subgraphs too, and copes with a workflow that has problems. */
#pragma once

#include "weir/base/text.h"
#include "weir/model/workflow.h"

/* Adds a short line for each thing that needs the user's trust, such as `deploy: runs ./deploy`.
 * None means that the workflow runs untrusted. Runs nothing. */
void readiness_list_trust_needs(const struct workflow *workflow, struct text_list *lines);
/* Whether weir's own environment trusts every workflow. */
bool readiness_environment_grants_trust(void);

/* Adds every missing variable, program and file. Only if is_trusted does it also import each
 * callable and probe services, which can block for seconds. Lack of trust is no problem here. */
void readiness_check(const struct workflow *workflow, bool is_trusted, struct problems *problems);
/* The part of that which starts nothing and is quick enough for every edit. Of a workflow that
 * carries its files, it looks at the variables only. */
void readiness_glance(const struct workflow *workflow, struct problems *problems);
/* An import's exception, a service's reply or a refused input may quote a secret. */
void readiness_hide_secrets(const struct workflow *workflow, struct problems *problems);
