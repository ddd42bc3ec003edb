#include "pack/skybox.h"

#include "base/math.h"
#include "pack/blob.h"

static bool open_cube(NcTextureView *cube, NcBytes blob, uint64_t offset, uint64_t size, NcStr name, NcDiag *diag) {
    if (offset % 16 != 0 || !nc_range_fits(offset, size, 1, blob.size))
        return NC_FAIL(diag, NC_CODE_BAD_PACK, name, "the skybox is damaged: a cube lies outside it");
    return nc_texture_open_faces(cube, (NcBytes){blob.data + offset, size}, 6, name, diag);
}

bool nc_skybox_open(NcSkyboxView *view, NcBytes blob, NcStr name, NcDiag *diag) {
    NcSkyboxHeader header;
    if (!nc_blob_read_header(&header, sizeof header, NC_SKYBOX_VERSION, blob, name, diag) ||
        !open_cube(&view->background, blob, header.background_offset, header.background_size, name, diag) ||
        !open_cube(&view->specular, blob, header.specular_offset, header.specular_size, name, diag))
        return false;

    bool valid = view->specular.header.format == NC_PIXELS_RGB9E5;
    for (size_t i = 0; i < NC_SKYBOX_HARMONICS; i++) {
        NcVec4 term = view->harmonics[i] = header.harmonics[i];
        valid = valid && nc_vec3_is_finite((NcVec3){term.x, term.y, term.z}) && term.w == 0;
    }
    return valid || NC_FAIL(diag, NC_CODE_BAD_PACK, name, "the skybox is damaged: its baked light is not valid");
}

void nc_skybox_write(NcBuffer *out, NcBytes background, NcBytes specular, const NcVec4 harmonics[NC_SKYBOX_HARMONICS]) {
    NC_ASSERT(out->size == 0);
    NcSkyboxHeader header = {.version = NC_SKYBOX_VERSION,
                             .background_offset = sizeof header,
                             .background_size = background.size,
                             .specular_offset = nc_align_up(sizeof header + background.size, 16),
                             .specular_size = specular.size};
    memcpy(header.harmonics, harmonics, sizeof header.harmonics);
    nc_buffer_reserve(out, header.specular_offset + specular.size);
    nc_buffer_append(out, &header, sizeof header);
    nc_buffer_append(out, background.data, background.size);
    nc_buffer_align(out, 16);
    nc_buffer_append(out, specular.data, specular.size);
}
