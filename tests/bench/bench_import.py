"""Importing 200 models and 20 textures, cold and unchanged, beside Godot 3's editor."""
import shutil

from assets import write_project
from bench_build import BUILD, forget


def run(bench):
    ours, theirs = bench.folder / "nckit", bench.folder / "godot"
    write_project(ours, 200, 20, 1024)
    shutil.copytree(ours, theirs)
    cold = bench.measure(*BUILD, cwd=ours, runs=3, before=lambda: forget(ours))
    unchanged = bench.measure(*BUILD, cwd=ours, runs=11)
    bench.ratio("200 models and 20 textures, nothing changed", unchanged.wall, "cold build", cold.wall, 0.05)
    if not shutil.which("godot3-server"):
        bench.skip("Importing beside Godot", "godot3-server is not installed")
        return

    # The same work as ours: mipmaps and BC blocks, and no second set for phones.
    (theirs / "project.godot").write_text('config_version=4\n[rendering]\nvram_compression/import_etc2=false\n'
                                          '[importer_defaults]\ntexture={"compress/mode": 2, "flags/mipmaps": true}\n')
    godot = ("env", f"HOME={bench.folder}", "timeout", 300, "godot3-server", "--path", theirs, "--editor", "--quit")
    their_cold = bench.once(*godot, status=None)
    assert len(list(theirs.glob(".import/*.scn"))) == 200 and len(list(theirs.glob(".import/*.stex"))) == 20
    their_unchanged = bench.measure(*godot, status=None, runs=3)
    bench.ratio("Import 200 models and 20 textures", cold.wall, "Godot 3", their_cold.wall, None)
    bench.ratio("The same with nothing changed", unchanged.wall, "Godot 3", their_unchanged.wall, None)
