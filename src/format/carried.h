/* The paths of files within a bundle. */
#pragma once

#include "weir/base/error.h"

#define BUNDLE_FORMAT "weir-bundle/1"

/* Why a bundle may not hold a file at this path, or NULL if it may. */
const char *carried_path_fault(const char *path);
