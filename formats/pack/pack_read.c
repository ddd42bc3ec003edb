#include "pack/pack.h"

#define KNOWN_FEATURES (NC_PACK_FEATURE_ZSTD | NC_PACK_FEATURE_PATCH)

static bool damaged(const NcPack *pack, NcDiag *diag, const char *what) {
    return NC_FAIL(diag, NC_CODE_BAD_PACK, pack->path, "the pack is damaged: %s", what);
}

static bool span_fits(const NcPack *pack, NcPackSpan span) {
    return nc_range_fits(span.offset, span.size, 1, pack->pool.size);
}

static NcStr span_text(const NcPack *pack, NcPackSpan span) {
    return (NcStr){(const char *)pack->pool.data + span.offset, span.size};
}

static NcAssetName record_name(const NcPack *pack, size_t index) {
    return (NcAssetName){span_text(pack, pack->records[index].name), (NcAssetKind)pack->records[index].kind};
}

static const NcPackHeader *header_of(const NcPack *pack) {
    return (const NcPackHeader *)(const void *)pack->file.data;
}

static bool check_header(const NcPack *pack, NcDiag *diag) {
    const NcPackHeader *header = header_of(pack);
    size_t magic_size = NC_MIN(pack->file.size, sizeof header->magic);
    if (magic_size == 0)
        return NC_FAIL(diag, NC_CODE_BAD_PACK, pack->path, "the file is empty, so it is not a pack");
    if (memcmp(pack->file.data, NC_PACK_MAGIC, magic_size) != 0)
        return NC_FAIL(diag, NC_CODE_BAD_PACK, pack->path, "the file is not an nckit pack");
    if (pack->file.size < sizeof *header)
        return damaged(pack, diag, "it is cut short");
    if (header->header_checksum != nc_hash64(header, offsetof(NcPackHeader, header_checksum)))
        return damaged(pack, diag, "its header fails its checksum");
    if (header->version != NC_PACK_VERSION || (header->required_features & ~(uint32_t)KNOWN_FEATURES))
        return NC_FAIL(diag, NC_CODE_VERSION, pack->path, "the pack needs a later version of nckit than " NC_VERSION);
    if (header->file_size != pack->file.size)
        return damaged(pack, diag,
                       header->file_size > pack->file.size ? "it is cut short" : "it has bytes past its end");
    return true;
}

static bool locate_table(NcPack *pack, NcDiag *diag) {
    const NcPackHeader *header = header_of(pack);
    uint64_t records_size = (uint64_t)header->entry_count * sizeof(NcPackRecord);
    uint64_t lists_size = records_size + nc_align_up((uint64_t)header->need_count * sizeof(NcPackNeed), 16);
    if (header->table_offset < sizeof *header || header->table_offset % 16 != 0 ||
        !nc_range_fits(header->table_offset, lists_size, 1, pack->file.size))
        return damaged(pack, diag, "its table of contents lies outside it");

    NcBytes table = {pack->file.data + header->table_offset, pack->file.size - header->table_offset};
    if (header->table_checksum != nc_hash64(table.data, table.size))
        return damaged(pack, diag, "its table of contents fails its checksum");
    pack->entry_count = header->entry_count;
    pack->records = (const NcPackRecord *)(const void *)table.data;
    pack->needs = (const NcPackNeed *)(const void *)(table.data + records_size);
    pack->pool = (NcBytes){table.data + lists_size, table.size - lists_size};
    return true;
}

static bool record_is_sound(const NcPack *pack, const NcPackRecord *record) {
    const NcPackHeader *header = header_of(pack);
    if (!span_fits(pack, record->name) || !nc_range_fits(record->first_need, record->need_count, 1, header->need_count))
        return false;
    if (record->offset < sizeof *header || !nc_range_fits(record->offset, record->stored_size, 1, header->table_offset))
        return false;
    if (record->codec == NC_CODEC_RAW)
        return record->size == record->stored_size && record->offset % NC_PACK_ALIGNMENT == 0;
    return record->codec == NC_CODEC_ZSTD;
}

static bool table_is_sound(const NcPack *pack) {
    const NcPackHeader *header = header_of(pack);
    for (size_t i = 0; i < pack->entry_count; i++) {
        if (!record_is_sound(pack, &pack->records[i]))
            return false;
        if (i > 0 && nc_asset_name_compare(record_name(pack, i - 1), record_name(pack, i)) >= 0)
            return false;
    }
    for (size_t i = 0; i < header->need_count; i++) {
        if (!span_fits(pack, pack->needs[i].name) || pack->needs[i].kind > UINT16_MAX)
            return false;
    }
    return span_fits(pack, header->project) && span_fits(pack, header->start_scene) &&
           span_fits(pack, header->schema) && header->schema.offset % 16 == 0;
}

