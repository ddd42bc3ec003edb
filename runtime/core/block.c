#include "core/block.h"

#include "base/os_memory.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, SMALLEST_MAPPED = 256 << 10 };

void *nc_block_alloc(size_t size) {
    bool mapped = size >= SMALLEST_MAPPED;
    void *block = mapped ? nc_os_reserve(size) : aligned_alloc(ALIGNMENT, nc_align_up(size + 1, ALIGNMENT));
    if (!block)
        nc_out_of_memory();
    if (mapped)
        nc_os_prefer_huge_pages(block, size);
    else
        memset(block, 0, size);
    return block;
}

void nc_block_free(void *block, size_t size) {
    if (size >= SMALLEST_MAPPED)
        nc_os_release(block, size);
    else
        free(block);
}

void *nc_block_grow(void *block, size_t size, size_t used, size_t new_size) {
    void *grown = nc_block_alloc(new_size);
    nc_copy(grown, block, used);
    nc_block_free(block, size);
    return grown;
}
