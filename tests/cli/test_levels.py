"""Levels from a modelling tool: what a model's nodes become as entities. docs/blender.md is the contract."""
import json
import math
import random

import numpy as np
import pytest

from geometry import Gltf, entries, extract, pose, torus
from leveling import box, empty, entities, level, level_gltf, node, set_up

PACK = "build/game.ncpak"


def flatten(project, *roots, **options):
    rule = options.pop("rule", {})
    set_up(project, level(*roots, **options), **rule)
    return entities(project)


def errors(project):
    return [message for message in project.diagnostics("scenec", "check") if message["severity"] == "error"]


def post(name):
    return empty(name, node("Pole", node("Bulb")))


# ---- Ids ----

def test_nested_ids(project):
    found = flatten(project, post("Post"), post("Post.001"), node("Bulb"),
                    empty("Shelf", node("Cup"), node("Cup"), node("Jug")), node("a"), node("a"), node("a~2"))
    assert sorted(found) == sorted([
        "Post", "Post/Pole", "Post/Pole/Bulb", "Post.001", "Post.001/Pole", "Post.001/Pole/Bulb", "Bulb",
        "Shelf", "Shelf/Cup", "Shelf/Cup~2", "Jug", "a", "a~3", "a~2"])
    bulb = found["Post.001/Pole/Bulb"]
    assert (bulb["name"], bulb["parent"]) == ("Bulb", "l/Post.001/Pole")
    assert bulb["MeshRenderer"]["mesh"] == "level.glb#Post.001/Pole/Bulb"


def test_a_nested_id_names_a_mesh_and_a_collider(project):
    part = {"MeshRenderer": {"mesh": "level.glb#B/Pole"}, "Collider": {"shape": "hull", "hull": "level.glb#B/Pole"}}
    set_up(project, level(post("A"), post("B")), others={"spare": {"components": part}})
    project.run("ncbuild", "build", "--strict")
    assert ("level.glb#B/Pole", "hull") in entries(project, PACK)
    assert project.run("ncplay", PACK, "--headless", "--frames", 1, "--size", "16x16").stderr == ""


def test_a_deep_chain_of_one_name_has_valid_ids(project):
    chain = node("bone")
    for _ in range(300):
        chain = node("bone", chain)
    assert len(flatten(project, chain)) == 301


def test_an_override_stays_on_its_object_or_is_an_error(project):
    """Whatever is added, deleted or reordered around it."""
    rng = random.Random(3)
    kept = 0
    for _ in range(12):
        numbers = rng.sample(range(4), rng.randint(1, 4))
        posts = [empty(f"Post.00{n}", node("Bulb", translation=[n, 0, 0])) for n in numbers]
        set_up(project, level(*posts), instance={"overrides": {"Post.002/Bulb": {"layer": 5}}})
        if project.run("scenec", "check", "--strict", status=None).returncode:
            assert [message["code"] for message in errors(project)] == ["dangling-override"]
            continue
        assert [e["Transform"]["position"] for e in entities(project).values() if e["layer"] == 5] == [[2, 0, 0]]
        kept += 1
    assert 3 < kept < 12


@pytest.mark.parametrize("version, severity, cup", [(1, "note", "Cup~2"), (2, "warning", "Shelf/Cup~2")])
def test_naming_a_node_whose_id_depends_on_its_order(project, version, severity, cup):
    content = level(empty("Shelf", node("Cup"), node("Cup"), node("Jug")))
    set_up(project, content, version, {"overrides": {"Jug": {"layer": 1}}})
    assert project.run("scenec", "check").stderr == ""
    set_up(project, content, version, {"overrides": {cup: {"layer": 1}, "Jug": {"parent": f"l/{cup}"}}}, {
        "a": {"parent": f"l/{cup[:-2]}"}, "b": {"components": {"Switch": {"target": f"l/{cup}"}}},
        "c": {"components": {"MeshRenderer": {"mesh": f"level.glb#{cup}"}}}})
    found = project.diagnostics("scenec", "check", status=0)
    assert [(message["code"], message["severity"]) for message in found] == [("ambiguous-node", severity)] * 5
    assert len({message["line"] for message in found}) == 5


