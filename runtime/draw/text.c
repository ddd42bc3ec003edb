/* Text: breaking it into lines, measuring and drawing. Lengths are in ems until a glyph becomes a quad. */
#include "draw/canvas.h"

#include "base/utf8.h"

#include <math.h>

#define NO_GLYPH UINT32_MAX
#define TAB_SPACES 4
#define NO_BREAK_SPACE 0xA0u
#define ZERO_WIDTH_SPACE 0x200Bu

/* Controls, the soft hyphen, joiners and direction marks, variation selectors and the byte-order mark. */
static bool is_invisible(uint32_t c) {
    return c < ' ' || (c >= 0x7F && c < 0xA0) || c == 0xAD || (c >= ZERO_WIDTH_SPACE && c <= 0x200F) ||
           (c >= 0xFE00 && c <= 0xFE0F) || c == 0xFEFF;
}

static bool is_space(uint32_t c) {
    return c == ' ' || c == '\t' || c == ZERO_WIDTH_SPACE || c == 0x3000;
}

/* Kana and ideographs, which are written without spaces, and may start a line. */
static bool is_ideograph(uint32_t c) {
    return (c >= 0x3041 && c <= 0x9FFF) || (c >= 0xF900 && c <= 0xFAFF) || (c >= 0x20000 && c <= 0x3FFFF);
}

/* Moves along one line. */
typedef struct {
    const NcFontView *font;
    float x, start; /* the end and the start of the last glyph */
    uint32_t glyph; /* the last, or NO_GLYPH */
} Pen;

/* Returns whether the character has a glyph, which is then the pen's. */
static bool pen_advance(Pen *pen, uint32_t c) {
    const NcFontView *font = pen->font;
    if (c == '\t') {
        float stop = fmaxf(font->glyphs[nc_font_find(font, ' ')].advance * TAB_SPACES, 0.5f);
        pen->x = (floorf(pen->x / stop + 0.01f) + 1) * stop;
        pen->glyph = NO_GLYPH;
    }
    if (is_invisible(c))
        return false;
    uint32_t glyph = nc_font_find(font, c);
    if (glyph == 0 && (c == NO_BREAK_SPACE || is_space(c)))
        glyph = nc_font_find(font, ' ');
    pen->start = pen->x + (pen->glyph == NO_GLYPH ? 0 : nc_font_kerning(font, pen->glyph, glyph));
    pen->x = pen->start + font->glyphs[glyph].advance;
    pen->glyph = glyph;
    return true;
}

typedef struct {
    NcStr text;
    float width;
    size_t next; /* where the following line starts; past the text's end after the last */
} Line;

/* The line that starts at `start`. It ends at the last place that allows a break before `limit`; a word too long for
   any line is cut. The spaces at a break belong to neither line. */
static Line take_line(const NcFontView *font, NcStr text, size_t start, float limit) {
    Pen pen = {.font = font, .glyph = NO_GLYPH};
    Line inked = {0}, fitting = {0}; /* up to the last character that is no space; and up to the last break */
    uint32_t previous = 0;
    for (size_t offset = start; offset < text.size;) {
        size_t at = offset;
        uint32_t c = nc_utf8_next(text, &offset);
        if (c == '\n')
            return (Line){nc_str_slice(text, start, at), pen.x <= limit ? pen.x : inked.width, offset};
        bool is_drawn = pen_advance(&pen, c);
        if (is_drawn && !is_space(c)) {
            bool after_dash = previous == '-' && inked.text.size > 1 && text.data[at - 2] != ' ';
            if (inked.text.size && (is_space(previous) || after_dash || is_ideograph(c)))
                fitting = (Line){inked.text, inked.width, at};
            if (inked.text.size && pen.x > limit && pen.x > pen.start)
                return fitting.text.size ? fitting : (Line){inked.text, inked.width, at};
            inked = (Line){nc_str_slice(text, start, offset), pen.x, 0};
        }
        previous = is_drawn || is_space(c) ? c : previous;
    }
    return (Line){nc_str_from(text, start), pen.x <= limit ? pen.x : inked.width, text.size + 1};
}

