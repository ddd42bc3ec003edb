#include "scenes/scene.h"

#include "assets/preload.h"
#include "base/math.h"
#include "base/number.h"
#include "registry/component.h"
#include "registry/entity.h"
#include "registry/identity.h"
#include "registry/transform.h"
#include "scenes/save.h"

/* Callbacks may create entities while a scene is being cleared, and theirs may too. */
enum { MAX_CLEARING_ROUNDS = 16 };

/* ---- Hooks ---- */

void nc_scene_listen(NcWorld *world, const NcSceneHooks *hooks) {
    NC_ARRAY_PUSH(&nc_scene_world(world)->hooks, *hooks);
}

static const char *name_of(const NcWorld *world, const NcInstance *scene) {
    return nc_asset_name(nc_world_assets(world), scene->prototype->asset);
}

void nc_scene_tell_hooks(NcWorld *world, const char *name, bool loaded) {
    NcSceneWorld *whole = nc_scene_world(world);
    world->callback_depth++;
    for (size_t i = 0; i < whole->hooks.count; i++) {
        NcSceneHooks hooks = whole->hooks.items[i];
        void (*hook)(void *, NcWorld *, const char *) = loaded ? hooks.loaded : hooks.unloading;
        if (hook)
            hook(hooks.user, world, name);
    }
    world->callback_depth--;
}

/* ---- Loading ---- */

static NcInstance *loaded_scene(const NcWorld *world, size_t position) {
    for (size_t i = 0; i < nc_instance_scene_count(world); i++) {
        NcInstance *scene = nc_instance_scene(world, i);
        if (scene->loaded && position-- == 0)
            return scene;
    }
    return NULL;
}

static NcInstance *find_loaded(const NcWorld *world, NcAsset asset) {
    for (size_t i = 0; i < nc_instance_scene_count(world); i++) {
        NcInstance *scene = nc_instance_scene(world, i);
        if (scene->loaded && scene->prototype->asset.id == asset.id)
            return scene;
    }
    return NULL;
}

const char *nc_scene_name(const NcWorld *world, size_t index) {
    const NcInstance *scene = loaded_scene(world, index);
    return scene ? name_of(world, scene) : NULL;
}

/* Marks the rows whose ids are taken, working from whichever side is the smaller. */
static void mark_taken(const NcWorld *world, const NcSceneView *view, bool *taken) {
    if (view->entity_count <= world->alive_count) {
        for (uint32_t row = 0; row < view->entity_count; row++)
            taken[row] = nc_identity_find(world, nc_scene_row_id(view, row)) != 0;
        return;
    }
    for (uint32_t index = world->nodes[0].first_child; index; index = nc_node_step(world->nodes, index, 0)) {
        size_t row = nc_scene_find(view, nc_identity_id(world, index));
        if (row != NC_NOT_FOUND)
            taken[row] = true;
    }
}

/* A row gives way, with its subtree, to a persistent entity of its id. Any other clash is an error when `adding`. */
static NcResult find_skipped(const NcWorld *world, const NcSceneView *view, bool adding, bool *skip) {
    mark_taken(world, view, skip);
    for (uint32_t row = 0; row < view->entity_count; row++) {
        uint32_t parent = view->rows[row].parent;
        NcStr id = nc_scene_row_id(view, row);
        if (parent && skip[parent - 1])
            skip[row] = true;
        else if (skip[row] && adding && !nc_instance_outlasts_scenes(world, nc_identity_find(world, id)))
            return nc_world_fail(world, NC_ERROR_EXISTS, "another entity has the id '%s'", id.data);
    }
    return NC_OK;
}

static NcResult load(NcWorld *world, NcPrototype *prototype, bool adding) {
    bool *skip = world->alive_count ? nc_alloc_zero(prototype->view.entity_count, sizeof *skip) : NULL;
    NcResult result = skip ? find_skipped(world, &prototype->view, adding, skip) : NC_OK;
    if (result == NC_OK)
        result = nc_node_make_room(world, prototype->view.entity_count);
    if (result == NC_OK) {
        NcInstance *scene = nc_instance_create(world, prototype, NC_STR(""));
        const char *name = name_of(world, scene);
        scene->loaded = true;
        nc_instantiate(world, scene, 0, skip);
        nc_component_call_added(world);
        if (!adding)
            nc_world_merge(world);
        nc_scene_tell_hooks(world, name, true);
    }
    free(skip);
    return result;
}

