#include "memory.h"

#include <string.h>

#include "../results.h"
#include "../service_task.h"
#include "memory_store.h"
#include "model.h"
#include "weir/os/clock.h"

enum {
    DEFAULT_MAX_ITEMS = 1000,
    BATCH_SIZE = 64,
    LONGEST_QUERY = 8000,
    LONGEST_EXTRACT = 500,
    FRESH_SECONDS = 30 * 24 * 60 * 60,
};

struct recalled {
    const struct json *entry;
    const char *text;
    double score;
    size_t place; /* In its store. */
};

struct recalled_list {
    VECTOR_OF(struct recalled);
};

struct recall {
    struct task *task;
    struct task_result *spent;
    struct arena arena;
    const char *query;
    struct text_list query_words;
    const struct json *entry; /* The one being read. */
    struct memory_store *store;
    struct json *batch; /* Texts on their way to be embedded; the query is last. */
    size_t batch_places[BATCH_SIZE];
    struct recalled_list found;
    struct loop_timer *timer;
    struct chat_call *call;
    recall_done_fn *done;
    void *context;
};

static bool entry_is(const struct json *entry, const char *type)
{
    return text_equal(json_get_text(entry, "type"), type);
}

static bool entry_allows(const struct json *entry, const char *use)
{
    return json_boolean(json_get(entry, use), true) &&
           (!entry_is(entry, "simple") || json_get_path(entry, "config.embedding"));
}

static void words_list(struct text_list *words, const char *text)
{
    char *lower = text_lowercase(text), *rest = NULL;
    for (char *word = strtok_r(lower, " \t\r\n", &rest); word;
         word = strtok_r(NULL, " \t\r\n", &rest))
        text_list_add(words, word);
    text_list_sort_unique(words);
    free(lower);
}

static double recall_word_share(const struct recall *recall, const char *text)
{
    const struct text_list *wanted = &recall->query_words;
    struct text_list words = { 0 };
    words_list(&words, text);
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < wanted->count && j < words.count;) {
        int order = strcmp(wanted->items[i], words.items[j]);
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    text_list_free(&words);
    return (double)shared / (double)MAX_OF(wanted->count, 1);
}

/* Decides which of a store's items are recalled. */
static double recall_likeness(const struct recall *recall, const struct memory_item *item,
                              const struct json *query_embedding)
{
    double word_share = recall_word_share(recall, item->text);
    if (!query_embedding)
        return word_share;
    double similarity = memory_item_similarity(item, query_embedding);
    return entry_is(recall->entry, "simple") ? 0.7 * similarity + 0.3 * word_share : similarity;
}

/* Decides the order in which the model sees them. */
static double recall_rank(const struct recall *recall, const struct memory_item *item)
{
    double age_seconds = (double)clock_wall_ms() / 1000 - item->time_seconds;
    size_t length = utf8_length(item->text, strlen(item->text));
    double length_factor = length < 20 ? 0.5 : length > 200 ? 0.8 : 1;
    return 0.7 * CLAMP(1 - age_seconds / FRESH_SECONDS, 0.1, 1) * length_factor +
           0.3 * recall_word_share(recall, item->text);
}

/* The best first, then the newest. Scores that differ by moments of age count as equal. */
static int recalled_compare(const void *a, const void *b)
{
    const struct recalled *left = a, *right = b;
    int64_t left_score = (int64_t)(left->score * 1e6 + 0.5),
            right_score = (int64_t)(right->score * 1e6 + 0.5);
    if (left_score != right_score)
        return left_score > right_score ? -1 : 1;
    return (left->place < right->place) - (left->place > right->place);
}

static void recalled_sort(struct recalled_list *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, recalled_compare);
}

static void recall_choose(struct recall *recall, const struct json *query_embedding)
{
    const struct json *entry = recall->entry;
    const struct memory_item *items = recall->store->items.items;
    bool is_blackboard = entry_is(entry, "blackboard");
    double threshold = json_double(json_get(entry, "similarity_threshold"), -1);
    struct recalled_list candidates = { 0 };
    for (size_t i = 0; i < recall->store->items.count; i++) {
        double score = is_blackboard ? 1 : recall_likeness(recall, &items[i], query_embedding);
        if (score >= threshold || is_blackboard)
            VECTOR_PUSH(&candidates, (struct recalled){ .score = score, .place = i });
    }
    recalled_sort(&candidates);
    size_t most = (size_t)json_integer(json_get(entry, "top_k"), 0);
    for (size_t i = 0; i < MIN_OF(candidates.count, most); i++) {
        size_t place = candidates.items[i].place;
        VECTOR_PUSH(&recall->found,
                    (struct recalled){ entry, arena_text(&recall->arena, items[place].text),
                                       recall_rank(recall, &items[place]), place });
    }
    VECTOR_FREE(&candidates);
    recall->entry = json_next(entry);
}

static void recall_advance(void *context);

