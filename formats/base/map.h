/* Hash maps from text, or from integers, to indices. A zeroed map is empty and ready. They cannot be iterated: keep
   the items in an array and their indices here, which also keeps output in a repeatable order. */
#pragma once

#include "base/str.h"

/* Keys are borrowed, and must outlive the map. */
typedef struct {
    struct NcMapSlot *slots;
    size_t count, capacity;
} NcMap;

/* The value of `key`, or NC_NOT_FOUND. */
size_t nc_map_get(const NcMap *map, NcStr key);

/* Sets the value of `key`. */
void nc_map_put(NcMap *map, NcStr key, size_t value);

/* Adds `key` where it is absent. Returns the value now stored, which differs from `value` for a repeat. */
size_t nc_map_add(NcMap *map, NcStr key, size_t value);

void nc_map_remove(NcMap *map, NcStr key);
void nc_map_reserve(NcMap *map, size_t count);
void nc_map_free(NcMap *map);

typedef struct {
    struct NcIntMapSlot *slots;
    size_t count, capacity;
} NcIntMap;

size_t nc_int_map_get(const NcIntMap *map, uint64_t key);
void nc_int_map_put(NcIntMap *map, uint64_t key, size_t value);
void nc_int_map_remove(NcIntMap *map, uint64_t key);
void nc_int_map_free(NcIntMap *map);
