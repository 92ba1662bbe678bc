/* All the runs: runs, inbox and prune. */
#include "weir/client/runs.h"

#include "ask.h"
#include "commands.h"
#include "describe.h"
#include "weir/base/duration.h"
#include "weir/client/report.h"
#include "weir/os/clock.h"
#include "weir/store/requests.h"

enum { RUNS_ON_A_TERMINAL = 20 };
#define DEFAULT_PRUNE_AGE_MS ((int64_t)30 * 24 * 60 * 60 * 1000)

static void entries_print_json(struct printer *out, const struct run_entries *entries)
{
    buffer_add_byte(&out->text, '[');
    VECTOR_EACH (entry, entries) {
        struct json *report = report_header(&entry->header);
        if (entry->damage) {
            json_set_text(report, "status", run_entry_status(entry));
            json_set_text(report, "error", entry->damage);
        }
        buffer_add_text(&out->text, entry == entries->items ? "" : ",\n ");
        print_json_value(out, report, JSON_SPACED);
    }
    buffer_add_byte(&out->text, ']');
}

static void entries_print(struct printer *out, const struct run_entries *entries)
{
    struct table table = { 0 };
    int64_t now_ms = clock_wall_ms();
    table_add_headings(&table,
                       (const char *[]){ "RUN", "STATUS", "STARTED", "TIME", "NAME", NULL });
    VECTOR_EACH (entry, entries) {
        const struct run_header *run = &entry->header;
        table_add(&table, INK_BOLD, "%s", run->id.text);
        table_add(&table, entry->damage ? INK_RED : run_status_ink(run->status), "%s",
                  run_entry_status(entry));
        table_add(&table, INK_PLAIN, "%s ago", duration_describe(now_ms - run->started_ms).text);
        table_add(&table, INK_PLAIN, "%s",
                  entry->damage ? "" : duration_describe(run_elapsed_ms(run, now_ms)).text);
        table_add(&table, INK_PLAIN, "%s%s", entry->damage ? entry->damage : run->name,
                  run->is_try ? " (one node tried)" : "");
    }
    table_print(&table, out, "");
}

static void entries_keep_status(struct run_entries *entries, const char *status)
{
    size_t kept = 0;
    VECTOR_EACH (entry, entries) {
        if (!status || text_equal(run_entry_status(entry), status))
            entries->items[kept++] = *entry;
    }
    entries->count = kept;
}

static void runs_print(const struct invocation *invocation, struct run_entries *entries)
{
    struct printer out = printer_for(stdout);
    bool as_json = invocation_has(invocation, "json");
    bool shows_all = as_json || !out.is_terminal || invocation_has(invocation, "all");
    entries_keep_status(entries, invocation_text(invocation, "status"));
    size_t count = entries->count;
    size_t limit =
        invocation_number(invocation, "limit", shows_all ? INT32_MAX : RUNS_ON_A_TERMINAL);
    entries->count = MIN_OF(count, limit);
    if (as_json) {
        entries_print_json(&out, entries);
        buffer_add_byte(&out.text, '\n');
    } else if (count) {
        entries_print(&out, entries);
    } else {
        say("No runs.");
    }
    if (!shows_all && count > entries->count)
        print(&out, INK_DIM, "and %zu more; --all lists them\n", count - entries->count);
    printer_flush(&out);
}

static int runs(const struct invocation *invocation)
{
    struct arena arena = { 0 };
    struct run_entries entries = { 0 };
    struct error error = { 0 };
    if (runs_list(&arena, &entries, &error))
        runs_print(invocation, &entries);
    VECTOR_FREE(&entries);
    arena_clear(&arena);
    return error.code ? command_refuse(invocation, &error) : EXIT_OK;
}

static void inbox_print_json(const struct inbox *inbox)
{
    struct json *list = json_new_array();
    VECTOR_EACH (entry, inbox) {
        struct json *report = json_append(list, report_prompt(&(struct prompt_view){
                                                    .number = entry->prompt,
                                                    .kind = entry->kind,
                                                    .node = entry->node,
                                                    .text = entry->text,
                                                    .options = entry->options,

                                                    .deadline_ms = entry->deadline_ms,
                                                }));
        json_set(report, "opened", report_time(entry->opened_ms));
        json_set_text(report, "run", entry->run.id.text);
        json_set_text(report, "name", entry->run.name);
    }
    print_json(list);
}

static void inbox_print(const struct inbox *inbox)
{
    struct printer out = printer_for(stdout);
    struct table table = { 0 };
    table_add_headings(&table,
                       (const char *[]){ "RUN", "NAME", "NODE", "PROMPT", "OPEN", "TEXT", NULL });
    VECTOR_EACH (entry, inbox) {
        table_add(&table, INK_BOLD, "%s", entry->run.id.text);
        table_add(&table, INK_PLAIN, "%s", entry->run.name);
        table_add(&table, INK_YELLOW, "%s", entry->node);
        table_add(&table, INK_PLAIN, "p%d %s", (int)entry->prompt, prompt_kind_name(entry->kind));
        table_add(&table, INK_PLAIN, "%s",
                  duration_describe(clock_wall_ms() - entry->opened_ms).text);
        table_add(&table, INK_PLAIN, "%s", entry->text);
    }
    table_print(&table, &out, "");
    printer_flush(&out);
}

static int inbox(const struct invocation *invocation)
{
    struct arena arena = { 0 };
    struct inbox entries = { 0 };
    struct error error = { 0 };
    int code = EXIT_OK;
    if (!inbox_list(&arena, &entries, &error))
        code = command_refuse(invocation, &error);
    else if (invocation_has(invocation, "json"))
        inbox_print_json(&entries);
    else if (entries.count)
        inbox_print(&entries);
    else
        say("No open prompts.");
    VECTOR_FREE(&entries);
    arena_clear(&arena);
    return code;
}

