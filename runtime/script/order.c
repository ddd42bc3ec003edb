/* The order in which scripts run. Most frames of a game spawn and destroy a little, which must not sort them all. */
#include "script/state.h"

enum { MOST_INSERTED = 32 };

/* An entity whose Script was replaced is in the list twice; clearing its mark lets only the first stay. */
static void close_gaps(NcScripts *scripts) {
    NcEntityArray *order = &scripts->order;
    size_t kept = 0, sorted = 0;
    for (size_t i = 0; i < order->count; i++) {
        NcScriptInstance *instance = nc_script_instance(scripts, order->items[i]);
        if (instance && instance->listed && nc_entity_is_alive(scripts->world, instance->entity)) {
            instance->listed = false;
            order->items[kept++] = instance->entity;
            sorted += i < scripts->sorted_count;
        }
    }
    for (size_t i = 0; i < kept; i++)
        scripts->instances.items[order->items[i].index].listed = true;
    order->count = kept;
    scripts->sorted_count = sorted;
    scripts->order_has_gaps = false;
}

/* Moves `entities[count]` to its place among the sorted ones before it. */
static void insert(const NcWorld *world, NcEntity *entities, size_t count) {
    NcEntity entity = entities[count];
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        NcEntity pair[] = {entities[middle], entity};
        nc_world_sort_entities(world, pair, NC_COUNT_OF(pair));
        if (nc_entity_equal(pair[0], entity))
            high = middle;
        else
            low = middle + 1;
    }
    memmove(entities + low + 1, entities + low, (count - low) * sizeof *entities);
    entities[low] = entity;
}

void nc_script_order_refresh(NcScripts *scripts) {
    NcEntityArray *order = &scripts->order;
    uint64_t version = nc_world_hierarchy_version(scripts->world);
    if (!scripts->order_has_gaps && scripts->sorted_count == order->count && version == scripts->hierarchy_version)
        return;
    close_gaps(scripts);
    if (version != scripts->hierarchy_version || order->count - scripts->sorted_count > MOST_INSERTED) {
        nc_world_sort_entities(scripts->world, order->items, order->count);
    } else {
        for (size_t i = scripts->sorted_count; i < order->count; i++)
            insert(scripts->world, order->items, i);
    }
    scripts->sorted_count = order->count;
    scripts->hierarchy_version = version;
}
