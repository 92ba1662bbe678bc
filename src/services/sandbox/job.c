/* A job from its settings. */
#include "backend.h"

/* NULL if it is absent or blank. */
static const char *config_trimmed(struct arena *arena, const struct json *config, const char *key)
{
    const char *text = json_get_text(config, key);
    return text_is_blank(text) ? NULL : arena_adopt(arena, text_trimmed(text), free);
}

struct sandbox_job sandbox_job_of_config(struct arena *arena, const struct json *config)
{
    const char *version = config_trimmed(arena, config, "version");
    const char *language = config_trimmed(arena, config, "language");
    return (struct sandbox_job){
        .url = config_trimmed(arena, config, "sandbox_url"),
        .language = language ? language : "",
        .version = version ? version : "*",
        .config = config,
        .args = json_get(config, "args"),
        .compile = { json_integer(json_get(config, "compile_timeout"), 0),
                     json_integer(json_get(config, "compile_cpu_time"), 0),
                     json_integer(json_get(config, "compile_memory_limit"), 0) },
        .run = { json_integer(json_get(config, "run_timeout"), 0),
                 json_integer(json_get(config, "run_cpu_time"), 0),
                 json_integer(json_get(config, "run_memory_limit"), 0) },
        .output_bytes = json_integer(json_get(config, "output_limit"), 0),
        .processes = json_integer(json_get(config, "process_limit"), 0),
    };
}

bool sandbox_check_address(const struct sandbox_job *job, struct error *error)
{
    return !job->url || url_is_web(job->url) ||
           error_set(error, ERROR_INVALID, "sandbox_url must begin with http:// or https://");
}
