#include "scenes/rebase.h"

#include "registry/component.h"
#include "registry/entity.h"
#include "registry/identity.h"
#include "registry/transform.h"
#include "scenes/instance.h"
#include "scenes/reconcile.h"
#include "schema/value.h"

/* ---- Moving to the new build ---- */

/* The entities of removed rows leave the instance while its old build can still spell their ids. */
static void renumber(NcRebase *rebase, const NcRebaseUpdate *update, NcInstance *instance) {
    NcWorld *world = rebase->world;
    uint32_t *indices = nc_alloc_zero(update->after->view.entity_count, sizeof *indices);
    for (uint32_t old = 0; old < update->before->view.entity_count; old++) {
        uint32_t index = instance->indices[old], row = update->diff.new_of_old[old];
        if (index && row == NC_NO_ROW) {
            nc_instance_detach(world, index);
            NC_ARRAY_PUSH(&rebase->removed_entities, nc_node_entity(world, index));
        } else if (index) {
            world->nodes[index].row = row;
            indices[row] = index;
        }
    }
    free(instance->indices);
    instance->indices = indices;
}

void nc_rebase_add(NcRebase *rebase, NcPrototype *before, NcPrototype *after) {
    NcWorld *world = rebase->world;
    NcRebaseUpdate update = {.before = before, .after = after};
    for (uint32_t number = 1; before->users && number < nc_scene_world(world)->instances.count; number++) {
        NcInstance *instance = nc_instance_at(world, number);
        if (!instance || instance->prototype != before)
            continue;
        if (update.instances.count == 0)
            update.diff = nc_reload_diff_make(before, after, nc_instance_is_spawned(instance));
        NC_ARRAY_PUSH(&update.instances, number);
        instance->members++; /* so that it outlasts the merge */
        if (update.diff.new_of_old)
            renumber(rebase, &update, instance);
        instance->prototype = after;
        before->users--;
        after->users++;
    }
    if (update.instances.count)
        NC_ARRAY_PUSH(&rebase->updates, update);
}

/* ---- Applying the changes ---- */

/* A new row joins where its parent is: so not below what the game destroyed, nor twice below a persistent entity. */
static void add_entities(NcWorld *world, const NcReloadDiff *diff, NcInstance *instance) {
    const NcSceneView *view = &instance->prototype->view;
    NcBuffer text = {0};
    for (uint32_t i = 0; diff->old_of_new && i < view->entity_count; i++) {
        if (diff->old_of_new[i] != NC_NO_ROW)
            continue;
        NcSceneRow row = view->rows[i];
        uint32_t parent = row.parent ? instance->indices[row.parent - 1] : 0;
        if (row.parent ? !parent : !instance->loaded)
            continue;
        NcStr id = nc_prototype_spawned_id(view, instance->id, i, &text);
        uint32_t holder = nc_identity_find(world, id);
        if (holder && !nc_instance_outlasts_scenes(world, holder))
            nc_log(world->log, NC_LOG_WARNING,
                   "the new '%.*s' is left out, with all below it: another entity has that id", NC_STR_ARG(id));
        if (holder || nc_node_make_room(world, 1) != NC_OK)
            continue;
        uint32_t index = nc_node_take(world, parent, row.layer, row.flags);
        nc_instance_join(world, instance, i, index);
        nc_component_stage(world, world->transforms, nc_node_entity(world, index));
        nc_transform_mark(world, index);
    }
    nc_buffer_free(&text);
}

static void update_attributes(NcWorld *world, const NcRebaseUpdate *update, uint32_t row, NcEntity entity) {
    const NcSceneView *old_view = &update->before->view, *view = &update->after->view;
    uint32_t old = nc_reload_diff_old_row(&update->diff, row);
    NcSceneRow before = old_view->rows[old], after = view->rows[row];
    if (!nc_str_equal(nc_scene_row_name(old_view, old), nc_scene_row_name(view, row)))
        nc_identity_clear_name(world, entity.index);
    if (before.layer != after.layer)
        nc_entity_set_layer(world, entity, after.layer);
    uint32_t changed = before.flags ^ after.flags;
    nc_entity_set_flags(world, entity, (nc_entity_flags(world, entity) & ~changed) | (after.flags & changed));
}

typedef struct {
    uint32_t index, parent, old_parent;
} Move;

/* All that move become roots first, so that no order of moves makes a cycle on the way. What the game has done since
   may still make one; that entity then stays where it was, or failing that, a root. */
