/* What the HTTP client asks about addresses, beyond the helpers in services/http.h. */
#pragma once

#include "weir/services/http.h"

/* The address with spaces, controls and non-ASCII bytes escaped, for the caller to free; NULL,
 * with error filled, unless it is a well-formed http or https address. */
char *url_prepare(const char *url, struct error *error);
