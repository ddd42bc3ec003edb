/* The inside of the resolver. A unit is one scene, prefab or model on its way through three stages:

     read      the document is parsed an entity at a time. Plain entities get their values; instances only name their
               prefab (unit_read.c). A model's nodes are read likewise (unit_model.c)
     measured  the prefabs below it are measured, so its own size is known before any memory is spent (resolver.c)
     expanded  each instance is copied from its prefab and overridden (unit_instance.c), and then ids are looked up and
               the hierarchy is checked (unit_link.c)

   A mistake must not be blamed on the files that use it. So where a prefab cannot be had, its instances are *unknown*:
   whatever is said about their insides is believed. */
#pragma once

#include "project/node_rules.h"
#include "scene/lay/lay.h"
#include "scene/resolver.h"
#include "scene/rules.h"

typedef enum { NC_UNIT_UNREAD, NC_UNIT_READ, NC_UNIT_MEASURING, NC_UNIT_MEASURED, NC_UNIT_EXPANDED } NcUnitStage;

/* Facts about one entity of the document, as bits. */
enum {
    NC_MEMBER_INSTANCE = 1,
    NC_MEMBER_HAS_PARENT = 2,
    NC_MEMBER_DEFERRED = 4,
    NC_MEMBER_SUSPECT = 8,
    NC_MEMBER_NAMES_AMBIGUOUS = 16
};

/* An id in an entity field that only the expanded scene can vouch for. */
typedef struct {
    NcStr id;
    uint32_t member;
    NcStr property; /* of a model's node: the custom property that holds it, or empty */
} NcMention;

typedef NC_ARRAY(NcMention) NcMentionArray;

/* With every prefab expanded, and nothing removed. */
typedef struct {
    uint64_t entities, bytes;
    size_t longest_key;
    unsigned depth;
} NcUnitSize;

/* A model's node, apart from all that is laid over it. */
typedef struct {
    const NcFlatComponent *components; /* its Transform, and then its MeshRenderer if it has a mesh */
    bool has_mesh, is_hidden;
    NcSpan layers; /* in the unit's `document` */
} NcUnitNode;

typedef struct NcUnit {
    NcResolved result; /* first: a result is its unit */
    NcResolver *resolver;
    NcFile file;
    NcUnitStage stage;
    bool failed;       /* it has an error, or something that it uses has */
    bool usable;       /* it can be instanced */
    bool incomplete;   /* it holds an unknown instance, at any depth */
    bool too_large;    /* it is past a limit, or holds a prefab that is */
    bool breaks_rules; /* it, or a prefab within it, with an error. It is sound all the same */
    bool is_instanced;
    NcUnitSize size;

    NcArena arena;
    NcDiag diag; /* until nc_unit_flush */
    NcDiag breaches;
    NcDocument document; /* of a model: its `roles` */
    uint8_t *facts;
    const NcResolved **prefabs;
    NC_ARRAY(NcFlatEntity) entities; /* an entity with a `parent` text and no parent link is waiting for unit_link.c */
    NC_ARRAY(NcEntityLinks) links;
    NC_ARRAY(NcUse) uses;
    /* As written -> index of `uses`, by kind. Those of `prefab` are under NC_ASSET_NONE, and Animators' come last. */
    NcMap known_paths[NC_ASSET_KIND_COUNT + 1];
    NcStrArray animated;
    NcMentionArray mentions;
    NcIntMap removals; /* the hash of a removed id -> where its removal is written */

    /* Of a model. */
    bool has_read_nodes;
    NcStr shown_name, roles;
    NcUnitNode *nodes;
    NcNodeRules rules;
    NcStrArray idle_properties; /* the distinct names of the custom properties that set nothing */
    NcMap idle_index;

    /* The first instance through which it was reached. */
    const struct NcUnit *user;
    NcLocation used_at;
} NcUnit;

/* A script or a material, read once. */
typedef struct {
    bool ok;
    const NcType *properties;
} NcCheckedAsset;

struct NcResolver {
    NcProject *project;
    NcResolverOptions options;
    NcDiag *diag;
    NcArena arena;
    NC_ARRAY(NcUnit *) units;
    NcMap unit_index;
    NC_ARRAY(NcCheckedAsset) assets;
    NcMap asset_index;
    NcFileArray named_models;
    NC_ARRAY(NcModelView) outlines; /* of the models that are animated; with no nodes where one could not be read */
    NcMap outline_index;

    NcIntMap node_rule_uses; /* the address of a `nodes` rule of a model that was read -> whether it has picked one */
    NcRules rules;
    bool has_read_rules, has_wrong_rule;

    const NcType *flag_type, *material_type;
    NcFlatComponent default_transform;
    size_t offers_made; /* see nc_unit_suggest */
};

/* Whether anything within an instance of `prefab`, which may be NULL, is unknown. */
static inline bool nc_unit_is_unknown(const NcResolved *prefab) {
    return !prefab || ((const NcUnit *)prefab)->incomplete;
}

/* ---- resolver.c ---- */

/* The member that has this id, or NC_NOT_FOUND; and where a member is written. */
size_t nc_unit_find_member(const NcUnit *unit, NcStr id);
NcLocation nc_unit_locate_member(const NcUnit *unit, size_t member);

/* The unit of a file, which may be unread. */
NcUnit *nc_unit_of_file(NcResolver *resolver, NcFile file);

/* Passes the unit's messages on, each with the chain of prefabs that led to it. */
void nc_unit_flush(NcUnit *unit);

/* ---- unit_read.c ---- */

void nc_unit_read(NcUnit *unit);

/* Makes room for the members, which are then to be filled. */
void nc_unit_make_members(NcUnit *unit, size_t count);

