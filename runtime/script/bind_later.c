#include "script/bind.h"

void nc_lua_open_physics(lua_State *lua) {
    (void)lua;
}
