/* Which document is open: files, examples and subgraphs, their drafts, and changes from outside. */
#include "weir/os/files.h"
#include "design.h"
#include "weir/client/launch.h"
#include "weir/os/notify.h"

#define DRAFTS "drafts"

struct document *design_find_document(struct design *design, const char *path)
{
    VECTOR_EACH (level, &design->levels)
        if (paths_match(document_path(level->document), path))
            return level->document;
    return NULL;
}

static void draft_update(struct design *design, struct document *document)
{
    char *folder = home_path(DRAFTS);
    struct error error = { 0 };
    if (!document_has_unsaved_work(document)) {
        document_discard_draft(document);
    } else if (!home_make(&error) || !document_write_draft(document, folder, &error)) {
        if (!design->draft_has_failed)
            app_say(design->app, ROLE_WARNING, "Unsaved work would not survive a crash: %s",
                    error.message);
        design->draft_has_failed = true;
    }
    error_clear(&error);
    free(folder);
}

static void draft_restore(struct design *design)
{
    char *folder = home_path(DRAFTS);
    if (document_restore_draft(design->document, folder))
        app_say(design->app, ROLE_WARNING, "Recovered unsaved work; %s takes it back",
                app_key_for(design->app, "undo").text);
    free(folder);
}

static void check_file(struct design *design)
{
    design->must_check_file = false;
    if (!document_changed_outside(design->document))
        return;
    if (document_is_modified(design->document))
        design_ask_about_conflict(design);
    else
        design_reload(design);
}

static void do_chores(void *context)
{
    struct design *design = context;
    design->chores = NULL;
    if (design->drafted_revision != document_revision(design->document))
        draft_update(design, design->document);
    design->drafted_revision = document_revision(design->document);
    /* An overlay holds on to nodes and edges, so the text must not change under it. */
    if (design->must_check_file && design->is_shown && !app_has_overlay(design->app))
        check_file(design);
    if (design->last_run.is_stale && design->is_shown && design->levels.count == 1)
        last_run_find(&design->last_run, design->app, document_path(design->document));
}

void design_schedule_chores(struct design *design)
{
    if (!design->chores)
        design->chores = loop_after(app_loop(design->app), 0, do_chores, design);
}

static void on_file_changed(void *context)
{
    struct design *design = context;
    design->must_check_file = true;
    /* A program that rewrites the file in place leaves it half written for a moment. */
    loop_timer_cancel(design->chores);
    design->chores = loop_after(app_loop(design->app), 30, do_chores, design);
}

void design_note_file(struct design *design)
{
    const char *path = document_path(design->document);
    notify_free(design->notify);
    design->notify =
        path ? notify_new(app_loop(design->app), path, on_file_changed, design, NULL) : NULL;
    design->must_check_file = true;
    design->drafted_revision = UINT64_MAX;
    design_refresh(design);
}

static void level_show(struct design *design)
{
    design->document = design->levels.items[design->levels.count - 1].document;
    map_free(&design->marks, NULL);
    last_run_free(&design->last_run);
    graph_pane_show(&design->pane, design_workflow(design), false);
    design_note_file(design);
}

static void level_pop(struct design *design, bool keeps_draft)
{
    struct level *level = &design->levels.items[--design->levels.count];
    free(level->node_id);
    if (level->is_inline) {
        document_leave(level->document);
        return;
    }
    if (keeps_draft)
        draft_update(design, level->document);
    else
        document_discard_draft(level->document);
    document_free(level->document);
}

static void design_replace(struct design *design, struct document *document, bool seeks_draft)
{
    while (design->levels.count)
        level_pop(design, false);
    VECTOR_PUSH(&design->levels, (struct level){ .document = document });
    design->document = document;
    if (seeks_draft)
        draft_restore(design);
    level_show(design);
}

void design_files_start(struct design *design)
{
    design_replace(design, document_new(&launch_load_options), false);
}

void design_files_end(struct design *design)
{
    while (design->levels.count)
        level_pop(design, !design->gives_up_work);
    VECTOR_FREE(&design->levels);
    document_free(design->wanted);
    notify_free(design->notify);
    loop_timer_cancel(design->chores);
    free(design->asked_path);
    free(design->wanted_node);
}

