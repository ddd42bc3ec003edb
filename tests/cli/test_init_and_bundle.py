import os
import shutil

from building import write_game
from harness import EXE, ROOT


def test_a_new_project_is_clean_and_plays(project):
    project.run("ncbuild", "init", "My Game!")
    for command in (["scenec", "check", "--strict"], ["scenec", "fmt", "--check"], ["ncbuild", "build", "--strict"]):
        assert project.run(*command, cwd="My Game!").stderr == ""
    dumps = [project.json("ncplay", "My Game!/build/My-Game.ncpak", "--no-render", "--frames", frames, "--dump", "-")
             for frames in (0, 10)]
    assert dumps[0]["entities"]["left/gem"] != dumps[1]["entities"]["left/gem"]

    project.run("git", "init", "--quiet", cwd="My Game!")
    untracked = project.run("git", "ls-files", "--others", "--exclude-standard", cwd="My Game!").stdout.split()
    assert ".github/workflows/game.yml" in untracked
    assert not [name for name in untracked if name.startswith((".nc/", "build/"))]


def test_init_overwrites_nothing(project):
    project.write(".gitignore", "mine\n")
    assert ".gitignore" in project.run("ncbuild", "init", ".").stderr
    assert project.read(".gitignore") == "mine\n"
    project.write("project.json", "{}")
    project.run("ncbuild", "init", ".", status=2)
    assert project.read("project.json") == "{}"


def test_a_bundle_starts_alone_from_anywhere(project):
    write_game(project, name="quest")
    project.write("mover.lua", 'return {start = function() print("playing") nc.quit(0) end}')
    project.write("config.ini", "\ufeff[packs]\r\npaths = build/quest.ncpak\r\n[window]\r\ntitle = Quest")
    project.write("LICENSE.md", "Ours.")
    project.run("ncbuild", "bundle", "-o", "dist")
    shipped = project.root.parent / "a player's disk"
    (project.root / "dist").rename(shipped)
    shutil.rmtree(project.root / "build", ignore_errors=True)

    assert sorted(os.listdir(shipped)) == ["config.ini", "game.ncpak", "lib", "licenses", "quest"]
    assert "playing" in project.run(shipped / "quest", "--no-render", cwd="models").stdout
    assert f"{shipped}/lib/liblua" in project.run("ldd", shipped / "quest").stdout
    assert "title = Quest" in (shipped / "config.ini").read_text()
    assert (shipped / "licenses/nckit.txt").read_text() == (ROOT / "LICENSE").read_text()
    assert (shipped / "licenses/game/LICENSE.md").read_text() == "Ours."
    project.run("ncbuild", "build", "--profile", "release")
    assert (shipped / "game.ncpak").read_bytes() == (project.root / "build/quest.ncpak").read_bytes()


def test_a_bundle_keeps_settings_whatever_their_line_ends(project):
    write_game(project)
    project.write("config.ini", "\xa0[packs]\rpaths = build/game.ncpak\r[window]\r\ntitle = Quest\n")
    project.run("ncbuild", "bundle", "-o", "dist")
    assert project.read("dist/config.ini") == "[window]\ntitle = Quest\n\n[packs]\npaths = game.ncpak\n"


def test_a_bundle_needs_a_sound_project_and_a_folder_of_its_own(project):
    write_game(project)
    project.run("ncbuild", "bundle", "-o", ".", status=2)
    project.write("models/tree.obj", "")
    project.run("ncbuild", "bundle", "-o", "dist", status=1)
    assert not (project.root / "dist").exists()


def test_the_first_example_of_the_manual_runs(project):
    commands = (ROOT / "docs/building.md").read_text().split("```sh\n")[1].split("```")[0]
    assert "is needed by" in project.run("sh", "-ec", commands).stdout
    assert (project.root / f"my-game/dist/my-game{EXE}").exists()


def test_every_licence_of_the_game_is_shipped(project):
    write_game(project)
    for name in ("LICENSE", "LICENSES/LICENSE", "LICENSES/OFL.txt", "LICENSES/font/OFL.txt", "credits/OFL.txt"):
        project.write(name, name)
    project.run("ncbuild", "bundle", "-o", "dist", "--strict")
    shipped = project.root / "dist/licenses/game"
    files = [path for path in shipped.rglob("*") if path.is_file()]
    assert {path.relative_to(shipped).as_posix(): path.read_text() for path in files} == {
        "LICENSE": "LICENSE", "LICENSES/LICENSE": "LICENSES/LICENSE", "OFL.txt": "LICENSES/OFL.txt",
        "font/OFL.txt": "LICENSES/font/OFL.txt", "credits/OFL.txt": "credits/OFL.txt"}


def test_a_linked_licence_is_shipped_only_from_within_the_project(project):
    write_game(project)
    (project.root / "LICENSE").symlink_to(project.write("docs/terms.txt", "Ours."))
    (project.root / "NOTICE").symlink_to(project.write("../private.txt", "Not ours."))
    [warning] = project.diagnostics("ncbuild", "bundle", "-o", "dist", status=0)
    assert warning["file"].endswith("NOTICE") and os.listdir(project.root / "dist/licenses/game") == ["LICENSE"]
    assert project.read("dist/licenses/game/LICENSE") == "Ours."
