#include "pack/font.h"

#include "pack/blob.h"

/* No length of a real font comes near this many ems, and sums of them stay finite. It also refuses NaN. */
static bool is_length(float ems) {
    return ems >= -1024 && ems <= 1024;
}

static uint32_t pair_key(uint32_t first, uint32_t second) {
    return first << 16 | second;
}

static bool header_is_valid(const NcFontHeader *header) {
    return header->glyph_count >= 1 && header->glyph_count <= NC_FONT_MAX_GLYPHS && header->texels_per_em >= 1 &&
           is_length(header->texels_per_em) && header->spread >= 1 && is_length(header->spread) &&
           header->ascent >= 0 && header->descent >= 0 && header->line_gap >= 0 &&
           is_length(header->ascent + header->descent + header->line_gap);
}

static bool glyphs_are_valid(const NcFontView *font) {
    const NcTextureHeader *atlas = &font->atlas.header;
    for (uint32_t i = 0; i < font->header.glyph_count; i++) {
        const NcGlyph *glyph = &font->glyphs[i];
        bool in_order = i == 0 ? glyph->code_point == 0 : glyph->code_point > font->glyphs[i - 1].code_point;
        if (!in_order || !is_length(glyph->advance) || !is_length(glyph->left) || !is_length(glyph->top) ||
            !nc_range_fits(glyph->x, glyph->width, 1, atlas->width) ||
            !nc_range_fits(glyph->y, glyph->height, 1, atlas->height))
            return false;
    }
    return true;
}

static bool pairs_are_valid(const NcFontView *font) {
    for (uint32_t i = 0; i < font->header.pair_count; i++) {
        const NcKerningPair *pair = &font->pairs[i];
        if (NC_MAX(pair->first, pair->second) >= font->header.glyph_count || !is_length(pair->advance) ||
            (i > 0 && pair_key(pair->first, pair->second) <= pair_key(pair[-1].first, pair[-1].second)))
            return false;
    }
    return true;
}

bool nc_font_open(NcFontView *view, NcBytes blob, NcStr name, NcDiag *diag) {
    NcFontHeader *header = &view->header;
    if (!nc_blob_read_header(header, sizeof *header, NC_FONT_VERSION, blob, name, diag))
        return false;
    size_t pairs_offset = sizeof *header + header->glyph_count * sizeof(NcGlyph);
    size_t atlas_offset = nc_align_up(pairs_offset + header->pair_count * sizeof(NcKerningPair), 16);
    if (!header_is_valid(header) || atlas_offset > blob.size)
        return NC_FAIL(diag, NC_CODE_BAD_PACK, name, "the font is damaged: its header is not valid");

    view->glyphs = (const NcGlyph *)(blob.data + sizeof *header);
    view->pairs = (const NcKerningPair *)(blob.data + pairs_offset);
    if (!nc_texture_open(&view->atlas, (NcBytes){blob.data + atlas_offset, blob.size - atlas_offset}, name, diag))
        return false;
    if (view->atlas.header.format != NC_PIXELS_R8 || !glyphs_are_valid(view) || !pairs_are_valid(view))
        return NC_FAIL(diag, NC_CODE_BAD_PACK, name, "the font is damaged: its glyphs are not valid");
    return true;
}

void nc_font_write(NcBuffer *out, const NcFontHeader *header, const NcGlyph *glyphs, const NcKerningPair *pairs,
                   NcBytes atlas) {
    NC_ASSERT(out->size == 0 && header_is_valid(header));
    nc_buffer_append(out, header, sizeof *header);
    nc_buffer_append(out, glyphs, header->glyph_count * sizeof *glyphs);
    nc_buffer_append(out, pairs, header->pair_count * sizeof *pairs);
    nc_buffer_align(out, 16);
    nc_buffer_append(out, atlas.data, atlas.size);
}

uint32_t nc_font_find(const NcFontView *font, uint32_t code_point) {
    /* Printable ASCII usually comes first, and whole. */
    uint32_t guess = code_point - (' ' - 1);
    if (guess < font->header.glyph_count && font->glyphs[guess].code_point == code_point)
        return guess;

    uint32_t low = 0;
    for (uint32_t count = font->header.glyph_count; count > 1; count -= count / 2)
        if (font->glyphs[low + count / 2].code_point <= code_point)
            low += count / 2;
    return font->glyphs[low].code_point == code_point ? low : 0;
}

float nc_font_kerning(const NcFontView *font, uint32_t first, uint32_t second) {
    if (font->header.pair_count == 0)
        return 0;
    const NcKerningPair *low = font->pairs;
    for (uint32_t count = font->header.pair_count; count > 1; count -= count / 2) {
        const NcKerningPair *middle = low + count / 2;
        if (pair_key(middle->first, middle->second) <= pair_key(first, second))
            low = middle;
    }
    return low->first == first && low->second == second ? low->advance : 0;
}
