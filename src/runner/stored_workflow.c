#include "stored_workflow.h"

#include <string.h>

#include "weir/format/load.h"
#include "weir/nodes/registry.h"

static struct json *text_cut(void *mask, const struct json *text)
{
    return mask_apply_json(mask, MASK_CUT, text);
}

static struct workflow *text_load(const char *text, struct error *error)
{
    return snapshot_load(text, strlen(text), &node_registry, error);
}

/* For the caller to free; NULL if the mask changes nothing. */
static char *snapshot_cut(const struct buffer *snapshot, const struct mask *mask)
{
    if (!mask_touches(mask, MASK_CUT, snapshot->bytes, snapshot->size))
        return NULL;
    struct json *clear = json_parse_stored(snapshot->bytes, snapshot->size, NULL);
    /* Keys and numbers stay: they may be weir's own. */
    struct json *cut = json_copy_changing_texts(clear, text_cut, (void *)mask);
    char *text = json_print(cut, JSON_COMPACT);
    json_free(cut);
    json_free(clear);
    return text;
}

/* A value that is one of the file's keywords, as with API_KEY=ollama, cannot be cut without
 * spoiling the workflow, and gives nothing away there. */
static bool snapshot_can_lose(const struct buffer *snapshot, const struct json *secret)
{
    struct mask mask = { 0 };
    mask_add(&mask, json_key(secret), json_text(secret, ""));
    char *cut = snapshot_cut(snapshot, &mask);
    struct workflow *loaded = cut ? text_load(cut, NULL) : NULL;
    bool can_lose = loaded != NULL;
    workflow_free(loaded);
    free(cut);
    mask_free(&mask);
    return can_lose;
}

void stored_workflow_put(struct store *store, const struct workflow *workflow,
                         const struct json *secrets)
{
    struct buffer snapshot = { 0 };
    /* The state may be large, and the run's first record holds it. Only a rerun needs the
     * workflow's own, and reads the file again if there is one. */
    if (workflow->path)
        snapshot_write_without_state(&snapshot, workflow);
    else
        snapshot_write(&snapshot, workflow);
    struct mask mask = { 0 };
    JSON_EACH (secret, secrets)
        if (snapshot_can_lose(&snapshot, secret))
            mask_add(&mask, json_key(secret), json_text(secret, ""));
    char *cut = snapshot_cut(&snapshot, &mask);
    struct json *text = json_new_text(cut ? cut : snapshot.bytes);
    store_put(store, WORKFLOW_DOCUMENT, text);
    json_free(text);
    free(cut);
    mask_free(&mask);
    buffer_free(&snapshot);
}

struct workflow *stored_workflow_load(const struct json *document, struct error *error)
{
    return document ? text_load(json_text(document, ""), error) : NULL;
}

struct workflow *stored_workflow_load_restored(const struct json *document, const struct mask *mask,
                                               struct error *error)
{
    const char *text = json_text(document, "");
    struct json *cut = json_parse_stored(text, strlen(text), error);
    struct json *clear = mask_apply_json(mask, MASK_RESTORE, cut);
    char *printed = json_print(clear, JSON_COMPACT);
    struct workflow *workflow = text_load(printed, error);
    free(printed);
    json_free(clear);
    json_free(cut);
    return workflow;
}
