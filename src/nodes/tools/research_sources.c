/* The tools that keep a researcher's findings in the workspace, by address. */
#include <string.h>

#include "weir/os/files.h"
#include "workspace.h"

#define SOURCES_FILE "deep_research/search_results.json"

/* In the call's arena; NULL on failure. */
static struct json *sources_load(struct tool_call *call)
{
    const char *path = workspace_path(call, SOURCES_FILE, PATH_READ);
    const char *text = !path ? NULL : file_exists(path) ? workspace_read(call, path, NULL) : "{}";
    struct json *sources =
        text ? json_in_arena(&call->arena, json_parse(text, strlen(text), NULL)) : NULL;
    if (json_type(sources) == JSON_OBJECT)
        return sources;
    error_set(&call->error, ERROR_INVALID, SOURCES_FILE " is not a JSON object");
    return NULL;
}

static struct json *sources_save(struct tool_call *call, const struct json *sources)
{
    const char *path = workspace_path(call, SOURCES_FILE, PATH_WRITE);
    const char *text = arena_adopt(&call->arena, json_print(sources, JSON_INDENTED), free);
    return path && workspace_write(call, path, text, NULL) ? json_new_text("Saved.") : NULL;
}

static struct json *sources_find(struct tool_call *call, const struct json *sources)
{
    struct json *source = json_get(sources, argument_text(call, "url"));
    if (json_type(source) == JSON_OBJECT)
        return source;
    error_set(&call->error, ERROR_NOT_FOUND, "nothing is saved for %s", argument_text(call, "url"));
    return NULL;
}

static struct json *search_save_result(struct tool_call *call)
{
    struct json *sources = sources_load(call);
    if (!sources)
        return NULL;
    const char *url = argument_text(call, "url");
    struct json *source = json_copy(call->arguments);
    const struct json *keys = json_get(json_get(sources, url), "highlight_keys");
    json_remove(source, "url");
    json_set(source, "highlight_keys", keys ? json_copy(keys) : json_new_array());
    json_set(sources, url, source);
    return sources_save(call, sources);
}

static struct json *search_load_all(struct tool_call *call)
{
    struct json *sources = sources_load(call);
    JSON_EACH (source, sources)
        json_remove(source, "detail");
    return json_copy(sources);
}

static struct json *search_load_by_url(struct tool_call *call)
{
    return json_copy(sources_find(call, sources_load(call)));
}

static struct json *search_high_light_key(struct tool_call *call)
{
    struct json *sources = sources_load(call), *source = sources_find(call, sources);
    if (!source)
        return NULL;
    struct text_list keys = { 0 };
    json_list_texts(&keys, json_get(source, "highlight_keys"));
    json_list_texts(&keys, json_get(call->arguments, "keys"));
    text_list_sort_unique(&keys);
    struct json *list = json_set(source, "highlight_keys", json_new_array());
    VECTOR_EACH (key, &keys)
        json_append(list, json_new_text(*key));
    text_list_free(&keys);
    return sources_save(call, sources);
}

#define URL_PARAMETER REQUIRED("url", FIELD_NAME, "The source's address.")

const struct builtin_tool source_tools[] = {
    {
        .name = "search_save_result",
        .description = "Save or replace what a source says.",
        .parameters = PARAMETERS(URL_PARAMETER, REQUIRED("title", FIELD_NAME, "Its title."),
                                 REQUIRED("abs", FIELD_NAME, "A short abstract."),
                                 REQUIRED("detail", FIELD_NAME, "The details.")),
        .run = search_save_result,
    },
    { .name = "search_load_all",
      .description = "List the saved sources, without their details.",
      .parameters = NO_PARAMETERS,
      .run = search_load_all },
    { .name = "search_load_by_url",
      .description = "Read one saved source in full.",
      .parameters = PARAMETERS(URL_PARAMETER),
      .run = search_load_by_url },
    {
        .name = "search_high_light_key",
        .description = "Mark a saved source with keywords.",
        .parameters = PARAMETERS(URL_PARAMETER, TEXTS("keys", true, "The keywords.")),
        .run = search_high_light_key,
    },
    { 0 },
};
