#include "rerun.h"

#include "item_source.h"
#include "items.h"
#include "secrets.h"
#include "weir/sched/reuse.h"
#include "workspace.h"

struct keyed_item {
    uint64_t key;
    int32_t visit, item;
};

struct rerun {
    struct store *store;
    struct reuse *reuse;
    struct payload *input;
    struct json *given_state;
    /* For items that have moved: the good ones of the visits in indexed, sorted by visit and key.
     */
    VECTOR(struct keyed_item) keys;
    VECTOR(int32_t) indexed;
};

static void rerun_take_record(void *context, const struct record *record)
{
    struct rerun *rerun = context;
    if (record->type == RECORD_SCOPE_OPENED && record->subject == 0) {
        rerun->input = payload_retain(record->body);
        rerun->given_state = json_copy(json_get(record->detail, "given_state"));
    }
    reuse_add(rerun->reuse, record);
}

bool rerun_open(struct executor *executor, struct error *error)
{
    const struct setup *setup = &executor->setup;
    const char *run_id = json_get_text(setup->settings, "earlier_run");
    const char *from = json_get_text(setup->settings, "from_node");
    if (!run_id)
        return true;
    struct rerun *rerun = NEW(struct rerun);
    rerun->store = store_open(run_id, error);
    struct workflow *earlier = rerun->store ? runner_read_workflow(rerun->store, error) : NULL;
    if (earlier)
        rerun->reuse = reuse_new(earlier, from ? workflow_find_node(setup->workflow, from) : NULL);
    if (earlier &&
        journal_read_restored(rerun->store, &setup->mask, rerun_take_record, rerun, error))
        executor->rerun = rerun;
    else
        rerun_free(rerun);
    workflow_free(earlier);
    return executor->rerun != NULL;
}

void rerun_free(struct rerun *rerun)
{
    if (!rerun)
        return;
    if (rerun->reuse)
        reuse_free(rerun->reuse);
    store_close(rerun->store);
    payload_release(rerun->input);
    json_free(rerun->given_state);
    VECTOR_FREE(&rerun->keys);
    VECTOR_FREE(&rerun->indexed);
    free(rerun);
}

struct reuse *rerun_reuse(const struct rerun *rerun)
{
    return rerun ? rerun->reuse : NULL;
}

void rerun_fill_start(const struct rerun *rerun, struct sched_start *start)
{
    if (rerun && !start->input && !start->only)
        start->input = payload_retain(rerun->input);
    if (rerun && !start->state)
        start->state = rerun->given_state;
}

bool rerun_copy_workspace(struct executor *executor, struct error *error)
{
    if (!executor->rerun)
        return true;
    struct store *earlier = executor->rerun->store;
    struct run_header header;
    char *from = path_join(store_folder(earlier), WORKSPACE_NAME);
    char *to = path_join(executor->folder, WORKSPACE_NAME);
    bool ok = !folder_exists(from) ||
              (store_read_header(earlier, &executor->setup.arena, &header, error) &&
               tree_copy(from, to, error) &&
               workspace_fill(to, executor->setup.workflow, header.started_ms, error));
    free(from);
    free(to);
    return ok;
}

static bool row_is_good(const struct item_row *row)
{
    return row->status == NODE_SUCCEEDED && row->key &&
           (row->exit_code == 0 || row->exit_code == NO_EXIT_CODE);
}

struct row_search {
    const struct mask *mask;
    struct item_key key;
    struct task_result *result;
    int32_t item;
    bool has_key, is_found;
};

static bool row_search_take(void *context, struct item_row *row)
{
    struct row_search *search = context;
    search->has_key = row->item == search->item && text_equal(row->key, search->key.hex);
    search->is_found = search->has_key && row_is_good(row);
    if (search->is_found)
        item_row_restore(search->mask, row, search->result);
    return false;
}

static bool row_search_at(struct row_search *search, struct store *store, int32_t visit,
                          int32_t item)
{
    search->item = item;
    store_read_items(store, &(struct item_query){ .visit = visit, .first_item = item },
                     row_search_take, search, NULL);
    return search->is_found;
}

static int keyed_item_compare(const void *left, const void *right)
{
    const struct keyed_item *a = left, *b = right;
    return a->visit != b->visit ? a->visit - b->visit : (a->key > b->key) - (a->key < b->key);
}

static bool rerun_index_row(void *context, struct item_row *row)
{
    struct rerun *rerun = context;
    if (row_is_good(row))
        VECTOR_PUSH(&rerun->keys,
                    (struct keyed_item){ strtoull(row->key, NULL, 16), row->visit, row->item });
    return true;
}

static void rerun_index_visit(struct rerun *rerun, int32_t visit)
{
    VECTOR_EACH (indexed, &rerun->indexed)
        if (*indexed == visit)
            return;
    VECTOR_PUSH(&rerun->indexed, visit);
    store_read_items(rerun->store, &(struct item_query){ .visit = visit, .without_results = true },
                     rerun_index_row, rerun, NULL);
    if (rerun->keys.count)
        qsort(rerun->keys.items, rerun->keys.count, sizeof *rerun->keys.items, keyed_item_compare);
}

bool rerun_earlier_item(void *context, int32_t earlier_visit, int32_t item,
                        const struct json *value, struct task_result *result)
{
    struct executor *executor = context;
    struct rerun *rerun = executor->rerun;
    struct row_search search = { &executor->setup.mask, item_key_of(value), .result = result };
    if (!rerun || row_search_at(&search, rerun->store, earlier_visit, item))
        return search.is_found;
    /* An item that failed is run again, even if an equal one elsewhere succeeded. */
    if (search.has_key)
        return false;
    rerun_index_visit(rerun, earlier_visit);
    struct keyed_item wanted = { strtoull(search.key.hex, NULL, 16), .visit = earlier_visit };
    const struct keyed_item *moved = rerun->keys.count
                                         ? bsearch(&wanted, rerun->keys.items, rerun->keys.count,
                                                   sizeof wanted, keyed_item_compare)
                                         : NULL;
    return moved && row_search_at(&search, rerun->store, earlier_visit, moved->item);
}