# ---- Lights and cameras ----

LIGHTS = [{"type": "point", "intensity": 6830, "color": [1, 0.5, 0], "range": 4},
          {"type": "directional", "intensity": 683},
          {"type": "spot", "spot": {"innerConeAngle": math.radians(10), "outerConeAngle": math.radians(30)}}]
CAMERAS = [{"type": "perspective", "perspective": {"yfov": math.radians(40), "znear": 0.5}},
           {"type": "orthographic", "orthographic": {"xmag": 9, "ymag": 3, "znear": 0.5, "zfar": 50}}]
LIT = [node("Floor"), empty("Lamp", light=0), empty("Sun", light=1), empty("Spot", light=2),
       empty("Off", light=0, hidden=True), empty("Eye", camera=0), empty("Plan", camera=1)]


def has(component, **fields):
    return {key: component[key] for key in fields} == pytest.approx(fields, abs=1e-5)


def test_lights_and_cameras(project):
    found = flatten(project, *LIT, lights=LIGHTS, cameras=CAMERAS)
    assert has(found["Lamp"]["Light"], type="point", intensity=10, range=4)
    assert found["Lamp"]["Light"]["color"] == [1, 0.5, 0, 1]
    assert has(found["Sun"]["Light"], type="directional", intensity=1)
    assert has(found["Spot"]["Light"], type="spot", inner_angle=10, outer_angle=30)
    assert "Light" not in found["Off"]
    assert has(found["Eye"]["Camera"], projection="perspective", fov=40, near=0.5, far=1000, priority=-1)
    assert has(found["Plan"]["Camera"], projection="orthographic", size=6, far=50, priority=-1)


@pytest.mark.parametrize("generator, rule, intensity", [
    ("Another tool", {}, 6830), ("Khronos glTF Blender I/O v1.8.19", {}, 6830 / 4 / math.pi),
    ("Khronos glTF Blender I/O v4.2.57", {"light_scale": "auto"}, 10),
    ("Khronos glTF Blender I/O v4.2.57", {"light_scale": 0.5}, 3415)])
def test_light_scale(project, generator, rule, intensity):
    found = flatten(project, *LIT[:2], lights=LIGHTS, generator=generator, rule=rule)
    assert found["Lamp"]["Light"]["intensity"] == pytest.approx(intensity)


def test_a_light_points_the_same_way_whatever_is_up(project):
    """In a file with Z up, a light that is not turned shines down, and what hangs on it stays in place."""
    found = flatten(project, empty("Sun", node("Shade", translation=[0, 0, 2]), light=1), lights=LIGHTS,
                    rule={"up": "z"})
    assert found["Sun"]["Transform"]["rotation"] == pytest.approx([-0.70710678, 0, 0, 0.70710678])
    project.run("ncbuild", "build")
    assert extract(project, PACK, "level.glb").box == pytest.approx([-0.5, 1.5, -0.5, 0.5, 2.5, 0.5], abs=1e-4)


def test_version_1_takes_none_of_it_unless_asked(project):
    content = level(*LIT, node("Wall-colonly", extras={"Coin": 1}), node("Junk-noimp"), lights=LIGHTS, cameras=CAMERAS)
    set_up(project, content, version=1)
    plain = entities(project)
    assert {name for entity in plain.values() for name in entity["components"]} == {"Transform", "MeshRenderer"}
    assert plain["Wall-colonly"]["MeshRenderer"]["visible"] and "Junk-noimp" in plain
    set_up(project, content, version=1, ids="nested", lights=True, cameras=True, extras=True, conventions=True)
    asked = entities(project)
    set_up(project, content)
    assert asked == entities(project) != plain


# ---- Custom properties ----

