"""What the tests of scenes and edits share: a small project of nested prefabs."""

COMPONENTS = {
    "Unit": {"fields": {
        "hp": {"type": "int", "default": 100, "min": 0, "renamed_from": "health"},
        "label": "string",
        "mood": {"type": "enum", "values": ["calm", "angry"]},
        "tint": "color",
        "target": "entity",
        "icon": {"type": "asset", "kind": "texture"},
        "waves": {"type": "list", "of": "int"},
        "drops": {"type": "list", "key": "item",
                  "of": {"type": "struct", "fields": {"item": "string", "count": "int"}}},
        "stats": {"type": "map", "of": "float"},
    }},
    "Glow": {"requires": ["Unit"], "fields": {"power": {"type": "float", "default": 1}}},
}
TWO_NODES = "o Body\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\no Wheel\nv 0 0 1\nv 1 0 1\nv 0 1 1\nf 4 5 6\n"
MOVER = 'return {properties = {speed = 2.0, follow = {type = "entity"}, icon = {type = "asset", kind = "texture"}}}\n'


def having(component, **fields):
    return {"components": {component: fields}}


def unit(**fields):
    return having("Unit", **fields)


def tank(**keys):
    return {"prefab": "prefabs/tank.prefab.json", **keys}


def write_tanks(project, scene, **settings):
    """A gun inside a tank, a heavy variant of that, and main.scene.json."""
    project.write("project.json", {"components": COMPONENTS, **settings})
    project.scene("prefabs/gun.prefab.json", {"gun": unit(target="barrel"), "barrel": {"parent": "gun", **unit(hp=2)}})
    project.scene("prefabs/tank.prefab.json", {
        "hull": {"name": "Tank", "components": {"Transform": {"position": [0, 1, 0]}, "Unit": {
            "hp": 50, "waves": [1, 2, 3], "drops": [{"item": "oil", "count": 1}], "stats": {"a": 1, "b": 2}}}},
        "turret": {"parent": "hull", "prefab": "prefabs/gun.prefab.json"},
        "mast": {"parent": "hull"},
        "lamp": {"parent": "mast"}})
    project.scene("prefabs/heavy.prefab.json", {
        "heavy": tank(**unit(hp=500), overrides={"turret/barrel": unit(hp=9)}), "plate": {"parent": "heavy/turret"}})
    project.scene("main.scene.json", scene)


def flat(project, path="main.scene.json"):
    return project.json("scenec", "flatten", path)["entities"]


def snapshot(project):
    """The bytes of every file but the tools' own, by path."""
    return {str(path.relative_to(project.root)): path.read_bytes() for path in project.root.rglob("*")
            if path.is_file() and not {".nc", ".git"} & set(path.parts)}
