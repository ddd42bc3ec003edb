-- The best score so far, kept between runs.
local SLOT = "high_score"
local high_score = {}

function high_score.get()
  local saved = nc.load(SLOT)
  return saved and saved.score or 0
end

-- Returns whether `score` is a new record.
function high_score.offer(score)
  if score <= high_score.get() then
    return false
  end
  nc.save(SLOT, { score = score })
  return true
end

return high_score
