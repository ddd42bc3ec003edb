/* A stack of packs, each hiding the entries of those below it. A zeroed one is empty and ready. */
#pragma once

#include "assets/data.h"
#include "pack/pack.h"

typedef struct {
    NcPack pack;
    NcStr path, project, start_scene; /* these end in NUL */
    NcArena arena;                    /* holds them */
    NcAssetData *file;                /* NULL where the pack is mapped rather than read */
} NcMount;

typedef NC_ARRAY(NcMount) NcMounts;

/* An entry; `pack` is NULL where there is none. It lasts until the stack changes. */
typedef struct {
    const NcPack *pack;
    size_t index;
    NcAssetData *file;
} NcMountedEntry;

/* With `read`, the file is copied into memory. Refuses a patch that does not lie on its base. */
NC_MUST_USE bool nc_mounts_add(NcMounts *mounts, NcStr path, bool read, NcDiag *diag);

NcMountedEntry nc_mounts_find(const NcMounts *mounts, NcAssetName name);

/* Checks the hash of every entry. */
NC_MUST_USE bool nc_mounts_check(const NcMounts *mounts, NcDiag *diag);

void nc_mounts_free(NcMounts *mounts);
