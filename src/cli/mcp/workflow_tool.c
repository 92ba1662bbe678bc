/* A workflow as a tool. A call starts a run and reports it once it has ended or waits for a person;
 * nothing here can answer a prompt. */
#include <string.h>

#include "server.h"
#include "weir/client/launch.h"
#include "weir/client/report.h"
#include "weir/client/runs.h"
#include "weir/os/files.h"
#include "weir/services/mcp.h"
#include "weir/store/watch.h"

/* An input of the workflow wins over either. */
#define INPUT_ARGUMENT "input"
#define RUN_ARGUMENT "run_id"

struct workflow_tool {
    const char *path; /* Real. */
    bool is_trusted, takes_input, takes_run;
};

struct followed_run {
    struct run_view *view;
    struct store_watch *watch;
};

static void followed_run_free(struct followed_run *run)
{
    store_watch_free(run->watch);
    run_view_close(run->view);
    free(run);
}

static void call_fail_with(struct served_call *call, struct problems *problems)
{
    struct text_list lines = { 0 };
    VECTOR_EACH (problem, problems)
        text_list_give(&lines, error_describe(problem));
    char *reason = text_list_join(&lines, "\n");
    served_call_fail(call, reason);
    free(reason);
    text_list_free(&lines);
    problems_free(problems);
}

/* Takes the report over, and leaves out what a model has no use for. */
static void call_reply_with_report(struct served_call *call, struct json *report,
                                   enum run_status status)
{
    static const char *const kept[] = {
        "id", "status", "output", "output_file", "error", "prompts"
    };
    struct json *reply = json_new_object();
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (json_get(report, kept[i]))
            json_add(reply, kept[i], json_detach(report, json_get(report, kept[i])));
    if (status == RUN_WAITING)
        json_set_text(reply, "next",
                      "A person must decide, in a terminal: `weir inbox` lists what waits. Then "
                      "call this tool with the id as " RUN_ARGUMENT " for the result.");
    json_free(report);
    served_call_reply(call, reply, status != RUN_SUCCEEDED && status != RUN_WAITING);
}

static void run_changed(void *context)
{
    struct served_call *call = context;
    struct followed_run *run = call->work;
    struct error error = { 0 };
    bool is_read = run_view_refresh(run->view, &error);
    enum run_status status = run->view->header.status;
    if (is_read && status == RUN_RUNNING)
        return;
    struct json *report = is_read ? run_report(run->view, &error) : NULL;
    followed_run_free(run);
    if (report)
        call_reply_with_report(call, report, status);
    else
        served_call_fail(call, error.message);
    error_clear(&error);
}

static bool call_follow(struct served_call *call, const char *run_id, struct error *error)
{
    const struct workflow_tool *tool = call->tool->context;
    struct followed_run *run = call->work = NEW(struct followed_run);
    run->view = run_view_open(run_id, error);
    if (run->view && !text_equal(run->view->header.path, tool->path))
        error_set(error, ERROR_INVALID, "%s is a run of another workflow", run_id);
    if (!error->code)
        run->watch = store_watch_run(call->loop, run_id, run_changed, call, error);
    if (!run->watch) {
        followed_run_free(run);
        return false;
    }
    run_changed(call);
    return true;
}

static bool launch_is_ready(struct launch *launch, const struct workflow_tool *tool,
                            const struct launch_options *options)
{
    launch_load(launch, tool->path);
    launch->is_trusted |= tool->is_trusted;
    if (launch_needs_trust(launch))
        problems_add(&launch->problems, ERROR_UNTRUSTED, (struct source_pos){ .file = tool->path },
                     "not trusted; a person can allow it with `weir trust`");
    return launch_check(launch, options);
}

static bool call_launch(struct served_call *call, struct run_id *id, struct problems *problems)
{
    const struct workflow_tool *tool = call->tool->context;
    struct json *inputs = json_new_object();
    struct launch_options options = { .inputs = inputs };
    JSON_EACH (argument, call->arguments) {
        if (tool->takes_input && text_equal(json_key(argument), INPUT_ARGUMENT))
            options.input = json_text(argument, NULL);
        else if (json_type(argument) != JSON_NULL &&
                 !(tool->takes_run && text_equal(json_key(argument), RUN_ARGUMENT)))
            json_add(inputs, json_key(argument), json_copy(argument));
    }
    options.input_size = options.input ? strlen(options.input) : 0;
    struct launch launch = { 0 };
    struct error error = { 0 };
    bool has_started =
        launch_is_ready(&launch, tool, &options) && launch_start(&launch, &options, id, &error);
    VECTOR_EACH (problem, &launch.problems)
        problems_take(problems, problem);
    problems_take(problems, &error);
    launch_free(&launch);
    json_free(inputs);
    return has_started;
}

