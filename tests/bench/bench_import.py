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

    # Exporting is what makes Godot 3 finish its imports before it quits.
    (theirs / "project.godot").write_text('config_version=4\n[importer_defaults]\n'
                                          'texture={"compress/mode": 2, "flags/mipmaps": true}\n')
    (theirs / "export_presets.cfg").write_text(
        '[preset.0]\nname="pack"\nplatform="Linux/X11"\nrunnable=true\nexport_filter="all_resources"\n'
        'include_filter=""\nexclude_filter=""\n[preset.0.options]\n')
    godot = ("env", f"HOME={bench.folder}", "godot3-server", "--path", theirs, "--export-pack", "pack", "../game.pck")
    their_cold = bench.once(*godot, status=None)
    assert len(list(theirs.glob(".import/*.scn"))) == 200 and len(list(theirs.glob(".import/*.stex"))) >= 20
    their_unchanged = bench.measure(*godot, status=None, runs=3)
    bench.ratio("Import and pack 200 models and 20 textures", cold.wall, "Godot 3", their_cold.wall, None)
    bench.ratio("The same with nothing changed", unchanged.wall, "Godot 3", their_unchanged.wall, None)
