-- Makes a button lead to a scene.
return {
  properties = {
    scene = { type = "asset", kind = "scene" },
    sound = { type = "asset", kind = "sound" },
    on_escape = { type = "bool", doc = "Whether Escape, or a gamepad's Back, follows the link too." },
  },

  update = function(self)
    if self.on_escape and nc.input.pressed("escape", "pad_back") then
      self:follow()
    end
  end,

  follow = function(self)
    nc.audio.play(self.sound)
    nc.change_scene(self.scene)
  end,
}
