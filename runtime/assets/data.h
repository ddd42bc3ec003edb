/* Bytes that are shared by counting: a pack that was read into memory, or one checked entry. */
#pragma once

#include "base/hash.h"

typedef struct NcAssetData {
    NcBytes bytes;
    NcHash128 hash;             /* of an entry, as its pack states it */
    NcArena arena;              /* holds the bytes, unless they lie in a mapping or in `within` */
    struct NcAssetData *within; /* a share of the pack, or NULL */
    size_t references;
} NcAssetData;

/* With no bytes yet, and one reference. */
NcAssetData *nc_asset_data_new(void);

static inline NcAssetData *nc_asset_data_share(NcAssetData *data) {
    data->references++;
    return data;
}

/* `data` may be NULL. */
void nc_asset_data_drop(NcAssetData *data);
