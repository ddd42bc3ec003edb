"""Named packs and presets."""
import os
import shutil
from itertools import permutations
from random import Random

import pytest

from building import build, built, checkout, entries, image, pack_bytes, showing, tetrahedron
from game import scripted
from harness import wait_until

MAIN, CAVES, DEEPS, MOON = SET = [f"build/{name}.ncpak" for name in ("game", "caves", "deeps", "moon")]
PACKS = {"deeps": {"include": ["deeps"], "over": ["caves"]}, "caves": {"include": ["caves/**"]},
         "moon": {"include": ["moon/**", {"match": "moon/*.txt", "as": "data"}]}}
DOOR = """return {properties = {to = {type = "asset", kind = "scene"}}, start = function(self)
  print(nc.scene(), nc.has(self.to))
  print(select(2, pcall(nc.change_scene, self.to)))
end}"""


def names(project, pack):
    return {name if kind != "hull" else f"hull of {name}" for name, kind in entries(project, pack)}


def cube(material):
    return showing("builtin:cube", material=material)


@pytest.fixture
def studio(project):
    project.write("project.json", {"packs": PACKS})
    project.write("door.lua", DOOR)
    for name in ["common/used", "common/spare", "caves/moss"]:
        project.write(f"{name}.png", image(len(name)))
        project.write(f"{name}.material.json", {"texture": f"{name}.png"})
    project.write("caves/rock.obj", tetrahedron())
    project.write("moon/story.txt", "Once")
    project.scene("main.scene.json", {
        "a": cube("common/used.material.json"), "door": scripted("door.lua", {"to": "caves/hall.scene.json"}),
        "rock": {"components": {"Collider": {"shape": "hull", "hull": "caves/rock.obj"}}, "flags": ["static"]}})
    both = {"a": cube("common/used.material.json"), "b": cube("common/spare.material.json")}
    project.scene("caves/hall.scene.json", {**both, "door": scripted("door.lua", {"to": "moon/base.scene.json"})})
    project.scene("deeps/pit.scene.json", {**both, "c": cube("caves/moss.material.json")})
    project.scene("moon/base.scene.json", {**both, "c": cube("caves/moss.material.json")})
    return project


def test_what_each_pack_holds(studio):
    [note] = studio.diagnostics("ncbuild", "build", "--strict", status=0)
    assert note["code"] == "copied" and "'moon' needs 'caves/moss.material.json'" in note["message"]
    assert build(studio)["packs"] == SET
    spare, moss = ({f"{name}.png", f"{name}.material.json"} for name in ("common/spare", "caves/moss"))
    assert names(studio, MAIN) == {"main.scene.json", "door.lua", "builtin:cube", "common/used.png",
                                   "common/used.material.json"}
    assert names(studio, CAVES) == {"caves/hall.scene.json", "caves/rock.obj", "hull of caves/rock.obj", *spare, *moss}
    assert names(studio, DEEPS) == {"deeps/pit.scene.json"}
    assert names(studio, MOON) == {"moon/base.scene.json", "moon/story.txt", *spare, *moss}


def test_what_the_project_includes_goes_to_the_pack_that_claims_it(project):
    project.write("project.json", {"packs": {"caves": {"include": ["caves/**"]}}, "include": [
        {"match": "**/*.obj", "as": "hull"}, {"match": "**/*.txt", "as": "data"}, "**"],
        "presets": {"debug": {"include": [{"match": "*.log", "as": "data"}]}}})
    for name in ["a.obj", "caves/b.obj", "caves/c.txt", "d.log"]:
        project.write(name, tetrahedron())
    build(project, "--strict")
    assert names(project, MAIN) == {"a.obj", "hull of a.obj"}
    assert names(project, CAVES) == {"caves/b.obj", "hull of caves/b.obj", "caves/c.txt"}


