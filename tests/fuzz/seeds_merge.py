"""Declarations, a scene and two edits of it, parted by NULs."""
import json
from random import Random

from edited_scenes import COMPONENTS, Scene, random_scene
from untidy import untidy


def seeds(project):
    found = []
    for seed in range(12):
        random = Random(seed)
        base = random_scene(random)
        scenes = [{"entities": base}] + [{"entities": Scene(random, tag, base).edit(6).entities} for tag in "ot"]
        texts = [untidy(scene, random, rate=0.05) if seed % 2 else json.dumps(scene) for scene in scenes]
        found.append("\0".join([json.dumps(COMPONENTS), *texts]).encode())
    return found
