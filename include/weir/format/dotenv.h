/* .env files: NAME=VALUE lines, with optional "export", quotes and comments. Nothing in a value is
 * expanded, and a line that is no assignment is skipped. */
#pragma once

#include "weir/base/json.h"

/* An object of texts, for the caller to free; the last of two equal names wins. */
struct json *dotenv_parse(const char *bytes, size_t size);
/* Reads folder/.env. A missing file gives an empty object, and an unreadable one NULL. */
struct json *dotenv_load(const char *folder, struct error *error);
