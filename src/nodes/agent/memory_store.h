/* What a memory holds, kept for the run's agents to share, and saved as a JSON list. */
#pragma once

#include "weir/base/hash.h"
#include "weir/model/task.h"

struct memory_item {
    struct hash id; /* Of the text. */
    char *text;
    double time_seconds;
    double *embedding; /* NULL until it has been asked for. */
    size_t dimensions;
    char *saved_form; /* Kept, so that saving does not print every embedding again. */
};

struct memory_store {
    char *path;
    VECTOR(struct memory_item) items; /* Oldest first. */
};

/* The file that an entry of "memories" names for its store, or NULL. */
const char *memory_entry_path(const struct json *entry);
/* The store that an entry of "memories" names, read from disk on first use. NULL on failure. */
struct memory_store *memory_store_open(struct task *task, const struct json *entry,
                                       struct error *error);
/* Drops the oldest items beyond most_items. */
void memory_store_add(struct memory_store *store, const char *text, size_t most_items);
/* Gives the embedding, a list of numbers, to the item at index, if that still has this text. */
void memory_store_embed(struct memory_store *store, size_t index, const char *text,
                        const struct json *embedding);
bool memory_store_save(struct memory_store *store, struct error *error);

/* Cosine similarity; 0 if either is missing or they differ in size. */
double memory_item_similarity(const struct memory_item *item, const struct json *embedding);
