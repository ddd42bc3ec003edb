#include "script/bind.h"

#include "base/utf8.h"

enum { PARENT = 1, KEY = 2 };

static void push_view(lua_State *lua, NcLuaPlace view) {
    view.tag = NC_LUA_PLACE;
    *(NcLuaPlace *)lua_newuserdatauv(lua, sizeof view, view.nested ? KEY : 0) = view;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, nc_scripts_of(lua)->place_metatable);
    lua_setmetatable(lua, -2);
}

void nc_lua_push_component(lua_State *lua, NcEntity entity, NcComponent type) {
    push_view(lua, (NcLuaPlace){.entity = entity, .type = type});
}

static const NcLuaPlace *check_view(lua_State *lua) {
    const NcLuaPlace *view = nc_lua_tagged(lua, 1, NC_LUA_PLACE);
    luaL_argexpected(lua, view, 1, "component");
    return view;
}

/* The member of `place` under the key at `index`; no place where there is none. */
static NcPlace step(lua_State *lua, NcPlace place, int index) {
    if (!place.data || place.type->kind < NC_TYPE_LIST)
        return (NcPlace){0};
    if (lua_type(lua, index) == LUA_TSTRING)
        return nc_place_find(place, nc_lua_str(lua, index));
    lua_Unsigned position = (lua_Unsigned)lua_tointeger(lua, index) - 1;
    return place.type->kind == NC_TYPE_LIST && position < nc_place_count(place) ? nc_place_at(place, position)
                                                                                : (NcPlace){0};
}

/* Follows the view at `index` down from its component. */
static NcPlace descend(lua_State *lua, int index, NcPlace component) {
    if (!((const NcLuaPlace *)lua_touserdata(lua, index))->nested)
        return component;
    if (!lua_checkstack(lua, 2))
        return (NcPlace){0};
    lua_getiuservalue(lua, index, PARENT);
    NcPlace place = descend(lua, lua_gettop(lua), component);
    lua_getiuservalue(lua, index, KEY);
    place = step(lua, place, -1);
    lua_pop(lua, 2);
    return place.data && place.type->kind >= NC_TYPE_LIST ? place : (NcPlace){0};
}

NcPlace nc_lua_resolve(lua_State *lua, int index) {
    const NcLuaPlace *view = lua_touserdata(lua, index);
    const NcWorld *world = nc_lua_world(lua);
    NcPlace component = {nc_world_type(world, view->type), (void *)nc_component_get(world, view->entity, view->type)};
    return descend(lua, index, component);
}

static _Noreturn void fail_gone(lua_State *lua, const NcLuaPlace *view) {
    const NcWorld *world = nc_lua_world(lua);
    const char *type = nc_component_name(world, view->type);
    if (!nc_entity_is_alive(world, view->entity))
        nc_lua_fail(lua, "this %s is stale: its entity was destroyed", type);
    if (!nc_component_has(world, view->entity, view->type))
        nc_lua_fail(lua, "this %s is stale: it was removed from '%s'", type, nc_entity_id(world, view->entity));
    if (view->nested)
        nc_lua_fail(lua, "this part of a %s is stale: it was removed", type);
    nc_lua_fail(lua, "'%s' is static, and cannot move", nc_entity_id(world, view->entity));
}

static NcPlace check_readable(lua_State *lua) {
    const NcLuaPlace *view = check_view(lua);
    NcPlace place = nc_lua_resolve(lua, 1);
    if (!place.data)
        fail_gone(lua, view);
    return place;
}

static bool has_fixed_members(NcPlace place) {
    return place.type->kind == NC_TYPE_STRUCT || place.type->kind == NC_TYPE_PROPERTIES;
}

static _Noreturn void fail_no_field(lua_State *lua, NcPlace place) {
    const char *name = luaL_tolstring(lua, 2, NULL);
    const NcType *type = nc_place_unwrap(place).type;
    const char *what = lua_pushfstring(lua, "%s field", nc_component_name(nc_lua_world(lua), check_view(lua)->type));
    nc_lua_fail_unknown(lua, what, name, type ? nc_type_suggest(type, nc_str(name)) : NC_STR(""));
}

/* Takes a view and a key. */
static int get_member(lua_State *lua) {
    NcPlace place = check_readable(lua), member = step(lua, place, 2);
    if (!member.data && has_fixed_members(place))
        fail_no_field(lua, place);
    if (!member.data) {
        lua_pushnil(lua);
    } else if (!nc_lua_push_leaf(lua, member)) {
        NcLuaPlace inner = *check_view(lua);
        inner.nested = true;
        push_view(lua, inner);
        lua_pushvalue(lua, 1);
        lua_setiuservalue(lua, -2, PARENT);
        lua_pushvalue(lua, 2);
        lua_setiuservalue(lua, -2, KEY);
    }
    return 1;
}

