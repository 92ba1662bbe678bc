/* What there is to start from: the examples built into the program, and the files here. */
#pragma once

#include "weir/base/text.h"
#include "weir/model/workflow.h"

struct example {
    const char *name, *summary, *text;
    const struct carried_file *files; /* What lies beside it. */
    size_t file_count;
};

struct examples {
    const struct example *items;
    size_t count;
};

/* They live in arena. */
struct examples examples_list(struct arena *arena);

/* Adds the workflows in the current folder and in those directly below it. */
void workflow_files_list(struct text_list *paths);
/* The first line of the description in a workflow's text, in arena; empty if it has none. */
const char *workflow_text_summary(struct arena *arena, const char *text, size_t size);
