import json

from leveling import COMPONENTS, empty, level_gltf, node
from seeds_model_source import animated_gltf

COIN = {"entities": {"coin": {"components": {"Coin": {}}}, "glow": {"parent": "coin"}}}
ACTOR = {"entities": {"actor": {"prefab": "level.gltf", "components": {"Animator": {"clip": "walk"}}}, "double": {
    "parent": "actor", "components": {"MeshRenderer": {"mesh": "level.gltf"}, "Morph": {"weights": {"smile": 1}},
                                      "Animator": {"clip": "talk", "mix_clip": "walk", "mix_root": "face"}}}}}
RULES = [{"match": "Wall*", "collider": "box", "visible": True}, {"match": "Note", "remove": True},
         {"match": "Rock*", "layer": 2, "components": {"Coin": {"value": 3}}}]


def seeds(project):
    properties = {"Coin.value": 2, "Switch.path[+]": "1, 2, 3", "Switch.drops.a.count": 1, "Switch.target": "Coin/glow",
                  "Transform.scale.x": 2, "flags": "static", "other": 1}
    posts = [empty(name, node("Pole", extras=properties), empty("Bulb", light=0)) for name in "AAB"]
    gltf = level_gltf(*posts, node("Wall-colonly.001"), node("UCP_Log", hidden=True), node("Note"), node("Rock_LOD0"),
                      node("Rock_LOD1", scale=[2, 1, 1]),
                      empty("Coin", camera=0, extras={"prefab": "coin.prefab.json"}),
                      lights=[{"type": "spot", "spot": {}}], cameras=[{"perspective": {"yfov": 1, "znear": 1}}])
    level = json.loads(gltf.text())
    projects = [{"version": 2, "components": COMPONENTS, "import": [{"match": "*", **rule}]}
                for rule in ({}, {"nodes": RULES, "up": "z"})]
    inputs = [(COIN, level, settings) for settings in projects]
    inputs.append((ACTOR, json.loads(animated_gltf().text()), projects[0]))
    return ["\0".join(json.dumps(file, separators=(",", ":")) for file in files).encode() for files in inputs]
