"""`ncbuild watch` and `ncplay --watch`, both running."""
import json
import signal

import pytest

from game import PACK, scripted
from harness import wait_until

COUNTER = """
local words = require("words")
return {
  properties = {step = 1, total = {type = "float", editable = false}%s},
  start = function(self) self.private = "kept" print("started") end,
  update = function(self) self.total = self.total + 1 self.entity:get("Unit").hp = 5 end,
  on_reload = function(self) print("%s", words.greeting, self.step, self.private, self.total > 0) end,
}"""


class Session:
    def __init__(self, game):
        self.project = game.project
        game.build(self.entities(), a=COUNTER % ("", "one"), words='return {greeting = "hello"}')
        self.builder = self.project.start("ncbuild", "watch", log="../build.log")
        self.player = self.project.start("ncplay", PACK, "--no-render", "--watch", "--dump", "dump.json",
                                         log="../play.log")
        self.expect("started")

    @staticmethod
    def entities(step=1, unit=None, **more):
        return {"a": scripted("a.lua", {"step": step}, components={"Unit": unit or {}}), **more}

    def log(self):
        return self.project.read("../play.log").replace("\t", " ")

    def expect(self, text):
        wait_until(lambda: text in self.log() or self.player.poll() is not None, text)
        assert text in self.log()

    def finish(self, status=0):
        self.player.send_signal(signal.SIGTERM)
        assert self.player.wait(60) == status, self.log()


@pytest.fixture
def session(game):
    return Session(game)


def test_an_edit_by_scenec_and_its_undo_show_in_the_running_game(game, session):
    game.project.run("scenec", "set", "main.scene.json", "a", "Script.properties.step=7")
    game.project.write("words.lua", 'return {greeting = "edited"}')
    session.expect("edited 7.0")
    game.project.run("scenec", "undo")
    game.project.write("words.lua", 'return {greeting = "undone"}')
    session.expect("undone 1.0")
    session.finish()


def test_scenes_scripts_and_modules_reload_and_live_state_stays(game, session):
    game.project.scene("main.scene.json", session.entities(2, {"path": [[1, 2, 3]]}, b={}))
    session.expect("one hello 2.0 kept true")
    game.project.write("a.lua", COUNTER % (", fresh = 9", "two"))
    session.expect("two hello 2.0 kept true")
    game.project.write("words.lua", 'return {greeting = "goodbye"}')
    session.expect("two goodbye 2.0 kept true")
    session.finish()
    assert session.log().count("started") == 1
    assert game.dumped()["path"] == [[1, 2, 3]] and game.dumped()["hp"] == 5 and game.dumped("b", "Transform")
    assert game.dumped("a", "Script")["properties"]["fresh"] == 9


def test_a_reload_mends_a_stopped_script(game, session):
    game.project.write("a.lua", "return {properties = {step = 1}, update = function() error('oops') end}")
    session.expect("a.lua:1:1: error: oops")
    game.project.write("a.lua", "return {properties = {step = 1}, update = function(self) print(self.private) end}")
    session.expect("kept\nkept\n")
    session.finish(status=1)


def test_a_damaged_pack_changes_nothing(game, session):
    session.builder.kill()
    session.builder.wait()
    pack = game.project.root / PACK
    pack.write_bytes(pack.read_bytes()[:200])
    session.expect("the game goes on as it was")
    game.build(session.entities(3))
    session.expect("one hello 3.0 kept true")
    session.finish()


def test_a_range_that_narrows_takes_the_live_value_along(game, session):
    game.project.write("a.lua", """return {properties = {step = 1},
        on_reload = function(self) print("hp", self.entity:get("Unit").hp) end}""")
    session.expect("hp 5")
    declared = json.loads(game.project.read("project.json"))
    declared["components"]["Unit"]["fields"]["hp"]["min"] = 20
    game.project.write("project.json", declared)
    session.expect("hp 20")
    session.finish()
