/* The time of a step, through nckit's world and on bare ODE. Prints a case's name and the two, in seconds of CPU. */
#include "physics/physics.h"
#include "base/math.h"

#include <ode/ode.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { AWAKE = 1000, IDLE = 10000, SETTLING_STEPS = 60, TIMED_STEPS = 120, MOST_CONTACTS = 4 };

#define STEP (1.0 / 60)

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Piles of `height` cubes, in rows of 32. */
static NcVec3 place_of(int index, int height) {
    int pile = index / height, row = pile / 32;
    return (NcVec3){(float)(pile % 32) * 1.5f, 0.51f + 1.01f * (float)(index % height), (float)row * 1.5f};
}

typedef struct {
    dWorldID world;
    dJointGroupID contacts;
    dSpaceID space;
} Bare;

static void collide_bare(void *context, dGeomID a, dGeomID b) {
    const Bare *bare = context;
    dContact contacts[MOST_CONTACTS] = {0};
    int count = dCollide(a, b, MOST_CONTACTS, &contacts[0].geom, sizeof(dContact));
    for (int i = 0; i < count; i++) {
        contacts[i].surface = (dSurfaceParameters){.mode = dContactApprox1, .mu = 0.6};
        dJointAttach(dJointCreateContact(bare->world, bare->contacts, &contacts[i]), dGeomGetBody(a), dGeomGetBody(b));
    }
}

static Bare create_bare(int height) {
    Bare bare = {dWorldCreate(), dJointGroupCreate(0), dSweepAndPruneSpaceCreate(NULL, dSAP_AXES_XZY)};
    dWorldSetGravity(bare.world, 0, -9.81, 0);
    dWorldSetContactSurfaceLayer(bare.world, 0.001);
    dGeomSetPosition(dCreateBox(bare.space, 1000, 1, 1000), 0, -0.5, 0);
    dMass mass;
    dMassSetBoxTotal(&mass, 1, 1, 1, 1);
    for (int i = 0; i < AWAKE; i++) {
        NcVec3 place = place_of(i, height);
        dBodyID body = dBodyCreate(bare.world);
        dBodySetMass(body, &mass);
        dBodySetPosition(body, place.x, place.y, place.z);
        dGeomSetBody(dCreateBox(bare.space, 1, 1, 1), body);
    }
    return bare;
}

static double step_bare(Bare *bare) {
    double start = cpu_seconds();
    dSpaceCollide(bare->space, bare, collide_bare);
    dWorldQuickStep(bare->world, STEP);
    dJointGroupEmpty(bare->contacts);
    return cpu_seconds() - start;
}

static NcEntity add_box(NcWorld *world, NcVec3 position, NcVec3 size, uint32_t flags) {
    NcEntity entity;
    NcEntityOptions options = {.transform = &(NcTransform){position, NC_QUAT_IDENTITY, size}, .flags = flags};
    NC_ASSERT(nc_entity_create(world, &options, &entity) == NC_OK);
    NC_ASSERT(nc_component_add(world, entity, NC_COMPONENT_COLLIDER, NULL) == NC_OK);
    return entity;
}

static NcWorld *create_world(int bodies, int height, bool can_sleep, int statics) {
    NcWorld *world = nc_world_create(NULL);
    add_box(world, (NcVec3){0, -0.5f, 0}, (NcVec3){1000, 1, 1000}, NC_ENTITY_STATIC);
    for (int i = 0; i < statics; i++)
        add_box(world, nc_vec3_add(place_of(i, 1), (NcVec3){-100, 0, 0}), (NcVec3){1, 1, 1}, NC_ENTITY_STATIC);
    for (int i = 0; i < bodies; i++) {
        NcEntity entity = add_box(world, place_of(i, height), (NcVec3){1, 1, 1}, 0);
        NC_ASSERT(nc_component_add(world, entity, NC_COMPONENT_RIGID_BODY, NULL) == NC_OK);
        ((NcRigidBody *)nc_component_edit(world, entity, NC_COMPONENT_RIGID_BODY))->can_sleep = can_sleep;
    }
    nc_world_merge(world);
    return world;
}

/* Steps the two in turn, so that both meet the same machine. Frees the world; `bare` may be NULL. */
static void compare(const char *name, NcWorld *world, Bare *bare) {
    NcPhysics *physics = nc_physics_create(world, NULL);
    double ours = 0, theirs = 0;
    for (int step = 0; step < SETTLING_STEPS + TIMED_STEPS; step++) {
        if (step == SETTLING_STEPS)
            ours = theirs = 0;
        double start = cpu_seconds();
        nc_physics_step(physics, STEP);
        nc_world_merge(world);
        ours += cpu_seconds() - start;
        theirs += bare ? step_bare(bare) : 0;
    }
    printf("%s %g %g\n", name, ours / TIMED_STEPS, theirs / TIMED_STEPS);
    nc_physics_destroy(physics);
    nc_world_destroy(world);
}

static void compare_awake(const char *name, int height) {
    Bare bare = create_bare(height);
    compare(name, create_world(AWAKE, height, false, 0), &bare);
    dSpaceDestroy(bare.space);
    dJointGroupDestroy(bare.contacts);
    dWorldDestroy(bare.world);
}

int main(void) {
    dInitODE();
    compare_awake("flat", 1);
    compare_awake("piled", 4);
    compare("idle", create_world(IDLE, 1, true, IDLE), NULL);
    dCloseODE();
    return EXIT_SUCCESS;
}
