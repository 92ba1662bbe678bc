/* A subgraph node's attempt: it opens a scope, and takes that scope's verdict as its outcome. */
#pragma once

#include "run.h"

void subgraph_open(struct attempt *attempt);
void subgraph_return(struct scope *scope);
