/* Finds the members of a struct, a script's properties, a map or a keyed list by the names that an override uses. */
#pragma once

#include "base/map.h"
#include "schema/value.h"

typedef struct {
    const NcType *type;
    NcValue value;
    NcMap keys; /* of a keyed list */
} NcValueMembers;

NcValueMembers nc_value_members_open(const NcType *type, const NcValue *value);
void nc_value_members_close(NcValueMembers *members);

/* NULL where there is none. `type` gets the type that such a member has, or NULL where there can be none. */
const NcValue *nc_value_members_find(const NcValueMembers *members, NcStr name, const NcType **type);
