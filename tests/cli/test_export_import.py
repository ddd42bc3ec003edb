"""`scenec export` and `scenec import`, with the glTF rearranged in Python. tests/blender has the real tool."""
import math
from random import Random

import numpy as np
import pytest
from PIL import Image

from arranging import Arranged
from geometry import Gltf

MAIN = "main.scene.json"
SCENE = """{
  "entities": {
    // The first thing that the player sees.
    "crate": {"components": {"Transform": {"position": [1.50, 0, 2e0]}, "MeshRenderer": {"mesh": "builtin:cube"}}},
    "lid": {"parent": "crate", "components": {"Transform": {"position": [0, 1, 0], "rotation": [0, 30, 0]}}},
    "tank": {"prefab": "tank.prefab.json"}, // ours
    "lamp": {"components": {"Light": {"type": "spot", "intensity": 2}, "Transform": {"scale": [-1, 2, 1]}}},
    "glow": {"parent": "lamp", "components": {"Transform": {"position": [1, 1, 1]}}},
    "guard": {"components": {"Aim": {"at": "flag"}}},
    "flag": {}
  }
}
"""


class Export(Arranged):
    def __init__(self, project, name="out.glb"):
        project.run("scenec", "export", MAIN, "-o", name)
        super().__init__(project.root / name)
        self.project = project

    def take_back(self, *options, status=0):
        self.save()
        return self.project.run("scenec", "import", MAIN, self.path.name, *options, status=status)


@pytest.fixture
def level(project):
    project.write("project.json", {"components": {"Aim": {"fields": {"at": "entity"}}}})
    project.scene("tank.prefab.json", {"hull": {}, "turret": {"parent": "hull"}, "gun": {"parent": "turret"},
                                       "mast": {"parent": "hull"}})
    project.write(MAIN, SCENE)
    return Export(project)


def flat(project):
    return project.json("scenec", "flatten", MAIN)["entities"]


def get(project, *what):
    return project.json("scenec", "get", MAIN, *what)


