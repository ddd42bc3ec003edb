"""prefabdiff diff, apply and overrides."""
import json
import os
from random import Random

import pytest

from edited_scenes import Scene, random_scene, tank, unit, write_project
from untidy import comments, untidy

SEEDS = int(os.environ.get("NC_SEEDS", 60))


def diff(project, old, new, *options, status=1):
    write_project(project)
    project.scene("a.scene.json", old)
    project.scene("b.scene.json", new)
    return project.run("prefabdiff", "diff", "a.scene.json", "b.scene.json", *options, status=status).stdout


def transform(**fields):
    return {"components": {"Transform": fields}}


def test_text_names_each_kind_of_change(project):
    old = {"level": {}, "crate": unit(hp=3), "lid": {"parent": "crate"}, "gone": {"layer": 4},
           "guard": unit(waves=[1, 2, 3], grid=[[1, 2], [3]], drops=[{"item": "oil", "count": 1}]), "t": tank()}
    new = {"level": {}, "box": unit(hp=3), "lid": {"parent": "box"}, "new": {"components": {"Glow": {}}},
           "guard": {"parent": "level", **unit(hp=5, waves=[0, 1, 3], grid=[[1, 2], [3, 4]],
                                               drops=[{"item": "oil", "count": 2}])},
           "t": tank(overrides={"mast": None, "turret": {"layer": 1}})}
    assert diff(project, old, new) == """\
--- a.scene.json
+++ b.scene.json
~ box (renamed from crate)
+ new (added)
    + Glow: {}
~ guard (moved)
    + Unit.waves[0]: 0
    - Unit.waves[1]: 2
    + Unit.grid[1][1]: 4
      Unit.drops["oil"].count: 1 -> 2
      Unit.hp: 100 (default) -> 5
      parent: null (default) -> "level"
~ t (changed)
    + overrides["mast"]: null
    + overrides["turret"].layer: 1
- gone (removed)
    - layer: 4
1 added, 1 removed, 1 renamed, 1 moved, 1 changed
"""


SAME = {
    "floats": (unit(speed=0.1, hp=12), unit(speed=0.10000000001, hp=12.0)),
    "a negated quaternion": (transform(rotation=[0, 0.6, 0, 0.8]), transform(rotation=[0, -0.6, 0, -0.8])),
    "euler angles": (transform(rotation=[90, 90, 0]), transform(rotation=[0.5, 0.5, -0.5, 0.5])),
    "noise": (transform(position=[0, 1000, 2]), transform(position=[1e-7, 1000.0005, 2])),
    "colours": (unit(tint="#ff0000"), unit(tint=[1, 0, 0])),
    "defaults": ({}, {"name": "a", "parent": None, "layer": 0, "flags": [], **transform(scale=[1, 1, 1])}),
    "flags": ({"flags": ["static", "persistent"]}, {"flags": ["persistent", "static"]}),
    "old names": (unit(health=1), unit(hp=1)),
    "paths": (tank(), {"prefab": ".\\tank.prefab.json", "overrides": {}}),
}


@pytest.mark.parametrize("name", SAME)
def test_what_is_no_change(project, name):
    old, new = ({"a": entity} for entity in SAME[name])
    assert diff(project, old, new, status=0) == ""
    assert diff(project, old, new, "--format", "json-patch", status=0) == "[]\n"
    assert diff(project, old, new, "--format", "overrides", status=0) == "{}\n"


def test_an_override_counts_as_written_but_not_as_resolved(project):
    old, new = {"t": tank()}, {"t": tank(**unit(hp=50))}
    assert '+ Unit: {"hp": 50}' in diff(project, old, new)
    diff(project, old, new, "--resolved", status=0)
    assert "Unit.hp: 50 -> 500" in diff(project, old, {"t": {"prefab": "heavy.prefab.json"}}, "--resolved")


def test_properties_count_with_or_without_their_script(project):
    old, new = ({"a": {"components": {"Script": {"path": "s.lua", "properties": properties}}}}
                for properties in ({}, {"speed": 2}))
    assert "+ Script.properties.speed: 2" in diff(project, old, new)
    project.write("s.lua", "return { properties = { speed = 2 } }")
    diff(project, old, new, status=0)


