/* libcurl's multi interface on the event loop. libcurl forbids re-entry from its callbacks, so
 * they only queue a call; its owner hears of it once libcurl has returned. */
#include "weir/services/http.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <sys/queue.h>

#include "libcurl.h"
#include "url.h"
#include "weir/base/duration.h"
#include "weir/model/task.h"
#include "weir/os/clock.h"

enum { MAX_REDIRECTS = 10, CONNECT_TIMEOUT_MS = 30000, MAX_HEADERS = 1000 };
#define DEFAULT_SIZE_LIMIT (64 * MEGABYTE)

struct http_call {
    struct http_client *client;
    LIST_ENTRY(http_call) open_link;
    TAILQ_ENTRY(http_call) news_link;
    bool has_news, has_new_data, has_ended;
    CURL *easy;
    char curl_error[CURL_ERROR_SIZE];
    char *method, *url, *body;
    size_t body_size, size_limit, received;
    struct curl_slist *headers;
    int redirects, attempts, retries;
    int64_t timeout_ms, stall_ms, started_ms, heard_ms;
    struct loop_timer *timer;
    struct http_response response;
    void (*on_data)(void *context, struct http_response *response);
    http_done_fn *done;
    void *context;
};

struct http_client {
    struct loop *loop;
    CURLM *multi;
    struct loop_timer *timer;
    LIST_HEAD(, http_call) open;
    TAILQ_HEAD(, http_call) news;
};

struct http_socket {
    struct http_client *client;
    curl_socket_t fd;
    struct loop_watch *watch;
};

static void call_begin(struct http_call *call);
static void call_check_clock(void *context);

static void call_announce(struct http_call *call)
{
    if (!call->has_news)
        TAILQ_INSERT_TAIL(&call->client->news, call, news_link);
    call->has_news = true;
}

static void call_drop_transfer(struct http_call *call)
{
    if (!call->easy)
        return;
    curl_multi_remove_handle(call->client->multi, call->easy);
    curl_easy_cleanup(call->easy);
    call->easy = NULL;
}

void http_cancel(struct http_call *call)
{
    if (!call)
        return;
    call_drop_transfer(call);
    if (call->has_news)
        TAILQ_REMOVE(&call->client->news, call, news_link);
    LIST_REMOVE(call, open_link);
    loop_timer_cancel(call->timer);
    curl_slist_free_all(call->headers);
    http_response_clear(&call->response);
    free(call->method);
    free(call->url);
    free(call->body);
    free(call);
}

static void call_end(struct http_call *call)
{
    call_drop_transfer(call);
    call->has_ended = true;
    call_announce(call);
}

static void client_deliver_news(struct http_client *client)
{
    struct http_call *call;
    while ((call = TAILQ_FIRST(&client->news))) {
        bool has_data = call->has_new_data && call->on_data;
        call->has_new_data = false;
        /* A call with both data and an end stays first, unless on_data cancels it. */
        if (!has_data || !call->has_ended) {
            TAILQ_REMOVE(&client->news, call, news_link);
            call->has_news = false;
        }
        if (has_data) {
            call->on_data(call->context, &call->response);
        } else if (call->has_ended) {
            call->done(call->context, &call->response);
            http_cancel(call);
        }
    }
}

static bool response_is_redirect(const struct http_response *response)
{
    int status = response->status;
    return ((status >= 301 && status <= 303) || status == 307 || status == 308) &&
           json_get(response->headers, "location");
}

/* Aims the call at the redirect's target; false, with the error filled, if it may not go there. */
static bool call_redirect(struct http_call *call, const char *target)
{
    struct error *error = &call->response.error;
    int status = call->response.status;
    if (++call->redirects > MAX_REDIRECTS)
        return error_set(error, ERROR_INVALID, "more than %d redirects", MAX_REDIRECTS);
    char *url = url_prepare(target, error);
    if (!url)
        return false;
    bool leaves = !url_same_origin(call->url, url);
    free(call->url);
    call->url = url;
    if ((status == 303 && !text_equal(call->method, "HEAD")) ||
        (status < 303 && text_equal(call->method, "POST"))) {
        free(call->method);
        free(call->body);
        call->method = text_copy("GET");
        call->body = NULL;
    }
    if (leaves && call->body)
        return error_set(error, ERROR_INVALID,
                         "redirected to %s, and a request's body is not sent to another host", url);
    if (leaves) {
        curl_slist_free_all(call->headers);
        call->headers = NULL;
    }
    return true;
}

