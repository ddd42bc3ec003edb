/* The textures and fonts that drawing has met. A failure is logged once for each version of an asset. */
#include "draw/canvas.h"

#include "assets/assets.h"
#include "core/report.h"

static void open_asset(NcAssets *assets, NcAsset asset, NcDrawAsset *known, NcDiag *diag) {
    NcAssetName name = nc_asset_describe(assets, asset);
    if (nc_str_is(name.name, NC_DEFAULT_FONT) && !nc_asset_exists(assets, asset)) {
        nc_diag_warning(diag, NC_CODE_MISSING_ASSET, nc_location_file(name.name),
                        "no text is drawn: the pack lacks the built-in font");
        nc_diag_hint(diag, "add \"%s\" to the project's \"include\"", NC_DEFAULT_FONT);
        return;
    }
    NcBytes blob;
    NcTextureView texture;
    NcFontView font;
    if (!nc_asset_bytes(assets, asset, &blob, diag))
        return;
    if (name.kind == NC_ASSET_TEXTURE && nc_texture_open(&texture, blob, name.name, diag))
        known->size = (NcVec2){(float)texture.header.source_width, (float)texture.header.source_height};
    if (name.kind == NC_ASSET_FONT && nc_font_open(&font, blob, name.name, diag)) {
        known->font = nc_alloc(1, sizeof font);
        *known->font = font;
    }
}

static NcDrawAsset look_up(NcDraw *draw, NcAsset asset) {
    if (asset.id == 0 || asset.id >= nc_assets_id_limit(draw->assets))
        return (NcDrawAsset){0};
    while (draw->known.count <= asset.id)
        NC_ARRAY_PUSH(&draw->known, (NcDrawAsset){0});

    NcDrawAsset *known = &draw->known.items[asset.id];
    if (known->version != nc_asset_version(draw->assets, asset)) {
        free(known->font);
        *known = (NcDrawAsset){0};
        NcDiag diag = {0};
        open_asset(draw->assets, asset, known, &diag);
        nc_report(nc_assets_log(draw->assets), &diag);
        known->version = nc_asset_version(draw->assets, asset);
    }
    return *known;
}

NcVec2 nc_draw_texture_size(NcDraw *draw, NcAsset texture) {
    return look_up(draw, texture).size;
}

const NcFontView *nc_draw_font(NcDraw *draw, NcAsset *asset) {
    *asset = draw->state.style.font;
    const NcFontView *font = look_up(draw, *asset).font;
    if (font)
        return font;
    *asset = nc_asset_intern(draw->assets, nc_str(NC_DEFAULT_FONT), NC_ASSET_FONT);
    return look_up(draw, *asset).font;
}

void nc_draw_forget_assets(NcDraw *draw) {
    for (size_t id = 0; id < draw->known.count; id++)
        free(draw->known.items[id].font);
    NC_ARRAY_FREE(&draw->known);
}
