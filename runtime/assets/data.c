#include "assets/data.h"

NcAssetData *nc_asset_data_new(void) {
    return nc_asset_data_share(nc_alloc_zero(1, sizeof(NcAssetData)));
}

void nc_asset_data_drop(NcAssetData *data) {
    while (data && --data->references == 0) {
        NcAssetData *within = data->within;
        nc_arena_free(&data->arena);
        free(data);
        data = within;
    }
}