def test_properties_set_parts_in_any_form_that_a_tool_can_hold(project):
    project.write("spin.lua", "return {properties = {speed = 1.5}}")
    found = flatten(
        project,
        node("a", extras={"Coin.value": 5.0, "Coin.spins": 1, "Coin.tint": "#ff0000", "layer": 3,
                          "flags": "static, persistent"}),
        node("b", extras={"Coin": 1.0, "Transform.position.y": "2", "flags": ["static"], "MeshRenderer": 0},
             translation=[1, 0, 3]),
        node("c", extras={"Coin.value": 7, "Coin": {"value": 2, "spins": 1}, "Switch.target": "a", "Switch.sound": ""}),
        node("d",
             extras={"Coin": '{"value": 4}', "Script.properties.speed": 3, "Script.path": "spin.lua", "name": "Dee"}),
        node("e",
             extras={"Switch.path": "[[1, 2, 3], [0, 0, 0]]", "Switch.path[1]": "4, 5, 6", "Switch.path[+]": [7, 8, 9],
                     'Switch.stats["a.b"]': 2, "Switch.drops.gold.count": 3,
                     "Switch.target": {"name": "b", "type": "Object"}}))
    assert found["a"]["Coin"] == {"value": 5, "spins": True, "tint": [1, 0, 0, 1]}
    assert (found["a"]["layer"], found["a"]["flags"]) == (3, ["persistent", "static"])
    assert found["b"]["Coin"]["value"] == 1 and found["b"]["Transform"]["position"] == [1, 2, 3]
    assert "MeshRenderer" not in found["b"]
    assert has(found["c"]["Coin"], value=7, spins=True) and found["c"]["Switch"]["target"] == "l/a"
    assert found["d"]["Coin"]["value"] == 4 and found["d"]["Script"]["properties"] == {"speed": 3}
    assert found["d"]["name"] == "Dee"
    assert found["e"]["Switch"] == {"path": [[1, 2, 3], [4, 5, 6], [7, 8, 9]], "stats": {"a.b": 2}, "sound": None,
                                    "drops": [{"item": "gold", "count": 3}], "target": "l/b"}


def test_each_mistake_names_the_file_the_node_and_the_property(project):
    cases = {"Coin.valeu": (1, "unknown-field", "did you mean 'value'?"),
             "Coni.value": (1, "unknown-component", "did you mean 'Coin'?"),
             "Coin.value": (-1, "out-of-range", "at least 0"), "Coin.spins": (2, "wrong-type", "true or false"),
             "Switch.target": ("Flor", "dangling-reference", "did you mean 'Floor'?"),
             "Switch.sound": ("gone.wav", "missing-file", "gone.wav"), "Switch.path[3]": (0, "list-edit", "no element"),
             "Light.type": ("spit", "out-of-range", "did you mean 'spot'?"), "layer": (40, "out-of-range", "0 to 31"),
             "flags": ("statik", "out-of-range", "did you mean 'static'?"), "Coin.": (1, "syntax", "does not name"),
             "prefab": ("gone.prefab.json", "missing-file", "gone.prefab.json"), "Coin": ("gold", "wrong-type", "gold")}
    set_up(project,
           level(node("Floor"), *(node(f"N{n}", extras={key: case[0]}) for n, (key, case) in enumerate(cases.items()))))
    found = errors(project)
    assert len(found) == len(cases) and {message["file"] for message in found} == {"level.glb"}
    for n, (key, (_, code, words)) in enumerate(cases.items()):
        [message] = [m for m in found if m["message"].startswith(f"node 'N{n}', property '{key}': ")]
        assert message["code"] == code and words in json.dumps(message)
    project.run("ncbuild", "build", status=1)


def test_a_rule_between_components_is_checked_once_all_is_laid(project):
    set_up(project,
           level(node("Good-convcol", extras={"RigidBody.mass": 2}), node("Bad", extras={"RigidBody.mass": 2})))
    [message] = errors(project)
    assert message["code"] == "requires" and message["message"].startswith("node 'Bad': RigidBody needs a Collider")


def test_other_properties_give_one_note_when_cooked_and_under_check(project):
    set_up(project, level(node("a", extras={"author": "x", "coin": 1, "_RNA_UI": {}, "nc_id": "a"}),
                          node("b", extras={"author": "y", "ant.seed": 4})))
    assert "'author', 'coin', 'ant.seed'" in project.run("ncbuild", "build", "--strict").stderr
    assert "note" not in project.run("ncbuild", "build").stderr + project.run("scenec", "tree",
                                                                              "main.scene.json").stderr
    [note] = project.diagnostics("scenec", "check", "--strict", status=0)
    assert (note["code"], note["severity"]) == ("not-imported", "note") and "did you mean 'Coin'?" in json.dumps(note)


