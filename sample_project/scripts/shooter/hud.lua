-- The labels are UI entities; the gauges, whose number changes, are drawn directly.
local draw = nc.draw

local hud = {
  properties = {
    stage = { type = "entity" },
    score_label = { type = "entity" },
    banner = { type = "entity" },
    result = { type = "entity" },
    headline = { type = "entity" },
    summary = { type = "entity" },
  },
}

local BANNER_SECONDS = 3

function hud:update(dt)
  local stage = self.stage.script
  self.score_label:get("UIText").text = string.format("%06d", stage.score)

  local opacity = 0
  for _, wave in ipairs(self.stage:get("Waves").waves) do
    local since = stage.clock - wave.at + 1.5
    if wave.banner ~= "" and since >= 0 and since < BANNER_SECONDS and stage.outcome == "playing" then
      self.banner:get("UIText").text = wave.banner
      opacity = math.min(1, 3 * since, 2 * (BANNER_SECONDS - since))
    end
  end
  self.banner:get("UIRect").opacity = opacity

  -- The pause keeps a last shot from pressing "Play again".
  if self.result_delay then
    self.result_delay = self.result_delay - dt
    self.result:get("UIRect").visible = self.result_delay <= 0
  end
end

function hud:show_result(won, score, is_record)
  self.headline:get("UIText").text = won and "The cave is clear" or "Game over"
  self.summary:get("UIText").text = string.format(is_record and "%d: a new best score" or "Score: %d", score)
  self.result_delay = 1.2
end

local function draw_lives(player)
  for life = 1, player.most_lives do
    draw.style({ fill_color = life <= player.lives and "#5ff0a8" or "#ffffff22", corner_radius = 4 })
    draw.rect(24 + 34 * (life - 1), 66, 28, 10)
  end
end

local function draw_boss_gauge(share, width)
  draw.style({ fill_color = "#00000099", corner_radius = 6 })
  draw.rect(width / 2 - 250, 30, 500, 14)
  draw.style({ fill_color = "#ff5470" })
  draw.rect(width / 2 - 248, 32, 496 * share, 10)
end

function hud:draw()
  local width, height = draw.size()
  draw.scale(height / 720)
  local player = self.stage.script.player
  if player then
    draw_lives(player.script)
  end
  for enemy, stats in nc.each("Enemy") do
    if stats.boss and enemy.script.full_hp then
      draw_boss_gauge(stats.hp / enemy.script.full_hp, width * 720 / height)
    end
  end
end

return hud
