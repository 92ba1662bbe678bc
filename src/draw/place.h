/* Boxes that the user has placed, and the wires that must then find their own way. */
#pragma once

#include "shape.h"

/* Moves the placed boxes from where the automatic layout has them, and others out of their way. */
void layout_apply_places(struct layout *layout);
