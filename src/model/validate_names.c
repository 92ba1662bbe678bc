/* The names that expressions may use, and the check of each reference against them. */
#include "checker.h"
#include "weir/model/kind.h"

#define SITES_OF_RESULT (SITE_AFTER | SITE_EDGE)
#define SITES_OF_NODE (SITE_BEFORE | SITE_CONFIG | SITES_OF_RESULT)
#define EVERY_SITE (SITES_OF_NODE | SITE_VERDICT | SITE_START)

/* Thousands of mistakes, each held against thousands of ids, would take minutes. */
#define MAX_SUGGESTION_WORK 500000

const struct known_name known_names[] = {
    { "inputs", "The values that the run was started with.", EVERY_SITE },
    { "state", "The run's JSON state.", EVERY_SITE },
    { "extensions", "Short for state.extensions.", EVERY_SITE },
    { "nodes", "The last visit of each node that is upstream.", EVERY_SITE & ~SITE_START },
    { "run", "The run's id, name and status.", EVERY_SITE },
    { "input", "The node's messages, as one text.", SITES_OF_NODE },
    { "labelled_input", "The same, each under its sender's name.", SITES_OF_NODE },
    { "messages", "The same as a list, each with its source, role and text.", SITES_OF_NODE },
    { "item", "The item, in a node with each.", SITE_CONFIG | SITE_AFTER },
    { "index", "The item's place, from 0.", SITE_CONFIG | SITE_AFTER },
    { "output", "The visit's output, without its last newlines.", SITES_OF_RESULT },
    { "raw_output", "The visit's output, exactly.", SITES_OF_RESULT },
    { "data", "The visit's output as JSON, or what its function returned.", SITES_OF_RESULT },
    { "status", "succeeded, failed or rejected.", SITES_OF_RESULT },
    { "exit_code", "The exit code of the visit's process.", SITES_OF_RESULT },
    { "error", "Why the visit failed.", SITES_OF_RESULT },
    { "stderr", "The end of what the visit wrote to stderr.", SITE_AFTER },
    { "timed_out", "Whether the visit ran out of time.", SITE_AFTER },
    { "changes", "The state keys that the visit wrote, with their values.", SITES_OF_RESULT },
    { "node", "The id of the visit's node.", SITES_OF_RESULT },
    { NULL, NULL, 0 },
};

const struct known_name known_node_fields[] = {
    { "output", "Its output, without the last newlines.", EVERY_SITE },
    { "raw_output", "Its output, exactly.", EVERY_SITE },
    { "data", "Its output as JSON, or what its function returned.", EVERY_SITE },
    { "status", "pending, succeeded, failed, rejected or skipped.", EVERY_SITE },
    { "exit_code", "The exit code of its process.", EVERY_SITE },
    { "error", "Why it failed.", EVERY_SITE },
    { "visits", "How many times it has run.", EVERY_SITE },
    { NULL, NULL, 0 },
};

const struct known_name known_run_fields[] = {
    { "id", "The run's id.", EVERY_SITE },
    { "name", "The workflow's name.", EVERY_SITE },
    { "status", "In a finally node, how the run ended.", EVERY_SITE },
    { "error", "In a finally node, why the run failed.", EVERY_SITE },
    { "workspace", "The path of the folder that the run's scripts share.", EVERY_SITE },
    { "given_state", "The object that the run's starter gave with --state.", EVERY_SITE },
    { NULL, NULL, 0 },
};

static const struct known_name *find_known(const struct known_name *table, const char *name)
{
    while (table->name && !text_equal(table->name, name))
        table++;
    return table->name ? table : NULL;
}

static bool has_items(const struct node *node)
{
    bool is_split = false;
    for (size_t i = 0; i < node->in.count; i++)
        is_split = is_split || node->in.items[i]->dynamic;
    return is_split || tree_get(node->source, "each") || (node->kind && node->kind->items);
}

static bool is_item_name(const char *name)
{
    return text_equal(name, "item") || text_equal(name, "index");
}

bool site_knows(struct site site, const char *name)
{
    const struct known_name *known = find_known(known_names, name);
    return known && (known->sites & site.type) &&
           (!is_item_name(name) || (site.node && has_items(site.node)));
}

