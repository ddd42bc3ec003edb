"""Laws of resolving, over random trees of prefabs."""
import json
from random import Random

import pytest

import prefab_trees as trees
from untidy import comments, untidy


@pytest.mark.parametrize("seed", range(24))
def test_flatten_agrees_with_the_model_and_is_a_fixed_point(project, seed):
    files = trees.random_files(Random(seed))
    trees.write_files(project, files)
    assert project.run("scenec", "check").stderr == ""
    for path in ("parts/c.prefab.json", "main.scene.json"):
        flat = project.run("scenec", "flatten", path).stdout
        assert json.loads(flat)["entities"] == trees.flatten(files, path)
    project.write("flat.scene.json", flat)
    assert project.run("scenec", "flatten", "flat.scene.json").stdout == flat


@pytest.mark.parametrize("seed", range(100, 108))
def test_decompile_and_the_players_dump_equal_flatten(project, seed):
    trees.write_files(project, trees.random_files(Random(seed)))
    flat = project.run("scenec", "flatten", "main.scene.json").stdout
    project.run("scenec", "compile", "main.scene.json", "-o", "main.ncpak")
    assert project.run("scenec", "decompile", "main.ncpak").stdout == flat
    assert project.run("ncplay", "main.ncpak", "--no-render", "--frames", 0, "--dump", "-").stdout == flat


@pytest.mark.parametrize("seed", range(200, 208))
def test_key_order_layout_and_fmt_change_no_byte_of_the_pack(project, seed):
    def pack():
        project.run("scenec", "compile", "main.scene.json", "-o", "main.ncpak")
        return (project.root / "main.ncpak").read_bytes()

    random = Random(seed)
    files = trees.random_files(random)
    trees.write_files(project, files)
    tidy = pack()
    trees.write_files(project, files, lambda document: untidy(document, random))
    assert pack() == tidy
    before = {path: comments(project.read(path)) for path in files}
    project.run("scenec", "fmt")
    project.run("scenec", "fmt", "--check")
    assert pack() == tidy
    assert {path: comments(project.read(path)) for path in files} == before
