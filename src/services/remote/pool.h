/* Errands for the cluster, and the jobs that serve them. Errands with the same settings wait in one
 * line, and go to whichever job of that pool is free first. */
#pragma once

#include "weir/services/launcher.h"
#include "wire.h"

struct errand;

struct errand_options {
    const struct placement *placement;
    struct frame request; /* Taken over. */
    /* Never within an errand_ call. The errand is freed after a frame that ends it. */
    void (*on_frame)(void *context, const struct frame *frame);
    void *context;
};

/* NULL if the settings are wrong. */
struct errand *errand_start(struct errand_options options, struct error *error);
/* Takes the frame over; it is kept while the errand waits. */
void errand_send(struct errand *errand, struct frame *frame);
/* A frame that ends it follows. */
void errand_cancel(struct errand *errand);
/* The same, but nothing is called back. */
void errand_abandon(struct errand *errand);
/* Whether its job is too near its time limit for more work. */
bool errand_is_stale(const struct errand *errand);

/* The NAME=VALUE lines that every job starts with. */
const struct text_list *launcher_job_env(const struct launcher *launcher);
