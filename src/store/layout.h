/* The names of the store's files. */
#pragma once

/* In a run's folder, whose own lock orders the writers. */
#define DATABASE_FILE "run.db"
#define LOG_FILE "log"
#define LINKED_LOG_PREFIX "log."
#define PAYLOAD_FOLDER "payloads"
#define CLAIM_FILE "executor.lock"
#define DOOR_FILE "executor.fifo"

/* In a run's folder, and in the home. */
#define BELL_FILE "changes.fifo"

/* In the home, where the lock of the runs folder guards it. */
#define INDEX_FILE "index"