static enum error_code error_code_of(CURLcode code)
{
    switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
        return ERROR_TIMEOUT;
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_BAD_CONTENT_ENCODING:
        return ERROR_INVALID;
    default:
        return ERROR_SYSTEM;
    }
}

static void call_retry(void *context)
{
    struct http_call *call = context;
    call->started_ms = call->heard_ms = clock_steady_ms();
    call->received = 0;
    call_begin(call);
    call_check_clock(call);
}

static bool call_schedule_retry(struct http_call *call)
{
    const struct http_response *response = &call->response;
    int64_t asked_ms = response->retry_after_ms;
    /* A rate limit means that nothing was done, so that even a POST can be sent again. */
    bool is_limited = response->status == 429 || (response->status == 403 && asked_ms >= 0);
    bool is_safe = text_equal(call->method, "GET") || text_equal(call->method, "HEAD");
    if (++call->retries >= call->attempts || asked_ms > HTTP_LONGEST_RETRY_AFTER_MS ||
        !(is_limited || (is_safe && http_is_transient(response))))
        return false;
    call_drop_transfer(call);
    http_response_clear(&call->response);
    loop_timer_cancel(call->timer);
    call->timer =
        loop_after(call->client->loop, asked_ms >= 0 ? asked_ms : 500 << MIN_OF(call->retries, 6),
                   call_retry, call);
    return true;
}

static void call_take_outcome(struct http_call *call, CURLcode code)
{
    if (code != CURLE_OK) {
        error_set(&call->response.error, error_code_of(code), "%s%s",
                  call->response.status ? "the reply was cut off: " : "",
                  *call->curl_error ? call->curl_error : curl_easy_strerror(code));
    } else if (response_is_redirect(&call->response)) {
        char *target = NULL;
        curl_easy_getinfo(call->easy, CURLINFO_REDIRECT_URL, &target);
        if (call_redirect(call, target)) {
            call_drop_transfer(call);
            http_response_clear(&call->response);
            call_begin(call);
            return;
        }
    }
    if (!call_schedule_retry(call))
        call_end(call);
}

static void client_advance(struct http_client *client, curl_socket_t fd, int events)
{
    int left;
    curl_multi_socket_action(client->multi, fd, events, &left);
    CURLMsg *message;
    while ((message = curl_multi_info_read(client->multi, &left))) {
        char *call;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
        call_take_outcome((struct http_call *)call, message->data.result);
    }
    client_deliver_news(client);
}

static void socket_ready(void *context, unsigned events)
{
    struct http_socket *socket = context;
    client_advance(socket->client, socket->fd,
                   (events & LOOP_READ ? CURL_CSELECT_IN : 0) |
                       (events & LOOP_WRITE ? CURL_CSELECT_OUT : 0));
}

static int socket_changed(CURL *easy UNUSED, curl_socket_t fd, int wanted, void *context,
                          void *socket_context)
{
    struct http_client *client = context;
    struct http_socket *socket = socket_context;
    unsigned events =
        (wanted & CURL_POLL_IN ? LOOP_READ : 0) | (wanted & CURL_POLL_OUT ? LOOP_WRITE : 0);
    if (wanted == CURL_POLL_REMOVE) {
        loop_unwatch(socket ? socket->watch : NULL);
        free(socket);
    } else if (socket) {
        loop_watch_change(socket->watch, events);
    } else {
        socket = NEW(struct http_socket);
        *socket =
            (struct http_socket){ client, fd,
                                  loop_watch(client->loop, fd, events, socket_ready, socket) };
        curl_multi_assign(client->multi, fd, socket);
    }
    return 0;
}

static void client_timer_fired(void *context)
{
    struct http_client *client = context;
    client->timer = NULL;
    client_advance(client, CURL_SOCKET_TIMEOUT, 0);
}

static int client_timer_changed(CURLM *multi UNUSED, long delay_ms, void *context)
{
    struct http_client *client = context;
    loop_timer_cancel(client->timer);
    client->timer =
        delay_ms < 0 ? NULL : loop_after(client->loop, delay_ms, client_timer_fired, client);
    return 0;
}

