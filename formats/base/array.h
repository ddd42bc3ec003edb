/* A typed growing array on the heap: `typedef NC_ARRAY(NcVec3) NcVec3Array;`. A zeroed one is empty and ready.
   The macros take a pointer to the array and evaluate it more than once. Growing moves the items. */
#pragma once

#include "base/core.h"

#include <stdlib.h>

#define NC_ARRAY(Type)          \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

/* Makes room for `total` items in all. */
#define NC_ARRAY_RESERVE(array, total)                                                                               \
    ((void)((!(array)->items || (total) > (array)->capacity)                                                         \
                ? (array)->items = nc_array_grow((array)->items, &(array)->capacity, total, sizeof(*(array)->items)) \
                : 0))

/* Appends a value, which must not read `array`. */
#define NC_ARRAY_PUSH(array, ...) \
    (NC_ARRAY_RESERVE(array, (array)->count + 1), (void)((array)->items[(array)->count++] = (__VA_ARGS__)))

#define NC_ARRAY_POP(array) ((array)->items[--(array)->count])
#define NC_ARRAY_LAST(array) ((array)->items[(array)->count - 1])
#define NC_ARRAY_SORT(array, compare) nc_sort((array)->items, (array)->count, sizeof(*(array)->items), compare)
#define NC_ARRAY_FREE(array) \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

__attribute__((returns_nonnull)) void *nc_array_grow(void *items, size_t *capacity, size_t total, size_t item_size);
