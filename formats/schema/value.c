#include "schema/value.h"

#include "base/hash.h"

#include <math.h>

#define NOISE 1e-6

static bool is_text(const NcType *type) {
    return type->kind == NC_TYPE_STRING || type->kind == NC_TYPE_ENTITY || type->kind == NC_TYPE_ASSET;
}

static void *copy_array(NcArena *arena, const void *items, size_t size) {
    void *copy = nc_arena_alloc_raw(arena, size, _Alignof(NcValue));
    nc_copy(copy, items, size);
    return copy;
}

NcValue *nc_value_copy_fields(NcArena *arena, const NcType *type, const NcValue *fields) {
    return copy_array(arena, fields, type->field_count * sizeof *fields);
}

NcValue nc_value_copy(NcArena *arena, const NcType *type, NcValue value) {
    const NcType *record = nc_value_struct_type(type, value);
    if (record) {
        NcValue *fields = NC_NEW_ARRAY(arena, NcValue, record->field_count);
        for (size_t i = 0; i < record->field_count; i++)
            fields[i] = nc_value_copy(arena, record->fields[i].type, value.fields[i]);
        value.fields = fields;
    } else if (type->kind == NC_TYPE_LIST) {
        NcValue *items = NC_NEW_ARRAY(arena, NcValue, value.list.count);
        for (size_t i = 0; i < value.list.count; i++)
            items[i] = nc_value_copy(arena, type->element, value.list.items[i]);
        value.list.items = items;
    } else if (type->kind == NC_TYPE_MAP) {
        NcMapEntry *entries = NC_NEW_ARRAY(arena, NcMapEntry, value.map.count);
        for (size_t i = 0; i < value.map.count; i++) {
            entries[i].key = nc_str_copy(arena, value.map.entries[i].key);
            entries[i].value = nc_value_copy(arena, type->element, value.map.entries[i].value);
        }
        value.map.entries = entries;
    } else if (is_text(type) && value.text.size) {
        value.text = nc_str_copy(arena, value.text);
    }
    return value;
}

const NcMapEntry *nc_value_map_find(NcValue map, NcStr key) {
    if (map.map.count == 0)
        return NULL;
    return bsearch(&key, map.map.entries, map.map.count, sizeof(NcMapEntry), nc_str_compare_items);
}

bool nc_value_map_pair_next(NcValue left, NcValue right, NcMapPair *pair) {
    const NcMapEntry *a = pair->next_left < left.map.count ? &left.map.entries[pair->next_left] : NULL;
    const NcMapEntry *b = pair->next_right < right.map.count ? &right.map.entries[pair->next_right] : NULL;
    if (a && b) {
        int order = nc_str_compare(a->key, b->key);
        a = order <= 0 ? a : NULL;
        b = order >= 0 ? b : NULL;
    }
    if (!a && !b)
        return false;
    *pair = (NcMapPair){a ? a->key : b->key, a ? &a->value : NULL, b ? &b->value : NULL, pair->next_left + (a != NULL),
                        pair->next_right + (b != NULL)};
    return true;
}

/* Whether each part of `a` is within `tolerance`, relative beyond 1, of `sign` times that of `b`. */
static bool floats_match(const float *a, const float *b, size_t count, double sign, double tolerance) {
    for (size_t i = 0; i < count; i++) {
        double x = a[i], y = sign * b[i];
        if (x != y && !(fabs(x - y) <= tolerance * fmax(1, fmax(fabs(x), fabs(y)))))
            return false;
    }
    return true;
}

static bool values_match(const NcType *type, NcValue a, NcValue b, bool tolerant);

static bool fields_match(const NcType *type, const NcValue *a, const NcValue *b, bool tolerant) {
    for (size_t i = 0; a != b && i < type->field_count; i++) {
        if (!values_match(type->fields[i].type, a[i], b[i], tolerant))
            return false;
    }
    return true;
}

static bool properties_match(NcValue a, NcValue b, bool tolerant) {
    const NcType *left = a.properties.type, *right = b.properties.type;
    if (!left || !right)
        return (!left || left->field_count == 0) && (!right || right->field_count == 0);
    return left->layout_hash == right->layout_hash && fields_match(left, a.fields, b.fields, tolerant);
}

static bool lists_match(const NcType *element, NcValue a, NcValue b, bool tolerant) {
    if (a.list.count != b.list.count)
        return false;
    for (size_t i = 0; a.list.items != b.list.items && i < a.list.count; i++) {
        if (!values_match(element, a.list.items[i], b.list.items[i], tolerant))
            return false;
    }
    return true;
}

