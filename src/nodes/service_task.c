#include "service_task.h"
#include "results.h"

struct http_client *task_http(struct task *task)
{
    return task->host->service(task, &http_service);
}

void result_fail_as(struct task_result *result, const struct http_response *response)
{
    char *why = http_describe_failure(response);
    result_fail_with(result, "%s", why);
    result->timed_out = response->error.code == ERROR_TIMEOUT;
    /* A 404 or 409 may be what someone is polling with the node's retry. */
    result->is_final = response->error.code && !http_is_transient(response);
    free(why);
}
