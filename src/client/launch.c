#include "weir/client/launch.h"

#include <string.h>

#include "source.h"
#include "weir/client/config.h"
#include "weir/format/bundle.h"
#include "weir/model/inputs.h"
#include "weir/nodes/registry.h"
#include "weir/os/files.h"
#include "weir/runner/readiness.h"
#include "weir/runner/run.h"
#include "weir/sched/sched.h"
#include "weir/store/trust.h"

static bool identity_is_trusted(void *context UNUSED, const char *identity)
{
    return readiness_environment_grants_trust() || (identity && trust_is_granted(identity));
}

const struct load_options launch_load_options = { .kinds = &node_registry,
                                                  .is_trusted = identity_is_trusted };

static bool launch_trusts(void *context, const char *identity)
{
    const struct launch *launch = context;
    identity = identity ? identity : launch->trust_key;
    return launch->is_trusted || identity_is_trusted(NULL, identity) ||
           (identity && text_equal(identity, launch->inherited_trust));
}

/* A subgraph that was left unread is a reason to ask for trust, and no mistake in the file. */
static void launch_examine(struct launch *launch)
{
    size_t kept = 0;
    VECTOR_EACH (problem, &launch->problems) {
        if (problem->code != ERROR_UNTRUSTED) {
            launch->problems.items[kept++] = *problem;
            continue;
        }
        text_list_add(&launch->trust_needs, problem->message);
        error_clear(problem);
    }
    launch->is_partial = kept != launch->problems.count;
    launch->problems.count = kept;
    if (!launch->workflow)
        return;
    if (launch->workflow->identity) {
        text_assign(&launch->trust_key, launch->workflow->identity);
    }
    launch->is_trusted = launch_trusts(launch, NULL);
    readiness_list_trust_needs(launch->workflow, &launch->trust_needs);
}

static void launch_unload(struct launch *launch)
{
    workflow_free(launch->workflow);
    problems_free(&launch->problems);
    text_list_free(&launch->trust_needs);
}

static void launch_read(struct launch *launch)
{
    struct load_options options = { &node_registry, launch_trusts, launch };
    launch_unload(launch);
    launch->workflow = launch->text.bytes
                           ? workflow_load_text(launch->text.bytes, launch->text.size, launch->path,
                                                &options, &launch->problems)
                           : workflow_load(launch->path, &options, &launch->problems);
    launch_examine(launch);
}

void launch_load(struct launch *launch, const char *path)
{
    launch->path = text_copy(path);
    launch_read(launch);
}

void launch_load_text(struct launch *launch, const char *path, const char *text, size_t size)
{
    if (!path || !file_holds(path, text, size)) {
        launch->text = (struct buffer){ text_copy_bytes(text, size), size, size + 1 };
        launch->trust_key = path ? path_resolve(path) : NULL;
    }
    launch_load(launch, path);
}

void launch_adopt(struct launch *launch, struct workflow *workflow)
{
    launch->workflow = workflow;
    launch_examine(launch);
}

void launch_load_earlier(struct launch *launch, const char *run_id)
{
    struct error error = { 0 };
    struct arena arena = { 0 };
    struct run_header header;
    struct store *store = store_open(run_id, &error);
    struct workflow *earlier = store && store_read_header(store, &arena, &header, &error)
                                   ? runner_read_workflow(store, &error)
                                   : NULL;
    bool was_trusted = earlier && runner_was_trusted(store);
    store_close(store);
    if (!earlier) {
        problems_take(&launch->problems, &error);
    } else if (header.path) {
        launch->inherited_trust = was_trusted ? text_copy(earlier->identity) : NULL;
        workflow_free(earlier);
        launch_load(launch, header.path);
    } else {
        launch->is_trusted |= was_trusted;
        launch_adopt(launch, earlier);
    }
    arena_clear(&arena);
}

void launch_free(struct launch *launch)
{
    launch_unload(launch);
    if (launch->scratch_folder)
        tree_remove(launch->scratch_folder, NULL);
    free(launch->scratch_folder);
    free(launch->trust_key);
    free(launch->inherited_trust);
    free(launch->path);
    buffer_free(&launch->text);
    json_free(launch->inputs);
    *launch = (struct launch){ 0 };
}

bool launch_needs_trust(const struct launch *launch)
{
    return !launch->is_trusted && launch->trust_needs.count;
}

bool launch_grant_trust(struct launch *launch, struct error *error)
{
    launch->is_trusted = !launch->trust_key || trust_grant(launch->trust_key, error);
    return launch->is_trusted;
}

