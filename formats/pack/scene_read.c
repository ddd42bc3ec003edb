#include "pack/scene.h"

#include "base/hash.h"
#include "base/limit.h"
#include "base/utf8.h"
#include "schema/encode.h"

/* Plain values are checked a field at a time, in runs short enough to stay in the cache between fields. */
#define RUN_LENGTH 256u

typedef struct {
    NcSceneView *view;
    NcBytes blob, sections[NC_SCENE_SECTION_COUNT];
    NcArena *arena;

    /* Each part of the heap, and each column, must begin where or after the one before ends. So none is shared, and
       a small blob cannot stand for a huge scene. */
    uint64_t heap_used, columns_used;
} Reader;

/* Values of one type, `stride` bytes apart. */
typedef struct {
    const uint8_t *data;
    size_t count, stride;
} Run;

static uint32_t load_u32(const uint8_t *data) {
    uint32_t value;
    memcpy(&value, data, sizeof value);
    return value;
}

/* ---- Checking values ---- */

/* The blob is seldom in the cache, and the processor's own reading ahead stops at every 4 KiB. */
static void look_ahead(const void *data) {
    __builtin_prefetch((const void *)((uintptr_t)data + 2048));
}

/* Only infinities and NaNs have an exponent of all ones, which adding one carries into the sign bit. */
static uint32_t exponent_carry(const uint8_t *data) {
    return (load_u32(data) & 0x7f800000u) + 0x00800000u;
}

static bool are_finite(Run run, size_t floats) {
    uint32_t carries = 0;
    for (size_t i = 0; i < run.count; i++)
        for (size_t part = 0; part < floats; part++)
            carries |= exponent_carry(run.data + i * run.stride + part * sizeof(float));
    return !(carries >> 31);
}

static bool are_at_most(Run run, uint32_t limit) {
    uint32_t highest = 0;
    for (size_t i = 0; i < run.count; i++) {
        uint32_t value = load_u32(run.data + i * run.stride);
        highest = NC_MAX(highest, value);
    }
    return highest <= limit;
}

static bool are_booleans(Run run) {
    unsigned bits = 0;
    for (size_t i = 0; i < run.count; i++)
        bits |= run.data[i * run.stride];
    return bits <= 1;
}

static bool are_assets(const NcSceneView *view, Run run, NcAssetKind kind) {
    for (size_t i = 0; i < run.count; i++) {
        uint32_t reference = load_u32(run.data + i * run.stride);
        if (reference && (reference > view->asset_count || view->assets[reference - 1].kind != kind))
            return false;
    }
    return true;
}

static bool is_all_floats(const NcType *type) {
    const uint32_t floats = NC_KIND_BIT(NC_TYPE_FLOAT) | NC_KIND_BIT(NC_TYPE_VEC2) | NC_KIND_BIT(NC_TYPE_VEC3) |
                            NC_KIND_BIT(NC_TYPE_VEC4) | NC_KIND_BIT(NC_TYPE_QUAT) | NC_KIND_BIT(NC_TYPE_COLOR);
    return (type->kinds & ~NC_KIND_BIT(NC_TYPE_STRUCT) & ~floats) == 0 && type->size % sizeof(float) == 0;
}

/* Back to back, floats can be checked four at a time. */
static bool are_finite_packed(const uint8_t *data, size_t count) {
    typedef uint32_t Lanes __attribute__((vector_size(16)));
    Lanes carries = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        Lanes bits;
        look_ahead(data + i * sizeof(float));
        memcpy(&bits, data + i * sizeof(float), sizeof bits);
        carries |= (bits & 0x7f800000u) + 0x00800000u;
    }
    return !((carries[0] | carries[1] | carries[2] | carries[3]) >> 31) &&
           are_finite((Run){data + i * sizeof(float), 1, 0}, count - i);
}

/* For a type that owns no memory. */
static bool check_plain(const NcSceneView *view, const NcType *type, Run run) {
    if (is_all_floats(type) && run.stride == type->size)
        return are_finite_packed(run.data, run.count * type->size / sizeof(float));
    switch (type->kind) {
    case NC_TYPE_BOOL: return are_booleans(run);
    case NC_TYPE_INT: return true;
    case NC_TYPE_ENUM: return are_at_most(run, type->value_count - 1);
    case NC_TYPE_ENTITY: return are_at_most(run, view->entity_count);
    case NC_TYPE_ASSET: return are_assets(view, run, type->asset_kind);
    case NC_TYPE_STRUCT:
        for (uint32_t i = 0; i < type->field_count; i++)
            if (!check_plain(view, type->fields[i].type,
                             (Run){run.data + type->fields[i].offset, run.count, run.stride}))
                return false;
        return true;
    default: return are_finite(run, nc_type_float_count(type));
    }
}

