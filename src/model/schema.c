#include "weir/model/schema.h"

#define CHOICES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define OBJECT_OF(table) .type = FIELD_OBJECT, .fields = (table), .field_count = COUNT_OF(table)
#define COUNT_FROM(lowest) .type = FIELD_INTEGER, .minimum = (lowest), .maximum = INT32_MAX

/* Choices that the model keeps as an enum are listed in that enum's order. */

static const struct field input[] = {
    { .key = "type",
      .type = FIELD_CHOICE,
      .choices = CHOICES("string", "number", "boolean", "choice", "file", "json"),
      .help =
          "What the value is. Without it: choice if there are options, else the default's type." },
    { .key = "description", .type = FIELD_NAME, .help = "Shown when the value is asked for." },
    { .key = "default", .type = FIELD_JSON, .help = "Without a default the input is required." },
    { .key = "options",
      .type = FIELD_NAME,
      .shape = FIELD_LIST,
      .help = "The values of a choice." },
};

static const struct field budget[] = {
    { .key = "usd", .type = FIELD_NUMBER, .help = "Most that model calls may cost, in dollars." },
    { .key = "tokens", .type = FIELD_INTEGER, .help = "Most tokens, in and out." },
    { .key = "seconds", .type = FIELD_DURATION, .help = "Longest that the run may take." },
};

static const struct field workflow[] = {
    { .key = "weir",
      COUNT_FROM(1),
      .default_text = "1",
      .is_advanced = true,
      .help = "Version of the file format." },
    { .key = "name",
      .type = FIELD_NAME,
      .help = "Shown in lists of runs; by default the file's name." },
    { .key = "description",
      .type = FIELD_NAME,
      .is_multiline = true,
      .help = "What the workflow is for." },
    { .key = "inputs",
      OBJECT_OF(input),
      .shape = FIELD_MAP,
      .short_key = "type",
      .help = "Values given when a run starts, read as inputs.NAME or $INPUT_NAME." },
    { .key = "vars",
      .type = FIELD_TEXT,
      .shape = FIELD_MAP,
      .help = "Values for ${NAME}, also set in the environment of each step." },
    { .key = "secrets",
      .type = FIELD_NAME,
      .shape = FIELD_LIST,
      .help = "Variables whose values are never stored or shown." },
    { .key = "state",
      .type = FIELD_JSON,
      .help = "The JSON object that the run's state starts as." },
    { .key = "state_keys",
      .type = FIELD_JSON,
      .is_advanced = true,
      .help = "The keys that the state may have, each with its type; others go under extensions." },
    { .key = "start",
      .type = FIELD_NODE_ID,
      .shape = FIELD_LIST,
      .help = "Nodes that run first; by default those with no edge into them." },
    { .key = "end",
      .type = FIELD_NODE_ID,
      .shape = FIELD_LIST,
      .help = "Nodes whose output is the run's, in order of preference." },
    { .key = "finally",
      .type = FIELD_NODE_ID,
      .shape = FIELD_LIST,
      .help = "Nodes that run last, in order, however the run ends." },
    { .key = "succeed_when",
      .type = FIELD_EXPRESSION,
      .help = "The run fails if this is false at its end." },
    { .key = "result",
      .type = FIELD_CHOICE,
      .choices = CHOICES("output", "vote"),
      .default_text = "output",
      .is_advanced = true,
      .help = "With vote, the run's output is the one that most nodes gave." },
    { .key = "max_passes",
      COUNT_FROM(1),
      .default_text = "100",
      .help = "Most passes of any one loop." },
    { .key = "on_max_passes",
      .type = FIELD_CHOICE,
      .choices = CHOICES("fail", "continue"),
      .default_text = "fail",
      .is_advanced = true,
      .help = "Whether a loop that reaches max_passes fails or just ends." },
    { .key = "max_visits",
      COUNT_FROM(1),
      .is_advanced = true,
      .help = "Most visits in the run, counted afresh after each gate." },
    { .key = "budget", OBJECT_OF(budget), .help = "Limits that stop the run." },
    { .key = "overlap",
      .type = FIELD_CHOICE,
      .choices = CHOICES("allow", "refuse"),
      .default_text = "allow",
      .help = "Whether a second run may start while one is live." },
    { .key = "include",
      .type = FIELD_NAME,
      .shape = FIELD_LIST,
      .help = "Globs of files that go into the workspace and into a bundle." },
    { .key = "nodes", .type = FIELD_JSON, .help = "The list of nodes." },
    { .key = "edges", .type = FIELD_JSON, .help = "The list of edges." },
    { .key = "layout",
      .type = FIELD_JSON,
      .help = "[column, row] of each node that was placed by hand." },
};

static const struct field gate[] = {
    { .key = "message",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .help = "What the person is asked." },
    { .key = "when", .type = FIELD_EXPRESSION, .help = "Ask only if this is true." },
    { .key = "timeout", .type = FIELD_DURATION, .help = "Reject if nobody has decided by then." },
};

