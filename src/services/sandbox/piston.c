/* Jobs on a Piston server, by its API v2. */
#include <string.h>
#include <unistd.h>

#include "backend.h"

enum {
    MOST_ATTEMPTS = 5,
    FIRST_PAUSE_MS = 500,
    LONGEST_PAUSE_MS = 60000,
    REPLY_WAIT_MS = 60000,
    CHECK_WAIT_MS = 5000,
    LEAST_WIDTH = 16,
    REPLIES_PER_WIDENING = 16,
};

struct piston_work {
    struct http_call *call;
    struct loop_timer *pause;
    int attempts;
};

static void add_limits(struct json *body, const struct sandbox_limits *limits,
                       const char *const keys[3])
{
    json_set_integer(body, keys[0], limits->wall_ms);
    json_set_integer(body, keys[1], limits->cpu_ms);
    /* A server with a memory ceiling refuses -1, so no limit means no key. */
    if (limits->memory_bytes > 0)
        json_set_integer(body, keys[2], limits->memory_bytes);
}

static struct json *request_body(const struct sandbox_job *job)
{
    struct json *body = json_new_object();
    json_set_text(body, "language", job->language);
    json_set_text(body, "version", job->version);
    struct json *file = json_append(json_add(body, "files", json_new_array()), json_new_object());
    json_set_text(file, "content", job->code);
    json_add(body, "stdin", json_new_bytes(job->input ? job->input : "", job->input_size));
    json_add(body, "args", job->args ? json_copy(job->args) : json_new_array());
    add_limits(body, &job->compile,
               (const char *[]){ "compile_timeout", "compile_cpu_time", "compile_memory_limit" });
    add_limits(body, &job->run,
               (const char *[]){ "run_timeout", "run_cpu_time", "run_memory_limit" });
    return body;
}

static void copy_if_typed(struct json *result, const struct json *stage, const char *key,
                          enum json_type type)
{
    if (json_type(json_get(stage, key)) == type)
        json_set(result, key, json_copy(json_get(stage, key)));
}

static struct json *result_of_stage(const struct json *stage)
{
    static const char *const statuses[] = { "RE", "SG", "TO", "OL", "EL", "XX", NULL };
    static const char *const texts[] = { "stdout", "stderr", "output", "signal", "message" };
    static const char *const numbers[] = { "cpu_time", "wall_time", "memory" };
    struct json *result = result_new((int)json_integer(json_get(stage, "code"), SANDBOX_EXIT_NONE));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        copy_if_typed(result, stage, texts[i], JSON_TEXT);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        copy_if_typed(result, stage, numbers[i], JSON_NUMBER);
    if (text_index_in(json_get_text(stage, "status"), statuses) >= 0)
        copy_if_typed(result, stage, "status", JSON_TEXT);
    return result;
}

static void lane_narrow(struct lane *lane)
{
    lane->width = MAX_OF(lane->width * 95 / 100, LEAST_WIDTH);
    lane->good_replies = 0;
}

static void lane_count_good_reply(struct lane *lane)
{
    if (++lane->good_replies == REPLIES_PER_WIDENING) {
        lane->width = MIN_OF(lane->width + 1, PISTON_MOST_IN_FLIGHT);
        lane->good_replies = 0;
    }
}

static void send_request(void *context);

/* A pause below 0 means that another attempt cannot help. */
static void retry_or_give_up(struct sandbox_run *run, const char *reason, int64_t pause_ms)
{
    struct piston_work *work = run->work;
    if (pause_ms < 0 || work->attempts == MOST_ATTEMPTS)
        sandbox_finish(run, outcome_of_fault(reason, work->attempts));
    else
        work->pause = loop_after(run->lane->sandbox->loop, pause_ms, send_request, run);
}

static void take_failure(struct sandbox_run *run, const struct http_response *response)
{
    const struct piston_work *work = run->work;
    if (response->status == 429 || response->error.code == ERROR_TIMEOUT)
        lane_narrow(run->lane);
    int64_t pause_ms = CLAMP(response->retry_after_ms,
                             (int64_t)FIRST_PAUSE_MS << (work->attempts - 1), LONGEST_PAUSE_MS);
    char *reason = http_describe_failure(response);
    retry_or_give_up(run, reason, http_is_transient(response) ? pause_ms : -1);
    free(reason);
}

static void pass_on_output(const struct sandbox_job *job, int stream, const char *text)
{
    if (job->on_output && *text)
        job->on_output(job->context, stream, text, strlen(text));
}

