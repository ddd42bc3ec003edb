"""Random projects of nested prefabs, and a naive model of how they resolve, written from docs/scenes.md."""
import copy
import json
import math

STRUCT = {"type": "struct", "fields": {"n": "int", "who": "entity"}}
FIELDS = {
    "hp": {"type": "int", "default": 7},
    "label": "string",
    "target": "entity",
    "waves": {"type": "list", "of": "int"},
    "route": {"type": "list", "of": STRUCT},
    "drops": {"type": "list", "key": "item", "of": {"type": "struct", "fields": {"item": "string", "count": "int"}}},
    "stats": {"type": "map", "of": "int"},
    "gear": STRUCT,
}
COMPONENTS = {"Unit": {"fields": FIELDS}, "Glow": {"fields": {"power": {"type": "int", "default": 1}}}}
TYPES = {name: {"type": "struct", **component} for name, component in COMPONENTS.items()}
TYPES["Transform"] = {"type": "struct", "fields": {
    "position": {"type": "vec3", "default": [0, 0, 0]}, "rotation": {"type": "quat", "default": [0, 0, 0, 1]},
    "scale": {"type": "vec3", "default": [1, 1, 1]}}}
ROTATIONS = [[0, 0, 0, 1], [0, 0.6, 0, 0.8], [0.5, 0.5, 0.5, 0.5], [0.8, 0, 0, 0.6]]


def spell_out(kind):
    return {"type": kind} if isinstance(kind, str) else kind


def default(kind):
    kind = spell_out(kind)
    if kind["type"] == "struct":
        return {name: default(field) for name, field in kind["fields"].items()}
    return copy.deepcopy(kind.get("default", {"int": 0, "string": "", "list": [], "map": {}}.get(kind["type"])))


def lay_list(kind, base, over):
    element = kind["of"]
    if isinstance(over, list):
        return [lay(element, default(element), item) for item in over]
    if "key" in kind:
        items = {item[kind["key"]]: item for item in base}
        for key in sorted(over):
            items[key] = over[key] is not None and lay(element, items.get(key, {**default(element), kind["key"]: key}),
                                                       over[key])
        return [item for item in items.values() if item]
    changed = {entry["index"][0]: entry["value"] for entry in over.get("changed", [])}
    items = [lay(element, item, changed[i]) if i in changed else item
             for i, item in enumerate(base) if [i] not in over.get("removed", [])]
    for entry in sorted(over.get("added", []), key=lambda entry: entry.get("index", [math.inf])):
        items.insert(entry.get("index", [len(items)])[0], lay(element, default(element), entry["value"]))
    return items


def lay(kind, base, over):
    kind = spell_out(kind)
    if kind["type"] == "struct":
        fields = kind["fields"]
        return {**base, **{name: default(fields[name]) if value is None else lay(fields[name], base[name], value)
                           for name, value in over.items()}}
    if kind["type"] == "map":
        return {key: value for key, value in {**base, **over}.items() if value is not None}
    return lay_list(kind, base, over) if kind["type"] == "list" else over


def map_ids(entity, mapping):
    """The entity with `mapping` applied to its parent and to every entity field."""
    def walk(value):
        if isinstance(value, list):
            return [walk(item) for item in value]
        if not isinstance(value, dict):
            return value
        return {key: mapping(item) if key in ("parent", "target", "who") and item else walk(item)
                for key, item in value.items()}
    return walk(entity)


def blank():
    return {"name": None, "parent": None, "layer": 0, "flags": [],
            "components": {"Transform": default(TYPES["Transform"])}}


def lay_entity(entity, over):
    components = dict(entity["components"])
    for name, value in over.get("components", {}).items():
        components[name] = value is not None and lay(TYPES[name], components.get(name, default(TYPES[name])), value)
    own = {key: sorted(over[key]) if key == "flags" else over[key]
           for key in ("name", "parent", "layer", "flags") if key in over}
    return {**entity, **own, "components": {name: value for name, value in components.items() if value}}


def instantiate(files, path, instance):
    """The entities of an instance before anything is laid over them."""
    prefab = resolve(files, path)
    root = next(key for key in prefab if not prefab[key]["parent"]) if path.endswith(".prefab.json") else None

    def mapping(key):
        return instance if key == root else f"{instance}/{key.removeprefix(f'{root}/')}"

    entities = {mapping(key): map_ids(entity, mapping) for key, entity in prefab.items()}
    if root is None:
        entities = {instance: blank(), **{key: {**entity, "parent": entity["parent"] or instance}
                                          for key, entity in entities.items()}}
    return entities


def resolve(files, path):
    result = {}
    for key, written in files[path].items():
        entities = instantiate(files, written["prefab"], key) if "prefab" in written else {key: blank()}
        entities[key] = lay_entity(entities[key], written)
        overrides = {f"{key}/{inner}": over for inner, over in written.get("overrides", {}).items()}
        entities.update({inner: lay_entity(entities[inner], over) for inner, over in overrides.items() if over})
        removed = {inner for inner, over in overrides.items() if over is None}
        result.update({inner: entity for inner, entity in entities.items()
                       if not removed & set(ancestry(entities, inner))})
    return result


