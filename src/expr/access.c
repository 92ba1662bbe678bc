/* Names and their keys: asking the scope, saying what is missing, and noting what was read. */
#include <string.h>

#include "value.h"

#define MAX_OPERAND_SIZE 1000

/* A name that the scope resolves one key at a time. */
struct group {
    const char **path;
    size_t count;
    const char *const *keys;
};

static bool object_lookup(void *context, const char *const *path, size_t count UNUSED,
                          struct arena *scratch UNUSED, struct expr_found *found,
                          struct error *error UNUSED)
{
    *found = (struct expr_found){ .type = EXPR_JSON, .json = json_get(context, path[0]) };
    return true;
}

struct expr_scope expr_scope_of_object(const struct json *object)
{
    return (struct expr_scope){ .context = (void *)object, .lookup = object_lookup };
}

static struct value ask_scope(struct evaluation *evaluation, const struct group *outer,
                              const char *key)
{
    const struct expr_scope *scope = evaluation->scope;
    struct group group = { .count = outer ? outer->count + 1 : 1 };
    struct expr_found found = { 0 };
    struct error error = { 0 };
    if (!scope->lookup || !evaluation_reserve(evaluation, group.count, sizeof group))
        return MISSING;
    group.path = ARENA_ARRAY(evaluation->scratch, const char *, group.count);
    if (outer)
        memcpy(group.path, outer->path, outer->count * sizeof *group.path);
    group.path[group.count - 1] = key;
    if (!scope->lookup(scope->context, group.path, group.count, evaluation->scratch, &found,
                       &error))
        return evaluation_fail_with(evaluation, &error);
    if (found.type == EXPR_TEXT)
        return value_text(found.bytes, found.size);
    if (found.type != EXPR_GROUP)
        return value_from_json(found.type == EXPR_JSON ? found.json : NULL);
    group.keys = found.keys;
    return (struct value){ .type = VALUE_GROUP,
                           .group = arena_copy(evaluation->scratch, &group, sizeof group) };
}

/* A group as an object; any other value as it is. */
static struct value gather(struct evaluation *evaluation, struct value value)
{
    if (value.type != VALUE_GROUP)
        return value;
    const struct group *group = value.group;
    if (!group->keys)
        return evaluation_fail(evaluation, "%s cannot be used as a whole; name a part of it",
                               group->path[group->count - 1]);
    struct values pairs = { 0 };
    for (const char *const *key = group->keys; *key && !evaluation->failed; key++) {
        struct value member = gather(evaluation, ask_scope(evaluation, group, *key));
        if (member.type != VALUE_MISSING) {
            values_add(evaluation, &pairs, value_word(*key));
            values_add(evaluation, &pairs, member);
        }
    }
    return value_object(evaluation, arena_adopt(evaluation->scratch, pairs.items, free),
                        pairs.count / 2);
}

static struct value with_cause(struct evaluation *evaluation, struct value value,
                               struct absence absence)
{
    if (value.type == VALUE_MISSING && evaluation_reserve(evaluation, 1, sizeof absence))
        value.absence = arena_copy(evaluation->scratch, &absence, sizeof absence);
    return value;
}

static const struct binding *find_binding(const struct evaluation *evaluation, const char *name)
{
    const struct binding *binding = evaluation->bindings;
    while (binding && !text_equal(binding->name, name))
        binding = binding->outer;
    return binding;
}

/* The result may be a group. */
static struct value follow(struct evaluation *evaluation, const struct term *term)
{
    if (term->type == TERM_NAME) {
        const struct binding *binding = find_binding(evaluation, term->name);
        evaluation->focus = term->focus;
        return binding ? binding->value
                       : with_cause(evaluation, ask_scope(evaluation, NULL, term->name),
                                    (struct absence){ .term = term });
    }
    if (term->type != TERM_INDEX)
        return evaluate(evaluation, term);
    struct value container = follow(evaluation, term->parts[0]);
    if (container.type == VALUE_MISSING)
        return container;
    struct value key = evaluate_present(evaluation, term->parts[1]), member;
    evaluation->focus = term->focus;
    if (container.type == VALUE_GROUP)
        member = ask_scope(evaluation, container.group,
                           value_terminated(evaluation, value_printed(evaluation, key)));
    else
        member = value_get(evaluation, container, key);
    return with_cause(evaluation, member, (struct absence){ term, container, key });
}

static const char *term_source(const struct evaluation *evaluation, const struct term *term)
{
    return arena_copy(evaluation->scratch, evaluation->source->text + term->start,
                      term->end - term->start);
}

