"""The editing commands of scenec, one by one."""
import base64
import difflib
import json

import jsonschema
import pytest

from editing import MOVER, TWO_NODES, flat, having, snapshot, tank, unit, write_tanks
from geometry import TRIANGLE, Gltf
from untidy import comments, loads

SCENE = "main.scene.json"
TANK = "prefabs/tank.prefab.json"


def edit(project, command, *words, **options):
    return project.run("scenec", command, SCENE, *words, **options)


def written(project, path=SCENE):
    return loads(project.read(path))["entities"]


def refused(project, *words):
    """The codes with which an edit is refused, having changed nothing."""
    before = snapshot(project)
    codes = [found["code"] for found in project.diagnostics("scenec", *words)]
    assert snapshot(project) == before
    return codes


HAND_WRITTEN = """// The first level.
{
\t"entities": {
\t\t"a": { // the boss
\t\t\t"components": {
\t\t\t\t"Unit": {
\t\t\t\t\t"hp": 1.0 /* for now */
\t\t\t\t},
\t\t\t},
\t\t},
\t},
}
""".replace("\n", "\r\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_set_changes_only_the_value_and_undo_gives_the_bytes_back(project, encoding):
    write_tanks(project, {})
    project.write(SCENE, HAND_WRITTEN.encode(encoding))
    edit(project, "set", "a", "Unit.hp=25")
    assert snapshot(project)[SCENE] == HAND_WRITTEN.replace("1.0", "25").encode(encoding)
    project.run("scenec", "undo")
    assert snapshot(project)[SCENE] == HAND_WRITTEN.encode(encoding)


@pytest.mark.parametrize("assignment", ["Unit.tint=#ff0000", "Unit.label=x", "layer=3", "Transform.position.y=5"])
def test_the_diff_of_set_is_one_line(project, assignment):
    write_tanks(project, {"a": {"components": {"Transform": {"position": [1, 2, 3]}, "Unit": {"hp": 1}}}})
    before = project.read(SCENE).splitlines()
    edit(project, "set", "a", assignment)
    marks = [line[0] for line in difflib.ndiff(before, project.read(SCENE).splitlines()) if line[0] in "+-"]
    assert marks in (["+"], ["-", "+"])


@pytest.mark.parametrize("words, override", [
    (["set", "t/turret/barrel", "Unit.hp=2"], {"overrides": {"turret/barrel": unit(hp=2)}}),
    (["set", "t", "Unit.label=12", "Unit.mood=angry", "Unit.target=t/mast"],
     unit(label="12", mood="angry", target="t/mast")),
    (["set", "t", 'Unit.label="null"', "Unit.hp=null"], unit(label="null", hp=None)),
    (["set", "t", "name=Left tank", "flags=static,persistent"],
     {"name": "Left tank", "flags": ["static", "persistent"]}),
    (["set", "t", "Transform.position.x=3", "Transform.scale=2,2,2"],
     having("Transform", position=[3, 1, 0], scale=[2, 2, 2])),
    (["set", "t", "Unit.waves[1]=7", "Unit.waves[+]=8", "Unit.waves[3]=9"],
     unit(waves={"changed": [{"index": [1], "value": 7}], "added": [{"value": 9}]})),
    (["set", "t", "Unit.drops[0].count=4", "Unit.drops.gold.count=1"],
     unit(drops={"oil": {"count": 4}, "gold": {"count": 1}})),
    (["set", "t", 'Unit.stats["x.y=z"]=1', "Unit.stats.a=null"], unit(stats={"x.y=z": 1, "a": None})),
    (["set", "t", "Unit.stats=null", "Unit.stats.c=1"], unit(stats={"a": None, "b": None, "c": 1})),
    (["set", "t", "Unit.health=1"], unit(hp=1)),
    (["set", "t", "prefab=prefabs/heavy.prefab.json"], {"prefab": "prefabs/heavy.prefab.json"}),
    (["add", "t", "Glow"], having("Glow")),
    (["rm", "t", "Unit"], {"components": {"Unit": None}}),
    (["rm", "t", "Unit.waves[0]", "Unit.waves[1]"], unit(waves={"removed": [[1], [0]]})),
    (["rm", "t/mast"], {"overrides": {"mast": None}}),
    (["reparent", "t/lamp", "t"], {"overrides": {"lamp": {"parent": "t"}}}),
])
def test_an_edit_of_an_instance_writes_the_smallest_override(project, words, override):
    write_tanks(project, {"t": tank()})
    edit(project, *words)
    assert written(project) == {"t": tank(**override)}


@pytest.mark.parametrize("words, code", [
    (["set", "t", "Unit.hp=1", "Unit.hp=-1"], "out-of-range"),
    (["set", "t", "Unit.hp=many"], "wrong-type"),
    (["set", "t", "Unit.hq=1"], "unknown-field"),
    (["set", "t", "Unit.waves[9]=1"], "list-edit"),
    (["set", "t", "Unit.target=nobody"], "dangling-reference"),
    (["set", "t", "Unit.icon=gone.png"], "missing-file"),
    (["set", "t/wheel", "layer=1"], "unknown-entity"),
    (["set", "t/mast", "Glow.power=1"], "requires"),
    (["add", "t/mast"], "duplicate-id"),
    (["add", "a:1"], "bad-id"),
    (["add", "b", "--parent", "nobody"], "unknown-parent"),
    (["add", "t", "Unit"], "refused"),
    (["rm", "t"], "dangling-reference"),
    (["rm", "t", "Glow"], "dangling-override"),
    (["rm", "t", "Transform"], "refused"),
    (["dup", "t", "a"], "duplicate-id"),
    (["reparent", "t", "t/lamp"], "parent-cycle"),
    (["reparent", "t/lamp", "null"], "refused"),
    (["rename", "t/mast", "t/pole"], "refused"),
    (["rename", "t", "a"], "duplicate-id"),
    (["revert", "t", "Unit.hp"], "refused"),
    (["unpack", "a"], "refused"),
    (["extract", "a", "new.prefab.json"], "dangling-reference"),
    (["extract", "t", TANK], "refused"),
])
def test_a_bad_edit_is_refused(project, words, code):
    write_tanks(project, {"t": tank(), "a": unit(target="t/mast")})
    assert refused(project, words[0], SCENE, *words[1:]) == [code]


def test_an_edit_that_would_break_another_file_is_refused_unless_forced(project):
    write_tanks(project, {"t": tank(**unit(waves={"removed": [[2]]}))})
    assert refused(project, "set", TANK, "hull", "Unit.waves=[1]") == ["list-edit"]
    assert "warning" in project.run("scenec", "set", TANK, "hull", "Unit.waves=[1]", "--force").stderr


def test_a_file_with_errors_can_be_repaired_one_at_a_time(project):
    write_tanks(project, {"a": unit(hp=-1, hpp=2), "b": {"parent": "gone", **having("Nonsense")}})
    assert refused(project, "set", SCENE, "b", "Unit.hp=-1") == ["out-of-range"]
    for words in (["set", "a", "Unit.hp=1"], ["rm", "a", "Unit.hpp"], ["reparent", "b", "a"], ["rm", "b", "Nonsense"]):
        project.run("scenec", "check", status=1)
        edit(project, *words)
    project.run("scenec", "check")


def test_a_dry_run_prints_a_patch_and_writes_nothing(project):
    write_tanks(project, {"t": tank(overrides={"mast": {"layer": 1}}), "a": {"parent": "t/mast"}})
    before = snapshot(project)
    words = ("scenec", "extract", TANK, "mast", "prefabs/new/mast.prefab.json")
    patch = project.run(*words, "--dry-run").stdout
    assert snapshot(project) == before and not (project.root / ".nc").exists()
    project.run(*words)
    after = snapshot(project)
    project.run("scenec", "undo")
    assert not (project.root / "prefabs/new").exists()
    project.run("git", "apply", stdin=patch)
    assert snapshot(project) == after


def test_add(project):
    write_tanks(project, {})
    project.run("scenec", "add", "../new.scene.json", "level", "--create", cwd="prefabs")
    project.run("scenec", "add", "../new.scene.json", "t", "Glow.power=2", "--parent", "level", "--prefab",
                "tank.prefab.json", cwd="prefabs")
    assert written(project, "new.scene.json") == {"level": {}, "t": tank(parent="level", **having("Glow", power=2))}
    project.run("scenec", "fmt", "--check", "new.scene.json")
    assert refused(project, "add", TANK, "second") == ["prefab-root"]


def test_rm_takes_the_subtree_and_names_what_still_refers_to_it(project):
    write_tanks(project, {"t": tank(overrides={"lamp": {"layer": 1}}), "bulb": {"parent": "t/lamp"},
                          "moth": unit(target="bulb")})
    assert "'moth' refers to 'bulb'" in edit(project, "rm", "t/mast", status=1).stderr
    edit(project, "rm", "moth", "Unit.target")
    edit(project, "rm", "t/mast")
    assert written(project) == {"t": tank(overrides={"mast": None}), "moth": unit()}


@pytest.mark.parametrize("entity", [tank(), unit(waves=[1, 2, 3])])
def test_rm_takes_indices_as_they_were(project, entity):
    write_tanks(project, {"a": entity})
    edit(project, "rm", "a", "Unit.waves[0]", "Unit.waves[1]", "Unit.waves[0]")
    assert flat(project)["a"]["components"]["Unit"]["waves"] == [3]


def test_an_entitys_own_keys_can_be_removed_misspelt_ones_too(project):
    write_tanks(project, {"a": {"layer": 2, "parent": "b", "colour": 1, "Light": {}, "prefab": "gone.prefab.json"},
                          "b": tank(), "c": {"name": "C", "flags": ["static"]}})
    edit(project, "set", "a", "prefab=null")
    edit(project, "rm", "a", "layer", "parent", "colour", "Light")
    edit(project, "rm", "b", "name")
    edit(project, "rm", "c", "name", "flags", "layer")
    assert written(project)["a"] == {}
    assert [flat(project)[id]["name"] for id in "bc"] == ["b", "c"] and flat(project)["c"]["flags"] == []
    jsonschema.validate(json.loads(project.read(SCENE)), project.json("scenec", "schema"))


def test_a_copy_from_within_an_instance_leaves_its_id_behind(project):
    write_tanks(project, {"a": tank()})
    edit(project, "dup", "a/mast", "pole")
    assert written(project) == {"a": tank(), "pole": {"parent": "a"}, "pole/lamp": {"parent": "pole"}}


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_new_lines_end_as_the_others_do(project, line_end):
    write_tanks(project, {})
    results = []
    for end in "\n", line_end:
        project.write(SCENE, HAND_WRITTEN.replace("\r\n", end))
        project.run("scenec", "batch", stdin=f"dup {SCENE} a b\nadd {SCENE} c Light.range=2\n")
        results.append(project.read(SCENE))
    assert results[1] == results[0].replace("\n", line_end)


def test_reparent_keeps_the_world_pose_in_round_numbers(project):
    write_tanks(project, {"p": having("Transform", position=[10, 0, 0], rotation=[0, 90, 0], scale=[2, 2, 2]),
                          "q": having("Transform", scale=[1, 2, 3]), "zero": having("Transform", scale=[0, 1, 1]),
                          "a": having("Transform", position=[10, 1, -4], scale=[1, -1, 1])})
    edit(project, "reparent", "a", "p")
    transform = written(project)["a"]["components"]["Transform"]
    assert (transform["position"], transform["scale"]) == ([2, 0.5, 0], [0.5, -0.5, 0.5])
    edit(project, "set", "a", "world_position=[10,0,-2]", "Transform.rotation=[0,45,0]")
    assert written(project)["a"]["components"]["Transform"]["position"] == [1, 0, 0]
    for parent in ("q", "zero"):
        assert refused(project, "reparent", SCENE, "a", parent) == ["refused"]
    before = written(project)["a"]
    edit(project, "reparent", "a", "q", "--keep-local")
    assert written(project)["a"] == {**before, "parent": "q"}


def test_rename_reaches_every_variant_and_scene_and_script_property(project):
    write_tanks(project, {
        "h": {"prefab": "prefabs/heavy.prefab.json", "overrides": {"turret/barrel": unit(label="h/turret/barrel")}},
        "a": {"parent": "h/turret/barrel",
              **having("Script", path="mover.lua", properties={"follow": "h/turret/barrel"})}})
    project.write("mover.lua", "local _ = 'h/turret/barrel'\n" + MOVER)
    before = json.dumps(flat(project), sort_keys=True)
    assert "mover.lua:1:" in project.run("scenec", "rename", "prefabs/gun.prefab.json", "barrel", "bore").stderr
    assert json.dumps(flat(project), sort_keys=True) == before.replace("barrel", "bore").replace(
        '"label": "h/turret/bore', '"label": "h/turret/barrel')


def test_rename_repairs_what_refers_to_an_id_that_is_gone(project):
    write_tanks(project, {"t": tank(overrides={"lamp": {"layer": 1}}), "c": {"prefab": "car.obj", "overrides": {
        "Tyre": having("Collider", shape="hull", hull="car.obj#Tyre")}}})
    project.write("car.obj", TWO_NODES)
    project.write(TANK, project.read(TANK).replace("lamp", "light"))
    project.run("scenec", "rename", TANK, "lamp", "light")
    project.run("scenec", "rename", "car.obj", "Tyre", "Wheel")
    assert flat(project)["t/light"]["layer"] == 1
    assert flat(project)["c/Wheel"]["components"]["Collider"]["hull"] == "car.obj#Wheel"


def test_a_file_that_cannot_be_parsed_stops_a_refactor_that_it_may_be_part_of(project):
    write_tanks(project, {})
    project.write("unrelated.scene.json", "{")
    project.run("scenec", "rename", TANK, "lamp", "light")
    project.write(SCENE, json.dumps({"entities": {"t": tank()}})[:-1])
    assert refused(project, "rename", TANK, "light", "lamp") == ["syntax"]
    assert refused(project, "mv", TANK, "x.prefab.json") == ["syntax"]


def test_mv_rewrites_every_kind_of_path_and_lists_scripts(project):
    write_tanks(project, {"a": {"components": {
        "MeshRenderer": {"mesh": "art/car.obj#Body", "material": "m.material.json"}, "Unit": {"label": "art/a.png"},
        "Script": {"path": "mover.lua", "properties": {"icon": ".\\art\\a.png"}}}}, "b": unit(icon="artful/a.png")},
        start=SCENE, include=["art/*.png"], **{"import": [{"match": "art/**", "lods": 0}]})
    for name, text in {"art/car.obj": TWO_NODES, "art/a.png": "", "artful/a.png": "",
                       "m.material.json": {"texture": "art/a.png"},
                       "mover.lua": f"local _ = 'art/a.png'\n{MOVER}"}.items():
        project.write(name, text)
    first = snapshot(project)
    assert "mover.lua:1:12" in project.run("scenec", "mv", "art", "assets/pictures").stderr
    project.run("scenec", "mv", SCENE, "prefabs")
    project.run("scenec", "check", "--strict")
    settings = json.loads(project.read("project.json"))
    assert (settings["start"], settings["include"], settings["import"][0]["match"]) == (
        "prefabs/main.scene.json", ["assets/pictures/*.png"], "assets/pictures/**")
    assert flat(project, "prefabs/main.scene.json")["a"]["components"]["Unit"]["label"] == "art/a.png"
    project.run("scenec", "undo")
    project.run("scenec", "undo")
    assert snapshot(project) == first and not (project.root / "assets").exists()


def test_mv_does_not_part_a_model_from_its_own_files(project):
    gltf = Gltf()
    model = json.loads(gltf.show(gltf.mesh(TRIANGLE)).text())
    project.write("art/m.bin", base64.b64decode(model["buffers"][0]["uri"].partition(",")[2]))
    model["buffers"][0]["uri"] = "m.bin"
    project.write("art/m.gltf", model)
    write_tanks(project, {"a": {"prefab": "art/m.gltf"}})
    for name in "m.gltf", "m.bin":
        assert refused(project, "mv", f"art/{name}", name) == ["missing-file"]
    project.run("scenec", "check")
    project.run("scenec", "batch", stdin="mv art/m.gltf new/m.gltf\nmv art/m.bin new/m.bin\n")
    project.run("scenec", "mv", "new", "newer")
    assert flat(project)["a/node"]["components"]["MeshRenderer"]["mesh"] == "newer/m.gltf#node"


def test_mv_keeps_patterns_working_in_a_folder_named_like_one(project):
    write_tanks(project, {}, include=["prefabs/*.prefab.json", "prefabs", "*.scene.json"])
    first = snapshot(project)
    project.run("scenec", "mv", "prefabs", "[old] things", "--strict")
    assert json.loads(project.read("project.json"))["include"] == [
        "[[]old] things/*.prefab.json", "[old] things", "*.scene.json"]
    project.run("scenec", "mv", "[old] things", "prefabs", "--strict")
    assert snapshot(project) == first


def test_mv_repairs_after_a_move_by_hand_and_overwrites_nothing(project):
    write_tanks(project, {"t": tank()})
    before = flat(project)
    (project.root / TANK).rename(project.root / "moved.prefab.json")
    project.run("scenec", "mv", TANK, "moved.prefab.json")
    assert flat(project) == before
    for new, code in {"prefabs/gun.prefab.json": "refused", "../out.prefab.json": "path-outside"}.items():
        assert refused(project, "mv", "moved.prefab.json", new) == [code]
    assert set(refused(project, "mv", "moved.prefab.json", "moved.txt")) == {"wrong-type"}
    assert refused(project, "mv", "prefabs", "prefabs/inner") == ["refused"]


def test_the_prefab_workflow(project):
    write_tanks(project, {"level": {}, "post": {"parent": "level", **having("Transform", position=[1, 0, 0])},
                          "bulb": {"parent": "post", **unit(target="post")}, "moth": unit(target="bulb")})
    edit(project, "extract", "post", "prefabs/post.prefab.json")
    assert written(project)["moth"] == unit(target="post/bulb")
    edit(project, "dup", "post", "other")
    extracted = project.read(SCENE)
    edit(project, "set", "other/bulb", "Unit.hp=5", "Unit.target=other/bulb", "layer=2")
    edit(project, "revert", "other/bulb", "layer")
    edit(project, "push", "other/bulb")
    assert project.read(SCENE) == extracted
    assert written(project, "prefabs/post.prefab.json") == {
        "post": {}, "bulb": {"parent": "post", **unit(hp=5, target="bulb")}}
    edit(project, "set", "other/bulb", "Unit.target=moth")
    assert refused(project, "push", SCENE, "other/bulb") == ["dangling-reference"]
    before = flat(project)
    edit(project, "unpack", "other")
    project.run("scenec", "set", "prefabs/post.prefab.json", "bulb", "Unit.hp=6")
    assert flat(project)["other/bulb"] == before["other/bulb"] and flat(project)["post/bulb"] != before["post/bulb"]


def test_push_and_revert_of_a_whole_instance_leave_it_where_it_stands(project):
    placed = having("Transform", position=[5, 0, 0])
    tweaks = {"components": {"Transform": {"position": [5, 0, 0], "scale": [2, 2, 2]}, "Unit": {
        "waves": {"removed": [[0]]}, "stats": {"a": None}}}, "overrides": {
        "mast": None, "lamp": {"parent": "t"}, "turret/barrel": {"components": {"Unit": None}}}}
    for command in ("revert", "push"):
        write_tanks(project, {"t": tank(**tweaks)})
        project.scene("prefabs/heavy.prefab.json", {"heavy": tank()})
        before = flat(project)
        edit(project, command, "t", "--all")
        assert written(project) == {"t": tank(**placed)}
        assert (flat(project) == before) == (command == "push")


def test_push_edits_the_prefabs_list_in_place_and_brings_comments(project):
    write_tanks(project, {})
    prefab = '{"entities": {"r": {"components": {"Unit": {\n  "waves": [1, /* easy */ 2, 3, 4 /* boss */]\n}}}}}'
    project.write("p.prefab.json", prefab)
    project.write(SCENE, """{"entities": {"a": {"prefab": "p.prefab.json", "components": {"Unit": {
        "hp": 5, // one hit
        "waves": {"changed": [{"index": [1], "value": 20}], "removed": [[2]],
                  "added": [{"value": 9}, {"index": [3], "value": 8}, {"index": [0], "value": 7}]}}}}}}""")
    before = flat(project)
    edit(project, "push", "a")
    assert flat(project) == before and written(project) == {"a": {"prefab": "p.prefab.json"}}
    assert '"hp": 5, // one hit\n  "waves": [7, 1, /* easy */ 20, 8, 4' in project.read("p.prefab.json")
    assert "/* boss */" in project.read("p.prefab.json")


def test_push_of_a_null_at_an_index_keeps_the_element(project):
    project.write("project.json", {"components": {"Squad": {"fields": {"members": {"type": "list", "of": "entity"}}}}})
    project.scene("p.prefab.json", {"r": having("Squad", members=["x", "r"]), "x": {"parent": "r"}})
    change = {"changed": [{"index": [0], "value": None}]}
    project.scene(SCENE, {"a": {"prefab": "p.prefab.json", **having("Squad", members=change)}})
    edit(project, "push", "a")
    assert written(project, "p.prefab.json")["r"] == having("Squad", members=[None, "r"])


def test_push_does_not_drop_a_list_edit_that_dangles(project):
    write_tanks(project, {"a": tank(**unit(waves={"removed": [[3]]}))})
    assert refused(project, "push", SCENE, "a") == ["list-edit"]


def test_push_of_removals_one_below_another(project):
    write_tanks(project, {"a": tank(overrides={"mast": None, "lamp": None})})
    edit(project, "push", "a", "--all")
    assert list(written(project, TANK)) == ["hull", "turret"] and written(project) == {"a": tank()}


def test_push_of_many_overrides_takes_little_memory(project):
    keys = [f"e{i}" for i in range(5000)]
    write_tanks(project, {"a": {"prefab": "p.prefab.json", **unit(drops={key: {"count": 2} for key in keys}),
                                "overrides": {key: unit(target="a") for key in keys}}})
    project.scene("p.prefab.json", {"r": unit(drops=[{"item": key} for key in keys]),
                                    **{key: {"parent": "r"} for key in keys}})
    edit(project, "push", "a", "--all", memory=1 << 30)
    assert written(project, "p.prefab.json") == {"r": unit(drops=[{"item": key, "count": 2} for key in keys]),
                                                 **{key: {"parent": "r", **unit(target="r")} for key in keys}}


def test_unpack_keeps_comments_scripts_and_nodes(project):
    write_tanks(project, {})
    project.write("mover.lua", MOVER)
    project.write("car.obj", TWO_NODES)
    project.scene("m.prefab.json", {"m": {"prefab": "car.obj", "layer": 3, **having(
        "Script", path="mover.lua", properties={"follow": "m/Body"})}})
    project.write(SCENE, """{"entities": {
      "a": { // one
        "prefab": "m.prefab.json",
        "components": {"Script": {"properties": {"speed": 3 /* two */}}},
        "overrides": {
          // three
          "Wheel": {"name": "w"}
        }
      }
    }}""")
    before = flat(project)
    edit(project, "unpack", "a")
    assert flat(project) == before and "prefab" not in project.read(SCENE)
    assert comments(project.read(SCENE)) == ["// one", "/* two */", "// three"]


def test_prune_drops_only_what_dangles(project):
    write_tanks(project, {
        "t": tank(components={"Glow": None, "Unit": {"stats": {"z": None, "a": None}, "waves": {
            "changed": [{"index": [7], "value": 1}], "removed": [[0], [9]]}}},
            overrides={"wheel": {"layer": 1}, "mast": None, "lamp": {"layer": 2}, "turret": {"layer": 3}}),
        "u": tank(overrides={"wheel": None})})
    assert project.run("scenec", "prune").stderr.count("note:") == 7
    assert written(project) == {"u": tank(), "t": tank(**unit(stats={"a": None}, waves={"removed": [[0]]}),
                                                       overrides={"mast": None, "turret": {"layer": 3}})}
    project.run("scenec", "check")


BATCH = """# Each line sees those before it.
add main.scene.json post Unit.waves=[1, 2] 'name=Lamp post'
["add", "main.scene.json", "bulb", "--parent", "post"]
extract main.scene.json post new/post.prefab.json
mv new made
mv prefabs/gun.prefab.json made
mv made parts
scenec rename parts/post.prefab.json bulb "the bulb"
set main.scene.json "post/the bulb" Unit.stats={"a b": 1}
push main.scene.json post/the\\ bulb
"""


def test_a_batch_is_one_transaction_and_one_step(project):
    write_tanks(project, {"t": tank()})
    first = snapshot(project)
    for bad in ("set main.scene.json t Unit.hp=-1", "rm main.scene.json nobody", "check", "set 'open", "rm -n a b"):
        project.run("scenec", "batch", stdin=BATCH + bad, status=1)
        assert snapshot(project) == first
    project.run("scenec", "batch", stdin=BATCH)
    project.run("scenec", "check")
    assert written(project, "parts/post.prefab.json")["the bulb"] == {"parent": "post", **unit(stats={"a b": 1})}
    last = snapshot(project)
    project.run("scenec", "undo")
    assert snapshot(project) == first
    project.run("scenec", "redo")
    assert snapshot(project) == last


@pytest.mark.parametrize("line_end, space", [("\r", " "), ("\r\n", "\t"), ("\n", "\xa0")])
def test_a_batch_is_read_as_people_save_it(project, line_end, space):
    write_tanks(project, {"a": {}})
    lines = [["#", "Two", "edits."], ["", "add", SCENE, "b"], ["set", SCENE, "b", "name='5\xa0m'", "layer=2", ""]]
    text = line_end.join(space.join(words) for words in lines)
    project.write("edits.txt", text + line_end + "nonsense")
    assert "in line 4 of the batch" in project.run("scenec", "batch", "edits.txt", status=1).stderr
    project.write("edits.txt", text)
    project.run("scenec", "batch", "edits.txt")
    assert written(project) == {"a": {}, "b": {"name": "5\xa0m", "layer": 2}}


def test_a_long_batch_of_changes_to_the_hierarchy(project):
    write_tanks(project, {"e0": {}})
    lines = [f"add {SCENE} e{i} --parent e{i // 2}" for i in range(1, 2000)]
    lines += [f"rename {SCENE} e{i} f{i}" for i in range(2000)] + [f"rm {SCENE} f{i}" for i in range(500, 1000)]
    project.run("scenec", "batch", stdin="\n".join(lines))
    assert written(project) == {"f0": {}, **{f"f{i}": {"parent": f"f{i // 2}"} for i in range(1, 500)}}


@pytest.mark.parametrize("shift", [("rm", TANK, "hull", "Unit.waves[0]"), ("push", SCENE, "b", "Unit.waves"),
                                   ("set", TANK, "hull", "Unit.waves=[0,1,2,3]")], ids=lambda words: words[0])
def test_an_index_that_comes_to_mean_another_element_is_warned_of(project, shift):
    write_tanks(project, {"a": tank(**unit(waves={"removed": [[1]]})), "b": tank(**unit(waves={"removed": [[0]]}))})
    for harmless in ("Unit.waves[1]=7", "Unit.waves[+]=4"):
        project.run("scenec", "set", TANK, "hull", harmless, "--strict", "--dry-run")
    assert set(refused(project, *shift, "--strict")) == {"list-edit"}
    assert "'a' overrides Unit.waves[1], and the index now means another" in project.run("scenec", *shift).stderr


def test_mv_names_the_rules_and_budgets_that_a_file_leaves(project):
    write_tanks(project, {}, budgets={"files": [{"match": "prefabs/g*", "bytes": 99999}]},
                rules={"a": {"match": "prefabs/*", "require": "Transform"}, "b": {"require": "Transform"}})
    said = project.run("scenec", "mv", "prefabs/gun.prefab.json", "gun.prefab.json").stderr
    assert said.count("no longer applies") == 2 and "rule for 'prefabs/*'" in said and "budget for 'prefabs/g*'" in said
    assert "no longer applies" not in project.run("scenec", "mv", "prefabs", "parts").stderr


@pytest.mark.parametrize("move, module", [(("foes/bat.lua", "boss/bat.lua"), "boss/tuning.lua"),
                                          (("boss/tuning.lua", "tuning.lua"), "tuning.lua"), (("foes", "bats"), None)])
def test_mv_says_where_require_comes_to_load_another_module(project, move, module):
    write_tanks(project, {"a": having("Script", path="foes/bat.lua")})
    project.write("foes/bat.lua", 'return require("tuning")')
    for folder in ("foes", "boss"):
        project.write(f"{folder}/tuning.lua", "return {}")
    said = project.run("scenec", "mv", *move).stderr
    assert f"'tuning' now means {module} " in said if module else "now means" not in said


def test_mv_minds_the_settings_and_the_presets(project):
    write_tanks(project, {}, presets={"low": {"import": [{"match": "art/*", "lods": 0}]}})
    project.write("config.ini", "[game]\nscene = main ; the first\n")
    project.write("art/a.obj", TWO_NODES)
    assert project.run("scenec", "mv", "art/a.obj", "art/b.obj").stderr == ""
    assert "other import rules" in project.run("scenec", "mv", "art/b.obj", "b.obj").stderr
    assert "settings mention 'main'" in project.run("scenec", "mv", SCENE, "start.scene.json").stderr


def test_extract_lists_the_scripts_that_name_an_old_id(project):
    write_tanks(project, {"house": {}, "door": {"parent": "house"}})
    project.write("a.lua", 'return {start = function() nc.find("house") nc.find("door") end}')
    [note] = project.diagnostics("scenec", "extract", SCENE, "house", "house.prefab.json", status=0)
    assert "mentions 'door'" in note["message"]


def test_unpacking_a_model_says_what_its_nodes_no_longer_inherit(project):
    write_tanks(project, {"a": {"prefab": "car.prefab.json", "layer": 4}, "b": {"prefab": "car.obj"}})
    project.write("car.obj", TWO_NODES)
    project.scene("car.prefab.json", {"car": {"prefab": "car.obj"}})
    assert edit(project, "unpack", "b").stderr == project.run("scenec", "unpack", TANK, "turret").stderr == ""
    assert "no longer reaches" in project.run("scenec", "unpack", "car.prefab.json", "car").stderr