bool nc_pack_open_bytes(NcPack *pack, NcStr path, NcBytes file, NcDiag *diag) {
    *pack = (NcPack){0};
    NcPack opened = {.path = path, .file = file};
    if (!check_header(&opened, diag) || !locate_table(&opened, diag))
        return false;
    if (!table_is_sound(&opened))
        return damaged(&opened, diag, "its table of contents is not well formed");

    const NcPackHeader *header = header_of(&opened);
    opened.info = (NcPackInfo){
        .project = span_text(&opened, header->project),
        .start_scene = span_text(&opened, header->start_scene),
        .schema = nc_str_bytes(span_text(&opened, header->schema)),
        .hash = header->hash,
        .base_hash = header->base_hash,
        .is_patch = (header->required_features & NC_PACK_FEATURE_PATCH) != 0,
    };
    opened.own_path = nc_alloc_zero(path.size + 1, 1);
    nc_copy(opened.own_path, path.data, path.size);
    opened.path.data = opened.own_path;
    *pack = opened;
    return true;
}

bool nc_pack_open(NcPack *pack, NcStr path, NcDiag *diag) {
    *pack = (NcPack){0};
    NcBytes file;
    if (!nc_os_map_file(path, &file, diag))
        return false;
    if (!nc_pack_open_bytes(pack, path, file, diag)) {
        nc_os_unmap_file(file);
        return false;
    }
    pack->mapped = true;
    return true;
}

void nc_pack_close(NcPack *pack) {
    if (pack->mapped)
        nc_os_unmap_file(pack->file);
    free(pack->own_path);
    *pack = (NcPack){0};
}

size_t nc_pack_find(const NcPack *pack, NcStr name, NcAssetKind kind) {
    size_t low = 0;
    size_t high = pack->entry_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = nc_asset_name_compare(record_name(pack, middle), (NcAssetName){name, kind});
        if (order == 0)
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NC_NOT_FOUND;
}

NcPackEntry nc_pack_entry(const NcPack *pack, size_t index) {
    NC_ASSERT(index < pack->entry_count);
    const NcPackRecord *record = &pack->records[index];
    return (NcPackEntry){
        .name = span_text(pack, record->name),
        .kind = (NcAssetKind)record->kind,
        .flags = record->flags,
        .need_count = record->need_count,
        .blob = {{pack->file.data + record->offset, record->stored_size}, record->size, record->hash, record->codec},
    };
}

NcAssetName nc_pack_need(const NcPack *pack, size_t index, size_t need) {
    NC_ASSERT(index < pack->entry_count && need < pack->records[index].need_count);
    const NcPackNeed *stored = &pack->needs[pack->records[index].first_need + need];
    return (NcAssetName){span_text(pack, stored->name), (NcAssetKind)stored->kind};
}

bool nc_pack_load(const NcPack *pack, size_t index, NcArena *arena, NcBytes *blob, NcDiag *diag) {
    NcPackEntry entry = nc_pack_entry(pack, index);
    const char *fault = NULL;
    if (!nc_hash128_equal(entry.blob.hash, nc_hash128(entry.blob.stored.data, entry.blob.stored.size)))
        fault = "fails its checksum";
    else if (!nc_pack_decode(arena, entry.blob, blob))
        fault = "cannot be decompressed";
    return !fault || NC_FAIL(diag, NC_CODE_BAD_PACK, pack->path, "the pack is damaged: the %s '%.*s' %s",
                             nc_asset_kind_name(entry.kind), NC_STR_ARG(entry.name), fault);
}

typedef struct {
    uint64_t start, end;
} Extent;

static int compare_extents(const void *a, const void *b) {
    return NC_COMPARE(((const Extent *)a)->start, ((const Extent *)b)->start);
}

bool nc_pack_check_padding(const NcPack *pack, NcDiag *diag) {
    size_t count = (size_t)pack->entry_count + 1;
    Extent *extents = nc_alloc(count, sizeof *extents);
    for (size_t i = 0; i < pack->entry_count; i++)
        extents[i] = (Extent){pack->records[i].offset, pack->records[i].offset + pack->records[i].stored_size};
    extents[count - 1] = (Extent){header_of(pack)->table_offset, pack->file.size};
    nc_sort(extents, count, sizeof *extents, compare_extents);

    uint8_t stray = 0;
    uint64_t covered = sizeof(NcPackHeader);
    for (size_t i = 0; i < count; i++) {
        for (; covered < extents[i].start; covered++)
            stray |= pack->file.data[covered];
        covered = NC_MAX(covered, extents[i].end);
    }
    free(extents);
    return stray == 0 || damaged(pack, diag, "the padding between its blobs is not zero");
}
