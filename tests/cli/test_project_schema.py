"""Holds tools/scenec/embed/project.schema.json to the readers of project.json. A new key goes there, and a new kind of
object into EXAMPLE too."""
import copy
import json

import jsonschema

from harness import ROOT

EXAMPLE = {
    "version": 2, "name": "game", "start": "a.scene.json",
    "include": ["a.scene.json", {"match": "a.scene.json"}],
    "import": [{"match": "**", "nodes": [{"match": "*", "components": {}}]}],
    "budgets": {"files": [{"match": "**"}]},
    "packs": {"more": {"include": ["more/**"]}},
    "presets": {"low": {}},
    "messages": [{"severity": "note"}],
    "converters": [{"match": "*.txt", "to": "glb", "run": ["tool", "{out}"]}],
    "rules": {"r": {"require": "Transform"}},
    "actions": {"move": {}, "jump": ["space"]},
    "components": {"A": {"fields": {"f": {"type": "int"}}}},
}
FIELD = ("components", "A", "fields", "f")
FIELDS = [{"type": "int"}, {"type": "enum", "values": ["a"]}, {"type": "asset", "kind": "font"},
          {"type": "list", "of": "int"}, {"type": "struct", "fields": {}}]
SHAPE_CODES = ("unknown-key", "wrong-type", "out-of-range", "version")


def choices(root, schema):
    """The schema, and all that it refers to or offers."""
    yield schema
    target = root
    for step in schema.get("$ref", "#").split("/")[1:]:
        target = target[step]
    for other in schema.get("anyOf", []) + ([] if target is root else [target]):
        yield from choices(root, other)


def objects(root, schema, value, path=()):
    """Each object of an example that has fixed keys, with its schema."""
    for choice in choices(root, schema):
        if isinstance(value, dict) and choice.get("additionalProperties") is False:
            yield path, choice
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            inner = choice.get("properties", {}).get(key) or choice.get(
                "items" if isinstance(key, int) else "additionalProperties")
            if inner and isinstance(item, (dict, list)) and inner.get("$ref") != "#/definitions/components":
                yield from objects(root, inner, item, (*path, key))


def changed(path, value, example=EXAMPLE):
    place = result = copy.deepcopy(example)
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    return result


def faults(project, content):
    project.write("project.json", content)
    return [item for item in project.diagnostics("scenec", "check", "project.json", status=None)
            if item["code"] in SHAPE_CODES]


def known_keys(project, path, example=EXAMPLE):
    [fault] = faults(project, changed((*path, "qqqqqqqq"), 1, example))
    return set(fault["hints"][0].removeprefix("its keys are ").split(", "))


def schema_of(project):
    project.write("project.json", EXAMPLE)
    return project.json("scenec", "schema", "--project-file")


def test_the_schema_has_the_keys_that_the_readers_know(project):
    schema = schema_of(project)
    found = list(objects(schema, schema, EXAMPLE))
    written = (ROOT / "tools/scenec/embed/project.schema.json").read_text()
    assert len({id(part) for _, part in found}) == written.count('"additionalProperties": false')
    for path, part in found:
        examples = [changed(FIELD, field) for field in FIELDS] if path == FIELD else [EXAMPLE]
        known = set().union(*(known_keys(project, path, example) for example in examples))
        assert set(part["properties"]) - {"$schema"} == known, path
        assert all("description" in key for key in part["properties"].values())


def probes(root, schema):
    """Values on both sides of each bound, the ends of each enum, and one of a wrong type."""
    for choice in choices(root, schema):
        yield from choice.get("enum", [])[:5] + choice.get("enum", [])[5:][-1:]
        if "minimum" in choice:
            yield from (choice["minimum"], choice["minimum"] - 1)
        if "maximum" in choice:
            yield from (choice["maximum"], choice["maximum"] + 1 if choice["maximum"] < 1e6 else choice["maximum"] * 2)
    yield True


def test_the_schema_takes_the_values_that_the_readers_take(project):
    schema = schema_of(project)
    validator = jsonschema.Draft7Validator(schema)
    validator.validate(EXAMPLE)
    validator.validate(json.loads((ROOT / "sample_project/project.json").read_text()))
    verdicts = []
    for path, part in {id(part): (path, part) for path, part in objects(schema, schema, EXAMPLE)}.values():
        for key, described in part["properties"].items():
            # A field's keys depend on its type, and an entity's are read only when a rule picks a node.
            if path == FIELD or "/entity/" in described.get("$ref", ""):
                continue
            for value in probes(schema, described):
                content = changed((*path, key), value)
                verdicts.append(validator.is_valid(content))
                assert verdicts[-1] == (faults(project, content) == []), (path, key, value)
            if "enum" in described:
                [fault] = faults(project, changed((*path, key), "qqqqqqqq"))
                listed = [hint.removeprefix("its values are ") for hint in fault["hints"] if "its values" in hint]
                assert all(set(names.split(", ")) == set(described["enum"]) - {None} for names in listed)
    assert verdicts.count(True) > 50 and verdicts.count(False) > 50


def test_the_kinds_of_schema_are_chosen_by_one_option(project):
    assert project.json("scenec", "schema", "--material") == project.json("scenec", "schema", "--for", "material")
    assert project.json("scenec", "schema", "--material")["title"] == "nckit material"
    project.run("scenec", "schema", "--material", "--project-file", status=2)


def with_a_key_repeated(value):
    """Each text that the value has when one key within it is written twice."""
    members = list(value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ())
    heads = [f"{json.dumps(key)}: " if isinstance(value, dict) else "" for key, _ in members]
    texts = [head + json.dumps(member) for head, (_, member) in zip(heads, members)]
    for index, (_, member) in enumerate(members):
        twice = [f"{texts[index]}, {texts[index]}"] if heads[index] else []
        for text in twice + [heads[index] + inner for inner in with_a_key_repeated(member)]:
            yield ("{%s}" if heads[index] else "[%s]") % ", ".join([*texts[:index], text, *texts[index + 1:]])


def test_any_key_of_a_project_may_be_repeated_by_mistake(project):
    texts = list(with_a_key_repeated(json.loads((ROOT / "tests/data/v2/project/project.json").read_text())))
    assert len(texts) > 80
    for text in texts:
        project.write("project.json", text)
        assert "[duplicate-key]" in project.run("scenec", "header", status=1).stderr
