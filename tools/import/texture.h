/* Images become textures: mip levels made in linear light, and block compression chosen by use and content. */
#pragma once

#include "pack/texture.h"

/* What import rules may set. A zeroed one is the default. */
typedef struct {
    enum { NC_COMPRESS_AUTO, NC_COMPRESS_NEVER, NC_COMPRESS_ALWAYS } compress; /* AUTO spares tiny images */
    uint32_t max_size; /* larger images are scaled down to this side; 0 for no limit */
    bool no_mips;
    bool nearest;    /* pixel art */
    bool flip_green; /* normal maps saved for DirectX */
} NcTextureOptions;

/* Each appends a texture blob to `out`, which is empty. Messages name `file`. Decoding is for workers alone. */

/* From the bytes of an image file, which may be anything. */
NC_MUST_USE bool nc_texture_cook_file(NcBuffer *out, NcBytes image, NcStr file, NcTextureUse use,
                                      const NcTextureOptions *options, NcDiag *diag);

/* From RGBA pixels, top row first. Each side is from 1 to NC_LIMIT_IMAGE_SIDE. */
void nc_texture_cook_pixels(NcBuffer *out, const uint8_t *rgba, uint32_t width, uint32_t height, NcTextureUse use,
                            const NcTextureOptions *options);

/* Stands in for a missing image: a checkerboard for a colour, and a value that changes nothing for other roles. */
void nc_texture_cook_placeholder(NcBuffer *out, NcTextureUse use);
