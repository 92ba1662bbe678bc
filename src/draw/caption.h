/* The words that stand for nodes and edges in any drawing of a workflow. */
#pragma once

#include "weir/draw/glyph.h"
#include "weir/model/workflow.h"

/* Each appends, perhaps nothing. */
void caption_title(struct buffer *out, const struct node *node, enum glyph_set glyphs);
void caption_summary(struct buffer *out, const struct node *node);
/* The rule for the edges that come in, where it is worth saying. */
void caption_join(struct buffer *out, const struct node *node);
/* The other rules for when and how often a node runs, as further words of out. */
void caption_tags(struct buffer *out, const struct node *node, bool is_finally,
                  enum glyph_set glyphs);
/* Long names and conditions tend to differ at their end, so it is the middle that goes. */
void caption_shorten(struct buffer *text, int width, enum glyph_set glyphs);
/* By node; for the caller to free. */
bool *caption_finally_flags(const struct workflow *workflow);
/* A condition wider than condition_width is shortened; 0 keeps it whole. */
void caption_edge(struct buffer *out, const struct edge *edge, int condition_width,
                  enum glyph_set glyphs);
bool edge_handles_failure(const struct edge *edge);
