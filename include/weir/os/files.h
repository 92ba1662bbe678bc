/* Whole files, folders and paths. Errors name the path. A returned char * is the caller's to
 * free. Every descriptor is close-on-exec. */
#pragma once

#include <sys/types.h>

#include "weir/base/error.h"
#include "weir/base/hash.h"
#include "weir/base/text.h"

/* Appends the file to out. More than limit bytes is refused with ERROR_LIMIT, before reading
 * where the size is known. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error);
/* Creates or truncates, without syncing. */
bool file_write(const char *path, const void *bytes, size_t size, mode_t mode, struct error *error);
/* Replaces the file all at once and syncs it. An existing file keeps its mode, a symlink its
 * target, and a read-only file is refused. On failure the old file is untouched. */
bool file_replace(const char *path, const void *bytes, size_t size, mode_t mode,
                  struct error *error);

/* file_replace in steps, for contents that are written piece by piece to fd. A device or pipe is
 * written directly. Both commit and abandon end it; abandon also takes a zeroed or ended one. */
struct replacement {
    int fd;
    char *path, *draft_path;
};
bool replacement_begin(struct replacement *replacement, const char *path, mode_t mode,
                       struct error *error);
bool replacement_commit(struct replacement *replacement, struct error *error);
void replacement_abandon(struct replacement *replacement);

/* Hands take the file piece by piece. If take returns false, so does this, with error untouched. */
bool file_read_chunks(const char *path, bool (*take)(void *context, const char *bytes, size_t size),
                      void *context, struct error *error);
bool file_copy(const char *from, const char *to, mode_t mode, struct error *error);
/* Sets room aside past a file's end, where it can, which makes writing there quicker. What is not
 * used stays taken until the file is truncated. */
void fd_reserve(int fd, size_t size);
/* Has the system start writing the file out, without waiting, so that a later sync is short. */
void fd_begin_sync(int fd);
/* Syncs a file, or a folder's list of names. False leaves errno set. */
bool path_sync(const char *path);
bool file_hash(const char *path, struct hash *hash, struct error *error);
/* Whether the file has exactly these contents. */
bool file_holds(const char *path, const void *bytes, size_t size);
bool file_exists(const char *path);
/* As file_exists, but no pipe or device, which could keep a reader waiting for ever. */
bool file_is_regular(const char *path);
/* Writes everything, waiting if the descriptor is non-blocking. False leaves errno set. */
bool fd_write_all(int fd, const void *bytes, size_t size);

bool folder_exists(const char *path);
/* Makes the missing parents too. */
bool folder_make(const char *path, mode_t mode, struct error *error);
/* Adds the names in the folder, sorted. */
bool folder_list(const char *path, struct text_list *names, struct error *error);
/* Neither follows symlinks; both take a single file too. A missing path is removed already. */
bool tree_remove(const char *path, struct error *error);
bool tree_copy(const char *from, const char *to, struct error *error);

/* An absolute name wins over folder. */
char *path_join(const char *folder, const char *name);
/* "." for a bare name. */
char *path_folder(const char *path);
/* Points into path. */
const char *path_name(const char *path);
/* Absolute, with symlinks resolved as far as the path exists, dangling ones included. */
char *path_resolve(const char *path);
/* Whether path is folder or lies below it, once both are resolved. */
bool path_is_inside(const char *folder, const char *path);
/* Whether both name one file, once resolved; false for NULL. */
bool paths_match(const char *first, const char *second);
/* What follows folder in path, by their texts alone: "" if they are equal, NULL if outside. */
const char *path_below(const char *folder, const char *path);
/* An absolute path without ".", ".." or doubled slashes, by its text alone. */
char *path_normalize(const char *path);
/* The executable that name means, or NULL. search_path is a PATH value; a name with a slash, and
 * a relative entry, is taken from folder. Symlinks are kept, as a virtual environment needs. */
char *path_find_program(const char *name, const char *search_path, const char *folder);
