/* What a program's command table says about itself, for cli.c. */
#pragma once

#include "base/cli.h"

enum { NC_CLI_OPTION_TABLES = 3 };

/* The `index`-th table of options that `command` takes: its own, its program's, the common ones. Never NULL. */
const NcOption *nc_cli_option_table(const NcProgram *program, const NcCommand *command, size_t index);

/* Whether the option's value is a list of choices, such as "dev|release". */
bool nc_cli_option_has_choices(const NcOption *option);

void nc_cli_print_usage(NcBuffer *out, const NcProgram *program, const NcCommand *command);

/* Of one command, or with NULL of the program. */
void nc_cli_print_help(NcBuffer *out, const NcProgram *program, const NcCommand *command);

void nc_cli_print_completion(NcBuffer *out, const NcProgram *program);
void nc_cli_print_manual(NcBuffer *out, const NcProgram *program);
