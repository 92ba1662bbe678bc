/* What the files of the store share. */
#pragma once

#include "database.h"
#include "weir/base/text.h"
#include "weir/store/store.h"

struct store {
    struct run_id id;
    int version; /* Stays as it was made, so that the weir that made it can still read it. */
    char *folder;
    char *bell_path, *door_path, *home_bell_path;
    struct database database;
    int write_lock_fd;
    int claim_fd, door_fd; /* -1 unless claimed. */
    bool was_claimed;
    bool has_news; /* The open transaction changes the list of runs or of prompts. */
    bool needs_sync;
    struct text_list unsynced_files; /* And folders, that the open transaction refers to. */
    struct log_writer *log;
};

/* Sets the two columns that hold a payload, which may be NULL: its bytes or the name of its file,
 * and its size. name is scratch that must outlive the statement. */
void store_bind_payload(struct store *store, struct payload *payload, struct buffer *name,
                        struct value columns[2]);
/* From those two columns, for payload_release. */
struct payload *store_column_payload(const struct store *store, sqlite3_stmt *query, int column);
/* The same pair for JSON, which may be NULL. Damaged JSON is the database's failure. */
struct value store_bind_json(const struct json *value, struct buffer *text);
struct json *store_column_json(struct store *store, sqlite3_stmt *query, int column);

/* Ends the lines that a finished task left open, so that readers need not look for their rest. */
void store_end_log_lines(struct store *store, int32_t visit, int32_t item);
void log_writer_free(struct log_writer *writer);

/* Tells the index that the run has an executor, so its header may change; or what the header is
 * now that its executor leaves. */
void index_forget(const char *run_id);
void index_remember(const struct run_header *header);

/* Keeps executors out of a run until the descriptor is closed. -1 if one does not leave soon. */
int claim_take_when_free(const char *run_folder);

/* Does nothing unless the prompt is open. */
void store_close_prompt(struct store *store, int32_t number, enum prompt_outcome outcome,
                        const char *who, int64_t time_ms);