def test_a_property_on_a_mesh_gives_a_note(project):
    gltf = level_gltf(node("a"), node("b"))
    for extras, notes in ({"targetNames": []}, 0), ({"targetNames": [], "Coin.value": 5}, 1):
        gltf.json["meshes"][0]["extras"] = extras
        set_up(project, gltf.binary())
        assert project.run("scenec", "check", "--strict").stderr.count("'Coin.value' on the data of node 'a'") == notes


def test_a_warning_about_a_node_is_given_by_every_build(project):
    set_up(project, level(node("Crate-convcol", extras={"RigidBody": 1, "flags": "static"})))
    for _ in range(2):
        assert "node 'Crate-convcol': a RigidBody never" in project.run("ncbuild", "build", "--strict", status=1).stderr


def test_a_reference_stays_within_its_copy_of_a_collection(project):
    def copy(name):
        return empty(name, node("Lever", extras={"Switch.target": "Door"}), node("Door"))

    found = flatten(project, copy("A"), copy("B"), node("Door"), node("Main", extras={"Switch.target": "B/Door"}))
    assert [found[id]["Switch"]["target"] for id in ("A/Lever", "B/Lever", "Main")] == ["l/A/Door", "l/B/Door",
                                                                                        "l/B/Door"]


def test_properties_do_not_bear_on_a_model_that_is_only_drawn(project):
    set_up(project, level(node("a", extras={"Coin.value": "many"})))
    project.scene("main.scene.json", {"a": {"components": {"MeshRenderer": {"mesh": "level.glb#a"}}}})
    project.run("ncbuild", "build", "--strict")


# ---- Prefabs in a level ----

COIN = {"coin": {"components": {"Transform": {"position": [9, 9, 9], "scale": [0.5, 0.5, 0.5]}, "Coin": {"value": 2},
                                "Switch": {"target": "glow"}}},
        "glow": {"parent": "coin", "components": {"Light": {}, "MeshRenderer": {"mesh": "level.glb#Floor"}}}}


def test_a_node_becomes_an_instance_in_place_of_its_mesh(project):
    project.scene("coin.prefab.json", COIN)
    content = level(node("Floor"), node("Coin.001", node("Tag"), translation=[1, 2, 3], scale=[4, 4, 4],
                                        extras={"prefab": "coin.prefab.json", "Coin.spins": 1}),
                    node("Lever", extras={"Switch.target": "Coin.001/glow"}))
    set_up(project, content, instance={"flags": ["static"], "overrides": {"Coin.001/glow": {"layer": 4}}})
    found = entities(project)
    coin = found["Coin.001"]
    assert has(coin["Coin"], value=2, spins=True) and "MeshRenderer" not in coin
    assert (coin["Transform"]["position"], coin["Transform"]["scale"]) == ([1, 2, 3], [2, 2, 2])
    assert coin["Switch"]["target"] == found["Lever"]["Switch"]["target"] == "l/Coin.001/glow"
    assert found["Coin.001/glow"]["layer"] == 4 and found["Tag"]["parent"] == "l/Coin.001"
    assert (found["Floor"]["flags"], coin["flags"]) == (["static"], [])
    assert "l/Coin.001 <- coin.prefab.json" in project.run("scenec", "tree", "main.scene.json").stdout

    project.run("ncbuild", "build")
    project.run("scenec", "set", "coin.prefab.json", "coin", "Coin.value=8")
    project.run("ncbuild", "build")
    project.run("ncplay", PACK, "--no-render", "--frames", 1, "--dump", "dump.json")
    assert json.loads(project.read("dump.json"))["entities"]["l/Coin.001"]["components"]["Coin"]["value"] == 8


def place_coins(project, **rule):
    project.scene("coin.prefab.json", COIN)
    set_up(project, level(node("Floor"), empty("A", extras={} if rule else {"prefab": "coin.prefab.json"})),
           instance={"overrides": {"A/glow": {"layer": 4}}}, **rule)
    project.write("project.json", {**json.loads(project.read("project.json")), "include": ["main.scene.json"]})


