#include "weir/format/bundle.h"

#include <string.h>
#include <sys/stat.h>

#include "carried.h"
#include "contents.h"
#include "credentials.h"
#include "weir/base/hash.h"
#include "weir/model/mentions.h"
#include "weir/os/files.h"
#include "yaml_write.h"

#define BUNDLE_OPENING "{\n  \"format\": \"" BUNDLE_FORMAT "\""

struct packing {
    struct contents contents;
    struct credential_search *credentials;
    struct problems *problems;
    struct map with_vars; /* The names that some workflow's vars give a value. */
    struct text_list variables;
    struct buffer *out;
    size_t size_limit, node_count;
    bool is_past_limit;
};

static bool check_opening(void *is_bundle, const char *bytes, size_t size)
{
    *(bool *)is_bundle = size >= strlen(BUNDLE_OPENING) &&
                         memcmp(bytes, BUNDLE_OPENING, strlen(BUNDLE_OPENING)) == 0;
    return false;
}

bool file_is_bundle(const char *path)
{
    bool is_bundle = false;
    if (file_is_regular(path))
        file_read_chunks(path, check_opening, &is_bundle, NULL);
    return is_bundle;
}

static void refuse_size(struct packing *packing, const char *culprit)
{
    if (!packing->is_past_limit)
        problems_add(packing->problems, ERROR_LIMIT,
                     (struct source_pos){ .file = packing->contents.root->path },
                     "with %s the bundle would be larger than the limit of %zu MB", culprit,
                     BUNDLE_LIMIT / MEGABYTE);
    packing->is_past_limit = true;
}

static bool has_file_of(struct packing *packing, const struct workflow *workflow,
                        const struct node *node)
{
    return !json_get(node->config, "workflow") &&
           contents_hold(&packing->contents, workflow, json_get_text(node->config, "path"));
}

/* A file in the bundle is carried as it is, so what it names has to be there too. */
static void check_carried_subgraphs(struct packing *packing, const struct workflow *workflow,
                                    struct map *checked)
{
    char *key = text_format("%p", (const void *)workflow);
    bool is_checked = map_put(checked, key, workflow);
    free(key);
    for (const struct node *node = workflow->nodes;
         !is_checked && node < workflow->nodes + workflow->node_count; node++) {
        if (node->subgraph &&
            (json_get(node->config, "workflow") || has_file_of(packing, workflow, node)))
            check_carried_subgraphs(packing, node->subgraph, checked);
        else if (node->subgraph)
            problems_add(packing->problems, ERROR_UNSUPPORTED, node_config_pos(node, "path"),
                         "a bundle cannot hold this subgraph; move it below the folder of the main "
                         "workflow");
    }
}

/* A subgraph whose file cannot be carried is written inline, which is right unless it needs files.
 */
static struct json *pack_workflow(struct packing *packing, const struct workflow *workflow,
                                  struct map *checked)
{
    struct json *packed = tree_to_json(workflow->source);
    packing->node_count += workflow->node_count;
    if (packing->node_count > WORKFLOW_NODE_LIMIT) {
        problems_add(
            packing->problems, ERROR_LIMIT, workflow->source->pos,
            "written inline, the subgraphs from outside the folder pass the limit of %d nodes",
            WORKFLOW_NODE_LIMIT);
        packing->is_past_limit = true;
    }
    const struct node *node = workflow->nodes;
    for (struct json *written = json_first(json_get(packed, "nodes"));
         written && !packing->is_past_limit && node < workflow->nodes + workflow->node_count;
         written = json_next(written), node++) {
        if (node->subgraph && has_file_of(packing, workflow, node)) {
            check_carried_subgraphs(packing, node->subgraph, checked);
        } else if (node->subgraph) {
            json_remove(json_get(written, "config"), "path");
            json_set(json_get(written, "config"), "workflow",
                     pack_workflow(packing, node->subgraph, checked));
        }
    }
    return packed;
}

