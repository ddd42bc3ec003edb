#include "pack/pack.h"

typedef struct {
    NcAssetName name;
    NcPackRecord record; /* lacks its name and the place of its needs */
    const NcAssetName *needs;
} Pending;

struct NcPackWriter {
    NcOutputFile file;
    NcBuffer *memory; /* takes the place of the file */
    uint64_t size;
    NcArena arena;
    NC_ARRAY(Pending) entries;
    NcIntMap blobs; /* from the low half of a hash to the first entry that stored it */
};

/* The table's three parts, under construction. */
typedef struct {
    NcBuffer records, needs, pool;
    NcMap texts; /* offsets in the pool */
} Table;

static void emit(NcPackWriter *writer, NcBytes bytes) {
    if (writer->memory)
        nc_buffer_append(writer->memory, bytes.data, bytes.size);
    else if (bytes.size > 0)
        nc_os_output_write(&writer->file, bytes);
    writer->size += bytes.size;
}

static void emit_zeros(NcPackWriter *writer, size_t count) {
    static const uint8_t zeros[sizeof(NcPackHeader)];
    emit(writer, (NcBytes){zeros, count});
}

static void align(NcPackWriter *writer, size_t alignment) {
    emit_zeros(writer, nc_align_up(writer->size, alignment) - writer->size);
}

NcPackWriter *nc_pack_writer_open(NcStr path, NcDiag *diag) {
    NcOutputFile file;
    return nc_os_output_open(&file, path, diag) ? nc_pack_writer_open_output(&file) : NULL;
}

NcPackWriter *nc_pack_writer_open_output(NcOutputFile *file) {
    NcPackWriter *writer = nc_alloc_zero(1, sizeof *writer);
    writer->file = *file;
    *file = (NcOutputFile){0};
    emit_zeros(writer, sizeof(NcPackHeader));
    return writer;
}

NcPackWriter *nc_pack_writer_open_buffer(NcBuffer *out) {
    NC_ASSERT(out->size == 0);
    NcPackWriter *writer = nc_alloc_zero(1, sizeof *writer);
    writer->memory = out;
    emit_zeros(writer, sizeof(NcPackHeader));
    return writer;
}

/* Returns the blob's offset. */
static uint64_t store_blob(NcPackWriter *writer, NcStoredBlob blob) {
    if (blob.stored.size == 0)
        return sizeof(NcPackHeader);
    size_t twin = nc_int_map_get(&writer->blobs, blob.hash.low);
    if (twin != NC_NOT_FOUND) {
        const NcPackRecord *record = &writer->entries.items[twin].record;
        if (nc_hash128_equal(record->hash, blob.hash) && record->codec == blob.codec)
            return record->offset;
    }
    nc_int_map_put(&writer->blobs, blob.hash.low, writer->entries.count);
    if (blob.codec == NC_CODEC_RAW)
        align(writer, NC_PACK_ALIGNMENT);
    uint64_t offset = writer->size;
    emit(writer, blob.stored);
    return offset;
}

void nc_pack_writer_add(NcPackWriter *writer, const NcPackItem *item) {
    NcAssetName *needs = NC_NEW_ARRAY(&writer->arena, NcAssetName, item->need_count);
    for (size_t i = 0; i < item->need_count; i++)
        needs[i] = (NcAssetName){nc_str_copy(&writer->arena, item->needs[i].name), item->needs[i].kind};
    NcPackRecord record = {
        .kind = (uint16_t)item->kind,
        .codec = (uint8_t)item->blob.codec,
        .flags = (uint8_t)item->flags,
        .need_count = (uint32_t)item->need_count,
        .offset = store_blob(writer, item->blob),
        .stored_size = item->blob.stored.size,
        .size = item->blob.size,
        .hash = item->blob.stored.size ? item->blob.hash : nc_hash128("", 0),
    };
    NC_ARRAY_PUSH(&writer->entries, (Pending){{nc_str_copy(&writer->arena, item->name), item->kind}, record, needs});
}

static NcPackSpan pool_text(Table *table, NcStr text) {
    if (text.size == 0)
        return (NcPackSpan){0};
    size_t offset = nc_map_add(&table->texts, text, table->pool.size);
    if (offset == table->pool.size)
        nc_buffer_put_str(&table->pool, text);
    return (NcPackSpan){(uint32_t)offset, (uint32_t)text.size};
}

