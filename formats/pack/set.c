#include "pack/set.h"

void nc_pack_put_outside(NcBuffer *outside, NcOutsideEntry item) {
    nc_asset_name_put(outside, item.entry);
    nc_wire_put_str(outside, item.home);
}

bool nc_pack_next_outside(NcWireReader *outside, NcOutsideEntry *item) {
    item->entry.name = nc_wire_get_str(outside);
    item->entry.kind = (NcAssetKind)(uint16_t)nc_wire_get_u32(outside);
    item->home = nc_wire_get_str(outside);
    return !outside->failed;
}

NcStr nc_pack_home_of(const NcPack *pack, NcAssetName entry) {
    NcWireReader outside = {.rest = pack->info.outside};
    for (NcOutsideEntry item; nc_pack_next_outside(&outside, &item);) {
        if (nc_asset_name_compare(item.entry, entry) == 0)
            return item.home;
    }
    return NC_STR("");
}

size_t nc_pack_stack_find_at(NcPackStack stack, size_t level, NcAssetName entry) {
    const NcPack *pack = nc_pack_stack_at(stack, level);
    size_t index = nc_pack_find(pack, entry.name, entry.kind);
    if (index == NC_NOT_FOUND || (nc_pack_entry(pack, index).flags & NC_ENTRY_TOMBSTONE))
        return NC_NOT_FOUND;
    while (++level < stack.count) {
        const NcPack *later = nc_pack_stack_at(stack, level);
        if (nc_str_equal(later->info.name, pack->info.name) &&
            nc_pack_find(later, entry.name, entry.kind) != NC_NOT_FOUND)
            return NC_NOT_FOUND;
    }
    return index;
}

size_t nc_pack_stack_find(NcPackStack stack, NcAssetName entry, size_t *index) {
    for (size_t level = stack.count; level-- > 0;) {
        *index = nc_pack_stack_find_at(stack, level, entry);
        if (*index != NC_NOT_FOUND)
            return level;
    }
    return NC_NOT_FOUND;
}

static void check_needs(NcPackStack stack, size_t level, NcDiag *diag) {
    const NcPack *pack = nc_pack_stack_at(stack, level);
    for (size_t i = 0; i < pack->entry_count; i++) {
        NcPackEntry entry = nc_pack_entry(pack, i);
        for (size_t j = 0; j < entry.need_count; j++) {
            NcAssetName need = nc_pack_need(pack, i, j);
            if (need.kind == NC_ASSET_SCENE || nc_pack_stack_find(stack, need, &(size_t){0}) != NC_NOT_FOUND ||
                nc_pack_stack_find_at(stack, level, (NcAssetName){entry.name, entry.kind}) == NC_NOT_FOUND)
                continue;
            nc_diag_warning(diag, NC_CODE_MISSING_ASSET, nc_location_file(pack->path),
                            "'%.*s' needs the %s '%.*s', which no mounted pack holds", NC_STR_ARG(entry.name),
                            nc_asset_kind_name(need.kind), NC_STR_ARG(need.name));
            nc_diag_hint(diag, "mount it with the main pack and those that it lies over, all from one build");
            return;
        }
    }
}

/* Packs of one build agree on all that they both hold. Otherwise an outdated pack may hide what a patch brought. */
static void check_agreement(NcPackStack stack, size_t level, NcDiag *diag) {
    const NcPack *pack = nc_pack_stack_at(stack, level);
    for (size_t i = 0; i < pack->entry_count; i++) {
        NcPackEntry entry = nc_pack_entry(pack, i);
        NcAssetName name = {entry.name, entry.kind};
        for (size_t below = 0; below < level; below++) {
            const NcPack *other = nc_pack_stack_at(stack, below);
            size_t index = nc_pack_stack_find_at(stack, below, name);
            if (index == NC_NOT_FOUND || !nc_str_equal(other->info.project, pack->info.project) ||
                nc_hash128_equal(nc_pack_entry(other, index).blob.hash, entry.blob.hash) ||
                nc_pack_stack_find_at(stack, level, name) == NC_NOT_FOUND)
                continue;
            nc_diag_warning(diag, NC_CODE_BAD_PACK, nc_location_file(pack->path),
                            "its %s '%.*s' hides another in '%s', so they are not from one build",
                            nc_asset_kind_name(entry.kind), NC_STR_ARG(entry.name), other->path.data);
            return;
        }
    }
}

void nc_pack_stack_check_named(NcPackStack stack, NcDiag *diag) {
    for (size_t level = 0; level < stack.count; level++) {
        if (!nc_pack_stack_at(stack, level)->info.name.size)
            continue;
        check_needs(stack, level, diag);
        check_agreement(stack, level, diag);
    }
}