static void workflow_start(struct served_call *call)
{
    const struct workflow_tool *tool = call->tool->context;
    const char *earlier = tool->takes_run ? json_get_text(call->arguments, RUN_ARGUMENT) : NULL;
    bool is_new = text_is_blank(earlier);
    struct problems problems = { 0 };
    struct error error = { 0 };
    struct run_id id;
    if (is_new ? call_launch(call, &id, &problems) : runs_find(earlier, &id, &error))
        if (call_follow(call, id.text, &error)) {
            problems_free(&problems);
            return;
        }
    problems_take(&problems, &error);
    call_fail_with(call, &problems);
}

/* Clients cancel a call when they tire of waiting, which is no reason to stop a deploy halfway. */
static void workflow_cancel(struct served_call *call)
{
    followed_run_free(call->work);
}

static struct json *listing_of(struct arena *arena, const struct workflow *workflow,
                               struct workflow_tool *tool)
{
    static const char *const schema_types[] = {
        [INPUT_STRING] = "string", [INPUT_NUMBER] = "number", [INPUT_BOOLEAN] = "boolean",
        [INPUT_CHOICE] = NULL,     [INPUT_FILE] = "string",   [INPUT_JSON] = NULL,
    };
    const char *name = mcp_tool_name(arena, text_unless_blank(workflow->name, "workflow"));
    struct json *listing = listing_new(name, text_is_blank(workflow->description)
                                                 ? arena_format(arena, "Run the workflow %s.", name)
                                                 : workflow->description);
    for (size_t i = 0; i < workflow->input_count; i++) {
        const struct input *input = &workflow->inputs[i];
        struct json *property =
            listing_add_property(listing, input->name, schema_types[input->type],
                                 input->description, !input->default_value);
        if (input->type == INPUT_CHOICE)
            json_add(property, "enum", json_copy(input->options));
        if (input->default_value)
            json_add(property, "default", json_copy(input->default_value));
        tool->takes_input &= !text_equal(input->name, INPUT_ARGUMENT);
        tool->takes_run &= !text_equal(input->name, RUN_ARGUMENT);
    }
    if (tool->takes_input)
        listing_add_property(listing, INPUT_ARGUMENT, "string", "Text for the first steps.", false);
    if (tool->takes_run)
        listing_add_property(listing, RUN_ARGUMENT, "string",
                             "Report this earlier run, and start no new one.", false);
    return json_in_arena(arena, listing);
}

bool workflow_tool_add(struct served_tools *tools, struct arena *arena, const char *path,
                       bool is_trusted, struct problems *problems)
{
    struct workflow_tool *tool = ARENA_NEW(arena, struct workflow_tool);
    *tool = (struct workflow_tool){ .path = arena_adopt(arena, path_resolve(path), free),
                                    .is_trusted = is_trusted,
                                    .takes_input = true,
                                    .takes_run = true };
    struct launch launch = { .is_trusted = is_trusted };
    launch_load(&launch, path);
    if (!problems_error_count(&launch.problems)) {
        struct json *listing = listing_of(arena, launch.workflow, tool);
        const char *name = json_get_text(listing, "name");
        VECTOR_EACH (other, tools)
            if (text_equal(json_get_text(other->listing, "name"), name))
                problems_add(&launch.problems, ERROR_INVALID, (struct source_pos){ .file = path },
                             "another tool is named %s too; give the workflow another name", name);
        VECTOR_PUSH(tools, (struct served_tool){ listing, tool, workflow_start, workflow_cancel });
    }
    bool is_added = !problems_error_count(&launch.problems);
    VECTOR_EACH (problem, &launch.problems)
        problems_take(problems, problem);
    launch_free(&launch);
    return is_added;
}