def test_a_rename_needs_one_candidate_with_content(project):
    assert "renamed" not in diff(project, {"a": {}}, {"b": {}})
    assert "renamed" not in diff(project, {"a": unit(hp=1)}, {"b": unit(hp=1), "c": unit(hp=1)})
    for options in ((), ("--resolved",)):
        assert "renamed from a" in diff(project, {"a": unit(hp=1, target="a")}, {"b": unit(target="b", hp=1.0)},
                                        *options)


def test_markdown_keeps_text_as_text_and_fits_its_size(project):
    page = diff(project, {}, {"<script>": {}, "a|b": {"name": "`@x`"}}, "--format", "markdown")
    assert "<script>" not in page and "a|b" not in page and "`@x`" not in page and page.startswith("<details>")
    page = diff(project, {}, {f"é{i}": {"layer": 1} for i in range(500)}, "--format", "markdown", "--max-size", "2000")
    shown = page.count("| added |")
    assert len(page.encode()) <= 2000 and "</details>" in page and f"{500 - shown} more rows" in page


def test_trouble_is_status_2(project):
    project.scene("a.scene.json", {"a": {"prefab": "gone.prefab.json"}})
    project.write("broken.scene.json", "{")
    for arguments in (["broken.scene.json"], ["gone.scene.json"], ["a.scene.json", "--resolved"], []):
        assert project.run("prefabdiff", "diff", "a.scene.json", *arguments, status=2).stdout == ""
    assert "+ a (added)" in project.run("prefabdiff", "diff", "/dev/null", "a.scene.json", status=1).stdout


def test_packs_and_dumps(project):
    diff(project, {"a": unit(hp=1)}, {"a": unit(hp=2)})
    for name in "ab":
        project.run("scenec", "compile", f"{name}.scene.json", "-o", f"../{name}.ncpak")
    project.run("ncplay", "../b.ncpak", "--no-render", "--frames", "0", "--dump", "../dump.json")
    project.run("prefabdiff", "diff", "../a.ncpak", "a.scene.json")
    project.run("prefabdiff", "diff", "b.ncpak", "dump.json", cwd="..")
    for new in ("b.ncpak", "dump.json", "project/b.scene.json"):
        found = project.json("prefabdiff", "diff", "a.ncpak", new, "--json", cwd="..", status=1)
        assert found["files"][0]["entities"] == [
            {"id": "a", "change": "changed", "fields": [{"path": "Unit.hp", "before": 1, "after": 2}]}]


def test_whole_packs_list_their_scenes_and_entries(project):
    project.write("project.json", {"start": "a.scene.json", "include": ["*.scene.json", "*.lua"]})
    project.scene("a.scene.json", {"a": {}})
    for layer in (1, 2):
        project.scene("b.scene.json", {"b": {"layer": layer}})
        project.write("s.lua", f"return {{ n = {layer} }}")
        project.run("ncbuild", "build", "-o", f"{layer}.ncpak", "--profile", ("dev", "release")[layer - 1])
    files = project.json("prefabdiff", "diff", "1.ncpak", "2.ncpak", "--json", status=1)["files"]
    assert [(file["name"], file["entities"][0]["id"]) for file in files] == [("b.scene.json", "b"),
                                                                             ("entries", "s.lua")]
    project.run("prefabdiff", "diff", "1.ncpak", "2.ncpak", "--scene", "a.scene.json")


def test_a_patch_touches_only_its_bytes(project):
    text = '\ufeff{\r\n\t// note\r\n\t"a": [1, 2], // list\r\n\t"b": {"x": 1}\r\n}\r\n'
    project.write("doc.json", text)
    patch = [{"op": "add", "path": "/a/-", "value": 3}, {"op": "move", "from": "/b", "path": "/c~1d"}]
    project.run("prefabdiff", "apply", "doc.json", "-", stdin=json.dumps(patch))
    assert project.read("doc.json") == text.replace("2]", "2, 3]").replace('"b"', '"c/d"')


