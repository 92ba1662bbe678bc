/* weir graph */
#include "command.h"
#include "print.h"
#include "weir/client/launch.h"
#include "weir/draw/export.h"

enum {
    PIPE_COLUMNS = 100,
    PAGE_ROWS = 1000, /* Text can be long, but not wide. */
    MOST_BOXED_CELLS = 50 * 1000 * 1000,
};

enum graph_format { FORMAT_TEXT, FORMAT_MERMAID, FORMAT_DOT };

/* Each in the order of its enum. */
static const char *const formats[] = { "text", "mermaid", "dot", NULL };
static const char *const directions[] = { "fit", "right", "down", NULL };
static const char *const zooms[] = { "boxes", "names", "dots", NULL };

/* The first choice is the default. */
static int chosen(const struct invocation *invocation, const char *option,
                  const char *const *choices)
{
    const char *text = invocation_text(invocation, option);
    return text ? text_index_in(text, choices) : 0;
}

static bool emit(void *context UNUSED, const char *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stdout) == size;
}

static void print_drawing(const struct invocation *invocation, const struct workflow *workflow)
{
    struct printer printer = printer_for(stdout);
    int64_t width = invocation_number(invocation, "width", printer_columns(&printer));
    struct layout_options options = {
        .direction = chosen(invocation, "direction", directions),
        .zoom = chosen(invocation, "zoom", zooms),
        .glyphs = printer.is_terminal ? printer.glyphs : GLYPHS_UNICODE,
        .view_width = width ? (int)MIN_OF(width, INT32_MAX) : PIPE_COLUMNS,
        .view_height = PAGE_ROWS,
    };
    if (invocation_has(invocation, "ascii"))
        options.glyphs = GLYPHS_ASCII;
    grid_prepare_locale();
    struct layout *layout = layout_new(workflow, &options);
    struct rect bounds = layout_bounds(layout);
    if ((int64_t)bounds.width * bounds.height > MOST_BOXED_CELLS &&
        !invocation_has(invocation, "zoom")) {
        say("this drawing is huge, so it shows only names; --zoom boxes shows everything");
        layout_free(layout);
        options.zoom = ZOOM_NAMES;
        layout = layout_new(workflow, &options);
    }
    export_text(layout, options.glyphs, emit, NULL);
    layout_free(layout);
}

static struct json *graph_report(const struct workflow *workflow)
{
    struct json *report = json_new_object();
    json_set_text(report, "name", workflow->name);
    struct json *nodes = json_add(report, "nodes", json_new_array());
    struct json *edges = json_add(report, "edges", json_new_array());
    for (size_t i = 0; i < workflow->node_count; i++) {
        struct json *node = json_append(nodes, json_new_object());
        json_set_text(node, "id", workflow->nodes[i].id);
        json_set_text(node, "type", workflow->nodes[i].type);
        json_set_boolean(node, "gate", workflow->nodes[i].gate != NULL);
    }
    for (size_t i = 0; i < workflow->edge_count; i++)
        json_append(edges, tree_to_json(workflow->edges[i].source));
    return report;
}

static void print_graph(const struct invocation *invocation, const struct workflow *workflow)
{
    enum graph_format format = chosen(invocation, "format", formats);
    if (format == FORMAT_TEXT) {
        print_drawing(invocation, workflow);
        return;
    }
    struct buffer text = { 0 };
    bool is_down = chosen(invocation, "direction", directions) == LAYOUT_DOWN;
    (format == FORMAT_DOT ? export_dot : export_mermaid)(&text, workflow, is_down);
    emit(NULL, text.bytes, text.size);
    buffer_free(&text);
}

/* What only keeps a workflow from running here leaves its graph true. */
static bool has_mistakes(const struct problems *problems)
{
    VECTOR_EACH (problem, problems)
        if (problem->code != ERROR_WARNING && problem->code != ERROR_UNSUPPORTED &&
            problem->code != ERROR_UNTRUSTED)
            return true;
    return false;
}

static int run_graph(const struct invocation *invocation)
{
    struct launch launch = { 0 };
    int exit_code = EXIT_OK;
    launch_load(&launch, invocation_operand(invocation, 0));
    bool is_sound = launch.workflow && !has_mistakes(&launch.problems);
    if (launch.workflow && !invocation_has(invocation, "json"))
        print_graph(invocation, launch.workflow);
    else if (is_sound)
        print_json(graph_report(launch.workflow));
    fflush(stdout);
    if (!is_sound)
        exit_code = command_refuse_problems(invocation, &launch.problems);
    launch_free(&launch);
    return exit_code;
}

const struct command graph_command = {
    .name = "graph",
    .group = GROUP_WORKFLOWS,
    .summary = "Print a workflow's graph",
    .description =
        "Prints the drawing that the designer shows, or the same graph for Mermaid or "
        "Graphviz. Nothing in the workflow runs. A file with mistakes is drawn as far as "
        "it can be; the mistakes follow on stderr, and the exit code is 2.",
    .examples = "weir graph release.yaml\n"
                "weir graph release.yaml --format dot | dot -Tsvg > release.svg",
    .operands = { { .name = "FILE", .type = ARGUMENT_FILE } },
    .options =
        (const struct command_option[]){
            { .name = "format",
              .letter = 'f',
              .value_name = "FORMAT",
              .choices = formats,
              .help = "What to print; text by default" },
            { .name = "direction",
              .value_name = "DIRECTION",
              .choices = directions,
              .help = "Which way edges point; by default, whichever fits" },
            { .name = "zoom",
              .value_name = "LEVEL",
              .choices = zooms,
              .help = "How much each node shows; boxes by default" },
            { .name = "width",
              .value_name = "COLUMNS",
              .type = ARGUMENT_COUNT,
              .help = "What to fit; the terminal's width, else 100" },
            { .name = "ascii", .help = "Draw with ASCII characters only" },
            { JSON_OPTION },
            { 0 },
        },
    .run = run_graph,
};
