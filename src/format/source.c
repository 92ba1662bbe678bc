#include "source.h"

#include <ctype.h>
#include <string.h>

#include "reading.h"
#include "weir/base/recode.h"
#include "weir/format/load.h"
#include "weir/format/yaml.h"
#include "weir/os/files.h"

static bool refuse_size(const char *file, struct error *error)
{
    return error_at(error, ERROR_LIMIT, (struct source_pos){ .file = file },
                    "too large: the limit is %zu MB for a workflow file and %zu MB for a bundle",
                    WORKFLOW_FILE_LIMIT / MEGABYTE, BUNDLE_LIMIT / MEGABYTE);
}

bool source_read(const char *path, struct buffer *text, struct error *error)
{
    struct error cause = { 0 };
    if (!file_read(path, BUNDLE_LIMIT, text, &cause)) {
        if (cause.code == ERROR_LIMIT)
            refuse_size(path, error);
        error_set(error, cause.code, "%s", cause.message);
        error_clear(&cause);
        return false;
    }
    const char *start = buffer_text(text);
    bool is_utf16 = text_starts_with(start, "\xFF\xFE") || text_starts_with(start, "\xFE\xFF");
    return !is_utf16 || buffer_recode(text, "UTF-16", NULL, error) ||
           error_place(error, (struct source_pos){ path, 1, .column = 1 });
}

/* Whether the text starts as a JSON object does. It may still be YAML. */
static bool source_looks_like_json(const char *bytes, size_t size)
{
    size_t offset = utf8_bom_size(bytes, size);
    while (offset < size && isspace((unsigned char)bytes[offset]))
        offset++;
    return offset < size && bytes[offset] == '{';
}

enum dialect source_dialect(const struct tree *document)
{
    if (tree_get(document, "nodes"))
        return DIALECT_NATIVE;
    if (tree_get(document, "format"))
        return DIALECT_BUNDLE;
    if (tree_get(document, "schema_version"))
        return DIALECT_DAP;
    return tree_get(document, "graph") ? DIALECT_CHATDEV : DIALECT_NATIVE;
}

static struct tree *parse_either(struct arena *arena, const char *bytes, size_t size,
                                 const char *file, struct problems *problems)
{
    if (!source_looks_like_json(bytes, size))
        return yaml_read(arena, bytes, size, file, problems);
    struct tree *document = json_read(arena, bytes, size, file, problems);
    if (document || size > WORKFLOW_FILE_LIMIT ||
        problems->items[problems->count - 1].code == ERROR_LIMIT || text_ends_with(file, ".json"))
        return document;
    problems_free(problems);
    return yaml_read(arena, bytes, size, file, problems);
}

static const struct tree *find_too_deep(const struct tree *tree, int depth)
{
    if (tree->type != TREE_SCALAR && depth >= WORKFLOW_NESTING_LIMIT)
        return tree;
    TREE_EACH (member, tree) {
        const struct tree *found = find_too_deep(member, depth + 1);
        if (found)
            return found;
    }
    return NULL;
}

static struct tree *add_size_problem(const char *file, struct problems *problems)
{
    struct error error = { 0 };
    refuse_size(file, &error);
    problems_take(problems, &error);
    return NULL;
}

static struct tree *parse_within_limits(struct arena *arena, const char *bytes, size_t size,
                                        const char *file, struct problems *problems)
{
    bool is_json = source_looks_like_json(bytes, size);
    if (size > (is_json ? BUNDLE_LIMIT : WORKFLOW_FILE_LIMIT))
        return add_size_problem(file, problems);
    struct tree *document = parse_either(arena, bytes, size, file, problems);
    if (!document)
        return NULL;
    if (document->type != TREE_MAP && !tree_is_null(document)) {
        problems_add(problems, ERROR_INVALID, document->pos,
                     "this is not a workflow: expected a map with \"nodes\" and \"edges\"");
        return NULL;
    }
    enum dialect dialect = source_dialect(document);
    if (dialect == DIALECT_BUNDLE || dialect == DIALECT_DAP)
        return document;
    if (size > WORKFLOW_FILE_LIMIT)
        return add_size_problem(file, problems);
    const struct tree *too_deep = is_json ? find_too_deep(document, 0) : NULL;
    return too_deep ? reading_refuse_depth(too_deep->pos, problems) : document;
}

struct tree *source_parse(struct arena *arena, const char *bytes, size_t size, const char *file,
                          struct problems *problems)
{
    struct problems found = { 0 };
    struct tree *document = parse_within_limits(arena, bytes, size, file, &found);
    enum dialect dialect = source_dialect(document);
    VECTOR_EACH (problem, &found) {
        /* Their own tools let the later of two equal keys win. */
        if (problem->code == ERROR_CONFLICT)
            problem->code = dialect == DIALECT_CHATDEV || dialect == DIALECT_DAP ? ERROR_WARNING
                                                                                 : ERROR_INVALID;
        problems_take(problems, problem);
    }
    problems_free(&found);
    return document;
}

bool file_is_workflow(const char *path)
{
    struct arena arena = { 0 };
    struct buffer text = { 0 };
    struct problems problems = { 0 };
    const struct tree *document = NULL;
    if (file_read(path, WORKFLOW_FILE_LIMIT, &text, NULL))
        document = source_parse(&arena, buffer_text(&text), text.size, path, &problems);
    bool is_workflow = tree_get(tree_at(tree_get(document, "nodes"), 0), "type") ||
                       tree_get(tree_get(document, "graph"), "nodes") ||
                       (tree_get(document, "format") && tree_get(document, "workflow")) ||
                       (tree_get(document, "schema_version") && tree_get(document, "pipeline"));
    if (!document)
        is_workflow = text_starts_with(buffer_text(&text), "nodes:") ||
                      strstr(buffer_text(&text), "\nnodes:");
    problems_free(&problems);
    buffer_free(&text);
    arena_clear(&arena);
    return is_workflow;
}
