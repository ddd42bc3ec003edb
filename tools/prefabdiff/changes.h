/* What changed in one file or scene, by entity and field, ready to be shown. A zeroed NcSceneChanges is empty. */
#pragma once

#include "base/json_writer.h"
#include "scene/written.h"

typedef enum { NC_CHANGE_ADDED, NC_CHANGE_REMOVED, NC_CHANGE_EDITED } NcChangeKind;

typedef struct {
    NcStr path;          /* parent, Enemy.hp, Enemy.path[2], overrides["turret"].Light */
    NcStr before, after; /* JSON on one line; empty where there is no value */
    bool before_is_default, after_is_default;
    NcStr note; /* in place of values, for what they would not show */
} NcFieldChange;

typedef struct {
    NcChangeKind kind;
    NcStr id;     /* empty for the keys of the file itself */
    NcStr old_id; /* where it was renamed */
    size_t first_field, field_count;
    NcStr summary; /* may be empty; for people, in place of the verb: "moved 1 m" */
} NcEntityChange;

typedef struct {
    NC_ARRAY(NcEntityChange) entities;
    NC_ARRAY(NcFieldChange) fields;
    NcArena arena;
} NcSceneChanges;

/* An entity's fields are added between these. One that was neither added, removed nor renamed, and has none, is then
   dropped. All texts are copied. */
void nc_changes_begin(NcSceneChanges *changes, NcChangeKind kind, NcStr id, NcStr old_id);
void nc_changes_add(NcSceneChanges *changes, NcFieldChange field);
void nc_changes_summarise(NcSceneChanges *changes, NcStr summary);
void nc_changes_end(NcSceneChanges *changes);

void nc_changes_free(NcSceneChanges *changes);

/* "2 added, 1 renamed, 3 changed". */
void nc_changes_put_summary(NcBuffer *out, const NcSceneChanges *changes);

/* "added", "removed", "renamed", "moved" or "changed": the first that is true. */
const char *nc_changes_verb(const NcSceneChanges *changes, const NcEntityChange *entity);

void nc_changes_put_text(NcBuffer *out, const NcSceneChanges *changes, bool color);

/* Writes an array called `key`. */
void nc_changes_put_json(NcJsonWriter *json, const char *key, const NcSceneChanges *changes);

/* Appends users' text for a terminal, in one of the colours below where `color` is true. */
void nc_text_put(NcBuffer *out, NcStr text, const char *style, bool color);

#define NC_STYLE_BOLD "1"
#define NC_STYLE_DIM "2"
#define NC_STYLE_RED "31"
#define NC_STYLE_GREEN "32"
#define NC_STYLE_YELLOW "33"
