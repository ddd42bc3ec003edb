#include "schema/type.h"

#include "base/hash.h"
#include "schema/value.h"

#include <math.h>

/* One name of a field or an enum value. A type keeps them in byte order. */
struct NcTypeName {
    NcStr name;
    uint32_t index;
    bool is_old;
};

/* Bounds the cost of a hint, so that many mistakes against a huge type stay linear. */
enum { MAX_SUGGESTION_CANDIDATES = 512 };

static const struct {
    const char *name;
    uint32_t size, alignment;
} kinds[NC_TYPE_KIND_COUNT] = {
#define X(id, name, c_type) {name, sizeof(c_type), _Alignof(c_type)},
    NC_TYPE_KINDS(X)
#undef X
};

const char *nc_type_kind_name(NcTypeKind kind) {
    return kinds[kind].name;
}

NcTypeKind nc_type_kind_parse(NcStr name) {
    for (NcTypeKind kind = 0; kind < NC_TYPE_KIND_COUNT; kind++) {
        if (kind != NC_TYPE_PROPERTIES && nc_str_is(name, kinds[kind].name))
            return kind;
    }
    return NC_TYPE_KIND_COUNT;
}

NcType *nc_type_new(NcArena *arena, NcTypeKind kind) {
    NcType *type = NC_NEW(arena, NcType);
    type->kind = kind;
    type->min = -INFINITY;
    type->max = INFINITY;
    if (kind == NC_TYPE_QUAT)
        type->initial.quat.w = 1;
    if (kind == NC_TYPE_COLOR)
        type->initial.color = (NcColor){1, 1, 1, 1};
    return type;
}

static int compare_names(const void *left, const void *right) {
    const struct NcTypeName *a = left, *b = right;
    int order = nc_str_compare(a->name, b->name);
    if (order == 0)
        order = NC_COMPARE(a->is_old, b->is_old);
    return order ? order : NC_COMPARE(a->index, b->index);
}

static void index_names(NcArena *arena, NcType *type) {
    size_t count = (size_t)type->value_count + type->field_count;
    for (uint32_t i = 0; i < type->field_count; i++)
        count += type->fields[i].old_name_count;
    struct NcTypeName *names = NC_NEW_ARRAY(arena, struct NcTypeName, count);
    struct NcTypeName *next = names;
    for (uint32_t i = 0; i < type->value_count; i++)
        *next++ = (struct NcTypeName){type->values[i], i, false};
    for (uint32_t i = 0; i < type->field_count; i++) {
        *next++ = (struct NcTypeName){type->fields[i].name, i, false};
        for (uint32_t j = 0; j < type->fields[i].old_name_count; j++)
            *next++ = (struct NcTypeName){type->fields[i].old_names[j], i, true};
    }
    nc_sort(names, count, sizeof *names, compare_names);
    type->names = names;
    type->name_count = (uint32_t)count;
}

static void lay_out_struct(NcArena *arena, NcType *type) {
    NcField *fields = (NcField *)type->fields;
    NcValue *defaults = type->initial.fields ? NULL : NC_NEW_ARRAY(arena, NcValue, type->field_count);
    size_t size = 0;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const NcType *member = fields[i].type;
        fields[i].offset = (uint32_t)nc_align_up(size, member->alignment);
        size = (size_t)fields[i].offset + member->size;
        type->alignment = NC_MAX(type->alignment, member->alignment);
        type->kinds |= member->kinds;
        if (defaults)
            defaults[i] = member->initial;
    }
    type->size = (uint32_t)nc_align_up(NC_MAX(size, 1), type->alignment);
    if (defaults)
        type->initial.fields = defaults;
}

/* Games compile this hash in, so its recipe is frozen. */
static uint64_t hash_layout(const NcType *type) {
    uint64_t hash = nc_hash_mix(((uint64_t)type->kind + 1) << 32 | type->size);
    if (type->element)
        hash = nc_hash_mix(hash ^ type->element->layout_hash);
    if (type->kind == NC_TYPE_ASSET)
        hash = nc_hash_mix(hash ^ (uint64_t)type->asset_kind);
    for (uint32_t i = 0; i < type->value_count; i++)
        hash = nc_hash64_seeded(type->values[i].data, type->values[i].size, hash);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const NcField *field = &type->fields[i];
        hash = nc_hash64_seeded(field->name.data, field->name.size, hash);
        hash = nc_hash_mix(hash ^ field->type->layout_hash ^ field->offset);
    }
    return hash;
}

