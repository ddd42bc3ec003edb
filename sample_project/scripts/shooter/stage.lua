-- The game itself. The camera and all that flies are children of this entity, which travels through a static cave.
local high_score = require("scripts.high_score")

local stage = {
  properties = {
    speed = 4,
    cave_period = { type = "float", default = 48, doc = "The cave repeats after this many metres." },
    half_size = { type = "vec2", default = { 15.5, 8.7 }, doc = "Of what the camera sees." },
    player = { type = "entity" },
    hud = { type = "entity" },
    victory_sound = { type = "asset", kind = "sound" },
    defeat_sound = { type = "asset", kind = "sound" },
    score = { type = "int", editable = false },
    clock = { type = "float", editable = false },
    outcome = { type = "enum", values = { "playing", "won", "lost" }, editable = false },
  },
}

-- Spawns a prefab on the stage.
function stage:put(prefab, position)
  return nc.spawn(prefab, { parent = self.entity, position = position })
end

function stage:is_behind(position)
  local margin = self.half_size + nc.vec2(4, 4)
  return math.abs(position.x) > margin.x or math.abs(position.y) > margin.y
end

function stage:finish(outcome)
  if self.outcome ~= "playing" then
    return
  end
  self.outcome = outcome
  nc.audio.stop(self.entity)
  nc.audio.play(outcome == "won" and self.victory_sound or self.defeat_sound)
  self.hud.script:show_result(outcome == "won", self.score, high_score.offer(self.score))
end

-- The last of a wave carries its prize.
function stage:send(wave, number)
  local enemy = self:put(wave.enemy, nc.vec3(self.half_size.x + 3, wave.y + wave.step * (number - 1), 0))
  if number == wave.count then
    enemy:get("Enemy").prize = wave.prize
  end
end

function stage:fixed_update(dt)
  local transform = self.entity:get("Transform")
  local half = self.cave_period / 2
  transform.position = nc.vec3((transform.position.x + self.speed * dt + half) % self.cave_period - half, 0, 0)
  if self.outcome ~= "playing" then
    return
  end
  local before = self.clock
  self.clock = before + dt
  for _, wave in ipairs(self.entity:get("Waves").waves) do
    for number = 1, wave.count do
      local due = wave.at + wave.gap * (number - 1)
      if due >= before and due < self.clock then
        self:send(wave, number)
      end
    end
  end
end

return stage
