/* What the runner starts for an edge's function. It is no node type: its config is {"condition":
 * NAME} or {"processor": NAME}, and its one input is the message. A condition's data is true or
 * false. A processor's output is the new message, and no output drops it. */
#pragma once

#include "weir/model/kind.h"

extern const struct node_kind edge_call_kind;
