#include "pack/scene.h"

#include "base/hash.h"
#include "base/limit.h"
#include "schema/encode.h"

#define NO_ENTITY UINT32_MAX

typedef struct {
    const NcComponentType *component;
    NC_ARRAY(uint32_t) rows;
    NC_ARRAY(const NcValue *) values;
} Column;

typedef struct {
    NcStr id;
    uint32_t entity;
} SortedId;

typedef struct {
    const NcFlatEntity *entities;
    uint32_t count;
    NcMap entity_of_id;
    uint32_t *parents, *row_of_entity, *entity_of_row;

    NC_ARRAY(Column) columns;
    NC_ARRAY(NcSceneAsset) assets;
    NcMap asset_of_name[NC_ASSET_KIND_COUNT];

    NcBuffer property_types;
    NcIntMap property_type_of_address;
    NcMap property_type_of_bytes;

    NcBuffer text, heap;
    NcArena arena;
} Writer;

/* ---- The order of rows ---- */

static bool index_ids(Writer *writer, NcStr name, NcDiag *diag) {
    nc_map_reserve(&writer->entity_of_id, writer->count);
    for (uint32_t i = 0; i < writer->count; i++) {
        NcStr id = writer->entities[i].id;
        if (id.size == 0 || id.size > UINT16_MAX)
            return NC_FAIL(diag, NC_CODE_LIMIT, name, "an id of %zu bytes cannot be stored", id.size);
        if (nc_map_add(&writer->entity_of_id, id, i) != i)
            return NC_FAIL(diag, NC_CODE_DUPLICATE_ID, name, "two entities have the id '%.*s'", NC_STR_ARG(id));
    }
    for (uint32_t i = 0; i < writer->count; i++) {
        NcStr parent = writer->entities[i].parent;
        size_t found = parent.size ? nc_map_get(&writer->entity_of_id, parent) : NO_ENTITY;
        if (found == NC_NOT_FOUND)
            return NC_FAIL(diag, NC_CODE_UNKNOWN_PARENT, name, "the parent '%.*s' does not exist", NC_STR_ARG(parent));
        writer->parents[i] = (uint32_t)found;
    }
    return true;
}

static SortedId *sort_ids(Writer *writer) {
    SortedId *ids = NC_NEW_ARRAY(&writer->arena, SortedId, writer->count);
    bool sorted = true;
    for (uint32_t i = 0; i < writer->count; i++) {
        ids[i] = (SortedId){writer->entities[i].id, i};
        sorted = sorted && (i == 0 || nc_str_compare(ids[i - 1].id, ids[i].id) < 0);
    }
    if (!sorted)
        nc_sort(ids, writer->count, sizeof *ids, nc_str_compare_items);
    return ids;
}

static bool order_rows(Writer *writer, NcStr name, NcDiag *diag) {
    uint32_t *first_child = NC_NEW_ARRAY(&writer->arena, uint32_t, writer->count);
    uint32_t *next_sibling = NC_NEW_ARRAY(&writer->arena, uint32_t, writer->count);
    memset(first_child, 0xff, writer->count * sizeof *first_child);
    uint32_t first_root = NO_ENTITY;
    const SortedId *ids = sort_ids(writer);
    for (uint32_t i = writer->count; i-- > 0;) {
        uint32_t entity = ids[i].entity, parent = writer->parents[entity];
        uint32_t *first = parent == NO_ENTITY ? &first_root : &first_child[parent];
        next_sibling[entity] = *first;
        *first = entity;
    }

    uint32_t row = 0;
    for (uint32_t entity = first_root; entity != NO_ENTITY; row++) {
        writer->row_of_entity[entity] = row;
        writer->entity_of_row[row] = entity;
        uint32_t next = first_child[entity];
        for (; next == NO_ENTITY && entity != NO_ENTITY; entity = writer->parents[entity])
            next = next_sibling[entity];
        entity = next;
    }
    return row == writer->count || NC_FAIL(diag, NC_CODE_PARENT_CYCLE, name, "an entity is its own ancestor");
}

/* ---- Values ---- */

static uint32_t add_text(Writer *writer, NcStr text) {
    size_t offset = writer->text.size;
    nc_buffer_put_str(&writer->text, text);
    nc_buffer_put(&writer->text, 0);
    return (uint32_t)offset;
}

static uint32_t row_reference(const Writer *writer, NcStr id) {
    size_t entity = id.size ? nc_map_get(&writer->entity_of_id, id) : NC_NOT_FOUND;
    return entity == NC_NOT_FOUND ? 0 : writer->row_of_entity[entity] + 1;
}

