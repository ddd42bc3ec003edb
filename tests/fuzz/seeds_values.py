"""Declarations with values to lay over them, and the same declarations as a pack stores them."""
import json
import struct

from seeds_scene_blob import PROJECT

RANGED = {"components": {"Z": {"requires": ["Light"], "doc": "*/", "fields": {
    "a": {"type": "int", "min": 1, "max": 9, "renamed_from": ["b"], "editable": True},
    "c": {"type": "color", "default": "#ff8000"}, "q": "quat", "t": {"type": "float", "transient": True},
    "m": {"type": "map", "of": "vec2", "default": {"k": [1, 2]}}}}}}
BAGS = [
    {"path": [[1, 2], [3, 4]], "loot": {"k": ["a", None]}, "drops": [{"item": "p"}, {"item": "q"}], "mood": "angry"},
    {"path": {"changed": [{"index": [0], "value": [5, 6]}], "removed": [[1]], "added": [{"value": [0, 0]}]},
     "loot": {"k": None}, "drops": {"p": None, "q": {"n": 2}, "r": {}}, "mood": None}]


def seeds(project):
    project.write("project.json", PROJECT)
    project.scene("main.scene.json", {})
    project.run("scenec", "compile", "main.scene.json", "-o", "main.ncpak")
    pack = (project.root / "main.ncpak").read_bytes()
    table, _, entries, needs = struct.unpack_from("<QQII", pack, 24)
    offset, size = struct.unpack_from("<II", pack, 96)
    start = table + 64 * entries + 12 * needs + offset
    sources = [{**PROJECT, "values": BAGS}, {**RANGED, "values": [{"b": 2, "q": [0, 90, 0], "m": {"k": None}}]}]
    assert b"Bag" in pack[start:start + size]
    return [json.dumps(source).encode() for source in sources] + [pack[start:start + size]]
