"""Pairs of compiled scenes with every kind of field."""
import struct

PROJECT = {"components": {"Bag": {"storage": "free", "fields": {
    "on": "bool", "owner": "entity", "label": "string", "mood": {"type": "enum", "values": ["calm", "angry"]},
    "path": {"type": "list", "of": "vec2"}, "loot": {"type": "map", "of": {"type": "list", "of": "entity"}},
    "drops": {"type": "list", "key": "item", "of": {"type": "struct", "fields": {"item": "string", "n": "int"}}},
    "next": {"type": "asset", "kind": "scene"}}}}}


def only_blob(pack):
    """The one entry of a pack from `scenec compile`."""
    table, = struct.unpack_from("<Q", pack, 24)
    offset, size = struct.unpack_from("<QQ", pack, table + 24)
    return pack[offset:offset + size]


def compile_scene(project, entities):
    project.write("project.json", PROJECT)
    project.scene("main.scene.json", entities)
    project.run("scenec", "compile", "main.scene.json", "-o", "main.ncpak")
    return only_blob((project.root / "main.ncpak").read_bytes())


def blobs(project):
    bag = {"owner": "a", "label": "x", "path": [[1, 2], [3, 4]], "loot": {"k": ["a", None]},
           "drops": [{"item": "p"}, {"item": "q", "n": 1}], "next": "main.scene.json"}
    return [compile_scene(project, entities) for entities in (
        {"a": {"flags": ["persistent"]}},
        {"a": {"components": {"Bag": bag}}, "a/b": {"parent": "a", "name": "B", "components": {"Camera": {}}}},
        {"c": {}, "a": {"parent": "c", "components": {"Bag": {**bag, "path": [[3, 4]], "drops": [{"item": "q"}]}}}})]


def seeds(project):
    scenes = blobs(project)
    return [struct.pack("<I", len(first)) + first + second for first, second in zip(scenes, scenes[1:] + [b""])]
