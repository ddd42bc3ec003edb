-- Does something at random in every callback. A refusal is fine; a crash, or a broken law of a script's life, is not.
local shapes = { "box", "sphere", "capsule" }
local numbers = { 0, 1, -1, 0.5, 1e-30, 1e30, 3e38, 0 / 0 }
local types = { "Unit", "Collider", "RigidBody", "Script", "UIRect", "UIButton", "UIText", "AudioSource", "Camera" }
local known, views = {}, {}

local function any(list)
  return list[math.random(math.max(#list, 1))]
end

local function vector()
  return nc.vec3(any(numbers), any(numbers), any(numbers))
end

local function keep(list, value)
  list[math.min(#list + 1, math.random(60))] = value
end

local function spawn(parent)
  local count = 0
  for _ in nc.each("Transform") do count = count + 1 end
  if count < 30 then
    keep(known, nc.spawn("chaos.prefab.json", { parent = parent, position = { math.random() * 5, 0, 0 } }))
  end
end

local actions = {
  spawn,
  function() spawn() end,
  function(e) nc.destroy(e) end,
  function(e) e:set_parent(any(known), any({ "world", "local" })) end,
  function(e) e:add(any(types)) end,
  function(e) e:remove(any(types)) end,
  function(e) e:add("Script", { path = "chaos.lua", properties = { friend = any(known) } }) end,
  function(e) e:get("Script").path = any({ "chaos.lua", "heir.lua" }) end,
  function(e) e.script.friend = any(known) end,
  function(e) table.insert(e.script.friends, 1, any(known)) end,
  function(e) e[any({ "static", "persistent", "no_collision_notifications" })] = math.random(4) == 1 end,
  function(e) e:get("Transform")[any({ "position", "scale" })] = vector() end,
  function(e) e.world_position, e.layer = vector(), math.random(0, 31) end,
  function(e) e:get("Collider").shape, e:get("Collider").trigger = any(shapes), math.random(2) == 1 end,
  function(e) e:get("Collider").size = vector() end,
  function(e) e:get("RigidBody")[any({ "mass", "gravity_scale" })] = any(numbers) end,
  function(e) nc.physics.add_impulse(e, vector(), vector()) end,
  function() keep(known, nc.physics.raycast(vector(), vector()).entity) end,
  function(e) keep(views, e:get("Unit").drops) keep(views, e.script.friends) end,
  function() any(views)[any({ "a", "b", 1, 2 })] = any({ {}, any(views)[1] }) end,
  function() keep(views, any(views)[1]) table.remove(any(views), 1) end,
  function(e) table.sort(any(views), function() e:remove("Unit") return false end) end,
  function(e) nc.ui.focus(e) nc.audio.play(e) end,
  function() return math.random(9) == 1 and any({ nc.add_scene, nc.unload_scene })("extra.scene.json") end,
  function() return math.random(60) == 1 and nc.change_scene("main.scene.json") end,
  function() return math.random(60) == 1 and any({ nc.save, nc.load })("slot") end,
}

local frame, budget = -1, 0

local function act(self)
  if frame ~= nc.frame() then
    frame, budget = nc.frame(), 200
  end
  budget = budget - 1
  if budget > 0 then
    pcall(coroutine.wrap(any(actions)), math.random(2) == 1 and self.entity or any(known))
  end
end

local function while_alive(self)
  assert(self.started and not self.ended and self.entity:alive())
  act(self)
end

local function touch(self, other)
  keep(known, nc.find(other.id))
  while_alive(self)
end

return {
  properties = { friend = "entity", friends = { type = "list", of = "entity" } },
  start = function(self)
    assert(not self.started)
    self.started = true
    keep(known, self.entity)
    act(self)
  end,
  on_destroy = function(self)
    assert(self.started and not self.ended and self.entity.id)
    self.ended = true
    act(self)
  end,
  update = while_alive,
  fixed_update = while_alive,
  draw = while_alive,
  on_collision_enter = touch,
  on_collision_exit = touch,
  on_trigger_enter = touch,
  on_trigger_exit = touch,
}
