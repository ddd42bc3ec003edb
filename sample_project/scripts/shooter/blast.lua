-- An explosion: a flash of light, a fireball and sparks that fly apart.
return {
  properties = {
    size = 1,
    seconds = 0.6,
    spark = { type = "asset", kind = "prefab" },
    sound = { type = "asset", kind = "sound" },
  },

  start = function(self)
    self.age, self.sparks = 0, {}
    for _ = 1, 12 do
      local turn = nc.quat(0, math.random(-50, 50), math.random(360))
      local spark = nc.spawn(self.spark, { parent = self.entity, rotation = turn })
      self.sparks[spark] = turn * nc.vec3(0.5 + math.random(), 0, 0)
    end
    nc.audio.play(self.sound, { volume = 0.6, pitch = (0.9 + 0.3 * math.random()) / math.sqrt(self.size) })
  end,

  update = function(self, dt)
    self.age = self.age + dt / (self.seconds * math.sqrt(self.size))
    if self.age >= 1 then
      nc.destroy(self.entity)
      return
    end
    local left, reach = 1 - self.age, self.size * (1 + 5 * math.sqrt(self.age))
    self.entity:get("Transform").scale = nc.vec3(reach, reach, reach)
    self.entity:get("MeshRenderer").color = nc.color(3 * left, 1.6 * left * left, 0.5 * left ^ 3, left)
    self.entity:get("Light").intensity = 60 * self.size * left * left
    for spark, way in pairs(self.sparks) do
      local transform = spark:get("Transform")
      transform.position = way * (0.6 * self.age)
      transform.scale = nc.vec3(0.12, 0.025, 0.025) * left
    end
  end,
}