def test_one_pack_needs_no_sibling(studio):
    build(studio)
    alone = checkout(studio, "alone")
    alone.write("caves/hall.scene.json", "broken")
    assert build(alone, "--pack", "moon", "-o", "x.ncpak")["pack"] == "x.ncpak"
    assert pack_bytes(alone, "x.ncpak") == pack_bytes(studio, MOON)
    build(alone, "--pack", "game")
    assert os.listdir(alone.root / "build") == ["game.ncpak"] and pack_bytes(alone) == pack_bytes(studio)
    alone.run("ncbuild", "build", "--pack", "deeps", status=1)
    assert "did you mean 'moon'" in alone.run("ncbuild", "build", "--pack", "mon", status=2).stderr
    assert build(studio, "-o", "out/a.ncpak")["packs"][:2] == ["out/a.ncpak", "out/caves.ncpak"]
    studio.run("ncbuild", "build", "-o", "out/moon.ncpak", status=2)


def test_only_changed_packs_are_written_and_a_failure_writes_none(studio):
    def serials():
        return [(studio.root / pack).stat().st_ino for pack in SET]

    build(studio)
    before = serials()
    studio.write("moon/story.txt", "Twice")
    assert built(studio) == ["moon/story.txt"]
    assert [old == new for old, new in zip(before, serials())] == [True, True, True, False]
    (studio.root / CAVES).unlink()
    assert built(studio) == []
    before = serials()
    studio.write("door.lua", DOOR + "\n")
    studio.write("moon/story.txt", "long" * 50000)
    studio.write("project.json", {"packs": PACKS, "budgets": {"pack_bytes": 100000}})
    assert "the pack moon takes" in studio.run("ncbuild", "build", status=1).stderr
    assert serials() == before and len(os.listdir(studio.root / "build")) == 4


def test_a_script_foresees_a_missing_pack(studio):
    def play(*packs):
        return studio.run("ncplay", *packs, "--no-render", "--frames", 4).stdout

    studio.scene("main.scene.json", {"door": scripted("door.lua", {"to": "caves/hall.scene.json"})})
    build(studio)
    alone = play(MAIN)
    assert alone.startswith("main.scene.json\tfalse\n") and "belongs to the pack 'caves'" in alone
    refused = studio.run("ncplay", MAIN, "--no-render", "--scene", "caves/hall.scene.json", status=1)
    assert "belongs to the pack 'caves'" in refused.stderr
    assert "belongs to the pack 'moon'" in play(MAIN, CAVES)
    for order in permutations([MAIN, CAVES, MOON]):
        assert play(*order) == "main.scene.json\ttrue\n\ncaves/hall.scene.json\ttrue\n\n"

    studio.run("ncbuild", "bundle", "-o", "../dist")
    run = ("../dist/game", "--no-render", "--frames", 4)
    assert studio.run(*run).stdout == play(*SET)
    (studio.root / "../dist/caves.ncpak").unlink()
    assert studio.run(*run).stdout == alone


def test_the_player_warns_of_a_pack_without_its_over(studio):
    def warnings(*packs):
        return studio.run("ncplay", *packs, "--no-render", "--frames", 1).stderr

    studio.scene("main.scene.json", {})
    build(studio)
    assert f"{DEEPS}: warning: 'deeps/pit.scene.json' needs the " in warnings(MAIN, DEEPS)
    assert warnings(DEEPS, MAIN, CAVES) == warnings(MAIN, MOON) == ""


def test_a_bundle_names_the_packs_that_another_left(studio):
    studio.write("project.json", {"packs": PACKS, "presets": {"demo": {"packs": {}, "include": ["main.scene.json"]}}})
    bundle = ("ncbuild", "bundle", "-o", "../dist")
    assert "warning" not in studio.run(*bundle).stderr
    studio.write("../dist/.nc-1.tmp", "the program of a game that was running")
    left = studio.diagnostics(*bundle, "--preset", "demo", status=0)
    names = [os.path.basename(item["file"]) for item in left]
    assert names == [".nc-1.tmp", "caves.ncpak", "deeps.ncpak", "moon.ncpak"]


