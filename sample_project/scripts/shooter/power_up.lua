return {
  properties = {
    kind = { type = "enum", values = { "gun", "life" } },
    score = { type = "int", default = 250 },
    sound = { type = "asset", kind = "sound" },
  },

  fixed_update = function(self, dt)
    local transform = self.entity:get("Transform")
    transform.position = transform.position - nc.vec3(3.5 * dt, 0, 0)
    transform.rotation = nc.quat(20, 160 * nc.time(), 0)
    if self.entity.parent.script:is_behind(transform.position) then
      nc.destroy(self.entity)
    end
  end,

  on_trigger_enter = function(self, player)
    if not player:alive() then
      return
    end
    local stage = self.entity.parent.script
    stage.score = stage.score + self.score
    player.script:collect(self.kind)
    nc.audio.play(self.sound, { volume = 0.7 })
    nc.destroy(self.entity)
  end,
}
