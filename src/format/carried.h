/* The paths of files within a bundle. */
#pragma once

#include "weir/base/error.h"

#define BUNDLE_FORMAT "weir-bundle/1"

/* Why a bundle may not hold a file at this path, or NULL if it may. */
const char *carried_path_fault(const char *path);
/* What follows folder in path, by their texts alone; "" if they are equal, NULL if it is outside.
 */
const char *path_below(const char *folder, const char *path);
/* An absolute path without ".", ".." or doubled slashes, by its text alone. The caller frees it. */
char *path_normalize(const char *path);