static const struct field retry[] = {
    { .key = "attempts",
      COUNT_FROM(1),
      .default_text = "3",
      .help = "Tries in all, the first included." },
    { .key = "delay",
      .type = FIELD_DURATION,
      .default_text = "0s",
      .help = "Wait before the second try." },
    { .key = "backoff",
      .type = FIELD_NUMBER,
      .minimum = 1,
      .default_text = "1",
      .help = "Each further wait is this many times longer." },
};

static const struct field each[] = {
    { .key = "list", .type = FIELD_EXPRESSION, .help = "An expression that gives the items." },
    { .key = "file",
      .type = FIELD_TEMPLATE,
      .help = "A CSV, TSV, JSON Lines or JSON file of items." },
};

static const struct field slurm[] = {
    { .key = "partition", .type = FIELD_TEXT, .help = "The partition to queue in." },
    { .key = "cpus", COUNT_FROM(1), .help = "CPUs for each job." },
    { .key = "memory", .type = FIELD_TEXT, .help = "Memory for each job, such as 4G." },
    { .key = "gpus", .type = FIELD_TEXT, .help = "GPUs for each job: a count, or TYPE:COUNT." },
    { .key = "time",
      .type = FIELD_TEXT,
      .help = "Time limit of each job: a duration, or Slurm's H:MM:SS." },
};

static const struct field runs_on[] = {
    { .key = "slurm", OBJECT_OF(slurm), .required = true, .help = "Run through srun." },
};

static const struct field node[] = {
    { .key = "id", .type = FIELD_NAME, .required = true, .help = "The node's name: any text." },
    { .key = "type", .type = FIELD_NAME, .required = true, .help = "What the node does." },
    { .key = "description",
      .type = FIELD_NAME,
      .is_multiline = true,
      .help = "What the node is for." },
    { .key = "gate",
      OBJECT_OF(gate),
      .short_key = "message",
      .help = "Wait for a person's approval before each visit." },
    { .key = "retry",
      OBJECT_OF(retry),
      .short_key = "attempts",
      .help = "Try again after a failure." },
    { .key = "allow_failure",
      .type = FIELD_BOOLEAN,
      .default_text = "false",
      .help = "A failure here does not fail the run." },
    { .key = "fail_when",
      .type = FIELD_EXPRESSION,
      .help = "The visit fails if this is true of its result." },
    { .key = "failure_text",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .is_advanced = true,
      .help = "Replaces the message of a failed visit." },
    { .key = "join",
      .type = FIELD_CHOICE,
      .choices = CHOICES("any", "all", "always"),
      .default_text = "any",
      .help = "Run if any edge into the node fired, if all did, or whatever happened." },
    { .key = "route",
      .type = FIELD_CHOICE,
      .choices = CHOICES("all", "first"),
      .default_text = "all",
      .help = "Fire every edge that matches, or only the first." },
    { .key = "each",
      OBJECT_OF(each),
      .short_key = "list",
      .help = "Run once for each item of a list or file." },
    { .key = "parallel", COUNT_FROM(1), .help = "Items at a time; by default 1." },
    { .key = "max_failures",
      COUNT_FROM(1),
      .default_text = "1",
      .help = "No new item starts after this many have failed." },
    { .key = "save",
      .type = FIELD_NAME,
      .help = "Store the node's data, else its output, at this state key." },
    { .key = "set",
      .type = FIELD_EXPRESSION,
      .shape = FIELD_MAP,
      .is_advanced = true,
      .help = "State keys to store after each visit, each with its expression." },
    { .key = "parse_output",
      .type = FIELD_NAME,
      .shape = FIELD_LIST,
      .is_advanced = true,
      .help = "State keys to take from a JSON object in the output." },
    { .key = "context_window",
      COUNT_FROM(-1),
      .is_advanced = true,
      .help = "Messages kept for the next visit: 0 for none, -1 for all." },
    { .key = "runs_on",
      OBJECT_OF(runs_on),
      .is_advanced = true,
      .help = "Where the work runs, if not here." },
    { .key = "config", .type = FIELD_JSON, .help = "The settings of the node's type." },
};

#define PATTERN_FIELDS                                                                             \
    { .key = "pattern", .type = FIELD_REGEX, .help = "The regular expression." },                  \
        { .key = "group",                                                                          \
          .type = FIELD_NAME,                                                                      \
          .help = "The group to take, by number or name; by default the match." },                 \
        { .key = "case_sensitive",                                                                 \
          .type = FIELD_BOOLEAN,                                                                   \
          .default_text = "true",                                                                  \
          .help = "Whether case counts." },                                                        \
        { .key = "multiline",                                                                      \
          .type = FIELD_BOOLEAN,                                                                   \
          .default_text = "false",                                                                 \
          .help = "^ and $ match at each line." },                                                 \
    {                                                                                              \
        .key = "dotall", .type = FIELD_BOOLEAN, .default_text = "false",                           \
        .help = "A dot matches a newline too."                                                     \
    }

