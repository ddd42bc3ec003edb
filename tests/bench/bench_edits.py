"""Edits against a check of the same files. An edit's time includes writing and syncing what it changes."""
import itertools
import json
import os

from harness import STANDARD_PROJECT, standard_entities, write_scene, write_standard_project


def history_bytes(folder):
    return sum(path.stat().st_size for path in (folder / ".nc/history").iterdir())


def measure_edit(bench, folder, *command, **options):
    """Each run is undone before the next, so that every one has the same work."""
    runs = itertools.count()

    def undo():
        if next(runs):
            bench.output("scenec", "undo", cwd=folder)
        os.sync()

    return bench.measure("scenec", *command, cwd=folder, before=undo, **options)


def write_users(folder, count, roots):
    """Scenes of standard entities and an instance, whose override and child name an entity of the prefab."""
    (folder / "scenes").mkdir(parents=True)
    (folder / "project.json").write_text(json.dumps(STANDARD_PROJECT))
    write_scene(folder / "tank.prefab.json", {"tank": {}, "turret": {"parent": "tank"}})
    entities = {**standard_entities(roots), "flag": {"parent": "tank/turret"}, "tank": {
        "prefab": "tank.prefab.json", "overrides": {"turret": {"components": {"Unit": {"hp": 5}}}}}}
    for i in range(count):
        write_scene(folder / f"scenes/{i}.scene.json", entities)


def run(bench):
    folder = bench.folder / "standard"
    scene = write_standard_project(folder)
    check = bench.measure("scenec", "check", scene)
    one = measure_edit(bench, folder, "set", scene.name, "e50000", "Unit.hp=1000")
    bench.ratio("one `scenec set`, 100,000 entities", one.wall, "`scenec check`", check.wall, 1)
    bench.ratio("its history", history_bytes(folder), "the file", scene.stat().st_size, None, unit="B")

    lines = (f"set {scene.name} e{i * 10} Unit.hp={i + 1000}\n" for i in range(10000))
    (bench.folder / "edits").write_text("".join(lines))
    batch = measure_edit(bench, folder, "batch", stdin="edits")
    bench.ratio("a batch of 10,000", batch.wall, "`scenec check`", check.wall, 2)

    for roots, size in ((1, "102"), (0, "2")):
        folder = bench.folder / f"users{roots}"
        write_users(folder, 1000, roots)
        rename = measure_edit(bench, folder, "rename", "tank.prefab.json", "turret", "cannon")
        check = bench.measure("scenec", "check", folder)
        bench.ratio(f"`scenec rename` across 1,000 scenes of {size} entities", rename.wall, "`scenec check`",
                    check.wall, 2)