def test_verify_and_why_take_the_set(studio):
    build(studio)
    assert studio.run("ncbuild", "verify", *SET).stderr == ""
    assert "'caves', which was not given" in studio.run("ncbuild", "verify", MAIN, "--strict").stderr
    studio.run("ncbuild", "verify", MAIN, MOON)
    studio.run("ncbuild", "verify", MOON, status=1)
    studio.run("ncbuild", "verify", MAIN, DEEPS, status=1)

    [entry] = studio.json("ncbuild", "why", *SET, "common/spare.png", "--json")["entries"]
    assert entry["packs"] == [CAVES, MOON] and entry["chains"][0][-1]["name"] == "caves/hall.scene.json"
    told = studio.run("ncbuild", "why", *SET, "caves/rock.obj", "--kind", "hull").stdout
    assert f"is in {CAVES}" in told and "is needed by main.scene.json" in told
    assert "belongs to the pack 'caves'" in studio.run("ncbuild", "why", MAIN, "caves/rock.obj", status=1).stderr

    studio.write("common/spare.png", image(200))
    build(studio, "--pack", "moon")
    assert "not from one build" in studio.run("ncbuild", "verify", *SET, status=1).stderr
    assert "not from one build" in studio.run("ncplay", *SET, "--no-render", "--frames", 0).stderr
    studio.run("ncbuild", "patch", CAVES, MOON, "-o", "mixed.ncpak", status=2)


def test_shards_and_watch_give_the_same_set(studio):
    studio.write("moon/large.txt", bytes(5 << 20))  # enough for an overlay
    clean = checkout(studio, "clean")
    for shard in range(2):
        build(checkout(studio, "shard"), "--cache", "../cache", "--shard", f"{shard}/2")
    assert built(clean, "--cache", "../cache") == []
    studio.start("ncbuild", "watch", log="../watch.log")
    wait_until(lambda: "Watching" in studio.read("../watch.log"), "the first build")
    assert [pack_bytes(studio, pack) for pack in SET] == [pack_bytes(clean, pack) for pack in SET]

    studio.write("door.lua", """return {properties = {to = {type = "asset", kind = "scene"}},
        start = function() print("under way") end,
        on_reload = function() if nc.has("moon/new.txt") then nc.quit(#nc.data("moon/new.txt")) end end}""")
    wait_until(lambda: b"under way" in pack_bytes(studio), "the new script")
    player = studio.start("ncplay", *SET, "--no-render", "--watch", log="../play.log")
    wait_until(lambda: "under way" in studio.read("../play.log"), "the player")
    studio.write("../new.txt", "seven..").rename(studio.root / "moon/new.txt")
    assert player.wait(60) == 7
    wait_until(lambda: b"seven.." in pack_bytes(studio, MOON), "the whole pack")
    assert "is updated for --watch" in studio.read("../watch.log")


def test_the_scene_tools_know_every_pack_and_preset(studio):
    studio.write("project.json", {"packs": {"caves": {"include": ["caves/rock.obj"]}}, "presets": {"demo": {
        "include": ["main.scene.json", "extra.png", {"match": "demo.json", "as": "data"}],
        "budgets": {"files": [{"match": "caves/rock.obj", "triangles": 9}]}}}, "start": "main.scene.json"})
    studio.write("extra.png", image())
    studio.write("unused.png", image())
    studio.write("demo.json", {})
    assert studio.run("scenec", "find", "--unused").stdout == "unused.png\n"
    assert "project.json:" in studio.run("scenec", "find", "--uses", "caves/rock.obj").stdout
    assert studio.run("scenec", "mv", "caves/rock.obj", "stone.obj").stderr == ""
    assert studio.read("project.json").count('"stone.obj"') == 2
    studio.write("demo.json", "{")
    assert [item["file"] for item in studio.diagnostics("scenec", "check")] == ["demo.json"]


def test_a_move_into_another_pack_is_noted(studio):
    told = studio.run("scenec", "mv", "caves/moss.png", "common/moss.png").stderr
    assert "no named pack includes it here, where the pack 'caves' did before" in told
    assert studio.run("scenec", "mv", "caves/rock.obj", "caves/stone.obj").stderr == ""


