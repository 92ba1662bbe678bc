#include "secrets.h"

#include <string.h>
#include <unistd.h>

#include "weir/model/mentions.h"

static void names_note_secret(void *names, const struct mention *mention)
{
    if (mention->is_secret)
        map_put(names, mention->name, NULL);
}

static void secrets_add(struct json *secrets, const char *name, const char *value)
{
    char *label = text_copy(name);
    for (int number = 2; json_get(secrets, label); number++) {
        if (text_equal(json_get_text(secrets, label), value))
            break;
        free(label);
        label = text_format("%s/%d", name, number);
    }
    json_set_text(secrets, label, value);
    free(label);
}

struct json *secrets_find(struct environment *environment, const struct workflow *root,
                          const struct need_list *needs)
{
    struct map names = { 0 };
    mentions_walk(root, needs, names_note_secret, &names);
    struct json *secrets = json_new_object();
    for (size_t i = 0; i < root->all_count; i++) {
        const struct text_list *lines = environment_lines(environment, root->all[i]);
        /* Code can read any variable without naming it to weir, so the name's ending is enough. */
        VECTOR_EACH (line, lines) {
            char *name = environment_line_name(*line);
            if (variable_name_is_secret(name) || map_has(&names, name))
                secrets_add(secrets, name, *line + strlen(name) + 1);
            free(name);
        }
    }
    map_free(&names, NULL);
    return secrets;
}

struct mask secrets_mask(const struct json *secrets)
{
    struct mask mask = { 0 };
    JSON_EACH (secret, secrets)
        mask_add(&mask, json_key(secret), json_text(secret, ""));
    return mask;
}

struct mask secrets_mask_here(const struct workflow *root)
{
    struct arena arena = { 0 };
    struct need_list needs = { .arena = &arena };
    struct environment *environment = environment_new(root, (const char *const *)environ);
    workflow_needs(root, &needs);
    struct mask mask = secrets_mask(json_in_arena(&arena, secrets_find(environment, root, &needs)));
    environment_free(environment);
    VECTOR_FREE(&needs);
    arena_clear(&arena);
    return mask;
}

static struct payload *payload_masked(const struct mask *mask, enum mask_mode mode,
                                      struct payload *payload)
{
    struct buffer read = { 0 }, changed = { 0 };
    size_t size = payload_size(payload);
    /* Reading a file through payload_bytes would keep it in memory for good. */
    if (payload_path(payload)) {
        payload_write_head(&read, payload, size);
        size = read.size;
    }
    const char *bytes = payload_path(payload) ? read.bytes : payload_bytes(payload, NULL, NULL);
    struct payload *result = NULL;
    if (mask_touches(mask, mode, bytes, size)) {
        mask_apply(mask, mode, &changed, bytes, size);
        result = payload_from_bytes(changed.bytes, changed.size);
    }
    buffer_free(&read);
    buffer_free(&changed);
    return result ? result : payload_retain(payload);
}

/* Each result is the caller's, and each takes NULL. A payload in a file has been cut already. */
static struct payload *payload_cut(const struct mask *mask, struct payload *payload)
{
    if (!payload || !mask->count || payload_path(payload))
        return payload_retain(payload);
    return payload_masked(mask, MASK_CUT, payload);
}

struct payload *payload_restored(const struct mask *mask, struct payload *payload)
{
    if (!payload || !mask->count || payload_size(payload) > PAYLOAD_READ_LIMIT)
        return payload_retain(payload);
    return payload_masked(mask, MASK_RESTORE, payload);
}

struct record record_masked(const struct mask *mask, enum mask_mode mode,
                            const struct record *record)
{
    struct record copy = *record;
    copy.body =
        mode == MASK_CUT ? payload_cut(mask, record->body) : payload_restored(mask, record->body);
    copy.detail = record->detail ? json_new_object() : NULL;
    /* The detail's own keys and numbers stay, even if a secret happens to read the same. */
    JSON_EACH (member, record->detail) {
        bool is_own = json_type(member) == JSON_NUMBER && !text_equal(json_key(member), "data");
        json_add(copy.detail, json_key(member),
                 is_own ? json_copy(member) : mask_apply_json(mask, mode, member));
    }
    return copy;
}

struct journal_reading {
    const struct mask *mask;
    record_fn *each;
    void *context;
};

static bool journal_take_record(void *context, struct record *record)
{
    const struct journal_reading *reading = context;
    if (!reading->mask->count) {
        reading->each(reading->context, record);
        return true;
    }
    struct record restored = record_masked(reading->mask, MASK_RESTORE, record);
    reading->each(reading->context, &restored);
    record_clear(&restored);
    return true;
}

bool journal_read_restored(struct store *store, const struct mask *mask, record_fn *each,
                           void *context, struct error *error)
{
    return store_read_records(store, 0, journal_take_record,
                              &(struct journal_reading){ mask, each, context }, error);
}
