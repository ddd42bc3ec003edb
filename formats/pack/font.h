/* A cooked font: glyphs baked to a distance-field atlas, with metrics and kerning. Lengths are in ems, so that
   multiplying by the text's size gives pixels, and Y grows downward from the baseline. */
#pragma once

#include "pack/texture.h"

#define NC_FONT_VERSION 1u
#define NC_FONT_MAX_GLYPHS 65535u

typedef struct {
    uint32_t code_point;
    float advance;
    float left, top;              /* from the pen to the corner of the atlas rectangle */
    uint16_t x, y, width, height; /* texels, margin included; empty for a space */
} NcGlyph;

typedef struct {
    uint16_t first, second; /* glyph indices */
    float advance;          /* added between them */
} NcKerningPair;

/* The blob is this header, the glyphs, the pairs, and at a multiple of 16 bytes the atlas. Glyphs are in rising order
   of code point; glyph 0, with code point 0, stands for any that is missing. Pairs are in order of (first, second). */
typedef struct {
    uint32_t version, glyph_count, pair_count;
    float texels_per_em;
    float spread;                    /* texels from an outline to where the field reaches 0 or 1 */
    float ascent, descent, line_gap; /* none is negative; their sum is the distance between lines */
    uint32_t reserved[4];
} NcFontHeader;

_Static_assert(sizeof(NcGlyph) == 24 && sizeof(NcKerningPair) == 8 && sizeof(NcFontHeader) == 48, "stored layout");

/* Borrowed from its blob. */
typedef struct {
    NcFontHeader header;
    const NcGlyph *glyphs;
    const NcKerningPair *pairs;
    NcTextureView atlas; /* R8, one level: 0.5 on an outline, and more inside */
} NcFontView;

/* Checks all of `blob`, which is aligned to 16 and may be damaged. On failure adds a message about the entry `name`. */
NC_MUST_USE bool nc_font_open(NcFontView *view, NcBytes blob, NcStr name, NcDiag *diag);

/* `atlas` is a texture blob. `out` is empty. */
void nc_font_write(NcBuffer *out, const NcFontHeader *header, const NcGlyph *glyphs, const NcKerningPair *pairs,
                   NcBytes atlas);

/* The index of a character's glyph: 0 where the font lacks it. */
uint32_t nc_font_find(const NcFontView *font, uint32_t code_point);

float nc_font_kerning(const NcFontView *font, uint32_t first, uint32_t second);
