/* Routes and labels for the wires that the layered drawing no longer serves. */
#pragma once

#include "shape.h"

/* In steps of a search. */
enum { WORK_IN_A_FRAME = 60000, WORK_IN_A_SECOND = 4000000 };

/* Routes each wire that has no points. Once the work is spent, as when a script has scattered
 * thousands of nodes, the rest run straight and pass behind boxes. */
void layout_route_loose_wires(struct layout *layout, int64_t most_work, struct arena *arena);
/* Finds room for each label that has none yet, if there is any. */
void layout_place_labels(struct layout *layout, int64_t most_work);
/* A route with two bends that ignores whatever is in its way. */
void route_directly(struct rect from, struct rect to, struct point_list *points);
