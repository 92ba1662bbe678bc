/* Taking a workflow over from a bundle or another dialect: import. */
#include "commands.h"
#include "print.h"
#include "weir/client/launch.h"
#include "weir/format/bundle.h"
#include "weir/os/files.h"

static void import_report(const struct invocation *invocation, const struct text_list *written,
                          const struct problems *problems)
{
    print_problems(stderr, problems);
    if (!invocation_has(invocation, "json")) {
        struct printer out = printer_for(stdout);
        VECTOR_EACH (path, written)
            print(&out, INK_PLAIN, "Wrote %s\n", *path);
        printer_flush(&out);
        return;
    }
    struct json *report = json_new_object();
    json_set_boolean(report, "ok", true);
    json_set_text(report, "file", written->items[0]);
    struct json *files = json_set(report, "files", json_new_array());
    VECTOR_EACH (path, written)
        json_append(files, json_new_text(*path));
    json_set(report, "problems", problems_to_json(problems));
    print_json(report);
}

static bool import_write(const struct workflow *root, const char *output, struct text_list *written,
                         struct error *error)
{
    if (text_ends_with(output, "/") || folder_exists(output))
        return error_set(error, ERROR_INVALID, "%s is a folder; name the workflow's file in it",
                         output);
    /* An earlier file of that name may have been trusted. One that is still there is refused. */
    return (file_exists(output) || launch_distrust_path(output, error)) &&
           workflow_import(root, output, written, error);
}

static int import(const struct invocation *invocation)
{
    struct problems problems = { 0 };
    struct text_list written = { 0 };
    struct error error = { 0 };
    struct workflow *root =
        workflow_load(invocation_operand(invocation, 0), &launch_load_options, &problems);
    bool is_written = workflow_can_be_imported(root, &problems) &&
                      import_write(root, invocation_text(invocation, "output"), &written, &error);
    if (error.code)
        problems_take(&problems, &error);
    int code = is_written ? EXIT_OK : command_refuse_problems(invocation, &problems);
    if (code == EXIT_OK)
        import_report(invocation, &written, &problems);
    text_list_free(&written);
    problems_free(&problems);
    workflow_free(root);
    return code;
}

const struct command import_command = {
    .name = "import",
    .group = GROUP_WORKFLOWS,
    .summary = "Turn a bundle, a DAP bundle or a ChatDev file into a weir file",
    .description =
        "A bundle's files are written beside the new file, and never above its folder. Nothing is "
        "overwritten, "
        "and the new file is not trusted until you trust it. To run FILE you need not import it.",
    .examples = "weir import release.bundle.json -o release/release.yaml",
    .operands = { { .name = "FILE", .type = ARGUMENT_FILE } },
    .options =
        (const struct command_option[]){
            { .name = "output",
              .letter = 'o',
              .value_name = "WORKFLOW.yaml",
              .type = ARGUMENT_FILE,
              .is_required = true,
              .help = "The file to write" },
            { JSON_OPTION },
            { 0 },
        },
    .run = import,
};
