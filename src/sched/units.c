#include "units.h"

#include <math.h>

#include "processor.h"

#define TREE_LEVEL_LIMIT 101

struct units {
    const struct json *settings;
    bool is_tree;
    size_t group_size;
    struct message_list fixed;    /* Those that came over other edges. */
    struct message_list current;  /* What this level's jobs work on. */
    struct message_list *outputs; /* Of each job of this level. */
    size_t first_job, job_count, finished_count;
    int level;
};

const struct edge *units_find_edge(const struct node *node)
{
    for (size_t i = 0; i < node->in.count; i++)
        if (node->in.items[i]->dynamic)
            return node->in.items[i];
    return NULL;
}

static void add_unit(struct message_list *units, const struct message *whole, const char *text)
{
    message_list_add_text(units, text, whole->role);
    units->items[units->count - 1].source = whole->source;
}

static bool split_by_regex(const struct json *config, const struct message *message,
                           struct message_list *units, struct error *error)
{
    struct text_list values = { 0 };
    bool is_split = pattern_collect(config, message->body, SIZE_MAX, &values, error);
    VECTOR_EACH (value, &values)
        add_unit(units, message, *value ? *value : "");
    if (!values.count && text_equal(json_get_text(config, "on_no_match"), "empty"))
        add_unit(units, message, "");
    else if (!values.count)
        message_list_add(units, *message);
    text_list_free(&values);
    return is_split;
}

static void reals_shorten(struct json *value)
{
    if (json_type(value) == JSON_NUMBER && !json_is_integer(value) &&
        isfinite(json_double(value, 0)))
        json_replace(value, json_new_double(json_double(value, 0)));
    JSON_EACH (member, value)
        reals_shorten(member);
}

/* Spelled as Python prints it, which is what ChatDev's prompts were written for. */
static void add_json_unit(struct message_list *units, const struct message *whole,
                          struct json *value)
{
    reals_shorten(value);
    char *printed = json_print_bare(value, JSON_SPACED);
    const char *text = printed;
    if (json_type(value) == JSON_BOOLEAN)
        text = json_boolean(value, false) ? "True" : "False";
    add_unit(units, whole, json_type(value) == JSON_NULL ? "None" : text);
    free(printed);
}

static void split_by_path(const struct json *config, const struct message *message,
                          struct message_list *units)
{
    struct json *document = payload_parse(message->body, NULL);
    const char *path = json_text(json_get(config, "json_path"), "");
    struct json *value = *path ? json_get_path(document, path) : document;
    if (!document) {
        message_list_add(units, *message);
    } else if (json_type(value) == JSON_ARRAY) {
        JSON_EACH (member, value)
            add_json_unit(units, message, member);
    } else if (value && json_type(value) != JSON_NULL) {
        add_json_unit(units, message, value);
    }
    json_free(document);
}

static bool units_split(struct units *units, const struct message_list *queue, struct error *error)
{
    const struct json *split = json_get(units->settings, "split");
    const char *type = json_get_text(split, "type");
    VECTOR_EACH (message, queue) {
        if (!message->is_dynamic)
            message_list_add(&units->fixed, *message);
        else if (text_equal(type, "json_path"))
            split_by_path(json_get(split, "config"), message, &units->current);
        else if (text_equal(type, "regex") &&
                 !split_by_regex(json_get(split, "config"), message, &units->current, error))
            return false;
    }
    if (units->current.count)
        return true;
    VECTOR_EACH (message, queue)
        if (message->is_dynamic)
            message_list_add(&units->current, *message);
    return true;
}

/* Only a tree has groups. */
static bool settings_agree(const struct json *a, const struct json *b)
{
    static const char *const paths[] = { "type", "split", "config.max_parallel" };
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (!json_equal(json_get_path(a, paths[i]), json_get_path(b, paths[i])))
            return false;
    return !text_equal(json_get_text(a, "type"), "tree") || json_equal(a, b);
}

static bool edges_agree(const struct node *node, const struct edge *first, struct error *error)
{
    for (size_t i = 0; i < node->in.count; i++) {
        const struct edge *edge = node->in.items[i];
        if (edge->dynamic && !settings_agree(edge->dynamic, first->dynamic))
            return error_at(error, ERROR_INVALID, edge->source->pos,
                            "the dynamic edges from \"%s\" and \"%s\" must have the same settings",
                            first->from->id, edge->from->id);
    }
    return true;
}

static void units_start_level(struct units *units, size_t job_count)
{
    units->first_job += units->job_count;
    units->job_count = job_count;
    units->finished_count = 0;
    units->outputs = NEW_ARRAY(struct message_list, job_count);
}

static size_t units_group_count(const struct units *units)
{
    size_t count = units->current.count;
    if (units->is_tree && (count == 1 || units->level == TREE_LEVEL_LIMIT))
        return 0;
    return (count + units->group_size - 1) / units->group_size;
}

struct units *units_new(const struct node *node, const struct message_list *queue,
                        struct error *error)
{
    const struct edge *edge = units_find_edge(node);
    struct units *units = NEW(struct units);
    units->settings = edge->dynamic;
    bool is_ready = edges_agree(node, edge, error) && units_split(units, queue, error);
    units->is_tree =
        units->current.count && text_equal(json_get_text(edge->dynamic, "type"), "tree");
    units->group_size =
        units->is_tree ? (size_t)json_integer(json_get_path(edge->dynamic, "config.group_size"), 3)
                       : 1;
    if (is_ready)
        units_start_level(units,
                          units->current.count ? units_group_count(units) : units->fixed.count > 0);
    return units;
}

static void units_free_level(struct units *units)
{
    for (size_t i = 0; i < units->job_count; i++)
        message_list_free(&units->outputs[i]);
    free(units->outputs);
    message_list_free(&units->current);
}

void units_free(struct units *units)
{
    if (!units)
        return;
    units_free_level(units);
    message_list_free(&units->fixed);
    free(units);
}

int32_t units_parallel(const struct units *units)
{
    return (int32_t)json_integer(json_get_path(units->settings, "config.max_parallel"), 1);
}

size_t units_job_count(const struct units *units)
{
    return units->first_job + units->job_count;
}

void units_add_inputs(const struct units *units, int32_t job, struct message_list *inputs)
{
    for (size_t i = 0; !units->level && i < units->fixed.count; i++)
        message_list_add(inputs, units->fixed.items[i]);
    size_t first = ((size_t)job - units->first_job) * units->group_size;
    for (size_t i = first; i < MIN_OF(first + units->group_size, units->current.count); i++)
        message_list_add(inputs, units->current.items[i]);
}

void units_add_results(const struct units *units, struct message_list *results)
{
    for (size_t i = 0; i < units->job_count; i++) {
        VECTOR_EACH (message, &units->outputs[i])
            message_list_add(results, *message);
    }
    for (size_t i = 0; !units->job_count && i < units->current.count; i++)
        message_list_add(results, units->current.items[i]);
}

void units_finish_job(struct units *units, int32_t job, struct message_list *outputs)
{
    size_t place = (size_t)job - units->first_job;
    if (place >= units->job_count || units->outputs[place].count)
        return;
    units->outputs[place] = *outputs;
    *outputs = (struct message_list){ 0 };
    if (++units->finished_count < units->job_count || !units->is_tree)
        return;
    struct message_list next = { 0 };
    units_add_results(units, &next);
    VECTOR_EACH (message, &next)
        message->role = ROLE_USER;
    units_free_level(units);
    units->current = next;
    units->level++;
    units_start_level(units, units_group_count(units));
}
