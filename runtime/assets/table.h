/* The inside of NcAssets. */
#pragma once

#include "assets/lifetime.h"

typedef struct {
    NcAssetName name;
    NcStr part;     /* of "model#node" */
    uint32_t entry; /* the id of the slot that stands for the pack's entry: mostly its own */

    /* For an entry's slot alone. */
    NcAssetData *data; /* NULL until it is ready */
    uint32_t version, holds;
    uint64_t visit; /* the last walk over needs that reached it */
} NcAssetSlot;

struct NcAssets {
    NcAssetsOptions options;
    NcMounts mounts;
    NC_ARRAY(NcAssetSlot) slots; /* by id; slot 0 is no asset */
    NcMap id_of_name[NC_ASSET_KIND_COUNT];
    NcArena names;
    uint64_t version, visit;
};

/* The slot of an asset's entry; slot 0 for an id that is none. It moves when a name is interned. */
static inline NcAssetSlot *nc_assets_entry_slot(const NcAssets *assets, NcAsset asset) {
    return &assets->slots.items[asset.id < assets->slots.count ? assets->slots.items[asset.id].entry : 0];
}

/* Tells those who noted the slot's version to look again. */
static inline void nc_assets_touch(NcAssets *assets, NcAssetSlot *slot) {
    slot->version = NC_MAX(slot->version + 1, 1u);
    assets->version++;
}

/* Whether an entry can be made with no pack: a built-in shape, as a model. */
bool nc_assets_can_make(NcAssetName name);

void nc_assets_report_missing(const NcAssets *assets, NcAssetName name, NcDiag *diag);