def ancestry(entities, key):
    while key in entities:
        yield key
        key = entities[key]["parent"]


def flatten(files, path):
    return {key: {**entity, "name": entity["name"] or key.rpartition("/")[2]}
            for key, entity in resolve(files, path).items()}


# ---- Random projects ----

def some(random, items):
    return [item for item in items if random.random() < 0.4]


def random_list_edit(random, element, base, ids):
    indices = some(random, range(len(base)))
    removed = some(random, indices)
    added = [{"value": random_value(random, element, default(element), ids)} for _ in range(random.randrange(3))]
    if added and random.random() < 0.5:
        added[0]["index"] = [random.randint(0, len(base) - len(removed))]
    changed = [{"index": [i], "value": random_value(random, element, base[i], ids)}
               for i in indices if i not in removed]
    return {"changed": changed, "removed": [[i] for i in removed], "added": added}


def random_value(random, kind, base, ids):
    """JSON that can be laid over `base`."""
    kind = spell_out(kind)
    if kind["type"] == "struct":
        fields = kind["fields"]
        return {name: None if random.random() < 0.1 else random_value(random, fields[name], base[name], ids)
                for name in some(random, fields)}
    if kind["type"] == "map":
        return {**{key: random.randrange(9) for key in some(random, "abc")}, **dict.fromkeys(some(random, base))}
    if kind["type"] == "list" and "key" in kind:
        keys = some(random, ["oil", "gold", "ammo"])
        if random.random() < 0.3:
            return [{"item": key, "count": random.randrange(9)} for key in keys]
        return {**{key: {"count": random.randrange(9)} for key in keys},
                **dict.fromkeys(item["item"] for item in some(random, base))}
    if kind["type"] == "list" and base and random.random() < 0.7:
        return random_list_edit(random, kind["of"], base, ids)
    if kind["type"] == "list":
        return [random_value(random, kind["of"], default(kind["of"]), ids) for _ in range(random.randrange(4))]
    if kind["type"] == "vec3":
        return [random.choice([0.5, 2])] * 3 if kind["default"][0] else [random.randrange(-8, 8) / 2 for _ in "xyz"]
    choices = {"int": range(99), "string": ["", "a", "é\"\\"], "entity": ids, "quat": ROTATIONS}
    return random.choice(choices[kind["type"]])


def random_layer(random, base, ids):
    layer = dict(random.sample([("name", random.choice(["Ann", "Bo b"])), ("layer", random.randrange(32)),
                                ("flags", some(random, ["static", "persistent"]))], random.randrange(2)))
    held = base["components"]
    components = {name: None if name in held and name != "Transform" and random.random() < 0.15
                  else random_value(random, TYPES[name], held.get(name, default(TYPES[name])), ids)
                  for name in random.sample(list(TYPES), random.randrange(4))}
    return {**layer, "components": components} if components else layer


def is_sound(entities):
    mentioned = []
    for entity in entities.values():
        map_ids(entity, mentioned.append)
    return set(mentioned) <= set(entities)


def random_overrides(random, files, path, key):
    written = files[path][key]
    base = instantiate(files, written["prefab"], key)
    for inner in some(random, [inner for inner in base if inner != key]):
        entities = resolve(files, path)
        if inner not in entities:
            continue
        overrides = written.setdefault("overrides", {})
        short = inner.removeprefix(f"{key}/")
        below = {other for other in entities if inner in ancestry(entities, other)}
        overrides[short] = random_layer(random, base[inner], list(entities))
        if random.random() < 0.2:
            overrides[short]["parent"] = random.choice(sorted(set(entities) - below))
        elif random.random() < 0.2 and not any(f"{key}/{other}" in below for other in overrides if other != short):
            overrides[short] = None
            if not is_sound(resolve(files, path)):
                del overrides[short]


def add_random_file(random, files, path):
    usable = [other for other in files if len(resolve(files, other)) < 12]
    entities = files[path] = {}
    for number in range(random.randint(1, 4)):
        key = f"{path[0]}{len(files)}e{number}"
        ids = list(resolve(files, path))
        entities[key] = {"prefab": random.choice(usable)} if usable and random.random() < 0.6 else {}
        if ids and (path.endswith(".prefab.json") or random.random() < 0.6):
            entities[key]["parent"] = random.choice(ids)
        resolved = resolve(files, path)
        entities[key].update(random_layer(random, resolved[key], list(resolved)))
        if "prefab" in entities[key]:
            random_overrides(random, files, path, key)


def random_files(random):
    """{path: entities}: prefabs, variants and a scene that instance one another, and then main.scene.json."""
    files = {}
    for path in ["a.prefab.json", "parts/b.prefab.json", "room.scene.json", "parts/c.prefab.json", "main.scene.json"]:
        add_random_file(random, files, path)
    return files


def write_files(project, files, spell=lambda document: json.dumps(document, indent=2) + "\n"):
    project.write("project.json", spell({"start": "main.scene.json", "components": COMPONENTS}))
    for path, entities in files.items():
        project.write(path, spell({"version": 1, "entities": entities}))
