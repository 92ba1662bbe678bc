#include <string.h>

#include "json_cell.h"
#include "json_index.h"
#include "weir/base/text.h"

static struct json *json_created(cJSON *cell)
{
    return json_of(memory_require(cell));
}

struct json *json_new_null(void)
{
    return json_created(cJSON_CreateNull());
}

struct json *json_new_boolean(bool value)
{
    return json_created(cJSON_CreateBool(value));
}

struct json *json_new_text(const char *text)
{
    return text ? json_new_bytes(text, strlen(text)) : json_new_null();
}

static char *copy_repaired(const char *bytes, size_t size)
{
    if (utf8_valid_size(bytes, size) == size)
        return text_copy_bytes(bytes, size);
    struct buffer text = { 0 };
    utf8_repair(&text, bytes, size);
    return buffer_take(&text);
}

struct json *json_new_bytes(const char *bytes, size_t size)
{
    struct json *value = json_new_null();
    cell_of(value)->type = cJSON_String;
    cell_of(value)->valuestring = copy_repaired(bytes, size);
    return value;
}

struct json *json_new_array(void)
{
    return json_created(cJSON_CreateArray());
}

struct json *json_new_object(void)
{
    return json_created(cJSON_CreateObject());
}

/* cJSON_Duplicate would take a container's index for a text. */
struct json *json_copy(const struct json *value)
{
    if (!json_first(value))
        return value ? json_created(cJSON_Duplicate(cell_of(value), false)) : NULL;
    struct json *copy = json_type(value) == JSON_ARRAY ? json_new_array() : json_new_object();
    cell_of(copy)->string = text_copy(json_key(value));
    JSON_EACH (member, value)
        cJSON_AddItemToArray(cell_of(copy), cell_of(json_copy(member)));
    return copy;
}

struct json *json_copy_changing_texts(const struct json *value,
                                      struct json *(*change)(void *context,
                                                             const struct json *text),
                                      void *context)
{
    if (!json_first(value))
        return json_type(value) == JSON_TEXT ? change(context, value) : json_copy(value);
    bool is_array = json_type(value) == JSON_ARRAY;
    struct json *copy = is_array ? json_new_array() : json_new_object();
    JSON_EACH (member, value) {
        struct json *changed = json_copy_changing_texts(member, change, context);
        if (is_array)
            json_append(copy, changed);
        else
            json_add(copy, json_key(member), changed);
    }
    return copy;
}

void json_free(struct json *value)
{
    cJSON_Delete(cell_of(value));
}

static void json_release(void *value)
{
    json_free(value);
}

struct json *json_in_arena(struct arena *arena, struct json *value)
{
    return value ? arena_adopt(arena, value, json_release) : NULL;
}

enum json_type json_type(const struct json *value)
{
    switch (value ? cell_of(value)->type & 0xFF : cJSON_Invalid) {
    case cJSON_NULL:
        return JSON_NULL;
    case cJSON_True:
    case cJSON_False:
        return JSON_BOOLEAN;
    case cJSON_Raw:
        return JSON_NUMBER;
    case cJSON_String:
        return JSON_TEXT;
    case cJSON_Array:
        return JSON_ARRAY;
    case cJSON_Object:
        return JSON_OBJECT;
    default:
        return JSON_ABSENT;
    }
}

const char *json_type_name(const struct json *value)
{
    static const char *const names[] = {
        [JSON_ABSENT] = "nothing",   [JSON_NULL] = "null", [JSON_BOOLEAN] = "a boolean",
        [JSON_NUMBER] = "a number",  [JSON_TEXT] = "text", [JSON_ARRAY] = "a list",
        [JSON_OBJECT] = "an object",
    };
    return names[json_type(value)];
}

bool json_boolean(const struct json *value, bool fallback)
{
    return json_type(value) == JSON_BOOLEAN ? cJSON_IsTrue(cell_of(value)) : fallback;
}

const char *json_text(const struct json *value, const char *fallback)
{
    return json_type(value) == JSON_TEXT ? cell_of(value)->valuestring : fallback;
}

/* Members are usually in the same order, and need no search. */
static bool members_equal(const struct json *a, const struct json *b)
{
    const struct json *right = json_first(b);
    JSON_EACH (left, a) {
        if (!text_equal(json_key(left), json_key(right)))
            right = json_get(b, json_key(left));
        if (!json_equal(left, right))
            return false;
        right = json_next(right);
    }
    return true;
}

