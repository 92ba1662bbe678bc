/* Writing what is on the canvas as a bundle. */
#include "../../widgets/dialog.h"
#include "design.h"
#include "weir/format/bundle.h"
#include "weir/format/dap.h"
#include "weir/os/files.h"

static void say_problems(struct design *design, const char *lead, enum role role,
                         const struct problems *problems)
{
    struct buffer text = { 0 };
    VECTOR_EACH (problem, problems)
        if (role != ROLE_ERROR || problem->code != ERROR_WARNING)
            buffer_format(&text, "%s%s", text.size ? "\n" : ": ", problem->message);
    app_say(design->app, role, "%s%s", lead, buffer_text(&text));
    buffer_free(&text);
}

static void export_held_path(void *context)
{
    struct design *design = context;
    struct problems problems = { 0 };
    struct workflow *root = document_load(design->document, &problems);
    struct buffer bundle = { 0 };
    struct error error = { 0 };
    bool is_valid = !problems_error_count(&problems);
    if (is_valid)
        problems_free(&problems);
    if (is_valid && (design->exports_dap ? dap_export : bundle_write)(&bundle, root, &problems) &&
        !file_replace(design->asked_path, bundle.bytes, bundle.size, 0666, &error))
        problems_take(&problems, &error);
    if (problems_error_count(&problems))
        say_problems(design, "Not exported", ROLE_ERROR, &problems);
    else
        say_problems(design,
                     arena_format(app_scratch(design->app), "Exported %s", design->asked_path),
                     problems.count ? ROLE_WARNING : ROLE_SUCCESS, &problems);
    buffer_free(&bundle);
    problems_free(&problems);
    workflow_free(root);
}

static const char *default_path(struct design *design)
{
    const char *path = document_path(design->document);
    return arena_format(app_scratch(design->app), "%.*s%s.%s.json",
                        path ? (int)(path_name(path) - path) : 0, path ? path : "",
                        design_file_stem(design),
                        design->exports_dap ? "pipeline-bundle" : "bundle");
}

static void export_to(struct design *design, const char *arguments, bool is_for_dap)
{
    design->exports_dap = is_for_dap;
    const char *path =
        text_is_blank(arguments) ? default_path(design) : design_take_path(design, arguments);
    design_hold_path(design, path);
    if (paths_match(path, document_path(design->document)) ||
        paths_match(path, document_converted_from(design->document)))
        app_say(design->app, ROLE_ERROR, "Not exported: %s is the file that is open", path);
    else if (file_exists(path) && !file_is_bundle(path))
        dialog_confirm(
            design->app, "Overwrite?",
            arena_format(app_scratch(design->app), "%s exists, and is no bundle of weir's.", path),
            "yes, overwrite it", export_held_path, design);
    else
        export_held_path(design);
}

void design_command_export(void *design, const char *arguments)
{
    export_to(design, arguments, false);
}

void design_command_export_dap(void *design, const char *arguments)
{
    export_to(design, arguments, true);
}

void design_ask_export(void *context)
{
    struct design *design = context;
    design->exports_dap = false;
    dialog_ask(design->app,
               &(struct text_question){
                   .title = "Export",
                   .text = "One JSON file with the workflow, its subgraphs and its scripts.",
                   .placeholder = default_path(design),
                   .answered = design_command_export,
                   .context = design });
}
