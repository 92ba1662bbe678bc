/* One run on disk: its header, named documents and the journal of records.
 *
 * Any number of processes may read and make requests. The one that holds the claim is the executor,
 * and it alone appends. A write opens a transaction if none is open; store_commit ends it, and
 * reports the first failure of any write in it, so writes return nothing. Other writers wait while
 * a transaction is open. The store keeps what it is given: cut secrets out first.
 *
 * SQLite's bookkeeping does not survive fork: a child that uses a store which its parent has open
 * must exec first. Any other child must close the descriptors that it inherits. */
#pragma once

#include "weir/base/arena.h"
#include "weir/model/records.h"
#include "weir/store/home.h"

struct store;

struct run_header {
    struct run_id id;
    const char *name;   /* The workflow's. */
    const char *path;   /* The real path of its file, or NULL. */
    const char *folder; /* The workflow's. */
    const char *user;   /* Who started it. */
    int64_t started_ms;
    bool is_try; /* Of one node alone. */
    /* Those of the last RECORD_RUN_STATUS; before the first, RUN_RUNNING at started_ms. */
    enum run_status status;
    int64_t status_ms;
    bool has_open_prompts;
};

/* Creates the run in the folder that home_reserve_run made. It comes back claimed, with a
 * transaction open, and exists for others from the first commit. Call it in the executor. */
struct store *store_create(const struct run_header *header, struct error *error);
/* ERROR_NOT_FOUND for no such run, ERROR_UNSUPPORTED for a store of a newer weir. */
struct store *store_open(const char *run_id, struct error *error);
/* Takes NULL. Drops an open transaction, syncs, and gives up the claim. */
void store_close(struct store *store);

const char *store_run_id(const struct store *store);
/* The run's folder, absolute. Beside the store's own files, the runner may keep any there. */
const char *store_folder(const struct store *store);
bool store_read_header(struct store *store, struct arena *arena, struct run_header *header,
                       struct error *error);

/* Makes this process the executor. ERROR_CONFLICT if there is one. Once it returns, the wake
 * descriptor is open, so a request is either in the store already or will wake it. */
bool store_claim(struct store *store, struct error *error);
/* Syncs and gives up the claim. Look for requests afterwards, and claim again if there are any. */
void store_release(struct store *store);
/* Whether any process holds the claim. It disturbs nobody. */
bool store_has_executor(const struct store *store);
/* Calls tidy only if there is no executor, and keeps any from starting meanwhile. If the run
 * was left running, the index then lists it as interrupted. */
void store_tidy_abandoned(struct store *store, void (*tidy)(const struct store *store));
/* While claimed: becomes readable after store_wake, until store_drain_wake. */
int store_wake_fd(const struct store *store);
/* Whether it was by store_halt. */
bool store_drain_wake(struct store *store);
/* False if there is no executor to wake. */
bool store_wake(const struct store *store);
/* The same, and asks the executor to give up at once, for when no request can be stored. */
bool store_halt(const struct store *store);

/* Opens a transaction now, so that no request can arrive until the commit. */
void store_begin(struct store *store);
/* Makes the writes visible and safe from the death of any process, and tells the watchers.
 * On failure they are all dropped. With no transaction open it does nothing. */
bool store_commit(struct store *store, struct error *error);
/* Makes every commit so far safe from power loss. With nothing to sync it does nothing. */
bool store_sync(struct store *store, struct error *error);

/* Documents are JSON values by name, such as the workflow and the inputs. */
void store_put(struct store *store, const char *name, const struct json *value);
/* For the caller to free. NULL if there is none, or with error filled. */
struct json *store_get(struct store *store, const char *name, struct error *error);

/* Borrows the record and returns its sequence. A large body goes to a file. A body that is a file
 * from store_new_file is only referred to; any other file is linked or copied in. */
int64_t store_append(struct store *store, const struct record *record);
/* Calls visit, which returns false to stop, for each record after the given sequence. The record is
 * borrowed, but visit may retain its body, or take its detail by setting it to NULL. */
bool store_read_records(struct store *store, int64_t after_sequence,
                        bool (*visit)(void *context, struct record *record), void *context,
                        struct error *error);

#define RECORD_BIT(type) ((uint64_t)1 << (type))

struct record_query {
    int64_t first, last;                      /* Sequences; a last of 0 means to the end. */
    int32_t visit;                            /* 0: any. */
    uint64_t without_bodies, without_details; /* The types that come without, as RECORD_BIT. */
};

/* As store_read_records, for readers who need less. */
bool store_query_records(struct store *store, const struct record_query *wanted,
                         bool (*visit)(void *context, struct record *record), void *context,
                         struct error *error);

/* A new empty file in the run's folder, open for writing, for output too large for memory. The
 * caller closes it and frees *path. -1 on failure. */
int store_new_file(struct store *store, char **path, struct error *error);