static uint32_t asset_reference(Writer *writer, NcStr name, NcAssetKind kind) {
    if (name.size == 0)
        return 0;
    size_t index = nc_map_add(&writer->asset_of_name[kind], name, writer->assets.count);
    if (index == writer->assets.count)
        NC_ARRAY_PUSH(&writer->assets, (NcSceneAsset){add_text(writer, name), kind});
    return (uint32_t)index + 1;
}

/* Types are told apart by content, so that the bytes do not depend on which of them happen to share an address. */
static uint32_t property_type_reference(Writer *writer, const NcType *type) {
    size_t index = nc_int_map_get(&writer->property_type_of_address, (uintptr_t)type);
    if (index == NC_NOT_FOUND) {
        NcBuffer buffer = {0};
        nc_encode_type(&buffer, type);
        NcStr bytes = nc_buffer_finish(&buffer, &writer->arena);
        size_t next = writer->property_type_of_bytes.count;
        index = nc_map_add(&writer->property_type_of_bytes, bytes, next);
        if (index == next)
            nc_buffer_put_str(&writer->property_types, bytes);
        nc_int_map_put(&writer->property_type_of_address, (uintptr_t)type, index);
    }
    return (uint32_t)index + 1;
}

/* Where a value goes. Buffers move as they grow, so it is an offset. */
typedef struct {
    NcBuffer *buffer;
    size_t offset;
} Target;

static Target target_at(Target target, size_t offset) {
    return (Target){target.buffer, target.offset + offset};
}

static void put_bytes(Target target, const void *data, size_t size) {
    memcpy(target.buffer->data + target.offset, data, size);
}

static void put_u32(Target target, uint32_t value) {
    put_bytes(target, &value, sizeof value);
}

/* Takes `size` zeroed bytes of the heap, and points `target` at them. */
static Target put_heap_ref(Writer *writer, Target target, size_t count, size_t size, size_t alignment) {
    NcSceneHeapRef ref = {.offset = nc_buffer_align(&writer->heap, alignment), .count = (uint32_t)count};
    nc_buffer_repeat(&writer->heap, 0, size);
    put_bytes(target, &ref, sizeof ref);
    return (Target){&writer->heap, ref.offset};
}

static void put_string(Writer *writer, Target target, NcStr text) {
    if (text.size)
        put_bytes(put_heap_ref(writer, target, text.size, text.size + 1, 1), text.data, text.size);
}

static void put_value(Writer *writer, Target target, const NcType *type, NcValue value);

static void put_list(Writer *writer, Target target, const NcType *element, NcValue list) {
    if (list.list.count == 0)
        return;
    Target items = put_heap_ref(writer, target, list.list.count, list.list.count * element->size, sizeof(uint64_t));
    for (size_t i = 0; i < list.list.count; i++)
        put_value(writer, target_at(items, i * element->size), element, list.list.items[i]);
}

static void put_map(Writer *writer, Target target, const NcType *type, NcValue map) {
    if (map.map.count == 0)
        return;
    size_t stride = nc_type_entry_size(type);
    Target entries = put_heap_ref(writer, target, map.map.count, map.map.count * stride, sizeof(uint64_t));
    for (size_t i = 0; i < map.map.count; i++) {
        Target entry = target_at(entries, i * stride);
        put_string(writer, entry, map.map.entries[i].key);
        put_value(writer, target_at(entry, nc_type_entry_value_offset()), type->element, map.map.entries[i].value);
    }
}

static void put_struct(Writer *writer, Target target, const NcType *type, const NcValue *fields) {
    for (uint32_t i = 0; i < type->field_count; i++) {
        const NcField *field = &type->fields[i];
        NcValue value = field->transient ? type->initial.fields[i] : fields[i];
        put_value(writer, target_at(target, field->offset), field->type, value);
    }
}

static void put_properties(Writer *writer, Target target, NcValue value) {
    const NcType *type = value.properties.type;
    if (!type)
        return;
    Target data = put_heap_ref(writer, target, property_type_reference(writer, type), type->size, sizeof(uint64_t));
    put_struct(writer, data, type, value.properties.fields);
}