static uint64_t hash_ranges(const NcType *type) {
    const double range[] = {type->min, type->max};
    uint64_t hash = nc_hash64_seeded(range, sizeof range, type->element ? type->element->ranges_hash : 0);
    for (uint32_t i = 0; i < type->field_count; i++)
        hash = nc_hash_mix(hash ^ type->fields[i].type->ranges_hash);
    return hash;
}

NcType *nc_type_finish(NcArena *arena, NcType *type) {
    type->size = kinds[type->kind].size;
    type->alignment = kinds[type->kind].alignment;
    type->kinds = NC_KIND_BIT(type->kind);
    if (type->element)
        type->kinds |= type->element->kinds;
    if (type->kind == NC_TYPE_STRUCT)
        lay_out_struct(arena, type);
    if (type->kind == NC_TYPE_STRUCT || type->kind == NC_TYPE_ENUM)
        index_names(arena, type);
    type->layout_hash = hash_layout(type);
    type->ranges_hash = hash_ranges(type);
    return type;
}

/* The first entry called `name`, which is the present one where an old name is equal. */
static const struct NcTypeName *find_name(const NcType *type, NcStr name) {
    if (!type)
        return NULL;
    size_t low = 0, high = type->name_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (nc_str_compare(type->names[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < type->name_count && nc_str_equal(type->names[low].name, name) ? &type->names[low] : NULL;
}

size_t nc_type_find(const NcType *type, NcStr name) {
    const struct NcTypeName *found = find_name(type, name);
    return found && !found->is_old ? found->index : NC_NOT_FOUND;
}

size_t nc_type_find_renamed(const NcType *type, NcStr name) {
    const struct NcTypeName *found = find_name(type, name);
    return found ? found->index : NC_NOT_FOUND;
}

size_t nc_type_find_former(const NcType *old, const NcField *field) {
    size_t index = nc_type_find(old, field->name);
    for (uint32_t i = 0; index == NC_NOT_FOUND && i < field->old_name_count; i++)
        index = nc_type_find(old, field->old_names[i]);
    return index;
}

NcStr nc_type_suggest(const NcType *type, NcStr name) {
    NcSuggestion suggestion = {.typed = name};
    for (size_t i = 0; type && i < NC_MIN(type->name_count, MAX_SUGGESTION_CANDIDATES); i++) {
        if (!type->names[i].is_old)
            nc_suggest_offer(&suggestion, type->names[i].name);
    }
    return suggestion.best;
}

static const NcStr *copy_names(NcArena *arena, const NcStr *names, size_t count) {
    NcStr *copies = NC_NEW_ARRAY(arena, NcStr, count);
    for (size_t i = 0; i < count; i++)
        copies[i] = nc_str_copy(arena, names[i]);
    return copies;
}

const NcType *nc_type_copy(NcArena *arena, const NcType *type) {
    NcType *copy = NC_NEW(arena, NcType);
    *copy = *type;
    copy->initial = nc_value_copy(arena, type, type->initial);
    copy->values = copy_names(arena, type->values, type->value_count);
    if (type->element)
        copy->element = nc_type_copy(arena, type->element);
    if (type->element && type->key)
        copy->key = &copy->element->fields[type->key - type->element->fields];
    NcField *fields = NC_NEW_ARRAY(arena, NcField, type->field_count);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const NcField *field = &type->fields[i];
        fields[i] = *field;
        fields[i].name = nc_str_copy(arena, field->name);
        fields[i].doc = nc_str_copy(arena, field->doc);
        fields[i].type = nc_type_copy(arena, field->type);
        fields[i].old_names = copy_names(arena, field->old_names, field->old_name_count);
    }
    copy->fields = fields;
    return nc_type_finish(arena, copy);
}
