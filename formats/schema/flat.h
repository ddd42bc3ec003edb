/* A scene with every prefab expanded, as typed values, and the one printer that `flatten`, `decompile` and `--dump`
   share. Everything here is borrowed. */
#pragma once

#include "schema/entity_key.h"
#include "schema/schema.h"
#include "schema/value.h"

/* The bits are stored in packs. */
enum {
    NC_FLAT_STATIC = 1,
    NC_FLAT_PERSISTENT = 2,
    NC_FLAT_NO_COLLISION_NOTIFICATIONS = 4,
    NC_FLAT_UNPAUSED = 8,
    NC_FLAT_UNSAVED = 16,
    NC_FLAT_FLAG_COUNT = 5
};

#define NC_FLAT_LAYER_COUNT 32

/* What a value is checked against: for an entity's id, name or parent, and for its layer. */
extern const NcType nc_flat_text_type, nc_flat_layer_type;

/* The name of bit `1 << index`; the bit of a name, or 0. */
const char *nc_flat_flag_name(unsigned index);
unsigned nc_flat_flag_parse(NcStr name);

typedef struct {
    const NcComponentType *type;
    const NcValue *fields;
} NcFlatComponent;

typedef struct {
    NcStr id, name;
    NcStr parent;                      /* an id; empty for a root */
    const NcFlatComponent *components; /* Transform included */
    uint32_t component_count;
    uint8_t layer, flags;
} NcFlatEntity;

/* An entity's component by name, or NULL. */
const NcFlatComponent *nc_flat_find_component(const NcFlatEntity *entity, NcStr name);

/* Which fields are printed. Transient ones never are. */
typedef enum {
    NC_PRINT_EDITABLE, /* what a scene may set: flatten, decompile */
    NC_PRINT_LIVE,     /* those with "editable": false too: dumps */
} NcPrintFields;

static inline bool nc_flat_prints_field(const NcField *field, NcPrintFields fields) {
    return !field->transient && (!field->read_only || fields == NC_PRINT_LIVE);
}

/* Appends a value as JSON on one line: {"a": [1, 2]}. Laid over its type's default, the text gives the value back, so a
   key that the default of a map has and the value lacks is written as null. */
void nc_flat_print_value(NcBuffer *out, const NcType *type, NcValue value, NcPrintFields fields);

/* The same in the layout of `scenec fmt`, for a value whose line is indented by `depth` levels. */
void nc_flat_print_block(NcBuffer *out, const NcType *type, NcValue value, NcPrintFields fields, unsigned depth);

/* Appends a sorted array of the names of `flags`. */
void nc_flat_print_flags(NcBuffer *out, unsigned flags);

/* Appends the value of one of an entity's own keys, as JSON. */
void nc_flat_print_key(NcBuffer *out, const NcFlatEntity *entity, NcEntityKey key);

/* Prints a scene: `NcFlatPrinter printer = {.out = &buffer};`, each entity in byte order of id, then the end. The
   buffer may be written out and emptied between calls. Components may come in any order: Transform is printed first,
   then the others by name. */
typedef struct {
    NcBuffer *out;
    NcPrintFields fields;
    size_t entity_count;
} NcFlatPrinter;

void nc_flat_print_entity(NcFlatPrinter *printer, const NcFlatEntity *entity);
void nc_flat_print_end(NcFlatPrinter *printer);
