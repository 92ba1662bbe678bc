/* Routes and labels for the wires that the layered drawing no longer serves. */
#pragma once

#include "shape.h"

/* Routes each wire that has no points. */
void layout_route_loose_wires(struct layout *layout, struct arena *arena);
/* A route with two bends that ignores whatever is in its way. */
void route_directly(struct rect from, struct rect to, struct point_list *points);
