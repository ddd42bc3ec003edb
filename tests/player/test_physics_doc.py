"""The example of docs/physics.md, through the real programs."""
import json
import re

import pytest

from harness import ROOT


def test_the_crate_falls_through_the_beam_onto_the_floor(project):
    scene, script, printed = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/physics.md").read_text(), re.S)
    project.write("project.json", {})
    project.write("main.scene.json", scene)
    project.write("crate.lua", script)
    project.run("ncbuild", "build")
    played = project.run("ncplay", "build/game.ncpak", "--no-render", "--frames", 180, "--dump-world", "world.json")
    assert played.stdout == printed
    assert json.loads(project.read("world.json"))["crate"][12:15] == pytest.approx([0, 0.5, 0], abs=0.005)