/* `target` is zeroed. */
static void put_value(Writer *writer, Target target, const NcType *type, NcValue value) {
    switch (type->kind) {
    case NC_TYPE_STRING: put_string(writer, target, value.text); break;
    case NC_TYPE_ENTITY: put_u32(target, row_reference(writer, value.text)); break;
    case NC_TYPE_ASSET: put_u32(target, asset_reference(writer, value.text, type->asset_kind)); break;
    case NC_TYPE_LIST: put_list(writer, target, type->element, value); break;
    case NC_TYPE_MAP: put_map(writer, target, type, value); break;
    case NC_TYPE_STRUCT: put_struct(writer, target, type, value.fields); break;
    case NC_TYPE_PROPERTIES: put_properties(writer, target, value); break;
    default: put_bytes(target, &value, type->size); break;
    }
}

/* ---- Sections ---- */

static int compare_columns(const void *a, const void *b) {
    NcStr first = ((const Column *)a)->component->name, second = ((const Column *)b)->component->name;
    int transform = nc_str_is(second, "Transform") - nc_str_is(first, "Transform");
    return transform ? transform : nc_str_compare(first, second);
}

static void gather_columns(Writer *writer) {
    NcIntMap column_of_type = {0};
    for (uint32_t row = 0; row < writer->count; row++) {
        const NcFlatEntity *entity = &writer->entities[writer->entity_of_row[row]];
        for (uint32_t i = 0; i < entity->component_count; i++) {
            const NcFlatComponent *component = &entity->components[i];
            size_t index = nc_int_map_get(&column_of_type, (uintptr_t)component->type);
            if (index == NC_NOT_FOUND) {
                index = writer->columns.count;
                nc_int_map_put(&column_of_type, (uintptr_t)component->type, index);
                NC_ARRAY_PUSH(&writer->columns, (Column){.component = component->type});
            }
            Column *column = &writer->columns.items[index];
            NC_ARRAY_PUSH(&column->rows, row);
            NC_ARRAY_PUSH(&column->values, component->fields);
        }
    }
    nc_int_map_free(&column_of_type);
    NC_ARRAY_SORT(&writer->columns, compare_columns);
}

static NcSceneSection put_section(NcBuffer *out, const void *data, size_t size) {
    size_t offset = nc_buffer_align(out, NC_SCENE_ALIGNMENT);
    nc_buffer_append(out, data, size);
    return (NcSceneSection){(uint32_t)offset, (uint32_t)size};
}

static NcSceneSection put_zeroed_section(NcBuffer *out, size_t size) {
    size_t offset = nc_buffer_align(out, NC_SCENE_ALIGNMENT);
    nc_buffer_repeat(out, 0, size);
    return (NcSceneSection){(uint32_t)offset, (uint32_t)size};
}

static NcSceneSection put_rows(Writer *writer, NcBuffer *out) {
    NcSceneSection section = put_zeroed_section(out, writer->count * sizeof(NcSceneRow));
    for (uint32_t i = 0; i < writer->count; i++) {
        uint32_t index = writer->entity_of_row[i], parent = writer->parents[index];
        const NcFlatEntity *entity = &writer->entities[index];
        NcSceneRow row = {.parent = parent == NO_ENTITY ? 0 : writer->row_of_entity[parent] + 1,
                          .id = add_text(writer, entity->id),
                          .layer = entity->layer,
                          .flags = entity->flags,
                          .id_size = (uint16_t)entity->id.size};
        row.name = nc_str_ends_with(entity->id, entity->name) ? row.id + (uint32_t)(entity->id.size - entity->name.size)
                                                              : add_text(writer, entity->name);
        put_bytes((Target){out, section.offset + i * sizeof row}, &row, sizeof row);
    }
    return section;
}

static NcSceneSection put_index(const Writer *writer, NcBuffer *out) {
    size_t size = 1;
    while (size <= writer->count + writer->count / 2)
        size *= 2;
    uint32_t *slots = nc_alloc_zero(size, sizeof *slots);
    for (uint32_t row = 0; row < writer->count; row++) {
        NcStr id = writer->entities[writer->entity_of_row[row]].id;
        size_t slot = nc_hash64(id.data, id.size) & (size - 1);
        while (slots[slot])
            slot = (slot + 1) & (size - 1);
        slots[slot] = row + 1;
    }
    NcSceneSection section = put_section(out, slots, size * sizeof *slots);
    free(slots);
    return section;
}

static bool is_too_large(const Writer *writer, const NcBuffer *out, uint64_t extra) {
    return extra + out->size + writer->text.size + writer->heap.size >= NC_LIMIT_SCENE_BYTES;
}

