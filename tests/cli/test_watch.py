import shutil
import signal

from building import PACK, clean_pack, image, pack_bytes, showing, tetrahedron, write_game
from harness import wait_until


def wait_for_current_pack(project):
    expected = clean_pack(project)
    wait_until(lambda: (project.root / PACK).exists() and pack_bytes(project) == expected, "the new pack")


def wait_for_error(project, name):
    wait_until(lambda: f"{name}:" in project.read("../watch.log"), "the error")


def test_watch_follows_every_way_of_saving(project):
    write_game(project)
    project.write("project.json", "{")
    process = project.start("ncbuild", "watch", log="../watch.log")
    wait_for_error(project, "project.json")
    project.write("project.json", {})
    wait_for_current_pack(project)

    project.write("textures/.rock.png.swp", image(3)).rename(project.root / "textures/rock.png")
    wait_for_current_pack(project)

    good, second = pack_bytes(project), image(4)
    project.write("textures/rock.png", second[:30])
    wait_for_error(project, "textures/rock.png")
    assert pack_bytes(project) == good
    with open(project.root / "textures/rock.png", "ab") as file:
        file.write(second[30:])
    wait_for_current_pack(project)

    project.scene("main.scene.json", {"a": showing("new/deep/a.obj")})
    wait_for_error(project, "main.scene.json")
    for size in (1, 2):
        project.write("new/deep/a.obj", tetrahedron(size))
        wait_for_current_pack(project)

    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0


def test_watch_writes_the_same_packs_as_they_grow_shrink_and_lose_their_folder(project):
    write_game(project)
    project.start("ncbuild", "watch", log="../watch.log")
    wait_for_current_pack(project)
    for count in (3000, 1, 2, 2000):
        project.scene("main.scene.json", {f"e{i}": showing("builtin:cube") for i in range(count)})
        wait_for_current_pack(project)
        if count == 2:
            shutil.rmtree(project.root / "build")
    assert [path.name for path in (project.root / "build").iterdir()] == ["game.ncpak"]
    assert "error" not in project.read("../watch.log")


def test_watch_sees_a_mended_side_file_of_a_failed_import(project):
    project.write("project.json", {"include": ["a.lua"]})
    project.write("a.lua", 'return {properties = require("lib.numbers")}')
    project.write("lib/numbers.lua", "return {")
    project.start("ncbuild", "watch", log="../watch.log")
    wait_for_error(project, "lib/numbers.lua")
    project.write("lib/numbers.lua", "return {}")
    wait_for_current_pack(project)
