local high_score = require("scripts.high_score")

return {
  properties = {
    record_label = { type = "entity" },
  },

  start = function(self)
    self.record_label:get("UIText").text = string.format("Best score: %d", high_score.get())
  end,

  quit = function()
    nc.quit(0)
  end,
}
