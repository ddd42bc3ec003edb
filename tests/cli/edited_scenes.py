"""A small project, and seeded scenes and edits of them, for the tests of prefabdiff."""
import copy
import re

DROP = {"type": "struct", "fields": {"item": "string", "count": "int"}}
COMPONENTS = {
    "Unit": {"fields": {
        "hp": {"type": "int", "default": 100, "renamed_from": "health"}, "speed": "float", "label": "string",
        "tint": "color", "target": "entity", "friends": {"type": "list", "of": "entity"},
        "waves": {"type": "list", "of": "int"}, "grid": {"type": "list", "of": {"type": "list", "of": "int"}},
        "drops": {"type": "list", "key": "item", "of": DROP}, "stats": {"type": "map", "of": "float"}}},
    "Glow": {"fields": {"power": {"type": "float", "default": 1}}},
}
CONFLICT = re.compile(r"^<{7} ours\r?\n(.*?)^={7}\r?\n(.*?)^>{7} theirs\r?\n", re.S | re.M)
INNER = ["turret", "mast", "lamp"]


def unit(**fields):
    return {"components": {"Unit": fields}}


def tank(**keys):
    return {"prefab": "tank.prefab.json", **keys}


def write_project(project, folder=""):
    project.write(folder + "project.json", {"components": COMPONENTS})
    project.scene(folder + "tank.prefab.json", {
        "hull": unit(hp=50, waves=[1, 2, 3], stats={"a": 1}, drops=[{"item": "oil", "count": 1}], target="turret"),
        "turret": {"parent": "hull", "components": {"Glow": {"power": 2}}},
        "mast": {"parent": "hull"},
        "lamp": {"parent": "mast"}})
    project.scene(folder + "heavy.prefab.json", {"heavy": tank(**unit(hp=500))})


def keep(text, side):
    """Resolves every conflict for one side: 0 is ours."""
    return CONFLICT.sub(lambda found: found[side + 1], text)


class Scene:
    """Entities that stay valid under random edits."""

    def __init__(self, random, tag, entities=None):
        self.random, self.tag, self.entities = random, tag, copy.deepcopy(entities or {})
        self.renamed, self.count = False, 0

    def parents(self):
        found = {}
        for name, entity in self.entities.items():
            found[name] = entity.get("parent")
            overrides = entity.get("overrides", {})
            for key in INNER if "prefab" in entity else []:
                if overrides.get(key, {}) is not None and (key != "lamp" or overrides.get("mast", {}) is not None):
                    inherited = f"{name}/mast" if key == "lamp" else name
                    found[f"{name}/{key}"] = overrides.get(key, {}).get("parent", inherited)
        return found

    def written(self, name):
        owner, _, key = name.partition("/")
        return self.entities[owner].setdefault("overrides", {}).setdefault(key, {}) if key else self.entities[owner]

    def layers(self):
        for entity in self.entities.values():
            yield from (layer for layer in (entity, *entity.get("overrides", {}).values()) if layer)

    def below(self, top):
        parents, found = self.parents(), {top}
        while more := {name for name, parent in parents.items()
                       if name not in found and (parent in found or name.split("/")[0] in found)}:
            found |= more
        return found

    def map_references(self, change):
        for layer in self.layers():
            fields = layer.get("components", {}).get("Unit", {})
            if "parent" in layer:
                layer["parent"] = change(layer["parent"])
            if "target" in fields:
                fields["target"] = change(fields["target"])
            if "friends" in fields:
                fields["friends"] = [change(name) for name in fields["friends"]]

    def any_id(self):
        return self.random.choice(list(self.parents()))

    def new_id(self):
        self.count += 1
        return f"{self.tag}{self.count}"

    def add(self):
        entity = tank() if self.random.random() < 0.3 else {}
        if self.entities and self.random.random() < 0.6:
            entity["parent"] = self.any_id()
        name = self.new_id()
        self.entities[name] = {**entity, **unit(label=name)}

    def delete(self):
        top = self.any_id()
        gone = self.below(top)
        strangers = [name for name in gone if name.split("/")[0] not in gone and name != top]
        if len(gone) == len(self.parents()) or top.endswith("turret") or strangers:
            return
        for name in gone & set(self.entities):
            del self.entities[name]
        if "/" in top:
            self.written(top)
            self.entities[top.split("/")[0]]["overrides"][top.split("/")[1]] = None
        self.map_references(lambda name: None if name in gone else name)

    def move(self):
        name, parent = self.any_id(), self.any_id()
        if parent not in self.below(name) and not name.endswith("lamp"):
            self.written(name)["parent"] = parent

    def rename(self):
        old, new = self.random.choice(list(self.entities)), self.new_id()
        self.entities = {new if name == old else name: entity for name, entity in self.entities.items()}
        self.map_references(lambda name: new + name[len(old):] if name and name.split("/")[0] == old else name)
        self.renamed = True

    def swap_prefab(self):
        entity = self.random.choice(list(self.entities.values()))
        if "prefab" in entity:
            entity["prefab"] = self.random.choice(["tank.prefab.json", "heavy.prefab.json"])

    def set_key(self):
        key, values = self.random.choice([("layer", [1, 2]), ("name", ["x", "y"]),
                                          ("flags", [["static"], ["persistent"], ["static", "persistent"]])])
        self.written(self.any_id())[key] = self.random.choice(values)

    def set_component(self):
        components = self.written(self.any_id()).setdefault("components", {})
        name = self.random.choice(["Glow", "Transform"])
        if components.pop(name, None) is None:
            part = self.random.randrange(2, 9)
            components[name] = {"power": part} if name == "Glow" else {"position": [part, 0.5, 0]}

    def set_field(self):
        random = self.random
        fields = self.written(self.any_id()).setdefault("components", {}).setdefault("Unit", {})
        field = random.choice(["hp", "speed", "target", "friends", "waves", "grid", "drops", "stats"])
        if field in ("hp", "speed", "target"):
            fields[field] = self.any_id() if field == "target" else random.randrange(1, 9)
        elif field == "stats":
            fields.setdefault(field, {})[random.choice("abc")] = random.randrange(9)
        else:
            items = fields.setdefault(field, [])
            if items and random.random() < 0.4:
                items.pop(random.randrange(len(items)))
            number = random.randrange(9)
            item = {"friends": self.any_id(), "waves": number, "grid": [number, 1],
                    "drops": {"item": self.new_id(), "count": number + 1}}[field]
            items.insert(random.randrange(len(items) + 1), item)

    def edit(self, count):
        edits = [self.add, self.delete, self.move, self.move, self.rename, self.swap_prefab, self.set_key,
                 self.set_component] + [self.set_field] * 5
        for _ in range(count):
            self.random.choice(edits)()
        return self


def random_scene(random):
    scene = Scene(random, "e")
    for _ in range(random.randrange(2, 7)):
        scene.add()
    for _ in range(random.randrange(25)):
        scene.set_field()
    return scene.edit(random.randrange(6)).entities