static bool maps_match(const NcType *element, NcValue a, NcValue b, bool tolerant) {
    if (a.map.count != b.map.count)
        return false;
    for (size_t i = 0; a.map.entries != b.map.entries && i < a.map.count; i++) {
        const NcMapEntry *left = &a.map.entries[i], *right = &b.map.entries[i];
        if (!nc_str_equal(left->key, right->key) || !values_match(element, left->value, right->value, tolerant))
            return false;
    }
    return true;
}

static bool values_match(const NcType *type, NcValue a, NcValue b, bool tolerant) {
    switch (type->kind) {
    case NC_TYPE_BOOL: return a.boolean == b.boolean;
    case NC_TYPE_INT:
    case NC_TYPE_ENUM: return a.integer == b.integer;
    case NC_TYPE_FLOAT: return a.real == b.real;
    case NC_TYPE_STRING:
    case NC_TYPE_ENTITY:
    case NC_TYPE_ASSET: return nc_str_equal(a.text, b.text);
    case NC_TYPE_LIST: return lists_match(type->element, a, b, tolerant);
    case NC_TYPE_MAP: return maps_match(type->element, a, b, tolerant);
    case NC_TYPE_STRUCT: return fields_match(type, a.fields, b.fields, tolerant);
    case NC_TYPE_PROPERTIES: return properties_match(a, b, tolerant);
    default:
        return floats_match(a.floats, b.floats, nc_type_float_count(type), 1, tolerant ? NOISE : 0) ||
               (tolerant && type->kind == NC_TYPE_QUAT && floats_match(a.floats, b.floats, 4, -1, NOISE));
    }
}

bool nc_value_equal(const NcType *type, NcValue a, NcValue b) {
    return values_match(type, a, b, false);
}

bool nc_value_same(const NcType *type, NcValue a, NcValue b) {
    return values_match(type, a, b, true);
}

static uint64_t fold(uint64_t hash, uint64_t part) {
    return nc_hash_mix(hash * 0x9e3779b97f4a7c15u + part + 1);
}

/* What is folded in for one part of a vector. Rounding makes noise vanish, but at the rare edge between two steps. */
static uint64_t float_token(float part, bool rounded) {
    if (rounded && fabsf(part) < 1)
        return (uint64_t)lrintf(part * 4096);
    uint32_t bits;
    part += 0.0f; /* -0 is 0 */
    memcpy(&bits, &part, sizeof bits);
    return rounded ? (uint64_t)((bits + 0x400) >> 11) << 16 : bits;
}

static uint64_t hash_value(const NcType *type, NcValue value, bool rounded) {
    uint64_t hash = 0;
    const NcType *record = nc_value_struct_type(type, value);
    if (record) {
        for (size_t i = 0; i < record->field_count; i++)
            hash = fold(hash, hash_value(record->fields[i].type, value.fields[i], rounded));
    } else if (type->kind == NC_TYPE_LIST) {
        for (size_t i = 0; i < value.list.count; i++)
            hash = fold(hash, hash_value(type->element, value.list.items[i], rounded));
    } else if (type->kind == NC_TYPE_MAP) {
        for (size_t i = 0; i < value.map.count; i++) {
            const NcMapEntry *entry = &value.map.entries[i];
            hash = fold(hash, nc_hash64(entry->key.data, entry->key.size));
            hash = fold(hash, hash_value(type->element, entry->value, rounded));
        }
    } else if (is_text(type)) {
        hash = nc_hash64(value.text.data, value.text.size);
    } else if (type->kind == NC_TYPE_BOOL) {
        hash = value.boolean;
    } else if (type->kind == NC_TYPE_INT || type->kind == NC_TYPE_ENUM) {
        hash = (uint32_t)value.integer;
    }
    for (size_t i = 0, count = nc_type_float_count(type); i < count; i++) {
        float part = rounded && type->kind == NC_TYPE_QUAT ? fabsf(value.floats[i]) : value.floats[i];
        hash = fold(hash, float_token(part, rounded && count > 1));
    }
    return hash;
}

uint64_t nc_value_hash(const NcType *type, NcValue value) {
    return hash_value(type, value, false);
}

uint64_t nc_value_hash_roughly(const NcType *type, NcValue value) {
    return hash_value(type, value, true);
}

