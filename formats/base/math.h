/* Vector maths on the public value types. Matrices and rotations go through cglm. */
#pragma once

#include "base/core.h"

#include <math.h>

#define NC_PI 3.14159265358979323846
#define NC_QUAT_IDENTITY ((NcQuat){0, 0, 0, 1})
#define NC_MAT4_IDENTITY ((NcMat4){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}})

static inline float nc_radians(float degrees) {
    return (float)(degrees * (NC_PI / 180));
}

static inline NcVec3 nc_vec3_add(NcVec3 a, NcVec3 b) {
    return (NcVec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline NcVec3 nc_vec3_sub(NcVec3 a, NcVec3 b) {
    return (NcVec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline NcVec3 nc_vec3_mul(NcVec3 a, NcVec3 b) {
    return (NcVec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline NcVec3 nc_vec3_scale(NcVec3 v, float factor) {
    return (NcVec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline NcVec3 nc_vec3_min(NcVec3 a, NcVec3 b) {
    return (NcVec3){NC_MIN(a.x, b.x), NC_MIN(a.y, b.y), NC_MIN(a.z, b.z)};
}

static inline NcVec3 nc_vec3_max(NcVec3 a, NcVec3 b) {
    return (NcVec3){NC_MAX(a.x, b.x), NC_MAX(a.y, b.y), NC_MAX(a.z, b.z)};
}

static inline float nc_vec3_dot(NcVec3 a, NcVec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline NcVec3 nc_vec3_cross(NcVec3 a, NcVec3 b) {
    return (NcVec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float nc_vec3_length(NcVec3 v) {
    return sqrtf(nc_vec3_dot(v, v));
}

static inline bool nc_vec3_is_finite(NcVec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

/* `fallback` where `v` has no direction. */
static inline NcVec3 nc_vec3_normalize(NcVec3 v, NcVec3 fallback) {
    float length = nc_vec3_length(v);
    return isnormal(length) ? nc_vec3_scale(v, 1 / length) : fallback;
}

static inline NcVec3 nc_mat4_column(const NcMat4 *matrix, size_t column) {
    return (NcVec3){matrix->m[column * 4], matrix->m[column * 4 + 1], matrix->m[column * 4 + 2]};
}

static inline NcVec3 nc_mat4_direction(const NcMat4 *matrix, NcVec3 v) {
    const float *m = matrix->m;
    return (NcVec3){m[0] * v.x + m[4] * v.y + m[8] * v.z, m[1] * v.x + m[5] * v.y + m[9] * v.z,
                    m[2] * v.x + m[6] * v.y + m[10] * v.z};
}

static inline NcVec3 nc_mat4_point(const NcMat4 *matrix, NcVec3 point) {
    return nc_vec3_add(nc_mat4_direction(matrix, point), nc_mat4_column(matrix, 3));
}

/* Of the upper 3x3: negative where the matrix mirrors. */
static inline float nc_mat4_determinant3(const NcMat4 *m) {
    return nc_vec3_dot(nc_mat4_column(m, 0), nc_vec3_cross(nc_mat4_column(m, 1), nc_mat4_column(m, 2)));
}

NcMat4 nc_mat4_mul(const NcMat4 *a, const NcMat4 *b);
NC_MUST_USE bool nc_mat4_invert(const NcMat4 *matrix, NcMat4 *inverse);
NcMat4 nc_mat4_compose(NcVec3 position, NcQuat rotation, NcVec3 scale);

/* Gives the nearest position, rotation and scale, with a mirror as a negative X scale. Returns whether they compose
   back to `matrix`, which shear prevents. */
bool nc_mat4_decompose(const NcMat4 *matrix, NcVec3 *position, NcQuat *rotation, NcVec3 *scale);

static inline NcQuat nc_quat_conjugate(NcQuat q) {
    return (NcQuat){-q.x, -q.y, -q.z, q.w};
}

NcQuat nc_quat_mul(NcQuat a, NcQuat b);
NcVec3 nc_quat_rotate(NcQuat q, NcVec3 v);

/* The identity where `q` has no length. */
NcQuat nc_quat_normalize(NcQuat q);

/* qY * qX * qZ, from degrees. Right angles give exact zeros. */
NcQuat nc_quat_from_euler(double x, double y, double z);

/* The rotation that turns -Z to `forward`, with +Y as near to `up` as it can be. */
NcQuat nc_quat_look(NcVec3 forward, NcVec3 up);

typedef struct {
    NcVec3 min, max;
} NcBounds;

#define NC_BOUNDS_EMPTY ((NcBounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline NcBounds nc_bounds_add(NcBounds bounds, NcVec3 point) {
    return (NcBounds){nc_vec3_min(bounds.min, point), nc_vec3_max(bounds.max, point)};
}

/* The box around a transformed box. */
NcBounds nc_bounds_transform(NcBounds bounds, const NcMat4 *matrix);

/* The exact sRGB transfer function, on [0, 1]. */
float nc_srgb_to_linear(float encoded);
float nc_linear_to_srgb(float linear);
