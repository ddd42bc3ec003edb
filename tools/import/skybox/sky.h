/* The steps of cooking a skybox. */
#pragma once

#include "base/math.h"
#include "import/image/image.h"
#include "import/import.h"
#include "pack/skybox.h"

/* Six square faces of one size and space, in the order +X -X +Y -Y +Z -Z, laid as Vulkan lays a cube's. */
typedef struct {
    NcImage faces[6];
} NcCube;

void nc_cube_free(NcCube *cube);

/* The direction, not of unit length, through a point of a face. `s` runs right and `t` down, from -1 to 1. */
static inline NcVec3 nc_cube_direction(size_t face, float s, float t) {
    switch (face) {
    case 0: return (NcVec3){1, -t, -s};
    case 1: return (NcVec3){-1, -t, s};
    case 2: return (NcVec3){s, 1, t};
    case 3: return (NcVec3){s, -1, -t};
    case 4: return (NcVec3){s, -t, 1};
    default: return (NcVec3){-s, -t, -1};
    }
}

/* The `s` or `t` of a place that is counted in pixels from a face's edge. */
static inline float nc_cube_coordinate(float place, uint32_t size) {
    return 2 * place / (float)size - 1;
}

/* Reflects the cube in X, which undoes itself. Cube maps are drawn for a left-handed space: from inside, in ours, every
   face would appear mirrored. Reflecting once, offline, lets shaders sample by the plain direction. */
void nc_cube_mirror(NcCube *cube);

/* Each gives the faces as a folder of six would hold them. On failure `cube` is still to be freed. */
NC_MUST_USE bool nc_sky_read_image(NcImport *import, NcCube *cube);
NC_MUST_USE bool nc_sky_read_folder(NcImport *import, NcCube *cube);

/* Appends the GGX-filtered cube, as a texture blob, and projects the diffuse light. `cube` is in world space. */
void nc_sky_bake_light(const NcCube *cube, NcBuffer *specular, NcVec4 harmonics[NC_SKYBOX_HARMONICS]);

/* One level of a cooked background, as a 6:1 strip that would cook to the same sky. */
NcImage nc_sky_strip(const NcTextureView *background, uint32_t level);