void design_open_untitled(struct design *design)
{
    design->has_opened = true;
    draft_restore(design);
    level_show(design);
}

static void open_wanted(struct design *design)
{
    struct document *document = design->wanted;
    design->wanted = NULL;
    const char *source = document_converted_from(document);
    if (source)
        app_say(design->app, ROLE_TEXT, "Converted on opening; saving makes a new weir file");
    design_replace(design, document, source || document_path(document));
    design_select(design, design->wanted_node);
}

static void design_open_document(struct design *design, struct document *document,
                                 const char *node_id)
{
    document_free(design->wanted);
    free(design->wanted_node);
    design->wanted = document;
    design->wanted_node = text_copy(node_id);
    design->has_opened = true;
    design_settle_work(design, 0, open_wanted);
}

bool design_open_file(struct design *design, const char *path, const char *node_id,
                      struct error *error)
{
    if (paths_match(document_path(design->document), path) ||
        paths_match(document_converted_from(design->document), path)) {
        design_select(design, node_id);
        return true;
    }
    struct document *document = document_open(path, &launch_load_options, error);
    if (document)
        design_open_document(design, document, node_id);
    return document;
}

void design_open_example(struct app *app, const struct example *example)
{
    design_open_document(app_view(app, VIEW_DESIGN),
                         document_from_text(example->text, example->files, example->file_count,
                                            &launch_load_options),
                         NULL);
    app_show(app, VIEW_DESIGN, NULL);
}

void design_open_new(void *design)
{
    design_open_document(design, document_new(&launch_load_options), NULL);
}

void design_open_blank(struct app *app)
{
    struct design *design = app_view(app, VIEW_DESIGN);
    if (design->has_opened)
        design_open_new(design);
    app_show(app, VIEW_DESIGN, NULL);
}

static struct document *subgraph_open(struct design *design, const struct node *node,
                                      struct error *error)
{
    const char *name = json_get_text(node->config, "path");
    if (!name) {
        error_set(error, ERROR_NOT_FOUND, "%s has no path yet; %s edits it", node->id,
                  app_key_for(design->app, "edit").text);
        return NULL;
    }
    char *path = node->subgraph && node->subgraph->path
                     ? text_copy(node->subgraph->path)
                     : path_join(design_workflow(design)->folder, name);
    if (node->subgraph && !file_exists(path))
        error_set(error, ERROR_NOT_FOUND, "Save first: %s is not on disk yet", name);
    if (design_find_document(design, path))
        error_set(error, ERROR_INVALID, "%s is open already, around this one", name);
    struct document *document =
        error->code ? NULL : document_open(path, &launch_load_options, error);
    free(path);
    return document;
}

void design_enter_subgraph(void *context)
{
    struct design *design = context;
    const char *id = design_keep(design, design_node(design)->id);
    struct level level = { .document = design->document };
    struct error error = { 0 };
    level.is_inline = document_enter(design->document, id);
    if (!level.is_inline &&
        !(level.document = subgraph_open(design, design_node(design), &error))) {
        app_report(design->app, &error);
        return;
    }
    draft_update(design, design->document);
    level.node_id = text_copy(id);
    VECTOR_PUSH(&design->levels, level);
    design->document = level.document;
    if (!level.is_inline)
        draft_restore(design);
    level_show(design);
}

static void leave_level(struct design *design)
{
    const struct level *level = &design->levels.items[design->levels.count - 1];
    const char *id = design_keep(design, level->node_id);
    level_pop(design, false);
    document_load_again(design->levels.items[design->levels.count - 1].document);
    level_show(design);
    design_select(design, id);
}

void design_leave_subgraph(void *context)
{
    struct design *design = context;
    design_settle_work(design, design->levels.count - 1, leave_level);
}

void design_follow_document(struct design *design)
{
    size_t depth = 0;
    while (design->levels.items[design->levels.count - 1 - depth].is_inline)
        depth++;
    for (; depth > document_depth(design->document); depth--)
        free(design->levels.items[--design->levels.count].node_id);
}