static NcResult find_prototype(NcWorld *world, const char *name, NcAssetKind kind, NcPrototype **prototype) {
    NcDiag diag = {0};
    *prototype = nc_prototype_find(world, nc_str(name), kind, &diag);
    return *prototype ? NC_OK : nc_world_report(world, &diag);
}

NcResult nc_scene_add(NcWorld *world, const char *scene) {
    NcPrototype *prototype;
    NcResult result = find_prototype(world, scene, NC_ASSET_SCENE, &prototype);
    if (!prototype)
        return result;
    if (find_loaded(world, prototype->asset))
        return nc_world_fail(world, NC_ERROR_EXISTS, "the scene '%s' is loaded already", scene);
    return load(world, prototype, true);
}

static NcResult check_spawn(const NcWorld *world, const NcSpawnOptions *options, NcTransform *pose) {
    if (options->parent.index && !nc_node_is_alive(world, options->parent))
        return nc_node_fail_stale(world, options->parent);
    *pose = NC_TRANSFORM_IDENTITY;
    pose->position = options->position ? *options->position : pose->position;
    pose->rotation = options->rotation ? *options->rotation : pose->rotation;
    return nc_transform_check(world, pose);
}

NcResult nc_scene_spawn(NcWorld *world, const char *prefab, const NcSpawnOptions *options, NcEntity *root) {
    NcSpawnOptions asked = options ? *options : (NcSpawnOptions){0};
    if (root)
        *root = (NcEntity){0};
    NcTransform pose;
    NcPrototype *prototype = NULL;
    NcResult result = check_spawn(world, &asked, &pose);
    if (result == NC_OK)
        result = find_prototype(world, prefab, NC_ASSET_PREFAB, &prototype);
    if (prototype)
        result = nc_node_make_room(world, prototype->view.entity_count);
    if (!prototype || result != NC_OK)
        return result;

    NcBuffer id = {0};
    nc_buffer_put_str(&id, nc_scene_row_id(&prototype->view, 0));
    nc_buffer_put(&id, ':');
    nc_number_put_int(&id, (int64_t)++world->serial);
    NcInstance *instance = nc_instance_create(world, prototype, nc_buffer_str(&id));
    nc_buffer_free(&id);
    nc_instantiate(world, instance, asked.parent.index, NULL);

    uint32_t index = instance->indices[0];
    if (asked.position)
        nc_transform_local(world, index)->position = pose.position;
    if (asked.rotation)
        nc_transform_local(world, index)->rotation = pose.rotation;
    if (asked.position || asked.rotation)
        nc_transform_mark(world, index);
    if (root)
        *root = nc_node_entity(world, index);
    nc_component_call_added(world);
    return NC_OK;
}

/* ---- Unloading ---- */

/* Makes a root of each topmost persistent entity below `root`, where it is. */
static void rescue_persistent(NcWorld *world, uint32_t root) {
    for (uint32_t index = world->nodes[root].first_child; index;) {
        bool lasts = world->nodes[index].flags & NC_ENTITY_PERSISTENT;
        uint32_t next = lasts ? nc_node_skip(world->nodes, index, root) : nc_node_step(world->nodes, index, root);
        if (lasts)
            nc_node_reparent(world, index, 0, NC_SPACE_WORLD);
        index = next;
    }
}

/* Destroys the members of one instance, or with 0 every entity, but for the persistent and their descendants. */
static void destroy_unless_persistent(NcWorld *world, uint32_t instance) {
    const NcNode *nodes = world->nodes;
    for (uint32_t index = nodes[0].first_child; index;) {
        bool lasts = nodes[index].flags & NC_ENTITY_PERSISTENT,
             goes = !lasts && (!instance || nodes[index].origin == instance);
        uint32_t next = lasts || goes ? nc_node_skip(nodes, index, 0) : nc_node_step(nodes, index, 0);
        if (goes) {
            rescue_persistent(world, index);
            nc_node_destroy(world, index);
        }
        index = next;
    }
}

