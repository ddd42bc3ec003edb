/* Several packs together: a project's main pack, its named ones, and patches of any of them. */
#pragma once

#include "pack/pack.h"

/* An entry that a pack needs and leaves to a named pack, which a player may lack. */
typedef struct {
    NcAssetName entry;
    NcStr home;
} NcOutsideEntry;

/* Write and read NcPackInfo's `outside`. Reading is safe on any bytes, and gives false at the end. */
void nc_pack_put_outside(NcBuffer *outside, NcOutsideEntry item);
bool nc_pack_next_outside(NcWireReader *outside, NcOutsideEntry *item);

/* The name of the pack to which `pack` leaves an entry, or the empty text. Linear in what it leaves. */
NcStr nc_pack_home_of(const NcPack *pack, NcAssetName entry);

/* Packs in the order of mounting, `stride` bytes apart, so that each may be a member of something larger. */
typedef struct {
    const NcPack *first;
    size_t count, stride;
} NcPackStack;

static inline const NcPack *nc_pack_stack_at(NcPackStack stack, size_t level) {
    return (const NcPack *)(const void *)((const char *)stack.first + level * stack.stride);
}

/* The index of an entry in the pack at `level`. NC_NOT_FOUND where it has none, or a later pack of the same name has
   replaced or removed it. So a patch removes nothing from a sibling, or from the main pack that an entry moved to. */
size_t nc_pack_stack_find_at(NcPackStack stack, size_t level, NcAssetName entry);

/* The highest level that holds an entry, with its `index` there; or NC_NOT_FOUND. */
size_t nc_pack_stack_find(NcPackStack stack, NcAssetName entry, size_t *index);

/* Warns of each named pack that needs an entry which no level holds, or hides another version of one. A link to a scene
   is no need, since a script can ask for that first. */
void nc_pack_stack_check_named(NcPackStack stack, NcDiag *diag);