static bool items_equal(const struct json *a, const struct json *b)
{
    const struct json *left = json_first(a), *right = json_first(b);
    for (; left && json_equal(left, right); left = json_next(left))
        right = json_next(right);
    return !left && !right;
}

bool json_equal(const struct json *a, const struct json *b)
{
    if (json_type(a) != json_type(b))
        return false;
    switch (json_type(a)) {
    case JSON_BOOLEAN:
        return json_boolean(a, false) == json_boolean(b, false);
    case JSON_NUMBER:
        return json_compare_numbers(a, b) == 0;
    case JSON_TEXT:
        return strcmp(json_text(a, ""), json_text(b, "")) == 0;
    case JSON_ARRAY:
        return items_equal(a, b);
    case JSON_OBJECT:
        return json_count(a) == json_count(b) && members_equal(a, b);
    default:
        return true;
    }
}

struct json *json_get_path(const struct json *value, const char *path)
{
    struct text_list keys = { 0 };
    text_list_split(&keys, path, '.');
    VECTOR_EACH (key, &keys) {
        int64_t index;
        if (json_type(value) == JSON_ARRAY && text_to_integer(*key, &index))
            value = json_at(value, (size_t)index);
        else
            value = json_get(value, *key);
    }
    text_list_free(&keys);
    return json_of(cell_of(value));
}

struct json *json_first(const struct json *container)
{
    return container ? json_of(cell_of(container)->child) : NULL;
}

struct json *json_next(const struct json *member)
{
    return member ? json_of(cell_of(member)->next) : NULL;
}

const char *json_key(const struct json *member)
{
    return member ? cell_of(member)->string : NULL;
}

const char *json_get_text(const struct json *object, const char *key)
{
    return json_text(json_get(object, key), NULL);
}

bool json_has_text(const struct json *array, const char *text)
{
    JSON_EACH (item, array)
        if (json_type(item) == JSON_TEXT && text_equal(json_text(item, NULL), text))
            return true;
    return false;
}

void json_list_texts(struct text_list *texts, const struct json *array)
{
    JSON_EACH (item, array)
        text_list_add(texts, json_text(item, ""));
}

/* The key may be the value's own, so the old one is freed last. */
static struct json *json_keyed(struct json *value, const char *key)
{
    cJSON *cell = cell_of(value ? value : json_new_null());
    char *valid_key = key ? copy_repaired(key, strlen(key)) : NULL;
    free(cell->string);
    cell->string = valid_key;
    return json_of(cell);
}

struct json *json_add(struct json *object, const char *key, struct json *value)
{
    value = json_keyed(value, key);
    cJSON_AddItemToArray(cell_of(object), cell_of(value));
    json_index_extend(object, value);
    return value;
}

struct json *json_append(struct json *array, struct json *value)
{
    return json_add(array, NULL, value);
}

struct json *json_replace(struct json *member, struct json *value)
{
    cJSON *place = cell_of(member), *spare = cell_of(value ? value : json_new_null());
    cJSON old = *place;
    place->type = spare->type;
    place->child = spare->child;
    place->valuestring = spare->valuestring;
    place->valueint = 0;
    spare->type = old.type;
    spare->child = old.child;
    spare->valuestring = old.valuestring;
    cJSON_Delete(spare);
    return member;
}

struct json *json_set(struct json *object, const char *key, struct json *value)
{
    struct json *earlier = json_get(object, key);
    return earlier ? json_replace(earlier, value) : json_add(object, key, value);
}

void json_set_text(struct json *object, const char *key, const char *text)
{
    json_set(object, key, json_new_text(text));
}

void json_set_integer(struct json *object, const char *key, int64_t value)
{
    json_set(object, key, json_new_integer(value));
}

void json_set_boolean(struct json *object, const char *key, bool value)
{
    json_set(object, key, json_new_boolean(value));
}

struct json *json_detach(struct json *container, struct json *member)
{
    if (container && member)
        json_index_drop(container);
    return json_of(cJSON_DetachItemViaPointer(cell_of(container), cell_of(member)));
}

void json_remove(struct json *object, const char *key)
{
    json_free(json_detach(object, json_get(object, key)));
}
