#include "weir/client/control.h"

#include <poll.h>
#include <string.h>

#include "source.h"
#include "weir/os/clock.h"
#include "weir/os/user.h"
#include "weir/runner/run.h"
#include "weir/store/requests.h"

/* By its path, by its id alone, or by a subgraph node around it. NULL means any. */
static bool prompt_is_of(const struct prompt_view *prompt, const char *node)
{
    return !node || text_equal(prompt->node, node) || text_equal(prompt->visit->node->id, node) ||
           (prompt->visit->scope->parent && text_starts_with(prompt->node, node) &&
            prompt->node[strlen(node)] == '/');
}

static const struct prompt_view *prompt_by_id(const struct run_view *view, const char *id,
                                              const char *node, struct error *error)
{
    int64_t number;
    if (!text_to_integer(id + (*id == 'p'), &number) || number < 1 ||
        (size_t)number > view->prompts.count) {
        error_set(error, ERROR_NOT_FOUND, "run %s has no prompt %s", view->header.id.text, id);
        return NULL;
    }
    const struct prompt_view *prompt = view->prompts.items[number - 1];
    if (!prompt_is_of(prompt, node)) {
        error_set(error, ERROR_INVALID, "prompt %s belongs to %s, not %s", id, prompt->node, node);
        return NULL;
    }
    return store_check_prompt(view->source->store, prompt->number, error) ? prompt : NULL;
}

static void prompt_fail_none_open(const struct run_view *view, const char *node,
                                  struct error *error)
{
    const struct prompt_view *latest = NULL;
    VECTOR_EACH (prompt, &view->prompts) {
        if (prompt_is_of(*prompt, node) && (!latest || (*prompt)->closed_ms >= latest->closed_ms))
            latest = *prompt;
    }
    struct node_place place;
    if (latest)
        store_check_prompt(view->source->store, latest->number, error);
    else if (node && run_view_find_node(view, node, &place, error))
        error_set(error, ERROR_NOT_FOUND, "%s has no open prompt (its status is %s)", node,
                  node_status_name(place.scope->nodes[place.node->index].status));
    error_set(error, ERROR_NOT_FOUND, "run %s has no open prompt (its status is %s)",
              view->header.id.text, run_status_name(view->header.status));
}

const struct prompt_view *prompt_choose(const struct run_view *view, const char *prompt_id,
                                        const char *node, struct error *error)
{
    enum { MOST_LISTED = 10 };
    if (prompt_id)
        return prompt_by_id(view, prompt_id, node, error);
    bool is_exact = false;
    VECTOR_EACH (prompt, &view->prompts)
        is_exact |= text_equal((*prompt)->node, node);

    const struct prompt_view *chosen = NULL;
    struct buffer list = { 0 };
    size_t count = 0;
    VECTOR_EACH (prompt, &view->open_prompts) {
        if (is_exact ? !text_equal((*prompt)->node, node) : !prompt_is_of(*prompt, node))
            continue;
        chosen = *prompt;
        if (count++ < MOST_LISTED)
            buffer_format(&list, "%sp%d (%s)", list.size ? ", " : "", (int)chosen->number,
                          chosen->node);
    }
    if (count > 1)
        error_set(error, ERROR_INVALID, "%zu prompts are open: %s%s; choose with %s--prompt ID",
                  count, list.bytes, count > MOST_LISTED ? " and more" : "",
                  node ? "" : "NODE or ");
    if (!count)
        prompt_fail_none_open(view, node, error);
    buffer_free(&list);
    return count == 1 ? chosen : NULL;
}

static bool view_store_request(const struct run_view *view, struct request request,
                               struct error *error)
{
    char *who = user_name();
    char *text = runner_cut_secrets(view->source->store, request.text);
    request.who = who;
    request.text = text;
    request.time_ms = clock_wall_ms();
    bool ok = store_request(view->source->store, &request, error);
    free(text);
    free(who);
    return ok;
}

/* A live executor may have acted already and gone, and then no other is needed. */
static bool view_deliver_requests(struct run_view *view, struct error *error)
{
    return run_view_refresh(view, error) &&
           (!view->has_requests ||
            (runner_wake(view->source->store, error) && run_view_refresh(view, error)));
}

static bool view_request(struct run_view *view, struct request request, struct error *error)
{
    return view_store_request(view, request, error) && view_deliver_requests(view, error);
}

