"""Scripts at awkward moments: while entities, scripts and scenes come and go."""
import random
import shutil

import pytest

from game import COMPONENTS, scripted
from harness import ROOT

ZONE = {"Collider": {"trigger": True}}
WATCHER = """return {on_trigger_exit = function(_, other)
  print(nc.frame(), other.id, other.name, other:get("Collider") ~= nil, other:alive())
end}"""


@pytest.mark.parametrize("callback, code, frame, has_collider", [
    ("update", "nc.destroy(self.entity)", 2, "true"),
    ("update", "nc.destroy(self.entity) nc.physics.raycast({0, 9, 0}, {0, 1, 0})", 2, "true"),
    ("update", 'self.entity:remove("Collider") nc.destroy(self.entity)', 2, "false"),
    ("fixed_update", "nc.destroy(self.entity)", 2, "true"),
    ("draw", "nc.destroy(self.entity)", 3, "true"),
    ("update", 'nc.change_scene("next.scene.json")', 3, "true"),
])
def test_an_exit_comes_once_and_can_read_what_was_destroyed(game, callback, code, frame, has_collider):
    game.project.scene("next.scene.json", {})
    game.build({"zone": scripted("w.lua", components=ZONE, flags=["persistent"]),
                "coin": scripted("a.lua", name="Coin", components={"Collider": {}})},
               w=WATCHER, a=f"return {{{callback} = function(self) if nc.frame() == 2 then {code} end end}}")
    assert game.play(frames=6).stdout.split() == [str(frame), "coin", "Coin", has_collider, "false"]


def test_what_on_destroy_destroys_exits_too(game):
    game.build({"zone": scripted("w.lua", components=ZONE), "coin": {"components": {"Collider": {}}},
                "a": scripted("a.lua")}, w=WATCHER, a="""
        return {update = function(self) nc.destroy(self.entity) end,
                on_destroy = function() nc.destroy(nc.find("coin")) end}""")
    assert game.play(frames=3).stdout.split() == ["0", "coin", "coin", "true", "false"]


def test_selves_that_go_together_can_read_each_other_and_are_stale_after(game):
    game.build({"a": scripted("a.lua"), "p": scripted("b.lua"), "c": scripted("b.lua", parent="p")}, a="""
        return {update = function(self)
          if nc.frame() == 0 then self.held = nc.find("p").script nc.destroy(self.held.entity) return end
          print(self.held.word, select(2, pcall(function() return self.held.n end)))
        end}""", b="""
        return {properties = {n = 1}, start = function(self) self.word = "kept" end, on_destroy = function(self)
          local parent = self.entity.parent
          if parent then print(parent.script.word, parent.script.n) end
        end}""")
    first, second = game.play(frames=2).stdout.splitlines()
    assert first == "kept\t1.0" and second.startswith("kept\ta.lua:4: the property 'n' is stale")


def test_an_entity_destroyed_in_this_frame_can_still_be_hit(game):
    game.start("""
        local b, unit = nc.find("b"), self.entity:get("Unit")
        nc.destroy(b)
        b:get("Unit").hp = b:get("Unit").hp - 1
        b:get("Transform").position = nc.vec3(1, 0, 0)
        b.world_position = nc.vec3()
        nc.physics.add_impulse(b, nc.vec3(0, 1, 0))
        unit.target, unit.hp = b, b:get("Unit").hp
        assert(not pcall(b.set_parent, b, self.entity) and not pcall(b.add, b, "Light"))""",
               {"b": {"components": {"Unit": {}, "Collider": {}, "RigidBody": {}}}})
    assert (game.dumped()["hp"], game.dumped()["target"]) == (99, None)


@pytest.mark.parametrize("callback", ["start", "fixed_update"])
@pytest.mark.parametrize("code", [
    'self.entity:get("Script").path = self.heir',
    'local heir = self.heir self.entity:remove("Script") self.entity:add("Script", {path = heir}) '
    'assert(self.entity.script)'])
def test_a_replaced_script_ends_at_once_and_its_heir_starts(game, callback, code):
    game.build({"a": scripted("a.lua", {"heir": "b.lua"})}, a=f"""
        return {{properties = {{heir = {{type = "asset", kind = "script"}}}},
                 {callback} = function(self) {code} end, update = function() print("old") end}}""",
               b='return {start = function() print("start") end, update = function() print("new") end}')
    assert game.play(frames=2).stdout.split() == ["start", "new"]


def test_a_self_may_have_callbacks_of_its_own_and_inherit_properties(game):
    game.build({"a": scripted("a.lua", {"hp": 3})}, base="return {properties = {hp = 1}}", a="""
        local Guard = setmetatable({}, {__index = require("base")})
        function Guard:start() self.start = nc.vec3() self.draw = function() print("draw") end end
        function Guard:update() print("idle") self.update = self.chase end
        function Guard:chase() print(self.hp) self.update = nil end
        return Guard""")
    assert game.play(frames=3).stdout.split() == ["idle", "draw", "3.0", "draw", "idle", "draw"]


