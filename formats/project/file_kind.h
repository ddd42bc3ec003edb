/* What a file can become, by its extension in any letter case. */
#pragma once

#include "base/diag.h"
#include "schema/asset_kind.h"

/* The usual kind: MODEL for geometry, TEXTURE for an image, SKYBOX for an HDR one; NC_ASSET_NONE if unknown. */
NcAssetKind nc_file_kind(NcStr path);

/* The same for an extension with no leading dot: "png", "prefab.json". */
NcAssetKind nc_file_kind_of_extension(NcStr extension);

/* Whether a file of its `usual` kind may be used as `kind`. A prefab field takes a prefab, a scene or a model. */
bool nc_file_kind_becomes(NcAssetKind usual, NcAssetKind kind);

static inline bool nc_file_kind_accepts(NcAssetKind kind, NcStr path) {
    return nc_file_kind_becomes(nc_file_kind(path), kind);
}

/* A slip on the command line must not write over a source or a pack. Fails with a usage error where `path`, which
   `option` names for some other output, is called like one. */
NC_MUST_USE bool nc_file_check_side_output(NcStr path, const char *option, NcDiag *diag);

/* Whether the file is a `*.scene.json` or a `*.prefab.json`. */
static inline bool nc_file_holds_entities(NcStr path) {
    NcAssetKind kind = nc_file_kind(path);
    return kind == NC_ASSET_SCENE || kind == NC_ASSET_PREFAB;
}

/* Whether the kind is made from a model, and so may name one of its nodes or a built-in mesh. */
static inline bool nc_file_kind_is_geometry(NcAssetKind kind) {
    NcAssetParts parts = nc_asset_kind_info(kind)->parts;
    return parts == NC_PARTS_NODE_IN_BLOB || parts == NC_PARTS_NODE_ENTRY;
}