def matrix(position, rotation, scale):
    x, y, z, w = np.divide(rotation, np.linalg.norm(rotation))
    turn = np.array([[1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
                     [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
                     [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)]])
    return np.vstack([np.c_[turn * scale, position], [0, 0, 0, 1]])


def test_the_export_holds_what_the_game_shows(project):
    Image.new("RGB", (8, 8), "red").save(project.root / "t.png")
    project.write("m.material.json", {"texture": "t.png", "uv_scale": [2, 3], "color": [0.5, 0.5, 0.5, 1]})
    model = Gltf()
    project.write("two.glb", model.show(model.mesh(), name="a").show(0, name="b", translation=[5, 0, 0]).binary())
    shown = {"MeshRenderer": {"mesh": "two.glb", "material": "m.material.json", "color": [1, 0.5, 0, 1]}}
    project.scene(MAIN, {
        "one": {"components": shown}, "two": {"components": {**shown, "Light": {"intensity": 2}}},
        "part": {"components": {"MeshRenderer": {"mesh": "two.glb#b"}}}, "eye": {"components": {"Camera": {"fov": 90}}},
        "ghost": {"components": {"MeshRenderer": {"mesh": "builtin:cube", "visible": False}}}})
    out = Export(project)

    def box(name):
        primitive, = out.json["meshes"][out[name]["mesh"]]["primitives"]
        return out.json["accessors"][primitive["attributes"]["POSITION"]]["max"]

    assert out["one"]["mesh"] == out["two"]["mesh"] and "mesh" not in out["ghost"]
    assert (box("one"), box("part")) == (pytest.approx([6, 1, 0]), pytest.approx([1, 1, 0]))
    surface = out.json["materials"][0]["pbrMetallicRoughness"]
    assert surface["baseColorFactor"] == [0.5, 0.25, 0, 1] and len(out.json["images"]) == 1
    assert surface["baseColorTexture"]["extensions"]["KHR_texture_transform"]["scale"] == [2, 3]
    assert out.json["cameras"][0]["perspective"]["yfov"] == pytest.approx(math.pi / 2)
    assert out["eye"]["extras"]["nc_id"] == "eye" and out.take_back().stderr == ""

    project.write("project.json", {"version": 2})
    project.scene("again.scene.json", {"all": {"prefab": "out.glb"}})
    lights = [entity["components"]["Light"]["intensity"] for entity in
              project.json("scenec", "flatten", "again.scene.json")["entities"].values()
              if "Light" in entity["components"]]
    assert lights == [pytest.approx(2)]


def test_noise_and_another_spelling_of_a_pose_change_nothing(level):
    level["crate"]["translation"][0] += 1e-6
    level["lid"]["rotation"] = [-part for part in level["lid"]["rotation"]]
    level["lamp"].update(scale=[-1, -2, -1], rotation=[1, 0, 0, 0])
    node = level["glow"]
    node["matrix"] = matrix(*map(node.pop, ("translation", "rotation", "scale"))).T.ravel().tolist()
    assert level.take_back().stderr == "" and level.project.read(MAIN) == SCENE


def test_only_the_numbers_that_changed_are_written(level):
    level["crate"]["translation"][1] = 0.30000004
    level["lid"]["rotation"] = [0, math.sin(math.radians(22.5)), 0, math.cos(math.radians(22.5))]
    level["lamp"]["scale"] = [-1, 3, 1]
    assert "+" in level.take_back("--dry-run").stdout and level.project.read(MAIN) == SCENE
    level.take_back()
    assert level.project.read(MAIN) == SCENE.replace("[1.50, 0, 2e0]", "[1.50, 0.3, 2e0]").replace(
        "[0, 30, 0]", "[0, 45, 0]").replace("[-1, 2, 1]", "[-1, 3, 1]")
    level.project.run("scenec", "undo")
    assert level.project.read(MAIN) == SCENE


def test_instances_stay_instances_and_a_second_import_changes_nothing(level):
    level.duplicate("tank")["translation"] = [4, 0, 0]
    level["tank/gun.001"]["translation"] = [0, 0, 1]
    level.delete("tank/mast.001")
    level.duplicate("tank", ".002", deep=False)
    level.duplicate("crate", deep=False)
    level.delete("tank/turret")
    assert level.take_back().stderr == ""
    text, entities = level.project.read(MAIN), flat(level.project)
    assert text.count("tank.prefab.json") == 3 and "// ours" in text
    assert {key for key in entities if key.startswith(("tank", "crate"))} == {
        "tank", "tank/mast", "tank.001", "tank.001/turret", "tank.001/gun", "crate", "crate.001",
        "tank.002", "tank.002/turret", "tank.002/gun", "tank.002/mast"}
    assert entities["tank.001/gun"]["components"]["Transform"]["position"] == [0, 0, 1]
    level.take_back()
    assert level.project.read(MAIN) == text


def test_deleting_takes_overrides_along_and_spares_what_was_moved_out(level):
    level.project.run("scenec", "batch", stdin=f"""set {MAIN} tank/gun layer=2\nset {MAIN} tank/mast parent=crate
        set {MAIN} flag parent=tank/gun\nadd {MAIN} scope --parent tank/gun""")
    level = Export(level.project)
    level.hang("flag", None)
    level.delete("tank/turret")
    level.delete("crate")
    assert level.take_back().stderr == ""
    assert set(flat(level.project)) == {"tank", "lamp", "glow", "guard", "flag"}


def test_a_copy_of_a_part_of_an_instance_is_plain(level):
    level.duplicate("tank/turret")["translation"] = [0, 1, 0]
    assert level.take_back().stderr == ""
    assert get(level.project, "tank/turret.001/gun", "parent") == "tank/turret.001"
    assert get(level.project, "tank/turret.001", "Transform.position") == [0, 1, 0]


def test_what_the_text_changed_meanwhile_stands(level):
    project = level.project
    project.run("scenec", "batch", stdin=f"""set {MAIN} crate Transform.position.x=9
        set {MAIN} lid Transform.position.y=2\nset {MAIN} guard layer=3\nadd {MAIN} new --parent glow
        rm {MAIN} tank/mast""")
    level["crate"].update(translation=[7, 0, 2], scale=[2, 2, 2])
    level["tank/mast"]["translation"] = [1, 0, 0]
    for name in ("guard", "flag", "glow"):
        level.delete(name)
    before = flat(project)
    level.take_back("--strict", status=1)
    assert flat(project) == before
    said = level.take_back().stderr
    before["crate"]["components"]["Transform"]["scale"] = [2, 2, 2]
    assert flat(project) == before
    for words in ("position of 'crate'", "'guard' is not removed", "'guard' refers to it", "'new' is still below it",
                  "no longer has is passed over: 'tank/mast'"):
        assert words in said


def test_what_cannot_be_taken_back_is_named(level):
    level.roots.append(level.add({"name": "Empty", "translation": [0, 5, 0]}))
    level.hang("flag", "Empty")
    level.hang("tank/mast", None)
    level["guard"]["name"] = "sentry"
    level["lid"]["matrix"] = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
    level.json["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"] *= 2
    level.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [1, 0, 0, 1]
    said = level.take_back().stderr
    for words in ("no entity is not taken back: 'Empty'", "'tank/mast' is left", "name is not taken back: 'sentry'",
                  "'lid' is left where it was: it is sheared", "light is not taken back: 'lamp'",
                  "material is not taken back: 'crate'"):
        assert words in said
    assert get(level.project, "flag", "Transform.position") == [0, 5, 0]


def test_a_file_without_its_properties_or_of_another_scene_is_refused(level):
    level.project.scene("other.scene.json", {"x": {}})
    assert "another scene" in level.project.run("scenec", "import", "other.scene.json", "out.glb", status=1).stderr
    del level.json["scenes"][0]["extras"]
    level.delete("lid")
    assert "'lid'" in level.take_back().stderr
    for node in level.nodes:
        del node["extras"]
    assert "Custom Properties" in level.take_back(status=1).stderr
    level["crate"]["children"] = [level.index["crate"]]
    assert "two parents" in level.take_back(status=1).stderr
    level.project.write("out.glb", (level.project.root / "out.glb").read_bytes()[:99])
    assert "cut off" in level.project.run("scenec", "import", MAIN, "out.glb", status=1).stderr
    assert level.project.read(MAIN) == SCENE


@pytest.mark.parametrize("seed", range(12))
def test_the_scene_becomes_what_was_arranged(level, seed):
    random = Random(seed)

    def below(indices):
        for index in indices:
            yield level.nodes[index]
            yield from below(level.nodes[index].get("children", []))

    for step in range(8):
        node = random.choice(list(below(level.roots)))
        name, action = node["name"], random.choice(["move", "turn", "scale", "hang", "duplicate", "delete"])
        if action == "move":
            node["translation"] = [random.uniform(-50, 50) for _ in range(3)]
        elif action == "turn":
            turn = np.array([random.gauss(0, 1) for _ in range(4)])
            node["rotation"] = (turn / np.linalg.norm(turn)).tolist()
        elif action == "scale":
            node["scale"] = [random.choice([-1, 0.5, 1, 2]) for _ in range(3)]
        elif "tank/" in name or "flag" in name:
            continue
        elif action == "hang":
            held = [item["name"] for item in below([level.index[name]])]
            level.hang(name, random.choice([None] + [item["name"] for item in below(level.roots)
                                                     if item["name"] not in held and "flag" not in item["name"]]))
        elif action == "duplicate":
            level.duplicate(name, f".{step:03}")
        else:
            level.delete(name)
    assert level.take_back().stderr == ""

    def worlds(arranged, indices, above):
        for node in (arranged.nodes[index] for index in indices):
            world = above @ matrix(node["translation"], node["rotation"], node["scale"])
            yield world
            yield from worlds(arranged, node.get("children", []), world)

    again = Export(level.project, name="again.glb")
    wanted, found = (list(worlds(side, side.roots, np.eye(4))) for side in (level, again))
    assert len(found) == len(wanted)
    for world in wanted:
        found.pop(next(i for i, other in enumerate(found) if np.allclose(world, other, rtol=1e-4, atol=5e-3)))


def test_an_applied_transform_moves_nothing(level):
    """Blender moves the vertices to where the object was, the object to the origin, and its children to match."""
    before = flat(level.project)
    [part] = level.json["meshes"][level["crate"]["mesh"]]["primitives"]
    positions = level.json["accessors"][part["attributes"]["POSITION"]]
    for end in ("min", "max"):
        positions[end] = np.add(positions[end], [1.5, 0, 2]).tolist()
    level["crate"]["translation"], level["lid"]["translation"] = [0, 0, 0], [1.5, 1, 2]
    said = level.take_back().stderr
    assert "'crate' is left where it was: its mesh" in said and "'lid' is left where it was: an ancestor's" in said
    assert flat(level.project) == before


def test_an_export_of_only_the_selection_is_pointed_out(level):
    for name in ("crate", "tank", "guard", "flag"):
        level.delete(name)
    assert "lacks 8 of the scene's 10 entities" in level.take_back().stderr