static void take_reply(struct sandbox_run *run, const struct json *reply)
{
    const struct json *compile = json_get(reply, "compile");
    bool compile_failed =
        json_type(compile) == JSON_OBJECT && json_integer(json_get(compile, "code"), 1) != 0;
    const struct json *stage = compile_failed ? compile : json_get(reply, "run");
    if (!json_digits(json_get(stage, "code")) && !json_get_text(stage, "signal")) {
        retry_or_give_up(run, json_text(json_get(stage, "message"), "the reply holds no result"),
                         0);
        return;
    }
    lane_count_good_reply(run->lane);
    struct json *result = result_of_stage(stage);
    if (compile_failed)
        result_blame_compiler(result);
    pass_on_output(&run->job, STDOUT_FILENO, json_get_text(result, "stdout"));
    pass_on_output(&run->job, STDERR_FILENO, json_get_text(result, "stderr"));
    sandbox_finish(run, (struct sandbox_outcome){ .result = result });
}

static void take_response(void *context, struct http_response *response)
{
    struct sandbox_run *run = context;
    ((struct piston_work *)run->work)->call = NULL;
    if (!http_succeeded(response)) {
        take_failure(run, response);
        return;
    }
    struct json *reply = json_parse_reply(response->body.bytes, response->body.size, NULL);
    if (reply)
        take_reply(run, reply);
    else
        retry_or_give_up(run, "the reply is not JSON; is this a Piston server?", -1);
    json_free(reply);
}

static void send_request(void *context)
{
    struct sandbox_run *run = context;
    struct piston_work *work = run->work;
    char *url = url_join(run->job.url, "/api/v2/execute");
    struct json *body = request_body(&run->job);
    int64_t limits_ms = run->job.compile.wall_ms + run->job.run.wall_ms;
    struct http_request request = { .url = url,
                                    .json = body,
                                    .timeout_ms = MAX_OF(REPLY_WAIT_MS, 2 * limits_ms) };
    work->pause = NULL;
    work->attempts++;
    work->call = http_send(run->lane->sandbox->http, &request, take_response, run);
    json_free(body);
    free(url);
}

static void piston_start(struct sandbox_run *run)
{
    run->work = NEW(struct piston_work);
    send_request(run);
}

static void piston_release(void *context)
{
    struct piston_work *work = context;
    http_cancel(work->call);
    loop_timer_cancel(work->pause);
    free(work);
}

static bool runtime_serves(const struct json *runtime, const struct sandbox_job *job)
{
    bool is_named = text_equal(json_get_text(runtime, "language"), job->language);
    JSON_EACH (alias, json_get(runtime, "aliases"))
        is_named |= text_equal(json_text(alias, NULL), job->language);
    return is_named && version_in_range(json_text(json_get(runtime, "version"), ""), job->version);
}

/* Piston installs packages, and some hold several languages. */
static const char *package_of(const char *language)
{
    static const char *const in_gcc[] = { "c", "c++", "cpp", "g++", "d", "fortran", NULL };
    static const char *const in_node[] = { "javascript", "js", NULL };
    static const char *const in_python[] = { "py", "py3", "python3", NULL };
    return text_index_in(language, in_gcc) >= 0      ? "gcc"
           : text_index_in(language, in_node) >= 0   ? "node"
           : text_index_in(language, in_python) >= 0 ? "python"
                                                     : language;
}

static bool check_runtimes(const struct json *runtimes, const struct sandbox_job *job,
                           struct error *error)
{
    struct buffer installed = { 0 };
    bool is_served = false;
    JSON_EACH (runtime, runtimes) {
        is_served |= runtime_serves(runtime, job);
        buffer_format(&installed, "%s%s %s", installed.size ? ", " : "",
                      json_text(json_get(runtime, "language"), "?"),
                      json_text(json_get(runtime, "version"), "?"));
    }
    char *packages = url_join(job->url, "/api/v2/packages");
    if (!is_served)
        error_set(error, ERROR_NOT_FOUND,
                  "the sandbox has no %s %s runtime (it has %s); install it with: curl -X POST %s "
                  "-H 'Content-Type: application/json' -d '{\"language\": \"%s\", \"version\": "
                  "\"%s\"}'",
                  job->language, job->version, installed.size ? installed.bytes : "none", packages,
                  package_of(job->language), job->version);
    free(packages);
    buffer_free(&installed);
    return is_served;
}

static bool piston_check(const struct sandbox_job *job, struct error *error)
{
    char *url = url_join(job->url, "/api/v2/runtimes");
    struct http_response response = { 0 };
    http_fetch(&(struct http_request){ .url = url, .timeout_ms = CHECK_WAIT_MS }, &response);
    struct json *runtimes = json_parse_reply(response.body.bytes, response.body.size, NULL);
    char *reason = http_succeeded(&response) ? text_copy("the reply is not a list")
                                             : http_describe_failure(&response);
    bool is_ready =
        http_succeeded(&response) && json_type(runtimes) == JSON_ARRAY
            ? check_runtimes(runtimes, job, error)
            : error_set(error, ERROR_WARNING, "cannot list the sandbox's runtimes: %s", reason);
    free(reason);
    json_free(runtimes);
    http_response_clear(&response);
    free(url);
    return is_ready;
}

const struct sandbox_backend piston_backend = {
    .start = piston_start,
    .release = piston_release,
    .check = piston_check,
};
