#include "index.h"

static void index_free(void *index)
{
    index_clear(index);
    free(index);
}

void index_clear(struct index *index)
{
    map_free(&index->members, index_free);
}

static struct index *index_add(struct index *index, struct json *member)
{
    struct index *inner = NEW(struct index);
    inner->value = member;
    map_put(&index->members, json_key(member), inner);
    return inner;
}

static struct index *index_step(struct index *index, const char *key)
{
    if (!map_count(&index->members) && json_type(index->value) == JSON_OBJECT) {
        JSON_EACH (member, index->value)
            index_add(index, member);
    }
    return map_get(&index->members, key);
}

const struct json *index_get(struct index *root, const struct json *path)
{
    struct index *index = root;
    for (const struct json *step = json_first(path); step && index; step = json_next(step))
        index = index_step(index, json_text(step, ""));
    return index ? index->value : NULL;
}

void index_set(struct index *root, const struct json *path, const struct json *value)
{
    struct index *index = root;
    JSON_EACH (step, path) {
        if (json_type(index->value) != JSON_OBJECT)
            json_replace(index->value, json_new_object());
        struct index *inner = index_step(index, json_text(step, ""));
        index = inner ? inner : index_add(index, json_add(index->value, json_text(step, ""), NULL));
    }
    index_clear(index);
    json_replace(index->value, json_copy(value));
}