uint64_t nc_value_weight(const NcType *type, NcValue value) {
    if (is_text(type))
        return value.text.size;
    uint64_t weight = 0;
    const NcType *record = nc_value_struct_type(type, value);
    if (record) {
        for (size_t i = 0; i < record->field_count; i++)
            weight += sizeof(NcValue) + nc_value_weight(record->fields[i].type, value.fields[i]);
    } else if (type->kind == NC_TYPE_LIST) {
        weight = value.list.count * sizeof(NcValue);
        bool is_flat = !(type->element->kinds & (NC_KINDS_HANDLES | NC_KIND_BIT(NC_TYPE_STRUCT)));
        for (size_t i = 0; !is_flat && i < value.list.count; i++)
            weight += nc_value_weight(type->element, value.list.items[i]);
    } else if (type->kind == NC_TYPE_MAP) {
        for (size_t i = 0; i < value.map.count; i++) {
            const NcMapEntry *entry = &value.map.entries[i];
            weight += sizeof *entry + entry->key.size + nc_value_weight(type->element, entry->value);
        }
    }
    return weight;
}

/* A script's properties may hold any kind. */
static bool may_hold(const NcType *type, uint32_t kinds) {
    return type->kinds & (kinds | NC_KIND_BIT(NC_TYPE_PROPERTIES));
}

void nc_value_visit_references(const NcType *type, NcValue value, uint32_t kinds, NcReferenceVisitor *visit,
                               void *context) {
    if (!may_hold(type, kinds))
        return;
    const NcType *record = nc_value_struct_type(type, value);
    if (record) {
        for (size_t i = 0; i < record->field_count; i++)
            nc_value_visit_references(record->fields[i].type, value.fields[i], kinds, visit, context);
    } else if (type->kind == NC_TYPE_LIST) {
        for (size_t i = 0; i < value.list.count; i++)
            nc_value_visit_references(type->element, value.list.items[i], kinds, visit, context);
    } else if (type->kind == NC_TYPE_MAP) {
        for (size_t i = 0; i < value.map.count; i++)
            nc_value_visit_references(type->element, value.map.entries[i].value, kinds, visit, context);
    } else if (is_text(type) && value.text.size) {
        visit(context, type, value.text);
    }
}

typedef struct {
    NcArena *arena;
    uint32_t kinds;
    NcReferenceMapper *map;
    void *context;
} Mapping;

static bool remap(const Mapping *mapping, const NcType *type, NcValue *value);

/* Remaps the fields of `record`, or with none, elements of the type `element`. Copies the array at the first change. */
static bool remap_array(const Mapping *mapping, const NcType *record, const NcType *element, const NcValue **values,
                        size_t count) {
    NcValue *copy = NULL;
    for (size_t i = 0; i < count; i++) {
        NcValue item = (*values)[i];
        if (!remap(mapping, record ? record->fields[i].type : element, &item))
            continue;
        if (!copy)
            *values = copy = copy_array(mapping->arena, *values, count * sizeof item);
        copy[i] = item;
    }
    return copy != NULL;
}

static bool remap_entries(const Mapping *mapping, const NcType *element, NcValue *value) {
    NcMapEntry *copy = NULL;
    for (size_t i = 0; i < value->map.count; i++) {
        NcValue item = value->map.entries[i].value;
        if (!remap(mapping, element, &item))
            continue;
        if (!copy)
            value->map.entries = copy = copy_array(mapping->arena, value->map.entries, value->map.count * sizeof *copy);
        copy[i].value = item;
    }
    return copy != NULL;
}

/* Returns whether `value` changed. */
static bool remap(const Mapping *mapping, const NcType *type, NcValue *value) {
    if (!may_hold(type, mapping->kinds))
        return false;
    const NcType *record = nc_value_struct_type(type, *value);
    if (record)
        return remap_array(mapping, record, NULL, &value->fields, record->field_count);
    if (type->kind == NC_TYPE_LIST)
        return remap_array(mapping, NULL, type->element, &value->list.items, value->list.count);
    if (type->kind == NC_TYPE_MAP)
        return remap_entries(mapping, type->element, value);
    if (!is_text(type) || value->text.size == 0)
        return false;
    NcStr old = value->text;
    value->text = mapping->map(mapping->context, type, old);
    return value->text.data != old.data || value->text.size != old.size;
}

NcValue nc_value_map_references(NcArena *arena, const NcType *type, NcValue value, uint32_t kinds,
                                NcReferenceMapper *map, void *context) {
    remap(&(Mapping){arena, kinds, map, context}, type, &value);
    return value;
}
