#include "credentials.h"

#include <string.h>
#include <unistd.h>

#include "weir/base/mask.h"
#include "weir/base/regex.h"
#include "weir/format/dotenv.h"
#include "weir/model/config.h"
#include "weir/model/mentions.h"
#include "weir/os/files.h"

/* A line that holds this is not judged by its looks. */
#define WAIVER "not a secret"
#define MOST_REPORTS_IN_A_TEXT 20

#define SECRET_WORD "(?:token|secret|passw(?:or)?d|(?:api|access|secret|private)[_-]?key)"

/* Group 1 of each pattern is the value. */
static const struct {
    const char *what, *pattern;
} shapes[] = {
    { "a private key", "(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)" },
    { "a service's key or token",
      "(?<![\\w-])((?:(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|hf_|npm_|pypi-|"
      "gsk_)(?=[\\w-]{0,200}[0-9A-Z])[\\w-]{20,}+"
      "|A[KS]IA[0-9A-Z]{16}\\b|AIza[\\w-]{35}|eyJ[\\w-]{10,}+\\.eyJ[\\w-]{10,}+\\.[\\w-]{10,}+))" },
    { "a webhook's secret address",
      "(?:hooks\\.slack\\.com/services|discord(?:app)?\\.com/api/webhooks)/([\\w/-]{20,}+)" },
    { "a password in an address", "://[^\\s/:@'\"]{0,200}+:([^\\s/@'\"]{1,500}+)@" },
    { "a credential in an address",
      "(?i)[?&](?:[\\w-]{0,40}" SECRET_WORD "|key|sig|signature)=([^\\s&#'\"]{8,}+)" },
    { "an authorization header",
      "(?i)authorization['\"]?\\s{0,4}:\\s{0,4}['\"]?(?:bearer|basic|token) ([\\w.~+/=-]{8,}+)" },
    { "a bearer token", "(?i)\\bbearer ((?=[\\w.~+/=-]{0,200}[0-9])[\\w.~+/=-]{12,}+)" },
    { "a password for curl",
      "\\bcurl\\b[^\\n]{0,200}?\\s(?:-u|--user)[ =]?['\"]?[^\\s:'\"]{1,200}+:([^\\s'\"]{4,}+)" },
    { "a credential",
      "(?i)" SECRET_WORD "['\"]?\\]?[ \\t]{0,4}[:=][ \\t]{0,4}['\"]([^\\s'\"]{8,}+)['\"]" },
    { "a credential", "(?i)(?:" SECRET_WORD "(?:=|: )|--[a-z-]{0,20}" SECRET_WORD
                      " )((?=[\\w+/=-]{0,200}[0-9])[\\w+/=-]{8,}+)(?![.(\\[])" },
};

struct credential_search {
    const struct workflow *root;
    struct problems *problems;
    struct regex *patterns[COUNT_OF(shapes)];
    struct map secret_names, reported_lines;
    struct map names_by_value; /* Of the secrets that are set here. */
    struct arena arena;
};

/* A reference, a blank to fill in, or what local model servers are given in place of a key. */
static bool is_placeholder(const char *value)
{
    static const char *const parts[] = { "${",          "{{",       "{%",       "$(",
                                         "<",           "%s",       "...",      "***",
                                         "xxxx",        "your",     "changeme", "change-me",
                                         "placeholder", "redacted", "dummy",    "no-key",
                                         "not-needed",  NULL };
    static const char *const words[] = { "none",   "null",     "empty", "ollama", "lm-studio",
                                         "unused", "password", "pass",  "token",  "secret",
                                         "true",   "false",    NULL };
    char *lowercase = text_lowercase(value);
    const char *last_word = strrchr(lowercase, ' ') ? strrchr(lowercase, ' ') + 1 : lowercase;
    bool is_one =
        text_is_blank(value) || strchr("${", *last_word) || text_index_in(lowercase, words) >= 0;
    for (const char *const *part = parts; *part; part++)
        is_one |= strstr(lowercase, *part) != NULL;
    free(lowercase);
    return is_one;
}