static bool put_columns(Writer *writer, NcBuffer *out, NcSceneSection *section) {
    *section = put_zeroed_section(out, writer->columns.count * sizeof(NcSceneColumnRecord));
    for (size_t c = 0; c < writer->columns.count; c++) {
        const Column *column = &writer->columns.items[c];
        const NcType *type = column->component->type;
        size_t count = column->rows.count;
        if (is_too_large(writer, out, (uint64_t)count * (type->size + sizeof(uint32_t)) + 2ull * NC_SCENE_ALIGNMENT))
            return false;
        NcSceneColumnRecord record = {.count = (uint32_t)count, .stride = type->size};
        if (count < writer->count)
            record.rows = put_section(out, column->rows.items, count * sizeof(uint32_t)).offset;
        record.values = put_zeroed_section(out, count * type->size).offset;
        put_bytes((Target){out, section->offset + c * sizeof record}, &record, sizeof record);
        for (size_t i = 0; i < count; i++) {
            put_struct(writer, (Target){out, record.values + i * type->size}, type, column->values.items[i]);
            if (is_too_large(writer, out, 0))
                return false;
        }
    }
    return true;
}

static NcSceneSection put_types(const Writer *writer, NcBuffer *out) {
    size_t offset = nc_buffer_align(out, NC_SCENE_ALIGNMENT);
    for (size_t i = 0; i < writer->columns.count; i++)
        nc_encode_component(out, writer->columns.items[i].component);
    nc_wire_put_u32(out, (uint32_t)writer->property_type_of_bytes.count);
    nc_buffer_append(out, writer->property_types.data, writer->property_types.size);
    return (NcSceneSection){(uint32_t)offset, (uint32_t)(out->size - offset)};
}

static bool put_blob(Writer *writer, NcBuffer *out) {
    NcSceneHeader header = {
        .version = NC_SCENE_VERSION, .entity_count = writer->count, .section_count = NC_SCENE_SECTION_COUNT};
    NcSceneSection *sections = header.sections;
    nc_buffer_repeat(out, 0, sizeof header);
    add_text(writer, NC_STR(""));
    sections[NC_SCENE_ROWS] = put_rows(writer, out);
    if (!put_columns(writer, out, &sections[NC_SCENE_COLUMNS]))
        return false;
    sections[NC_SCENE_TYPES] = put_types(writer, out);
    sections[NC_SCENE_ASSETS] = put_section(out, writer->assets.items, writer->assets.count * sizeof(NcSceneAsset));
    sections[NC_SCENE_HEAP] = put_section(out, writer->heap.data, writer->heap.size);
    sections[NC_SCENE_TEXT] = put_section(out, writer->text.data, writer->text.size);
    sections[NC_SCENE_INDEX] = put_index(writer, out);
    memcpy(out->data, &header, sizeof header);
    return out->size < NC_LIMIT_SCENE_BYTES;
}

static void free_writer(Writer *writer) {
    for (size_t i = 0; i < writer->columns.count; i++) {
        NC_ARRAY_FREE(&writer->columns.items[i].rows);
        NC_ARRAY_FREE(&writer->columns.items[i].values);
    }
    NC_ARRAY_FREE(&writer->columns);
    NC_ARRAY_FREE(&writer->assets);
    for (size_t kind = 0; kind < NC_ASSET_KIND_COUNT; kind++)
        nc_map_free(&writer->asset_of_name[kind]);
    nc_map_free(&writer->entity_of_id);
    nc_map_free(&writer->property_type_of_bytes);
    nc_int_map_free(&writer->property_type_of_address);
    nc_buffer_free(&writer->property_types);
    nc_buffer_free(&writer->text);
    nc_buffer_free(&writer->heap);
    nc_arena_free(&writer->arena);
}

bool nc_scene_write(NcBuffer *out, const NcFlatEntity *entities, size_t count, NcStr name, NcDiag *diag) {
    if (count > NC_LIMIT_SCENE_ENTITIES)
        return NC_FAIL(diag, NC_CODE_LIMIT, name, "the scene has more than %u entities", NC_LIMIT_SCENE_ENTITIES);
    Writer writer = {.entities = entities, .count = (uint32_t)count};
    writer.parents = NC_NEW_ARRAY(&writer.arena, uint32_t, count);
    writer.row_of_entity = NC_NEW_ARRAY(&writer.arena, uint32_t, count);
    writer.entity_of_row = NC_NEW_ARRAY(&writer.arena, uint32_t, count);

    bool ok = index_ids(&writer, name, diag) && order_rows(&writer, name, diag);
    if (ok) {
        gather_columns(&writer);
        ok = put_blob(&writer, out) || NC_FAIL(diag, NC_CODE_LIMIT, name, "the compiled scene would pass 4 GiB");
    }
    free_writer(&writer);
    return ok;
}
