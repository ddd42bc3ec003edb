/* What project.json's `import` rules say about one file. Each field is the key of the same name.

   The struct is hashed into cache keys and sent to workers as it lies, so it holds no pointer and no padding: every
   field is four bytes wide, and unused ranges are zero. */
#pragma once

#include "base/core.h"

enum { NC_UP_AUTO, NC_UP_X, NC_UP_Y, NC_UP_Z };
enum { NC_COMPRESSION_AUTO, NC_COMPRESSION_NONE };
enum { NC_COLOR_SPACE_AUTO, NC_COLOR_SPACE_SRGB, NC_COLOR_SPACE_LINEAR };
enum { NC_IMPORT_FILTER_LINEAR, NC_IMPORT_FILTER_NEAREST };

#define NC_IMPORT_MAX_RANGES 32

typedef struct {
    uint32_t first, last; /* code points, both included */
} NcCodeRange;

typedef struct {
    /* Models, hulls and concave colliders */
    float scale;            /* above 0; multiplies the file's own units */
    uint32_t up;            /* "auto" (what the file says), "x", "y", "z" */
    uint32_t lods;          /* 0..8: the most levels of detail below the finest */
    uint32_t hull_vertices; /* 8..255 */

    /* Textures, a model's embedded ones included, and skyboxes */
    uint32_t compression; /* "auto" (BC blocks), "none" */
    uint32_t max_size;    /* 1..16384: a larger image is scaled down to this side */
    uint32_t mipmaps;     /* true, false */
    uint32_t color_space; /* "auto" (by use), "srgb", "linear" */
    uint32_t filter;      /* "linear", "nearest": where no model's sampler says */
    float alpha_cutoff;   /* 0..1: what a cut-out's alpha is tested against; 0 leaves it to the model or the content */

    /* Sounds */
    uint32_t mono; /* true, false */

    /* Fonts */
    uint32_t font_size;   /* 8..256: pixels to the em in the atlas */
    uint32_t range_count; /* `ranges` is [[first, last], ...]; none means the cooker's default set */
    NcCodeRange ranges[NC_IMPORT_MAX_RANGES];
} NcImportSettings;

#define NC_IMPORT_SETTINGS_DEFAULT \
    ((NcImportSettings){.scale = 1, .lods = 4, .hull_vertices = 64, .max_size = 16384, .mipmaps = 1, .font_size = 48})