/* NULL where the reference is not to the next `count` items of the heap. */
static const uint8_t *take_heap(Reader *reader, NcSceneHeapRef ref, uint64_t count, size_t size, size_t alignment) {
    NcBytes heap = reader->sections[NC_SCENE_HEAP];
    if (ref.offset != nc_align_up(reader->heap_used, alignment) || !nc_range_fits(ref.offset, count, size, heap.size))
        return NULL;
    reader->heap_used = ref.offset + count * size;
    return heap.data + ref.offset;
}

static bool check_string(Reader *reader, NcSceneHeapRef ref, NcStr *text) {
    *text = NC_STR("");
    if (ref.count == 0)
        return true;
    const uint8_t *data = take_heap(reader, ref, ref.count + 1ull, 1, 1);
    if (!data || data[ref.count] != 0)
        return false;
    *text = (NcStr){(const char *)data, ref.count};
    return nc_utf8_find_invalid(*text) == NC_NOT_FOUND;
}

static bool check_value(Reader *reader, const NcType *type, const uint8_t *data);

static bool check_array(Reader *reader, const NcType *type, const uint8_t *data, size_t count) {
    bool plain = !(type->kinds & NC_KINDS_OWNING);
    for (size_t i = 0; i < count; i += plain ? RUN_LENGTH : 1) {
        Run run = {data + i * type->size, NC_MIN(count - i, RUN_LENGTH), type->size};
        if (!(plain ? check_plain(reader->view, type, run) : check_value(reader, type, run.data)))
            return false;
    }
    return true;
}

static bool check_map(Reader *reader, const NcType *type, NcSceneHeapRef ref) {
    size_t stride = nc_type_entry_size(type);
    const uint8_t *entries = take_heap(reader, ref, ref.count, stride, sizeof(uint64_t));
    NcStr previous = {0};
    for (size_t i = 0; entries && i < ref.count; i++) {
        const uint8_t *entry = entries + i * stride;
        NcStr key;
        if (!check_string(reader, nc_scene_heap_ref(entry), &key) || (i > 0 && nc_str_compare(previous, key) >= 0) ||
            !check_value(reader, type->element, entry + nc_type_entry_value_offset()))
            return false;
        previous = key;
    }
    return entries != NULL;
}

static bool check_owner(Reader *reader, const NcType *type, NcSceneHeapRef ref) {
    if (ref.zero || ref.count == 0)
        return ref.zero == 0 && ref.offset == 0;
    if (type->kind == NC_TYPE_STRING) {
        NcStr text;
        return check_string(reader, ref, &text);
    }
    if (type->kind == NC_TYPE_MAP)
        return check_map(reader, type, ref);

    bool is_list = type->kind == NC_TYPE_LIST;
    if (!is_list && ref.count > reader->view->property_type_count)
        return false;
    const NcType *item = is_list ? type->element : reader->view->property_types[ref.count - 1];
    size_t count = is_list ? ref.count : 1;
    const uint8_t *items = take_heap(reader, ref, count, item->size, sizeof(uint64_t));
    return items && check_array(reader, item, items, count);
}

static bool check_value(Reader *reader, const NcType *type, const uint8_t *data) {
    if (!(type->kinds & NC_KINDS_OWNING))
        return check_plain(reader->view, type, (Run){data, 1, type->size});
    if (type->kind != NC_TYPE_STRUCT)
        return check_owner(reader, type, nc_scene_heap_ref(data));
    for (uint32_t i = 0; i < type->field_count; i++)
        if (!check_value(reader, type->fields[i].type, data + type->fields[i].offset))
            return false;
    return true;
}

/* ---- Checking sections ---- */

