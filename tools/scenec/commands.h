/* The commands of scenec. Each is defined beside its code. */
#pragma once

#include "base/cli.h"

extern const NcCommand nc_check_command;
extern const NcCommand nc_flatten_command;
extern const NcCommand nc_tree_command;
extern const NcCommand nc_get_command;
extern const NcCommand nc_compile_command;
extern const NcCommand nc_decompile_command;
extern const NcCommand nc_schema_command;
extern const NcCommand nc_header_command;
extern const NcCommand nc_fmt_command;
