/* The container, and each entry as ncbuild examines it. Checksums are made right first. */
#include "fuzz.h"

#include "ncbuild/entry.h"

/* A compressed blob may rightly claim thousands of times its size. */
enum { LARGEST_DECODED = 16 << 20 };

static void mend_checksums(uint8_t *file, size_t size) {
    NcPackHeader header;
    memcpy(&header, file, sizeof header);
    header.file_size = size;
    if (header.table_offset >= sizeof header && header.table_offset <= size) {
        uint8_t *table = file + header.table_offset;
        for (size_t i = 0; i < NC_MIN(header.entry_count, (size - header.table_offset) / sizeof(NcPackRecord)); i++) {
            NcPackRecord record;
            memcpy(&record, table + i * sizeof record, sizeof record);
            if (nc_range_fits(record.offset, record.stored_size, 1, size))
                record.hash = nc_hash128(file + record.offset, record.stored_size);
            memcpy(table + i * sizeof record, &record, sizeof record);
        }
        header.table_checksum = nc_hash64(table, size - header.table_offset);
    }
    header.header_checksum = nc_hash64(&header, offsetof(NcPackHeader, header_checksum));
    memcpy(file, &header, sizeof header);
}

static void examine(const NcPack *pack, NcArena *arena, NcDiag *diag) {
    NcEntryUsers users = nc_entry_users(pack, arena);
    for (size_t i = 0; i < pack->entry_count; i++) {
        NcPackEntry entry = nc_pack_entry(pack, i);
        NC_ASSERT(nc_pack_find(pack, entry.name, entry.kind) == i && users.first[i] <= users.first[i + 1]);
        NC_ASSERT(nc_str_starts_with(entry.name, nc_entry_shown_name(pack, i)));
        if (entry.blob.size <= LARGEST_DECODED && nc_entry_verify(pack, i, diag))
            nc_entry_summary(pack, i, arena, diag);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    NcArena arena = {0};
    NcDiag diag = {0};
    uint8_t *file = nc_arena_alloc_raw(&arena, size, NC_PACK_ALIGNMENT);
    nc_copy(file, data, size);
    if (size >= sizeof(NcPackHeader))
        mend_checksums(file, size);
    NcPack pack;
    if (nc_pack_open_bytes(&pack, NC_STR("fuzz"), (NcBytes){file, size}, &diag)) {
        examine(&pack, &arena, &diag);
        size_t failures = diag.failure_count;
        NC_ASSERT(nc_pack_check_padding(&pack, &diag) || diag.failure_count > failures);
    }
    nc_pack_close(&pack);
    nc_diag_free(&diag);
    nc_arena_free(&arena);
    return 0;
}
