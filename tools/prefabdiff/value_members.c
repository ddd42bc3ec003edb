#include "prefabdiff/value_members.h"

NcValueMembers nc_value_members_open(const NcType *type, const NcValue *value) {
    NcValueMembers members = {type, *value, {0}};
    for (size_t i = 0; type->key && i < value->list.count; i++)
        nc_map_put(&members.keys, nc_value_element_key(type, value->list.items[i]), i);
    return members;
}

void nc_value_members_close(NcValueMembers *members) {
    nc_map_free(&members->keys);
}

const NcValue *nc_value_members_find(const NcValueMembers *members, NcStr name, const NcType **type) {
    *type = members->type->element;
    if (members->type->kind == NC_TYPE_MAP) {
        const NcMapEntry *entry = nc_value_map_find(members->value, name);
        return entry ? &entry->value : NULL;
    }
    if (members->type->kind == NC_TYPE_LIST) {
        size_t index = nc_map_get(&members->keys, name);
        return index == NC_NOT_FOUND ? NULL : &members->value.list.items[index];
    }
    const NcType *owner = nc_value_struct_type(members->type, members->value);
    size_t index = nc_type_find_renamed(owner, name);
    if (index == NC_NOT_FOUND)
        return NULL;
    *type = owner->fields[index].type;
    return &members->value.fields[index];
}
