/* Turns users' names into distinct identifiers that are safe in both C and C++. */
#pragma once

#include "base/map.h"

/* The identifiers taken in one scope. A zeroed one is empty and ready. */
typedef struct {
    NcMap taken; /* each to the last number that was put after it */
} NcCScope;

/* Takes an identifier for `name`, in `arena`: the name itself where it can be, otherwise with `_` for each run of what
   is no ASCII letter or digit, a leading `x` where it would be reserved, a trailing `_` where it is a keyword or a
   standard name, and a number where it is taken here or in `outer`, which may be NULL. */
NcStr nc_c_scope_claim(NcCScope *scope, const NcCScope *outer, NcArena *arena, NcStr name);

/* The same, for one of nckit's own names, which is safe as it stands. */
NcStr nc_c_scope_claim_own(NcCScope *scope, NcArena *arena, NcStr name);

/* Whether `name` would come back unchanged from an empty scope. */
bool nc_c_name_is_safe(NcStr name);

/* "hitPoints" and "hit points" as HIT_POINTS, and as HitPoints. */
NcStr nc_c_name_upper(NcArena *arena, NcStr name);
NcStr nc_c_name_pascal(NcArena *arena, NcStr name);
