/* Saving, and the questions that keep work from being lost: the user's, or someone else's. */
#include <string.h>

#include "../../widgets/dialog.h"
#include "design.h"
#include "weir/client/launch.h"
#include "weir/os/files.h"

static void settle_next(struct design *design);

bool document_has_unsaved_work(const struct document *document)
{
    /* An example or a converted file that was only looked at can be opened again. */
    return document_is_modified(document) &&
           (document_path(document) || document_can_undo(document));
}

static const char *document_name(const struct document *document)
{
    return document_path(document) ? path_name(document_path(document)) : "This workflow";
}

const char *design_file_stem(struct design *design)
{
    const struct document *document = design->document;
    const char *path =
        document_path(document) ? document_path(document) : document_converted_from(document);
    const char *named = tree_text(tree_get(document_root(document)->source, "name"));
    char *stem = arena_text(app_scratch(design->app), path    ? path_name(path)
                                                      : named ? named
                                                              : "workflow");
    if (path && strrchr(stem + 1, '.'))
        *strrchr(stem, '.') = '\0';
    for (char *at = stem; (at = strpbrk(at, " /"));)
        *at = '-';
    return stem;
}

const char *design_take_path(struct design *design, const char *arguments)
{
    struct arena *scratch = app_scratch(design->app);
    bool is_quoted = *arguments == '"' || *arguments == '\'';
    char *path = is_quoted ? arguments_take(&arguments) : text_trimmed(arguments);
    arena_adopt(scratch, path, free);
    const char *home = getenv("HOME");
    return home && text_starts_with(path, "~/") ? arena_format(scratch, "%s%s", home, path + 1)
                                                : path;
}

void design_hold_path(struct design *design, const char *path)
{
    char *copy = text_copy(path);
    free(design->asked_path);
    design->asked_path = copy;
}

static struct document *saved_document(struct design *design)
{
    return design->levels.items[design->saved_level].document;
}

/* Trust goes by path, so a file takes it only from work that had it. */
static void pass_trust_on(struct design *design, bool was_trusted)
{
    struct error error = { 0 };
    const char *path = document_path(saved_document(design));
    if (!(was_trusted ? launch_trust_path(path, &error) : launch_distrust_path(path, &error)))
        app_report(design->app, &error);
}

static void save_as(struct design *design, const char *path, bool overwrites);

static void overwrite_confirmed(void *context)
{
    struct design *design = context;
    save_as(design, design->asked_path, true);
}

static void conflict_decided(void *context, char key)
{
    struct design *design = context;
    if (key == 'o')
        save_as(design, NULL, true);
    else if (key == 'r')
        design_reload(design);
    else if (key == 's')
        design_ask_path(design);
}

static void ask_about_conflict(struct design *design)
{
    static const struct dialog_option options[] = {
        { 'r', "reload it; undo brings your edits back" },
        { 'o', "overwrite it with yours" },
        { 's', "save yours under another name" },
        { 'k', "keep editing, and decide later" },
        { 0 },
    };
    const char *text = arena_format(app_scratch(design->app),
                                    "%s was changed outside, and you have unsaved edits.",
                                    document_name(saved_document(design)));
    dialog_choose(design->app, "Both have changed", text, options, conflict_decided, design);
}

/* What follows is about the document on the canvas, and nothing waits for it. */
static void begin_plain_save(struct design *design)
{
    design->after_saving = NULL;
    design->saved_level = design->levels.count - 1;
}

void design_ask_about_conflict(struct design *design)
{
    begin_plain_save(design);
    ask_about_conflict(design);
}