/* Adds `WHAT "key"`, with the suggestion if there is one, else the hint. */
static void report(struct checker *checker, enum error_code code, const struct expr_key *key,
                   const char *what, const char *suggestion, const char *hint)
{
    if (suggestion)
        problems_add(checker->problems, code, key->pos, "%s \"%s\"; did you mean \"%s\"?", what,
                     key->text, suggestion);
    else
        problems_add(checker->problems, code, key->pos, "%s \"%s\"%s%s", what, key->text,
                     *hint ? "; " : "", hint);
}

static void check_field(struct checker *checker, const struct known_name *table,
                        const struct expr_key *key, const char *what)
{
    if (find_known(table, key->text))
        return;
    struct suggestion suggestion = { .wanted = key->text };
    struct buffer hint = { 0 };
    for (const struct known_name *known = table; known->name; known++) {
        suggestion_offer(&suggestion, known->name);
        buffer_format(&hint, "%s%s", known == table ? "it has " : ", ", known->name);
    }
    report(checker, ERROR_INVALID, key, what, suggestion.best, buffer_text(&hint));
    buffer_free(&hint);
}

static const char *suggest_key(struct checker *checker, const struct map *map, const char *wanted)
{
    struct suggestion suggestion = { .wanted = wanted };
    checker->suggestion_work += map_count(map);
    if (checker->suggestion_work <= MAX_SUGGESTION_WORK)
        MAP_EACH (entry, map)
            suggestion_offer(&suggestion, map_key(entry));
    return suggestion.best;
}

/* What a name that is no first word would need in front of it, or NULL. */
static const char *missing_prefix(const struct checker *checker, const char *name)
{
    const struct workflow *workflow = checker->workflow;
    if (map_has(&checker->inputs, name))
        return "inputs";
    if (workflow_find_node(workflow, name))
        return "nodes";
    return json_get(workflow->state, name) || json_get(workflow->state_keys, name) ? "state" : NULL;
}

static void report_unknown_name(struct checker *checker, struct site site,
                                const struct expr_key *key)
{
    const char *name = key->text, *prefix = missing_prefix(checker, name);
    struct suggestion suggestion = { .wanted = name };
    struct buffer hint = { 0 };
    for (const struct known_name *known = known_names; known->name; known++)
        if (known->sites & site.type)
            suggestion_offer(&suggestion, known->name);
    if (prefix)
        buffer_format(&hint, "write %s.%s", prefix, name);
    else if (json_get(checker->workflow->vars, name) || text_equal(name, "vars") ||
             text_equal(name, "env") || text_equal(name, "secrets"))
        buffer_add_text(&hint, "a variable is written ${NAME}");
    else
        buffer_add_text(&hint, "text goes in quotes, and values start with inputs, state or nodes");
    report(checker, ERROR_INVALID, key, "unknown name", prefix ? NULL : suggestion.best,
           buffer_text(&hint));
    buffer_free(&hint);
}

static void report_misplaced_name(struct checker *checker, const struct expr_key *key)
{
    const char *name = key->text, *prefix = missing_prefix(checker, name);
    if (prefix)
        problems_add(checker->problems, ERROR_INVALID, key->pos,
                     "\"%s\" is not known here; write %s.%s", name, prefix, name);
    else if (is_item_name(name))
        problems_add(checker->problems, ERROR_INVALID, key->pos,
                     "\"%s\" is known only in the config of a node with each", name);
    else if (find_known(known_node_fields, name))
        problems_add(checker->problems, ERROR_INVALID, key->pos,
                     "\"%s\" alone is known only on an edge or in fail_when; write nodes.ID.%s",
                     name, name);
    else
        problems_add(checker->problems, ERROR_INVALID, key->pos, "\"%s\" is not known here", name);
}

