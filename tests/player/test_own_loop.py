"""The frame loop from C, beside scripts."""
from game import scripted
from harness import ROOT


def test_a_c_game_hears_clicks_contacts_and_keys_and_shares_scripts_and_saves(game):
    project = game.project
    game.build({"ok": {"components": {"UIRect": {}, "UIButton": {"on_click": "hire", "autofocus": True}}},
                "coin": {"flags": ["no_collision_notifications"], "components": {"Collider": {}}},
                "zone": scripted("a.lua", components={"Collider": {"trigger": True}})}, a="""
        return {properties = {pay = 1},
                start = function(self) print(self.entity.id, self.pay) end,
                update = function(self) if nc.input.pressed("l") then assert(nc.load("from_c")) end end,
                on_trigger_exit = function(_, other) print("lost", other.id) end}""")
    project.write("input.txt", "1 key down enter\n5 key down escape\n")
    project.run("cc", "-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", ROOT / "tests/player/own_loop.c",
                "-o", "own_loop", *project.install_library())
    assert project.run("./own_loop", status=5).stdout.splitlines() == [
        "seed 4", "zone\t1.0", "zone enters", "ok is clicked", "hired\t7.0", "lost\tcoin", "zone exits",
        "finished after 0.30 s"]
    project.write("input.txt", "0 key down l\n")
    assert sorted(game.dump("--input", "input.txt", frames=2)) == ["hired", "ok", "zone"]
