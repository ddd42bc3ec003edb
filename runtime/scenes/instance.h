/* The entities made from one prototype at one time: a loaded scene, or a spawned prefab. They borrow their ids and
   names from it, and follow it through a reload. An instance lasts while it is loaded or has a member. */
#pragma once

#include "scenes/prototype.h"
#include "values/storage.h"

struct NcInstance {
    NcPrototype *prototype;
    NcStr id;          /* of a spawned prefab's root, "ROOT:N"; empty for a scene */
    uint32_t *indices; /* by row: its entity, or 0; a destroyed one stays until the merge */
    uint32_t number;   /* in the world's `instances` */
    uint32_t members;  /* its nodes, destroyed ones included until the merge */
    bool loaded;       /* a scene that has not been unloaded; otherwise only its persistent entities are left */
};

static inline bool nc_instance_is_spawned(const NcInstance *instance) {
    return instance->id.size > 0;
}

/* NULL for number 0. */
static inline NcInstance *nc_instance_at(const NcWorld *world, size_t number) {
    return nc_scene_world(world)->instances.items[number];
}

/* The instance that an entity is a member of, or NULL. */
static inline NcInstance *nc_instance_of(const NcWorld *world, uint32_t index) {
    return nc_instance_at(world, world->nodes[index].origin);
}

/* Whether an entity is persistent, or lies below one that is. */
static inline bool nc_instance_outlasts_scenes(const NcWorld *world, uint32_t index) {
    while (index && !(world->nodes[index].flags & NC_ENTITY_PERSISTENT))
        index = world->nodes[index].parent;
    return index != 0;
}

/* The scenes' instances, loaded or not, oldest first. */
static inline size_t nc_instance_scene_count(const NcWorld *world) {
    return nc_scene_world(world)->scenes.count;
}

static inline NcInstance *nc_instance_scene(const NcWorld *world, size_t position) {
    return nc_instance_at(world, nc_scene_world(world)->scenes.items[position]);
}

/* Instances are the registry's origins. */
NcOriginHooks nc_instance_origin_hooks(void);

/* With no entities yet. `id` is copied. */
NcInstance *nc_instance_create(NcWorld *world, NcPrototype *prototype, NcStr id);

/* Frees an instance that is not loaded and has no member; otherwise does nothing. */
void nc_instance_free_if_unused(NcWorld *world, NcInstance *instance);
void nc_instance_free_all(NcWorld *world);

void nc_instance_join(NcWorld *world, NcInstance *instance, uint32_t row, uint32_t index);
void nc_instance_leave(NcWorld *world, uint32_t index);

/* Leaves, but keeps the name and the id, by which it is no longer found. For an entity about to be destroyed. */
void nc_instance_detach(NcWorld *world, uint32_t index);

/* What a reference to a row means: its entity, or for a scene, the persistent one that took its place. */
NcEntity nc_instance_entity(const NcWorld *world, const NcInstance *instance, uint32_t row);

/* Looks ids up as they are spelt in the instance's own blob. */
NcIdScope nc_instance_scope(NcWorld *world, const NcInstance *instance);

/* The row that would have an id, in one instance; NC_NOT_FOUND where none would. */
size_t nc_instance_find_row(const NcInstance *instance, NcStr id);

/* The spawned instance that an id belongs to, or NULL. */
NcInstance *nc_instance_find_spawned(const NcWorld *world, NcStr id);

/* Stages a new instance's entities under `parent`, but for the rows that `skip`, which may be NULL, marks. The children
   of a marked row are marked too. There must be room for the nodes. Callbacks wait for nc_component_call_added. */
void nc_instantiate(NcWorld *world, NcInstance *instance, uint32_t parent, const bool *skip);

/* Replaces a live component's value with one of the instance's prototype. Resets `scratch`. */
void nc_instance_fill(NcWorld *world, const NcInstance *instance, NcStoredAt at, void *value, NcArena *scratch);
