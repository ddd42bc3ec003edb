#include "pack/texture.h"

#include "base/limit.h"
#include "pack/blob.h"

static const struct {
    const char *name;
    uint32_t block_side, block_size;
    bool may_be_srgb;
} FORMATS[NC_PIXELS_END] = {
    [NC_PIXELS_RGBA8] = {"rgba8", 1, 4, true},    [NC_PIXELS_R8] = {"r8", 1, 1, false},
    [NC_PIXELS_BC1] = {"bc1", 4, 8, true},        [NC_PIXELS_BC3] = {"bc3", 4, 16, true},
    [NC_PIXELS_BC4] = {"bc4", 4, 8, false},       [NC_PIXELS_BC5] = {"bc5", 4, 16, false},
    [NC_PIXELS_RGB9E5] = {"rgb9e5", 1, 4, false},
};

const char *nc_pixels_name(NcPixelFormat format) {
    return FORMATS[format].name;
}

bool nc_pixels_are_compressed(NcPixelFormat format) {
    return FORMATS[format].block_side > 1;
}

size_t nc_pixels_size(NcPixelFormat format, uint32_t width, uint32_t height) {
    size_t side = FORMATS[format].block_side;
    return (width + side - 1) / side * ((height + side - 1) / side) * FORMATS[format].block_size;
}

uint32_t nc_texture_full_level_count(uint32_t width, uint32_t height) {
    return 32 - (uint32_t)__builtin_clz(width | height | 1);
}

typedef struct {
    size_t offset, size;
    uint32_t width, height;
} LevelPlace;

/* Returns the size of the blob. */
static size_t place_levels(const NcTextureHeader *header, LevelPlace places[NC_TEXTURE_MAX_LEVELS]) {
    size_t end = sizeof *header;
    for (uint32_t level = 0; level < header->level_count; level++) {
        uint32_t width = NC_MAX(header->width >> level, 1), height = NC_MAX(header->height >> level, 1);
        size_t size = nc_pixels_size(header->format, width, height) * header->face_count;
        places[level] = (LevelPlace){nc_align_up(end, 16), size, width, height};
        end = places[level].offset + size;
    }
    return end;
}

static bool is_side(uint32_t side) {
    return side >= 1 && side <= NC_LIMIT_IMAGE_SIDE;
}

static bool header_is_valid(const NcTextureHeader *header) {
    return header->format >= NC_PIXELS_RGBA8 && header->format < NC_PIXELS_END &&
           (!(header->flags & NC_TEXTURE_SRGB) || FORMATS[header->format].may_be_srgb) && is_side(header->width) &&
           is_side(header->height) && is_side(header->source_width) && is_side(header->source_height) &&
           (header->face_count == 1 || (header->face_count == 6 && header->width == header->height)) &&
           header->level_count >= 1 &&
           header->level_count <= nc_texture_full_level_count(header->width, header->height);
}

bool nc_texture_open_faces(NcTextureView *view, NcBytes blob, uint32_t face_count, NcStr name, NcDiag *diag) {
    *view = (NcTextureView){0};
    NcTextureHeader *header = &view->header;
    if (!nc_blob_read_header(header, sizeof *header, NC_TEXTURE_VERSION, blob, name, diag))
        return false;
    LevelPlace places[NC_TEXTURE_MAX_LEVELS];
    if (header->face_count != face_count || !header_is_valid(header) || place_levels(header, places) != blob.size)
        return NC_FAIL(diag, NC_CODE_BAD_PACK, name, "the texture is damaged");

    view->pixels = (NcBytes){blob.data + sizeof *header, blob.size - sizeof *header};
    for (uint32_t level = 0; level < header->level_count; level++) {
        const LevelPlace *place = &places[level];
        view->levels[level] = (NcTextureLevel){{blob.data + place->offset, place->size}, place->width, place->height};
    }
    return true;
}

bool nc_texture_open(NcTextureView *view, NcBytes blob, NcStr name, NcDiag *diag) {
    return nc_texture_open_faces(view, blob, 1, name, diag);
}

void nc_texture_write(NcBuffer *out, const NcTextureHeader *header, uint8_t *levels[NC_TEXTURE_MAX_LEVELS]) {
    NC_ASSERT(header_is_valid(header) && out->size % 16 == 0);
    LevelPlace places[NC_TEXTURE_MAX_LEVELS];
    size_t size = place_levels(header, places);
    uint8_t *blob = (uint8_t *)nc_buffer_reserve(out, size);
    out->size += size;
    memset(blob, 0, size);
    memcpy(blob, header, sizeof *header);
    for (uint32_t level = 0; level < header->level_count; level++)
        levels[level] = blob + places[level].offset;
}
