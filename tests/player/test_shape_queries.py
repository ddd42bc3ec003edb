"""nc.physics.sweep and nc.physics.overlap."""
import pytest

SHAPES = ['{size = nc.vec3(1, 1, 1)}', '{shape = "sphere"}', '{shape = "capsule", radius = 0.2, height = 1}',
          '{shape = "hull", hull = "builtin:cube"}', '{shape = "compound", compound = "builtin:cube"}']
TARGETS = {"box": {"Collider": {}}, "sphere": {"Collider": {"shape": "sphere"}},
           "capsule": {"Collider": {"shape": "capsule", "radius": 0.3, "height": 1}},
           "hull": {"Collider": {"shape": "hull", "hull": "builtin:cube"}},
           "compound": {"Collider": {"shape": "compound", "compound": "builtin:cube"}},
           "mesh": {"ConcaveCollider": {"mesh": "builtin:cube"}}}
ROW = {name: {"flags": ["static"], "components": {"Transform": {"position": [3 * i, 0, 0]}, **components}}
       for i, (name, components) in enumerate(TARGETS.items())}
HELPERS = """
local v, sweep = nc.vec3, nc.physics.sweep
local function ids(...)
  local names = {}
  for i, entity in ipairs(nc.physics.overlap(...)) do names[i] = entity.id end
  return table.concat(names, " ")
end
local function near(a, b) return math.abs(a - b) < 1e-3 end
"""


def test_every_shape_meets_every_collider(game):
    done = game.start(HELPERS + f"""
for _, shape in ipairs {{{", ".join(SHAPES)}}} do
  for x = 0, 15, 3 do
    local hit = sweep(shape, v(x, 5, 0), v(0, -2, 0))
    assert(near(hit.distance, 4) and near(hit.point.y, 0.5) and near(hit.normal.y, 1))
    assert(not sweep(shape, v(x, 5, 0), v(0, -1, 0), {{distance = 3.9}}))
    assert(not sweep(shape, v(x, 5, 1.1), v(0, -1, 0)))
    assert(ids(shape, v(x, 1.01, 0)) == "" and ids(shape, v(x, 0.99, 0)) == hit.entity.id)
    print(hit.entity.id)
  end
end""", ROW)
    assert done.stdout.split() == list(TARGETS) * len(SHAPES)


def test_options_and_where_a_sweep_starts(game):
    zone = {"layer": 2, "components": {"Transform": {"position": [0, 3, 0]}, "Collider": {"trigger": True}}}
    done = game.start(HELPERS + """
local ball, rod, down = {shape = "sphere"}, {size = v(40, 0.2, 0.2)}, v(0, -1, 0)
assert(sweep(ball, v(0, 9, 0), down).entity.id == "box")
assert(sweep(ball, v(0, 9, 0), down, {triggers = true}).entity.id == "zone")
assert(sweep(ball, v(0, 9, 0), down, {triggers = true, mask = 1}).entity.id == "box")
assert(not sweep({mask = 4}, v(0, 9, 0), down) and not sweep(ball, v(0, 9, 0), down, {skip = nc.find("box")}))
assert(not sweep(ball, v(0, 9, 0), v(0, 0, 0)) and not sweep(ball, v(0, 1, 0), down, {distance = 0}))
assert(sweep(ball, v(0, 0.8, 0), down).distance == 0 and not sweep(ball, v(0, 0.8, 0), -down))
assert(not sweep(ball, v(0, 0.2, 0), down), "as with a ray, what holds its middle is not hit")
assert(near(sweep({center = v(0, 3, 0)}, v(0, 0.2, 0), down).distance, 2.2), "its origin may lie anywhere")
assert(not sweep({}, v(-2, 1, 0), v(1, 0, 0)), "it slides over what it only touches")
assert(near(sweep(nc.find("sphere"):get("Collider"), v(99, 0, 0), v(-1, 0, 0)).distance, 83))
print(ids(rod, v(0, 0.5, 0)))
print(ids(rod, v(0, 0, 0), {rotation = nc.quat(0, 0, 90), triggers = true}))
nc.destroy(nc.find("hull"))
assert(not ids(rod, v(0, 0.5, 0)):find("hull"))""", {**ROW, "zone": zone})
    assert done.stdout.splitlines() == [" ".join(sorted(TARGETS)), "box zone"]


@pytest.mark.parametrize("shape, message", [
    ("{radus = 1}", "did you mean 'radius'?"), ('{shape = "hull"}', "needs a model"), ("1", "'shape' takes a table"),
    ("{radius = 2}", 'add shape = "sphere"')])
def test_a_wrong_shape_is_a_located_error(game, shape, message):
    errors = game.start(f"nc.physics.overlap({shape}, nc.vec3(0, 0, 0))", status=None).stderr
    assert "a.lua:2" in errors and message in errors
