/* A workflow's graph for other programs and for pipes. */
#pragma once

#include "weir/draw/layout.h"

/* Gives the drawing to emit a few lines at a time, and stops when that returns false. */
void export_text(const struct layout *layout, enum glyph_set glyphs,
                 bool (*emit)(void *context, const char *bytes, size_t size), void *context);
/* Names and conditions stay text, whatever they hold. */
void export_mermaid(struct buffer *out, const struct workflow *workflow, bool is_down);
void export_dot(struct buffer *out, const struct workflow *workflow, bool is_down);
