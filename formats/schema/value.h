/* Operations on typed values. Each takes the value's type; `fields` of a struct are made in an arena, filled, and only
   then shared. Nothing here fails: a value that exists is valid. */
#pragma once

#include "base/buffer.h"
#include "schema/type.h"

static inline NcValue nc_value_struct(const NcValue *fields) {
    return (NcValue){.fields = fields};
}

/* The struct type behind a value: `type` itself for a struct, the script's for properties, otherwise NULL. Either way
   the fields are `value.fields`. */
static inline const NcType *nc_value_struct_type(const NcType *type, NcValue value) {
    return type->kind == NC_TYPE_STRUCT ? type : type->kind == NC_TYPE_PROPERTIES ? value.properties.type : NULL;
}

/* A writable copy of a struct's fields, one level deep. */
NcValue *nc_value_copy_fields(NcArena *arena, const NcType *type, const NcValue *fields);

/* A copy that borrows nothing but the types of properties. */
NcValue nc_value_copy(NcArena *arena, const NcType *type, NcValue value);

/* The entry of a map, or NULL, in logarithmic time. */
const NcMapEntry *nc_value_map_find(NcValue map, NcStr key);

/* Steps through the keys of two maps together, in order: `NcMapPair pair = {0};`, then until this returns false. */
typedef struct {
    NcStr key;
    const NcValue *left, *right; /* NULL where that map lacks the key */
    size_t next_left, next_right;
} NcMapPair;

bool nc_value_map_pair_next(NcValue left, NcValue right, NcMapPair *pair);

/* The key of an element of a keyed list. */
static inline NcStr nc_value_element_key(const NcType *list, NcValue element) {
    return element.fields[list->key - list->element->fields].text;
}

/* Exact equality, with a hash that agrees. Shared parts compare in constant time. */
bool nc_value_equal(const NcType *type, NcValue a, NcValue b);
uint64_t nc_value_hash(const NcType *type, NcValue value);

/* Equality as a reviewer sees it: q is -q, and a part of a vector, colour or quaternion may differ by
   1e-6 x max(1, its size). */
bool nc_value_same(const NcType *type, NcValue a, NcValue b);

/* A hash for lining values up: those that are the same nearly always share it, and those that are not seldom do. */
uint64_t nc_value_hash_roughly(const NcType *type, NcValue value);

/* The bytes that the value takes with nothing shared, beyond its own 16: what counts towards NC_LIMIT_SCENE_BYTES. */
uint64_t nc_value_weight(const NcType *type, NcValue value);

/* References are the entity and asset values that are not null, at any depth. `kinds` is NC_KIND_BIT(NC_TYPE_ENTITY),
   NC_KIND_BIT(NC_TYPE_ASSET) or both; parts whose type holds none are skipped. `type` is the reference's own. */
typedef void NcReferenceVisitor(void *context, const NcType *type, NcStr target);
void nc_value_visit_references(const NcType *type, NcValue value, uint32_t kinds, NcReferenceVisitor *visit,
                               void *context);

/* Returns the new target, which must outlive the result. Whatever holds only targets that came back as the very same
   NcStr stays shared with `value`. */
typedef NcStr NcReferenceMapper(void *context, const NcType *type, NcStr target);
NcValue nc_value_map_references(NcArena *arena, const NcType *type, NcValue value, uint32_t kinds,
                                NcReferenceMapper *map, void *context);
