"""After any edit, the incremental pack is that of a clean build made elsewhere with another thread count."""
import os
from random import Random

import pytest

from building import PACK, checkout, image, pack_bytes, showing, tetrahedron

MODELS = [f"models/m{i}.obj" for i in range(3)]
IMAGES = ["models/skin.bmp", "textures/skin.bmp", "textures/other.bmp"]


class Editor:
    def __init__(self, project, seed):
        self.project, self.random, self.deleted = project, Random(seed), []

    def model(self, name=None):
        self.project.write(name or self.random.choice(MODELS), tetrahedron(
            self.random.randint(1, 9), "shared.mtl", self.random.choice(["body", "wing"])))

    def side_file(self):
        texture = self.random.choice(["skin.bmp", "C:\\art\\skin.bmp", "../textures/other.bmp"])
        red = self.random.randint(1, 3)
        self.project.write("models/shared.mtl", f"newmtl skin\nKd 0.{red} 0 0\nmap_Kd {texture}\n")

    def image(self, name=None):
        self.project.write(name or self.random.choice(IMAGES), image(self.random.randrange(4), form="BMP"))

    def rules(self):
        rules = [{"match": self.random.choice(["**", "models/*", MODELS[0]]), key: self.random.choice(values)}
                 for key, values in [("scale", [1, 2]), ("max_size", [4, 8]), ("compression", ["auto", "none"])]]
        fields = {"hp": {"type": "int", "default": self.random.randrange(2)}}
        self.project.write("project.json", {"import": self.random.sample(rules, self.random.randrange(4)),
                                            "components": {"Unit": {"fields": fields}}})

    def script(self):
        self.project.write("numbers.lua", f"return {{speed = {self.random.randrange(3)}}}\n")

    def prefab(self):
        collider = {"shape": "hull", "hull": self.random.choice(MODELS)}
        self.project.scene("unit.prefab.json", {
            "unit": {"components": {"Unit": {}, "Collider": collider, "Script": {"path": "unit.lua"}}},
            "body": {"parent": "unit", "prefab": self.random.choice(MODELS)}})

    def scene(self):
        self.project.write("skin.material.json", {self.random.choice(["texture", "normal"]): IMAGES[2]})
        self.project.scene("main.scene.json", {
            "unit": {"prefab": "unit.prefab.json"},
            "prop": showing(self.random.choice([*MODELS, "builtin:cube"]), material="skin.material.json")})

    def keeping_size_and_time(self):
        path = self.project.root / self.random.choice(MODELS + IMAGES)
        if path.exists():
            before = path.stat()
            (self.model if path.suffix == ".obj" else self.image)(path)
            assert path.stat().st_size == before.st_size
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def delete(self):
        path = self.project.root / self.random.choice([*MODELS, *IMAGES, "models/shared.mtl", "numbers.lua"])
        if path.exists():
            self.deleted.append((path, path.read_bytes()))
            path.unlink()

    def restore(self):
        while self.deleted:
            self.project.write(*self.deleted.pop())


@pytest.mark.parametrize("seed, profile", [(1, "dev"), (2, "release")])
def test_incremental_equals_clean(project, seed, profile):
    editor = Editor(project, seed)
    project.write("unit.lua", 'return {properties = {speed = require("numbers").speed}}\n')
    for name in MODELS:
        editor.model(name)
    editor.image(IMAGES[2])
    edits = [editor.side_file, editor.rules, editor.script, editor.prefab, editor.scene, editor.model, editor.image]
    for edit in edits:
        edit()
    edits += [editor.keeping_size_and_time, editor.delete] * 2

    statuses = []
    for _ in range(int(os.environ.get("NC_RANDOM_EDITS", 40))):
        edit = editor.restore if statuses[-2:] == [1, 1] else editor.random.choice(edits)
        edit()
        before = pack_bytes(project) if (project.root / PACK).exists() else None
        clean = checkout(project, "clean")
        ours = project.run("ncbuild", "build", "--profile", profile, "-j", 3, status=None)
        theirs = clean.run("ncbuild", "build", "--profile", profile, "-j", 1, status=ours.returncode)
        assert ours.returncode or ours.stderr == theirs.stderr, edit.__name__
        if before or ours.returncode == 0:
            assert pack_bytes(project) == (before if ours.returncode else pack_bytes(clean)), edit.__name__
        statuses.append(ours.returncode)
    assert statuses.count(0) > len(statuses) / 2 and 1 in statuses
