/* The commands of prefabdiff. Each is defined beside its code. */
#pragma once

#include "base/cli.h"

extern const NcCommand nc_diff_command;
extern const NcCommand nc_apply_command;
extern const NcCommand nc_merge_command;
extern const NcCommand nc_overrides_command;
extern const NcCommand nc_impact_command;
extern const NcCommand nc_install_command;
