-- Runs a script on entities that are plain tables, with a vector type written in Lua, and prints the median seconds of
-- a frame: lua5.4 plain_tables.lua SCRIPT ENTITIES FRAMES
-- luacheck: globals nc
local Vector = {}

local function vec3(x, y, z)
  return setmetatable({ x = x, y = y, z = z }, Vector)
end

function Vector.__add(a, b)
  return vec3(a.x + b.x, a.y + b.y, a.z + b.z)
end

local Entity = {}
Entity.__index = Entity

function Entity:get(name)
  return self.components[name]
end

nc = { vec3 = vec3 }
local script = dofile(arg[1])
local selves, seconds = {}, {}
for index = 1, tonumber(arg[2]) do
  local entity = setmetatable({ components = { Transform = { position = vec3(0, 0, 0) } } }, Entity)
  selves[index] = { entity = entity, speed = script.properties.speed }
end
for frame = 1, tonumber(arg[3]) do
  local began = os.clock()
  for index = 1, #selves do
    script.update(selves[index], 1 / 60)
  end
  seconds[frame] = os.clock() - began
end
table.sort(seconds)
print(seconds[#seconds // 2 + 1])