/* A hook may try to unload the scene again, so it is marked as unloaded first. The extra count in `members` keeps it
   from being freed meanwhile. */
static void unload(NcWorld *world, NcInstance *scene, bool destroying) {
    scene->loaded = false;
    scene->members++;
    nc_scene_tell_hooks(world, name_of(world, scene), false);
    if (destroying)
        destroy_unless_persistent(world, scene->number);
    scene->members--;
    nc_instance_free_if_unused(world, scene);
}

NcResult nc_scene_unload(NcWorld *world, const char *scene) {
    NcAsset asset;
    NcDiag diag = {0};
    if (!nc_asset_look_up(nc_world_assets(world), nc_str(scene), NC_ASSET_SCENE, &asset, &diag))
        return nc_world_report(world, &diag);
    NcInstance *instance = find_loaded(world, asset);
    if (!instance)
        return nc_world_fail(world, NC_ERROR_NOT_FOUND, "the scene '%s' is not loaded", scene);
    unload(world, instance, true);
    nc_scene_world(world)->sweep_due = true;
    return NC_OK;
}

static void clear(NcWorld *world, bool keep_persistent) {
    for (int round = 0; round < MAX_CLEARING_ROUNDS; round++) {
        for (size_t i = nc_instance_scene_count(world); i-- > 0;) {
            NcInstance *scene = i < nc_instance_scene_count(world) ? nc_instance_scene(world, i) : NULL;
            if (scene && scene->loaded)
                unload(world, scene, false);
        }
        if (keep_persistent)
            destroy_unless_persistent(world, 0);
        while (!keep_persistent && world->nodes[0].first_child)
            nc_node_destroy(world, world->nodes[0].first_child);
        if (world->dying.count == 0 && !loaded_scene(world, 0))
            return;
        /* The last round calls nobody, so that it leaves nothing behind. */
        if (round + 1 < MAX_CLEARING_ROUNDS)
            nc_component_call_removing(world);
        nc_registry_commit(world);
    }
}

/* ---- Changing ---- */

void nc_scene_cancel(NcWorld *world) {
    NcSceneWorld *whole = nc_scene_world(world);
    if (whole->next_scene)
        whole->next_scene->users--;
    nc_save_free(whole->next_save);
    whole->next_scene = NULL;
    whole->next_save = NULL;
}

NcResult nc_scene_change(NcWorld *world, const char *scene) {
    NcPrototype *prototype;
    NcResult result = find_prototype(world, scene, NC_ASSET_SCENE, &prototype);
    if (prototype) {
        nc_scene_cancel(world);
        nc_scene_world(world)->next_scene = prototype;
        prototype->users++;
    }
    return result;
}

bool nc_scene_is_pending(const NcWorld *world) {
    NcSceneWorld *whole = nc_scene_world(world);
    return whole->next_scene || whole->next_save;
}

NcResult nc_scene_apply(NcWorld *world) {
    NcSceneWorld *whole = nc_scene_world(world);
    NcResult result = nc_world_check_safe_point(world, "change the scene");
    if (result != NC_OK)
        return result;
    /* What hooks ask for from here on waits for the next call. */
    NcPrototype *prototype = whole->next_scene;
    NcSave *save = whole->next_save;
    whole->next_scene = NULL;
    whole->next_save = NULL;
    if (prototype || save) {
        nc_preloads_note_scene_change(nc_world_assets(world));
        clear(world, prototype != NULL);
    }
    if (prototype) {
        result = load(world, prototype, false);
        prototype->users--;
    } else if (save) {
        nc_save_restore(world, save);
        nc_save_free(save);
    }
    whole->sweep_due = whole->sweep_due || prototype || save;
    nc_world_merge(world);
    return result;
}
