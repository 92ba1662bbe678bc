/* Looking at a workflow without running it: check and trust. */
#include "commands.h"
#include "outcome.h"
#include "print.h"

static struct json *launch_report(const struct launch *launch)
{
    struct json *report = json_new_object();
    json_set_boolean(report, "ok", !problems_error_count(&launch->problems));
    json_set_text(report, "name", launch->workflow ? launch->workflow->name : NULL);
    json_set(report, "problems", problems_to_json(&launch->problems));
    json_set_boolean(report, "trusted", launch->is_trusted);
    struct json *needs = json_set(report, "needs_trust_for", json_new_array());
    VECTOR_EACH (need, &launch->trust_needs)
        json_append(needs, json_new_text(*need));
    return report;
}

static void check_print_verdict(const struct launch *launch, const char *path)
{
    struct printer out = printer_for(stdout);
    const struct workflow *workflow = launch->workflow;
    print(&out, INK_PLAIN, "%s: ", path);
    print(&out, INK_GREEN, "ok");
    print(&out, INK_PLAIN, ", %zu node%s and %zu edge%s\n", workflow->node_count,
          workflow->node_count == 1 ? "" : "s", workflow->edge_count,
          workflow->edge_count == 1 ? "" : "s");
    if (launch_needs_trust(launch))
        print(&out, INK_YELLOW,
              "It is not trusted, so nothing was imported. It needs `weir trust` for:\n");
    printer_flush(&out);
    if (launch_needs_trust(launch))
        trust_needs_print(stdout, launch);
}

static int check(const struct invocation *invocation)
{
    const char *path = invocation_operand(invocation, 0);
    struct launch launch = { .is_trusted = invocation_has(invocation, "trust") };
    launch_load(&launch, path);
    bool is_ready = launch_check(&launch, NULL);
    print_problems(stderr, &launch.problems);
    if (invocation_has(invocation, "json"))
        print_json(launch_report(&launch));
    else if (is_ready)
        check_print_verdict(&launch, path);
    launch_free(&launch);
    return is_ready ? EXIT_OK : EXIT_REFUSED;
}

static void trust_print_result(const struct launch *launch, const char *path)
{
    struct printer out = printer_for(stdout);
    bool is_by_path = *launch->trust_key == '/';
    if (!launch->is_trusted)
        print(&out, INK_PLAIN, "%s is no longer trusted.\n", path);
    else
        print(&out, INK_PLAIN, "Trusted %s, %s.%s\n", is_by_path ? launch->trust_key : path,
              is_by_path ? "whatever it is changed to" : "for as long as it is not changed",
              launch->trust_needs.count ? " It will do this:" : "");
    printer_flush(&out);
    if (launch->is_trusted)
        trust_needs_print(stdout, launch);
}

static int trust(const struct invocation *invocation)
{
    const char *path = invocation_operand(invocation, 0);
    bool (*change)(struct launch *, struct error *) =
        invocation_has(invocation, "revoke") ? launch_revoke_trust : launch_grant_trust;
    struct launch launch = { 0 };
    struct error error = { 0 };
    int code = EXIT_OK;
    launch_load(&launch, path);
    if (!launch.workflow)
        code = command_refuse_problems(invocation, &launch.problems);
    else if (!change(&launch, &error))
        code = command_refuse(invocation, &error);
    else if (invocation_has(invocation, "json"))
        print_json(launch_report(&launch));
    else
        trust_print_result(&launch, path);
    launch_free(&launch);
    return code;
}

const struct command check_command = {
    .name = "check",
    .group = GROUP_WORKFLOWS,
    .summary = "List every problem that would stop a run",
    .description = "Checks the structure, the expressions, and the variables, programs and files "
                   "that the workflow needs. Python functions are imported only if it is trusted. "
                   "Exits 2 if there is an error, and 0 if there are at most warnings.",
    .examples = "weir check release.yaml",
    .operands = { { .name = "FILE", .type = ARGUMENT_FILE } },
    .options = (const struct command_option[]){ { TRUST_OPTION }, { JSON_OPTION }, { 0 } },
    .run = check,
};

const struct command trust_command = {
    .name = "trust",
    .group = GROUP_WORKFLOWS,
    .summary = "Let a workflow run code and use the network",
    .description = "A workflow is trusted by its real path, so later edits stay trusted. A bundle "
                   "is trusted by its content.",
    .examples = "weir trust release.yaml",
    .operands = { { .name = "FILE", .type = ARGUMENT_FILE } },
    .options =
        (const struct command_option[]){
            { .name = "revoke", .help = "Take the trust back" },
            { JSON_OPTION },
            { 0 },
        },
    .run = trust,
};
