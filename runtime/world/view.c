#include "world/state.h"

enum { PREFETCH_DISTANCE = 2048 };

/* ---- Spans ---- */

/* Destroying moves no row, so that it upsets no walk in progress. The price is paid by the next span. */
static void hide_dying(const NcWorld *world, NcPool *pool) {
    for (; pool->hidden_dying < world->dying.count; pool->hidden_dying++) {
        uint32_t row = nc_pool_find(pool, world->dying.items[pool->hidden_dying]);
        if (row < pool->visible)
            nc_pool_hide(pool, row);
    }
}

NcComponentSpan nc_component_span(const NcWorld *world, NcComponent type) {
    NcPool *pool = nc_types_pool(world, type);
    if (!pool || pool->free_storage)
        return (NcComponentSpan){0};
    hide_dying(world, pool);
    return (NcComponentSpan){pool->rows.entities, pool->rows.cells, pool->visible};
}

void *nc_component_edit_span(NcWorld *world, NcComponent type, NcComponentSpan *span) {
    NcPool *pool = nc_types_pool(world, type);
    *span = (NcComponentSpan){0};
    if (!pool) {
        nc_types_fail_unknown(world, type);
        return NULL;
    }
    if (pool == world->transforms || pool->free_storage) {
        nc_world_fail(world, NC_ERROR_INVALID, "%.*s cannot be edited as a span; use a view",
                      NC_STR_ARG(pool->declared.name));
        return NULL;
    }
    *span = nc_component_span(world, type);
    for (uint32_t row = 0; pool->watches.count && row < span->count; row++)
        nc_watch_publish(pool, span->entities[row], NC_CHANGE_EDITED);
    return pool->rows.cells;
}

/* ---- Views ---- */

NcView nc_view(const NcWorld *world, const NcComponent *types, size_t count) {
    NcView view = {.private_ = {.world = world}};
    if (count == 0 || count > NC_VIEW_MAX_TYPES) {
        nc_world_fail(world, NC_ERROR_RANGE, "a view takes from 1 to %d types, not %zu", NC_VIEW_MAX_TYPES, count);
        return view;
    }
    NcPool **pools = view.private_.pools;
    for (uint32_t i = 0; i < count; i++) {
        pools[i] = nc_types_pool(world, types[i]);
        if (!pools[i]) {
            nc_types_fail_unknown(world, types[i]);
            return view;
        }
        if (pools[i]->visible < pools[view.private_.driver]->visible)
            view.private_.driver = i;
    }
    view.private_.count = (uint32_t)count;
    view.private_.row = pools[view.private_.driver]->visible;
    return view;
}

/* Rows are walked from the last to the first: removing the current one fills its gap with a row already seen. */
__attribute__((noinline)) static bool next_of_any(NcView *view) {
    const NcWorld *world = view->private_.world;
    const NcPool *driver = view->private_.pools[view->private_.driver];
    for (uint32_t row = NC_MIN(view->private_.row, driver->visible); row-- > 0;) {
        NcEntity entity = driver->rows.entities[row];
        bool found = world->dying.count == 0 || world->nodes[entity.index].state & NC_NODE_ALIVE;
        for (uint32_t i = 0; found && i < view->private_.count; i++) {
            const NcPool *pool = view->private_.pools[i];
            uint32_t its_row = pool == driver ? row : nc_pool_find(pool, entity);
            found = its_row < pool->visible;
            view->components[i] = found ? nc_pool_value(pool, its_row) : NULL;
        }
        if (found) {
            view->entity = entity;
            view->private_.row = row;
            return true;
        }
    }
    view->private_.row = 0;
    return false;
}

/* With a call between steps the processor does not look far enough ahead by itself. */
static const void *fetch(const NcPool *pool, uint32_t row) {
    size_t offset = (size_t)row * pool->stride;
    __builtin_prefetch(pool->rows.cells + (offset - NC_MIN(offset, (size_t)PREFETCH_DISTANCE)));
    return pool->rows.cells + offset;
}

/* The usual step takes no loop and no call: two pooled types, nothing destroyed, and the very next row has both. */
bool nc_view_next(NcView *view) {
    if (view->private_.row == 0)
        return false;
    if (view->private_.count != 2 || view->private_.world->dying.count)
        return next_of_any(view);
    uint32_t first = view->private_.driver, row = view->private_.row - 1;
    const NcPool *driver = view->private_.pools[first], *other = view->private_.pools[first ^ 1];
    if (row >= driver->visible || driver->free_storage)
        return next_of_any(view);
    NcEntity entity = driver->rows.entities[row];
    uint32_t other_row = entity.index < other->link_count ? other->links[entity.index].row - 1 : NC_NO_ROW;
    if (other_row >= other->visible)
        return next_of_any(view);
    view->private_.row = row;
    view->entity = entity;
    view->components[first] = fetch(driver, row);
    view->components[first ^ 1] = fetch(other, other_row);
    return true;
}

void *nc_view_edit(NcWorld *world, const NcView *view, size_t position) {
    if (position >= view->private_.count) {
        nc_world_fail(world, NC_ERROR_RANGE, "the view has no type at position %zu", position);
        return NULL;
    }
    const NcPool *pool = view->private_.pools[position];
    if (pool == world->transforms || pool->watches.count)
        return nc_component_edit(world, view->entity, pool->id);
    return (void *)view->components[position];
}
