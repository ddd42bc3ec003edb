/* How old packs and saves keep opening: a value of one version of a type becomes a value of another. */
#pragma once

#include "schema/type.h"

/* Fields are matched by name or by "renamed_from", and enum values by name. Numbers convert among themselves, as do
   vectors and colours, and strings and enums. A number is brought into a range that has narrowed. What has no match
   takes its default. Properties keep their own type. The result borrows from `value`, `to` and `arena`. */
NcValue nc_convert(NcArena *arena, const NcType *to, const NcType *from, NcValue value);

/* Whether bytes of one type can be used as the other. */
static inline bool nc_convert_is_needless(const NcType *to, const NcType *from) {
    return to->layout_hash == from->layout_hash && to->size == from->size;
}
