/* The text of a workflow file of any dialect, up to its parsed tree. */
#pragma once

#include "weir/model/workflow.h"

enum dialect { DIALECT_NATIVE, DIALECT_BUNDLE, DIALECT_CHATDEV, DIALECT_DAP };

/* Appends the file's text, as UTF-8 even if it was saved as UTF-16. */
bool source_read(const char *path, struct buffer *text, struct error *error);
/* As yaml_read, for either syntax and within the limits of the text's dialect. The tree is a map,
 * or null for an empty text. */
struct tree *source_parse(struct arena *arena, const char *bytes, size_t size, const char *file,
                          struct problems *problems);
enum dialect source_dialect(const struct tree *document);
