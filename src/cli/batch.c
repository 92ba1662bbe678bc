/* batch: a run of one code-sandbox node over a dataset. */
#include <string.h>

#include "commands.h"
#include "outcome.h"
#include "weir/expr/template.h"
#include "weir/model/schema.h"
#include "weir/nodes/registry.h"
#include "weir/os/files.h"

enum { CLUSTER_ATTEMPTS = 2 };

#define MILLISECONDS_OPTION(option, text)                                                          \
    .name = (option), .value_name = "MS", .type = ARGUMENT_COUNT, .help = (text)

/* An option's value is taken as typed, so whatever the field would expand is escaped. */
static void config_give(struct json *config, const struct field *field, const char *value)
{
    struct buffer text = { 0 };
    if (field->type == FIELD_TEMPLATE)
        template_write_literal(&text, value, false);
    else if (field->type == FIELD_TEXT)
        variables_escape(&text, value);
    else
        buffer_add_text(&text, value);
    struct json *given = field->type == FIELD_INTEGER ? json_new_number(value) : NULL;
    given = given ? given : json_new_text(buffer_text(&text));
    struct json *list = json_get(config, field->key);
    if (field->shape == FIELD_LIST)
        json_append(list ? list : json_add(config, field->key, json_new_array()), given);
    else
        json_set(config, field->key, given);
    buffer_free(&text);
}

/* An option such as --run-timeout sets the field run_timeout. */
static void config_give_options(struct json *config, struct field_table table,
                                const struct invocation *invocation)
{
    VECTOR_EACH (given, &invocation->options) {
        char *key = text_replaced(given->option->name, "-", "_");
        const struct field *field = field_find(table, key);
        if (field)
            config_give(config, field, given->value);
        free(key);
    }
}

static struct json *config_of_options(const struct invocation *invocation)
{
    struct field_table table = FIELDS_OF(&code_sandbox_kind);
    struct json *config = json_new_object();
    config_give(config, field_find(table, "dataset"), invocation_operand(invocation, 0));
    json_set_text(config, "name", "result");
    config_give_options(config, table, invocation);
    return config;
}

/* An option such as --partition is enough to mean --slurm. */
static void node_add_cluster(struct json *node, const struct invocation *invocation)
{
    const struct field *runs_on = field_find(node_fields, "runs_on");
    const struct field *slurm = field_find(FIELDS_OF(runs_on), "slurm");
    struct json *settings = json_new_object();
    config_give_options(settings, FIELDS_OF(slurm), invocation);
    if (!json_first(settings) && !invocation_has(invocation, "slurm")) {
        json_free(settings);
        return;
    }
    json_add(json_add(node, "runs_on", json_new_object()), "slurm", settings);
    /* A row fails only if it could not be run, as on a node that was lost. */
    json_set_integer(json_add(node, "retry", json_new_object()), "attempts", CLUSTER_ATTEMPTS);
}

static char *workflow_of_options(const struct invocation *invocation)
{
    struct json *workflow = json_new_object();
    char *name = text_format("batch %s", path_name(invocation_operand(invocation, 0)));
    json_set_text(workflow, "name", name);
    struct json *node =
        json_append(json_add(workflow, "nodes", json_new_array()), json_new_object());
    json_set_text(node, "id", "batch");
    json_set_text(node, "type", code_sandbox_kind.name);
    json_add(node, "config", config_of_options(invocation));
    node_add_cluster(node, invocation);
    char *text = json_print(workflow, JSON_COMPACT);
    json_free(workflow);
    free(name);
    return text;
}

static int batch(const struct invocation *invocation)
{
    char *text = workflow_of_options(invocation);
    struct launch launch = { .is_trusted = true, .is_generated = true };
    struct launch_options options = { .jobs = (int)invocation_number(invocation, "jobs", 0) };
    launch_load_text(&launch, NULL, text, strlen(text));
    int code = outcome_launch(invocation, &launch, &options);
    launch_free(&launch);
    free(text);
    return code;
}

static const struct command_option batch_options[] = {
    { .name = "target-column",
      .value_name = "COLUMN",
      .is_required = true,
      .help = "The column that holds the programs" },
    { .name = "language",
      .value_name = "LANGUAGE",
      .is_required = true,
      .help = "python, bash, javascript, c, c++, or one that the server has" },
    { .name = "output",
      .letter = 'o',
      .value_name = "OUT",
      .type = ARGUMENT_FILE,
      .is_required = true,
      .help = "Where the rows go: .csv, .tsv, .json, else JSON Lines" },
    { .name = "name", .value_name = "COLUMN", .help = "The column to add (result)" },
    { .name = "sandbox-url", .value_name = "URL", .help = "A Piston server to run them on" },
    { .name = "version", .value_name = "RANGE", .help = "The language's version" },
    { .name = "stdin", .value_name = "TEXT", .help = "What each program reads" },
    { .name = "args",
      .value_name = "ARG",
      .repeats = true,
      .help = "An argument for each program" },
    { .name = "python-packages",
      .value_name = "NAME",
      .repeats = true,
      .help = "A package that the runtime is meant to have" },
    { MILLISECONDS_OPTION("run-timeout", "Wall time to run each") },
    { MILLISECONDS_OPTION("run-cpu-time", "CPU time to run each") },
    { MILLISECONDS_OPTION("compile-timeout", "Wall time to compile each") },
    { MILLISECONDS_OPTION("compile-cpu-time", "CPU time to compile each") },
    { .name = "run-memory-limit",
      .value_name = "BYTES",
      .type = ARGUMENT_COUNT,
      .help = "Memory to run each" },
    { .name = "output-limit",
      .value_name = "BYTES",
      .type = ARGUMENT_COUNT,
      .help = "Most stdout, and stderr, to keep of each" },
    { .name = "slurm", .help = "Run them on the Slurm cluster" },
    { .name = "partition", .value_name = "NAME", .help = "Slurm: the partition to queue in" },
    { .name = "cpus",
      .value_name = "N",
      .type = ARGUMENT_COUNT,
      .help = "Slurm: CPUs for each job" },
    { .name = "memory", .value_name = "SIZE", .help = "Slurm: memory for each job, such as 1G" },
    { .name = "time", .value_name = "TIME", .help = "Slurm: the time limit of each job" },
    { JOBS_OPTION },
    { DETACH_OPTION },
    { QUIET_OPTION },
    { JSON_OPTION },
    { 0 },
};

const struct command batch_command = {
    .name = "batch",
    .group = GROUP_WORKFLOWS,
    .summary = "Run a column of programs in the sandbox",
    .description =
        "Reads CSV, TSV, JSON Lines or a JSON list, runs each row's program, and writes the rows "
        "in order with one more column: the result. It needs no trust. It is a run like any other, "
        "so `weir items last batch` shows the rows and `weir resume last` goes on after a stop.\n\n"
        "A program's exit code is only a result. The command exits 1 if the sandbox could not run "
        "some row.",
    .examples = "weir batch programs.csv --target-column code --language python -o scored.jsonl",
    .operands = { { .name = "DATASET", .type = ARGUMENT_FILE } },
    .options = batch_options,
    .run = batch,
};
