/* What a workflow would have to be trusted with. */
#include <string.h>
#include <unistd.h>

#include "environment.h"
#include "secrets.h"
#include "weir/expr/template.h"
#include "weir/model/mentions.h"
#include "weir/os/files.h"
#include "weir/runner/readiness.h"
#include "weir/store/home.h"
#include "weir/store/trust.h"

struct survey {
    const struct workflow *root;
    struct environment *environment;
    struct mask mask;
    struct arena arena;
    struct map listed;
    struct text_list *lines, variables;
};

bool readiness_environment_grants_trust(void)
{
    return text_equal(getenv("MAC_ALLOW_UNSAFE_CODE_EXECUTION"), "1");
}

static const char *survey_keep(struct survey *survey, char *text)
{
    return arena_adopt(&survey->arena, text, free);
}

/* Takes line over. */
static void survey_add(struct survey *survey, char *line)
{
    if (!map_put(&survey->listed, line, survey))
        text_list_give(survey->lines, text_masked(&survey->mask, MASK_HIDE, line));
    free(line);
}

/* The real path, or NULL if it is only known at run time. For a bundle, unpacked or not, it is that
 * beside the bundle, where its data comes from. */
static const char *survey_locate(struct survey *survey, const struct need *need)
{
    const struct workflow *root = survey->root;
    const char *name = environment_expand(survey->environment, need->workflow, need->name);
    if (!name || !template_is_plain(need->name))
        return NULL;
    const char *folder = need->workflow->folder;
    if (text_starts_with(folder, root->folder))
        folder = arena_format(&survey->arena, "%s%s", root->home, folder + strlen(root->folder));
    return survey_keep(survey, path_resolve(survey_keep(survey, path_join(folder, name))));
}

static bool survey_may_read(const struct survey *survey, const char *path)
{
    return path && path_is_inside(survey->root->home, path);
}

/* Writing a script, a trusted workflow, a grant or a file such as .bashrc amounts to running code.
 */
static bool survey_may_write(struct survey *survey, const char *path)
{
    return survey_may_read(survey, path) && !strstr(path + strlen(survey->root->home) - 1, "/.") &&
           !text_ends_with(path, ".py") && !text_ends_with(path, ".sh") &&
           access(path, X_OK) != 0 && !trust_is_granted(path) &&
           !path_is_inside(survey_keep(survey, home_path("trust")), path);
}

/* NULL if the need is harmless. */
static const char *survey_verb(struct survey *survey, const struct need *need)
{
    switch (need->type) {
    case NEED_HOST_CODE:
        return "runs";
    case NEED_NETWORK:
        return "connects to";
    case NEED_FILE:
    case NEED_DATA_FILE:
        return survey_may_read(survey, survey_locate(survey, need)) ? NULL : "reads";
    case NEED_OUTPUT_FILE:
        return survey_may_write(survey, survey_locate(survey, need)) ? NULL : "writes";
    default:
        return NULL;
    }
}

/* A variable must not hide where a connection goes. */
static const char *survey_object(struct survey *survey, const struct need *need)
{
    const char *name = need->name ? need->name : "";
    if (need->type != NEED_NETWORK)
        return name;
    const char *moved_to =
        need->detail ? environment_get(survey->environment, need->workflow, need->detail) : NULL;
    const char *address = text_is_blank(moved_to)
                              ? environment_expand(survey->environment, need->workflow, name)
                              : moved_to;
    return address ? address : name;
}

static void survey_take_need(struct survey *survey, const struct need *need)
{
    const char *verb = survey_verb(survey, need);
    if (verb)
        survey_add(survey, text_format("%s: %s %s", need->node ? need->node->id : "an edge", verb,
                                       survey_object(survey, need)));
}

static void survey_take_mention(void *context, const struct mention *mention)
{
    struct survey *survey = context;
    const char *var = json_get_text(mention->workflow->vars, mention->name);
    if (getenv(mention->name) && (!var || strstr(var, "${")))
        text_list_add(&survey->variables, mention->name);
}

/* Variables alone need no trust, but whoever is asked should know what could be sent. The line
 * comes first, since a long list is cut short. */
static void survey_take_variables(struct survey *survey, const struct need_list *needs)
{
    struct text_list *lines = survey->lines;
    if (lines->count)
        mentions_walk(survey->root, needs, survey_take_mention, survey);
    if (!survey->variables.count)
        return;
    text_list_sort_unique(&survey->variables);
    char *line = text_format("reads from your environment: %s",
                             survey_keep(survey, text_list_join(&survey->variables, ", ")));
    text_list_give(lines, line);
    memmove(lines->items + 1, lines->items, (lines->count - 1) * sizeof *lines->items);
    lines->items[0] = line;
}

static void survey_take_dotenvs(struct survey *survey)
{
    const struct workflow *root = survey->root;
    for (size_t i = 0; i < root->all_count; i++) {
        const char *dotenv = survey_keep(survey, path_join(root->all[i]->home, ".env"));
        if (file_exists(dotenv) && !path_is_inside(root->home, dotenv))
            survey_add(survey, text_format("reads variables from %s",
                                           survey_keep(survey, path_resolve(dotenv))));
    }
}

void readiness_list_trust_needs(const struct workflow *workflow, struct text_list *lines)
{
    struct survey survey = { .root = workflow,
                             .environment = environment_new(workflow, (const char *const *)environ),
                             .lines = lines };
    struct need_list needs = { .arena = &survey.arena };
    workflow_needs(workflow, &needs);
    survey.mask = secrets_mask(
        json_in_arena(&survey.arena, secrets_find(survey.environment, workflow, &needs)));
    VECTOR_EACH (need, &needs)
        survey_take_need(&survey, need);
    survey_take_dotenvs(&survey);
    survey_take_variables(&survey, &needs);
    VECTOR_FREE(&needs);
    environment_free(survey.environment);
    mask_free(&survey.mask);
    map_free(&survey.listed, NULL);
    text_list_free(&survey.variables);
    arena_clear(&survey.arena);
}
