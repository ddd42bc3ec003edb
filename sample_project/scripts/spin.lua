return {
  properties = {
    axis = nc.vec3(0, 1, 0),
    speed = { type = "float", default = 30, doc = "Degrees a second." },
  },

  update = function(self, dt)
    local transform = self.entity:get("Transform")
    transform.rotation = transform.rotation * nc.axis_angle(self.axis, self.speed * dt)
  end,
}
