/* What the changes from a commit to the work tree do to a project's scenes and prefabs. */
#pragma once

#include "build/graph.h"
#include "prefabdiff/impact/base_files.h"
#include "prefabdiff/markdown.h"
#include "prefabdiff/model_digest.h"
#include "prefabdiff/resolved_diff.h"
#include "scene/drift.h"

/* The project at one of the two times. */
typedef struct {
    NcProject project;
    NcGraph graph; /* imports models and scripts, and builds the packs for pictures */
    NcResolver *resolver;
    NcDiag diag;
    bool is_open;
} NcRevision;

typedef enum {
    NC_FINDING_MASKED, /* a prefab's change does not reach an entity, because of an override */
    NC_FINDING_DRIFT,  /* plus an NcDriftKind */
    NC_FINDING_KIND_COUNT = NC_FINDING_DRIFT + NC_DRIFT_KIND_COUNT,
} NcFindingKind;

typedef struct {
    NcFindingKind kind;
    NcStr id, path, text;
    NcStr file; /* that holds the override */
} NcFinding;

typedef NC_ARRAY(NcFinding) NcFindingArray;

enum { NC_PICTURE_DIFFERENCE = NC_VERSION_COUNT, NC_PICTURE_COUNT };

typedef struct {
    NcBytes png[NC_PICTURE_COUNT]; /* before, after and their difference; each may be empty */
    NcStr failure;                 /* why one is missing */
    double changed_share;          /* of the pixels */
} NcPictures;

typedef struct {
    NcStr names[NC_VERSION_COUNT];
    bool is_exact;  /* its content is as it was */
    bool is_listed; /* by itself: a scene or a prefab is listed with its changes, and a folder by its files */
} NcFileMove;

/* A model that a changed file reaches. What `same` means is in model_digest.h. */
typedef struct {
    NcModelDigest versions[NC_VERSION_COUNT];
    bool same_shape, same_picture, same_clips;
} NcImpactModel;

typedef struct NcImpactFile NcImpactFile;
typedef NC_ARRAY(NcImpactFile *) NcImpactFileArray;

struct NcImpactFile {
    NcAssetKind kind;
    NcStr name, old_name;                         /* they differ where it has moved */
    const NcResolved *versions[NC_VERSION_COUNT]; /* NULL where the file is absent */
    NcFlatScene scenes[NC_VERSION_COUNT];         /* their entities, with moved files under their new names */
    NcSceneChanges changes;                       /* changed assets included */
    NcImpactFileArray spawners;                   /* to compare again if it turns out to have changed */
    bool is_queued, was_compared;
    NcFindingArray findings;
    NcPictures pictures;

    /* Changes of values alone, worked out when first asked for. */
    NcSceneChanges value_changes;
    NcMap value_change_index; /* id -> index in their entities */
    bool has_value_changes;

    /* Changes of prefabs to entities that this file, or a prefab within it, removes; worked out likewise. */
    NcFindingArray removed_changes;
    bool has_removed_changes;
};

typedef struct NcAssetGraph NcAssetGraph;

/* Open it in place, and do not move it. */
typedef struct {
    const char *revision;
    NcBaseFiles base;
    NcRevision revisions[NC_VERSION_COUNT];
    NcAssetGraph *assets;
    bool project_changed;

    NC_ARRAY(NcFileMove) moves;
    NcMap move_index[NC_VERSION_COUNT]; /* by the name at each time */
    NC_ARRAY(NcImpactModel *) models;
    NcMap model_index;

    NcImpactFileArray files; /* all that were looked at */
    NcMap file_index;
    NcImpactFileArray queue;    /* those to compare */
    NcImpactFileArray affected; /* those with something to report: scenes, then prefabs, by name */
    NcDiag new_errors;          /* those of the work tree that the commit did not have */
    NcStr no_pictures;          /* why there are none at all */
    NcArena arena;
} NcImpact;

/* analysis.c */