static bool find_sections(Reader *reader, const NcSceneHeader *header) {
    if (header->section_count < NC_SCENE_SECTION_COUNT || header->entity_count > NC_LIMIT_SCENE_ENTITIES)
        return false;
    for (size_t i = 0; i < NC_SCENE_SECTION_COUNT; i++) {
        NcSceneSection section = header->sections[i];
        if (section.offset % NC_SCENE_ALIGNMENT || !nc_range_fits(section.offset, section.size, 1, reader->blob.size))
            return false;
        reader->sections[i] = (NcBytes){reader->blob.data + section.offset, section.size};
    }
    const NcBytes *sections = reader->sections;
    *reader->view = (NcSceneView){
        .rows = (const NcSceneRow *)(const void *)sections[NC_SCENE_ROWS].data,
        .text = (const char *)sections[NC_SCENE_TEXT].data,
        .index = (const uint32_t *)(const void *)sections[NC_SCENE_INDEX].data,
        .assets = (const NcSceneAsset *)(const void *)sections[NC_SCENE_ASSETS].data,
        .heap = sections[NC_SCENE_HEAP].data,
        .entity_count = header->entity_count,
        .index_size = (uint32_t)(sections[NC_SCENE_INDEX].size / sizeof(uint32_t)),
        .asset_count = (uint32_t)(sections[NC_SCENE_ASSETS].size / sizeof(NcSceneAsset)),
        .column_count = (uint32_t)(sections[NC_SCENE_COLUMNS].size / sizeof(NcSceneColumnRecord)),
        .text_size = (uint32_t)sections[NC_SCENE_TEXT].size,
    };
    return sections[NC_SCENE_ROWS].size == header->entity_count * sizeof(NcSceneRow);
}

static bool check_text(Reader *reader) {
    NcStr text = nc_str_from_bytes(reader->sections[NC_SCENE_TEXT]);
    return text.size > 0 && text.data[text.size - 1] == 0 && nc_utf8_find_invalid(text) == NC_NOT_FOUND;
}

static bool check_rows(Reader *reader) {
    NcSceneView *view = reader->view;
    size_t text_size = reader->sections[NC_SCENE_TEXT].size;
    uint32_t root_count = 0;
    for (uint32_t i = 0; i < view->entity_count; i++) {
        look_ahead(&view->rows[i]);
        NcSceneRow row = view->rows[i];
        uint64_t id_end = (uint64_t)row.id + row.id_size;
        if (row.parent > i || row.name >= text_size || id_end >= text_size || view->text[row.id] == 0 ||
            view->text[id_end] != 0 || row.layer >= NC_FLAT_LAYER_COUNT || row.flags >> NC_FLAT_FLAG_COUNT)
            return false;
        root_count += row.parent == 0;
    }
    view->root_count = root_count;
    return true;
}

/* A wrong index can make a look-up miss, but nothing worse: the look-up checks what it finds. */
static bool check_index(Reader *reader) {
    uint32_t size = reader->view->index_size;
    return size > reader->view->entity_count && (size & (size - 1)) == 0;
}

static bool check_assets(Reader *reader) {
    const NcSceneView *view = reader->view;
    for (uint32_t i = 0; i < view->asset_count; i++) {
        NcSceneAsset asset = view->assets[i];
        if (asset.name >= reader->sections[NC_SCENE_TEXT].size || view->text[asset.name] == 0 ||
            asset.kind == NC_ASSET_NONE || asset.kind >= NC_ASSET_KIND_COUNT)
            return false;
    }
    return true;
}

static bool is_in_order(const NcSceneColumn *columns, uint32_t index) {
    NcStr name = columns[index].component.name;
    if (nc_str_is(name, "Transform") != (index == 0))
        return false;
    return index < 2 || nc_str_compare(columns[index - 1].component.name, name) < 0;
}

static bool read_types(Reader *reader, NcSceneColumn *columns) {
    NcSceneView *view = reader->view;
    NcWireReader wire = {.rest = reader->sections[NC_SCENE_TYPES]};
    for (uint32_t i = 0; i < view->column_count; i++)
        if (!nc_decode_component(reader->arena, &wire, &columns[i].component) || !is_in_order(columns, i))
            return false;

    view->property_type_count = nc_wire_get_u32(&wire);
    if (wire.failed || view->property_type_count > wire.rest.size)
        return false;
    const NcType **types = NC_NEW_ARRAY(reader->arena, const NcType *, view->property_type_count);
    for (uint32_t i = 0; i < view->property_type_count; i++) {
        types[i] = nc_decode_type(reader->arena, &wire);
        if (!types[i] || types[i]->kind != NC_TYPE_STRUCT || types[i]->kinds & NC_KIND_BIT(NC_TYPE_PROPERTIES))
            return false;
    }
    view->property_types = types;
    return true;
}

