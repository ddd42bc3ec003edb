/* The field table: the one description of a value that validation, defaults, diffs, the C header, scripts, dumps and
   saves all walk. Types live in an arena, do not change once finished, and may then be read by any thread. They nest
   at most NC_LIMIT_JSON_DEPTH deep, so walking one may recurse. */
#pragma once

#include "schema/asset_kind.h"

/* The name that declarations use, and the C type that holds a value while the game runs. The numbers are stored in
   packs: append only. */
#define NC_TYPE_KINDS(X)          \
    X(BOOL, "bool", bool)         \
    X(INT, "int", int32_t)        \
    X(FLOAT, "float", float)      \
    X(STRING, "string", NcString) \
    X(VEC2, "vec2", NcVec2)       \
    X(VEC3, "vec3", NcVec3)       \
    X(VEC4, "vec4", NcVec4)       \
    X(QUAT, "quat", NcQuat)       \
    X(COLOR, "color", NcColor)    \
    X(ENUM, "enum", int32_t)      \
    X(ENTITY, "entity", NcEntity) \
    X(ASSET, "asset", NcAsset)    \
    X(LIST, "list", NcList)       \
    X(MAP, "map", NcDictionary)   \
    X(STRUCT, "struct", char)     \
    X(PROPERTIES, "properties", NcProperties)

typedef enum {
#define X(id, name, c_type) NC_TYPE_##id,
    NC_TYPE_KINDS(X)
#undef X
        NC_TYPE_KIND_COUNT
} NcTypeKind;

/* Sets of kinds, as bits. */
#define NC_KIND_BIT(kind) (1u << (kind))
#define NC_KINDS_REFERENCES (NC_KIND_BIT(NC_TYPE_ENTITY) | NC_KIND_BIT(NC_TYPE_ASSET))
#define NC_KINDS_OWNING                                                                   \
    (NC_KIND_BIT(NC_TYPE_STRING) | NC_KIND_BIT(NC_TYPE_LIST) | NC_KIND_BIT(NC_TYPE_MAP) | \
     NC_KIND_BIT(NC_TYPE_PROPERTIES))
#define NC_KINDS_HANDLES (NC_KINDS_REFERENCES | NC_KINDS_OWNING)

typedef struct NcType NcType;
typedef struct NcMapEntry NcMapEntry;

/* A value of some type, which travels beside it. What a value points at is never changed once it is shared, so copying
   these 16 bytes copies any value, and every instance of a prefab shares what it does not override. See value.h. */
typedef union NcValue {
    float floats[4]; /* float, vec2, vec3, vec4, quat, color: nc_type_float_count of them, all finite */
    bool boolean;
    int32_t integer; /* int; enum, as an index of `values` */
    float real;
    NcVec2 vec2;
    NcVec3 vec3;
    NcVec4 vec4;
    NcQuat quat;
    NcColor color;
    NcStr text;                  /* string; entity and asset, where empty is null. No NUL is promised. */
    const union NcValue *fields; /* struct: one for each field, transient ones included */
    struct {
        const union NcValue *items;
        size_t count;
    } list;
    struct {
        const NcMapEntry *entries; /* in byte order of key */
        size_t count;
    } map;
    struct {
        const union NcValue *fields;
        const NcType *type; /* the struct that the script declares, or NULL for none */
    } properties;
} NcValue;

struct NcMapEntry {
    NcStr key;
    NcValue value;
};

typedef struct {
    NcStr name, doc;
    const NcType *type;
    const NcStr *old_names; /* "renamed_from" */
    uint32_t old_name_count;
    bool transient;  /* no file sets it, and no dump or save holds it */
    bool read_only;  /* "editable": false; in dumps and saves, but no scene sets it */
    bool is_later;   /* added to a built-in of release 1; printed only where set, so old scenes flatten as they did */
    uint32_t offset; /* in the C struct; set by nc_type_finish */
} NcField;

struct NcType {
    NcTypeKind kind;
    NcValue initial; /* the default */

    double min, max; /* int, float, and each part of a vector or colour; infinite where unbounded */

    const NcStr *values; /* enum: at least one */
    uint32_t value_count;

    NcAssetKind asset_kind;

    const NcType *element; /* list, map */
    const NcField *key;    /* list of structs: the element's unique string field, or NULL */

    /* struct. Declared fields are in byte order of name, as key order never carries meaning. A field of the kind
       PROPERTIES exists in Script alone, and its type is declared by the script that the field before it names. */
    const NcField *fields;
    uint32_t field_count;

    /* Set by nc_type_finish. The layout follows C's rules; a struct with no fields has one byte. */
    uint32_t size, alignment;
    uint32_t kinds;       /* the bits of this kind and of all within it: `kinds & NC_KINDS_HANDLES` */
    uint64_t layout_hash; /* of kinds, names, offsets and enum values, to any depth; not of defaults, ranges or docs */
    uint64_t ranges_hash; /* of each `min` and `max`, to any depth */
    const struct NcTypeName *names;
    uint32_t name_count;
};

/* To make a type: take a new one, which has its kind's default and no bounds; fill in what its kind needs; finish it.
   A struct's fields must be writable, with finished types and distinct names; unless `initial.fields` is set, its
   default becomes each field's. Finishing returns `type`. */
NcType *nc_type_new(NcArena *arena, NcTypeKind kind);
NcType *nc_type_finish(NcArena *arena, NcType *type);

const char *nc_type_kind_name(NcTypeKind kind);

/* NC_TYPE_KIND_COUNT where `name` is no kind that can be declared. */
NcTypeKind nc_type_kind_parse(NcStr name);

/* 1 to 4 for the kinds made of floats, otherwise 0. */
static inline size_t nc_type_float_count(const NcType *type) {
    switch (type->kind) {
    case NC_TYPE_FLOAT: return 1;
    case NC_TYPE_VEC2: return 2;
    case NC_TYPE_VEC3: return 3;
    case NC_TYPE_VEC4:
    case NC_TYPE_QUAT:
    case NC_TYPE_COLOR: return 4;
    default: return 0;
    }
}

/* The index of a struct's field or an enum's value, or NC_NOT_FOUND, in logarithmic time. `type` may be NULL. The
   second form also knows fields by their old names. */
size_t nc_type_find(const NcType *type, NcStr name);
size_t nc_type_find_renamed(const NcType *type, NcStr name);

/* The index that `field` has in an older version of its struct, by its name or by one that it had; or NC_NOT_FOUND. */
size_t nc_type_find_former(const NcType *old, const NcField *field);

/* The field or enum value nearest to a misspelt `name`, or the empty text. */
NcStr nc_type_suggest(const NcType *type, NcStr name);

/* A map's entry in memory is struct { NcString key; T value; }. */
static inline uint32_t nc_type_entry_value_offset(void) {
    return sizeof(NcString);
}

static inline uint32_t nc_type_entry_size(const NcType *map) {
    return (uint32_t)nc_align_up(sizeof(NcString) + map->element->size, _Alignof(NcString));
}

/* A copy that borrows nothing. */
const NcType *nc_type_copy(NcArena *arena, const NcType *type);
