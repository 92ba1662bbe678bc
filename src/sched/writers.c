#include "writers.h"

#include "state.h"

static struct writer writer_lift(struct writer writer)
{
    return (struct writer){ writer.site->outer, writer.site->node };
}

static bool writer_precedes(struct writer earlier, struct writer later)
{
    while (earlier.site != later.site) {
        if (earlier.site->nesting >= later.site->nesting)
            earlier = writer_lift(earlier);
        else
            later = writer_lift(later);
    }
    return earlier.node == later.node ||
           graph_is_upstream(earlier.site->graph, earlier.node, later.node);
}

static const struct writer *rival_here(const struct writers *writers, struct writer writer)
{
    VECTOR_EACH (other, &writers->here)
        if (!writer_precedes(*other, writer))
            return other;
    return NULL;
}

static const struct writer *rival_within(const struct writers *writers, struct writer writer)
{
    const struct writer *rival = rival_here(writers, writer);
    for (struct map_entry *entry = map_first(&writers->below); entry && !rival;
         entry = map_next(entry))
        rival = rival_within(map_value(entry), writer);
    return rival;
}

const struct writer *writers_find_rival(const struct writers *root, const struct json *path,
                                        struct writer writer)
{
    const struct writers *writers = root;
    JSON_EACH (step, path) {
        const struct writer *rival = rival_here(writers, writer);
        writers = map_get(&writers->below, json_text(step, ""));
        if (rival || !writers)
            return rival;
    }
    return rival_within(writers, writer);
}

static void writers_free(void *writers)
{
    writers_clear(writers);
    free(writers);
}

void writers_note(struct writers *root, const struct json *path, struct writer writer,
                  bool is_change)
{
    struct writers *writers = root;
    JSON_EACH (step, path) {
        struct writers *inner = map_get(&writers->below, json_text(step, ""));
        if (!inner) {
            inner = NEW(struct writers);
            map_put(&writers->below, json_text(step, ""), inner);
        }
        writers = inner;
    }
    if (is_change) {
        map_free(&writers->below, writers_free);
        writers->here.count = 0;
    }
    if (writers->here.count &&
        writer_precedes(writers->here.items[writers->here.count - 1], writer))
        writers->here.count--;
    VECTOR_PUSH(&writers->here, writer);
}

void writers_clear(struct writers *writers)
{
    VECTOR_FREE(&writers->here);
    map_free(&writers->below, writers_free);
}
