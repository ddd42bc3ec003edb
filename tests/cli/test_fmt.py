import json
from random import Random

import pytest

from untidy import comments, loads, untidy

CANONICAL = """\
// The level.
{
  "entities": { // all of them
    /* the floor */ "a": {
      "flags": [],
      "components": {
        "Transform": {
          "position": [1, 2.0, 3e0] // as written
        }
      }
    },
    // Next.
    "b": {}
  }
}
"""
UNTIDY = """// The level.
{"entities":{ // all of them

/* the floor */"a":{"flags":[ ],"components":{"Transform":{"position":[1,
2.0,3e0,] // as written
}}},
\t// Next.
"b":{},}}"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_one_layout_however_the_file_was_saved(project, encoding, line_end):
    project.write("a.scene.json", UNTIDY.replace("\n", line_end).encode(encoding))
    assert [d["code"] for d in project.diagnostics("scenec", "fmt", "--check")] == ["layout"]
    project.run("scenec", "fmt")
    assert project.read("a.scene.json") == CANONICAL
    project.run("scenec", "fmt", "--check", "a.scene.json")


def test_a_broken_file_is_left_and_the_others_are_formatted(project):
    project.write("project.json", '{"name":"x"}')
    project.write("a.scene.json", '{"entities": {"a": {}, "a": {}}}')
    project.write("deep/b.prefab.json", UNTIDY)
    project.write("notes.json", "[1,\n2]")
    assert [d["code"] for d in project.diagnostics("scenec", "fmt")] == ["duplicate-key"]
    assert project.read("a.scene.json") == '{"entities": {"a": {}, "a": {}}}'
    assert project.read("deep/b.prefab.json") == CANONICAL
    assert project.read("project.json") == '{\n  "name": "x"\n}\n'
    assert project.read("notes.json") == "[1,\n2]"
    project.run("scenec", "fmt", "missing.scene.json", status=2)


def test_standard_input(project):
    assert project.run("scenec", "fmt", "-", stdin=UNTIDY).stdout == CANONICAL


def test_flatten_prints_the_canonical_layout(project):
    project.write("project.json", {"components": {"C": {"fields": {"grid": {"type": "list", "of": "vec2"}}}}})
    project.scene("a.scene.json", {"a": {"components": {"C": {"grid": [[1, 2]]}, "Light": {}}}})
    project.run("scenec", "fmt", "--check", "-", stdin=project.run("scenec", "flatten", "a.scene.json").stdout)


def test_renamed_fields_get_their_present_names(project):
    drop = {"type": "struct", "fields": {"count": {"type": "int", "renamed_from": "n"}}}
    project.write("project.json", {"components": {"Unit": {"fields": {
        "hp": {"type": "int", "renamed_from": "health"}, "drops": {"type": "list", "of": drop}}}}})

    def scene(hp, count):
        unit = {"components": {"Unit": {hp: 1, "drops": {"added": [{"value": {count: 2}}]}}}}
        return {"a": {"prefab": "p.prefab.json", **unit, "overrides": {"x": unit}}}

    project.scene("p.prefab.json", {"r": {}, "x": {"parent": "r"}})
    project.scene("a.scene.json", scene("health", "n"))
    project.run("scenec", "fmt")
    assert json.loads(project.read("a.scene.json"))["entities"] == scene("health", "n")
    project.run("scenec", "fmt", "--renamed")
    assert json.loads(project.read("a.scene.json"))["entities"] == scene("hp", "count")


def random_value(random, depth=0):
    kind = random.randrange(5 if depth < 4 else 2)
    if kind < 2:
        return random.choice([None, True, 0, -1.5, "", "a // b", "é\"\\/*"])
    items = [random_value(random, depth + 1) for _ in range(random.randrange(4))]
    return items if kind == 2 else {f"k{i}": item for i, item in enumerate(items)}


def test_formatting_is_idempotent_and_keeps_meaning_and_comments(project):
    texts = {}
    for seed in range(200):
        random = Random(seed)
        texts[f"{seed}.scene.json"] = untidy({"entities": random_value(random)}, random, rate=random.choice([0, 0.4]))
    for name, text in texts.items():
        project.write(name, text)
    project.run("scenec", "fmt")
    project.run("scenec", "fmt", "--check")
    for name, text in texts.items():
        assert loads(project.read(name)) == loads(text)
        assert comments(project.read(name)) == comments(text)
