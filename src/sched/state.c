#include "state.h"

#include <string.h>

#include "state_keys.h"
#include "visit.h"
#include "writers.h"

#define STATE_LIMIT (64 * MEGABYTE)

/* A state and its copies hold the same contents until one of them is written to. */
struct contents {
    struct json *root;
    size_t size; /* Roughly, as JSON. */
    size_t holders;
};

struct state {
    int32_t owner;
    struct contents *contents;
    struct writers writers;
    struct arena sites;
};

static size_t json_weight(const struct json *value)
{
    if (!value)
        return 0;
    size_t size = 2 + strlen(json_text(value, json_digits(value) ? json_digits(value) : ""));
    JSON_EACH (member, value)
        size += json_weight(member) + (json_key(member) ? strlen(json_key(member)) : 0);
    return size;
}

static struct contents *contents_new(struct json *root)
{
    struct contents *contents = NEW(struct contents);
    *contents = (struct contents){ root, json_weight(root), .holders = 1 };
    return contents;
}

struct state *state_new(int32_t owner, struct json *value)
{
    struct state *state = NEW(struct state);
    *state = (struct state){ .owner = owner, .contents = contents_new(value) };
    return state;
}

struct state *state_copy(int32_t owner, const struct state *original)
{
    struct state *state = NEW(struct state);
    *state = (struct state){ .owner = owner, .contents = original->contents };
    state->contents->holders++;
    return state;
}

void state_free(struct state *state)
{
    if (!--state->contents->holders) {
        json_free(state->contents->root);
        free(state->contents);
    }
    writers_clear(&state->writers);
    arena_clear(&state->sites);
    free(state);
}

const struct json *state_value(const struct state *state)
{
    return state->contents->root;
}

int32_t state_owner(const struct state *state)
{
    return state->owner;
}

const struct site *state_add_site(struct state *state, const struct site *outer,
                                  const struct node *node, struct graph *graph)
{
    struct site *site = ARENA_NEW(&state->sites, struct site);
    *site = (struct site){ outer, node, graph, outer ? outer->nesting + 1 : 0 };
    return site;
}

struct json *state_extract(struct state *state, const struct json *paths)
{
    struct json *extract = json_new_object();
    JSON_EACH (path, paths)
        state_put_path(extract, path, state_get_path(state_value(state), path));
    return extract;
}

struct json *changes_add(struct json *changes, const char *outer_key, const char *key,
                         struct json *value)
{
    changes = changes ? changes : json_new_array();
    struct json *change = json_append(changes, json_new_object());
    struct json *path = json_add(change, "path", json_new_array());
    if (outer_key)
        json_append(path, json_new_text(outer_key));
    json_append(path, json_new_text(key));
    json_add(change, "value", value);
    return changes;
}

static struct json *changes_add_members(struct json *changes, const char *outer_key,
                                        struct json *object)
{
    for (struct json *member; (member = json_detach(object, json_first(object)));) {
        if (!outer_key && text_equal(json_key(member), EXTENSIONS_KEY) &&
            json_type(member) == JSON_OBJECT) {
            changes = changes_add_members(changes, EXTENSIONS_KEY, member);
        } else {
            char *key = text_copy(json_key(member));
            changes = changes_add(changes, outer_key, key, member);
            free(key);
        }
    }
    json_free(object);
    return changes;
}

struct json *state_changes_of_object(struct json *object)
{
    return object ? changes_add_members(NULL, NULL, object) : NULL;
}

static void changes_add_at(struct json *changes, const char *dotted, struct json *value)
{
    struct text_list keys = { 0 };
    text_list_split(&keys, dotted, '.');
    struct json *change = json_append(changes, json_new_object());
    struct json *path = json_add(change, "path", json_new_array());
    VECTOR_EACH (key, &keys)
        json_append(path, json_new_text(*key));
    json_add(change, "value", value);
    text_list_free(&keys);
}

struct json *state_change_at(const char *path, struct json *value)
{
    struct json *changes = json_new_array();
    changes_add_at(changes, path, value);
    return changes;
}

/* As commands name it: outer/inner. For the caller to free. */
static char *writer_path(struct writer writer)
{
    char *path = text_copy(writer.node->id);
    for (const struct site *site = writer.site; site->outer; site = site->outer) {
        char *longer = text_format("%s/%s", site->node->id, path);
        free(path);
        path = longer;
    }
    return path;
}

static bool report_conflict(const struct json *path, struct writer rival, struct writer writer,
                            struct error *error)
{
    struct buffer key = { 0 };
    JSON_EACH (step, path)
        buffer_format(&key, ".%s", json_text(step, ""));
    char *one = writer_path(rival), *other = writer_path(writer);
    bool is_first = strcmp(one, other) < 0;
    error_set(error, ERROR_CONFLICT,
              "\"%s\" and \"%s\" write different values to state%s, and neither is upstream of the "
              "other",
              is_first ? one : other, is_first ? other : one, buffer_text(&key));
    free(one);
    free(other);
    buffer_free(&key);
    return false;
}

