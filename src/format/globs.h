/* Which files below a folder may travel with a workflow. Folders here are absolute and resolved. */
#pragma once

#include "weir/base/text.h"

/* A regular file that lies below folder, and is no .env, even after following links. */
bool file_can_be_carried(const char *folder, const char *relative);
/* Adds the matches that can be carried, relative to folder. A folder stands for its files, less
 * the hidden ones and Python's caches. Linked folders are not entered. */
void glob_list_files(const char *folder, const char *pattern, struct text_list *paths);