/* Takes a rough size of json from *room, and stops as soon as that runs out. */
static bool json_fits(const struct json *json, size_t *room)
{
    const char *text = json_digits(json) ? json_digits(json) : json_text(json, "");
    size_t size = 8 + strnlen(text, *room) + (json_key(json) ? strlen(json_key(json)) : 0);
    if (size > *room)
        return false;
    *room -= size;
    JSON_EACH (member, json)
        if (!json_fits(member, room))
            return false;
    return true;
}

static bool value_fits(struct value value, size_t *room)
{
    if (value.json)
        return json_fits(value.json, room);
    size_t size = 8 + (value.type == VALUE_TEXT ? value.size : 0);
    if (size > *room)
        return false;
    *room -= size;
    size_t count = value.type == VALUE_OBJECT ? 2 * value.size : value.size;
    for (size_t i = 0; value.type != VALUE_TEXT && i < count; i++)
        if (!value_fits(value.items[i], room))
            return false;
    return true;
}

static const char *summarize(struct evaluation *evaluation, struct value value)
{
    if (value.type == VALUE_TEXT)
        return arena_format(evaluation->scratch, "a text of %zu bytes", value.size);
    if (value.type != VALUE_LIST && value.type != VALUE_OBJECT)
        return value_type_name(value);
    size_t count = value_length(evaluation, value);
    return arena_format(evaluation->scratch, "%s of %zu %s%s", value_type_name(value), count,
                        value.type == VALUE_LIST ? "item" : "key", count == 1 ? "" : "s");
}

static void note_operand(struct evaluation *evaluation, const struct term *term, struct value value)
{
    const struct term *root = term;
    while (root->type == TERM_INDEX)
        root = root->parts[0];
    if (root->type != TERM_NAME)
        return;
    const char *name = term_source(evaluation, term);
    JSON_EACH (earlier, evaluation->operands)
        if (!evaluation_spend(evaluation, 1) || text_equal(json_get_text(earlier, "name"), name))
            return;
    struct json *operand = json_append(evaluation->operands, json_new_object());
    size_t room = MAX_OPERAND_SIZE;
    json_set_text(operand, "name", name);
    if (!value_fits(value, &room))
        json_set_text(operand, "summary", summarize(evaluation, value));
    else if (value.type != VALUE_MISSING)
        json_set(operand, "value", value_to_json(evaluation, value));
}

struct value evaluate_access(struct evaluation *evaluation, const struct term *term)
{
    struct value value = gather(evaluation, follow(evaluation, term));
    if (evaluation->operands && !evaluation->failed)
        note_operand(evaluation, term, value);
    return value;
}

static const char *describe_missing_key(struct evaluation *evaluation, struct value object,
                                        struct value key)
{
    struct suggestion suggestion = { .wanted = value_terminated(evaluation,
                                                                value_printed(evaluation, key)) };
    JSON_EACH (member, object.json)
        suggestion_offer(&suggestion, json_key(member));
    if (suggestion.best)
        return arena_format(evaluation->scratch, "has no key \"%s\" (did you mean \"%s\"?)",
                            suggestion.wanted, suggestion.best);
    return arena_format(evaluation->scratch, "has no key \"%s\"", suggestion.wanted);
}

/* Such as `: data is a list of 2 items`; empty if there is nothing to add. */
static const char *describe_cause(struct evaluation *evaluation, const struct absence *absence)
{
    struct value container = absence->container;
    if (container.type == VALUE_MISSING || container.type == VALUE_GROUP)
        return "";
    const char *name = term_source(evaluation, absence->term->parts[0]);
    if (container.type == VALUE_OBJECT)
        return arena_format(evaluation->scratch, ": %s %s", name,
                            describe_missing_key(evaluation, container, absence->key));
    return arena_format(evaluation->scratch, ": %s is %s", name, summarize(evaluation, container));
}

struct value value_require(struct evaluation *evaluation, struct value value)
{
    if (value.type != VALUE_MISSING || evaluation->failed)
        return value;
    if (!value.absence)
        return evaluation_fail(evaluation, "this gives no value");
    const struct term *term = value.absence->term;
    evaluation->focus = term->focus;
    if (term->type == TERM_CHOICE)
        return evaluation_fail(evaluation, "the condition is false, and there is no else");
    return evaluation_fail(evaluation, "%s is missing%s", term_source(evaluation, term),
                           describe_cause(evaluation, value.absence));
}