/* Moves the paths of the changes that change nothing to same. */
static bool state_sift(const struct scope *scope, const struct node *node, struct json *changes,
                       struct json *same, struct error *error)
{
    struct state *state = scope->state;
    size_t size = state->contents->size;
    for (struct json *change = json_first(changes), *next; change; change = next) {
        next = json_next(change);
        struct json *path = json_get(change, "path");
        const struct json *before = state_get_path(state_value(state), path),
                          *after = json_get(change, "value");
        if (before && json_equal(before, after)) {
            json_append(same, json_detach(change, path));
            json_free(json_detach(changes, change));
            continue;
        }
        struct writer writer = { scope->site, node };
        const struct writer *rival =
            node ? writers_find_rival(&state->writers, path, writer) : NULL;
        if (rival)
            return report_conflict(path, *rival, writer, error);
        size += json_weight(after) - json_weight(before);
    }
    return size <= STATE_LIMIT ||
           error_set(error, ERROR_LIMIT, "the state would pass its limit of %zu MB",
                     STATE_LIMIT / MEGABYTE);
}

static void visit_note_written(struct visit *visit, const struct json *detail)
{
    if (!visit->written_paths)
        visit->written_paths = json_new_array();
    JSON_EACH (change, json_get(detail, "changes"))
        json_append(visit->written_paths, json_copy(json_get(change, "path")));
    JSON_EACH (path, json_get(detail, "same"))
        json_append(visit->written_paths, json_copy(path));
}

bool state_write(struct scope *scope, struct visit *visit, const char *cause, struct json *changes,
                 struct error *error)
{
    if (!changes)
        return true;
    const struct node *node = visit ? visit->run->node : NULL;
    struct json *detail = json_new_object(), *same = json_new_array();
    changes = json_add(detail, "changes", changes);
    if (!state_keys_conform(scope->workflow->state_keys, changes, error) ||
        !state_sift(scope, node, changes, same, error)) {
        json_free(detail);
        json_free(same);
        return false;
    }
    if (json_first(same))
        json_add(detail, "same", same);
    else
        json_free(same);
    json_add(detail, "cause", json_new_text(cause));
    if (visit && (text_equal(cause, "result") || text_equal(cause, "failure")))
        visit_note_written(visit, detail);
    sched_emit(scope->sched,
               (struct record){ .type = RECORD_STATE_CHANGED,
                                .task = { scope->id, visit ? visit->id : 0, .item = NO_ITEM },
                                .subject = node ? (int32_t)node->index : -1,
                                .status = scope->state->owner,
                                .detail = detail });
    return true;
}

bool state_assign(struct names *names, struct assignments assignments, const char *cause,
                  struct error *error)
{
    if (!assignments.count)
        return true;
    struct expr_scope scope = names_scope(names);
    struct json *changes = json_new_array();
    for (size_t i = 0; i < assignments.count; i++) {
        struct json *value = expr_evaluate(assignments.items[i].value, &scope, error);
        if (!value) {
            json_free(changes);
            return false;
        }
        changes_add_at(changes, assignments.items[i].path, value);
    }
    return state_write(names->scope, names->run ? names->run->visit : NULL, cause, changes, error);
}

static void state_set(struct state *state, const struct json *path, const struct json *value)
{
    if (state->contents->holders > 1) {
        state->contents->holders--;
        state->contents = contents_new(json_copy(state->contents->root));
    }
    struct contents *contents = state->contents;
    contents->size += json_weight(value) - json_weight(state_get_path(contents->root, path));
    state_put_path(contents->root, path, value);
}

/* What a visit wrote stays written when a resume takes the visit back. */
void state_apply_changed(struct sched *sched, const struct record *record)
{
    const struct scope *owner = scope_find(sched, record->status);
    const struct visit *visit = visit_find(sched, record->task.visit);
    if (!owner)
        return;
    struct state *state = owner->state;
    struct writer writer = { 0 };
    if (visit && visit->scope->state == state)
        writer = (struct writer){ visit->scope->site, visit->run->node };
    JSON_EACH (change, json_get(record->detail, "changes")) {
        state_set(state, json_get(change, "path"), json_get(change, "value"));
        if (writer.node)
            writers_note(&state->writers, json_get(change, "path"), writer, true);
    }
    JSON_EACH (path, writer.node ? json_get(record->detail, "same") : NULL)
        writers_note(&state->writers, path, writer, false);
}
