#include "weir/services/launcher.h"

#include "weir/base/text.h"

static struct process *local_start(struct loop *loop, const struct json *settings UNUSED,
                                   const struct process_options *options, struct error *error)
{
    return process_start(loop, options, error);
}

static const struct launcher local_launcher = { .key = "local", .start = local_start };

static const struct launcher *const launchers[] = { &local_launcher };

struct process *launcher_start(struct loop *loop, const struct json *runs_on,
                               const struct process_options *options, struct error *error)
{
    const struct json *place = json_first(runs_on);
    const char *key = place ? json_key(place) : local_launcher.key;
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (text_equal(launchers[i]->key, key))
            return launchers[i]->start(loop, place, options, error);
    error_set(error, ERROR_UNSUPPORTED, "weir cannot run a step on %s", key);
    return NULL;
}