static void note_name(void *context, const struct mention *mention)
{
    if (mention->is_secret)
        map_put(&((struct credential_search *)context)->secret_names, mention->name, NULL);
}

static void note_value(struct credential_search *search, const char *name, const char *value)
{
    bool is_secret = variable_name_is_secret(name) || map_has(&search->secret_names, name);
    if (is_secret && strlen(value) >= MASK_SHORTEST_SECRET)
        map_put(&search->names_by_value, value, arena_text(&search->arena, name));
}

static void note_values(struct credential_search *search)
{
    for (char **line = environ; *line; line++) {
        const char *equals = strchr(*line, '=');
        if (equals)
            note_value(search, arena_copy(&search->arena, *line, (size_t)(equals - *line)),
                       equals + 1);
    }
    struct map homes = { 0 };
    for (size_t i = 0; i < search->root->all_count; i++)
        map_put(&homes, search->root->all[i]->home, NULL);
    MAP_EACH (home, &homes) {
        const struct json *values = json_in_arena(&search->arena, dotenv_load(map_key(home), NULL));
        JSON_EACH (value, values)
            note_value(search, json_key(value), json_text(value, ""));
    }
    map_free(&homes, NULL);
}

struct credential_search *credential_search_new(const struct workflow *root,
                                                struct problems *problems)
{
    struct credential_search *search = NEW(struct credential_search);
    search->root = root;
    search->problems = problems;
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        search->patterns[i] = memory_require(regex_new(shapes[i].pattern, 0, NULL));
    struct need_list needs = { .arena = &search->arena };
    workflow_needs(root, &needs);
    mentions_walk(root, &needs, note_name, search);
    VECTOR_FREE(&needs);
    note_values(search);
    return search;
}

void credential_search_free(struct credential_search *search)
{
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        regex_free(search->patterns[i]);
    map_free(&search->secret_names, NULL);
    map_free(&search->reported_lines, NULL);
    map_free(&search->names_by_value, NULL);
    arena_clear(&search->arena);
    free(search);
}

/* One a line is enough, and the first is the most telling. */
static void report(struct credential_search *search, struct source_pos pos, const char *what)
{
    const char *line = arena_format(&search->arena, "%d %s", pos.line, pos.file ? pos.file : "");
    if (!map_put(&search->reported_lines, line, search))
        problems_add(search->problems, ERROR_INVALID, pos,
                     "%s; put it in .env or the environment, and use the variable here", what);
}

struct searched_text {
    const char *bytes;
    size_t size;
    struct source_pos start;
    bool keeps_lines; /* Its line breaks are the file's. */
};

static struct source_pos place_in(const struct searched_text *text, size_t offset)
{
    struct source_pos inner = source_pos_at(NULL, text->bytes, offset), pos = text->start;
    if (inner.line == 1 || text->keeps_lines) {
        pos.line += inner.line - 1;
        pos.column += inner.column - 1;
    }
    return pos;
}

static bool is_waived(const struct searched_text *text, size_t offset)
{
    const char *rest = text->bytes + offset;
    return memmem(rest, strcspn(rest, "\n"), WAIVER, strlen(WAIVER));
}