static const uint8_t *take_array(Reader *reader, uint32_t offset, uint32_t count, size_t size) {
    if (offset < reader->columns_used || offset % NC_SCENE_ALIGNMENT ||
        !nc_range_fits(offset, count, size, reader->blob.size))
        return NULL;
    reader->columns_used = offset + (uint64_t)count * size;
    return reader->blob.data + offset;
}

static bool read_column(Reader *reader, NcSceneColumnRecord record, NcSceneColumn *column) {
    const NcType *type = column->component.type;
    uint32_t entity_count = reader->view->entity_count;
    if (record.stride != type->size || record.count == 0 || (record.rows == 0) != (record.count == entity_count))
        return false;
    column->count = record.count;
    if (record.rows) {
        column->rows = (const uint32_t *)(const void *)take_array(reader, record.rows, record.count, sizeof(uint32_t));
        if (!column->rows || column->rows[record.count - 1] >= entity_count)
            return false;
        for (uint32_t i = 1; i < record.count; i++)
            if (column->rows[i - 1] >= column->rows[i])
                return false;
    }
    column->values = take_array(reader, record.values, record.count, type->size);
    return column->values && check_array(reader, type, column->values, record.count);
}

static bool check_columns(Reader *reader) {
    NcSceneView *view = reader->view;
    if (view->column_count > reader->sections[NC_SCENE_TYPES].size)
        return false;
    NcSceneColumn *columns = NC_NEW_ARRAY(reader->arena, NcSceneColumn, view->column_count);
    view->columns = columns;
    if (!read_types(reader, columns))
        return false;
    const NcSceneColumnRecord *records = (const void *)reader->sections[NC_SCENE_COLUMNS].data;
    for (uint32_t i = 0; i < view->column_count; i++)
        if (!read_column(reader, records[i], &columns[i]))
            return false;
    return view->entity_count == 0 || (view->column_count > 0 && columns[0].count == view->entity_count);
}

/* The part that is damaged, or NULL. */
static const char *find_damage(Reader *reader, const NcSceneHeader *header) {
    static const struct {
        bool (*check)(Reader *);
        const char *part;
    } checks[] = {{check_text, "text"},
                  {check_rows, "entities"},
                  {check_index, "index"},
                  {check_assets, "asset names"},
                  {check_columns, "components"}};
    if (!find_sections(reader, header))
        return "header";
    for (size_t i = 0; i < NC_COUNT_OF(checks); i++)
        if (!checks[i].check(reader))
            return checks[i].part;
    return NULL;
}

bool nc_scene_open(NcSceneView *view, NcBytes blob, NcStr name, NcArena *arena, NcDiag *diag) {
    *view = (NcSceneView){0};
    NcSceneHeader header;
    if (blob.size < sizeof header)
        return NC_FAIL(diag, NC_CODE_BAD_PACK, name, "the compiled scene is cut short");
    NC_ASSERT((uintptr_t)blob.data % NC_SCENE_ALIGNMENT == 0);
    memcpy(&header, blob.data, sizeof header);
    if (header.version != NC_SCENE_VERSION || header.required_features)
        return NC_FAIL(diag, NC_CODE_VERSION, name, "the scene was compiled by another version of nckit");

    Reader reader = {.view = view, .blob = blob, .arena = arena};
    const char *part = find_damage(&reader, &header);
    if (!part)
        return true;
    *view = (NcSceneView){0};
    return NC_FAIL(diag, NC_CODE_BAD_PACK, name, "the compiled scene is damaged in its %s", part);
}

size_t nc_scene_find(const NcSceneView *view, NcStr id) {
    uint64_t hash = nc_hash64(id.data, id.size);
    for (uint32_t probe = 0; probe < view->index_size; probe++) {
        uint32_t row = view->index[(hash + probe) & (view->index_size - 1)] - 1;
        if (row >= view->entity_count)
            break;
        if (nc_str_equal(nc_scene_row_id(view, row), id))
            return row;
    }
    return NC_NOT_FOUND;
}