def test_the_order_holds_while_entities_come_go_and_move(game):
    game.project.write("project.json", {"include": ["*.lua", "main.scene.json"]})
    chance, parents, steps, expected = random.Random(1), {}, [], []

    def walk(parent):
        return [name for child in sorted(name for name in parents if parents[name] == parent)
                for name in (child, *walk(child))]

    for frame in range(40):
        code = ""
        for number in range(40 if frame == 20 else 3):
            name, parent = f"{chance.randrange(99)}-{frame}-{number}", chance.choice([None, *parents])
            parents[name] = parent
            code += f'nc.create({{id = "{name}", parent = nc.find("{parent}")}}):add("Script", {{path = "t.lua"}})\n'
        victim = chance.choice(list(parents))
        if frame % 7 == 6:
            parents[victim] = None
            code += f'nc.find("{victim}"):set_parent(nil)'
        elif frame % 2:
            parents = {name: parent for name, parent in parents.items() if name not in (victim, *walk(victim))}
            code += f'nc.destroy(nc.find("{victim}"))'
        steps.append(f"function() {code} end")
        expected += walk(None)
    game.build({"z": scripted("a.lua")}, t="return {fixed_update = function(self) print(self.entity.id) end}",
               a=f"local steps = {{{','.join(steps)}}}\n"
                 "return {update = function() (steps[nc.frame() + 1] or collectgarbage)() end}")
    assert game.play(frames=41).stdout.split() == expected


def test_start_knows_where_the_ui_lies_and_may_move_the_focus(game):
    def button(top, **fields):
        return {"UIRect": {"offset_min": [0, top], "offset_max": [80, top + 40]}, "UIButton": fields}

    game.build({"a": scripted("a.lua", components=button(0)), "b": {"components": button(50, autofocus=True)}}, a="""
        return {start = function(self) print(nc.ui.rect(self.entity)) nc.ui.focus(self.entity) end,
                update = function() print(nc.ui.focused().id) end}""")
    assert game.play(frames=2).stdout.split() == ["640.0", "360.0", "80.0", "40.0", "a", "a"]


def test_properties_that_name_entities_follow_prefabs_spawning_and_saves(game):
    game.project.write("s.lua", """
        return {properties = {one = "entity", list = {type = "list", of = "entity"},
                              map = {type = "map", of = "entity"}},
                start = function(self) print(self.entity.id, self.one.id, self.list[2].id, self.map.k.id) end}""")
    game.project.scene("p.prefab.json", {"r": scripted("s.lua", {"one": "c", "list": ["c", "r"], "map": {"k": "c"}}),
                                         "c": {"parent": "r"}})
    game.build({"i": {"prefab": "p.prefab.json", "components": {"Script": {"properties": {"map": {"k": "a"}}}}},
                "a": scripted("a.lua")}, a="""
        return {update = function()
          if nc.frame() == 0 then nc.spawn("p.prefab.json") end
          if nc.frame() == 1 then assert(nc.save("slot") and nc.load("slot")) end
        end}""")
    assert game.play(frames=3).stdout.splitlines() == ["i\ti/c\ti\ta", "r:1\tr:1/c\tr:1\tr:1/c"] * 2


@pytest.mark.parametrize("seed", range(3))
def test_the_laws_of_a_scripts_life_hold_through_random_changes(game, seed):
    body = {"Unit": {}, "Collider": {}, "RigidBody": {}}
    game.project.write("project.json", {"start": "main.scene.json", "components": COMPONENTS,
                                        "include": ["*.lua", "*.scene.json", "*.prefab.json"]})
    game.project.scene("chaos.prefab.json", {"r": scripted("chaos.lua", components=body),
                                             "c": scripted("heir.lua", parent="r", components={"Collider": {}})})
    game.project.scene("extra.scene.json", {"x": {"prefab": "chaos.prefab.json"}})
    game.build({name: {"prefab": "chaos.prefab.json"} for name in "abcdef"},
               chaos=(ROOT / "tests/player/chaos.lua").read_text(), heir='return require("chaos")')
    first = game.dump("--set", f"game.seed={seed}", frames=120)
    shutil.rmtree(game.project.root.parent / "user-data", ignore_errors=True)
    assert len(first) > 0 and game.dump("--set", f"game.seed={seed}", frames=120) == first


def test_a_save_is_fitted_to_an_update_aloud(game):
    script = """return {properties = {luck = {type = "float", max = %d}}, start = function(self)
      if self.luck > 0 then return end
      if nc.load("slot") then return end
      self.luck, self.entity:get("Unit").hp = 9, 90
      nc.create{id = "camp"}
      assert(nc.save("slot"))
    end}"""
    hero = {"a": scripted("a.lua", components={"Unit": {"hp": 1}})}
    game.build(hero, a=script % 10)
    game.play(frames=2)
    game.project.write("project.json", {"components": {"Unit": {"fields": {"hp": {"type": "int", "max": 50}}}}})
    game.build({**hero, "camp": {}}, a=script % 5)
    said = game.play("--dump", "dump.json", frames=3).stderr
    assert game.dumped()["hp"] == 50 and game.dumped("a", "Script")["properties"]["luck"] == 5
    for words in ("Unit.hp is no longer declared as it was", "luck is no longer", "the new 'camp' is left out"):
        assert words in said


def test_an_asset_of_another_kind_is_called_so(game):
    assert "holds 'main.scene.json', but not as a prefab" in game.start('nc.spawn("main.scene.json")', status=1).stderr