/* Sets *text to the option that it means. */
static bool prompt_match_option(const struct prompt_view *prompt, const char **text,
                                struct error *error)
{
    struct buffer list = { 0 };
    const char *match = NULL;
    JSON_EACH (option, prompt->options) {
        const char *candidate = json_text(option, "");
        if (text_equal(candidate, *text) || (!match && strcasecmp(candidate, *text) == 0))
            match = candidate;
        buffer_format(&list, "%s%s", list.size ? ", " : "", candidate);
    }
    bool fits =
        match || !json_first(prompt->options) ||
        error_set(error, ERROR_INVALID, "the answer must be one of: %s", buffer_text(&list));
    *text = match ? match : *text;
    buffer_free(&list);
    return fits;
}

/* The on_prompt command has the run's id too, but no workspace, and may decide. */
static bool process_is_step_of(const struct run_view *view)
{
    return text_equal(getenv("WEIR_RUN_ID"), view->header.id.text) && getenv("WEIR_WORKSPACE");
}

bool run_decide(struct run_view *view, const struct prompt_view *prompt, enum decision decision,
                const char *text, struct error *error)
{
    static const enum request_type types[] = { [DECISION_APPROVE] = REQUEST_APPROVE,
                                               [DECISION_REJECT] = REQUEST_REJECT,
                                               [DECISION_ANSWER] = REQUEST_ANSWER };
    if (process_is_step_of(view))
        return error_set(error, ERROR_INVALID, "a step cannot decide a prompt of its own run");
    if (prompt->visit->status == NODE_UNKNOWN)
        return error_set(error, ERROR_CONFLICT, "%s was interrupted; once resumed it can ask again",
                         prompt->node);
    if (prompt->kind == PROMPT_GATE && decision == DECISION_ANSWER)
        return error_set(error, ERROR_INVALID, "%s is at a gate: approve or reject it",
                         prompt->node);
    if (prompt->kind == PROMPT_QUESTION && decision == DECISION_APPROVE)
        return error_set(error, ERROR_INVALID, "%s asks a question: answer it", prompt->node);
    if (decision == DECISION_ANSWER && !prompt_match_option(prompt, &text, error))
        return false;
    /* With no executor to close it, a gate may still be open after its time. */
    if (!prompt->closed_ms && prompt->deadline_ms && clock_wall_ms() >= prompt->deadline_ms) {
        runner_wake(view->source->store, NULL);
        return error_set(error, ERROR_CONFLICT, "prompt p%d has timed out", (int)prompt->number);
    }
    struct request request = { .type = types[decision], .prompt = prompt->number, .text = text };
    if (!view_store_request(view, request, error))
        return false;
    /* The decision stands even if no executor will start: the run then shows as interrupted. */
    view_deliver_requests(view, NULL);
    return true;
}

static bool view_require_unfinished(struct run_view *view, struct error *error)
{
    return run_view_refresh(view, error) &&
           (!run_status_is_final(view->header.status) ||
            error_set(error, ERROR_CONFLICT, "run %s has already ended (%s)", view->header.id.text,
                      run_status_name(view->header.status)));
}

bool run_cancel(struct run_view *view, struct error *error)
{
    struct error cause = { 0 };
    bool ok = view_require_unfinished(view, &cause) &&
              view_request(view, (struct request){ .type = REQUEST_CANCEL }, &cause);
    /* One of its steps may be what is filling the disk. */
    bool is_halted = cause.code == ERROR_DISK && store_halt(view->source->store);
    if (!ok)
        error_set(error, cause.code, "%s%s", cause.message,
                  is_halted ? "; the run is being interrupted instead, which ends its steps" : "");
    error_clear(&cause);
    return ok;
}

bool run_pause(struct run_view *view, struct error *error)
{
    if (!view_require_unfinished(view, error))
        return false;
    if (view->header.status == RUN_INTERRUPTED)
        return error_set(error, ERROR_CONFLICT, "run %s is interrupted, so nothing in it runs",
                         view->header.id.text);
    return view->header.status == RUN_PAUSED ||
           view_request(view, (struct request){ .type = REQUEST_PAUSE }, error);
}

/* The executor of a run that has just ended is on its way out, and could not report a refusal. */
static bool view_await_leaving_executor(struct run_view *view, struct error *error)
{
    enum { PATIENCE_MS = 5000, STEP_MS = 2 };
    for (int waited_ms = 0; run_view_refresh(view, error); waited_ms += STEP_MS) {
        if (!view->has_executor || view->header.status != RUN_FAILED || waited_ms >= PATIENCE_MS)
            return true;
        poll(NULL, 0, STEP_MS);
    }
    return false;
}

