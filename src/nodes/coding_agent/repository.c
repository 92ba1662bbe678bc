/* The git work around a coding agent, as a chain of steps with one command each. */
#include <string.h>

#include "../results.h"
#include "job.h"

/* git asks this for the token, which thus stays out of every argument list. */
#define TOKEN_HELPER                                                                               \
    "credential.helper=!f() { echo username=x-access-token; echo \"password=$WEIR_GIT_TOKEN\"; "   \
    "}; f"

static bool config_flag(const struct json *config, const char *key)
{
    return json_boolean(json_get(config, key), false);
}

bool config_uses_git(const struct json *config)
{
    return json_get(config, "branch") || config_flag(config, "require_nonempty_diff") ||
           config_flag(config, "append_only");
}

static void job_refuse(struct job *job, const char *reason)
{
    result_fail_with(&job->result, "%s", reason);
    job_finish(job);
}

static void git_done(void *context, struct task_result *result)
{
    struct job *job = context;
    size_t size = 0;
    const char *bytes =
        result->outputs.count ? payload_trimmed(result->outputs.items[0].body, &size, NULL) : NULL;
    job->git_output_size = bytes ? size : 0;
    job->git_output = arena_copy(&job->arena, bytes ? bytes : "", job->git_output_size);
    job->git_succeeded = !result->failed;
    bool is_answer = job->git_may_fail && result->exit_code != NO_EXIT_CODE && !result->timed_out;
    if (job->is_cancelled || (result->failed && !is_answer)) {
        char *words = text_trimmed(text_is_blank(result->error_output)
                                       ? result->error ? result->error : "cancelled"
                                       : result->error_output);
        result_fail_with(&job->result, "git: %s", words);
        free(words);
        job_finish(job);
    } else {
        job->after_git(job);
    }
    task_result_clear(result);
}

static void git_run(struct job *job, bool may_fail, job_step_fn *then, const char *const *words)
{
    const char *token = json_get_text(job->task->config, "token");
    struct json *env = json_in_arena(&job->arena, json_new_object());
    struct text_list argv = { 0 };
    json_set_text(env, "GIT_TERMINAL_PROMPT", "0");
    text_list_add(&argv, "git");
    if (!text_is_blank(token) && (text_equal(*words, "push") || text_equal(*words, "ls-remote"))) {
        json_set_text(env, "WEIR_GIT_TOKEN", token);
        text_list_split(&argv, "-c credential.helper= -c", ' ');
        text_list_add(&argv, TOKEN_HELPER);
    }
    for (; *words; words++)
        text_list_add(&argv, *words);
    job->git_may_fail = may_fail;
    job->after_git = then;
    struct task_process process = {
        .argv = (const char *const *)argv.items,
        .env = env,
        .stdin_messages = &(struct message_list){ 0 },
        .is_quiet = true,
    };
    job->task->host->run_process(job->task, &process, git_done, job);
    text_list_free(&argv);
}

/* A failure of GIT ends the job; that of GIT_ASK is an answer. */
#define GIT(job, then, ...) git_run(job, false, then, (const char *const[]){ __VA_ARGS__, NULL })
#define GIT_ASK(job, then, ...) git_run(job, true, then, (const char *const[]){ __VA_ARGS__, NULL })

static const char *job_reference(struct job *job)
{
    return job->branch ? arena_format(&job->arena, "refs/heads/%s", job->branch) : "HEAD";
}

static void start_noted(struct job *job)
{
    job->start_commit = job->git_output;
    job->next(job);
}

static void note_start(struct job *job)
{
    GIT(job, start_noted, "rev-parse", "--verify", "HEAD");
}

static void check_out(struct job *job)
{
    if (*job->git_output)
        GIT(job, note_start, "switch", "--quiet", job->branch);
    else if (job->base)
        GIT(job, note_start, "switch", "--quiet", "--no-track", "--create", job->branch, job->base);
    else
        job_refuse(job, arena_format(&job->arena,
                                     "there is no \"%s\" to start the branch from; set \"base\"",
                                     json_get_text(job->task->config, "base")));
}

static void look_for_branch(struct job *job)
{
    if (*job->git_output)
        job_refuse(
            job, arena_format(&job->arena,
                              "the working tree has uncommitted changes, so %s is not checked out",
                              job->branch));
    else
        GIT(job, check_out, "for-each-ref", job_reference(job),
            arena_format(&job->arena, "refs/remotes/origin/%s", job->branch));
}

static void look_at_tree(struct job *job)
{
    if (text_equal(job->git_output, job->branch))
        note_start(job);
    else
        GIT(job, look_for_branch, "status", "--porcelain");
}

static void base_looked_up(struct job *job)
{
    job->base = job->git_succeeded ? job->git_output : NULL;
    GIT(job, look_at_tree, "branch", "--show-current");
}

static void look_up_base(struct job *job, const char *prefix, job_step_fn *then)
{
    GIT_ASK(job, then, "rev-parse", "--verify", "--quiet", "--end-of-options",
            arena_format(&job->arena, "%s%s^{commit}", prefix,
                         json_get_text(job->task->config, "base")));
}