static void update_entities(NcWorld *world, const NcRebaseUpdate *update, const NcInstance *instance) {
    const NcReloadDiff *diff = &update->diff;
    NC_ARRAY(Move) moves = {0};
    for (size_t i = 0; i < diff->changed_rows.count; i++) {
        uint32_t row = diff->changed_rows.items[i], index = instance->indices[row];
        if (!index)
            continue;
        update_attributes(world, update, row, nc_node_entity(world, index));
        uint32_t before = update->before->view.rows[nc_reload_diff_old_row(diff, row)].parent;
        uint32_t after = update->after->view.rows[row].parent;
        uint32_t parent = after ? nc_instance_entity(world, instance, after - 1).index : 0;
        if (nc_reload_diff_same_target(diff, before, after) || (after && !parent))
            continue;
        NC_ARRAY_PUSH(&moves, (Move){index, parent, world->nodes[index].parent});
        nc_node_reparent(world, index, 0, NC_SPACE_LOCAL);
    }
    for (size_t i = 0; i < moves.count; i++) {
        Move move = moves.items[i];
        if (!nc_node_is_within(world, move.parent, move.index))
            nc_node_reparent(world, move.index, move.parent, NC_SPACE_LOCAL);
        else if (!nc_node_is_within(world, move.old_parent, move.index))
            nc_node_reparent(world, move.index, move.old_parent, NC_SPACE_LOCAL);
    }
    NC_ARRAY_FREE(&moves);
}

static void update_component(NcRebase *rebase, const NcRebaseUpdate *update, const NcInstance *instance,
                             NcComponentChange change) {
    NcWorld *world = rebase->world;
    NcPool *pool = change.pool;
    NcEntity entity = nc_node_entity(world, instance->indices[change.row]);
    uint32_t row = nc_pool_find(pool, entity);
    bool is_added = change.before.column == NC_NO_ROW;
    if (entity.index == 0 || (row == NC_NO_ROW && !is_added))
        return;
    if (change.after.column == NC_NO_ROW) {
        if (row < pool->visible)
            NC_ARRAY_PUSH(&rebase->removed_components, (NcComponentKey){pool->id, entity});
        else /* it has just come from a save, and no callback has heard of it */
            nc_pool_erase(pool, row);
        return;
    }

    if (is_added) {
        void *live =
            row == NC_NO_ROW ? nc_component_stage(world, pool, entity) : nc_component_touch(world, pool, row, entity);
        nc_instance_fill(world, instance, change.after, live, &rebase->scratch);
        return;
    }

    NcIdScope scope = nc_instance_scope(world, instance);
    NcValue before = nc_prototype_value(update->before, change.before, &rebase->scratch);
    NcValue after = nc_prototype_value(update->after, change.after, &rebase->scratch);
    if (!nc_value_equal(pool->type, before, after))
        nc_reconcile(&scope, pool->type, nc_component_touch(world, pool, row, entity), before, after);
    nc_arena_reset(&rebase->scratch);
}

/* What the author kept does not go down with a removed entity that the game had put it under. */
static void remove_entities(NcWorld *world, const NcEntityArray *removed) {
    for (size_t i = 0; i < removed->count; i++) {
        for (uint32_t child = world->nodes[removed->items[i].index].first_child, next; child; child = next) {
            const NcInstance *instance = nc_instance_of(world, child);
            next = world->nodes[child].next;
            if (instance && !nc_instance_is_spawned(instance))
                nc_node_reparent(world, child, 0, NC_SPACE_WORLD);
        }
    }
    for (size_t i = 0; i < removed->count; i++)
        if (nc_node_is_alive(world, removed->items[i]))
            nc_node_destroy(world, removed->items[i].index);
}

/* Every entity is added before any reference is looked up, since one may lead to another scene's persistent entity. */
void nc_rebase_apply(NcRebase *rebase) {
    NcWorld *world = rebase->world;
    for (size_t u = 0; u < rebase->updates.count; u++) {
        const NcRebaseUpdate *update = &rebase->updates.items[u];
        for (size_t i = 0; i < update->instances.count; i++)
            add_entities(world, &update->diff, nc_instance_at(world, update->instances.items[i]));
    }
    for (size_t u = 0; u < rebase->updates.count; u++) {
        const NcRebaseUpdate *update = &rebase->updates.items[u];
        for (size_t i = 0; i < update->instances.count; i++) {
            NcInstance *instance = nc_instance_at(world, update->instances.items[i]);
            update_entities(world, update, instance);
            for (size_t c = 0; c < update->diff.components.count; c++)
                update_component(rebase, update, instance, update->diff.components.items[c]);
            instance->members--;
            nc_instance_free_if_unused(world, instance);
        }
    }
    remove_entities(world, &rebase->removed_entities);
    nc_properties_fit_all(world);
}

void nc_rebase_finish(NcRebase *rebase) {
    NcWorld *world = rebase->world;
    nc_component_call_added(world);
    for (size_t i = 0; i < rebase->removed_components.count; i++) {
        NcComponentKey key = rebase->removed_components.items[i];
        if (nc_node_is_alive(world, key.entity) && nc_component_has(world, key.entity, key.type))
            nc_component_remove(world, key.entity, key.type);
    }

    for (size_t i = 0; i < rebase->updates.count; i++) {
        nc_reload_diff_free(&rebase->updates.items[i].diff);
        NC_ARRAY_FREE(&rebase->updates.items[i].instances);
    }
    NC_ARRAY_FREE(&rebase->updates);
    NC_ARRAY_FREE(&rebase->removed_entities);
    NC_ARRAY_FREE(&rebase->removed_components);
    nc_arena_free(&rebase->scratch);
}
