#include "base/png.h"

#include <stb_image_write.h>

static void append(void *out, void *data, int size) {
    nc_buffer_append(out, data, (size_t)size);
}

void nc_png_write(NcBuffer *out, const uint8_t *pixels, uint32_t width, uint32_t height, uint32_t channels) {
    if (!stbi_write_png_to_func(append, out, (int)width, (int)height, (int)channels, pixels, (int)(width * channels)))
        nc_out_of_memory();
}
