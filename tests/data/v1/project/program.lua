return {
  properties = { step = 1, total = { type = "int", editable = false } },

  start = function(self)
    local all = self.entity:get("Everything")
    print(self.entity.name, self.total, all.label, all.mood, all.friend.id, #all.steps, all.drops.gold.count, all.three)
    local hit = nc.physics.raycast(nc.vec3(0.1, 0.2, 0.2), nc.vec3(0, -1, 0))
    print(hit.entity.id, hit.entity.layer, nc.physics.raycast(nc.vec3(0, 1, 3), nc.vec3(0, 0, -1)).entity.id)
  end,

  update = function(self)
    self.total = self.total + self.step
    if nc.input.pressed("s") then
      local gem = nc.spawn(self.entity:get("Everything").spawns, { position = nc.vec3(5, 0, 0) })
      gem:get("Everything").count = 8
      print(gem.id, nc.save("world"), nc.save("table", { best = self.total, at = nc.vec2(1, 2) }))
    elseif nc.input.pressed("l") then
      local saved = nc.load("table")
      print(saved.best, saved.at, nc.load("world"))
    end
  end,

  draw = function()
    nc.draw.style({ fill_color = "#ffff00" })
    nc.draw.rect(56, 56, 8, 8)
  end,

  pressed = function(_, button)
    print("pressed", button.id)
  end,
}
