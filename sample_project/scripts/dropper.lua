-- Keeps a pile tumbling: drops one prefab after another, and takes the oldest away.
return {
  properties = {
    pieces = { type = "list", of = { type = "asset", kind = "prefab" } },
    interval = 0.3,
    most = { type = "int", default = 24, min = 1 },
  },

  start = function(self)
    self.dropped, self.wait = {}, 0
  end,

  fixed_update = function(self, dt)
    self.wait = self.wait - dt
    if self.wait > 0 then
      return
    end
    self.wait = #self.dropped < self.most and self.interval or self.interval * 4
    if #self.dropped >= self.most then
      nc.destroy(table.remove(self.dropped, 1))
    end
    local piece = nc.spawn(self.pieces[math.random(#self.pieces)], {
      position = self.entity.world_position + nc.vec3(math.random() - 0.5, 0, math.random() - 0.5),
      rotation = nc.quat(math.random(360), math.random(360), 0),
    })
    piece:get("RigidBody").angular_velocity = nc.vec3(math.random(-200, 200), 0, math.random(-200, 200))
    table.insert(self.dropped, piece)
  end,
}
