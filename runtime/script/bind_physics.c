/* nc.physics */
#include "script/bind.h"

#include "lua/vector.h"

#include <nckit/physics.h>

static NcPhysics *physics_of(lua_State *lua) {
    return nc_scripts_of(lua)->systems->physics;
}

static int gravity(lua_State *lua) {
    NcVec3 value;
    if (nc_vector_optional(lua, 1, NC_TYPE_VEC3, &value))
        luaL_argcheck(lua, nc_physics_set_gravity(physics_of(lua), value) == NC_OK, 1, "out of range");
    value = nc_physics_gravity(physics_of(lua));
    nc_vector_push(lua, NC_TYPE_VEC3, &value);
    return 1;
}

/* Each push is kept until the next step. */
enum { BYTES_FOR_A_PUSH = 128 };

/* An entity that was destroyed in this frame may still be pushed, to no effect. */
static int check_push(lua_State *lua, NcResult result) {
    if (result == NC_ERROR_NOT_FOUND)
        nc_lua_fail(lua, "'%s' has no RigidBody", nc_entity_id(nc_lua_world(lua), nc_lua_check_entity(lua, 1)));
    if (result != NC_OK && result != NC_ERROR_STALE)
        nc_lua_fail(lua, "the push is out of range");
    return 0;
}

static int push_at_point(lua_State *lua, NcResult (*push)(NcPhysics *, NcEntity, NcVec3, const NcVec3 *)) {
    NcEntity entity = nc_lua_check_entity(lua, 1);
    NcVec3 amount, point;
    nc_vector_check(lua, 2, NC_TYPE_VEC3, &amount);
    nc_lua_charge(lua, BYTES_FOR_A_PUSH);
    return check_push(lua, push(physics_of(lua), entity, amount, nc_vector_optional(lua, 3, NC_TYPE_VEC3, &point)));
}

static int add_force(lua_State *lua) {
    return push_at_point(lua, nc_physics_add_force);
}

static int add_impulse(lua_State *lua) {
    return push_at_point(lua, nc_physics_add_impulse);
}

static int add_torque(lua_State *lua) {
    NcEntity entity = nc_lua_check_entity(lua, 1);
    NcVec3 torque;
    nc_vector_check(lua, 2, NC_TYPE_VEC3, &torque);
    nc_lua_charge(lua, BYTES_FOR_A_PUSH);
    return check_push(lua, nc_physics_add_torque(physics_of(lua), entity, torque));
}

/* Every query takes these options, first and in this order. */
#define FILTER_OPTIONS                                   \
    {"mask", NC_TYPE_FLOAT}, {"skip", NC_TYPE_ENTITY}, { \
        "triggers", NC_TYPE_BOOL                         \
    }
enum { FILTER_OPTION_COUNT = 3 };

/* Reads the filter options into `ray`, and returns the stack index of the option after them. */
static int read_filter(lua_State *lua, int index, const NcLuaOption *known, NcRay *ray) {
    int option = nc_lua_push_options(lua, index, known);
    ray->skipped_layers |= ~(uint32_t)luaL_optinteger(lua, option, -1);
    ray->skipped = nc_lua_optional_entity(lua, option + 1);
    ray->hit_triggers = lua_toboolean(lua, option + 2);
    return option + FILTER_OPTION_COUNT;
}

/* False for a distance of 0, which to C would mean no limit. */
static bool read_distance(lua_State *lua, int index, NcRay *ray) {
    ray->max_distance = luaL_opt(lua, nc_lua_check_float, index, 0);
    return lua_isnil(lua, index) || ray->max_distance > 0;
}

