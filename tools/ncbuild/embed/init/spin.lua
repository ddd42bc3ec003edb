-- Turns its entity about +Y, and lets it bob.
return {
  properties = {
    speed = { type = "float", default = 45, doc = "Degrees a second." },
    bob = { type = "float", default = 0, doc = "Metres up and down." },
  },

  start = function(self)
    self.time = 0
  end,

  update = function(self, dt)
    local transform = self.entity:get("Transform")
    local rise = math.sin(2 * (self.time + dt)) - math.sin(2 * self.time)
    self.time = self.time + dt
    transform.rotation = nc.axis_angle(nc.vec3(0, 1, 0), self.speed * dt) * transform.rotation
    transform.position = transform.position + nc.vec3(0, self.bob * rise, 0)
  end,
}