static const struct field process_config[] = {
    PATTERN_FIELDS,
    { .key = "multiple",
      .type = FIELD_BOOLEAN,
      .default_text = "false",
      .help = "Take every match, one a line." },
    { .key = "template",
      .type = FIELD_NAME,
      .help = "Text in which {match} stands for each value." },
    { .key = "on_no_match",
      .type = FIELD_CHOICE,
      .choices = CHOICES("pass", "default", "drop"),
      .default_text = "pass",
      .help = "Keep the text, use default_value, or drop the message." },
    { .key = "default_value", .type = FIELD_NAME, .help = "The text when nothing matches." },
    { .key = "name",
      .type = FIELD_NAME,
      .choices = CHOICES("uppercase_payload", "code_save_and_run"),
      .help = "The function: one of weir's, or one of yours in functions/edge_processor/." },
};

static const struct field process[] = {
    { .key = "type",
      .type = FIELD_CHOICE,
      .choices = CHOICES("regex_extract", "function"),
      .required = true,
      .help = "How the message is changed." },
    { .key = "config",
      OBJECT_OF(process_config),
      .required = true,
      .help = "The settings of that type." },
};

static const struct field split_config[] = {
    PATTERN_FIELDS,
    { .key = "on_no_match",
      .type = FIELD_CHOICE,
      .choices = CHOICES("pass", "empty"),
      .default_text = "pass",
      .help = "Without a match, the unit is the whole message or is empty." },
    { .key = "json_path",
      .type = FIELD_NAME,
      .help = "Keys and indexes, with dots between, that lead to the units." },
};

static const struct field split[] = {
    { .key = "type",
      .type = FIELD_CHOICE,
      .choices = CHOICES("message", "regex", "json_path"),
      .default_text = "message",
      .help = "What a unit is." },
    { .key = "config",
      OBJECT_OF(split_config),
      .default_text = "{}",
      .help = "The settings of that type." },
};

static const struct field dynamic_config[] = {
    { .key = "max_parallel", COUNT_FROM(1), .default_text = "10", .help = "Units at a time." },
    { .key = "group_size",
      COUNT_FROM(2),
      .default_text = "3",
      .help = "Messages that one step of a tree reduces." },
};

static const struct field dynamic[] = {
    { .key = "type",
      .type = FIELD_CHOICE,
      .choices = CHOICES("map", "tree"),
      .required = true,
      .help = "Run the target on each unit, or reduce the units in groups." },
    { .key = "split",
      OBJECT_OF(split),
      .short_key = "type",
      .default_text = "{}",
      .help = "How messages become units." },
    { .key = "config", OBJECT_OF(dynamic_config), .default_text = "{}", .help = "Sizes." },
};

static const struct field edge[] = {
    { .key = "from",
      .type = FIELD_NODE_ID,
      .required = true,
      .help = "The node that the edge leaves." },
    { .key = "to",
      .type = FIELD_NODE_ID,
      .required = true,
      .help = "The node that it leads to, or __end__." },
    { .key = "when",
      .type = FIELD_EXPRESSION,
      .help = "Fire only if this is true; else means that no earlier condition fired." },
    { .key = "on",
      .type = FIELD_CHOICE,
      .choices = CHOICES("success", "failure", "rejected", "any"),
      .default_text = "success",
      .help = "The outcome that the edge follows." },
    { .key = "max", COUNT_FROM(1), .help = "Fire at most this many times in a row." },
    { .key = "set",
      .type = FIELD_EXPRESSION,
      .shape = FIELD_MAP,
      .help = "State keys to store on firing, each with its expression." },
    { .key = "break",
      .type = FIELD_BOOLEAN,
      .default_text = "false",
      .help = "Firing ends every loop that the edge leaves." },
    { .key = "label", .type = FIELD_NAME, .help = "Drawn on the edge." },
    { .key = "trigger",
      .type = FIELD_BOOLEAN,
      .default_text = "true",
      .is_advanced = true,
      .help = "If false, the edge carries its message but starts nothing." },
    { .key = "carry_data",
      .type = FIELD_BOOLEAN,
      .default_text = "true",
      .is_advanced = true,
      .help = "If false, the edge starts its target but carries no message." },
    { .key = "keep_message",
      .type = FIELD_BOOLEAN,
      .default_text = "false",
      .is_advanced = true,
      .help = "The target keeps the message for all its later visits." },
    { .key = "clear_context",
      .type = FIELD_BOOLEAN,
      .default_text = "false",
      .is_advanced = true,
      .help = "First drop the target's messages, except the kept ones." },
    { .key = "clear_kept_context",
      .type = FIELD_BOOLEAN,
      .default_text = "false",
      .is_advanced = true,
      .help = "First drop the target's kept messages." },
    { .key = "process",
      OBJECT_OF(process),
      .is_advanced = true,
      .help = "Change the message on its way." },
    { .key = "dynamic",
      OBJECT_OF(dynamic),
      .is_advanced = true,
      .help = "Split the messages into units and run the target on them." },
};

const struct field_table workflow_fields = { workflow, COUNT_OF(workflow) };
const struct field_table input_fields = { input, COUNT_OF(input) };
const struct field_table node_fields = { node, COUNT_OF(node) };
const struct field_table edge_fields = { edge, COUNT_OF(edge) };
