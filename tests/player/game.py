"""A project with scripts, built and played with no picture."""
import json

COMPONENTS = {"Unit": {"fields": {
    "hp": {"type": "int", "default": 100, "min": 0},
    "mood": {"type": "enum", "values": ["calm", "angry"]},
    "target": "entity",
    "label": "string",
    "path": {"type": "list", "of": "vec3"},
    "stats": {"type": "map", "of": "float"},
    "drops": {"type": "list", "key": "item", "of": {"type": "struct", "fields": {"item": "string", "count": "int"}}},
}}}
PACK = "build/game.ncpak"


def scripted(path, properties=None, **keys):
    """An entity that runs a script."""
    script = {"path": path, **({"properties": properties} if properties else {})}
    return {**keys, "components": {**keys.get("components", {}), "Script": script}}


class Game:
    def __init__(self, project):
        self.project = project
        project.write("project.json", {"version": 1, "start": "main.scene.json", "components": COMPONENTS})

    def build(self, entities, **scripts):
        for name, source in scripts.items():
            self.project.write(f"{name}.lua", source)
        self.project.scene("main.scene.json", entities)
        self.project.run("ncbuild", "build")

    def play(self, *options, frames=1, **run):
        return self.project.run("ncplay", PACK, "--no-render", "--frames", frames, *options, **run)

    def dump(self, *options, **run):
        self.play("--dump", "dump.json", *options, **run)
        return json.loads(self.project.read("dump.json"))["entities"]

    def start(self, body, entities=None, **run):
        """Plays a scene in which entity `a` has a Unit, and runs `body` as its script's start."""
        self.build({"a": scripted("a.lua", components={"Unit": {}}), **(entities or {})},
                   a=f"return {{start = function(self)\n{body}\nend}}")
        return self.play("--dump", "dump.json", **run)

    def dumped(self, entity="a", component="Unit"):
        return json.loads(self.project.read("dump.json"))["entities"][entity]["components"][component]
