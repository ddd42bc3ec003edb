import fcntl
import os
import shutil
import signal
from pathlib import Path

from building import PACK, built, clean_pack, image, pack_bytes, showing, tetrahedron, write_game
from harness import wait_until
from media import chunk, wav, wav_format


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
        # A file that is written in place is empty for a moment, which is rightly an error.
        scene = project.scene("../next.json", {f"e{i}": showing("builtin:cube") for i in range(count)})
        scene.replace(project.root / "main.scene.json")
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


def watch_a_large_game(project):
    write_game(project, include=["main.scene.json", "*.wav"])
    for n in range(2):
        project.write(f"{n}.wav", wav(wav_format(channels=2, rate=384000), chunk(b"data", bytes([n]) * (3 << 20))))
    process = project.start("ncbuild", "watch", "--json", log="../watch.log")
    wait_until(lambda: "Watching" in project.read("../watch.log"), "the first build")
    return process


def save(project, speed, then=lambda: None):
    count = project.read("../watch.log").count('"pending": true')
    project.write("mover.lua", f"return {{properties = {{speed = {speed}}}}}")
    then()
    wait_until(lambda: project.read("../watch.log").count('"pending": true') > count, "the overlay")


def waits_for_a_lock(process):
    return f"-> FLOCK ADVISORY WRITE {process.pid} " in " ".join(Path("/proc/locks").read_text().split())


def test_a_large_pack_gets_an_overlay_and_is_settled_in_a_pause_and_on_the_way_out(project):
    process = watch_a_large_game(project)
    save(project, 2)
    with open(project.root / ".nc/build.lock") as lock:  # holds the settling up, so that a save overtakes it
        fcntl.flock(lock, fcntl.LOCK_EX)
        wait_until(lambda: waits_for_a_lock(process) or len(os.listdir(project.root / "build")) == 1, "the settling")
        save(project, 3, then=lock.close)
    wait_for_current_pack(project)
    save(project, 4)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert pack_bytes(project) == clean_pack(project) and os.listdir(project.root / "build") == ["game.ncpak"]
    assert built(project) == []


def test_watch_cooks_again_what_it_finds_damaged_when_it_settles(project):
    watch_a_large_game(project)
    with open(max((project.root / ".nc/cache").iterdir(), key=lambda path: path.stat().st_size), "r+b") as record:
        record.seek(1 << 20)
        record.write(b"damage")
    save(project, 2)
    wait_for_current_pack(project)
