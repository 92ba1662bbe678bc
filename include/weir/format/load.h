/* Loading a workflow of any dialect. Nothing in it runs, and nothing is written. */
#pragma once

#include "weir/model/kind.h"

struct load_options {
    const struct kind_registry *kinds;
    /* Asked only before reading a subgraph that lies outside the workflow's folder; identity may
     * be NULL. If it says no, or is NULL, that file is not read and an ERROR_UNTRUSTED problem
     * names it: load again once the user has agreed. */
    bool (*is_trusted)(void *context, const char *identity);
    void *context;
};

/* Both add every problem, model/validate's included, sorted by place. The result is for
 * workflow_free, and may be run only if no error was added. It is NULL, with at least one error,
 * when nothing could be made of the input. */
struct workflow *workflow_load(const char *path, const struct load_options *options,
                               struct problems *problems);
/* path, which may be NULL and need not exist, names the text and gives its folder; without one
 * that is the current folder. */
struct workflow *workflow_load_text(const char *bytes, size_t size, const char *path,
                                    const struct load_options *options, struct problems *problems);

/* Whether the file is meant as a workflow of some dialect, judged by its top-level keys. */
bool file_is_workflow(const char *path);

/* Appends JSON that holds the root, its subgraphs, their folders and their places, for a run to
 * store. A bundle's files are not in it: unpack them first. */
void snapshot_write(struct buffer *out, const struct workflow *root);
/* The same, less the state that the root starts with. */
void snapshot_write_without_state(struct buffer *out, const struct workflow *root);
/* Reads no file and skips model/validate. Nodes and edges have the indexes they had. */
struct workflow *snapshot_load(const char *bytes, size_t size, const struct kind_registry *kinds,
                               struct error *error);
