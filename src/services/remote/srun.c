#include "srun.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "weir/base/duration.h"
#include "weir/os/process.h"
#include "weir/services/launcher.h"

enum { MINUTE_MS = 60000, CHECK_TIMEOUT_MS = 5000, MOST_LINES_QUOTED = 3 };

static const char digits[] = "0123456789";

/* Slurm's M:S, H:M:S, D-H, D-H:M and D-H:M:S. */
static bool clock_parse(const char *text, int64_t *limit_ms)
{
    static const struct {
        const char *separators;
        int seconds[4];
    } shapes[] = { { ":", { 60, 1 } },
                   { "::", { 3600, 60, 1 } },
                   { "-", { 86400, 3600 } },
                   { "-:", { 86400, 3600, 60 } },
                   { "-::", { 86400, 3600, 60, 1 } } };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const char *at = text;
        *limit_ms = 0;
        for (size_t part = 0;; part++) {
            size_t size = strspn(at, digits);
            if (!size || size > 6 || at[size] != shapes[i].separators[part])
                break;
            *limit_ms += strtoll(at, NULL, 10) * shapes[i].seconds[part] * 1000;
            if (!at[size])
                return true;
            at += size + 1;
        }
    }
    return false;
}

static bool command_add_time(struct text_list *argv, const char *text, int64_t *limit_ms,
                             struct error *error)
{
    if (!clock_parse(text, limit_ms) && !duration_parse(text, limit_ms))
        return error_set(error, ERROR_INVALID,
                         "time must be a duration such as 30m, or H:MM:SS, not \"%s\"", text);
    int64_t minutes = (*limit_ms + MINUTE_MS - 1) / MINUTE_MS;
    *limit_ms = minutes * MINUTE_MS;
    text_list_give(argv, text_format("--time=%" PRId64, minutes));
    return true;
}

/* Slurm takes whole numbers only; a bare one is in megabytes. */
static bool command_add_memory(struct text_list *argv, const char *text, struct error *error)
{
    static const char units[] = "kmgt";
    char *unit;
    double number = strtod(text, &unit);
    bool is_number = unit > text && unit == text + strspn(text, "0123456789.") && number < 1e12;
    unit += strspn(unit, " ");
    const char *known = strchr(units, *unit ? *unit | ' ' : 'm');
    const char *rest = *unit ? unit + 1 : unit;
    bool is_in_bytes = !*rest || strcasecmp(rest, "B") == 0 || strcasecmp(rest, "iB") == 0;
    if (!is_number || !known || !is_in_bytes)
        return error_set(error, ERROR_INVALID,
                         "memory must be a size such as 500M or 4G, not \"%s\"", text);
    text_list_give(argv,
                   text_format("--mem=%.0fM", ceil(ldexp(number, 10 * (int)(known - units - 1)))));
    return true;
}

static bool command_add_gpus(struct text_list *argv, const char *text, struct error *error)
{
    const char *colon = strchr(text, ':');
    int64_t count;
    if (!text_to_integer(colon ? colon + 1 : text, &count) || count < 0 || strchr(text, ','))
        return error_set(error, ERROR_INVALID, "gpus must be a count or TYPE:COUNT, not \"%s\"",
                         text);
    if (count)
        text_list_give(argv, text_format("--gres=gpu:%s", text));
    return true;
}

/* A blank one, as an empty variable gives, is not set. */
static const char *setting_text(const struct json *settings, const char *key)
{
    return text_unless_blank(json_get_text(settings, key), NULL);
}

bool srun_command(const struct json *settings, struct text_list *argv, int64_t *limit_ms,
                  struct error *error)
{
    const char *partition = setting_text(settings, "partition");
    const char *memory = setting_text(settings, "memory"), *gpus = setting_text(settings, "gpus");
    const char *time = setting_text(settings, "time");
    /* The folder that weir runs in need not exist on the node. */
    text_list_split(argv, "srun --nodes=1 --ntasks=1 --export=ALL --chdir=/", ' ');
    text_list_give(
        argv, text_format("--cpus-per-task=%" PRId64, json_integer(json_get(settings, "cpus"), 1)));
    if (partition)
        text_list_give(argv, text_format("--partition=%s", partition));
    *limit_ms = 0;
    return (!memory || command_add_memory(argv, memory, error)) &&
           (!gpus || command_add_gpus(argv, gpus, error)) &&
           (!time || command_add_time(argv, time, limit_ms, error));
}

char *srun_words(const char *said)
{
    static const char *const prefixes[] = { "srun: ", "error: " };
    struct text_list lines = { 0 }, kept = { 0 };
    text_list_split(&lines, said, '\n');
    VECTOR_EACH (line, &lines) {
        const char *text = *line;
        for (size_t i = 0; i < COUNT_OF(prefixes); i++)
            text += text_starts_with(text, prefixes[i]) ? strlen(prefixes[i]) : 0;
        if (!text_is_blank(text) && kept.count < MOST_LINES_QUOTED)
            text_list_add(&kept, text);
    }
    char *words = text_list_join(&kept, "; ");
    text_list_free(&lines);
    text_list_free(&kept);
    return words;
}

/* Runs one of Slurm's commands. False, with what it said, if it failed or did not answer. */
static bool cluster_ask(const char *const *argv, const char *const *env, struct buffer *out,
                        struct buffer *err)
{
    struct process_options options = { .argv = argv, .env = env, .timeout_ms = CHECK_TIMEOUT_MS };
    struct process_exit exit;
    if (!process_run(&options, NULL, out, err, &exit, NULL))
        return false;
    if (exit.timed_out)
        buffer_add_text(err, "it does not answer");
    return exit.code == 0;
}

static void partition_report_missing(const char *partition, const char *const *env,
                                     struct error *error)
{
    struct buffer out = { 0 }, err = { 0 };
    cluster_ask((const char *const[]){ "sinfo", "--noheader", "--format=%R", NULL }, env, &out,
                &err);
    char *lines = text_trimmed(buffer_text(&out)), *names = text_replaced(lines, "\n", ", ");
    error_set(error, ERROR_NOT_FOUND, "Slurm has no partition \"%s\"%s%s", partition,
              *names ? "; it has " : "", names);
    free(names);
    free(lines);
    buffer_free(&out);
    buffer_free(&err);
}

bool launcher_check(const struct json *runs_on, const char *const *env, struct error *error)
{
    const struct json *settings = json_get(runs_on, "slurm");
    const char *partition = setting_text(settings, "partition");
    struct text_list argv = { 0 };
    struct buffer out = { 0 }, err = { 0 };
    int64_t limit_ms;
    bool is_ready = srun_command(settings, &argv, &limit_ms, error);
    text_list_split(&argv, "--test-only true", ' ');
    if (is_ready && !cluster_ask((const char *const *)argv.items, env, &out, &err) && err.size) {
        char *words = srun_words(err.bytes);
        if (partition && strcasestr(err.bytes, "invalid partition"))
            partition_report_missing(partition, env, error);
        else
            error_set(error, ERROR_WARNING, "Slurm cannot run this job as things stand: %s", words);
        free(words);
        is_ready = false;
    }
    buffer_free(&out);
    buffer_free(&err);
    text_list_free(&argv);
    return is_ready;
}
