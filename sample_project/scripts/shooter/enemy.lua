-- Flies and fires as its Enemy component says.
local enemy = {
  properties = {
    blast = { type = "asset", kind = "prefab" },
    shot_sound = { type = "asset", kind = "sound" },
  },
}

local FLASH = nc.color(6, 6, 6)

function enemy:start()
  local stats = self.entity:get("Enemy")
  self.stage = self.entity.parent.script
  self.lane = self.entity:get("Transform").position.y
  self.color = self.entity:get("MeshRenderer").color
  self.age, self.flash, self.volleys, self.wait, self.full_hp = 0, 0, 0, 0.6 + math.random(), stats.hp
end

function enemy:aim(from)
  local player = self.stage.player
  local way = player and player:get("Transform").position - from or nc.vec3(-1, 0, 0)
  return math.deg(math.atan(way.y, way.x))
end

-- A boss fires wider and faster once it is half beaten, and shifts every other fan by half a step.
function enemy:fire(stats, from)
  local furious = stats.boss and stats.hp < self.full_hp / 2
  local count = stats.fan + (furious and 2 or 0) + (stats.boss and self.volleys % 2 or 0)
  for number = 1, count do
    local angle = self:aim(from) + 15 * (number - (count + 1) / 2)
    self.stage:put(stats.shot, from):get("Transform").rotation = nc.quat(0, 0, angle)
  end
  nc.audio.play(self.shot_sound, { volume = 0.35 })
  self.volleys, self.wait = self.volleys + 1, stats.reload * (furious and 0.7 or 1)
end

function enemy:fixed_update(dt)
  local stats, transform = self.entity:get("Enemy"), self.entity:get("Transform")
  self.age, self.flash, self.wait = self.age + dt, self.flash - dt, self.wait - dt
  local x = transform.position.x - stats.speed * dt
  if stats.boss then
    x = math.max(x, self.stage.half_size.x - 5.5)
  end
  local swing = 2 * math.pi * self.age / stats.sway_seconds
  transform.position = nc.vec3(x, self.lane + stats.sway * math.sin(swing), 0)
  transform.rotation = nc.quat(stats.tumble * self.age - 9 * stats.sway * math.cos(swing), stats.tumble * self.age, 0)
  self.entity:get("MeshRenderer").color = self.flash > 0 and FLASH or self.color

  if self.stage:is_behind(transform.position) then
    nc.destroy(self.entity)
  elseif stats.shot and self.wait <= 0 and x > -6 and self.stage.outcome == "playing" then
    self:fire(stats, transform.position)
  end
end

function enemy:hurt(damage)
  local stats, transform = self.entity:get("Enemy"), self.entity:get("Transform")
  if not self.stage then
    return
  end
  stats.hp, self.flash = math.max(0, stats.hp - damage), 0.04
  if stats.hp > 0 then
    return
  end
  self.stage.score = self.stage.score + stats.score
  self.stage:put(self.blast, transform.position).script.size = stats.boss and 4 or transform.scale.x
  if stats.prize then
    self.stage:put(stats.prize, transform.position)
  end
  if stats.boss then
    self.stage:finish("won")
  end
  nc.destroy(self.entity)
end

return enemy
