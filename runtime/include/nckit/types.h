/* The plain value types of nckit. Space is right-handed, +Y up, in metres. */
#ifndef NCKIT_TYPES_H
#define NCKIT_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NC_VERSION "1.0.0"

#if defined(__GNUC__)
#define NC_MUST_USE __attribute__((warn_unused_result))
#define NC_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#else
#define NC_MUST_USE
#define NC_PRINTF(format_index, first_argument)
#endif

typedef struct {
    float x, y;
} NcVec2;

typedef struct {
    float x, y, z;
} NcVec3;

typedef struct {
    float x, y, z, w;
} NcVec4;

/* A rotation, of unit length. */
typedef struct {
    float x, y, z, w;
} NcQuat;

/* Linear light, with straight alpha. */
typedef struct {
    float r, g, b, a;
} NcColor;

/* Column-major: the translation is m[12], m[13], m[14]. */
typedef struct {
    float m[16];
} NcMat4;

#endif
