/* The Lua side of the runtime. Every function that takes a lua_State may raise a Lua error. */
#pragma once

#include "sandbox/library.h"
#include "script/state.h"
#include "world/place.h"

/* Completes the global `nc`. Each of the others adds its part to the table at the top of the stack. */
void nc_lua_open_bindings(lua_State *lua);
void nc_lua_open_saves(lua_State *lua);
void nc_lua_open_input(lua_State *lua);
void nc_lua_open_draw(lua_State *lua);
void nc_lua_open_screen(lua_State *lua);
void nc_lua_open_physics(lua_State *lua);
void nc_lua_open_audio(lua_State *lua);

static inline NcWorld *nc_lua_world(lua_State *lua) {
    return nc_scripts_of(lua)->world;
}

/* arguments.c */

/* Raises the world's message unless `result` is NC_OK. */
void nc_lua_check_result(lua_State *lua, NcResult result);

/* Raises "no WHAT 'name'", with a suggestion where `nearest` is not empty. */
_Noreturn void nc_lua_fail_unknown(lua_State *lua, const char *what, const char *name, NcStr nearest);

/* Text that a scene could hold: UTF-8, with no NUL. */
const char *nc_lua_check_text(lua_State *lua, int index);

uint32_t nc_lua_check_layer(lua_State *lua, int index);

/* A finite number. */
float nc_lua_check_float(lua_State *lua, int index);

/* A path in the mounted packs. */
NcAsset nc_lua_check_asset(lua_State *lua, int index, NcAssetKind kind);

/* For an optional table of options, whose keys must all be in `names` (ended by NULL): pushes the value of each name in
   turn, or nil, and returns the index of the first. */
int nc_lua_push_options(lua_State *lua, int index, const char *const *names);

/* bind_entity.c */

void nc_lua_open_entities(lua_State *lua);

/* Nil for the null entity. A living entity always gives the same object, so it can be a table's key. */
void nc_lua_push_entity(lua_State *lua, NcEntity entity);

/* An entity whose components can still be read; the second form also takes nil, as the null entity. */
NcEntity nc_lua_check_entity(lua_State *lua, int index);
NcEntity nc_lua_optional_entity(lua_State *lua, int index);

NcComponent nc_lua_check_component(lua_State *lua, int index);

/* bind_place.c: a component, and any list, map or struct in it, is a live view that finds its data anew on each use. */

typedef struct {
    NcLuaTag tag;
    NcEntity entity;
    NcComponent type;
    bool nested; /* then its user values are the view above it and its key there */
} NcLuaPlace;

void nc_lua_open_places(lua_State *lua);
void nc_lua_push_component(lua_State *lua, NcEntity entity, NcComponent type);

/* What the view at `index` shows, for reading; no place where that is gone. Raises nothing. */
NcPlace nc_lua_resolve(lua_State *lua, int index);

/* values.c */

/* Pushes a value that holds no others; returns false, pushing nothing, for a list, map or struct. */
bool nc_lua_push_leaf(lua_State *lua, NcPlace place);

/* Pushes any value as plain Lua tables. */
void nc_lua_push_copy(lua_State *lua, NcPlace place);

/* Writes the Lua value at `index` into `place`, wholly or not at all. `name` is for messages. */
void nc_lua_store(lua_State *lua, int index, NcPlace place, const char *name);

/* The same without raising: returns NULL, or the reason why not. */
const char *nc_lua_try_store(lua_State *lua, int index, NcPlace place, const char *name);
