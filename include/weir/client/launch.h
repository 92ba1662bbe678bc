/* From a file to a running run: load, check, trust, start. */
#pragma once

#include "weir/base/text.h"
#include "weir/format/load.h"
#include "weir/store/home.h"

/* A workflow with what is known of its origin. A zeroed one is empty. */
struct launch {
    struct workflow *workflow; /* Owned. NULL if the file could not be read at all. */
    struct problems problems;  /* Sorted. */
    char *trust_key;           /* See store/trust.h; NULL for a workflow without a file. */
    bool is_trusted;           /* Set it to trust this launch alone, as --trust does. */
    bool is_generated; /* Set it if nobody wrote the text, so that problems name no place in it. */
    struct text_list trust_needs; /* What it will do that needs trust. */
    struct json *inputs;          /* Typed, with defaults; set by launch_check. */

    /* The rest is private. */
    char *path, *inherited_trust, *scratch_folder;
    struct buffer text;
    bool is_partial; /* A subgraph waits for trust before it is read. */
};

struct launch_options {
    const struct json *inputs; /* Names to texts as typed, or to typed values. */
    const char *input;         /* For the start nodes; may be NULL, as may every pointer here. */
    size_t input_size;
    const struct json *state; /* Replaces these keys of the initial state. */
    int jobs;                 /* 0: the default. */
    /* A rerun: reuses that run's results upstream of from_node, else all that succeeded. */
    const char *earlier_run, *from_node;
    /* A try: this node alone, on input. Its gate still holds. */
    const char *only_node;
};

/* weir's node types and the user's trust, for whoever loads a workflow without running it. */
extern const struct load_options launch_load_options;

/* Loads a file of any dialect and looks up its trust. Runs nothing. */
void launch_load(struct launch *launch, const char *path);
/* The same for the unsaved text of the file at path. */
void launch_load_text(struct launch *launch, const char *path, const char *text, size_t size);
/* The workflow of an earlier run as it is now, for a rerun. It is trusted as that run was. */
void launch_load_earlier(struct launch *launch, const char *run_id);
/* The same for a workflow that the caller built, which it takes over. */
void launch_adopt(struct launch *launch, struct workflow *workflow);
void launch_free(struct launch *launch);

/* Whether it needs trust that it lacks. */
bool launch_needs_trust(const struct launch *launch);
/* Trusts it from now on. */
bool launch_grant_trust(struct launch *launch, struct error *error);
bool launch_revoke_trust(struct launch *launch, struct error *error);
/* Trusts the workflow file at path, which need not exist yet: for one begun in the designer. */
bool launch_trust_path(const char *path, struct error *error);
/* For untrusted content that is saved or imported there. */
bool launch_distrust_path(const char *path, struct error *error);

/* Puts a bundle's files on disk until launch_free. launch_check does it if need be. */
bool launch_unpack(struct launch *launch, struct error *error);
/* Adds the readiness problems; with options, those of the inputs too. Once trusted it may block for
 * seconds, as it imports callables. True if there is no error; trust is not counted. */
bool launch_check(struct launch *launch, const struct launch_options *options);
/* After a good launch_check with the same options: starts the executor and returns once the run is
 * stored. Refuses with ERROR_UNTRUSTED, or ERROR_CONFLICT for `overlap: refuse`. */
bool launch_start(const struct launch *launch, const struct launch_options *options,
                  struct run_id *id, struct error *error);