def test_what_a_level_names_is_used(project):
    place_coins(project)
    assert project.run("scenec", "find", "--unused").stdout == ""
    assert "level.glb" in project.run("scenec", "find", "--uses", "coin.prefab.json").stdout
    project.run("git", "init", "-q")
    project.run("git", "add", "-A")
    project.run("git", "-c", "user.name=a", "-c", "user.email=a@example.invalid", "commit", "-qm", "a")
    project.run("scenec", "set", "coin.prefab.json", "coin", "Coin.value=8")
    assert "main.scene.json" in project.run("prefabdiff", "impact", "--base", "HEAD", status=None).stdout


def test_an_edit_of_a_prefab_reaches_the_scenes_that_hold_it_through_a_level(project):
    place_coins(project)
    project.run("scenec", "rename", "coin.prefab.json", "glow", "halo")
    assert entities(project)["A/halo"]["layer"] == 4
    project.run("scenec", "set", "coin.prefab.json", "coin", "Switch.target=null")
    assert "main.scene.json" in project.run("scenec", "rm", "coin.prefab.json", "halo", status=1).stderr
    assert "node 'A', property 'prefab'" in project.run("scenec", "mv", "coin.prefab.json", "gem.prefab.json",
                                                        status=1).stderr


def test_mv_rewrites_the_paths_in_rules(project):
    project.write("spin.lua", "return {}")
    place_coins(project,
                nodes=[{"prefab": "coin.prefab.json", "match": "A", "components": {"Script": {"path": "spin.lua"}}}])
    project.run("scenec", "mv", "coin.prefab.json", "gem.prefab.json")
    project.run("scenec", "mv", "spin.lua", "turn.lua")
    assert entities(project)["A"]["Script"]["path"] == "turn.lua" and "gem.prefab.json" in project.read("project.json")


def test_a_level_that_contains_itself(project):
    project.scene("a.prefab.json", {"a": {"prefab": "level.glb"}})
    for path in ("level.glb", "a.prefab.json"):
        set_up(project, level(node("Floor"), empty("Again", extras={"prefab": path})))
        assert [message["code"] for message in errors(project)] == ["prefab-cycle"]


# ---- Conventions ----

def is_drawn(entity):
    return entity.get("MeshRenderer", {}).get("visible", False)


def test_conventions(project):
    found = flatten(
        project, node("Wall-col"), node("Fence-COLONLY.001", mesh=1), node("Cup-convcol"), node("Bin-convcolonly"),
        node("Guide-noimp.002", node("Ruler")), node("UCX_Crate_01"), node("UBX_Crate", mesh=1), node("USP_Ball"),
        node("UCP_Log", mesh=2), node("protocol"), node("Ghost", node("Child"), hidden=True),
        meshes=[box(), box((2, 4, 6), (1, 0, 0)), box((5, 1, 1))])
    assert {id for id, entity in found.items() if is_drawn(entity)} == {"Wall-col", "Cup-convcol", "protocol"}
    assert "Ruler" not in found and "Guide-noimp.002" not in found
    for id in ("Wall-col", "Fence-COLONLY.001"):
        assert found[id]["ConcaveCollider"]["mesh"] == f"level.glb#{id}" and found[id]["flags"] == ["static"]
    assert [found[id]["Collider"]["shape"] for id in ("Cup-convcol", "Bin-convcolonly",
                                                      "UCX_Crate_01")] == ["compound", "compound", "hull"]
    assert [found["UBX_Crate"]["Collider"][key] for key in ("shape", "size", "center")] == ["box", [2, 4, 6], [1, 0, 0]]
    assert has(found["USP_Ball"]["Collider"], shape="sphere", radius=0.5)
    assert has(found["UCP_Log"]["Collider"], shape="capsule", radius=0.5, height=5)
    assert np.abs(found["UCP_Log"]["Transform"]["rotation"]) == pytest.approx([0, 0, 0.70710678, 0.70710678])

    project.run("ncbuild", "build", "--strict")
    whole = extract(project, PACK, "level.glb")
    assert whole.objects == ["Wall-col", "Cup-convcol", "protocol"] and whole.info["triangles"] == 36
    assert whole.info["meshes"] == 3 and [kind for _, kind in entries(project, PACK)].count("compound") == 1