typedef struct {
    const NcFontView *font;
    NcAsset font_asset;
    NcStr text;
    float size;        /* of an em */
    float limit, step; /* a line's greatest width, and the distance to the next */
    NcVec2 box;
} Block;

static bool lay_out(NcDraw *draw, const char *text, float wrap_width, Block *block) {
    const NcDrawStyle *style = &draw->state.style;
    *block = (Block){.text = nc_str(text), .size = style->text_size};
    if (!(isnormal(block->size) && block->size > 0 && isfinite(style->line_spacing)))
        return false;
    block->font = nc_draw_font(draw, &block->font_asset);
    if (!block->font)
        return false;

    /* The slack lets text that is wrapped to its own measured width keep its lines. */
    const NcFontHeader *metrics = &block->font->header;
    block->limit = wrap_width > 0 ? wrap_width / block->size * (1 + 1e-6f) : INFINITY;
    block->step = (metrics->ascent + metrics->descent + metrics->line_gap) * fmaxf(style->line_spacing, 0);
    size_t count = 0;
    for (Line line = {0}; line.next <= block->text.size; count++) {
        line = take_line(block->font, block->text, line.next, block->limit);
        block->box.x = fmaxf(block->box.x, line.width);
    }
    block->box.y = metrics->ascent + metrics->descent + block->step * (float)(count - 1);
    return true;
}

NcVec2 nc_draw_measure_text(NcDraw *draw, const char *text, float wrap_width) {
    Block block;
    return lay_out(draw, text, wrap_width, &block) ? (NcVec2){block.box.x * block.size, block.box.y * block.size}
                                                   : (NcVec2){0};
}

/* Level text is sharper with its baseline between two rows of pixels. */
static float snap_baseline(const NcAffine *transform, float y) {
    if (!nc_affine_is_upright(transform))
        return y;
    float pixel = transform->origin.y + transform->y.y * y;
    return y + (roundf(pixel) - pixel) / transform->y.y;
}

static void draw_line(NcDraw *draw, const Block *block, NcStr text, NcVec2 origin, float z) {
    const NcFontView *font = block->font;
    float texel = block->size / font->header.texels_per_em;
    NcVec2 atlas = {(float)font->atlas.header.width, (float)font->atlas.header.height};
    NcQuad quad = {.mode = NC_DRAW_MODE_GLYPH,
                   .image = block->font_asset,
                   .color = draw->state.style.text_color,
                   .field_range = 2 * font->header.spread * texel,
                   .z = z};
    Pen pen = {.font = font, .glyph = NO_GLYPH};
    for (size_t offset = 0; offset < text.size;) {
        if (!pen_advance(&pen, nc_utf8_next(text, &offset)))
            continue;
        const NcGlyph *glyph = &font->glyphs[pen.glyph];
        NcRect texels = {glyph->x, glyph->y, glyph->width, glyph->height};
        quad.rect = (NcRect){origin.x + (pen.start + glyph->left) * block->size, origin.y + glyph->top * block->size,
                             texels.width * texel, texels.height * texel};
        quad.uv = (NcRect){texels.x / atlas.x, texels.y / atlas.y, texels.width / atlas.x, texels.height / atlas.y};
        nc_draw_quad(draw, &quad);
    }
}

void nc_draw_text(NcDraw *draw, const char *text, NcVec2 position, float wrap_width, float z) {
    Block block;
    if (!lay_out(draw, text, wrap_width, &block))
        return;
    const NcDrawStyle *style = &draw->state.style;
    float across = nc_align_fraction(style->text_align) * block.size;
    float top = position.y - block.box.y * nc_align_fraction(style->text_valign) * block.size;
    NcRect box = {position.x - block.box.x * across, top, block.box.x * block.size, block.box.y * block.size};
    nc_draw_quad(draw, &(NcQuad){.rect = box, .color = style->background_color, .z = z});

    size_t index = 0;
    for (Line line = {0}; line.next <= block.text.size; index++) {
        line = take_line(block.font, block.text, line.next, block.limit);
        float baseline = top + (block.font->header.ascent + block.step * (float)index) * block.size;
        draw_line(draw, &block, line.text,
                  (NcVec2){position.x - line.width * across, snap_baseline(&draw->state.transform, baseline)}, z);
    }
}
