/* HTTP and HTTPS requests on an event loop. Redirects are followed, but the request's headers and
 * body never reach another scheme, host or port than the one it named. Loopback addresses bypass
 * any proxy. */
#pragma once

#include "weir/base/json.h"
#include "weir/base/text.h"
#include "weir/os/loop.h"

struct http_client;
struct http_call;
struct shared_service;

/* A service that asks for more patience than this is as good as down. */
#define HTTP_LONGEST_RETRY_AFTER_MS (10 * 60 * 1000)

struct http_response {
    int status;             /* 0 if none arrived. */
    struct json *headers;   /* By lower-case name. */
    struct buffer body;     /* What on_data did not take. */
    int64_t retry_after_ms; /* From Retry-After, else -1. */
    /* Filled if the exchange broke, whatever the status: ERROR_TIMEOUT, ERROR_LIMIT, ERROR_SYSTEM
     * (unreachable or cut off) or ERROR_INVALID (a bad address, header, certificate or redirect).
     */
    struct error error;
};

/* Copied when it is sent. */
struct http_request {
    const char *method; /* NULL: POST with a body, else GET. */
    const char *url;
    const struct json *headers; /* Names to texts, or NULL. A line break in one is refused. */
    const char *body;           /* NULL for none. */
    size_t body_size;
    const struct json *json; /* In place of body: sent as application/json. */
    int64_t timeout_ms;      /* For the whole exchange; 0 means none. */
    int64_t stall_ms;        /* The longest silence; 0 means none. */
    size_t size_limit;       /* Of the reply's body; 0 means 64 MB. */
    /* Tries in all, without on_data; 0 means 1. Another follows a rate limit, once Retry-After has
     * passed, and for GET and HEAD any transient failure but a timeout. */
    int attempts;
    /* Optional: called as the body grows. It may take bytes out of response->body, or cancel. */
    void (*on_data)(void *context, struct http_response *response);
};

/* The response is freed when this returns; so is the call. */
typedef void http_done_fn(void *context, struct http_response *response);

/* Costs nothing until the first request. Free it before its loop, and not from a callback; calls
 * that are still open end without calling back. */
struct http_client *http_client_new(struct loop *loop);
void http_client_free(struct http_client *client);
/* A struct http_client for the tasks of one executor. */
extern const struct shared_service http_service;

/* Calls done once, never within this call. */
struct http_call *http_send(struct http_client *client, const struct http_request *request,
                            http_done_fn *done, void *context);
/* Frees the call without calling back. Takes NULL. */
void http_cancel(struct http_call *call);

/* Sends and waits, on a loop of its own. Release the response with http_response_clear. */
void http_fetch(const struct http_request *request, struct http_response *response);
void http_response_clear(struct http_response *response);

/* A whole exchange with a 2xx status. */
bool http_succeeded(const struct http_response *response);
/* Whether a failure may pass: a timeout, a broken connection, 408, 425, 429 or most 5xx. */
bool http_is_transient(const struct http_response *response);
/* "HTTP 404: no such model", with the service's own words, or the error. For the caller to free. */
char *http_describe_failure(const struct http_response *response);

/* base without its final slashes, path, then base's query if it has one. For the caller to free. */
char *url_join(const char *base, const char *path);
/* Whether the host is localhost, in 127.0.0.0/8, or ::1. */
bool url_is_loopback(const char *url);
/* Whether scheme, host and port agree. */
bool url_same_origin(const char *a, const char *b);
/* Whether it starts with http:// or https://. */
bool url_is_web(const char *url);