/* As in "token": "GH_TOKEN". */
static bool is_variable_name(const char *value)
{
    return !value[strspn(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")] && strchr(value, '_');
}

static void search_shape(struct credential_search *search, const struct searched_text *text,
                         size_t shape)
{
    size_t offset = 0, count = 0, start, end;
    while (count < MOST_REPORTS_IN_A_TEXT &&
           regex_next(search->patterns[shape], text->bytes, text->size, &offset, NULL)) {
        regex_group(search->patterns[shape], 1, &start, &end);
        char *value = text_copy_bytes(text->bytes + start, end - start);
        if (!is_placeholder(value) && !is_variable_name(value) && !is_waived(text, start)) {
            report(search, place_in(text, start),
                   arena_format(&search->arena, "this looks like %s", shapes[shape].what));
            count++;
        }
        free(value);
    }
}

static void search_text(struct credential_search *search, const struct searched_text *text)
{
    MAP_EACH (entry, &search->names_by_value) {
        const char *found = memmem(text->bytes, text->size, map_key(entry), strlen(map_key(entry)));
        if (found && !is_placeholder(map_key(entry)))
            report(search, place_in(text, (size_t)(found - text->bytes)),
                   arena_format(&search->arena, "this is the value of the secret %s",
                                (const char *)map_value(entry)));
    }
    bool is_text = text->size >= MASK_SHORTEST_SECRET &&
                   utf8_valid_size(text->bytes, text->size) == text->size;
    for (size_t i = 0; is_text && i < COUNT_OF(shapes); i++)
        search_shape(search, text, i);
}

void credential_search_file(struct credential_search *search, const struct carried_file *file)
{
    const char *named_in = search->root->path ? search->root->path : "";
    const char *shown = arena_format(&search->arena, "%.*s%s",
                                     (int)(path_name(named_in) - named_in), named_in, file->path);
    search_text(search, &(struct searched_text){
                            file->bytes, file->size, { shown, 1, .column = 1 }, true });
}

static void search_tree(struct credential_search *search, const struct tree *tree)
{
    if (tree->key)
        search_text(search,
                    &(struct searched_text){ tree->key, strlen(tree->key), tree->key_pos, false });
    if (tree->type == TREE_SCALAR)
        search_text(search, &(struct searched_text){ tree->text, strlen(tree->text), tree->text_pos,
                                                     tree->span.style == TREE_LINES });
    TREE_EACH (member, tree)
        search_tree(search, member);
}

static bool is_secret_key(const struct credential_search *search, const char *key)
{
    return map_has(&search->secret_names, key) || key_names_credential(key);
}

static void check_named(struct credential_search *search, const char *key, const char *value,
                        struct source_pos pos, bool is_credential)
{
    if (value && key &&
        (is_credential || (strlen(value) >= MASK_SHORTEST_SECRET && is_secret_key(search, key))) &&
        !is_placeholder(value))
        report(search, pos, arena_format(&search->arena, "\"%s\" holds a literal credential", key));
}

static void check_named_in_json(struct credential_search *search, const char *key,
                                const struct json *value, struct source_pos pos)
{
    check_named(search, key, json_text(value, NULL), pos, false);
    JSON_EACH (member, value)
        check_named_in_json(search, json_key(member), member, pos);
}

static void check_config_value(void *context, const struct config_value *value)
{
    if (value->type == FIELD_JSON)
        check_named_in_json(context, value->key, value->value, value->pos);
    else if (value->type != FIELD_EXPRESSION && value->type != FIELD_CHOICE)
        check_named(context, value->key, json_text(value->value, NULL), value->pos,
                    value->is_credential);
}

static void check_named_in_tree(struct credential_search *search, const struct tree *tree)
{
    if (tree)
        check_named(search, tree->key, tree_text(tree), tree->text_pos, false);
    TREE_EACH (member, tree)
        check_named_in_tree(search, member);
}

static void search_workflow(struct credential_search *search, const struct workflow *workflow)
{
    search_tree(search, workflow->source);
    check_named_in_tree(search, tree_get(workflow->source, "vars"));
    check_named_in_tree(search, tree_get(workflow->source, "state"));
    for (const struct input *input = workflow->inputs;
         input < workflow->inputs + workflow->input_count; input++)
        check_named(search, input->name, json_text(input->default_value, NULL),
                    input->source->key_pos, false);
    for (const struct node *node = workflow->nodes; node < workflow->nodes + workflow->node_count;
         node++)
        if (node->kind)
            config_walk(FIELDS_OF(node->kind), node->config, tree_get(node->source, "config"),
                        node->source->pos, check_config_value, search);
}

void credential_search_workflows(struct credential_search *search)
{
    for (size_t i = 0; i < search->root->all_count; i++)
        search_workflow(search, search->root->all[i]);
}
