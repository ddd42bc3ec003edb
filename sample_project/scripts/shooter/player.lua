local input = nc.input

local player = {
  properties = {
    speed = 11,
    reload = { type = "float", default = 0.16, doc = "Seconds between shots." },
    most_lives = { type = "int", default = 5 },
    lives = { type = "int", default = 4 },
    guns = { type = "int", default = 1, min = 1, max = 3 },
    shot = { type = "asset", kind = "prefab" },
    blast = { type = "asset", kind = "prefab" },
  },
}

local SAFE_SECONDS = 2
local GUNS = { { 0 }, { -1.5, 1.5 }, { -7, 0, 7 } } -- the angle of each shot, by the number of guns

local function within(limit, value)
  return math.max(-limit, math.min(limit, value))
end

local function key_axis(negative, positive)
  return (input.down(table.unpack(positive)) and 1 or 0) - (input.down(table.unpack(negative)) and 1 or 0)
end

local function steering()
  local wish = nc.vec3(
    key_axis({ "left", "a", "pad_left" }, { "right", "d", "pad_right" }) + input.axis("left_x"),
    key_axis({ "down", "s", "pad_down" }, { "up", "w", "pad_up" }) + input.axis("left_y"),
    0)
  return wish:length() > 1 and wish:normalized() or wish
end

function player:start()
  self.stage = self.entity.parent.script
  self.velocity, self.wait, self.safe, self.rocks = nc.vec3(), 0, 0, 0
end

function player:fire(position)
  for _, angle in ipairs(GUNS[self.guns]) do
    local side = angle == 0 and 0 or angle / math.abs(angle)
    self.stage:put(self.shot, position + nc.vec3(1.2, 0.3 * side, 0)):get("Transform").rotation = nc.quat(0, 0, angle)
  end
  nc.audio.play(self.entity)
  self.wait = self.reload
end

function player:fixed_update(dt)
  local transform = self.entity:get("Transform")
  local wish = steering() * self.speed
  if self.rocks > 0 then
    wish = nc.vec3(wish.x, transform.position.y > 0 and -self.speed or self.speed, 0)
    self:hurt()
  end
  self.velocity = self.velocity:lerp(wish, math.min(1, 14 * dt))
  local to, limit = transform.position + self.velocity * dt, self.stage.half_size - nc.vec2(1.5, 0.7)
  if not self.entity:alive() then
    return
  end
  transform.position = nc.vec3(within(limit.x, to.x), within(limit.y, to.y), 0)
  transform.rotation = nc.quat(-3.5 * self.velocity.y, 0, 0)

  self.wait, self.safe = self.wait - dt, self.safe - dt
  self.entity:get("MeshRenderer").visible = self.safe <= 0 or self.safe % 0.2 < 0.1
  if self.wait <= 0 and input.down("space", "pad_a") then
    self:fire(transform.position)
  end
end

function player:hurt()
  if self.safe > 0 or self.stage.outcome ~= "playing" then
    return
  end
  self.lives, self.guns, self.safe = self.lives - 1, math.max(1, self.guns - 1), SAFE_SECONDS
  self.stage:put(self.blast, self.entity:get("Transform").position)
  if self.lives == 0 then
    nc.destroy(self.entity)
    self.stage:finish("lost")
  end
end

function player:collect(kind)
  if kind == "gun" then
    self.guns = math.min(#GUNS, self.guns + 1)
  else
    self.lives = math.min(self.most_lives, self.lives + 1)
  end
end

local function is_rock(entity)
  return entity:alive() and entity:get("ConcaveCollider") ~= nil
end

function player:on_trigger_enter(other)
  if is_rock(other) then
    self.rocks = self.rocks + 1
  elseif other:alive() and other:get("Enemy") then
    other.script:hurt(4)
    self:hurt()
  end
end

function player:on_trigger_exit(other)
  if is_rock(other) then
    self.rocks = self.rocks - 1
  end
end

return player
