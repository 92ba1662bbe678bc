/* Starting runs: run and rerun. */
#include <string.h>

#include "commands.h"
#include "outcome.h"
#include "weir/client/runs.h"
#include "weir/os/files.h"

#define INPUTS_OPTION                                                                              \
    .name = "set", .letter = 'i', .value_name = "NAME=VALUE", .repeats = true,                     \
    .help = "Give one of the workflow's inputs"

static struct json *read_inputs(const struct invocation *invocation, struct problems *problems)
{
    struct json *inputs = json_new_object();
    struct text_list given = { 0 };
    invocation_list(invocation, "set", &given);
    VECTOR_EACH (pair, &given) {
        char *equals = strchr(*pair, '=');
        if (!equals || equals == *pair) {
            problems_add(problems, ERROR_INVALID, NOWHERE, "-i takes NAME=VALUE, not \"%s\"",
                         *pair);
            continue;
        }
        *equals = '\0';
        json_set_text(inputs, *pair, equals + 1);
    }
    text_list_free(&given);
    return inputs;
}

static bool read_named_file(const char *path, struct buffer *out, struct error *error)
{
    return file_read(text_equal(path, "-") ? "/dev/stdin" : path, PAYLOAD_READ_LIMIT, out, error);
}

static struct json *read_state(const char *given, struct problems *problems)
{
    const char *file = *given == '@' ? given + 1 : NULL;
    struct buffer text = { 0 };
    struct error error = { 0 };
    struct json *state = NULL;
    if (!file)
        buffer_add_text(&text, given);
    if (!file || read_named_file(file, &text, &error)) {
        size_t skipped = utf8_bom_size(buffer_text(&text), text.size);
        state = json_parse(buffer_text(&text) + skipped, text.size - skipped, &error);
    }
    struct source_pos pos = { file ? file : "--state", error.pos.line, .column = error.pos.column };
    if (!state)
        problems_add(problems, error.code, pos.line ? pos : NOWHERE, "%s", error.message);
    else if (json_type(state) != JSON_OBJECT)
        problems_add(problems, ERROR_INVALID, NOWHERE, "--state takes a JSON object, not %s",
                     json_type_name(state));
    error_clear(&error);
    buffer_free(&text);
    return state;
}

/* What it reads lives in arena. */
static struct launch_options read_options(const struct invocation *invocation, struct arena *arena,
                                          struct problems *problems)
{
    const char *state = invocation_text(invocation, "state");
    const char *input_file = invocation_text(invocation, "input-file");
    struct launch_options options = {
        .inputs = json_in_arena(arena, read_inputs(invocation, problems)),
        .input = invocation_text(invocation, "input"),
        .state = state ? json_in_arena(arena, read_state(state, problems)) : NULL,
        .jobs = (int)invocation_number(invocation, "jobs", 0),
        .from_node = invocation_text(invocation, "from"),
    };
    options.input_size = options.input ? strlen(options.input) : 0;
    struct buffer input = { 0 };
    struct error error = { 0 };
    if (input_file && options.input)
        error_set(&error, ERROR_INVALID, "give --input or --input-file, not both");
    else if (input_file && read_named_file(input_file, &input, &error))
        options.input = arena_copy(arena, buffer_text(&input), options.input_size = input.size);
    if (invocation_has(invocation, "jobs") && !options.jobs)
        error_set(&error, ERROR_INVALID, "--jobs must be at least 1");
    if (error.code)
        problems_take(problems, &error);
    buffer_free(&input);
    return options;
}

static int start(const struct invocation *invocation, const char *earlier_run)
{
    struct arena arena = { 0 };
    struct problems mistakes = { 0 };
    struct launch launch = { .is_trusted = invocation_has(invocation, "trust") };
    struct launch_options options = read_options(invocation, &arena, &mistakes);
    options.earlier_run = earlier_run;
    int code;
    if (mistakes.count) {
        code = command_refuse_problems(invocation, &mistakes);
    } else {
        if (earlier_run)
            launch_load_earlier(&launch, earlier_run);
        else
            launch_load(&launch, invocation_operand(invocation, 0));
        code = outcome_launch(invocation, &launch, &options);
    }
    launch_free(&launch);
    problems_free(&mistakes);
    arena_clear(&arena);
    return code;
}

static int run(const struct invocation *invocation)
{
    return start(invocation, NULL);
}

static int rerun(const struct invocation *invocation)
{
    struct error error = { 0 };
    struct run_id earlier;
    if (invocation_has(invocation, "from") == invocation_has(invocation, "failed"))
        error_set(&error, ERROR_INVALID, "give either --from NODE or --failed");
    if (error.code || !runs_find(invocation_operand(invocation, 0), &earlier, &error))
        return command_refuse(invocation, &error);
    return start(invocation, earlier.text);
}

const struct command run_command = {
    .name = "run",
    .group = GROUP_WORKFLOWS,
    .summary = "Run a workflow and follow it",
    .description =
        "The run goes on in the background, whatever becomes of this command. Progress and logs "
        "go to stderr, and only the run's output to stdout. On a terminal, prompts are asked in "
        "place, and Ctrl-C asks whether to cancel or detach. Elsewhere it returns once the run "
        "has ended or needs a person.\n\n"
        "Exit codes: 0 succeeded, 1 failed, 2 nothing ran, 3 waiting for a person, 4 rejected or "
        "cancelled, 5 paused or interrupted.",
    .examples = "weir run release.yaml -i version=1.4\n"
                "weir run review.yaml --input \"Tidy the parser\" --detach",
    .operands = { { .name = "FILE", .type = ARGUMENT_FILE } },
    .options =
        (const struct command_option[]){
            { INPUTS_OPTION },
            { .name = "input", .value_name = "TEXT", .help = "The message for the start nodes" },
            { .name = "input-file",
              .value_name = "FILE",
              .type = ARGUMENT_FILE,
              .help = "The same from a file, or from stdin for -" },
            { .name = "state",
              .value_name = "JSON|@FILE",
              .help = "Keys to set in the initial state" },
            { JOBS_OPTION },
            { TRUST_OPTION },
            { DETACH_OPTION },
            { QUIET_OPTION },
            { JSON_OPTION },
            { 0 },
        },
    .run = run,
};

const struct command rerun_command = {
    .name = "rerun",
    .group = GROUP_STEERING,
    .summary = "Run the workflow as it is now, reusing earlier results",
    .description = "Starts a new run with the earlier run's inputs and a copy of its workspace, "
                   "and follows it as `weir run` does. Gates ask again.",
    .examples = "weir rerun last --from deploy\nweir rerun k3x9q2 --failed",
    .operands = { { RUN_OPERAND } },
    .options =
        (const struct command_option[]){
            { .name = "from",
              .value_name = "NODE",
              .type = ARGUMENT_NODE,
              .help = "Reuse the results upstream of this node" },
            { .name = "failed", .help = "Reuse every visit and unchanged item that exited 0" },
            { INPUTS_OPTION },
            { JOBS_OPTION },
            { TRUST_OPTION },
            { DETACH_OPTION },
            { QUIET_OPTION },
            { JSON_OPTION },
            { 0 },
        },
    .run = rerun,
};
