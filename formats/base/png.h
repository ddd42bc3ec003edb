/* Pictures as PNG files. */
#pragma once

#include "base/buffer.h"

/* `pixels` has 1 to 4 bytes each (grey, grey and alpha, RGB, RGBA), top row first, with no padding. Each side is from 1
   to NC_LIMIT_IMAGE_SIDE. */
void nc_png_write(NcBuffer *out, const uint8_t *pixels, uint32_t width, uint32_t height, uint32_t channels);
