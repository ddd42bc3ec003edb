#include "project/file_kind.h"

#include "base/path.h"
#include "project/project.h"

#include <stdio.h>

/* From the last row up, which meets scenes first, and leaves the many endings of models until last. */
NcAssetKind nc_file_kind(NcStr path) {
    for (NcAssetKind kind = NC_ASSET_KIND_COUNT - 1; kind > NC_ASSET_NONE; kind--) {
        if (nc_asset_kind_has_ending(kind, path))
            return kind;
    }
    return NC_ASSET_NONE;
}

NcAssetKind nc_file_kind_of_extension(NcStr extension) {
    char name[64];
    snprintf(name, sizeof name, ".%.*s", NC_STR_ARG(extension));
    return nc_file_kind(nc_str(name));
}

bool nc_file_check_side_output(NcStr path, const char *option, NcDiag *diag) {
    bool is_pack = nc_str_ends_with_folded(path, NC_STR(".ncpak"));
    if (!is_pack && !nc_file_kind(path) && !nc_str_is(nc_path_name(path), NC_PROJECT_FILE))
        return true;
    nc_diag_error(diag, NC_CODE_USAGE, (NcLocation){0}, "--%s would write '%.*s', which is named like a %s", option,
                  NC_STR_ARG(path), is_pack ? "pack" : "source file");
    return false;
}

bool nc_file_kind_becomes(NcAssetKind usual, NcAssetKind kind) {
    return usual == kind || (nc_asset_kind_info(kind)->also_takes & (1u << usual));
}
