/* The strings of a Lua script, among which are the paths, modules and ids that it names. */
#pragma once

#include "base/str.h"

/* Gives the next string in quotes at or after `*offset`, as it is written, without the quotes. Comments are not told
   apart, so what is commented out counts too. */
bool nc_script_next_string(NcStr script, size_t *offset, NcStr *string);

/* The file that `require` would load for a string: "a/b.lua" for "a.b". */
NcStr nc_script_module_path(NcArena *arena, NcStr module);
