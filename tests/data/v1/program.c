#include "components.h"

#include <nckit/nckit.h>

#include <stdio.h>

static NcResult setup(void *user, NcApp *app) {
    return NC_COMPONENT_BIND(nc_app_world(app), Everything, (NcComponent *)user);
}

static void update(void *user, NcApp *app, float seconds) {
    NcWorld *world = nc_app_world(app);
    NcEntity hero = nc_entity_find(world, "hero"), made;
    const Everything *all = nc_component_get(world, hero, *(NcComponent *)user);
    printf("%s %d %s %u %.4f\n", nc_entity_name(world, hero), all->count, all->label.text, all->steps.count, seconds);

    NcVariant value;
    if (nc_field_get(world, hero, "Everything.drops[1].count", &value) == NC_OK)
        printf("gold %d\n", value.as.integer);
    if (nc_entity_create(world, &(NcEntityOptions){.id = "made", .parent = hero}, &made) == NC_OK &&
        nc_transform_set_position(world, made, NC_SPACE_LOCAL, (NcVec3){0, 2, 0}) == NC_OK)
        printf("made at %g\n", nc_transform_matrix(world, made)->m[13]);
    for (NcView view = nc_view(world, (NcComponent[]){NC_COMPONENT_LIGHT}, 1); nc_view_next(&view);)
        printf("%s %d\n", nc_entity_id(world, view.entity),
               ((const NcLight *)view.components[0])->type == NC_LIGHT_TYPE_SPOT);
    NcRayHit hit;
    if (nc_physics_raycast(nc_app_physics(app), &(NcRay){.origin = {0, 1, 3}, .direction = {0, 0, -1}}, &hit))
        printf("hit %s\n", nc_entity_id(world, hit.entity));
    nc_app_quit(app, 3);
}

int main(int argc, char **argv) {
    NcComponent everything;
    return nc_app_main(argc, argv, &(NcGame){.setup = setup, .update = update, .user = &everything});
}
