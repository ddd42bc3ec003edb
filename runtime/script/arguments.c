#include "script/bind.h"

#include "base/utf8.h"
#include "lua/vector.h"

#include <math.h>

void nc_lua_check_result(lua_State *lua, NcResult result) {
    if (result != NC_OK)
        nc_lua_fail(lua, "%s", nc_world_error(nc_lua_world(lua)));
}

void nc_lua_charge(lua_State *lua, size_t bytes) {
    if (!nc_sandbox_charge(nc_sandbox_of(lua), bytes))
        nc_lua_fail(lua, NC_SANDBOX_OVERDRAWN);
}

void nc_lua_fail_unknown(lua_State *lua, const char *what, const char *name, NcStr nearest) {
    if (nearest.size)
        nc_lua_fail(lua, "there is no %s '%s'; did you mean '%s'?", what, name,
                    lua_pushlstring(lua, nearest.data, nearest.size));
    nc_lua_fail(lua, "there is no %s '%s'", what, name);
}

const char *nc_lua_check_text(lua_State *lua, int index) {
    NcStr text = nc_lua_check_str(lua, index);
    luaL_argcheck(lua, nc_utf8_find_invalid(text) == NC_NOT_FOUND, index, "not UTF-8");
    return text.data;
}

uint32_t nc_lua_check_layer(lua_State *lua, int index) {
    lua_Integer layer = luaL_checkinteger(lua, index);
    if (layer < 0 || layer > 31)
        nc_lua_fail(lua, "a layer is from 0 to 31, not %I", layer);
    return (uint32_t)layer;
}

float nc_lua_check_float(lua_State *lua, int index) {
    float value = nc_lua_narrow(luaL_checknumber(lua, index));
    luaL_argcheck(lua, isfinite(value), index, "not finite");
    return value;
}

static void offer_name(void *suggestion, NcStr name) {
    nc_suggest_offer(suggestion, name);
}

void nc_lua_fail_missing_asset(lua_State *lua, NcStr path, NcAssetKind kind) {
    const char *what = kind ? nc_asset_kind_name(kind) : "asset";
    NcStr home = nc_assets_home_of(nc_world_assets(nc_lua_world(lua)), (NcAssetName){path, kind});
    if (home.size)
        nc_lua_fail(lua, "no mounted pack holds the %s '%s', which belongs to the pack '%s': ask nc.has first", what,
                    path.data, lua_pushlstring(lua, home.data, home.size));
    if (kind && nc_assets_has(nc_world_assets(nc_lua_world(lua)), path.data))
        nc_lua_fail(lua, "the pack holds '%s', but not as a %s", path.data, what);
    NcSuggestion suggestion = {.typed = path};
    nc_assets_list(nc_world_assets(nc_lua_world(lua)), kind, offer_name, &suggestion);
    if (suggestion.best.size)
        nc_lua_fail_unknown(lua, what, path.data, suggestion.best);
    nc_lua_fail(lua,
                "the pack has no %s '%s': a file that only a script names needs an asset property, or \"include\" "
                "in project.json",
                what, path.data);
}

NcAsset nc_lua_check_asset(lua_State *lua, int index, NcAssetKind kind) {
    NcStr path = nc_lua_check_str(lua, index);
    NcAsset asset = nc_asset_search(nc_world_assets(nc_lua_world(lua)), path, kind);
    if (!asset.id)
        nc_lua_fail_missing_asset(lua, path, kind);
    return asset;
}

static void check_option_name(lua_State *lua, int index, const NcLuaOption *options) {
    if (lua_type(lua, index) != LUA_TSTRING)
        nc_lua_fail(lua, "options need names, as in {%s = ...}", options->name);
    NcSuggestion suggestion = {.typed = nc_lua_str(lua, index)};
    for (const NcLuaOption *option = options; option->name; option++) {
        if (nc_str_is(suggestion.typed, option->name))
            return;
    }
    for (const NcLuaOption *option = options; option->name; option++)
        nc_suggest_offer(&suggestion, nc_str(option->name));
    nc_lua_fail_unknown(lua, "option", suggestion.typed.data, suggestion.best);
}

int nc_lua_push_options(lua_State *lua, int index, const NcLuaOption *options) {
    enum { MOST_OPTIONS = 16 };
    luaL_checkstack(lua, MOST_OPTIONS + LUA_MINSTACK, NULL);
    lua_settop(lua, NC_MAX(lua_gettop(lua), index));
    bool given = !lua_isnil(lua, index);
    if (given && !lua_istable(lua, index))
        nc_lua_fail(lua, "a table of options is needed, not %s", nc_lua_describe(lua, index));
    if (given) {
        for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1))
            check_option_name(lua, -2, options);
    }
    int first = lua_gettop(lua) + 1;
    for (const NcLuaOption *option = options; option->name; option++) {
        if (!given)
            lua_pushnil(lua);
        else if (lua_getfield(lua, index, option->name) != LUA_TNIL)
            nc_lua_check_kind(lua, lua_gettop(lua), option->kind, option->name);
    }
    return first;
}
