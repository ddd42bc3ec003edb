/* Compares resolved scenes, whose components may have been declared differently. */
#pragma once

#include "prefabdiff/changes.h"

/* Ids are distinct. */
typedef struct {
    const NcFlatEntity *entities;
    size_t count;
} NcFlatScene;

static inline NcFlatScene nc_flat_scene_of(const NcResolved *scene) {
    return scene ? (NcFlatScene){scene->entities, scene->count} : (NcFlatScene){0};
}

typedef struct {
    /* May be NULL. Called for each entity that both scenes have, to add what comparing values does not show. */
    void (*annotate)(void *context, const NcFlatEntity *before, const NcFlatEntity *after, NcSceneChanges *changes);
    void *context;
} NcResolvedDiffOptions;

/* In byte order of id. */
void nc_resolved_diff_changes(NcFlatScene before, NcFlatScene after, NcResolvedDiffOptions options,
                              NcSceneChanges *changes);

/* Appends {"entities": {id: what to lay over it}}, or {}. Returns whether anything changed. */
bool nc_resolved_diff_overrides(NcFlatScene before, NcFlatScene after, NcPrintFields fields, NcBuffer *out);

/* An entity's component for a type of another revision's schema, of which either may know the other's name as an old
 * one. */
const NcFlatComponent *nc_flat_find_version(const NcFlatEntity *entity, const NcComponentType *type);

/* Compares one of the own keys. Two names that each merely follow their entity's id are the same. */
bool nc_entity_key_same(NcEntityKey key, const NcFlatEntity *a, const NcFlatEntity *b);