static int64_t retry_after_parse(const char *value)
{
    double seconds;
    if (text_to_double(value, &seconds))
        return seconds >= 0 ? (int64_t)(MIN_OF(seconds, 1e9) * 1000) : -1;
    time_t moment = curl_getdate(value, NULL);
    return moment < 0 ? -1 : MAX_OF(0, (int64_t)moment * 1000 - clock_wall_ms());
}

static void response_add_header(struct http_response *response, char *line)
{
    char *colon = strchr(line, ':');
    if (!colon)
        return;
    *colon = '\0';
    char *name = text_lowercase(line), *value = text_trimmed(colon + 1);
    if (text_equal(name, "retry-after"))
        response->retry_after_ms = retry_after_parse(value);
    json_set_text(response->headers, name, value);
    free(name);
    free(value);
}

static size_t call_take_header(char *bytes, size_t unit UNUSED, size_t size, void *context)
{
    struct http_call *call = context;
    struct buffer line = { 0 };
    utf8_repair(&line, bytes, size);
    if (text_starts_with(buffer_text(&line), "HTTP/")) {
        long status = 0;
        curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
        http_response_clear(&call->response);
        call->response.status = (int)status;
        call->response.headers = json_new_object();
    } else if (call->response.headers && line.size) {
        response_add_header(&call->response, line.bytes);
    }
    buffer_free(&line);
    call->heard_ms = clock_steady_ms();
    if (json_count(call->response.headers) <= MAX_HEADERS)
        return size;
    return error_set(&call->response.error, ERROR_LIMIT, "the reply has over %d headers",
                     MAX_HEADERS);
}

static size_t call_take_body(char *bytes, size_t unit UNUSED, size_t size, void *context)
{
    struct http_call *call = context;
    call->heard_ms = clock_steady_ms();
    call->received += size;
    if (call->received > call->size_limit)
        return error_set(&call->response.error, ERROR_LIMIT, "the reply is over the limit of %g MB",
                         (double)call->size_limit / MEGABYTE);
    if (!response_is_redirect(&call->response)) {
        buffer_add(&call->response.body, bytes, size);
        call->has_new_data = true;
        call_announce(call);
    }
    return size;
}

static int socket_created(void *context UNUSED, curl_socket_t fd, curlsocktype purpose UNUSED)
{
    return fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 ? CURL_SOCKOPT_OK : CURL_SOCKOPT_ERROR;
}

static void call_begin(struct http_call *call)
{
    CURL *easy = call->easy = memory_require(curl_easy_init());
    curl_easy_setopt(easy, CURLOPT_URL, call->url);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)text_equal(call->method, "HEAD"));
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "weir");
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, call->curl_error);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, call);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, socket_created);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, call_take_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, call);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, call_take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    if (!text_is_blank(getenv("SSL_CERT_FILE")))
        curl_easy_setopt(easy, CURLOPT_CAINFO, getenv("SSL_CERT_FILE"));
    if (url_is_loopback(call->url))
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    if (call->body) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body_size);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, call->body);
    }
    curl_multi_add_handle(call->client->multi, easy);
}

/* Ends the call if it is refused, late or silent; else looks again when it could next be. */
static void call_check_clock(void *context)
{
    struct http_call *call = context;
    struct error *error = &call->response.error;
    int64_t now_ms = clock_steady_ms();
    int64_t timeout_in_ms =
        call->timeout_ms ? call->started_ms + call->timeout_ms - now_ms : INT32_MAX;
    int64_t stall_in_ms = call->stall_ms ? call->heard_ms + call->stall_ms - now_ms : INT32_MAX;
    call->timer = NULL;
    if (timeout_in_ms <= 0)
        error_set(error, ERROR_TIMEOUT, "timed out after %s",
                  duration_describe(call->timeout_ms).text);
    else if (stall_in_ms <= 0)
        error_set(error, ERROR_TIMEOUT, "timed out: the server sent nothing for %s",
                  duration_describe(call->stall_ms).text);
    if (!error->code) {
        call->timer = loop_after(call->client->loop, MIN_OF(timeout_in_ms, stall_in_ms),
                                 call_check_clock, call);
        return;
    }
    call_end(call);
    client_deliver_news(call->client);
}

static bool is_token(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at >= 128 || !(isalnum(*at) || strchr("!#$%&'*+-.^_`|~", *at)))
            return false;
    return *text;
}

