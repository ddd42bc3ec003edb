/* Pictures as PNG files. */
#pragma once

#include "base/buffer.h"

/* `pixels` has 1 to 4 bytes each (grey, grey and alpha, RGB, RGBA), top row first, with no padding. Each side is from 1
   to NC_LIMIT_IMAGE_SIDE. */
void nc_png_write(NcBuffer *out, const uint8_t *pixels, uint32_t width, uint32_t height, uint32_t channels);

/* Decodes a PNG that one of our programs wrote; users' images are for the importers' workers. The pixels are released
   with free(). NULL on failure. */
uint8_t *nc_png_read(NcBytes file, uint32_t *width, uint32_t *height, uint32_t channels);
