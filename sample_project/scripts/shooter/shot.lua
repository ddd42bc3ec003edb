-- Flies along its own +X, and hurts the first thing that its collider's mask lets it meet.
return {
  properties = {
    speed = 26,
    hit_sound = { type = "asset", kind = "sound" },
  },

  fixed_update = function(self, dt)
    local transform = self.entity:get("Transform")
    transform.position = transform.position + transform.rotation * nc.vec3(self.speed * dt, 0, 0)
    local stage = self.entity.parent.script
    if stage:is_behind(transform.position) or transform.position.x > stage.half_size.x then
      nc.destroy(self.entity)
    end
  end,

  on_trigger_enter = function(self, other)
    if not other:alive() then
      return
    end
    if other.script then
      other.script:hurt(1)
      nc.audio.play(self.hit_sound, { volume = 0.3 })
    end
    nc.destroy(self.entity)
  end,
}