static void call_add_header_line(struct http_call *call, const char *line)
{
    call->headers = memory_require(curl_slist_append(call->headers, line));
}

static void call_add_headers(struct http_call *call, const struct http_request *request)
{
    bool has_type = false;
    JSON_EACH (header, request->headers) {
        const char *name = json_key(header);
        char *value = text_trimmed(json_text(header, ""));
        if (!is_token(name))
            error_set(&call->response.error, ERROR_INVALID, "\"%s\" cannot name a header", name);
        else if (strpbrk(value, "\r\n"))
            error_set(&call->response.error, ERROR_INVALID, "the header %s holds a line break",
                      name);
        /* To libcurl "Name:" removes a header, and "Name;" sends it empty. */
        char *line = text_format("%s%s%s", name, *value ? ": " : ";", value);
        call_add_header_line(call, line);
        has_type |= strcasecmp(name, "content-type") == 0;
        free(line);
        free(value);
    }
    if (call->body && !has_type)
        call_add_header_line(call, request->json ? "Content-Type: application/json"
                                                 : "Content-Type: text/plain; charset=utf-8");
    /* libcurl sends no length without a body, and some servers answer that with 411. */
    if (!call->body &&
        text_index_in(call->method, (const char *[]){ "POST", "PUT", "PATCH", NULL }) >= 0)
        call_add_header_line(call, "Content-Length: 0");
    call_add_header_line(call, "Expect:");
}

static void client_start(struct http_client *client)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    client->multi = memory_require(curl_multi_init());
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, socket_changed);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, client_timer_changed);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
}

struct http_call *http_send(struct http_client *client, const struct http_request *request,
                            http_done_fn *done, void *context)
{
    if (!client->multi)
        client_start(client);
    struct http_call *call = NEW(struct http_call);
    *call = (struct http_call){
        .client = client,
        .size_limit = request->size_limit ? request->size_limit : DEFAULT_SIZE_LIMIT,
        .attempts = request->attempts,
        .timeout_ms = request->timeout_ms,
        .stall_ms = request->stall_ms,
        .response.retry_after_ms = -1,
        .on_data = request->on_data,
        .done = done,
        .context = context,
    };
    LIST_INSERT_HEAD(&client->open, call, open_link);
    call->started_ms = call->heard_ms = clock_steady_ms();
    if (request->json) {
        call->body = json_print(request->json, JSON_COMPACT);
        call->body_size = strlen(call->body);
    } else if (request->body) {
        call->body = text_copy_bytes(request->body, request->body_size);
        call->body_size = request->body_size;
    }
    call->method = text_copy(request->method ? request->method : call->body ? "POST" : "GET");
    if (!is_token(call->method))
        error_set(&call->response.error, ERROR_INVALID, "\"%s\" is no HTTP method", call->method);
    call->url = url_prepare(request->url, &call->response.error);
    call_add_headers(call, request);
    if (!call->response.error.code)
        call_begin(call);
    call->timer = loop_after(client->loop, 0, call_check_clock, call);
    return call;
}

struct http_client *http_client_new(struct loop *loop)
{
    struct http_client *client = NEW(struct http_client);
    client->loop = loop;
    LIST_INIT(&client->open);
    TAILQ_INIT(&client->news);
    return client;
}

void http_client_free(struct http_client *client)
{
    while (!LIST_EMPTY(&client->open))
        http_cancel(LIST_FIRST(&client->open));
    if (client->multi) {
        curl_multi_cleanup(client->multi);
        curl_global_cleanup();
    }
    loop_timer_cancel(client->timer);
    free(client);
}

static void *service_create(struct loop *loop)
{
    return http_client_new(loop);
}

static void service_destroy(void *client)
{
    http_client_free(client);
}

const struct shared_service http_service = { service_create, service_destroy };

static void fetch_done(void *context, struct http_response *response)
{
    *(struct http_response *)context = *response;
    *response = (struct http_response){ 0 };
}

void http_fetch(const struct http_request *request, struct http_response *response)
{
    struct loop *loop = loop_new();
    struct http_client *client = http_client_new(loop);
    http_send(client, request, fetch_done, response);
    while (!LIST_EMPTY(&client->open))
        loop_turn(loop, -1);
    http_client_free(client);
    loop_free(loop);
}
