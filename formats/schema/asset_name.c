#include "schema/asset_name.h"

static const char *const use_suffixes[NC_TEXTURE_USE_COUNT] = {"", "#normal", "#linear"};

int nc_asset_name_compare(NcAssetName a, NcAssetName b) {
    int order = nc_str_compare(a.name, b.name);
    return order ? order : NC_COMPARE(a.kind, b.kind);
}

int nc_asset_name_compare_items(const void *a, const void *b) {
    return nc_asset_name_compare(*(const NcAssetName *)a, *(const NcAssetName *)b);
}

void nc_asset_names_sort_unique(NcAssetNameArray *names) {
    NC_ARRAY_SORT(names, nc_asset_name_compare_items);
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++) {
        if (kept == 0 || nc_asset_name_compare(names->items[kept - 1], names->items[i]) != 0)
            names->items[kept++] = names->items[i];
    }
    names->count = kept;
}

static bool is_extension_character(char c) {
    char lower = nc_ascii_lower(c);
    return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9');
}

NcStr nc_asset_name_split(NcStr name, NcStr *part) {
    size_t slash = nc_str_find_last_char(name, '/');
    size_t end = name.size;
    bool in_extension = false;
    for (size_t i = slash == NC_NOT_FOUND ? 0 : slash + 1; i < name.size; i++) {
        char c = name.data[i];
        if (c == '#' && in_extension && name.data[i - 1] != '.') {
            end = i;
            break;
        }
        in_extension = c == '.' || (in_extension && is_extension_character(c));
    }
    if (part)
        *part = nc_str_from(name, end + 1);
    return nc_str_slice(name, 0, end);
}

NcAssetName nc_asset_name_of_reference(NcStr reference, NcAssetKind kind) {
    return (NcAssetName){kind == NC_ASSET_MODEL ? nc_asset_name_split(reference, NULL) : reference, kind};
}

NcStr nc_asset_name_of_texture(NcArena *arena, NcStr image, NcTextureUse use) {
    return nc_str_format(arena, "%.*s%s", NC_STR_ARG(image), use_suffixes[use]);
}

NcTextureUse nc_asset_name_texture_use(NcStr name, NcStr *image) {
    NcTextureUse use = NC_TEXTURE_USE_COLOR;
    for (NcTextureUse other = NC_TEXTURE_USE_NORMAL; other < NC_TEXTURE_USE_COUNT; other++) {
        if (nc_str_ends_with(name, nc_str(use_suffixes[other])))
            use = other;
    }
    if (image)
        *image = nc_str_slice(name, 0, name.size - strlen(use_suffixes[use]));
    return use;
}