/* The bytes that count towards NC_LIMIT_SCENE_BYTES. */
uint64_t nc_unit_weigh(const NcFlatEntity *entity);

/* ---- unit_entity.c ---- */

/* The state of laying a unit's JSON over its entities. Begin it in place, and do not move it. */
typedef struct {
    NcUnit *unit;
    NcLayer layer;
    uint32_t member; /* the document's entity that is being read */
    NcMentionArray *mentions;
    bool base_unknown;
    bool takes_any_node; /* in an Animator, where "model#node" needs no mesh */
    bool had_error;      /* in the entity that was laid last */
    bool in_job;         /* other threads share the unit, so nothing new may be looked up */
    bool deferred;       /* in a job, something had to be */
    NC_ARRAY(NcFlatComponent) components;

    /* In a model. Messages wait in `layer.diag` until nc_laying_blame_node passes them on. */
    NcDiag *node_diag;
    NcStr property;          /* that is being laid */
    NcNodeLayerArray *trace; /* may be NULL */
} NcLaying;

void nc_laying_begin(NcLaying *laying, NcUnit *unit, NcArena *arena, NcDiag *diag, NcMentionArray *mentions);
void nc_laying_end(NcLaying *laying);

/* Makes an entity that nothing has been laid over. */
void nc_unit_blank_entity(const NcUnit *unit, NcStr id, uint32_t member, NcFlatEntity *entity, NcEntityLinks *links);

/* Lays `name`, `layer`, `flags` and `components` over an entity, and checks that no other key is out of place. */
void nc_laying_entity(NcLaying *laying, const NcJson *json, bool is_override, NcFlatEntity *entity,
                      NcEntityLinks *links);

/* Lays one of those four keys, and passes over any other. */
void nc_laying_key(NcLaying *laying, NcEntityKey key, const NcJson *json, NcFlatEntity *entity, NcEntityLinks *links);

/* Gives the entity this component, in place of any that it has of that type. */
void nc_laying_put_component(NcLaying *laying, NcFlatEntity *entity, NcFlatComponent component);

/* The id in a `parent` that is not null; empty after an error. It borrows from the JSON. */
NcStr nc_laying_parent(NcLaying *laying, const NcJson *json);

/* ---- unit_model.c ---- */

/* Reads which nodes a model has, unless that has been done. That is all that `model#node` needs, and it reads no other
   file, so a model's own layers and prefabs may name its nodes. */
void nc_unit_read_nodes(NcUnit *unit);

/* The stages of a model: see nc_unit_read and nc_unit_link. */
void nc_unit_read_model(NcUnit *unit);
void nc_unit_link_model(NcUnit *unit);

/* Readies a laying that has begun for a model's nodes. `said` is empty, and is so again after each node. */
void nc_laying_begin_nodes(NcLaying *laying, NcDiag *said);

/* Lays all the layers of node `laying->member` over the node itself, or over the root of its prefab. */
void nc_laying_node(NcLaying *laying, NcArena *scratch, NcFlatEntity *entity, NcEntityLinks *links);

/* Passes on what has been said since the last call, as being about this node, and about `property` unless empty. */
void nc_laying_blame_node(NcLaying *laying, NcStr property);

void nc_laying_trace(NcLaying *laying, NcNodeSource source, const NcJson *json, const NcJson *rule,
                     const NcFlatEntity *entity);

/* The id that a node means by `name`. In each copy of a collection, that is the copy's own object of that name. */
NcStr nc_laying_node_reference(NcLaying *laying, NcStr name);

/* ---- unit_properties.c ---- */

/* `properties` is an object in the unit's document. */
void nc_laying_properties(NcLaying *laying, NcSpan properties, NcArena *scratch, NcFlatEntity *entity,
                          NcEntityLinks *links);

/* Adds the one note about the properties that set nothing, if there are any. */
void nc_unit_note_idle_properties(NcUnit *unit);

/* ---- unit_assets.c ---- */

/* The name of the asset written at `json`; the unit that a `prefab` names. Empty, or NULL, after an error. */
NcStr nc_laying_asset(NcLaying *laying, NcAssetKind kind, const NcJson *json);
const NcResolved *nc_laying_prefab(NcLaying *laying, const NcJson *json);

/* Reads a script, a material or JSON data, unless that has been done. Any other file is sound. */
NcCheckedAsset nc_unit_check_asset(NcResolver *resolver, NcFile file, NcAssetKind used_as);

/* The properties of a script that has been read, by its name. */
const NcType *nc_unit_known_script(const NcResolver *resolver, NcStr name);

/* Passes on what an importer said, with files named as users see them, and frees it. */
void nc_unit_take_messages(const NcResolver *resolver, NcDiag *to, NcDiag *from);

/* ---- unit_instance.c ---- */

/* Expands the instance `laying->member`, whose prefab is expanded. */
void nc_laying_instance(NcLaying *laying, NcArena *scratch);

/* ---- unit_link.c ---- */

void nc_unit_link(NcUnit *unit);

/* Whether no entity has this id, and none of an unknown instance can. */
bool nc_unit_lacks(const NcUnit *unit, NcStr id);

void nc_unit_advise_of_ambiguity(NcDiag *diag, NcLocation where, NcStr id);

/* Hints at the id of `scene`, or with `keys` its key, that is nearest to `typed`. A resolver does so only so often. */
void nc_unit_suggest(NcLaying *laying, const NcResolved *scene, bool keys, NcStr typed);

/* ---- unit_animation.c ---- */

void nc_unit_check_animation(NcUnit *unit);

/* ---- unit_rules.c ---- */

/* Reports each rule that `entity` breaks and `base`, which may be NULL, does not. `json` is what was laid over it. */
void nc_laying_check_rules(NcLaying *laying, const NcFlatEntity *entity, const NcFlatEntity *base, const NcJson *json);
