/* Handing a workflow on: export. */
#include <unistd.h>

#include "commands.h"
#include "print.h"
#include "weir/client/launch.h"
#include "weir/format/bundle.h"
#include "weir/format/dap.h"
#include "weir/os/files.h"

/* The workflow's own file, or one that its bundle holds. */
static bool is_part_of(const struct workflow *root, const char *path)
{
    struct text_list files = { 0 };
    char *real_path = path_resolve(path), *own_path = path_resolve(root->path);
    bool is_part = text_equal(real_path, own_path);
    if (file_exists(path) && !file_is_bundle(path))
        bundle_list_files(root, &files);
    VECTOR_EACH (file, &files) {
        char *part = path_join(root->folder, *file);
        is_part |= text_equal(real_path, part);
        free(part);
    }
    text_list_free(&files);
    free(own_path);
    free(real_path);
    return is_part;
}

static bool export_deliver(const struct workflow *root, const struct buffer *bundle,
                           const char *output, struct error *error)
{
    if (!output)
        return fd_write_all(STDOUT_FILENO, bundle->bytes, bundle->size) ||
               error_from_errno(error, "cannot write the bundle");
    if (is_part_of(root, output))
        return error_set(error, ERROR_CONFLICT,
                         "%s is a part of the workflow; give the bundle another name", output);
    return file_replace(output, bundle->bytes, bundle->size, 0666, error);
}

static void export_report(const struct invocation *invocation, const char *output, size_t size,
                          const struct problems *problems)
{
    print_problems(stderr, problems);
    if (output && invocation_has(invocation, "json")) {
        struct json *report = json_new_object();
        json_set_boolean(report, "ok", true);
        json_set_text(report, "file", output);
        json_set_integer(report, "bytes", (int64_t)size);
        json_set(report, "problems", problems_to_json(problems));
        print_json(report);
    } else if (output) {
        say("Exported %s", output);
    }
}

static int export(const struct invocation *invocation)
{
    const char *output = invocation_text(invocation, "output");
    output = text_equal(output, "-") ? NULL : output;
    struct problems problems = { 0 };
    struct buffer bundle = { 0 };
    struct error error = { 0 };
    struct workflow *root =
        workflow_load(invocation_operand(invocation, 0), &launch_load_options, &problems);
    bool is_for_dap = text_equal(invocation_text(invocation, "format"), "dap");
    if (!problems_error_count(&problems) &&
        (is_for_dap ? dap_export : bundle_write)(&bundle, root, &problems) &&
        !export_deliver(root, &bundle, output, &error))
        problems_take(&problems, &error);
    int code =
        problems_error_count(&problems) ? command_refuse_problems(invocation, &problems) : EXIT_OK;
    if (code == EXIT_OK)
        export_report(invocation, output, bundle.size, &problems);
    buffer_free(&bundle);
    problems_free(&problems);
    workflow_free(root);
    return code;
}

const struct command export_command = {
    .name = "export",
    .group = GROUP_WORKFLOWS,
    .summary = "Pack a workflow and its files into one JSON bundle",
    .description = "The bundle holds the workflow, its subgraphs, its scripts, its local Python "
                   "packages and whatever `include` adds, "
                   "and runs as it is. Each file that is left out is named. It never holds .env, "
                   "and the export stops at "
                   "anything that looks like a credential. None of the workflow's code is run.",
    .examples = "weir export release.yaml -o release.bundle.json",
    .operands = { { .name = "FILE", .type = ARGUMENT_FILE } },
    .options =
        (const struct command_option[]){
            { .name = "output",
              .letter = 'o',
              .value_name = "OUT",
              .type = ARGUMENT_FILE,
              .help = "Write the bundle here, not to standard output" },
            { .name = "format",
              .value_name = "FORMAT",
              .choices = (const char *const[]){ "weir", "dap", NULL },
              .help = "weir's own bundle, or a pipeline for DAP" },
            { JSON_OPTION },
            { 0 },
        },
    .run = export,
};