/* For a key that the map of a group, nodes or inputs, lacks. */
static void report_unknown_key(struct checker *checker, const struct expr_reference *reference,
                               const struct map *map, const char *what, const char *hint)
{
    const struct expr_key *key = &reference->keys[1];
    const char *best = suggest_key(checker, map, key->text);
    /* nodes.run-tests reads as a subtraction. */
    char *start = text_format("%s-", key->text);
    struct buffer spelling = { 0 };
    MAP_EACH (entry, map) {
        if (spelling.size || checker->suggestion_work > MAX_SUGGESTION_WORK)
            break;
        if (text_starts_with(map_key(entry), start)) {
            buffer_format(&spelling, "a name with a dash is written %s", reference->keys[0].text);
            expr_write_key(&spelling, map_key(entry));
        }
    }
    report(checker, ERROR_INVALID, key, what, spelling.size ? NULL : best,
           spelling.size ? spelling.bytes : hint);
    buffer_free(&spelling);
    free(start);
}

static void check_order(struct checker *checker, struct site site, const struct node *target,
                        const struct expr_reference *reference)
{
    struct source_pos pos = reference->keys[1].pos;
    bool reads_visits = reference->count > 2 && text_equal(reference->keys[2].text, "visits");
    if (!site.node) {
        if (graph_is_finally(checker->graph, target))
            problems_add(checker->problems, ERROR_INVALID, pos,
                         "\"%s\" is a finally node, so it has not run by then", target->id);
    } else if ((target == site.node && (reads_visits || (site.type & SITES_OF_RESULT))) ||
               graph_is_upstream(checker->graph, target, site.node)) {
        return;
    } else if (target == site.node) {
        problems_add(checker->problems, ERROR_INVALID, pos,
                     "\"%s\" is in no loop, so it cannot read its own result", target->id);
    } else {
        problems_add(
            checker->problems, ERROR_INVALID, pos,
            "\"%s\" is not upstream of \"%s\", so it may not have run by then; only a node "
            "with a path of edges to here can be read",
            target->id, site.node->id);
    }
}

static void check_node_reference(struct checker *checker, struct site site,
                                 const struct expr_reference *reference)
{
    const struct node *target = workflow_find_node(checker->workflow, reference->keys[1].text);
    if (target)
        check_order(checker, site, target, reference);
    else
        report_unknown_key(checker, reference, &checker->workflow->nodes_by_id, "no node named",
                           "");
    if (reference->count > 2)
        check_field(checker, known_node_fields, &reference->keys[2], "a node has no field");
}

static void check_state_key(struct checker *checker, const struct expr_key *key)
{
    const struct json *keys = checker->workflow->state_keys;
    if (!keys || json_get(keys, key->text) || text_equal(key->text, "extensions"))
        return;
    struct suggestion suggestion = { .wanted = key->text };
    JSON_EACH (member, keys)
        suggestion_offer(&suggestion, json_key(member));
    report(checker, ERROR_WARNING, key, "the state never has the key", suggestion.best,
           "other keys are under extensions");
}

static void check_reference(struct checker *checker, struct site site,
                            const struct expr_reference *reference)
{
    const char *name = reference->keys[0].text;
    const struct expr_key *key = reference->count > 1 ? &reference->keys[1] : NULL;
    if (!find_known(known_names, name))
        report_unknown_name(checker, site, &reference->keys[0]);
    else if (!site_knows(site, name))
        report_misplaced_name(checker, &reference->keys[0]);
    else if (!key)
        return;
    else if (text_equal(name, "nodes"))
        check_node_reference(checker, site, reference);
    else if (text_equal(name, "run"))
        check_field(checker, known_run_fields, key, "run has no field");
    else if (text_equal(name, "state"))
        check_state_key(checker, key);
    else if (text_equal(name, "inputs") && !map_has(&checker->inputs, key->text))
        report_unknown_key(checker, reference, &checker->inputs, "no input named",
                           "declare it under inputs");
    else if (text_equal(name, "input") && map_has(&checker->inputs, key->text))
        problems_add(checker->problems, ERROR_INVALID, reference->keys[0].pos,
                     "input is the text of the node's messages; did you mean inputs.%s?",
                     key->text);
}

void check_references(struct checker *checker, struct site site, struct expr_references references)
{
    for (size_t i = 0; i < references.count; i++) {
        check_reference(checker, site, &references.items[i]);
        check_comparison(checker, &references.items[i]);
    }
}
