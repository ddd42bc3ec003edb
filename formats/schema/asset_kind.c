#include "schema/asset_kind.h"

static const char *const kind_names[NC_ASSET_KIND_COUNT] = {"none",
#define X(id, name) name,
                                                            NC_ASSET_KINDS(X)
#undef X
};

const char *nc_asset_kind_name(NcAssetKind kind) {
    return kind < NC_ASSET_KIND_COUNT ? kind_names[kind] : "unknown";
}

NcAssetKind nc_asset_kind_parse(NcStr name) {
    for (NcAssetKind kind = NC_ASSET_NONE + 1; kind < NC_ASSET_KIND_COUNT; kind++) {
        if (nc_str_is(name, kind_names[kind]))
            return kind;
    }
    return NC_ASSET_NONE;
}
