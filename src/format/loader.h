/* One load of a root workflow with all its subgraphs. */
#pragma once

#include "importer.h"
#include "source.h"
#include "weir/base/text.h"
#include "weir/format/load.h"

#define UNTITLED "untitled"

struct workflow_origin {
    enum dialect dialect;
    const char *folder; /* Where the root was loaded from, even once it is unpacked. */
    /* The real paths of the files that were read from disk for subgraphs. */
    struct text_list subgraph_files;
    /* What the importers found, which the native tree no longer shows. */
    struct problems translation_problems;
};

struct carried_files {
    const struct carried_file *items;
    size_t count;
};

struct carried_files carried_files_copy(struct arena *arena, struct carried_files files);

struct loader {
    struct arena *arena;
    const struct load_options *options;
    struct problems *problems;
    const char *identity;
    struct workflow_origin *origin;
    struct carried_files files;
    struct map files_by_path;
    struct map loaded; /* By the path of each subgraph's file. */
    VECTOR(struct workflow *) all;
    size_t node_count, opened_size;
    int depth;
    bool is_past_limit;
};

/* What a root is made from. */
struct root_source {
    struct arena *arena;         /* From malloc; taken over. */
    struct tree *document;       /* From source_parse, in that arena. */
    const char *path, *identity; /* Each may be NULL. */
    struct carried_files files;  /* Copied. */
};

/* As workflow_load. */
struct workflow *load_root(const struct root_source *source, const struct load_options *options,
                           struct problems *problems);
/* The real path, for the caller to free; NULL for a pipe or device. */
char *load_identity_of_path(const char *path);

/* Translates a document of any dialect and builds it. NULL after adding an error. */
struct workflow *loader_build(struct loader *loader, struct import *import, const char *path);
/* Builds a native tree, and lists the workflow in loader->all. NULL past the limit on nodes. */
struct workflow *loader_build_native(struct loader *loader, struct tree *source, const char *path,
                                     const char *folder);
/* Loads what the workflow's nodes name, at any depth. Returns how many levels lie below it. */
int loader_add_subgraphs(struct loader *loader, struct workflow *workflow);

/* The importer of weir's own bundles. It gives the loader the files. */
struct tree *bundle_import(struct import *import);