def test_what_is_hidden_is_not_drawn_in_a_whole_model(project):
    def picture(*roots, **rule):
        set_up(project, level(*roots), **rule)
        project.scene("main.scene.json", {"m": {"components": {"MeshRenderer": {"mesh": "level.glb"}}}, "eye": {
            "components": {"Camera": {}, "Skybox": {"visible": False}, "Transform": {"position": [0, 0, 5]}}}})
        project.run("ncbuild", "build")
        project.run("ncplay", PACK, "--headless", "--frames", 1, "--size", "32x32", "--screenshot", "shot.png")
        return (project.root / "shot.png").read_bytes()

    aside = {"translation": [1.5, 0, 0]}
    assert picture(node("a")) == picture(
        node("a"), node("b-colonly", **aside), node("c", hidden=True, **aside), empty("d", node("e", **aside)),
        node("f", **aside),
        node("g", extras={"MeshRenderer.visible": 0}, **aside),
        nodes=[{"match": "d", "visible": False}, {"match": "f", "remove": True}]) != picture(node("a"),
                                                                                             node("b", **aside))


def test_siblings_become_the_levels_of_one_shared_mesh(project):
    def rock(name, **members):
        return empty(name, node("Rock_LOD2", mesh=2), node("Rock_LOD0", mesh=0), node("Rock_LOD1", mesh=1), **members)

    rings = [(ring[0], ring[3]) for ring in (torus(21, 11), torus(11, 6), torus(5, 4))]
    found = flatten(project, rock("A"), rock("B", translation=[3, 1, 7], rotation=[0, 0.6, 0, 0.8]), meshes=rings,
                    rule={"nodes": [{"match": "Rock*", "collider": "concave"}]})
    assert sorted(found) == ["A", "A/Rock_LOD0", "B", "B/Rock_LOD0"]
    project.run("ncbuild", "build")
    info = entries(project, PACK)["level.glb", "model"]["info"]
    assert (info["meshes"], info["triangles"]) == (1, 800)
    assert [level["triangles"] for level in info["levels"]] == [400, 100, 24]
    assert 0 == info["levels"][0]["error"] < info["levels"][1]["error"] < info["levels"][2]["error"] < 1
    assert entries(project, PACK)["level.glb#A/Rock_LOD0", "concave"]["info"]["triangles"] == 400


def test_removing_every_mesh_is_an_error(project):
    set_up(project, level(node("a-noimp")))
    assert "every mesh" in errors(project)[0]["message"]


# ---- Rules ----

def test_a_rule_that_picks_no_node_is_reported(project):
    set_up(project, level(node("Floor"), node("Coin")),
           nodes=[{"match": "Fl*", "collider": "box"}, {"match": "Con*", "layer": 1}])
    (found,) = project.diagnostics("scenec", "check", status=0)
    assert (found["code"], found["file"]) == ("unmatched", "project.json") and "'Con*'" in found["message"]
    assert not project.diagnostics("scenec", "check", "main.scene.json", status=0)


def test_rules_apply_in_order(project):
    project.scene("coin.prefab.json", COIN)
    found = flatten(
        project, node("Floor"), node("Coin"), empty("Coin.001"), node("Wall-col"), node("Wall-colonly"),
        node("Tree-col"),
        empty("Notes", node("Note")), node("Keep-noimp"), rule={"nodes": [
            {"match": "*", "layer": 1},
            {"match": "Coin*", "prefab": "coin.prefab.json", "components": {"Coin": {"value": 3}}},
            {"match": "Coin.001", "layer": 2, "flags": ["persistent"]}, {"match": "Floor", "collider": "concave"},
            {"match": "Wall*", "collider": "box", "visible": True}, {"match": "Tree*", "collider": "none"},
            {"match": "Notes", "remove": True}, {"match": "Keep*", "remove": False}]})
    assert [(found[id]["layer"], found[id]["flags"], found[id]["Coin"]["value"]) for id in ("Coin", "Coin.001")] == [
        (1, [], 3), (2, ["persistent"], 3)]
    assert found["Floor"]["flags"] == ["static"] and "ConcaveCollider" in found["Floor"]
    for id in ("Wall-col", "Wall-colonly"):
        assert list(found[id]["components"]) == ["Transform", "Collider", "MeshRenderer"] and is_drawn(found[id])
        assert found[id]["flags"] == []
    assert "ConcaveCollider" not in found["Tree-col"] and "Note" not in found and "Keep-noimp" in found