static void save_as(struct design *design, const char *path, bool overwrites)
{
    struct document *document = saved_document(design);
    bool is_same_file = !path || paths_match(path, document_path(document));
    bool is_source = paths_match(path, document_converted_from(document));
    bool is_own = document_is_own(document);
    struct error error = { 0 };
    bool is_saved = document_save(document, is_same_file ? NULL : path, overwrites, &error);
    if (is_saved) {
        design_note_file(design);
        app_say(design->app, ROLE_SUCCESS, "Saved %s", document_path(document));
        if (is_own || !is_same_file)
            pass_trust_on(design, is_own);
        settle_next(design);
    } else if (error.code != ERROR_CONFLICT || overwrites || is_source) {
        app_say(design->app, ROLE_ERROR,
                "Not saved: %s. Your work is still here; :write FILE saves it elsewhere.",
                error.message);
    } else if (is_same_file) {
        ask_about_conflict(design);
    } else {
        design_hold_path(design, path);
        dialog_confirm(design->app, "Overwrite?", error.message, "yes, overwrite it",
                       overwrite_confirmed, design);
    }
    error_clear(&error);
}

static void path_given(void *context, const char *answer)
{
    if (!text_is_blank(answer))
        save_as(context, design_take_path(context, answer), false);
}

static void path_or_default_given(void *context, const char *answer)
{
    struct design *design = context;
    path_given(design, text_unless_blank(answer, design->asked_path));
}

void design_ask_path(struct design *design)
{
    struct arena *scratch = app_scratch(design->app);
    const char *source = document_converted_from(saved_document(design));
    const char *stem = design_file_stem(design);
    /* A converted file reads scripts and subgraphs from where its source lies. */
    if (source && strchr(source, '/'))
        stem = arena_format(scratch, "%.*s%s", (int)(path_name(source) - source), source, stem);
    const char *path = arena_format(scratch, "%s.yaml", stem);
    for (int number = 2; file_exists(path); number++)
        path = arena_format(scratch, "%s-%d.yaml", stem, number);
    design_hold_path(design, path);
    dialog_ask(design->app, &(struct text_question){ .title = "Save as",
                                                     .placeholder = path,
                                                     .answered = path_or_default_given,
                                                     .context = design });
}

static void save(struct design *design, const char *arguments)
{
    if (!text_is_blank(arguments))
        path_given(design, arguments);
    else if (document_path(saved_document(design)))
        save_as(design, NULL, false);
    else
        design_ask_path(design);
}

void design_command_write(void *design, const char *arguments)
{
    begin_plain_save(design);
    save(design, arguments);
}

void design_reload(struct design *design)
{
    struct error error = { 0 };
    if (document_reload(design->document, &error))
        app_say(design->app, ROLE_TEXT, "Reloaded %s, which was changed outside",
                document_name(design->document));
    else
        app_report(design->app, &error);
    design_refresh(design);
}

static void unsaved_decided(void *context, char key)
{
    if (key == 's')
        save(context, "");
    else if (key == 'd')
        settle_next(context);
}

/* Goes outwards from saved_level, whose work is settled, to the next that needs asking about. */
static void settle_next(struct design *design)
{
    static const struct dialog_option options[] = {
        { 's', "save" },
        { 'd', "discard the changes" },
        { 'c', "cancel" },
        { 0 },
    };
    if (!design->after_saving)
        return;
    while (design->saved_level > design->first_unsettled) {
        const struct level *level = &design->levels.items[--design->saved_level];
        if (level->is_inline || !document_has_unsaved_work(level->document))
            continue;
        const char *text = arena_format(app_scratch(design->app), "%s has unsaved changes.",
                                        document_name(level->document));
        dialog_choose(design->app, "Save first?", text, options, unsaved_decided, design);
        return;
    }
    design->after_saving(design);
}

void design_settle_work(struct design *design, size_t first_level,
                        void (*then)(struct design *design))
{
    design->after_saving = then;
    design->first_unsettled = first_level;
    design->saved_level = design->levels.count;
    settle_next(design);
}

static void quit_settled(struct design *design)
{
    design->gives_up_work = true;
    app_quit(design->app);
}

void design_quit_unsaved(void *design)
{
    quit_settled(design);
}

bool design_allow_quit(void *design)
{
    design_settle_work(design, 0, quit_settled);
    return false;
}

void design_command_write_and_quit(void *context, const char *arguments)
{
    struct design *design = context;
    begin_plain_save(design);
    design->after_saving = quit_settled;
    design->first_unsettled = 0;
    save(design, arguments);
}