static void table_add(Table *table, NcPackHeader *header, const Pending *entry) {
    NcPackRecord record = entry->record;
    record.name = pool_text(table, entry->name.name);
    record.first_need = header->need_count;
    nc_buffer_append(&table->records, &record, sizeof record);
    for (size_t i = 0; i < record.need_count; i++) {
        NcPackNeed need = {pool_text(table, entry->needs[i].name), entry->needs[i].kind};
        nc_buffer_append(&table->needs, &need, sizeof need);
    }
    header->entry_count++;
    header->need_count += record.need_count;
    if (record.codec == NC_CODEC_ZSTD)
        header->required_features |= NC_PACK_FEATURE_ZSTD;
}

/* Returns the whole table, and fills the header's part in it. */
static NcBuffer make_table(NcPackWriter *writer, const NcPackInfo *info, NcPackHeader *header) {
    Table table = {0};
    header->schema = pool_text(&table, nc_str_from_bytes(info->schema)); /* first, and so aligned */
    header->project = pool_text(&table, info->project);
    header->start_scene = pool_text(&table, info->start_scene);

    NC_ARRAY_SORT(&writer->entries, nc_asset_name_compare_items);
    for (size_t i = 0; i < writer->entries.count; i++) {
        NC_ASSERT(i == 0 || nc_asset_name_compare_items(&writer->entries.items[i - 1], &writer->entries.items[i]) < 0);
        table_add(&table, header, &writer->entries.items[i]);
    }

    NcBuffer whole = table.records;
    nc_buffer_append(&whole, table.needs.data, table.needs.size);
    nc_buffer_align(&whole, 16);
    nc_buffer_append(&whole, table.pool.data, table.pool.size);
    nc_buffer_free(&table.needs);
    nc_buffer_free(&table.pool);
    nc_map_free(&table.texts);
    return whole;
}

uint64_t nc_pack_writer_measure(NcPackWriter *writer, const NcPackInfo *info) {
    NcBuffer table = make_table(writer, info, &(NcPackHeader){0});
    uint64_t size = nc_align_up(writer->size, 16) + table.size;
    nc_buffer_free(&table);
    nc_int_map_free(&writer->blobs); /* sorting has moved the entries */
    return size;
}

static void free_writer(NcPackWriter *writer) {
    NC_ARRAY_FREE(&writer->entries);
    nc_int_map_free(&writer->blobs);
    nc_arena_free(&writer->arena);
    free(writer);
}

bool nc_pack_writer_finish(NcPackWriter *writer, const NcPackInfo *info, NcDiag *diag) {
    NcPackHeader header = {.version = NC_PACK_VERSION};
    memcpy(header.magic, NC_PACK_MAGIC, sizeof header.magic);
    NcBuffer table = make_table(writer, info, &header);
    if (table.size > UINT32_MAX) {
        nc_buffer_free(&table);
        nc_pack_writer_discard(writer);
        return NC_FAIL(diag, NC_CODE_LIMIT, NC_STR(""), "the pack's table of contents would be over 4 GiB");
    }

    align(writer, 16);
    header.table_offset = writer->size;
    emit(writer, nc_buffer_bytes(&table));
    header.file_size = writer->size;
    header.table_checksum = nc_hash64(table.data, table.size);
    if (info->is_patch) {
        header.required_features |= NC_PACK_FEATURE_PATCH;
        header.hash = info->hash;
        header.base_hash = info->base_hash;
    } else {
        /* The table holds every blob's hash, so it and the header so far stand for the whole file. */
        nc_buffer_append(&table, &header, sizeof header);
        header.hash = nc_hash128(table.data, table.size);
    }
    header.header_checksum = nc_hash64(&header, offsetof(NcPackHeader, header_checksum));
    nc_buffer_free(&table);

    bool written = true;
    if (writer->memory) {
        memcpy(writer->memory->data, &header, sizeof header);
    } else {
        nc_os_output_write_at(&writer->file, 0, (NcBytes){(const uint8_t *)&header, sizeof header});
        written = nc_os_output_commit(&writer->file, diag);
    }
    free_writer(writer);
    return written;
}

void nc_pack_writer_discard(NcPackWriter *writer) {
    if (!writer->memory)
        nc_os_output_discard(&writer->file);
    free_writer(writer);
}
