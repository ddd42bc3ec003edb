/* Vectors in double precision, for geometry that must not lose a contact or a corner to rounding. */
#pragma once

#include "base/math.h"

typedef struct {
    double x, y, z;
} NcV3;

static inline NcV3 nc_v3_from(NcVec3 v) {
    return (NcV3){v.x, v.y, v.z};
}

/* -0 becomes 0. */
static inline NcVec3 nc_v3_round(NcV3 v) {
    return (NcVec3){(float)v.x + 0.0f, (float)v.y + 0.0f, (float)v.z + 0.0f};
}

static inline NcV3 nc_v3_all(double part) {
    return (NcV3){part, part, part};
}

static inline NcV3 nc_v3_add(NcV3 a, NcV3 b) {
    return (NcV3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline NcV3 nc_v3_sub(NcV3 a, NcV3 b) {
    return (NcV3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline NcV3 nc_v3_mul(NcV3 a, NcV3 b) {
    return (NcV3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline NcV3 nc_v3_div(NcV3 a, NcV3 b) {
    return (NcV3){a.x / b.x, a.y / b.y, a.z / b.z};
}

static inline NcV3 nc_v3_scale(NcV3 v, double factor) {
    return (NcV3){v.x * factor, v.y * factor, v.z * factor};
}

/* a + b x factor */
static inline NcV3 nc_v3_step(NcV3 a, NcV3 b, double factor) {
    return nc_v3_add(a, nc_v3_scale(b, factor));
}

static inline NcV3 nc_v3_abs(NcV3 v) {
    return (NcV3){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static inline NcV3 nc_v3_min(NcV3 a, NcV3 b) {
    return (NcV3){NC_MIN(a.x, b.x), NC_MIN(a.y, b.y), NC_MIN(a.z, b.z)};
}

static inline NcV3 nc_v3_max(NcV3 a, NcV3 b) {
    return (NcV3){NC_MAX(a.x, b.x), NC_MAX(a.y, b.y), NC_MAX(a.z, b.z)};
}

static inline double nc_v3_dot(NcV3 a, NcV3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline NcV3 nc_v3_cross(NcV3 a, NcV3 b) {
    return (NcV3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double nc_v3_length(NcV3 v) {
    return sqrt(nc_v3_dot(v, v));
}

static inline bool nc_v3_equal(NcV3 a, NcV3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Zero where `v` has no direction. */
static inline NcV3 nc_v3_unit(NcV3 v) {
    double length = nc_v3_length(v);
    return isnormal(length) ? nc_v3_scale(v, 1 / length) : nc_v3_all(0);
}

/* `v` cut to a length; zero where it is not finite. */
static inline NcV3 nc_v3_limit(NcV3 v, double most) {
    return nc_v3_dot(v, v) <= most * most ? v : nc_v3_scale(nc_v3_unit(v), most);
}

/* Some unit vector at right angles to `v`, which is not zero. */
static inline NcV3 nc_v3_perpendicular(NcV3 v) {
    return nc_v3_unit(fabs(v.x) > fabs(v.z) ? (NcV3){-v.y, v.x, 0} : (NcV3){0, v.z, -v.y});
}
