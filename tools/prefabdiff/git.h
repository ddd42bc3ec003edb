/* Runs git. */
#pragma once

#include "base/diag.h"

/* `arguments` follow "git" and end with NULL. On failure adds git's own message. `out` may be NULL. */
NC_MUST_USE bool nc_git_run(NcArena *arena, NcStr folder, const char *const *arguments, NcStr *out, NcDiag *diag);