/* Fails where git does, there is nothing to compare, or a file cannot be read at all. Close it either way. */
NC_MUST_USE bool nc_impact_open(NcImpact *impact, NcStr root, const char *revision, NcDiag *diag);
void nc_impact_close(NcImpact *impact);

/* What a file is now, or else what it was: a converter may make a scene of anything. */
NcAssetKind nc_impact_kind(const NcImpact *impact, NcStr name);

/* A scene, prefab or model, resolved at both times. */
NcImpactFile *nc_impact_file(NcImpact *impact, NcStr name);

/* How the values of a file's entities changed; and those of one entity, or NULL where they did not. */
const NcSceneChanges *nc_impact_value_changes(NcImpactFile *file);
const NcEntityChange *nc_impact_value_change(NcImpactFile *file, NcStr id);

/* Whether the prefab `name` is known to have changed. If not, `spawner` is compared again once it is. */
bool nc_impact_await_change(NcImpact *impact, NcImpactFile *spawner, NcStr name);

/* moves.c */

NC_MUST_USE bool nc_impact_find_moves(NcImpact *impact, NcDiag *diag);

/* The move of the file that has `name` at that time, or NULL. */
const NcFileMove *nc_impact_move(const NcImpact *impact, size_t side, NcStr name);

/* A file of no known kind is listed as moved only once it turns out to be the game's data. */
void nc_impact_list_move(NcImpact *impact, NcStr name);

/* What a file was called at the base; and how an asset of the base, with any `#part`, is named now. */
NcStr nc_impact_old_name(const NcImpact *impact, NcStr name);
NcStr nc_impact_new_reference(NcImpact *impact, NcAssetName asset);

/* The scene with the latter done to each of its assets. */
NcFlatScene nc_impact_follow_moves(NcImpact *impact, NcFlatScene scene);

/* asset_notes.c */

/* Sets the file's `changes`. */
void nc_impact_compare(NcImpact *impact, NcImpactFile *file);

/* asset_graph.c */

/* Whether the file has another converter than it had, or other settings among those that bear on `kind`. */
bool nc_impact_settings_differ(const NcImpact *impact, NcAssetKind kind, NcStr path);

/* Follows everything that the files use in the work tree, to find what a changed file reaches. */
NcAssetGraph *nc_asset_graph_open(NcImpact *impact, const NcStrArray *files);
void nc_asset_graph_close(NcAssetGraph *graph);

/* The name of a changed file that `asset` is, or is made from; empty with none. */
NcStr nc_asset_graph_cause(const NcAssetGraph *graph, NcAssetName asset);

/* Adds an error for each file whose uses could not be learnt. */
void nc_asset_graph_report(const NcAssetGraph *graph, const NcImpact *impact, NcDiag *diag);

/* masks.c */

void nc_impact_add_finding(NcImpact *impact, NcImpactFile *file, NcFinding finding);
void nc_impact_find_masks(NcImpact *impact, NcImpactFile *file);

/* report.c, page.c and pictures.c */

const char *nc_finding_name(NcFindingKind kind);

/* "2 scenes and 1 prefab are affected since 1a2b3c4 (main)"; "3 changed, 1 masked". */
NcStr nc_impact_headline(const NcImpact *impact, NcArena *arena);
NcStr nc_impact_file_summary(const NcImpactFile *file, NcArena *arena);

/* "b.png: moved from a.png"; "file:line: text". */
NcStr nc_impact_move_line(const NcFileMove *move, NcArena *arena);
NcStr nc_impact_error_line(const NcMessage *message, NcArena *arena);

void nc_impact_put_text(NcBuffer *out, const NcImpact *impact, bool color);
void nc_impact_put_markdown(NcMarkdown *page, const NcImpact *impact);
void nc_impact_put_json(NcBuffer *out, const NcImpact *impact);
void nc_impact_put_html(NcBuffer *out, const NcImpact *impact);

/* Draws each changed scene at both times with the ncplay beside this program. What fails is noted, not reported. */
void nc_impact_take_pictures(NcImpact *impact);
