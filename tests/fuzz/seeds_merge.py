"""A project's files, a scene and two edits of it, parted by NULs."""
import json
from random import Random

from edited_scenes import Scene, random_scene, write_project
from untidy import untidy


def seeds(project):
    write_project(project)
    files = [project.read(name) for name in ("heavy.prefab.json", "project.json", "tank.prefab.json")]
    found = []
    for seed in range(12):
        random = Random(seed)
        base = random_scene(random)
        scenes = [{"entities": base}] + [{"entities": Scene(random, tag, base).edit(6).entities} for tag in "ot"]
        texts = [untidy(scene, random, rate=0.05) if seed % 2 else json.dumps(scene) for scene in scenes]
        found.append("\0".join([*(json.dumps(json.loads(text)) for text in files), *texts]).encode())
    return found + [seed.replace(b"\r\n", b"\n").replace(b"\n", b"\r") for seed in found[1::4]]
