#include "pack/pack.h"

#include <zstd.h>

/* A zstd block of four bytes can stand for 128 KiB, and no frame does better: a larger claim is damage. */
#define MAX_EXPANSION 32768u

NcStoredBlob nc_pack_encode(NcArena *arena, NcBytes blob, int zstd_level) {
    NcStoredBlob result = {.stored = blob, .size = blob.size};
    if (zstd_level != 0 && blob.size > 0) {
        /* Compression has to save a fiftieth to be worth losing use in place; with less room, zstd gives up. */
        size_t room = blob.size - blob.size / 50;
        uint8_t *packed = nc_arena_alloc_raw(arena, room, 16);
        size_t size = ZSTD_compress(packed, room, blob.data, blob.size, zstd_level);
        if (!ZSTD_isError(size)) {
            result.stored = (NcBytes){packed, size};
            result.codec = NC_CODEC_ZSTD;
        }
    }
    result.hash = nc_hash128(result.stored.data, result.stored.size);
    return result;
}

bool nc_pack_decode(NcArena *arena, NcStoredBlob stored, NcBytes *blob) {
    if (stored.codec == NC_CODEC_RAW) {
        *blob = stored.stored;
        return stored.size == stored.stored.size;
    }
    if (stored.size / MAX_EXPANSION > stored.stored.size ||
        ZSTD_getFrameContentSize(stored.stored.data, stored.stored.size) != stored.size)
        return false;
    uint8_t *decoded = nc_arena_alloc_raw(arena, stored.size, NC_PACK_ALIGNMENT);
    *blob = (NcBytes){decoded, stored.size};
    return ZSTD_decompress(decoded, stored.size, stored.stored.data, stored.stored.size) == stored.size;
}
