#include "problem_map.h"

#include <string.h>

#include "weir/runner/readiness.h"

/* Problems come sorted, so one pass over the text places them all. */
struct text_cursor {
    const struct buffer *text;
    size_t line_start;
    int line;
};

static size_t cursor_seek(struct text_cursor *cursor, struct source_pos pos)
{
    const char *text = buffer_text(cursor->text);
    size_t size = cursor->text->size;
    if (pos.line < cursor->line || !cursor->line) {
        cursor->line = 1;
        cursor->line_start = utf8_bom_size(text, size);
    }
    for (const char *end; cursor->line < pos.line; cursor->line++) {
        if (!(end = memchr(text + cursor->line_start, '\n', size - cursor->line_start)))
            return size;
        cursor->line_start = (size_t)(end + 1 - text);
    }
    return cursor->line_start + utf8_prefix_size(text + cursor->line_start,
                                                 size - cursor->line_start,
                                                 (size_t)MAX_OF(pos.column - 1, 0));
}

bool problem_is_in(const struct mapped_problem *problem, const struct tree *tree)
{
    return tree && problem->offset >= (tree->key ? tree->span.key_start : tree->span.start) &&
           problem->offset <= tree->span.end;
}

enum severity problem_severity(const struct mapped_problem *problem)
{
    return problem->error->code == ERROR_WARNING ? SEVERITY_WARNING : SEVERITY_ERROR;
}

static const struct tree *owner_source(const struct workflow *workflow, enum owner_type owner,
                                       size_t index)
{
    return owner == OWNER_NODE ? workflow->nodes[index].source : workflow->edges[index].source;
}

/* Nodes and edges are in the order of the text. */
static bool problem_find_owner(struct mapped_problem *problem, const struct workflow *workflow,
                               enum owner_type owner, size_t count)
{
    size_t low = 0, high = count;
    while (low + 1 < high) {
        size_t middle = low + (high - low) / 2;
        if (owner_source(workflow, owner, middle)->span.start <= problem->offset)
            low = middle;
        else
            high = middle;
    }
    if (!count || !problem_is_in(problem, owner_source(workflow, owner, low)))
        return false;
    problem->owner = owner;
    problem->index = low;
    return true;
}

static void problem_find_subgraph(struct mapped_problem *problem, const struct workflow *workflow)
{
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct workflow *subgraph = workflow->nodes[i].subgraph;
        if (subgraph && text_equal(subgraph->source->pos.file, problem->error->pos.file)) {
            problem->owner = OWNER_NODE;
            problem->index = i;
            return;
        }
    }
}

static void problems_place(struct problem_map *map, const struct document *document,
                           const struct problems *problems)
{
    const struct workflow *workflow = document_workflow(document);
    struct text_cursor cursor = { .text = document_text(document) };
    VECTOR_EACH (error, problems) {
        struct mapped_problem problem = { error, OWNER_WORKFLOW, 0, SIZE_MAX };
        if (workflow->node_count && !text_equal(error->pos.file, workflow->source->pos.file)) {
            problem_find_subgraph(&problem, workflow);
        } else if (error->pos.line) {
            problem.offset = cursor_seek(&cursor, error->pos);
            if (!problem_find_owner(&problem, workflow, OWNER_NODE, workflow->node_count))
                problem_find_owner(&problem, workflow, OWNER_EDGE, workflow->edge_count);
        }
        uint8_t *worst = problem.owner == OWNER_NODE ? map->node_severities : map->edge_severities;
        if (problem.owner != OWNER_WORKFLOW)
            worst[problem.index] = MAX_OF(worst[problem.index], problem_severity(&problem));
        map->error_count += problem_severity(&problem) == SEVERITY_ERROR;
        VECTOR_PUSH(map, problem);
    }
}

static void find_lacking(struct problem_map *map, const struct workflow *root)
{
    readiness_glance(root, &map->lacking);
    readiness_hide_secrets(root, &map->lacking);
    problems_sort(&map->lacking);
    map->is_unready = problems_error_count(&map->lacking);
    VECTOR_EACH (problem, &map->lacking)
        problem->code = ERROR_WARNING;
}

void problem_map_build(struct problem_map *map, const struct document *document)
{
    const struct workflow *workflow = document_workflow(document);
    problem_map_free(map);
    map->node_severities = NEW_ARRAY(uint8_t, workflow->node_count + 1);
    map->edge_severities = NEW_ARRAY(uint8_t, workflow->edge_count + 1);
    problems_place(map, document, document_problems(document));
    if (workflow->node_count)
        find_lacking(map, document_root(document));
    problems_place(map, document, &map->lacking);
}

void problem_map_free(struct problem_map *map)
{
    problems_free(&map->lacking);
    VECTOR_FREE(map);
    free(map->node_severities);
    free(map->edge_severities);
    *map = (struct problem_map){ 0 };
}
