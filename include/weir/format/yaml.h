/* YAML and JSON text to a tree with places, and a tree to YAML that people like to read. */
#pragma once

#include "weir/model/tree.h"

/* Reads one document, with aliases and << expanded; an empty one is a null scalar. file must
 * outlive the tree. Returns NULL after an error that ends the parse; a repeated key is only
 * reported. */
struct tree *yaml_read(struct arena *arena, const char *bytes, size_t size, const char *file,
                       struct problems *problems);
/* The same for strict JSON. */
struct tree *json_read(struct arena *arena, const char *bytes, size_t size, const char *file,
                       struct problems *problems);

/* Appends a whole document. */
void yaml_write(struct buffer *out, const struct tree *tree);
/* Appends the value on one line, such as [a, b] or {k: v}. */
void yaml_write_flow(struct buffer *out, const struct tree *tree);