/* The first argument, as a Collider. */
static NcCollider check_shape(lua_State *lua) {
    NcWorld *world = nc_lua_world(lua);
    int top = lua_gettop(lua);
    NcPlace place = nc_place_new(world, nc_world_type(world, NC_COMPONENT_COLLIDER));
    const char *reason = nc_lua_try_store(lua, 1, place, "shape");
    NcCollider shape = *(const NcCollider *)place.data;
    nc_place_free(place);
    if (reason)
        nc_lua_fail(lua, "%s", reason);
    if ((shape.shape == NC_COLLIDER_SHAPE_HULL && !shape.hull.id) ||
        (shape.shape == NC_COLLIDER_SHAPE_COMPOUND && !shape.compound.id))
        nc_lua_fail(lua, "a shape that is a 'hull' or a 'compound' needs a model, in the field of that name");
    if (lua_istable(lua, 1) && lua_getfield(lua, 1, "shape") == LUA_TNIL && lua_getfield(lua, 1, "radius") != LUA_TNIL)
        nc_lua_fail(lua, "a shape is a box unless it says otherwise, and that has no radius: add shape = \"sphere\"");
    lua_settop(lua, top);
    return shape;
}

static int push_hit(lua_State *lua, const NcRayHit *hit) {
    if (!hit) {
        lua_pushnil(lua);
        return 1;
    }
    lua_createtable(lua, 0, 4);
    nc_lua_push_entity(lua, hit->entity);
    lua_setfield(lua, -2, "entity");
    nc_vector_push(lua, NC_TYPE_VEC3, &hit->point);
    lua_setfield(lua, -2, "point");
    nc_vector_push(lua, NC_TYPE_VEC3, &hit->normal);
    lua_setfield(lua, -2, "normal");
    lua_pushnumber(lua, hit->distance);
    lua_setfield(lua, -2, "distance");
    return 1;
}

static int raycast(lua_State *lua) {
    static const NcLuaOption known[] = {FILTER_OPTIONS, {"distance", NC_TYPE_FLOAT}, {0}};
    NcRay ray = {0};
    nc_vector_check(lua, 1, NC_TYPE_VEC3, &ray.origin);
    nc_vector_check(lua, 2, NC_TYPE_VEC3, &ray.direction);
    int option = read_filter(lua, 3, known, &ray);
    NcRayHit hit;
    bool found = read_distance(lua, option, &ray) && nc_physics_raycast(physics_of(lua), &ray, &hit);
    return push_hit(lua, found ? &hit : NULL);
}

static int sweep(lua_State *lua) {
    static const NcLuaOption known[] = {FILTER_OPTIONS, {"distance", NC_TYPE_FLOAT}, {"rotation", NC_TYPE_QUAT}, {0}};
    lua_settop(lua, 4);
    NcCollider shape = check_shape(lua);
    NcRay ray = {.skipped_layers = ~(uint32_t)shape.mask};
    nc_vector_check(lua, 2, NC_TYPE_VEC3, &ray.origin);
    nc_vector_check(lua, 3, NC_TYPE_VEC3, &ray.direction);
    int option = read_filter(lua, 4, known, &ray);
    NcQuat turn;
    const NcQuat *rotation = nc_vector_optional(lua, option + 1, NC_TYPE_QUAT, &turn);
    NcRayHit hit;
    bool found = read_distance(lua, option, &ray) && nc_physics_sweep(physics_of(lua), &shape, rotation, &ray, &hit);
    return push_hit(lua, found ? &hit : NULL);
}

static int overlap(lua_State *lua) {
    static const NcLuaOption known[] = {FILTER_OPTIONS, {"rotation", NC_TYPE_QUAT}, {0}};
    lua_settop(lua, 3);
    NcCollider shape = check_shape(lua);
    NcRay ray = {.skipped_layers = ~(uint32_t)shape.mask};
    nc_vector_check(lua, 2, NC_TYPE_VEC3, &ray.origin);
    NcQuat turn;
    const NcQuat *rotation = nc_vector_optional(lua, read_filter(lua, 3, known, &ray), NC_TYPE_QUAT, &turn);
    size_t count;
    const NcEntity *found = nc_physics_overlap(physics_of(lua), &shape, rotation, &ray, &count);
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        nc_lua_push_entity(lua, found[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

void nc_lua_open_physics(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"gravity", gravity}, {"add_force", add_force}, {"add_impulse", add_impulse}, {"add_torque", add_torque},
        {"raycast", raycast}, {"sweep", sweep},         {"overlap", overlap},         {NULL, NULL},
    };
    luaL_newlib(lua, functions);
    lua_setfield(lua, -2, "physics");
}
