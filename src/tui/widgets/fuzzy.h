/* Matching what was typed against names, letter by letter in order, ignoring ASCII case. */
#pragma once

#include "weir/draw/grid.h"

/* 0 if it does not match; higher is better. An empty pattern matches everything alike. */
int fuzzy_score(const char *pattern, const char *text);
/* As area_text_fitted, with the matching letters marked. */
int fuzzy_draw(struct area area, int x, int width, const char *pattern, const char *text,
               struct style style);
