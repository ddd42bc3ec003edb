"""cook, list, extract, verify, why, patch and report."""
import base64
import io
import json
import re

import pytest
from PIL import Image

from building import PACK, build, entries, image, pack_bytes, showing, tetrahedron, write_game


@pytest.fixture
def game(project):
    write_game(project)
    build(project)
    return project


def test_cook_follows_side_files_out_of_the_folder_and_adds_a_preview(project):
    write_game(project)
    project.run("ncbuild", "cook", "rock.obj", "-o", "../t.ncpak", "--set", "scale=2", cwd="models")
    found = entries(project, "t.ncpak")
    assert set(found) == {("rock.obj", "model"), ("../textures/rock.png", "texture"), ("preview.scene.json", "scene")}
    assert found["rock.obj", "model"]["info"]["bounds"] == {"min": [0, 0, 0], "max": [2, 2, 2]}
    preview = project.json("scenec", "decompile", "t.ncpak")["entities"]
    assert {"Camera", "Light", "MeshRenderer"} <= {name for entity in preview.values() for name in entity["components"]}
    assert not (project.root / ".nc").exists()


@pytest.mark.parametrize("size", [0.001, 1, 5000])
def test_the_preview_frames_a_model_of_any_size(project, size):
    project.write("a.obj", tetrahedron(size))
    project.run("ncbuild", "cook", "a.obj", "-o", "t.ncpak")
    project.run("ncplay", "t.ncpak", "--headless", "--frames", 1, "--size", "64x64", "--screenshot", "t.png")
    picture = Image.open(project.root / "t.png").convert("L")
    background = picture.getpixel((0, 0))
    left, top, right, bottom = picture.point(lambda value: 255 * (value > background + 30)).getbbox()
    assert 0 < left and 0 < top and right < 64 and bottom < 64 and right - left > 24


@pytest.mark.parametrize("words, status", [
    (["missing.obj"], 1), (["a.txt"], 1), (["main.scene.json"], 2), (["a.obj", "--as", "mesh"], 2),
    (["a.obj", "--set", "lods=99"], 2), (["a.obj", "--set", "sacle=2"], 2), (["a.txt", "--as", "texture"], 1),
], ids=str)
def test_cook_refuses_with_one_error_and_keeps_the_old_pack(project, words, status):
    for name in ("a.obj", "a.txt", "main.scene.json", "t.ncpak"):
        project.write(name, tetrahedron())
    assert len(project.diagnostics("ncbuild", "cook", *words, "-o", "t.ncpak", status=status)) == 1
    assert project.read("t.ncpak") == tetrahedron()


def test_an_image_goes_by_its_source_path_whatever_its_uses(project):
    project.write("a.png", image())
    project.scene("main.scene.json", {"a": showing("builtin:cube", material="a.material.json")})
    for material, names in [({"normal": "a.png"}, ["a.png"]),
                            ({"normal": "a.png", "texture": "a.png"}, ["a.png", "a.png#normal"])]:
        project.write("a.material.json", material)
        build(project)
        assert [name for name, kind in entries(project) if kind == "texture"] == names
        for name in names:
            project.run("ncbuild", "extract", PACK, name, "-o", "out.png")
            assert Image.open(project.root / "out.png").size == (8, 8)


def test_extract_chooses_the_kind_and_explains_refusals(game):
    assert "\nvt " in game.run("ncbuild", "extract", PACK, "./models/rock.obj", "-o", "-").stdout
    assert "\nvt " not in game.run("ncbuild", "extract", PACK, "models/rock.obj", "--kind", "hull", "-o", "-").stdout
    for name, output, status, words in [("rock.obj", "x.obj", 1, "did you mean 'models/rock.obj'"),
                                        ("models/rock.obj", "x.png", 2, ".obj"),
                                        ("main.scene.json", "x.json", 2, "scenec decompile")]:
        assert words in game.run("ncbuild", "extract", PACK, name, "-o", output, status=status).stderr
        assert not (game.root / output).exists()


