#include "json_path.h"

#include <string.h>

#include "weir/base/text.h"

/* No value is nested deeper. */
enum { MOST_STEPS = 128 };

struct step {
    const char *key; /* NULL matches every member. */
    bool is_index, descends;
    int64_t index;
};

struct steps {
    struct arena arena;
    struct step items[MOST_STEPS];
    size_t count;
};

/* Each returns what follows the step, or NULL. */
static const char *step_read_bracket(struct arena *arena, const char *text, struct step *step)
{
    bool is_quoted = *text == '\'' || *text == '"';
    const char *end = is_quoted ? strchr(text + 1, *text) : strchr(text, ']');
    if (!end || end[is_quoted] != ']')
        return NULL;
    const char *key = arena_copy(arena, text + is_quoted, (size_t)(end - text - is_quoted));
    if (is_quoted || !text_equal(key, "*")) {
        step->key = key;
        step->is_index = !is_quoted;
    }
    return step->is_index && !text_to_integer(key, &step->index) ? NULL : end + is_quoted + 1;
}

static const char *step_read(struct arena *arena, const char *text, struct step *step)
{
    step->descends = text_starts_with(text, "..");
    text += step->descends ? 2 : *text == '.';
    if (*text == '[')
        return step_read_bracket(arena, text + 1, step);
    size_t size = strcspn(text, ".[]()?");
    if (size != 1 || *text != '*')
        step->key = arena_copy(arena, text, size);
    return size ? text + size : NULL;
}

static bool steps_read(struct steps *steps, const char *path)
{
    if (!*path)
        return false;
    for (path += *path == '$'; path && *path && steps->count < MOST_STEPS;)
        path = step_read(&steps->arena, path, &steps->items[steps->count++]);
    return path && !*path;
}

static const struct json *steps_follow(const struct steps *steps, size_t at,
                                       const struct json *value)
{
    if (at == steps->count || !value)
        return value;
    const struct step *step = &steps->items[at];
    const struct json *found = NULL;
    if (step->is_index && json_type(value) == JSON_ARRAY)
        found = steps_follow(
            steps, at + 1,
            json_at(value, (size_t)step->index + (step->index < 0 ? json_count(value) : 0)));
    else if (step->key && !step->is_index)
        found = steps_follow(steps, at + 1, json_get(value, step->key));
    for (const struct json *member = json_first(value);
         member && !found && (!step->key || step->descends); member = json_next(member)) {
        if (!step->key)
            found = steps_follow(steps, at + 1, member);
        if (!found && step->descends)
            found = steps_follow(steps, at, member);
    }
    return found;
}

bool json_path_is_valid(const char *path)
{
    struct steps steps = { 0 };
    bool is_valid = steps_read(&steps, path);
    arena_clear(&steps.arena);
    return is_valid;
}

const struct json *json_path_find(const struct json *value, const char *path)
{
    struct steps steps = { 0 };
    const struct json *found = steps_read(&steps, path) ? steps_follow(&steps, 0, value) : NULL;
    arena_clear(&steps.arena);
    return found;
}
