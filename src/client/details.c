#include "weir/client/details.h"

#include "source.h"
#include "weir/base/mask.h"
#include "weir/runner/run.h"
#include "weir/store/item_file.h"

static void release_payload(void *payload)
{
    payload_release(payload);
}

struct visit_reader {
    struct arena *arena;
    VECTOR(struct attempt_details) attempts;
    struct json *state_changes;
};

static void reader_end_attempt(struct visit_reader *reader, const struct record *record)
{
    size_t count = reader->attempts.count;
    struct attempt_details *attempt = count ? &reader->attempts.items[count - 1] : NULL;
    if (!attempt || attempt->ended_ms)
        return;
    attempt->ended_ms = record->time_ms;
    attempt->status = record->type == RECORD_VISIT_LOST ? NODE_UNKNOWN : record->status;
    attempt->exit_code = (int32_t)json_integer(json_get(record->detail, "exit_code"), NO_EXIT_CODE);
    attempt->error = shown_text(reader->arena, json_get_text(record->detail, "error"));
}

static void reader_note_changes(struct visit_reader *reader, const struct json *changes)
{
    JSON_EACH (change, changes) {
        struct buffer path = { 0 };
        JSON_EACH (step, json_get(change, "path"))
            buffer_format(&path, "%s%s", path.size ? "." : "", json_text(step, ""));
        if (!reader->state_changes)
            reader->state_changes = json_new_object();
        json_set(reader->state_changes, buffer_text(&path), json_copy(json_get(change, "value")));
        buffer_free(&path);
    }
}

static bool reader_take_record(void *context, struct record *record)
{
    struct visit_reader *reader = context;
    enum record_type type = record->type;
    if (type == RECORD_STATE_CHANGED)
        reader_note_changes(reader, json_get(record->detail, "changes"));
    if (record->task.item != NO_ITEM)
        return true;
    if ((type == RECORD_VISIT_STARTED || type == RECORD_ATTEMPT_STARTED) && record->task.attempt)
        VECTOR_PUSH(&reader->attempts, (struct attempt_details){ .number = record->task.attempt,
                                                                 .exit_code = NO_EXIT_CODE,
                                                                 .status = NODE_RUNNING,
                                                                 .started_ms = record->time_ms });
    if (type == RECORD_ATTEMPT_ENDED || type == RECORD_VISIT_ENDED || type == RECORD_VISIT_LOST)
        reader_end_attempt(reader, record);
    return true;
}

bool visit_details_read(const struct run_view *view, const struct visit_view *visit,
                        struct arena *arena, struct visit_details *details, struct error *error)
{
    struct visit_reader reader = { .arena = arena };
    struct record result = { 0 };
    struct record_query query = { .first = visit->first_sequence,
                                  .last = visit->last_sequence,
                                  .visit = visit->id,
                                  .without_bodies = UINT64_MAX };
    bool ok =
        store_query_records(view->source->store, &query, reader_take_record, &reader, error) &&
        view_read_record(view, visit->result_sequence, &result, error);
    *details = (struct visit_details){
        .output = arena_adopt(arena, shown_payload(result.body), release_payload),
        .data = json_in_arena(arena, shown_data(&result)),
        .error = visit->error,
        .state_changes = shown_json(arena, reader.state_changes),
        .attempts = arena_adopt(arena, reader.attempts.items, free),
        .attempt_count = reader.attempts.count,
    };
    json_free(reader.state_changes);
    record_clear(&result);
    return ok;
}

/* Rows are handed on only once the store has let go of them. Their reader may be stuck at a pager,
 * and the store's WAL grows for as long as a query is open. */
struct item_batch {
    struct item_row rows[64];
    size_t count;
    struct arena arena;
    bool is_abandoned;
};

static bool batch_take_item(void *context, struct item_row *stored)
{
    struct item_batch *batch = context;
    struct item_row row = *stored;
    if (row.status == NODE_RUNNING && batch->is_abandoned)
        row.status = NODE_UNKNOWN;
    row.key = arena_text(&batch->arena, stored->key);
    row.label = shown_text(&batch->arena, stored->label);
    row.error = shown_text(&batch->arena, stored->error);
    row.output = shown_payload(stored->output);
    row.data = mask_show_json(stored->data);
    batch->rows[batch->count++] = row;
    return batch->count < COUNT_OF(batch->rows);
}

static void batch_add_values(struct item_batch *batch, struct item_cursor *cursor,
                             const struct store *store, struct error *error)
{
    for (struct item_row *row = batch->rows; row < batch->rows + batch->count; row++) {
        /* The units of a dynamic edge have no label, and no file of items. */
        if (!row->label)
            continue;
        struct json *value = item_cursor_read(cursor, store, row->visit, row->item, error);
        row->value = shown_json(&batch->arena, value);
        json_free(value);
    }
}

bool run_view_read_items(const struct run_view *view, const struct item_query *query,
                         bool (*visit)(void *context, struct item_row *row), void *context,
                         struct error *error)
{
    struct item_query rest = *query;
    rest.is_abandoned = view->source->is_abandoned;
    struct item_cursor cursor = { 0 };
    bool ok = true;
    for (bool goes_on = true; goes_on;) {
        struct item_batch batch = { .is_abandoned = view->source->is_abandoned };
        ok = goes_on = store_read_items(view->source->store, &rest, batch_take_item, &batch, error);
        if (query->with_values)
            batch_add_values(&batch, &cursor, view->source->store, error);
        for (struct item_row *row = batch.rows; row < batch.rows + batch.count; row++) {
            rest.first_item = row->item + 1;
            goes_on = goes_on && visit(context, row);
            payload_release(row->output);
            json_free(row->data);
        }
        goes_on = goes_on && batch.count == COUNT_OF(batch.rows);
        arena_clear(&batch.arena);
    }
    item_cursor_close(&cursor);
    return ok;
}

bool prompt_details_read(const struct run_view *view, const struct prompt_view *prompt,
                         struct arena *arena, struct prompt_details *details, struct error *error)
{
    struct record record = { 0 };
    struct text_list changed = { 0 };
    bool ok = view_read_record(view, prompt->sequence, &record, error) &&
              (prompt->closed_ms ||
               runner_list_changed_files(view->source->store, view->workflow, &changed, error));
    const struct json *shown = shown_json(arena, json_get(record.detail, "shown"));
    if (prompt->closed_ms) {
        json_list_texts(&changed, json_get(shown, "changed"));
    }
    const char **paths = ARENA_ARRAY(arena, const char *, changed.count);
    for (size_t i = 0; i < changed.count; i++)
        paths[i] = arena_text(arena, changed.items[i]);
    *details = (struct prompt_details){
        .command = json_get_text(shown, "command"),
        .values = json_get(shown, "values"),
        .input = json_get_text(shown, "input"),
        .changed = paths,
        .changed_count = changed.count,
    };
    if (!details->input && record.body && payload_size(record.body))
        details->input = shown_text(arena, payload_bytes(record.body, NULL, NULL));
    text_list_free(&changed);
    record_clear(&record);
    return ok;
}
