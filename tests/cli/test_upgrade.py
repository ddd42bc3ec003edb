"""`scenec upgrade`."""
import json

import pytest

from leveling import empty, entities, level, node, set_up

POSTS = [empty(f"Post.00{n}", node("Bulb", translation=[n, 0, 0], light=0)) for n in range(3)]
LIGHTS = [{"type": "point"}]


def texts(project):
    return {path.name: path.read_text() for path in project.root.glob("*.json")}


def upgrade(project):
    done = project.run("scenec", "upgrade")
    project.run("scenec", "check", "--strict")
    return done


def rules(project):
    return json.loads(project.read("project.json")).get("import")


def test_every_id_follows_its_node_and_undo_takes_it_back(project):
    """The second "a" is a~2 until nested ids leave that to the node which is called so."""
    content = level(*POSTS, node("a", translation=[5, 0, 0]), empty("B", node("a", translation=[6, 0, 0])),
                    node("a~2", translation=[7, 0, 0]), node("Wall-colonly", extras={"Coin": 1}), lights=LIGHTS)
    set_up(project, content, version=1)
    project.write("street.prefab.json", """{"entities": {
  "street": {"prefab": "level.glb", "overrides": {
    // The broken one.
    "Bulb~3": {"layer": 3}, "a~2": {"layer": 4}, "a~2~2": {"layer": 5}}},
  "moth": {"parent": "street/Bulb~2", "components": {"MeshRenderer": {"mesh": "./level.glb#Bulb~2"}}}}}
""")
    project.scene("main.scene.json", {"l": {"prefab": "street.prefab.json", "overrides": {"Bulb": {"layer": 1}}},
                                      "s": {"components": {"Switch": {"target": "l/Bulb~3"}}}})
    project.write("find.lua", 'return {start = function() nc.find("l/Bulb~2") end}')
    before = texts(project)
    assert "would change main.scene.json" in project.run("scenec", "upgrade", "--dry-run").stdout
    assert texts(project) == before

    done = upgrade(project)
    assert "main.scene.json: gains 3 Light, 1 ConcaveCollider, 1 Coin; loses 1 drawn mesh\n" in done.stdout
    assert "find.lua:1" in done.stderr and rules(project) is None
    found = entities(project)
    assert {e["layer"]: e["Transform"]["position"][0] for e in found.values() if e["layer"]} == {1: 0, 3: 2, 4: 6, 5: 7}
    assert found["moth"]["parent"] == "l/Post.001/Bulb"
    assert found["moth"]["MeshRenderer"]["mesh"] == "level.glb#Post.001/Bulb"
    assert project.json("scenec", "get", "main.scene.json", "s", "Switch.target") == "l/Post.002/Bulb"
    assert "// The broken one." in project.read("street.prefab.json")

    upgraded = texts(project)
    assert project.run("scenec", "upgrade").stdout == "" and texts(project) == upgraded
    project.run("scenec", "undo")
    assert texts(project) == before


def test_what_only_hid_a_node_that_is_now_left_out_goes(project):
    hidden = {"components": {"MeshRenderer": {"visible": False}}}
    set_up(project, level(node("Rock_LOD0"), node("Rock_LOD1"), node("Guide-noimp")), version=1,
           instance={"overrides": {"Rock_LOD1": hidden, "Guide-noimp": None}})
    upgrade(project)
    assert list(entities(project)) == ["Rock_LOD0"] and rules(project) is None
    assert "overrides" not in project.read("main.scene.json")


@pytest.mark.parametrize("odd, overrides, key, words", [
    (node("a", extras={"layer": "Background"}), {}, "extras", "property 'layer'"),
    (node("a-noimp"), {"a-noimp": {"layer": 1}}, "conventions", "'a-noimp'"),
    (node("a-col"), {"a-col": {"flags": []}}, "conventions", "needs the flag 'static'")])
def test_a_key_that_would_break_a_scene_is_held_back_for_that_model(project, odd, overrides, key, words):
    set_up(project, level(*POSTS, odd, lights=LIGHTS), version=1, instance={"overrides": overrides})
    done = upgrade(project)
    assert rules(project) == [{"match": "level.glb", key: False}] and words in done.stderr
    assert "gains 3 Light\n" in done.stdout


def test_a_node_that_holds_something_is_not_turned(project):
    set_up(project, level(*POSTS, lights=LIGHTS), version=1, up="z",
           others={"moth": {"parent": "l/Bulb", "components": {"Transform": {"position": [0, 1, 0]}}}})
    upgrade(project)
    assert rules(project)[1:] == [{"match": "level.glb", "lights": False}]


def test_ids_that_the_project_chose_stay(project):
    set_up(project, level(*POSTS, lights=LIGHTS), version=1, ids="numbered", instance={"overrides": {"Bulb~2": None}})
    scene = project.read("main.scene.json")
    assert project.json("scenec", "upgrade", "--json")["changed"] == ["project.json"]
    assert project.read("main.scene.json") == scene and "Bulb~3" in entities(project)


def test_a_project_with_no_version_or_no_file(project):
    project.scene("main.scene.json", {})
    assert "no project.json" in project.run("scenec", "upgrade", status=1).stderr
    project.write("project.json", '{\n  "name": "a"\n}\n')
    upgrade(project)
    assert project.read("project.json") == '{\n  "version": 2,\n  "name": "a"\n}\n'


def test_rules_that_name_an_old_id_are_listed(project):
    set_up(project, level(*POSTS, lights=LIGHTS), version=1,
           nodes=[{"match": "Bulb~2", "layer": 5}, {"match": "Bulb", "flags": ["static"]}])
    settings = json.loads(project.read("project.json"))
    project.write("project.json", {**settings, "rules": {"a": {"where": "id=l/Bulb~3", "require": ["id~l/*"]}}})
    said = project.run("scenec", "upgrade").stderr
    assert said.count("this rule mentions") == 2 and "'Bulb~2'" in said and "'l/Bulb~3'" in said
    assert "'Bulb~2' picks no node" in project.run("scenec", "check").stderr
