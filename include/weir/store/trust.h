/* What the user has trusted, kept in the home folder. A key says what: "path:" and a real path, or
 * "content:" and a hash. */
#pragma once

#include "weir/base/error.h"

bool trust_is_granted(const char *key);
bool trust_grant(const char *key, struct error *error);
bool trust_revoke(const char *key, struct error *error);
