/* What a workflow would have to be trusted with. */
#include <string.h>
#include <unistd.h>

#include "environment.h"
#include "weir/expr/template.h"
#include "weir/model/kind.h"
#include "weir/os/files.h"
#include "weir/runner/readiness.h"

bool readiness_environment_grants_trust(void)
{
    return text_equal(getenv("MAC_ALLOW_UNSAFE_CODE_EXECUTION"), "1");
}

/* A path that is only known at run time may lead anywhere. */
static bool need_leaves_folder(const struct need *need, const struct workflow *root,
                               struct environment *environment)
{
    const char *name = environment_expand(environment, need->workflow, need->name);
    if (!name || !template_is_plain(need->name))
        return true;
    char *path = path_join(need->workflow->folder, name);
    bool is_inside = path_is_inside(root->folder, path);
    free(path);
    return !is_inside;
}

/* NULL if the need is harmless. */
static const char *need_verb(const struct need *need, const struct workflow *root,
                             struct environment *environment)
{
    switch (need->type) {
    case NEED_HOST_CODE:
        return "runs";
    case NEED_NETWORK:
        return "connects to";
    case NEED_FILE:
    case NEED_DATA_FILE:
        return need_leaves_folder(need, root, environment) ? "reads" : NULL;
    case NEED_OUTPUT_FILE:
        return need_leaves_folder(need, root, environment) ? "writes" : NULL;
    default:
        return NULL;
    }
}

void readiness_list_trust_needs(const struct workflow *workflow, struct text_list *lines)
{
    struct arena arena = { 0 };
    struct need_list needs = { .arena = &arena };
    struct map listed = { 0 };
    struct environment *environment = environment_new(workflow, (const char *const *)environ);
    workflow_needs(workflow, &needs);
    VECTOR_EACH (need, &needs) {
        const char *verb = need_verb(need, workflow, environment);
        if (!verb)
            continue;
        const char *line =
            arena_format(&arena, "%s: %s %s", need->node ? need->node->id : "an edge", verb,
                         need->name ? need->name : "");
        if (!map_put(&listed, line, line))
            text_list_add(lines, line);
    }
    environment_free(environment);
    map_free(&listed, NULL);
    VECTOR_FREE(&needs);
    arena_clear(&arena);
}