static bool prune_is_wanted(const struct invocation *invocation, const struct run_entries *doomed)
{
    if (!doomed->count || invocation_has(invocation, "dry-run"))
        return false;
    if (invocation_has(invocation, "yes") || !terminal_can_ask())
        return true;
    return ask_choice("Delete them, with their logs and workspaces? [y/N]: ",
                      (const char *[]){ "yes", "no", NULL }) == 0;
}

/* Leaves in the list only those that went. One that was resumed meanwhile is spared. */
static bool prune_delete(struct run_entries *doomed)
{
    size_t deleted = 0;
    bool ok = true;
    VECTOR_EACH (entry, doomed) {
        struct error error = { 0 };
        if (index_remove_run(entry->header.id.text, &error))
            doomed->items[deleted++] = *entry;
        else
            say("weir: %s", error.message);
        ok &= error.code == ERROR_NONE || error.code == ERROR_CONFLICT;
        error_clear(&error);
    }
    doomed->count = deleted;
    return ok;
}

static int prune_carry_out(const struct invocation *invocation, struct run_entries *doomed,
                           struct prune_rule rule)
{
    bool as_json = invocation_has(invocation, "json");
    struct printer out = printer_for(as_json ? stderr : stdout);
    if (doomed->count) {
        print(&out, INK_PLAIN, "To delete:\n");
        entries_print(&out, doomed);
    } else if (rule.older_than_ms) {
        print(&out, INK_PLAIN,
              "Nothing to delete among the runs that ended over %s ago; see --older-than.\n",
              duration_describe(rule.older_than_ms).text);
    } else {
        print(&out, INK_PLAIN, "Nothing to delete.\n");
    }
    printer_flush(&out);
    bool deletes = prune_is_wanted(invocation, doomed), ok = !deletes || prune_delete(doomed);
    if (as_json) {
        out = printer_for(stdout);
        buffer_format(&out.text, "{\"deleted\": %s, \"runs\": ", deletes ? "true" : "false");
        entries_print_json(&out, doomed);
        buffer_add_text(&out.text, "}\n");
    } else if (deletes) {
        print(&out, INK_PLAIN, "Deleted %zu run%s.\n", doomed->count,
              doomed->count == 1 ? "" : "s");
    } else if (doomed->count) {
        print(&out, INK_PLAIN, "Nothing was deleted.\n");
    }
    printer_flush(&out);
    return ok ? EXIT_OK : EXIT_FAILED;
}

static int prune(const struct invocation *invocation)
{
    bool has_own_rule = invocation_has(invocation, "all") || invocation_has(invocation, "keep");
    struct prune_rule rule = {
        .older_than_ms =
            invocation_number(invocation, "older-than", has_own_rule ? 0 : DEFAULT_PRUNE_AGE_MS),
        .keep = invocation_number(invocation, "keep", 0),
        .takes_damaged = invocation_has(invocation, "damaged"),
    };
    struct arena arena = { 0 };
    struct run_entries doomed = { 0 };
    struct error error = { 0 };
    int code = prune_plan(&arena, rule, &doomed, &error)
                   ? prune_carry_out(invocation, &doomed, rule)
                   : command_refuse(invocation, &error);
    VECTOR_FREE(&doomed);
    arena_clear(&arena);
    return code;
}

const struct command runs_command = {
    .name = "runs",
    .group = GROUP_WATCHING,
    .summary = "List the runs, newest first",
    .description = "A terminal shows the newest 20; a pipe and --json get them all.",
    .examples = "weir runs --status failed -n 5",
    .options =
        (const struct command_option[]){
            { .name = "limit",
              .letter = 'n',
              .value_name = "N",
              .type = ARGUMENT_COUNT,
              .help = "At most this many" },
            { .name = "all", .letter = 'a', .help = "All of them" },
            { .name = "status",
              .value_name = "STATUS",
              .choices =
                  (const char *const[]){ "running", "waiting", "paused", "interrupted", "succeeded",
                                         "failed", "rejected", "cancelled", "unreadable", NULL },
              .help = "Only those with this status" },
            { JSON_OPTION },
            { 0 },
        },
    .run = runs,
};

const struct command inbox_command = {
    .name = "inbox",
    .group = GROUP_WATCHING,
    .summary = "List the open prompts of every run",
    .description = "`weir status RUN` shows exactly what a gate would let run.",
    .options = (const struct command_option[]){ { JSON_OPTION }, { 0 } },
    .run = inbox,
};

const struct command prune_command = {
    .name = "prune",
    .group = GROUP_OTHER,
    .summary = "Delete old runs",
    .description = "Lists what it will delete, and on a terminal asks first. A run that is "
                   "running, waiting, paused or interrupted is never deleted.",
    .examples = "weir prune --older-than 7d\nweir prune --keep 100 --yes",
    .options =
        (const struct command_option[]){
            { .name = "older-than",
              .value_name = "AGE",
              .type = ARGUMENT_DURATION,
              .help = "Runs that ended this long ago; 30d unless --keep or --all is given" },
            { .name = "keep",
              .value_name = "N",
              .type = ARGUMENT_COUNT,
              .help = "Spare the newest N runs" },
            { .name = "all", .help = "Every run that has ended" },
            { .name = "damaged", .help = "Also the runs whose folders are damaged" },
            { .name = "dry-run", .letter = 'n', .help = "Only list them" },
            { .name = "yes", .letter = 'y', .help = "Do not ask" },
            { JSON_OPTION },
            { 0 },
        },
    .run = prune,
};
