#include "json_index.h"

#include <string.h>
#include <uthash.h>

#include "json_cell.h"

/* Making a table costs about as much as a few walks. A container counts them in its valueint. */
enum { LONG_WALK = 64, WALKS_BEFORE_INDEX = 4 };

/* A list's members in order, or an object's by the hash of their keys. At most half full. */
struct json_index {
    bool is_keyed;
    size_t count, capacity;
    struct json *slots[];
};

static struct json_index *index_of(const struct json *container)
{
    return json_type(container) >= JSON_ARRAY ? (void *)cell_of(container)->valuestring : NULL;
}

/* Where the member with this key is, or would go. */
static struct json **index_slot(struct json_index *index, const char *key)
{
    unsigned hash;
    HASH_VALUE(key, strlen(key), hash);
    size_t place = hash % index->capacity;
    while (index->slots[place] && strcmp(json_key(index->slots[place]), key) != 0)
        place = (place + 1) % index->capacity;
    return &index->slots[place];
}

static void index_add(struct json_index *index, struct json *member)
{
    if (index->is_keyed)
        *index_slot(index, json_key(member)) = member;
    else
        index->slots[index->count] = member;
    index->count++;
}

static void container_note_walk(const struct json *container, size_t length)
{
    cJSON *cell = cell_of(container);
    if (length < LONG_WALK || ++cell->valueint < WALKS_BEFORE_INDEX)
        return;
    size_t capacity = 3 * (size_t)cJSON_GetArraySize(cell);
    struct json_index *index = memory_zeroed(1, sizeof *index + capacity * sizeof(struct json *));
    index->is_keyed = json_type(container) == JSON_OBJECT;
    index->capacity = capacity;
    JSON_EACH (member, container)
        index_add(index, member);
    cell->valuestring = (char *)index;
}

void json_index_extend(struct json *container, struct json *member)
{
    struct json_index *index = index_of(container);
    if (index && index->count >= index->capacity / 2)
        json_index_drop(container);
    else if (index)
        index_add(index, member);
}

void json_index_drop(struct json *container)
{
    cJSON *cell = cell_of(container);
    free(cell->valuestring);
    cell->valuestring = NULL;
    cell->valueint = 0;
}

struct json *json_get(const struct json *object, const char *key)
{
    if (json_type(object) != JSON_OBJECT || !key)
        return NULL;
    if (index_of(object))
        return *index_slot(index_of(object), key);
    size_t passed = 0;
    cJSON *member = cell_of(object)->child;
    for (; member && strcmp(member->string, key) != 0; member = member->next)
        passed++;
    container_note_walk(object, passed);
    return json_of(member);
}

struct json *json_at(const struct json *array, size_t index)
{
    const struct json_index *table = index_of(array);
    if (table && !table->is_keyed)
        return index < table->count ? table->slots[index] : NULL;
    size_t passed = 0;
    struct json *item = json_first(array);
    for (; item && passed < index; passed++)
        item = json_next(item);
    if (!table)
        container_note_walk(array, passed);
    return item;
}

size_t json_count(const struct json *container)
{
    if (index_of(container))
        return index_of(container)->count;
    size_t count = (size_t)cJSON_GetArraySize(cell_of(container));
    container_note_walk(container, count);
    return count;
}