@pytest.mark.parametrize("rule, words", [
    ({"match": "a", "colider": "box"}, "did you mean 'collider'?"),
    ({"match": "a", "collider": "hul"}, "did you mean 'hull'?"),
    ({"remove": True}, "needs a 'match'"),
    ({"match": "*", "components": {"Coin": {"valeu": 1}}}, "picks the node 'a'")])
def test_a_mistake_in_a_rule_is_reported_once_where_it_is_written(project, rule, words):
    set_up(project, level(node("a"), node("b")), nodes=[rule])
    [message] = errors(project)
    assert message["file"] == "project.json" and message["line"] > 1 and words in json.dumps(message)


def test_a_changed_rule_or_property_reaches_the_pack(project):
    for in_rule, in_file, expected in [(2, {}, 2), (3, {}, 3), (3, {"Coin.value": 4}, 4)]:
        set_up(project, level(node("a", extras=in_file)),
               nodes=[{"match": "a", "components": {"Coin": {"value": in_rule}}}])
        project.run("ncbuild", "build")
        project.run("ncplay", PACK, "--no-render", "--frames", 1, "--dump", "dump.json")
        assert json.loads(project.read("dump.json"))["entities"]["l/a"]["components"]["Coin"]["value"] == expected


def test_explain_names_each_layer_from_the_lowest(project):
    set_up(project, level(node("UBX_a", hidden=True, extras={"MeshRenderer.visible": 0})),
           instance={"overrides": {"UBX_a": {"components": {"MeshRenderer": {"visible": True}}}}},
           nodes=[{"match": "UBX_*", "visible": True}])
    command = ["scenec", "get", "main.scene.json", "l/UBX_a", "MeshRenderer.visible", "--explain"]
    layers = project.json(*command, "--json")["layers"]
    assert [(layer["file"], layer.get("source"), layer["line"] > 0, layer["value"]) for layer in layers] == [
        (None, None, False, True), ("level.glb", "file", False, False), ("level.glb", "conventions", False, False),
        ("project.json", "nodes", True, True), ("level.glb", "extras", False, False),
        ("main.scene.json", None, True, True)]
    assert "level.glb (extras): MeshRenderer.visible = false\n" in project.run(*command).stdout


def test_unpacking_a_level_changes_nothing(project):
    place_coins(project)
    project.write("level.glb", level(node("Floor"), post("B"), post("C"), node("Wall-col", extras={"Coin": 1}),
                                     empty("A", extras={"prefab": "coin.prefab.json"})))
    before = entities(project)
    project.run("scenec", "unpack", "main.scene.json", "l")
    assert entities(project) == before and '"level.glb"' not in project.read("main.scene.json")


# ---- Keys and skins ----