/* The value is read before the container grows, since it may be a view of that container. */
static void add_member(lua_State *lua, NcPlace place, const char *name) {
    NcWorld *world = nc_lua_world(lua);
    bool is_list = place.type->kind == NC_TYPE_LIST;
    if (is_list && (!lua_isinteger(lua, 2) || lua_tointeger(lua, 2) != (lua_Integer)nc_place_count(place) + 1))
        nc_lua_fail(lua, "a list of %d grows only at index %d, not at %s", (int)nc_place_count(place),
                    (int)nc_place_count(place) + 1, luaL_tolstring(lua, 2, NULL));
    if (!is_list && (lua_type(lua, 2) != LUA_TSTRING || nc_utf8_find_invalid(nc_lua_check_str(lua, 2)) != NC_NOT_FOUND))
        nc_lua_fail(lua, "a map's keys are strings of UTF-8");
    NcPlace draft = nc_place_new(world, place.type->element), member;
    const char *reason = nc_lua_try_store(lua, 3, draft, name);
    NcResult result = NC_OK;
    if (!reason) {
        result = is_list ? nc_place_insert(world, place, nc_place_count(place), &member)
                         : nc_place_insert_key(world, place, nc_lua_str(lua, 2), &member);
        if (result == NC_OK)
            nc_place_swap(member, draft);
    }
    nc_place_free(draft);
    if (reason)
        nc_lua_fail(lua, "%s", reason);
    nc_lua_check_result(lua, result);
}

static void change_script(lua_State *lua, NcEntity entity) {
    NcWorld *world = nc_lua_world(lua);
    NcAsset path = lua_isnil(lua, 3) ? (NcAsset){0} : nc_lua_check_asset(lua, 3, NC_ASSET_SCRIPT);
    const NcScript *old = nc_component_get(world, entity, NC_COMPONENT_SCRIPT);
    if (old->path.id == path.id)
        return;
    nc_script_retire(lua, entity);
    nc_lua_check_result(lua,
                        nc_field_set(world, entity, "Script.path", (NcVariant){NC_VARIANT_ASSET, {.asset = path}}));
    nc_world_reset_properties(world, entity);
}

/* Takes a view, a key and a value. Nil removes a map's entry or a list's last element, as it would from a table. */
static int set_member(lua_State *lua) {
    const NcLuaPlace *view = check_view(lua);
    NcWorld *world = nc_lua_world(lua);
    NcPlace place = descend(
        lua, 1, (NcPlace){nc_world_type(world, view->type), nc_component_edit(world, view->entity, view->type)});
    if (!place.data)
        fail_gone(lua, view);
    NcPlace member = step(lua, place, 2);
    const char *name = lua_type(lua, 2) == LUA_TSTRING ? lua_tostring(lua, 2) : "an element";
    bool is_last = place.type->kind == NC_TYPE_LIST && lua_tointeger(lua, 2) == nc_place_count(place);
    if (!member.data && has_fixed_members(place))
        fail_no_field(lua, place);
    else if (lua_isnil(lua, 3) && member.data && place.type->kind == NC_TYPE_MAP)
        nc_place_remove_key(place, nc_lua_str(lua, 2));
    else if (lua_isnil(lua, 3) && member.data && is_last)
        nc_place_remove(place, nc_place_count(place) - 1);
    else if (view->type == NC_COMPONENT_SCRIPT && !view->nested && member.data && member.type->kind == NC_TYPE_ASSET)
        change_script(lua, view->entity);
    else if (member.data)
        nc_lua_store(lua, 3, member, name);
    else if (!lua_isnil(lua, 3))
        add_member(lua, place, name);
    return 0;
}

static int length(lua_State *lua) {
    NcPlace place = check_readable(lua);
    lua_pushinteger(lua, has_fixed_members(place) ? 0 : nc_place_count(place));
    return 1;
}

/* Upvalues: the keys, and the last position. */
static int next_member(lua_State *lua) {
    lua_Integer position = lua_tointeger(lua, lua_upvalueindex(2)) + 1;
    lua_pushinteger(lua, position);
    lua_replace(lua, lua_upvalueindex(2));
    lua_settop(lua, 1);
    if (lua_rawgeti(lua, lua_upvalueindex(1), position) == LUA_TNIL)
        return 1;
    get_member(lua);
    return 2;
}

static int pairs(lua_State *lua) {
    NcPlace place = nc_place_unwrap(check_readable(lua));
    bool is_struct = !place.data || place.type->kind == NC_TYPE_STRUCT;
    size_t count = !place.data ? 0 : is_struct ? place.type->field_count : nc_place_count(place);
    lua_createtable(lua, (int)NC_MIN(count, (size_t)INT32_MAX), 0);
    for (size_t i = 0; i < count; i++) {
        NcStr key = is_struct                         ? place.type->fields[i].name
                    : place.type->kind == NC_TYPE_MAP ? nc_place_key(place, i)
                                                      : (NcStr){0};
        if (place.type->kind == NC_TYPE_LIST)
            lua_pushinteger(lua, (lua_Integer)i + 1);
        else
            lua_pushlstring(lua, key.data, key.size);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_member, 2);
    lua_pushvalue(lua, 1);
    return 2;
}

static int to_string(lua_State *lua) {
    const NcLuaPlace *view = check_view(lua);
    lua_pushfstring(lua, "%s%s", view->nested ? "part of " : "", nc_component_name(nc_lua_world(lua), view->type));
    return 1;
}

/* nc.copy(view): plain tables, which later changes to the component do not reach. */
static int copy(lua_State *lua) {
    nc_lua_push_copy(lua, check_readable(lua));
    return 1;
}

void nc_lua_open_places(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", get_member}, {"__newindex", set_member}, {"__len", length},
        {"__pairs", pairs},      {"__tostring", to_string},  {NULL, NULL},
    };
    luaL_newlib(lua, metamethods);
    nc_lua_seal_metatable(lua, "component");
    nc_scripts_of(lua)->place_metatable = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_pushcfunction(lua, copy);
    lua_setfield(lua, -2, "copy");
}
