/* Compares values as they are written. Not a change: layout, key order, number and path spelling, what nc_value_same
   calls the same, and, outside overrides, a default that is spelt out. NULL is a value that is left out. */
#pragma once

#include "base/sequence_diff.h"
#include "scene/cursor.h"

/* The two versions that are compared, as indices. */
enum { NC_BEFORE, NC_AFTER, NC_VERSION_COUNT };

bool nc_written_same(const NcReading *reading, NcCursor cursor, const NcJson *a, const NcJson *b);

/* Equal for values that are the same, but for noise in vectors, most of which `content_only` rounds away. It is 0 for
   a value that is the same as none. */
uint64_t nc_written_hash(const NcReading *reading, NcCursor cursor, const NcJson *json);

/* Two versions of a member. */
typedef struct {
    NcStr name;
    const NcJson *a, *b;
} NcWrittenPair;

typedef struct {
    NcWrittenPair *items;
    size_t count;
} NcWrittenPairs;

/* The members of `a` in order, each with its like in `b`; then those of `b` alone. */
NcWrittenPairs nc_written_pairs(const NcReading *reading, NcCursor cursor, const NcJson *a, const NcJson *b);

typedef struct {
    const NcJson **items;
    size_t count;
} NcWrittenList;

NcWrittenList nc_written_list(const NcReading *reading, const NcJson *array);

/* Appends the hunks that turn one list of `element`s into another. */
void nc_written_hunks(const NcReading *reading, NcCursor element, NcWrittenList a, NcWrittenList b, NcHunkArray *hunks);

/* What identifies an element of a keyed list, or a flag; false in any other array, or where the key is missing. */
bool nc_written_element_key(NcCursor array, const NcJson *element, NcStr *key);

/* Whether an entity has a `prefab`. */
static inline bool nc_written_is_instance(const NcJson *entity) {
    return nc_json_type(nc_json_get(entity, "prefab")) == NC_JSON_STRING;
}
