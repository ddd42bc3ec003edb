#include "base/png.h"

#include <stb_image.h>
#include <stb_image_write.h>

static void append(void *out, void *data, int size) {
    nc_buffer_append(out, data, (size_t)size);
}

void nc_png_write(NcBuffer *out, const uint8_t *pixels, uint32_t width, uint32_t height, uint32_t channels) {
    if (!stbi_write_png_to_func(append, out, (int)width, (int)height, (int)channels, pixels, (int)(width * channels)))
        nc_out_of_memory();
}

uint8_t *nc_png_read(NcBytes file, uint32_t *width, uint32_t *height, uint32_t channels) {
    int sides[2] = {0};
    uint8_t *pixels = stbi_load_from_memory(file.data, (int)NC_MIN(file.size, INT32_MAX), &sides[0], &sides[1],
                                            &(int){0}, (int)channels);
    *width = (uint32_t)sides[0];
    *height = (uint32_t)sides[1];
    return pixels;
}
