#include "memory_store.h"

#include <math.h>
#include <string.h>

#include "../tools/workspace.h"
#include "weir/base/recode.h"
#include "weir/os/clock.h"
#include "weir/os/files.h"

#define STORE_LIMIT (256 * MEGABYTE)
enum { CHUNK_CHARACTERS = 500, OVERLAP_CHARACTERS = 50, DEEPEST = 64 };

static void item_clear(struct memory_item *item)
{
    free(item->text);
    free(item->embedding);
    free(item->saved_form);
}

static void store_free(void *object)
{
    struct memory_store *store = object;
    VECTOR_EACH (item, &store->items)
        item_clear(item);
    VECTOR_FREE(&store->items);
    free(store->path);
    free(store);
}

static void *stores_create(struct loop *loop UNUSED)
{
    return NEW(struct map);
}

static void stores_destroy(void *stores)
{
    map_free(stores, store_free);
    free(stores);
}

static const struct shared_service stores_service = { stores_create, stores_destroy };

static void item_embed(struct memory_item *item, const struct json *embedding)
{
    if (!json_first(embedding) || item->embedding)
        return;
    item->embedding = NEW_ARRAY(double, json_count(embedding));
    JSON_EACH (number, embedding)
        item->embedding[item->dimensions++] = json_double(number, 0);
    free(item->saved_form);
    item->saved_form = NULL;
}

void memory_store_embed(struct memory_store *store, size_t index, const char *text,
                        const struct json *embedding)
{
    if (index < store->items.count && text_equal(store->items.items[index].text, text))
        item_embed(&store->items.items[index], embedding);
}

void memory_store_add(struct memory_store *store, const char *text, size_t most_items)
{
    VECTOR_PUSH(&store->items,
                (struct memory_item){ .id = hash_bytes(text, strlen(text)),
                                      .text = text_copy(text),
                                      .time_seconds = (double)clock_wall_ms() / 1000 });
    while (store->items.count > most_items) {
        item_clear(&store->items.items[0]);
        VECTOR_REMOVE(&store->items, 0);
    }
}

double memory_item_similarity(const struct memory_item *item, const struct json *embedding)
{
    if (json_count(embedding) != item->dimensions)
        return 0;
    double product = 0, own_square = 0, other_square = 0;
    const double *own = item->embedding;
    JSON_EACH (number, embedding) {
        double other = json_double(number, 0);
        product += *own * other;
        own_square += *own * *own;
        other_square += other * other;
        own++;
    }
    double similarity = product / sqrt(own_square * other_square);
    return isfinite(similarity) ? similarity : 0;
}

static char *item_print(const struct memory_item *item)
{
    struct json *object = json_new_object();
    json_set_text(object, "id", item->id.hex);
    json_set_text(object, "content_summary", item->text);
    json_set(object, "metadata", json_new_object());
    json_set(object, "timestamp", json_new_double(item->time_seconds));
    struct json *embedding =
        json_set(object, "embedding", item->embedding ? json_new_array() : NULL);
    for (size_t i = 0; i < item->dimensions; i++)
        json_append(embedding, json_new_double(item->embedding[i]));
    char *text = json_print(object, JSON_SPACED);
    json_free(object);
    return text;
}

bool memory_store_save(struct memory_store *store, struct error *error)
{
    struct buffer out = { 0 };
    buffer_add_byte(&out, '[');
    VECTOR_EACH (item, &store->items) {
        if (!item->saved_form)
            item->saved_form = item_print(item);
        buffer_format(&out, "%s\n  %s", item == store->items.items ? "" : ",", item->saved_form);
    }
    buffer_add_text(&out, "\n]\n");
    char *folder = path_folder(store->path);
    bool is_saved = folder_make(folder, 0777, error) &&
                    file_replace(store->path, out.bytes, out.size, 0600, error);
    free(folder);
    buffer_free(&out);
    return is_saved;
}

static bool store_take_items(struct memory_store *store, const struct json *list)
{
    JSON_EACH (saved, list) {
        if (!json_get_text(saved, "content_summary"))
            return false;
        memory_store_add(store, json_get_text(saved, "content_summary"), SIZE_MAX);
        struct memory_item *item = &store->items.items[store->items.count - 1];
        item->time_seconds = json_double(json_get(saved, "timestamp"), 0);
        item_embed(item, json_get(saved, "embedding"));
        item->saved_form = json_print(saved, JSON_SPACED);
    }
    return json_type(list) == JSON_ARRAY;
}

static bool store_load(struct memory_store *store, struct error *error)
{
    struct buffer bytes = { 0 };
    bool is_loaded =
        !file_exists(store->path) || file_read(store->path, STORE_LIMIT, &bytes, error);
    if (is_loaded && !text_is_blank(buffer_text(&bytes))) {
        struct json *list = json_parse_reply(bytes.bytes, bytes.size, NULL);
        is_loaded = store_take_items(store, list) ||
                    error_set(error, ERROR_INVALID,
                              "%s is not a list of memories, so it is left alone", store->path);
        json_free(list);
    }
    buffer_free(&bytes);
    return is_loaded;
}

struct indexing {
    struct memory_store *store;
    const struct mask *mask;
    const struct json *source;
    struct error *error;
};

