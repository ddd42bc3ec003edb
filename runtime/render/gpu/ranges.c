#include "render/gpu/ranges.h"

#include <string.h>

static uint64_t end_of(NcRange range) {
    return range.offset + range.size;
}

static void insert_at(NcFreeRanges *ranges, size_t index, NcRange range) {
    NC_ARRAY_RESERVE(ranges, ranges->count + 1);
    memmove(ranges->items + index + 1, ranges->items + index, (ranges->count - index) * sizeof range);
    ranges->items[index] = range;
    ranges->count++;
}

static void remove_at(NcFreeRanges *ranges, size_t index) {
    ranges->count--;
    memmove(ranges->items + index, ranges->items + index + 1, (ranges->count - index) * sizeof(NcRange));
}

bool nc_ranges_take(NcFreeRanges *ranges, uint64_t size, uint64_t alignment, NcRange *taken) {
    for (size_t i = 0; i < ranges->count; i++) {
        NcRange found = ranges->items[i];
        uint64_t start = nc_align_up(found.offset, alignment);
        if (!nc_range_fits(start, size, 1, end_of(found)))
            continue;

        *taken = (NcRange){start, size};
        if (end_of(*taken) < end_of(found))
            ranges->items[i] = (NcRange){end_of(*taken), end_of(found) - end_of(*taken)};
        else
            remove_at(ranges, i);
        if (start > found.offset)
            insert_at(ranges, i, (NcRange){found.offset, start - found.offset});
        return true;
    }
    return false;
}

void nc_ranges_give(NcFreeRanges *ranges, NcRange range) {
    size_t next = 0;
    while (next < ranges->count && ranges->items[next].offset < range.offset)
        next++;

    if (next < ranges->count && ranges->items[next].offset == end_of(range)) {
        range.size += ranges->items[next].size;
        remove_at(ranges, next);
    }
    if (next > 0 && end_of(ranges->items[next - 1]) == range.offset)
        ranges->items[next - 1].size += range.size;
    else
        insert_at(ranges, next, range);
}
