/* The one way to walk a source file's JSON beside its meaning.

   A cursor says what belongs at one place of a file: an entity, one of its keys, or a value of some type, and what
   that value is laid over. It is a small value that holds no JSON, so one cursor serves every version of the place in
   a diff or a merge, whether it is parsed, still text, or being edited. Start at a file, an entity or a value, and step
   down by a member's name or to an element:

       NcCursor entity = nc_cursor_at_entity(id, is_instance);
       NcCursor components = nc_cursor_member(&reading, entity, NC_STR("components"));

   nc_cursor_walk takes those steps for one parsed value. Files are taken as they are written, perhaps with mistakes,
   prefabs missing and components unknown. So no step fails or reports: it may lead to NC_CURSOR_UNKNOWN, and all below
   that is unknown too. Validating and computing values is the job of scene/lay. */
#pragma once

#include "scene/resolver.h"

/* The project in whose terms files are read. */
typedef struct {
    const NcSchema *schema;
    NcResolver *resolver; /* for scripts' properties and prefabs' hierarchies; may be NULL */
    NcArena *scratch;     /* grows with each call; its owner resets it */
    bool content_only;    /* asks comparisons to leave out `parent` and entity fields, as in finding renames */
    NcDiag *diag;         /* what `resolver` reports to; a merge empties it */
} NcReading;

typedef enum {
    NC_CURSOR_UNKNOWN,
    NC_CURSOR_FILE,
    NC_CURSOR_VERSION,
    NC_CURSOR_ENTITY,     /* also a member of `overrides` */
    NC_CURSOR_ENTITY_KEY, /* the value of `key` */
    NC_CURSOR_VALUE,      /* of `type` */
    NC_CURSOR_LIST_ENTRY, /* "changed" or "added" of a list edit, or one entry of it; `type` is the list's element */
} NcCursorKind;

typedef struct {
    NcCursorKind kind;
    NcEntityKey key; /* none but for NC_CURSOR_ENTITY_KEY */
    const NcType *type;
    const NcValue *base;  /* what the value is laid over; NULL where that comes from a prefab that is not in hand */
    const NcField *field; /* where the value is a field of a struct or of a script's properties */
    union {
        const NcSchema *schema;        /* of an entity's `components` */
        const NcType *properties;      /* of a Script: what its script declares, where that is known */
        const NcMapEntry *base_by_key; /* of a keyed list: see nc_cursor_index_keys */
    };
    NcStr id;      /* the resolved id of the entity that holds the value; may be left empty */
    bool inherits; /* it is an override, so leaving it out is not the same as spelling out a default */
    bool optional; /* writing it, even as {}, adds something: a component, a map entry */
    bool in_base;  /* the base above it holds it, and `base` is that value; otherwise `base` is only a default */
} NcCursor;

/* The prefab at a path as written, or NULL where it cannot be had. */
const NcResolved *nc_reading_prefab(const NcReading *reading, NcStr path);

/* ---- Starting ---- */

/* The root of the file called `name`. Its "entities" are unknown from here, as they are parsed one at a time. */
NcCursor nc_cursor_at_file(const NcReading *reading, NcStr name);

static inline NcCursor nc_cursor_at_entity(NcStr id, bool is_instance) {
    return (NcCursor){.kind = NC_CURSOR_ENTITY, .id = id, .inherits = is_instance, .optional = true};
}

/* An override of a value that is in hand, or with `base` NULL of one that is not. Steps from here follow the base down.
   With `type` NULL the cursor is unknown. */
static inline NcCursor nc_cursor_over(const NcType *type, const NcValue *base) {
    return (NcCursor){type ? NC_CURSOR_VALUE : NC_CURSOR_UNKNOWN, .type = type, .base = base, .inherits = true,
                      .in_base = base};
}

/* ---- Stepping ---- */

/* To a member of an object, which may be named by an old name, and to any element of an array. From a value or below
   it, `reading` may be NULL. */
NcCursor nc_cursor_member(const NcReading *reading, NcCursor object, NcStr name);
NcCursor nc_cursor_element(NcCursor array);

/* The type of a Script's properties depends on its path. This learns it from two versions of the component, either of
   which may be NULL, where they agree on that. Any other cursor is returned as it is. */
NcCursor nc_cursor_with_script(const NcReading *reading, NcCursor cursor, const NcJson *a, const NcJson *b);

/* A step into the edit of a keyed list searches its base. Call this before many of them, and each is logarithmic. */
NcCursor nc_cursor_index_keys(NcCursor cursor, NcArena *arena);

/* ---- Asking ---- */

static inline bool nc_cursor_has_kind(NcCursor cursor, NcTypeKind kind) {
    return cursor.kind == NC_CURSOR_VALUE && cursor.type->kind == kind;
}

bool nc_cursor_is_script(NcCursor cursor);

/* The name by which a member is matched: a component's or a field's present one where `key` is an old one. */
NcStr nc_cursor_member_name(NcCursor object, NcStr key);

/* Whether an object here is compared and merged by its members; otherwise it is one value. */
bool nc_cursor_has_members(NcCursor cursor);

/* Whether leaving the value out means the same as {}. */
bool nc_cursor_absent_is_empty(NcCursor cursor);

/* Appends the JSON that leaving the value out stands for; false where it stands for nothing, or is not known. */
bool nc_cursor_put_default(NcBuffer *out, NcCursor cursor);

/* Appends the step from an object at `cursor` to one of its members. */
void nc_cursor_put_step(NcBuffer *path, NcCursor cursor, NcStr name);

/* ---- Walking ---- */

/* One parsed value, with those that hold it. It lasts for the visitor's call. */
typedef struct NcVisit {
    NcCursor cursor;
    const NcJson *json;
    const struct NcVisit *parent; /* NULL where the walk began */
} NcVisit;

/* Returns whether to visit what is inside. */
typedef bool NcVisitor(void *context, const NcVisit *visit);

/* Visits `json`, and then all within it, in source order. A walk that began at an entity knows the properties of a
   script that comes from a prefab too. */
void nc_cursor_walk(const NcReading *reading, NcCursor cursor, const NcJson *json, NcVisitor *visitor, void *context);

/* The member of `overrides` that a value is, or lies within; or NULL. */
const NcJson *nc_visit_override(const NcVisit *visit);
