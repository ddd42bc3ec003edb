import json

from edited_scenes import tank, unit, write_project

SCENE = {"entities": {
    "a": tank(overrides={"turret": {"components": {"Glow": {"power": 3}}}, "lamp": None}, **unit(hp=1, target="c")),
    "b": {"prefab": "heavy.prefab.json", "components": {"Transform": {"position": [1, 2, 3], "scale": [2, 2, 2]}}},
    "c": {"parent": "b/mast", **unit(friends=["a/turret"], stats={"a.b": 2}, grid=[[1]])}}}
BATCHES = [
    """set main.scene.json c Unit.waves[+]=5 'Unit.stats["a.b"]=null' Unit.tint=#ff0000 name="A b" flags=static""",
    """set main.scene.json a Unit.drops.oil.count=2 Unit.waves[1]=7 Transform.position=0,2,0 # why""",
    """["add", "main.scene.json", "d", "Glow", "--parent", "a/mast"]\nreparent main.scene.json d b""",
    "add new.scene.json d --create --prefab tank.prefab.json\nrm main.scene.json a Unit",
    "dup main.scene.json b e\nunpack main.scene.json e",
    "set main.scene.json a Unit.target=null\nextract main.scene.json a a.prefab.json",
    "push main.scene.json a/turret Glow.power\nrevert main.scene.json a",
    "rename tank.prefab.json turret gun\nmv tank.prefab.json parts/tank.prefab.json",
    "prune main.scene.json --fields",
]


def seeds(project):
    write_project(project)
    files = [project.read(name) for name in ("project.json", "tank.prefab.json", "heavy.prefab.json")]
    project.write("main.scene.json", SCENE)
    for batch in BATCHES:
        project.run("scenec", "batch", "--dry-run", project.write("batch.txt", batch))
        yield "\0".join([batch, *(json.dumps(json.loads(text)) for text in files), json.dumps(SCENE)]).encode()
