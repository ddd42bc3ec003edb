/* Memory by lifetime: many allocations, released together. A zeroed NcArena is empty and ready. Not thread-safe. */
#pragma once

#include "base/core.h"

typedef struct NcArenaBlock NcArenaBlock;

typedef struct {
    NcArenaBlock *block, *spare;
    uint8_t *next, *end;
} NcArena;

typedef struct {
    NcArenaBlock *block;
    uint8_t *next;
} NcArenaMark;

/* Zeroed memory for `count` items. `alignment` is a power of two up to 64. Never NULL. */
__attribute__((returns_nonnull)) void *nc_arena_alloc(NcArena *arena, size_t count, size_t item_size, size_t alignment);

/* The same, left uninitialised. */
__attribute__((returns_nonnull)) void *nc_arena_alloc_raw(NcArena *arena, size_t size, size_t alignment);

/* A copy of `size` bytes, aligned to 16. */
__attribute__((returns_nonnull)) void *nc_arena_copy(NcArena *arena, const void *data, size_t size);

#define NC_NEW(arena, Type) NC_NEW_ARRAY(arena, Type, 1)
#define NC_NEW_ARRAY(arena, Type, count) ((Type *)nc_arena_alloc(arena, count, sizeof(Type), _Alignof(Type)))

/* Rewinding releases all that was allocated after the mark; resetting, everything. Both keep a block for reuse. */
NcArenaMark nc_arena_mark(const NcArena *arena);
void nc_arena_rewind(NcArena *arena, NcArenaMark mark);
void nc_arena_reset(NcArena *arena);

/* Moves all of `other`'s allocations into `arena`, at their addresses, and leaves `other` empty. */
void nc_arena_adopt(NcArena *arena, NcArena *other);

void nc_arena_free(NcArena *arena);
