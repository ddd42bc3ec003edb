/* Stored pixels back to plain RGBA. The block formats are those of the Khronos Data Format Specification. */
#include "pack/texture.h"

#include "base/math.h"

#define RGB9E5_MAX 65408.0f
#define RGB9E5_BIAS 24 /* the exponent's bias of 15, and the nine bits of a mantissa */

static float power_of_two(int exponent) {
    uint32_t bits = (uint32_t)(exponent + 127) << 23;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float clamp_radiance(float value) {
    return value > 0 ? NC_MIN(value, RGB9E5_MAX) : 0;
}

uint32_t nc_rgb9e5_pack(NcVec3 color) {
    float r = clamp_radiance(color.x), g = clamp_radiance(color.y), b = clamp_radiance(color.z);
    float largest = NC_MAX(r, NC_MAX(g, b));
    int exponent = largest < 0x1p-16f ? 0 : ilogbf(largest) + 16;
    if (largest * power_of_two(RGB9E5_BIAS - exponent) >= 511.5f)
        exponent++;
    float scale = power_of_two(RGB9E5_BIAS - exponent);
    return (uint32_t)lrintf(r * scale) | (uint32_t)lrintf(g * scale) << 9 | (uint32_t)lrintf(b * scale) << 18 |
           (uint32_t)exponent << 27;
}

NcVec3 nc_rgb9e5_unpack(uint32_t packed) {
    NcVec3 mantissas = {(float)(packed & 511), (float)(packed >> 9 & 511), (float)(packed >> 18 & 511)};
    return nc_vec3_scale(mantissas, power_of_two((int)(packed >> 27) - RGB9E5_BIAS));
}

typedef struct {
    uint8_t pixels[16][4];
} Block;

/* In BC3 the order of the two ends does not select the three-colour mode. */
static void decode_colors(const uint8_t *bytes, bool always_four, Block *block) {
    uint16_t ends[2];
    uint32_t indices;
    memcpy(ends, bytes, sizeof ends);
    memcpy(&indices, bytes + 4, sizeof indices);
    uint8_t palette[4][3];
    for (size_t i = 0; i < 2; i++) {
        unsigned r = ends[i] >> 11, g = ends[i] >> 5 & 63u, b = ends[i] & 31u;
        palette[i][0] = (uint8_t)(r << 3 | r >> 2);
        palette[i][1] = (uint8_t)(g << 2 | g >> 4);
        palette[i][2] = (uint8_t)(b << 3 | b >> 2);
    }
    bool four = always_four || ends[0] > ends[1];
    for (size_t c = 0; c < 3; c++) {
        unsigned first = palette[0][c], second = palette[1][c];
        palette[2][c] = (uint8_t)(four ? (2 * first + second) / 3 : (first + second) / 2);
        palette[3][c] = (uint8_t)(four ? (first + 2 * second) / 3 : 0);
    }
    for (size_t i = 0; i < 16; i++)
        memcpy(block->pixels[i], palette[indices >> 2 * i & 3], 3);
}

static void decode_channel(const uint8_t *bytes, size_t channel, Block *block) {
    uint8_t palette[8] = {bytes[0], bytes[1], [7] = 255};
    unsigned steps = bytes[0] > bytes[1] ? 7 : 5;
    for (unsigned i = 1; i < steps; i++)
        palette[i + 1] = (uint8_t)(((steps - i) * bytes[0] + i * bytes[1] + steps / 2) / steps);
    uint64_t indices = 0;
    memcpy(&indices, bytes + 2, 6);
    for (size_t i = 0; i < 16; i++)
        block->pixels[i][channel] = palette[indices >> 3 * i & 7];
}

static uint8_t normal_z(uint8_t red, uint8_t green) {
    float x = (float)red / 127.5f - 1, y = (float)green / 127.5f - 1;
    return (uint8_t)lrintf(127.5f + 127.5f * sqrtf(fmaxf(1 - x * x - y * y, 0)));
}

static void decode_block(NcPixelFormat format, const uint8_t *bytes, Block *block) {
    memset(block, 255, sizeof *block);
    if (format == NC_PIXELS_BC1) {
        decode_colors(bytes, false, block);
    } else if (format == NC_PIXELS_BC3) {
        decode_channel(bytes, 3, block);
        decode_colors(bytes + 8, true, block);
    } else if (format == NC_PIXELS_BC4) {
        for (size_t channel = 0; channel < 3; channel++)
            decode_channel(bytes, channel, block);
    } else {
        decode_channel(bytes, 0, block);
        decode_channel(bytes + 8, 1, block);
        for (size_t i = 0; i < 16; i++)
            block->pixels[i][2] = normal_z(block->pixels[i][0], block->pixels[i][1]);
    }
}

static void decode_blocks(NcPixelFormat format, const uint8_t *bytes, size_t width, size_t height, uint8_t *rgba) {
    size_t block_size = nc_pixels_size(format, 1, 1);
    for (size_t y = 0; y < height; y += 4) {
        for (size_t x = 0; x < width; x += 4, bytes += block_size) {
            Block block;
            decode_block(format, bytes, &block);
            for (size_t row = 0; row < NC_MIN(4, height - y); row++)
                memcpy(rgba + ((y + row) * width + x) * 4, block.pixels[row * 4], NC_MIN(4, width - x) * 4);
        }
    }
}

static uint8_t encode_srgb(float linear) {
    return (uint8_t)lrintf(255 * nc_linear_to_srgb(NC_MIN(linear, 1)));
}

void nc_texture_decode(const NcTextureView *view, uint32_t level, uint32_t face, uint8_t *rgba) {
    NC_ASSERT(level < view->header.level_count && face < view->header.face_count);
    const NcTextureLevel *source = &view->levels[level];
    NcPixelFormat format = view->header.format;
    const uint8_t *bytes = source->bytes.data + face * nc_pixels_size(format, source->width, source->height);
    size_t count = (size_t)source->width * source->height;

    if (format == NC_PIXELS_RGBA8) {
        memcpy(rgba, bytes, count * 4);
    } else if (format == NC_PIXELS_R8) {
        for (size_t i = 0; i < count; i++)
            memcpy(rgba + i * 4, (uint8_t[]){bytes[i], bytes[i], bytes[i], 255}, 4);
    } else if (format == NC_PIXELS_RGB9E5) {
        for (size_t i = 0; i < count; i++) {
            uint32_t packed;
            memcpy(&packed, bytes + i * 4, sizeof packed);
            NcVec3 color = nc_rgb9e5_unpack(packed);
            memcpy(rgba + i * 4, (uint8_t[]){encode_srgb(color.x), encode_srgb(color.y), encode_srgb(color.z), 255}, 4);
        }
    } else {
        decode_blocks(format, bytes, source->width, source->height, rgba);
    }
}