@pytest.mark.parametrize("keys, text", [
    ({"packs": {"../a": {"include": []}}}, "goes into a file's name"),
    ({"packs": {"a": {"include": []}, "A": {"include": []}}}, "only letter case"),
    ({"name": "rocks", "packs": {"Rocks": {"include": []}}}, "a name of the main pack"),
    ({"packs": {"a": {}}}, "needs 'include'"),
    ({"packs": {"a": {"include": [], "over": ["b"]}, "b": {"include": [], "over": ["a"]}}}, "over itself"),
    ({"packs": {"a": {"include": [], "over": ["game"]}}}, "has no 'game'"),
    ({"packs": {"a": {"include": ["**"]}}, "start": "main.scene.json"}, "must be in the main pack"),
    ({"packs": {f"p{i}": {"include": []} for i in range(256)}}, "at most 255"),
    ({"presets": {"low": {"imports": []}}}, "imports"),
    ({"presets": {"low": {"import": [{"match": "**", "max_size": 0}]}}}, "max_size"),
    ({"presets": {"a.b": {}}}, "goes into a file's name")])
def test_mistakes_are_located(project, keys, text):
    project.write("project.json", keys)
    project.scene("main.scene.json", {})
    for command in ["ncbuild build", "scenec check"]:
        [found] = project.diagnostics(*command.split())
        assert found["file"] == "project.json" and found["line"] > 1 and text in found["message"]
    assert not (project.root / "build").exists()


def test_a_preset_lays_its_keys_over_the_projects(studio):
    low = {"import": [{"match": "**", "max_size": 4}], "budgets": {"texture_size": 4}}
    demo = {"start": "deeps/pit.scene.json", "include": [], "packs": {}, "budgets": {"scene_entities": None}}
    keys = {"packs": PACKS, "import": [{"match": "**", "compression": "none"}], "presets": {"low": low, "demo": demo}}
    studio.write("project.json", keys)
    build(studio)
    result = build(studio, "--preset", "low")
    assert result["packs"] == [pack.replace(".ncpak", ".low.ncpak") for pack in SET]
    assert result["built"] == ["caves/moss.png", "caves/rock.obj", "common/spare.png", "common/used.png"]
    full, small = (entries(studio, pack)["common/used.png", "texture"]["info"] for pack in (MAIN, result["pack"]))
    assert (full["width"], small["width"], small["format"]) == (8, 4, full["format"])
    assert "is up to date" in studio.run("ncbuild", "build").stdout

    studio.write("project.json", {**keys, "budgets": {"scene_entities": 1}})
    studio.run("ncbuild", "build", "--preset", "low", status=1)
    assert "packs" not in build(studio, "--preset", "demo")
    assert {"deeps/pit.scene.json", "caves/moss.png"} < names(studio, "build/game.demo.ncpak")
    assert "did you mean 'low'" in studio.run("ncbuild", "build", "--preset", "lo", status=2).stderr