def test_a_patch_that_does_not_fit_changes_nothing(project):
    patch = diff(project, {"a": unit(hp=1), "b": unit(hp=1)}, {"a": unit(hp=2), "b": unit(hp=2)}, "--format",
                 "json-patch")
    before = project.scene("c.scene.json", {"a": unit(hp=1), "b": unit(hp=7)}).read_text()
    assert "is 7" in project.run("prefabdiff", "apply", "c.scene.json", "-", stdin=patch, status=1).stderr
    assert project.read("c.scene.json") == before


def test_a_patch_cannot_nest_past_the_limit(project):
    project.write("doc.json", "[]")
    project.write("patch.json", [{"op": "copy", "from": "", "path": "/0" * 2 ** i} for i in range(9)])
    assert [d["code"] for d in project.diagnostics("prefabdiff", "apply", "doc.json", "patch.json")] == ["limit"]


def test_overrides_beside_the_prefabs_values(project):
    write_project(project)
    project.scene("s.scene.json", {"plain": {}, "u": tank(), "t": tank(
        layer=3, **unit(hp=50, speed=2, target="t/turret", stats={"a": None, "b": 1}),
        overrides={"turret": {"parent": "t", "components": {"Glow": None}}, "mast": None})})
    assert project.run("prefabdiff", "overrides", "s.scene.json").stdout == """\
u (tank.prefab.json)
  no overrides
t (tank.prefab.json)
  t layer: 3 (prefab: 0)
  t Unit.hp: 50 (equal to the prefab's value)
  t Unit.speed: 2 (prefab: 0)
  t Unit.target: "t/turret" (equal to the prefab's value)
  t Unit.stats["a"]: null (removed)
  t Unit.stats["b"]: 1 (added)
  t/turret parent: "t" (equal to the prefab's value)
  t/turret Glow: null (removed)
  t/mast: null (removed)
"""
    project.scene("s.scene.json", {"t": tank(overrides={"gone": {"layer": 1}})})
    found = project.json("prefabdiff", "overrides", "s.scene.json", "--json", status=1)["instances"][0]["overrides"]
    assert [(item["entity"], item["state"]) for item in found] == [("t/gone", "dangling")]


def as_instance(overrides, old):
    """A scene whose instance `i` of OLD has `overrides` laid over it; new entities lie beside the instance."""
    def inside(value, key=None):
        if isinstance(value, dict):
            return {name: inside(member, key if name in ("changed", "added", "value") else name)
                    for name, member in value.items()}
        if isinstance(value, list):
            return [inside(item, key) for item in value]
        return f"i/{value}" if value and key in ("parent", "target", "friends") else value

    entities = {"i": {"prefab": "old.scene.json", "overrides": {}}}
    for name, laid in overrides.items():
        laid = inside(laid)
        if name in old:
            entities["i"]["overrides"][name] = {**laid, "parent": "i"} if laid and laid.get("parent",
                                                                                            1) is None else laid
        else:
            entities[f"i/{name}"] = {"parent": "i", **laid}
    return entities


def test_the_laws_of_diffs(project):
    write_project(project)
    for seed in range(SEEDS):
        random = Random(seed)
        old = random_scene(random)
        new = Scene(random, "n", old).edit(random.randrange(1, 12)).entities
        text = untidy({"entities": old}, random, rate=0.05 * (seed % 2))
        project.write("old.scene.json", text)
        project.scene("new.scene.json", new)
        command = ("prefabdiff", "diff", "old.scene.json", "new.scene.json", "--format")

        patch = project.run(*command, "json-patch", status=None)
        assert patch.returncode == project.run(*command, "text", status=None).returncode, seed
        project.run("prefabdiff", "apply", "old.scene.json", "-", "-o", "patched.scene.json", stdin=patch.stdout)
        project.run("prefabdiff", "diff", "patched.scene.json", "new.scene.json")
        assert set(comments(project.read("patched.scene.json"))) <= set(comments(text)), seed

        overrides = project.json(*command, "overrides", status=None).get("entities", {})
        flat_old = project.json("scenec", "flatten", "old.scene.json")["entities"]
        project.scene("laid.scene.json", as_instance(overrides, flat_old))
        project.scene("wanted.scene.json", {"i": {"prefab": "new.scene.json"}})
        assert project.json("scenec", "flatten", "laid.scene.json") == project.json("scenec", "flatten",
                                                                                    "wanted.scene.json")