/* Straight into the output, since a copy as JSON values would double what a large file takes. */
static void write_file(struct packing *packing, const struct carried_file *file, bool is_first)
{
    struct buffer *out = packing->out;
    bool is_text = utf8_valid_size(file->bytes, file->size) == file->size;
    if (out->size + (is_text ? file->size : file->size / 3 * 4) > packing->size_limit) {
        refuse_size(packing, file->path);
        return;
    }
    credential_search_file(packing->credentials, file);
    buffer_add_text(out, is_first ? "\n    " : ",\n    ");
    json_write_text(out, file->path, strlen(file->path));
    if (is_text) {
        buffer_add_text(out, ": {\n      \"text\": ");
        json_write_text(out, file->bytes, file->size);
    } else {
        buffer_add_text(out, ": {\n      \"base64\": \"");
        base64_write(out, file->bytes, file->size);
        buffer_add_byte(out, '"');
    }
    buffer_add_text(out, file->is_executable ? ",\n      \"executable\": true\n    }" : "\n    }");
}

static void write_files(struct packing *packing)
{
    buffer_add_text(packing->out, ",\n  \"files\": {");
    size_t start = packing->out->size;
    for (size_t i = 0; i < packing->contents.paths.count && !packing->is_past_limit; i++) {
        const char *path = packing->contents.paths.items[i];
        struct arena arena = { 0 };
        struct carried_file file;
        struct error error = { 0 };
        /* A glob may match the last export, which would then grow each time. */
        if (contents_read(&packing->contents, &arena, path, BUNDLE_LIMIT, &file, &error) &&
            !text_starts_with(file.bytes, BUNDLE_OPENING))
            write_file(packing, &file, packing->out->size == start);
        else if (error.code == ERROR_LIMIT)
            refuse_size(packing, path);
        else if (error.code)
            problems_take(packing->problems, &error);
        error_clear(&error);
        arena_clear(&arena);
    }
    buffer_add_text(packing->out, packing->out->size == start ? "}" : "\n  }");
}

/* Takes value over. */
static void write_member(struct buffer *out, const char *key, struct json *value)
{
    char *text = json_print(value, JSON_INDENTED);
    buffer_format(out, ",\n  \"%s\": ", key);
    yaml_write_indented(out, text, 2);
    free(text);
    json_free(value);
}

static void note_variable(void *context, const struct mention *mention)
{
    struct packing *packing = context;
    if (!mention->is_optional && !map_has(&packing->with_vars, mention->name))
        text_list_add(&packing->variables, mention->name);
}

static void add_list(struct json *object, const char *key, const struct text_list *texts)
{
    struct json *list = json_add(object, key, json_new_array());
    VECTOR_EACH (text, texts)
        json_append(list, json_new_text(*text));
}

static struct json *pack_requirements(struct packing *packing)
{
    const struct workflow *root = packing->contents.root;
    for (size_t i = 0; i < root->all_count; i++)
        JSON_EACH (value, root->all[i]->vars)
            if (!strstr(json_text(value, ""),
                        arena_format(&packing->contents.arena, "${%s}", json_key(value))))
                map_put(&packing->with_vars, json_key(value), NULL);
    mentions_walk(root, &packing->contents.needs, note_variable, packing);
    text_list_sort_unique(&packing->variables);
    struct json *requirements = json_new_object();
    add_list(requirements, "variables", &packing->variables);
    add_list(requirements, "programs", &packing->contents.programs);
    add_list(requirements, "python", &packing->contents.python);
    return requirements;
}

bool bundle_write(struct buffer *out, const struct workflow *root, struct problems *problems)
{
    size_t start = out->size, error_count = problems_error_count(problems);
    struct packing packing = { .out = out,
                               .size_limit = start + BUNDLE_LIMIT,
                               .problems = problems,
                               .credentials = credential_search_new(root, problems) };
    struct map checked = { 0 };
    contents_gather(&packing.contents, root);
    problems_copy(problems, &packing.contents.left_out, 0);
    credential_search_workflows(packing.credentials);

    buffer_add_text(out, BUNDLE_OPENING);
    write_member(out, "workflow", pack_workflow(&packing, root, &checked));
    write_files(&packing);
    write_member(out, "requires", pack_requirements(&packing));
    buffer_add_text(out, "\n}\n");
    if (out->size > packing.size_limit)
        refuse_size(&packing, "all its files");
    if (problems_error_count(problems) > error_count)
        buffer_truncate(out, start);
    contents_free(&packing.contents);
    credential_search_free(packing.credentials);
    map_free(&checked, NULL);
    map_free(&packing.with_vars, NULL);
    text_list_free(&packing.variables);
    problems_sort(problems);
    return problems_error_count(problems) == error_count;
}
