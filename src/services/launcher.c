#include "weir/services/launcher.h"

#include "weir/base/text.h"

static struct process *local_start(struct loop *loop, const struct json *settings UNUSED,
                                   const struct process_options *options, struct error *error)
{
    return process_start(loop, options, error);
}

static const struct launcher local_launcher = { .key = "local", .start = local_start };

static const struct launcher *const launchers[] = { &local_launcher };

const struct launcher *launcher_find(const struct json *runs_on, struct error *error)
{
    const char *key = json_first(runs_on) ? json_key(json_first(runs_on)) : local_launcher.key;
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (text_equal(launchers[i]->key, key))
            return launchers[i];
    error_set(error, ERROR_UNSUPPORTED, "weir cannot run a step on %s", key);
    return NULL;
}

struct process *launcher_start(struct loop *loop, const struct json *runs_on,
                               const struct process_options *options, struct error *error)
{
    const struct launcher *launcher = launcher_find(runs_on, error);
    return launcher ? launcher->start(loop, json_first(runs_on), options, error) : NULL;
}
