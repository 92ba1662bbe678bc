/* cJSON keeps members in a linked list. A large container that is searched often also gets a table
 * of them, in one block behind its unused valuestring, so that cJSON frees it with the rest. */
#pragma once

#include "weir/base/json.h"

/* Call after a member was added at the end. */
void json_index_extend(struct json *container, struct json *member);
/* Call after any other change to which members there are. */
void json_index_drop(struct json *container);