bool launch_revoke_trust(struct launch *launch, struct error *error)
{
    launch->is_trusted = false;
    return !launch->trust_key || trust_revoke(launch->trust_key, error);
}

static bool path_change_trust(const char *path, bool (*change)(const char *, struct error *),
                              struct error *error)
{
    char *real_path = path_resolve(path);
    bool ok = change(real_path, error);
    free(real_path);
    return ok;
}

bool launch_trust_path(const char *path, struct error *error)
{
    return path_change_trust(path, trust_grant, error);
}

bool launch_distrust_path(const char *path, struct error *error)
{
    return path_change_trust(path, trust_revoke, error);
}

bool launch_unpack(struct launch *launch, struct error *error)
{
    if (!launch->workflow || !launch->workflow->file_count || launch->scratch_folder)
        return true;
    char *folder = home_path("unpacked-XXXXXX");
    if (!home_make(error) || !mkdtemp(folder)) {
        free(folder);
        return error_from_errno(error, "cannot unpack the bundle");
    }
    launch->scratch_folder = folder;
    return bundle_unpack(launch->workflow, folder, error);
}

/* Adds the earlier run's value of each input that the workflow still has and given lacks. */
static bool launch_inherit_inputs(const struct launch *launch, const char *run_id,
                                  struct json *given, struct error *error)
{
    struct store *store = store_open(run_id, error);
    struct json *earlier = store ? runner_read_inputs(store, error) : NULL;
    store_close(store);
    if (!earlier)
        return false;
    for (size_t i = 0; i < launch->workflow->input_count; i++) {
        const char *name = launch->workflow->inputs[i].name;
        if (json_get(earlier, name) && !json_get(given, name))
            json_add(given, name, json_copy(json_get(earlier, name)));
    }
    json_free(earlier);
    return true;
}

static void launch_check_options(struct launch *launch, const struct launch_options *options)
{
    struct error error = { 0 };
    struct json *given = options->inputs ? json_copy(options->inputs) : json_new_object();
    if (options->earlier_run && !launch_inherit_inputs(launch, options->earlier_run, given, &error))
        problems_take(&launch->problems, &error);
    json_free(launch->inputs);
    launch->inputs = inputs_resolve(launch->workflow, given, ".", &launch->problems);
    json_free(given);

    const char *id = options->only_node ? options->only_node : options->from_node;
    if (id && !workflow_require_node(launch->workflow, id, &error))
        problems_take(&launch->problems, &error);
    if (options->state && !sched_check_state(launch->workflow, options->state, &error))
        problems_take(&launch->problems, &error);
}

static void problems_drop_places(struct problems *problems, const char *file)
{
    VECTOR_EACH (problem, problems) {
        if (text_equal(problem->pos.file, file)) {
            free((char *)problem->pos.file);
            problem->pos = NOWHERE;
        }
    }
}

bool launch_check(struct launch *launch, const struct launch_options *options)
{
    if (launch->is_partial && launch->is_trusted)
        launch_read(launch);
    if (!launch->workflow)
        return false;
    struct error error = { 0 };
    if (launch_unpack(launch, &error))
        readiness_check(launch->workflow, !launch_needs_trust(launch), &launch->problems);
    else
        problems_take(&launch->problems, &error);
    if (options)
        launch_check_options(launch, options);
    readiness_hide_secrets(launch->workflow, &launch->problems);
    if (launch->is_generated)
        problems_drop_places(&launch->problems, launch->workflow->source->pos.file);
    problems_sort(&launch->problems);
    return !problems_error_count(&launch->problems);
}

bool launch_start(const struct launch *launch, const struct launch_options *options,
                  struct run_id *id, struct error *error)
{
    if (launch_needs_trust(launch))
        return error_set(error, ERROR_UNTRUSTED, "%s is not trusted",
                         launch->path ? launch->path : "the workflow");
    struct arena arena = { 0 };
    struct problems ignored = { 0 };
    struct run_request request = {
        .workflow = launch->workflow,
        .is_trusted = launch->is_trusted,
        .inputs = launch->inputs,
        .input = options->input,
        .input_size = options->input_size,
        .state = options->state,
        .jobs = options->jobs,
        .on_prompt = user_config_load(&arena, &ignored)->on_prompt,
        .earlier_run = options->earlier_run,
        .from_node = options->from_node,
        .only_node = options->only_node,
    };
    bool ok = runner_start(&request, id, error);
    problems_free(&ignored);
    arena_clear(&arena);
    return ok;
}
