/* The reader of a font's GPOS table. */
#include "fuzz.h"

#include "import/font/bake.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint16_t IDS[] = {0, 1, 7, 9, 36, 57, 65535};
    uint8_t head[20] = {[19] = 100}; /* with the units in an em */
    NcKerningPairs pairs = {0};
    nc_kerning_gather(&pairs, &(stbtt_fontinfo){.data = head}, (NcBytes){data, size}, IDS, NC_COUNT_OF(IDS));
    for (size_t i = 0; i < pairs.count; i++)
        NC_ASSERT(pairs.items[i].first > 0 && pairs.items[i].second < NC_COUNT_OF(IDS));
    NC_ARRAY_FREE(&pairs);
    return 0;
}