static void store_add_chunks(struct memory_store *store, const char *text, size_t size)
{
    while (size) {
        size_t taken = utf8_prefix_size(text, size, CHUNK_CHARACTERS);
        size_t step = taken == size
                          ? size
                          : utf8_prefix_size(text, size, CHUNK_CHARACTERS - OVERLAP_CHARACTERS);
        char *raw = text_copy_bytes(text, taken), *chunk = text_trimmed(raw);
        if (*chunk)
            memory_store_add(store, chunk, SIZE_MAX);
        free(chunk);
        free(raw);
        text += step;
        size -= step;
    }
}

static bool indexing_read(struct indexing *indexing, const char *path)
{
    struct buffer bytes = { 0 }, text = { 0 };
    bool is_read =
        file_read(path, TOOL_FILE_LIMIT, &bytes, indexing->error) &&
        buffer_recode(&bytes, json_get_text(indexing->source, "encoding"), NULL, indexing->error);
    size_t mark_size = utf8_bom_size(buffer_text(&bytes), bytes.size);
    if (is_read && strlen(buffer_text(&bytes)) == bytes.size)
        utf8_repair(&text, buffer_text(&bytes) + mark_size, bytes.size - mark_size);
    char *hidden = text_masked(indexing->mask, MASK_HIDE, buffer_text(&text));
    char *unix_text = text_replaced(hidden, "\r\n", "\n");
    free(hidden);
    store_add_chunks(indexing->store, unix_text, strlen(unix_text));
    free(unix_text);
    buffer_free(&text);
    buffer_free(&bytes);
    return is_read;
}

static bool indexing_visit(struct walk *walk, const char *path, const struct stat *facts,
                           int depth UNUSED)
{
    struct indexing *indexing = walk->context;
    const struct json *endings = json_get(indexing->source, "file_types");
    bool is_wanted = !json_first(endings);
    JSON_EACH (ending, endings)
        is_wanted |= text_ends_with(path, json_text(ending, ""));
    char *resolved = path_resolve(path);
    is_wanted &= S_ISREG(facts->st_mode) && !text_equal(resolved, indexing->store->path);
    free(resolved);
    return !is_wanted || indexing_read(indexing, path);
}

static bool store_read_source(struct memory_store *store, const struct task *task,
                              const struct json *source, struct error *error)
{
    char *path = path_join(task->folder, json_get_text(source, "path"));
    struct indexing indexing = { store, task->mask, source, error };
    struct walk walk = { json_boolean(json_get(source, "recursive"), true) ? DEEPEST : 1, false,
                         indexing_visit, &indexing };
    bool is_read =
        folder_exists(path) ? workspace_walk(&walk, path, 1) : indexing_read(&indexing, path);
    free(path);
    return is_read;
}

/* Replaces the saved items by the chunks that the sources hold now; a chunk that has not changed
 * keeps its embedding. */
static bool store_index(struct memory_store *store, const struct task *task,
                        const struct json *sources, struct error *error)
{
    struct memory_store *saved = NEW(struct memory_store);
    struct map by_id = { 0 };
    saved->items = store->items;
    store->items = (__typeof__(store->items)){ 0 };
    VECTOR_EACH (item, &saved->items)
        map_put(&by_id, item->id.hex, item);
    bool is_read = true;
    JSON_EACH (source, sources)
        is_read = is_read && store_read_source(store, task, source, error);
    VECTOR_EACH (item, &store->items) {
        struct memory_item *earlier = map_remove(&by_id, item->id.hex), fresh = *item;
        if (earlier) {
            *item = *earlier;
            *earlier = fresh;
        }
    }
    map_free(&by_id, NULL);
    store_free(saved);
    return is_read;
}

/* A store without a path of its own lies in the workspace, so that a resumed run still has it. */
static char *store_path(struct task *task, const struct json *entry, struct error *error)
{
    const char *given = memory_entry_path(entry), *name = json_get_text(entry, "name");
    const char *folder = given ? task->folder : task->host->workspace(task, error);
    if (!folder)
        return NULL;
    char *own = text_format(".memory/%.16s.json", hash_bytes(name, strlen(name)).hex);
    char *path = path_join(folder, given ? given : own), *resolved = path_resolve(path);
    free(path);
    free(own);
    return resolved;
}

const char *memory_entry_path(const struct json *entry)
{
    const char *path = json_text(json_get_path(entry, "config.memory_path"), NULL);
    return text_is_blank(path) || text_equal(path, "auto") ? NULL : path;
}

struct memory_store *memory_store_open(struct task *task, const struct json *entry,
                                       struct error *error)
{
    struct map *stores = task->host->service(task, &stores_service);
    char *path = store_path(task, entry, error);
    struct memory_store *store = path ? map_get(stores, path) : NULL;
    if (store || !path) {
        free(path);
        return store;
    }
    store = NEW(struct memory_store);
    store->path = path;
    bool is_index = text_equal(json_get_text(entry, "type"), "file");
    if (!store_load(store, error) ||
        (is_index &&
         !store_index(store, task, json_get_path(entry, "config.file_sources"), error))) {
        store_free(store);
        return NULL;
    }
    map_put(stores, path, store);
    return store;
}