static void recall_take_embeddings(void *context, const struct chat_reply *reply)
{
    struct recall *recall = context;
    struct error error = { 0 };
    size_t count = json_count(recall->batch) - 1;
    recall->call = NULL;
    model_add_usage(recall->task, recall->spent, json_get_path(recall->entry, "config.embedding"),
                    reply);
    const struct json *embedding = json_first(reply->native), *text = json_first(recall->batch);
    bool is_whole = json_count(reply->native) == count + 1;
    JSON_EACH (numbers, reply->native)
        is_whole &= json_first(numbers) != NULL;
    if (reply->error || !is_whole) {
        recall->done(recall->context,
                     arena_format(&recall->arena, "cannot get embeddings: %s",
                                  reply->error ? reply->error : "the reply lacks some"));
        return;
    }
    for (size_t i = 0; i < count; i++, embedding = json_next(embedding), text = json_next(text))
        memory_store_embed(recall->store, recall->batch_places[i], json_text(text, ""), embedding);
    if (count < BATCH_SIZE) {
        if (count && !memory_store_save(recall->store, &error))
            task_note(recall->task, "%s", error.message);
        recall_choose(recall, embedding);
    }
    error_clear(&error);
    recall_advance(recall);
}

/* Items are embedded when they are first compared, so that storing one never has to wait. */
static bool recall_ask_embeddings(struct recall *recall, const struct json *config,
                                  struct error *error)
{
    struct chat_request request;
    if (!model_request_prepare(&request, recall->task, config, error))
        return false;
    json_free(recall->batch);
    request.texts_to_embed = recall->batch = json_new_array();
    for (size_t i = 0, count = 0; i < recall->store->items.count && count < BATCH_SIZE; i++) {
        if (recall->store->items.items[i].embedding)
            continue;
        recall->batch_places[count++] = i;
        json_append(recall->batch, json_new_text(recall->store->items.items[i].text));
    }
    size_t size = utf8_prefix_size(recall->query, strlen(recall->query), LONGEST_QUERY);
    json_append(recall->batch, json_new_bytes(recall->query, size));
    recall->call = chat_send(recall->task->loop, task_http(recall->task), &request,
                             recall_take_embeddings, recall);
    return true;
}

static void recall_advance(void *context)
{
    struct recall *recall = context;
    struct error error = { 0 };
    recall->timer = NULL;
    while (recall->entry && !error.code) {
        const struct json *embedding = json_get_path(recall->entry, "config.embedding");
        if (!entry_allows(recall->entry, "read"))
            recall->entry = json_next(recall->entry);
        else if (!(recall->store = memory_store_open(recall->task, recall->entry, &error)))
            break;
        else if (!embedding || entry_is(recall->entry, "blackboard") ||
                 !recall->store->items.count || text_is_blank(recall->query))
            recall_choose(recall, NULL);
        else if (recall_ask_embeddings(recall, embedding, &error))
            return;
    }
    recalled_sort(&recall->found);
    recall->done(recall->context, error.message);
    error_clear(&error);
}

struct recall *recall_start(struct task *task, const char *query, struct task_result *spent,
                            recall_done_fn *done, void *context)
{
    struct recall *recall = NEW(struct recall);
    *recall = (struct recall){
        .task = task,
        .spent = spent,
        .entry = json_first(json_get(task->config, "memories")),
        .timer = loop_after(task->loop, 0, recall_advance, recall),
        .done = done,
        .context = context,
    };
    recall->query = arena_text(&recall->arena, query);
    words_list(&recall->query_words, query);
    return recall;
}

void recall_free(struct recall *recall)
{
    if (!recall)
        return;
    loop_timer_cancel(recall->timer);
    chat_cancel(recall->call);
    json_free(recall->batch);
    text_list_free(&recall->query_words);
    VECTOR_FREE(&recall->found);
    arena_clear(&recall->arena);
    free(recall);
}

static bool entry_feeds(const struct json *entry, const char *stage)
{
    const struct json *stages = json_get(entry, "retrieve_stage");
    return !json_first(stages) || json_has_text(stages, stage);
}

void recall_write(struct buffer *out, const struct recall *recall, const char *stage)
{
    if (!recall)
        return;
    struct map written = { 0 };
    VECTOR_EACH (best, &recall->found) {
        const char *name = json_get_text(best->entry, "name");
        if (!entry_feeds(best->entry, stage) || map_put(&written, name, best))
            continue;
        if (map_count(&written) == 1)
            buffer_add_text(out, "===== Related Memories =====\n");
        buffer_format(out, "\n--- %s ---\n", name);
        int number = 0;
        VECTOR_EACH (item, &recall->found)
            if (item->entry == best->entry)
                buffer_format(out, "%d. %s\n", ++number, item->text);
    }
    if (map_count(&written))
        buffer_add_text(out, "\n===== End of Memory =====");
    map_free(&written, NULL);
}

static int extract_size(const char *text)
{
    return (int)utf8_prefix_size(text, strlen(text), LONGEST_EXTRACT);
}

bool memories_store(struct task *task, const char *input, const char *reply, struct error *error)
{
    char *asked = text_masked(task->mask, MASK_HIDE, input);
    char *said = text_masked(task->mask, MASK_HIDE, reply), *trimmed = text_trimmed(said);
    char *exchange = text_format("Input: %.*s\nOutput: %.*s", extract_size(asked), asked,
                                 extract_size(trimmed), trimmed);
    JSON_EACH (entry, json_get(task->config, "memories")) {
        if (!*trimmed || entry_is(entry, "file") || !entry_allows(entry, "write"))
            continue;
        struct memory_store *store = memory_store_open(task, entry, error);
        if (!store)
            break;
        memory_store_add(
            store, entry_is(entry, "simple") ? exchange : trimmed,
            (size_t)json_integer(json_get_path(entry, "config.max_items"), DEFAULT_MAX_ITEMS));
        memory_store_save(store, error);
    }
    free(exchange);
    free(asked);
    free(said);
    free(trimmed);
    return !error->code;
}
