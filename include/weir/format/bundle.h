/* Bundles: a workflow and its files as one JSON text. workflow_load reads them. */
#pragma once

#include "weir/base/text.h"
#include "weir/model/kind.h"

/* Appends the bundle of a root that has no errors. False, with errors added, at a literal
 * credential, a secret's value or a limit; a warning names each file that was left out. */
bool bundle_write(struct buffer *out, const struct workflow *root, struct problems *problems);

/* Whether the file starts as bundle_write's output does. */
bool file_is_bundle(const char *path);

/* Adds, sorted, the files on disk that a bundle would hold, relative to root->folder. */
void bundle_list_files(const struct workflow *root, struct text_list *paths);
/* Adds, sorted, the files that one workflow's include globs match, relative to its folder. Never
 * a .env, nor anything that lies outside the folder. */
void include_list_files(const struct workflow *workflow, struct text_list *paths);

/* Call before checking readiness or running. If root carries files, writes them below folder,
 * which is made if need be and must not hold them yet, and moves the folder of root and of its
 * subgraphs there; home stays. Does nothing for any other workflow. May be called again. */
bool bundle_unpack(struct workflow *root, const char *folder, struct error *error);

/* Writes root as a native file at path, with the files it carries beside it; a workflow that is no
 * bundle takes its files along to another folder. Overwrites nothing, and on failure leaves nothing
 * behind. Adds the paths that it wrote to written. */
bool workflow_import(const struct workflow *root, const char *path, struct text_list *written,
                     struct error *error);
/* Whether a workflow that was loaded with these problems can be written out whole. A ChatDev
 * feature that weir cannot run is no obstacle: it is kept. Takes NULL. */
bool workflow_can_be_imported(const struct workflow *root, const struct problems *problems);
