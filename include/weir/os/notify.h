/* Noticing that files change, without polling. */
#pragma once

#include "weir/base/error.h"
#include "weir/os/loop.h"

struct notify;

/* Calls changed from the loop after the file is written, replaced, created or removed; for a
 * folder, after that happens to anything directly in it. Several changes may merge. */
struct notify *notify_new(struct loop *loop, const char *path, void (*changed)(void *context),
                          void *context, struct error *error);
/* Takes NULL; may be called from changed. */
void notify_free(struct notify *notify);
