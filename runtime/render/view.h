/* A camera with a framebuffer: what it sees, and how. Every number in it is usable, whatever the camera held. */
#pragma once

#include "render/renderer.h"

#include <nckit/components.h>

/* Unit axes at right angles. */
typedef struct {
    NcVec3 right, up, forward;
} NcBasis;

/* It has no padding, so two can be compared as bytes. */
typedef struct {
    NcVec3 eye;
    NcBasis basis;
    float half_width, half_height; /* metres; in perspective, at a depth of 1 */
    float near, far;               /* an orthographic view has its eye on its near plane */
    uint32_t width, height;
    NcColor background;
    float exposure;
    uint16_t perspective, tone_map;
} NcRenderView;

/* dot(normal, p) + offset is 0 on it, and more on the inside. The normal has unit length. */
typedef struct {
    NcVec3 normal;
    float offset;
} NcPlane;

typedef struct {
    NcPlane planes[6];
    uint32_t count;
} NcVolume;

static inline NcPlane nc_plane_through(NcVec3 point, NcVec3 normal) {
    return (NcPlane){normal, -nc_vec3_dot(normal, point)};
}

static inline float nc_plane_distance(NcPlane plane, NcVec3 point) {
    return nc_vec3_dot(plane.normal, point) + plane.offset;
}

/* The vector's parts along right, up and forward. */
static inline NcVec3 nc_basis_measure(const NcBasis *basis, NcVec3 v) {
    return (NcVec3){nc_vec3_dot(basis->right, v), nc_vec3_dot(basis->up, v), nc_vec3_dot(basis->forward, v)};
}

/* Right-handed, with `up` as near to the one given as it can be. Any vectors will do. */
NcBasis nc_basis_facing(NcVec3 forward, NcVec3 up);

/* Of an entity that faces its -Z, whatever its scale. */
NcBasis nc_basis_of_matrix(const NcMat4 *matrix);

NcRenderView nc_render_view(const NcCamera *camera, const NcMat4 *matrix, uint32_t width, uint32_t height);

/* From positions relative to the eye to Vulkan's clip space, with depth reversed. */
NcMat4 nc_render_view_to_clip(const NcRenderView *view);

/* What it sees between two depths. Bits 0, 1 and 2 of a corner's number choose right, top and far. */
NcVolume nc_render_view_volume(const NcRenderView *view, float near, float far);
void nc_render_view_corners(const NcRenderView *view, float near, float far, NcVec3 corners[8]);

/* Bits 0, 1 and 2 of `corner` choose the larger X, Y and Z. */
static inline NcVec3 nc_bounds_corner(NcBounds bounds, unsigned corner) {
    return (NcVec3){corner & 1 ? bounds.max.x : bounds.min.x, corner & 2 ? bounds.max.y : bounds.min.y,
                    corner & 4 ? bounds.max.z : bounds.min.z};
}

/* The two corners, numbered as above, of each of a box's 12 edges. */
static inline void nc_box_edge(unsigned edge, unsigned *from, unsigned *to) {
    unsigned axis = edge / 4;
    *from = (edge & 1) << (axis + 1) % 3 | (edge >> 1 & 1) << (axis + 2) % 3;
    *to = *from | 1u << axis;
}