class World:
    """Files in five folders that name one another at random, and a model of who should hold each."""
    NAMED = ["a", "b", "c"]
    FILES = [f"{folder}/{name}" for folder in ["main", "spare", *NAMED] for name in ("x.txt", "y.prefab.json")]
    LINKS = {"Links": {"fields": {kind: {"type": "list", "of": {"type": "asset", "kind": kind}}
                                  for kind in ("data", "prefab")}}}

    def __init__(self, project, seed):
        self.project, self.random, self.links = project, Random(seed), {}
        project.write("main/list.lua", """return {start = function()
            for name in nc.data("main/all.txt"):gmatch("%S+") do
              print(name, nc.has(name) and (not name:find("txt") or nc.data(name)))
            end end}""")
        project.write("main/all.txt", " ".join(self.FILES))
        project.scene("main/main.scene.json", {"a": scripted("main/list.lua")})
        self.edit_packs()
        for name in self.FILES:
            self.edit_file(name)

    def edit_packs(self):
        order = self.random.sample(self.NAMED, 3)
        self.over = {name: [lower for lower in order[:i] if self.random.random() < 0.4] for i, name in enumerate(order)}
        self.folders = {name: {name, self.random.choice([name, name, *self.NAMED])} for name in self.NAMED}

        def include(*folders):
            return [rule for folder in folders for rule in (folder, {"match": f"{folder}/*.txt", "as": "data"})]

        self.project.write("project.json", {"include": include("main"), "components": self.LINKS, "packs": {
            name: {"include": include(*sorted(self.folders[name])), "over": self.over[name]} for name in self.NAMED}})

    def edit_file(self, name):
        if name.endswith(".txt"):
            self.project.write(name, str(self.random.random()))
            return
        links = self.links[name] = self.random.sample(self.FILES, self.random.randrange(4))
        self.project.scene(name, {"root": {"components": {"Links": {
            "data": [link for link in links if "txt" in link], "prefab": [link for link in links if "json" in link]}}}})

    def below(self, pack):
        return {"game", *(lower for name in self.over[pack] for lower in {name, *self.below(name)})}

    def holds(self, pack):
        claimed = {name for name in self.FILES if name[0] in self.NAMED and name[1] == "/"}
        barred = claimed if pack == "game" else set().union(*map(self.holds, self.below(pack)))
        held = {name for name in self.FILES if name.split("/")[0] in self.folders.get(pack, {"main"})} - barred
        while more := {link for name in held for link in self.links.get(name, [])} - barred - held:
            held |= more
        return held

    def expected_output(self):
        held = set().union(*map(self.holds, ["game", *self.NAMED]))
        return "".join(f"{name}\t{self.project.read(name) if name in held and 'txt' in name else name in held}\n"
                       for name in self.FILES).lower()


@pytest.mark.parametrize("seed", range(int(os.environ.get("NC_RANDOM_SEEDS", 2))))
def test_laws(project, seed):
    world = World(project, seed)
    random, packs = world.random, ["game", *world.NAMED]
    path = {name: f"build/{name}.ncpak" for name in packs}
    build(project)
    for _ in range(5):
        shutil.copytree(project.root / "build", project.root.parent / "old", dirs_exist_ok=True)
        world.edit_packs()
        for name in random.sample(world.FILES, 4):
            world.edit_file(name)
        build(project, "--pack", random.choice(packs))
        build(project)

        for name in packs:
            assert names(project, path[name]) & set(world.FILES) == world.holds(name), name
        alone = checkout(project, "alone")
        name = random.choice(world.NAMED)
        build(alone, "--pack", name, "-j", 1)
        assert pack_bytes(alone, path[name]) == pack_bytes(project, path[name])
        project.run("ncbuild", "verify", path[name], *(path[lower] for lower in sorted(world.below(name))))
        build(alone)
        assert all(pack_bytes(alone, pack) == pack_bytes(project, pack) for pack in path.values())

        # The old set with a patch for each, in any order that has a patch after its base, plays as the new one.
        mounts = random.sample(packs * 2, 8)
        mounts = [f"../old/{name}.{'patch' if name in mounts[:i] else 'ncpak'}" for i, name in enumerate(mounts)]
        for name in packs:
            project.run("ncbuild", "patch", f"../old/{name}.ncpak", path[name], "-o", f"../old/{name}.patch")
        project.run("ncbuild", "verify", *mounts)
        assert project.run("ncplay", *mounts, "--no-render", "--frames", 1).stdout == world.expected_output()


@pytest.mark.parametrize("optional", [f"{MOON}, {CAVES}", f'"{MOON}", "{CAVES}"', f'"{MOON}, {CAVES}"'])
def test_optional_packs_mount_however_their_list_is_quoted(studio, optional):
    build(studio)
    studio.write("config.ini", f"[packs]\npaths = {MAIN}\noptional = {optional}\n")
    assert "\ttrue" in studio.run("ncplay", "--config", "config.ini", "--no-render", "--frames", 1).stdout
