#include "values/convert.h"

#include "base/math.h"

static size_t find_source(const NcType *from, const NcField *field) {
    size_t index = nc_type_find_former(from, field);
    /* A newer pack may meet an older program, whose name for the field is then the old one. */
    return index == NC_NOT_FOUND ? nc_type_find_renamed(from, field->name) : index;
}

static NcValue convert_struct(NcArena *arena, const NcType *to, const NcType *from, NcValue value) {
    NcValue *fields = NC_NEW_ARRAY(arena, NcValue, to->field_count);
    for (uint32_t i = 0; i < to->field_count; i++) {
        size_t source = find_source(from, &to->fields[i]);
        if (source == NC_NOT_FOUND || to->fields[i].transient != from->fields[source].transient)
            fields[i] = to->initial.fields[i];
        else
            fields[i] = nc_convert(arena, to->fields[i].type, from->fields[source].type, value.fields[source]);
    }
    return (NcValue){.fields = fields};
}

static NcValue convert_list(NcArena *arena, const NcType *to, const NcType *from, NcValue value) {
    NcValue *items = NC_NEW_ARRAY(arena, NcValue, value.list.count);
    for (size_t i = 0; i < value.list.count; i++)
        items[i] = nc_convert(arena, to, from, value.list.items[i]);
    return (NcValue){.list = {items, value.list.count}};
}

static NcValue convert_map(NcArena *arena, const NcType *to, const NcType *from, NcValue value) {
    NcMapEntry *entries = NC_NEW_ARRAY(arena, NcMapEntry, value.map.count);
    for (size_t i = 0; i < value.map.count; i++)
        entries[i] = (NcMapEntry){value.map.entries[i].key, nc_convert(arena, to, from, value.map.entries[i].value)};
    return (NcValue){.map = {entries, value.map.count}};
}

static bool is_word(const NcType *type) {
    return type->kind == NC_TYPE_STRING || type->kind == NC_TYPE_ENUM;
}

static NcValue convert_word(const NcType *to, const NcType *from, NcValue value) {
    NcStr word = from->kind == NC_TYPE_ENUM ? from->values[value.integer] : value.text;
    if (to->kind == NC_TYPE_STRING)
        return (NcValue){.text = word};
    size_t index = nc_type_find(to, word);
    return index == NC_NOT_FOUND ? to->initial : (NcValue){.integer = (int32_t)index};
}

static bool is_vector(const NcType *type) {
    return nc_type_float_count(type) > 1 && type->kind != NC_TYPE_QUAT;
}

static NcValue convert_kind(const NcType *to, const NcType *from, NcValue value) {
    NcValue result = to->initial;
    if (to->kind == NC_TYPE_FLOAT && from->kind == NC_TYPE_INT)
        result.real = (float)value.integer;
    else if (to->kind == NC_TYPE_INT && from->kind == NC_TYPE_FLOAT)
        result.integer = (int32_t)NC_CLAMP(round((double)value.real), (double)INT32_MIN, (double)INT32_MAX);
    else if (is_vector(to) && is_vector(from))
        memcpy(result.floats, value.floats, NC_MIN(to->size, from->size));
    return result;
}

/* C code may store a number outside its range, and that is kept: only a bound that has come closer is applied. */
static NcValue narrow(const NcType *to, const NcType *from, NcValue value) {
    double low = to->min > from->min ? to->min : -INFINITY, high = to->max < from->max ? to->max : INFINITY;
    if (to->kind == NC_TYPE_INT)
        value.integer = (int32_t)NC_CLAMP((double)value.integer, fmin(low, INT32_MAX), fmax(high, INT32_MIN));
    for (float *part = value.floats; part < value.floats + nc_type_float_count(to); part++)
        *part = *part < low ? (float)low : *part > high ? (float)high : *part;
    return value;
}

NcValue nc_convert(NcArena *arena, const NcType *to, const NcType *from, NcValue value) {
    if (to == from)
        return value;
    if (is_word(to) && is_word(from))
        return convert_word(to, from, value);
    if (to->kind != from->kind)
        return narrow(to, from, convert_kind(to, from, value));
    switch (to->kind) {
    case NC_TYPE_ASSET: return to->asset_kind == from->asset_kind ? value : to->initial;
    case NC_TYPE_LIST: return convert_list(arena, to->element, from->element, value);
    case NC_TYPE_MAP: return convert_map(arena, to->element, from->element, value);
    case NC_TYPE_STRUCT: return convert_struct(arena, to, from, value);
    default: return narrow(to, from, value);
    }
}
