/* What a source file becomes. The numbers are stored in packs: append only. */
#pragma once

#include "base/str.h"

#define NC_ASSET_KINDS(X)   \
    X(MODEL, "model")       \
    X(HULL, "hull")         \
    X(CONCAVE, "concave")   \
    X(SKYBOX, "skybox")     \
    X(TEXTURE, "texture")   \
    X(MATERIAL, "material") \
    X(SOUND, "sound")       \
    X(FONT, "font")         \
    X(SCRIPT, "script")     \
    X(PREFAB, "prefab")     \
    X(SCENE, "scene")

typedef enum {
    NC_ASSET_NONE,
#define X(id, name) NC_ASSET_##id,
    NC_ASSET_KINDS(X)
#undef X
        NC_ASSET_KIND_COUNT
} NcAssetKind;

const char *nc_asset_kind_name(NcAssetKind kind);

/* NC_ASSET_NONE where `name` is no kind. */
NcAssetKind nc_asset_kind_parse(NcStr name);
