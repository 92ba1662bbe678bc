/* The files that tools may touch: those in the run's workspace, with attachments/ read-only.
 * What these return lies in the call's arena; NULL or false means that call->error is filled. */
#pragma once

#include <sys/stat.h>

#include "tool.h"

enum path_use {
    PATH_READ,
    PATH_WRITE,
    PATH_REMOVE, /* The entry itself, so a symlink is not followed. */
};

/* The absolute path, with no symlink left in it but PATH_REMOVE's last name. */
const char *workspace_path(struct tool_call *call, const char *name, enum path_use use);
/* How the model should name a path that workspace_path gave. */
const char *workspace_name(const struct tool_call *call, const char *path);

/* Reads a regular file as UTF-8; encoding may be NULL. */
const char *workspace_read(struct tool_call *call, const char *path, const char *encoding);
/* Replaces the file, and makes the folders above it. */
bool workspace_write(struct tool_call *call, const char *path, const char *text,
                     const char *encoding);

struct walk {
    int max_depth; /* 1 is the folder's own entries. */
    bool includes_hidden;
    /* Returning false ends the walk. */
    bool (*visit)(struct walk *walk, const char *path, const struct stat *facts, int depth);
    void *context;
};
/* In order of name, never through a symlink. False if visit ended it. */
bool workspace_walk(struct walk *walk, const char *folder, int depth);

/* Adds each line, with its ending. */
void lines_split(struct text_list *lines, const char *text);

#define PATH_PARAMETER REQUIRED("path", FIELD_NAME, "A path in the workspace.")
#define ENCODING_PARAMETER OPTIONAL("encoding", FIELD_NAME, "utf-8", "The file's encoding.")
