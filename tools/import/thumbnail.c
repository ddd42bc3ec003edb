#include "import/thumbnail.h"

#include "import/skybox/sky.h"
#include "pack/font.h"

/* The coarsest level that still has a side of `side`. */
static uint32_t level_for(const NcTextureView *texture, uint32_t side) {
    uint32_t level = 0;
    while (level + 1 < texture->header.level_count &&
           NC_MAX(texture->levels[level + 1].width, texture->levels[level + 1].height) >= side)
        level++;
    return level;
}

static NcImage picture_of(NcAssetKind kind, NcBytes blob, uint32_t side, NcStr name, NcDiag *diag) {
    NcTextureView texture;
    NcSkyboxView sky;
    NcFontView font;
    if (kind == NC_ASSET_TEXTURE && nc_texture_open(&texture, blob, name, diag))
        return nc_image_load(&texture, level_for(&texture, side), 0);
    if (kind == NC_ASSET_SKYBOX && nc_skybox_open(&sky, blob, name, diag))
        return nc_sky_strip(&sky.background, level_for(&sky.background, side / 6 + 1));
    if (kind == NC_ASSET_FONT && nc_font_open(&font, blob, name, diag))
        return nc_image_load(&font.atlas, 0, 0);
    return (NcImage){0};
}

bool nc_thumbnail_write(NcBuffer *png, NcAssetKind kind, NcBytes blob, uint32_t max_side, NcStr name, NcDiag *diag) {
    NcImage picture = picture_of(kind, blob, max_side, name, diag);
    if (!picture.pixels)
        return false;
    nc_image_limit(&picture, max_side);
    bool written = nc_image_write(png, &picture, NC_STR(".png"), name, diag);
    nc_image_free(&picture);
    return written;
}