bool run_resume_doubts(struct run_view *view, struct resume_doubts *doubts, struct error *error)
{
    if (!view_await_leaving_executor(view, error))
        return false;
    enum run_status status = view->header.status;
    if (run_status_is_final(status) && status != RUN_FAILED)
        return error_set(error, ERROR_CONFLICT,
                         "run %s has already ended (%s); start another with rerun",
                         view->header.id.text, run_status_name(status));
    VECTOR_EACH (visit, &view->visits) {
        if ((*visit)->status == NODE_UNKNOWN)
            text_list_give(&doubts->unknown_nodes,
                           run_view_node_path((*visit)->scope, (*visit)->node));
    }
    text_list_sort_unique(&doubts->unknown_nodes);
    /* An executor that is still there keeps the variables that it started with. */
    return view->has_executor || runner_list_changes(view->source->store, &doubts->changes, error);
}

void resume_doubts_free(struct resume_doubts *doubts)
{
    text_list_free(&doubts->unknown_nodes);
    text_list_free(&doubts->changes);
}

static bool names_cover(const struct text_list *names, const char *path)
{
    VECTOR_EACH (name, names) {
        if (node_path_covers(*name, path))
            return true;
    }
    return false;
}

bool resume_choices_cover(const struct resume_choices *choices, const char *path)
{
    return names_cover(&choices->retry, path) || names_cover(&choices->skip, path);
}

static bool choices_settle(const struct resume_choices *choices, const struct resume_doubts *doubts,
                           struct error *error)
{
    struct buffer left = { 0 };
    VECTOR_EACH (path, &doubts->unknown_nodes) {
        if (!resume_choices_cover(choices, *path))
            buffer_format(&left, "\n  It is unknown how far %s got: give --retry %s or --skip %s.",
                          *path, *path, *path);
    }
    if (doubts->changes.count && !choices->accepts_changes) {
        VECTOR_EACH (change, &doubts->changes)
            buffer_format(&left, "\n  %s", *change);
        buffer_add_text(&left, "\n  Give --accept-changes to go on anyway.");
    }
    VECTOR_EACH (path, &choices->retry) {
        if (text_list_has(&choices->skip, *path))
            buffer_format(&left, "\n  %s cannot be both retried and skipped.", *path);
    }
    bool is_settled =
        !left.size || error_set(error, ERROR_CONFLICT, "cannot resume yet:%s", left.bytes);
    buffer_free(&left);
    return is_settled;
}

/* An executor that is at work could refuse such a name only in the log. */
static bool names_check_doubted(const struct text_list *names, const struct resume_doubts *doubts,
                                struct error *error)
{
    VECTOR_EACH (name, names) {
        bool is_doubted = false;
        VECTOR_EACH (path, &doubts->unknown_nodes)
            is_doubted |= node_path_covers(*name, *path);
        if (!is_doubted)
            return error_set(error, ERROR_INVALID,
                             "%s was not caught in flight, and the run has not failed", *name);
    }
    return true;
}

static bool view_list_nodes(const struct run_view *view, const struct text_list *paths,
                            struct json *list, struct error *error)
{
    VECTOR_EACH (path, paths) {
        struct node_place place;
        if (!run_view_find_node(view, *path, &place, error))
            return false;
        json_append(list, json_new_text(*path));
    }
    return true;
}

bool run_resume(struct run_view *view, const struct resume_choices *choices, struct error *error)
{
    struct resume_doubts doubts = { 0 };
    struct json *detail = json_new_object();
    json_set_boolean(detail, "accepts_changes", choices->accepts_changes);
    bool ok =
        run_resume_doubts(view, &doubts, error) &&
        view_list_nodes(view, &choices->retry, json_set(detail, "retry", json_new_array()),
                        error) &&
        view_list_nodes(view, &choices->skip, json_set(detail, "skip", json_new_array()), error) &&
        (view->header.status == RUN_FAILED ||
         (names_check_doubted(&choices->retry, &doubts, error) &&
          names_check_doubted(&choices->skip, &doubts, error))) &&
        choices_settle(choices, &doubts, error) &&
        view_request(view, (struct request){ .type = REQUEST_RESUME, .detail = detail }, error);
    json_free(detail);
    resume_doubts_free(&doubts);
    return ok;
}
