/* Help, written from the command table. */
#pragma once

#include "command.h"
#include "print.h"

/* "weir logs RUN [NODE] [OPTIONS]" */
void help_write_usage(struct buffer *out, const struct command *command);
/* "-m, --note NOTE" */
void help_write_option(struct buffer *out, const struct command_option *option);
/* Its help, with its choices. */
void help_write_meaning(struct buffer *out, const struct command_option *option);
void help_print_command(const struct command *command);
void help_print_overview(void);
