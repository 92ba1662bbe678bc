/* What the user has trusted, kept in the home folder, by the identity of a root workflow. */
#pragma once

#include "weir/base/error.h"

bool trust_is_granted(const char *identity);
bool trust_grant(const char *identity, struct error *error);
bool trust_revoke(const char *identity, struct error *error);