static void local_base_looked_up(struct job *job)
{
    if (job->git_succeeded)
        base_looked_up(job);
    else
        look_up_base(job, "origin/", base_looked_up);
}

static void name_checked(struct job *job)
{
    if (job->git_succeeded && job->branch[0] != '-')
        look_up_base(job, "", local_base_looked_up);
    else
        job_refuse(job, arena_format(&job->arena, "\"%s\" cannot name a branch", job->branch));
}

void repository_prepare(struct job *job, job_step_fn *next)
{
    job->next = next;
    job->branch = json_get_text(job->task->config, "branch");
    if (job->branch)
        GIT_ASK(job, name_checked, "check-ref-format", job_reference(job));
    else if (config_uses_git(job->task->config))
        note_start(job);
    else
        next(job);
}

static void report_changes(struct job *job)
{
    if (job->branch) {
        job->result.data = json_copy(job->changes);
        if (config_flag(job->task->config, "git_state"))
            job->result.state_changes = json_copy(job->changes);
    }
    job->next(job);
}

static void push(struct job *job)
{
    const struct json *config = job->task->config;
    const char *reference = job_reference(job);
    if (!job->branch || !config_flag(config, "push"))
        report_changes(job);
    else
        GIT(job, report_changes, "push",
            config_flag(config, "force_with_lease") ? "--force-with-lease" : "--no-force", "origin",
            arena_format(&job->arena, "%s:%s", reference, reference));
}

static void ancestry_judged(struct job *job)
{
    if (job->git_succeeded)
        push(job);
    else
        job_refuse(job, "ancestry_guard: the remote branch has commits that this one lacks");
}

static void remote_found(struct job *job)
{
    const char *commit = arena_copy(&job->arena, job->git_output, strcspn(job->git_output, "\t"));
    if (*commit)
        GIT_ASK(job, ancestry_judged, "merge-base", "--is-ancestor", commit, job_reference(job));
    else
        push(job);
}

static void history_judged(struct job *job)
{
    const struct json *config = job->task->config;
    if (!job->git_succeeded && config_flag(config, "append_only"))
        job_refuse(job, "append_only: the agent rewrote or dropped earlier commits");
    else if (job->branch && config_flag(config, "ancestry_guard"))
        GIT(job, remote_found, "ls-remote", "origin", job_reference(job));
    else
        push(job);
}

/* Steps through NUL-ended records; NULL after the last. */
static const char *git_next_record(const struct job *job, const char *record)
{
    record = record ? record + strlen(record) + 1 : job->git_output;
    return record < job->git_output + job->git_output_size ? record : NULL;
}

static void commits_listed(struct job *job)
{
    static const char *const keys[] = { "sha", "subject", "author" };
    struct json *commits = json_set(job->changes, "commits_since_base", json_new_array()),
                *commit = NULL;
    size_t count = 0;
    for (const char *record = NULL; (record = git_next_record(job, record)); count++) {
        if (count % COUNT_OF(keys) == 0)
            commit = json_append(commits, json_new_object());
        json_set_text(commit, keys[count % COUNT_OF(keys)], record);
    }
    GIT_ASK(job, history_judged, "merge-base", "--is-ancestor", job->start_commit,
            job_reference(job));
}

static void changes_counted(struct job *job)
{
    job->changes = json_in_arena(&job->arena, json_new_object());
    struct json *files = json_set(job->changes, "changed_files", json_new_array());
    int64_t additions = 0, deletions = 0, count = 0;
    /* Each is "added<tab>deleted<tab>path", with "-" as the counts of a binary file. */
    for (const char *record = NULL; (record = git_next_record(job, record)); count++) {
        const char *deleted = record + strcspn(record, "\t");
        deleted += *deleted != '\0';
        const char *path = deleted + strcspn(deleted, "\t");
        additions += strtoll(record, NULL, 10);
        deletions += *deleted == '-' ? 0 : strtoll(deleted, NULL, 10);
        json_append(files, json_new_text(path + (*path != '\0')));
    }
    struct json *stats = json_set(job->changes, "diff_stats", json_new_object());
    json_set_integer(stats, "additions", additions);
    json_set_integer(stats, "deletions", deletions);
    json_set_integer(stats, "files", count);
    if (!count && config_flag(job->task->config, "require_nonempty_diff"))
        job_refuse(job, "require_nonempty_diff: the agent committed no change");
    else
        GIT(job, commits_listed, "log", "-z", "--no-show-signature", "--format=%H%x00%s%x00%an",
            arena_format(&job->arena, "%s..%s", job->base ? job->base : job->start_commit,
                         job_reference(job)),
            "--");
}

void repository_conclude(struct job *job, job_step_fn *next)
{
    job->next = next;
    if (job->start_commit)
        GIT(job, changes_counted, "diff", "--numstat", "-z", "--no-renames", job->start_commit,
            job_reference(job), "--");
    else
        next(job);
}
