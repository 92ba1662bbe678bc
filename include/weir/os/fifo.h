/* Named pipes as signals between processes that know only a path. Nothing here blocks, and every
 * descriptor is for loop_watch with LOOP_READ. */
#pragma once

#include "weir/base/error.h"

enum knock { KNOCK_PLAIN = '!', KNOCK_BANG = '#' };

/* A door has one owner, whom others can wake and whose going they can see. Its descriptor is
 * readable from a knock until it is drained. */
int door_open(const char *path, struct error *error);
/* Whether any of the knocks was a bang. */
bool door_drain(int fd);
/* Both are false if the door has no owner. */
bool door_knock(const char *path, enum knock knock);
bool door_has_owner(const char *path);
/* A descriptor that becomes ready once the owner has closed the door or died; -1 if it has none. */
int door_watch_owner(const char *path);

/* A bell has any number of listeners. Each descriptor becomes ready at the next ring and stays so:
 * listen anew before closing it. Unlike inotify, this has no limit for each user, and closing takes
 * no milliseconds. */
int bell_listen(const char *path, struct error *error);
void bell_ring(const char *path);