def test_turning_and_removing_nodes_moves_no_pose(project):
    """The lamp is turned, as the file has Z up. It is keyed, is a joint, and holds a keyed mesh. Another joint is asked
    to go, and a node before them all does."""
    gltf = Gltf(extensions={"KHR_lights_punctual": {"lights": LIGHTS}}, scenes=[{"nodes": [0, 1, 3, 4]}])
    plain = gltf.mesh(*box((1, 2, 3)))
    skinned = gltf.mesh(*box(), attributes={"JOINTS_0": gltf.accessor([[0, 1, 0, 0]] * 8, "uint8"),
                                            "WEIGHTS_0": gltf.accessor([[0.75, 0.25, 0, 0]] * 8)})
    gltf.json["nodes"] = [
        {"name": "Guide-noimp"},
        {"name": "Lamp", "children": [2], "translation": [1, 2, 3],
         "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"name": "Shade", "mesh": plain, "translation": [0, 1, 2], "scale": [1, 2, 3]},
        {"name": "Bone-noimp", "translation": [0, 0, 4]}, {"name": "Cloth", "mesh": skinned, "skin": 0}]
    gltf.add("skins", {"joints": [1, 3]})
    times = gltf.accessor([0, 1], min=[0], max=[1])
    tracks = [(0, "translation", [[0, 0, 0], [9, 9, 9]]), (1, "rotation", [[0, 0, 0, 1], [0.6, 0, 0, 0.8]]),
              (1, "scale", [[1, 1, 1], [1, 2, 3]]), (2, "translation", [[0, 1, 2], [3, 0, 1]]),
              (2, "rotation", [[0, 0, 0, 1], [0, 0.6, 0, 0.8]]), (3, "translation", [[0, 0, 4], [2, 0, 0]])]
    gltf.add("animations", {
        "name": "Swing", "samplers": [{"input": times, "output": gltf.accessor(keys)} for _, _, keys in tracks],
        "channels": [{"sampler": n, "target": {"node": track[0], "path": track[1]}} for n, track in enumerate(tracks)]})

    def points(version):
        set_up(project, gltf.binary(), version, up="z")
        project.run("ncbuild", "build")
        return pose(project, "level.glb", "Swing", 0.7, PACK).points

    assert points(1) == pytest.approx(points(2), abs=0.02)
    assert sorted(entities(project)) == ["Bone-noimp", "Cloth", "Lamp", "Shade"]
    assert entities(project)["Lamp"]["Transform"]["rotation"] != [0, 0, 0, 1]


def test_a_keyed_door_plays_through_its_property(project):
    """Both gates are keyed in one clip, and only one asks to play it."""
    gates = [empty(name, empty("Hinge", node("Leaf"), extras=extras))
             for name, extras in (("A", {"Animator.clip": "Open", "Animator.loop": 0}), ("B", {}))]
    gltf = level_gltf(*gates)
    sampler = {"input": gltf.accessor([0, 0.1], min=[0], max=[0.1]), "output": gltf.accessor([[0, 0, 0], [0, 2, 0]])}
    hinges = [index for index, item in enumerate(gltf.json["nodes"]) if item["name"] == "Hinge"]
    gltf.add("animations", {"name": "Open", "samplers": [sampler], "channels": [
        {"sampler": 0, "target": {"node": hinge, "path": "translation"}} for hinge in hinges]})
    set_up(project, gltf.binary())
    project.run("ncbuild", "build", "--strict")
    assert project.run("ncplay", PACK, "--no-render", "--frames", 20, "--dump", "dump.json").stderr == ""
    dumped = json.loads(project.read("dump.json"))["entities"]
    heights = [dumped[f"l/{gate}/Hinge"]["components"]["Transform"]["position"][1] for gate in "AB"]
    assert heights == pytest.approx([2, 0], abs=0.01)

    project.write("flat.scene.json", project.run("scenec", "flatten", "main.scene.json").stdout)
    project.run("scenec", "check", "--strict")
    project.write("level.glb", gltf.binary().replace(b'"Animator.clip": "Open"', b'"Animator.clip": "Opne"'))
    [message] = errors(project)
    assert message["file"] == "level.glb" and "'A/Hinge'" in message["message"]
    assert "did you mean 'Open'" in json.dumps(message)


@pytest.mark.parametrize("thing, words", [
    (node("Zone-colonly", extras={"Collider.trigger": 1}), "add a second collider"),
    (empty("Coin", hidden=True, extras={"prefab": "coin.prefab.json"}), "hidden, but its prefab is not")],
    ids=["trigger", "hidden prefab"])
def test_a_property_that_does_less_than_it_seems_to_is_advised_of(project, thing, words):
    project.scene("coin.prefab.json", {"coin": {}})
    set_up(project, level(node("Floor-col"), thing))
    [warning] = project.diagnostics("scenec", "check", status=0)
    assert words in warning["message"]


def test_a_lone_rule_that_picks_nothing_is_advised_of(project):
    set_up(project, level(node("Wall")), nodes=[{"match": "Nope", "layer": 5}])
    assert [each["code"] for each in project.diagnostics("scenec", "check", status=0)] == ["unmatched"]