def test_verify_sees_a_change_anywhere(game):
    good = pack_bytes(game)
    for offset in range(0, len(good), len(good) // 40):
        game.write("bad.ncpak", good[:offset] + bytes([good[offset] ^ 0x10]) + good[offset + 1:])
        assert "[bad-pack]" in game.run("ncbuild", "verify", "bad.ncpak", status=1).stderr
    game.run("ncbuild", "verify", "absent.ncpak", status=2)


def test_why_gives_a_chain_from_each_user(game):
    found, = game.json("ncbuild", "why", PACK, "textures/bumps.png", "--json")["entries"]
    chain, = found["chains"]
    assert [link["name"] for link in chain] == ["bark.material.json", "main.scene.json"]
    text = game.run("ncbuild", "why", PACK, "models/rock.obj", "--kind", "hull").stdout
    assert text.count("is needed by") == 2 and "rock.prefab.json" in text
    assert "start scene" in game.run("ncbuild", "why", PACK, "main.scene.json").stdout
    game.run("ncbuild", "why", PACK, "nothing.png", status=1)


def test_patches_hold_only_changes_and_play_as_the_new_pack(game):
    def dump(*packs):
        return game.json("ncplay", *packs, "--no-render", "--frames", 0, "--dump", "-")

    build(game, "-o", "1.ncpak")
    game.scene("main.scene.json", {"rock": {"prefab": "rock.prefab.json"}, "box": showing("builtin:cube")})
    build(game, "-o", "2.ncpak")
    game.scene("main.scene.json", {"box": showing("builtin:cube")})
    build(game, "-o", "3.ncpak")
    assert game.json("ncbuild", "patch", "1.ncpak", "2.ncpak", "-o", "a.ncpak", "--json") == {
        "pack": "a.ncpak", "added": 1, "changed": 1, "removed": 4}
    game.run("ncbuild", "patch", "2.ncpak", "3.ncpak", "-o", "b.ncpak")
    game.run("ncbuild", "verify", "a.ncpak")
    assert set(entries(game, "a.ncpak")) == {("builtin:cube", "model"), ("main.scene.json", "scene")}
    assert dump("1.ncpak", "a.ncpak") == dump("2.ncpak") != dump("1.ncpak")
    assert dump("1.ncpak", "a.ncpak", "b.ncpak") == dump("3.ncpak")
    game.run("ncbuild", "patch", "a.ncpak", "3.ncpak", "-o", "c.ncpak", status=2)
    game.run("ncbuild", "patch", "1.ncpak", "2.ncpak", "-o", "1.ncpak", status=2)


def test_the_report_accounts_for_every_byte(game):
    report = game.json("ncbuild", "report", PACK, "--json")
    sizes = [entry["stored_size"] for entry in report["entries"]]
    assert sizes == sorted(sizes, reverse=True) and sum(sizes) + report["overhead"] == len(pack_bytes(game))
    assert sum(kind["stored_size"] for kind in report["kinds"].values()) == sum(sizes)
    assert report["entries"][0]["name"] in game.run("ncbuild", "report", PACK).stdout


def test_the_page_stands_alone_with_thumbnails_and_names_stay_text(project):
    name = "</script><!--<b>&\".png"
    write_game(project, include=["*.scene.json", "**/*.png"])
    project.write(name, image())
    build(project)
    project.run("ncbuild", "report", PACK, "--html", "report.html")
    page = project.read("report.html")
    assert "<b>" not in page and "://" not in page
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])
    pictures = {(entry["name"], entry["kind"]): entry["picture"] for entry in data["entries"] if "picture" in entry}
    assert {(name, "texture"), ("models/rock.obj", "model"), ("models/rock.obj", "hull")} <= set(pictures)
    rock = Image.open(io.BytesIO(base64.b64decode(pictures["models/rock.obj", "model"].split(",")[1])))
    red, green, blue, alpha = rock.getpixel((rock.width // 2, rock.height * 2 // 3))
    assert alpha == 255 and min(red, green) > blue * 2 and rock.getpixel((0, 0))[3] == 0
