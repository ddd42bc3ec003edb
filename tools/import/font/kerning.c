/* Pair kerning from OpenType's GPOS table. stb_truetype skips extension lookups, where most recent fonts keep theirs,
   and reads lookups of every feature; it serves only for the older `kern` table. */
#include "import/font/bake.h"

#define LOOKUP_PAIR 2u
#define LOOKUP_EXTENSION 9u
#define VALUE_X_ADVANCE 4u
#define TAG_KERN 0x6B65726Eu

/* More than any real font has. It bounds the work that a damaged one can ask for. */
#define MAX_SUBTABLES 1024u

typedef NC_ARRAY(NcBytes) Subtables;

/* From `offset` to the end of `table`. */
static NcBytes table_at(NcBytes table, size_t offset) {
    return offset > 0 && offset < table.size ? (NcBytes){table.data + offset, table.size - offset} : (NcBytes){0};
}

/* The table that the 16-bit offset at `place` points to. */
static NcBytes follow(NcBytes table, size_t place) {
    return table_at(table, nc_sfnt_u16(table, place));
}

static void add_lookup(Subtables *subtables, NcBytes lookup) {
    for (size_t i = 0; i < nc_sfnt_u16(lookup, 4) && subtables->count < MAX_SUBTABLES; i++) {
        uint32_t type = nc_sfnt_u16(lookup, 0);
        NcBytes subtable = follow(lookup, 6 + i * 2);
        if (type == LOOKUP_EXTENSION) {
            type = nc_sfnt_u16(subtable, 2);
            subtable = table_at(subtable, nc_sfnt_u32(subtable, 4));
        }
        if (type == LOOKUP_PAIR)
            NC_ARRAY_PUSH(subtables, subtable);
    }
}

/* Those of the `kern` features of every script, each once, in the font's order. */
static Subtables find_subtables(NcBytes gpos) {
    NcBytes features = follow(gpos, 6), lookups = follow(gpos, 8);
    size_t lookup_count = nc_sfnt_u16(lookups, 0);
    bool *wanted = nc_alloc_zero(lookup_count + 1, sizeof *wanted);
    for (size_t i = 0; i < nc_sfnt_u16(features, 0); i++) {
        NcBytes feature = nc_sfnt_u32(features, 2 + i * 6) == TAG_KERN ? follow(features, 6 + i * 6) : (NcBytes){0};
        for (size_t j = 0; j < nc_sfnt_u16(feature, 2); j++)
            wanted[NC_MIN(nc_sfnt_u16(feature, 4 + j * 2), lookup_count)] = true;
    }
    Subtables subtables = {0};
    for (size_t i = 0; i < lookup_count; i++)
        if (wanted[i])
            add_lookup(&subtables, follow(lookups, 2 + i * 2));
    free(wanted);
    return subtables;
}

/* Among the records of `size` bytes that follow the count at `place`, and begin with a glyph id, the offset of the last
   that is not past `glyph`; 0 for none. */
static size_t search(NcBytes table, size_t place, size_t size, uint32_t glyph) {
    size_t low = 0, high = nc_sfnt_u16(table, place);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (nc_sfnt_u16(table, place + 2 + middle * size) <= glyph)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? place + 2 + (low - 1) * size : 0;
}

static size_t coverage_index(NcBytes coverage, uint32_t glyph) {
    bool is_list = nc_sfnt_u16(coverage, 0) == 1;
    size_t record = search(coverage, 2, is_list ? 2 : 6, glyph);
    if (!record || glyph > nc_sfnt_u16(coverage, is_list ? record : record + 2))
        return NC_NOT_FOUND;
    return is_list ? (record - 4) / 2 : nc_sfnt_u16(coverage, record + 4) + glyph - nc_sfnt_u16(coverage, record);
}

static size_t glyph_class(NcBytes classes, uint32_t glyph) {
    if (nc_sfnt_u16(classes, 0) == 1) {
        size_t index = glyph - nc_sfnt_u16(classes, 2);
        return index < nc_sfnt_u16(classes, 4) ? nc_sfnt_u16(classes, 6 + index * 2) : 0;
    }
    size_t record = search(classes, 2, 6, glyph);
    return record && glyph <= nc_sfnt_u16(classes, record + 2) ? nc_sfnt_u16(classes, record + 4) : 0;
}

/* What one subtable says of the pairs that start with one glyph. */
typedef struct {
    NcBytes records; /* listed second glyphs, or a row of the class matrix */
    NcBytes classes; /* of second glyphs, for a matrix */
    size_t record_size, advance_offset;
    bool is_matrix;
} Row;

static bool find_row(NcBytes subtable, uint32_t first, Row *row) {
    size_t index = coverage_index(follow(subtable, 2), first);
    uint32_t first_values = nc_sfnt_u16(subtable, 4), second_values = nc_sfnt_u16(subtable, 6);
    if (index == NC_NOT_FOUND || !(first_values & VALUE_X_ADVANCE))
        return false;
    *row = (Row){.record_size = 2 * (size_t)(__builtin_popcount(first_values) + __builtin_popcount(second_values)),
                 .advance_offset = 2 * (size_t)__builtin_popcount(first_values & (VALUE_X_ADVANCE - 1)),
                 .is_matrix = nc_sfnt_u16(subtable, 0) == 2};
    if (row->is_matrix) {
        size_t first_class = glyph_class(follow(subtable, 8), first);
        row->records = table_at(subtable, 16 + first_class * nc_sfnt_u16(subtable, 14) * row->record_size);
        row->classes = follow(subtable, 10);
    } else {
        row->records = follow(subtable, 10 + index * 2);
    }
    return true;
}

/* The first row that speaks of the pair decides. A listed pair may thus cancel its classes' kerning. */
static int row_advance(const Row *rows, size_t count, uint32_t second) {
    for (const Row *row = rows; row < rows + count; row++) {
        if (row->is_matrix) {
            uint32_t advance =
                nc_sfnt_u16(row->records, glyph_class(row->classes, second) * row->record_size + row->advance_offset);
            if (advance)
                return (int16_t)advance;
        } else {
            size_t record = search(row->records, 0, 2 + row->record_size, second);
            if (record && nc_sfnt_u16(row->records, record) == second)
                return (int16_t)nc_sfnt_u16(row->records, record + 2 + row->advance_offset);
        }
    }
    return 0;
}

void nc_kerning_gather(NcKerningPairs *pairs, const stbtt_fontinfo *font, NcBytes gpos, const uint16_t *ids,
                       size_t count) {
    Subtables subtables = find_subtables(gpos);
    stbtt_fontinfo without_gpos = *font;
    without_gpos.gpos = 0;
    bool use_kern_table = subtables.count == 0 && font->kern;
    float em = stbtt_ScaleForMappingEmToPixels(font, 1);

    Row *rows = nc_alloc(subtables.count + 1, sizeof *rows);
    for (size_t first = 0; first < count; first++) {
        size_t row_count = 0;
        for (size_t i = 0; i < subtables.count; i++)
            row_count += find_row(subtables.items[i], ids[first], &rows[row_count]);
        for (size_t second = 0; second < count && ids[first] && (row_count || use_kern_table); second++) {
            int advance = use_kern_table ? stbtt_GetGlyphKernAdvance(&without_gpos, ids[first], ids[second])
                                         : row_advance(rows, row_count, ids[second]);
            if (advance && ids[second])
                NC_ARRAY_PUSH(pairs,
                              (NcKerningPair){(uint16_t)first, (uint16_t)second, NC_CLAMP((float)advance * em, -4, 4)});
        }
    }
    free(rows);
    NC_ARRAY_FREE(&subtables);
}
