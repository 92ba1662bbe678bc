#include "weir/client/runs.h"

#include <string.h>

#include "source.h"
#include "weir/base/text.h"
#include "weir/os/clock.h"

/* Only a view can tell what became of a run that was left unfinished. */
static void entry_look_again(struct arena *arena, struct run_entry *entry)
{
    struct error error = { 0 };
    struct run_view *view = run_view_open(entry->header.id.text, &error);
    if (view) {
        entry->header.status = view->header.status;
        entry->header.status_ms = view->header.status_ms;
    } else {
        entry->damage = arena_text(arena, error.message);
    }
    run_view_close(view);
    error_clear(&error);
}

bool runs_list(struct arena *arena, struct run_entries *entries, struct error *error)
{
    if (!index_list(arena, entries, error))
        return false;
    VECTOR_EACH (entry, entries) {
        const struct run_header *run = &entry->header;
        bool is_moving =
            run->status == RUN_RUNNING || (run->status == RUN_WAITING && !run->has_open_prompts);
        if (is_moving && entry->has_executor)
            entry->header.status = RUN_RUNNING;
        else if (!entry->has_executor && (is_moving || run->status == RUN_WAITING))
            entry_look_again(arena, entry);
    }
    return true;
}

static bool entries_find(const struct run_entries *entries, const char *wanted, struct run_id *id,
                         struct error *error)
{
    enum { MOST_LISTED = 6 };
    bool wants_last = text_equal(wanted, "last");
    struct buffer list = { 0 };
    size_t count = 0;
    VECTOR_EACH (entry, entries) {
        const char *text = entry->header.id.text;
        if (wants_last ? count || entry->damage : !*wanted || !text_starts_with(text, wanted))
            continue;
        *id = entry->header.id;
        if (count++ < MOST_LISTED)
            buffer_format(&list, "%s%s", list.size ? ", " : "", text);
    }
    if (count > 1)
        error_set(error, ERROR_INVALID, "\"%s\" fits %zu runs: %s%s", wanted, count, list.bytes,
                  count > MOST_LISTED ? " and more" : "");
    else if (!count && wants_last)
        error_set(error, ERROR_NOT_FOUND, "there are no runs yet");
    else if (!count)
        error_set(error, ERROR_NOT_FOUND, "there is no run \"%s\"; `weir runs` lists them", wanted);
    buffer_free(&list);
    return count == 1;
}

bool runs_find(const char *wanted, struct run_id *id, struct error *error)
{
    if (run_id_is_valid(wanted)) {
        memcpy(id->text, wanted, sizeof id->text);
        return true;
    }
    struct arena arena = { 0 };
    struct run_entries entries = { 0 };
    bool ok = index_list(&arena, &entries, error) && entries_find(&entries, wanted, id, error);
    VECTOR_FREE(&entries);
    arena_clear(&arena);
    return ok;
}

struct run_view *runs_open(const char *wanted, struct error *error)
{
    struct run_id id;
    return runs_find(wanted, &id, error) ? run_view_open(id.text, error) : NULL;
}

/* A run that cannot be read has no prompt to answer, and must not hide those of others. */
static void inbox_add_run(struct arena *arena, struct inbox *inbox, const struct run_header *run)
{
    struct run_view *view = run_view_open(run->id.text, NULL);
    for (size_t i = 0; view && i < view->open_prompts.count; i++) {
        const struct prompt_view *prompt = view->open_prompts.items[i];
        VECTOR_PUSH(inbox, (struct inbox_entry){
                               .run = *run,
                               .prompt = prompt->number,
                               .kind = prompt->kind,
                               .node = arena_text(arena, prompt->node),
                               .text = arena_text(arena, prompt->text),
                               .options = json_in_arena(arena, json_copy(prompt->options)),
                               .opened_ms = prompt->opened_ms,
                               .deadline_ms = prompt->deadline_ms,
                           });
    }
    run_view_close(view);
}

static int inbox_entry_compare(const void *a, const void *b)
{
    const struct inbox_entry *first = a, *second = b;
    if (first->opened_ms != second->opened_ms)
        return first->opened_ms < second->opened_ms ? -1 : 1;
    int order = strcmp(first->run.id.text, second->run.id.text);
    return order ? order : first->prompt - second->prompt;
}

bool inbox_list(struct arena *arena, struct inbox *inbox, struct error *error)
{
    struct run_entries entries = { 0 };
    bool ok = index_list(arena, &entries, error);
    VECTOR_EACH (entry, &entries) {
        if (entry->header.has_open_prompts)
            inbox_add_run(arena, inbox, &entry->header);
    }
    VECTOR_FREE(&entries);
    if (inbox->count)
        qsort(inbox->items, inbox->count, sizeof *inbox->items, inbox_entry_compare);
    return ok;
}

/* What cannot be read may be waiting for all we know, so it goes only on request. */
static bool entry_is_prunable(const struct run_entry *entry, struct prune_rule rule)
{
    if (entry->damage)
        return rule.takes_damaged && entry->is_ruined;
    return run_status_is_final(entry->header.status) &&
           clock_wall_ms() - entry->header.status_ms >= rule.older_than_ms;
}

bool prune_plan(struct arena *arena, struct prune_rule rule, struct run_entries *doomed,
                struct error *error)
{
    struct run_entries entries = { 0 };
    bool ok = index_list(arena, &entries, error);
    for (size_t i = rule.keep; i < entries.count; i++) {
        if (entry_is_prunable(&entries.items[i], rule))
            VECTOR_PUSH(doomed, entries.items[i]);
    }
    VECTOR_FREE(&entries);
    return ok;
}

const char *run_entry_status(const struct run_entry *entry)
{
    return entry->damage ? "unreadable" : run_status_name(entry->header.status);
}
