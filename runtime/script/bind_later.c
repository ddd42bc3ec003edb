#include "script/bind.h"

void nc_lua_open_draw(lua_State *lua) { (void)lua; }
void nc_lua_open_physics(lua_State *lua) { (void)lua; }
void nc_lua_open_audio(lua_State *lua) { (void)lua; }
void nc_lua_begin_drawing(NcScripts *scripts) { (void)scripts; }
void nc_lua_end_drawing(NcScripts *scripts) { (void)scripts; }
