/* What the commands that start or await a run have in common. They take --json, and may take
 * --detach and --quiet. Each function returns the command's exit code. */
#pragma once

#include <stdio.h>

#include "command.h"
#include "weir/client/launch.h"
#include "weir/client/log.h"
#include "weir/client/view.h"

#define TRUST_OPTION .name = "trust", .help = "Trust the workflow, this once"
#define DETACH_OPTION                                                                              \
    .name = "detach", .letter = 'd', .help = "Print the run's id and return at once"
#define QUIET_OPTION .name = "quiet", .letter = 'q', .help = "Leave out the logs"
#define JOBS_OPTION                                                                                \
    .name = "jobs", .letter = 'j', .value_name = "N", .type = ARGUMENT_COUNT,                      \
    .help = "Most local processes at once"
#define RUN_OPERAND .name = "RUN", .type = ARGUMENT_RUN

/* Checks a loaded workflow, asks for trust on a terminal, starts it and follows it. It may leave
 * launch empty. */
int outcome_launch(const struct invocation *invocation, struct launch *launch,
                   const struct launch_options *options);
/* Follows a run, with its log from that place, then reports. */
int outcome_follow(const struct invocation *invocation, struct run_view *view,
                   struct log_place from);
/* The run as JSON, or its output on stdout and, unless all is well in a pipe, a summary on stderr.
 */
int outcome_report(const struct invocation *invocation, const struct run_view *view);
/* The run as JSON on stdout; EXIT_OK unless it cannot be read. */
int outcome_print_json(const struct invocation *invocation, const struct run_view *view);

/* Lists what an untrusted workflow will do. */
void trust_needs_print(FILE *stream, const struct launch *launch);
