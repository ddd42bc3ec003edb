"""What a script cannot do, in the player and in the tools."""
import json

import pytest

from game import scripted

ENDLESS = {
    "loop": "while true do end",
    "caught": "while true do pcall(function() while true do end end) end",
    "handler": "local function spin() while true do end end xpcall(spin, spin)",
    "coroutine": "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "pattern": 'local found = ("a"):rep(60):find(("a*"):rep(40) .. "b")',
    "memory": "self.hoard = {} while true do self.hoard[#self.hoard + 1] = ('x'):rep(1000) .. #self.hoard end",
    "doubling": "local text = 'x' while true do text = text .. text end",
    "global": "while true do hoard = {hoard} end",
    "text": "local u, text = nc.create():add('Unit'), ('x'):rep(1 << 20) while true do u.label = text end",
    "recursion": "local function down() return 1 + down() end down()",
}


@pytest.mark.parametrize("name", ENDLESS)
def test_what_never_ends_is_stopped_and_the_rest_goes_on(game, name):
    game.build({"a": scripted("a.lua"), "b": scripted("a.lua"), "c": scripted("c.lua")},
               a=f"return {{update = function(self) {ENDLESS[name]} end}}",
               c="return {update = function() print(#('y'):rep(1 << 20)) end}")
    done = game.play("--set", "scripts.time_limit=0.1", "--set", "scripts.memory_limit=16", frames=3, status=1)
    assert done.stderr.startswith("a.lua:1:") and ("stopped" in done.stderr.splitlines()[0] or name == "recursion")
    assert done.stdout.split() == ["1048576"] * 3


def test_an_endless_loop_stops_its_entity_alone_and_a_second_one_the_file(game):
    source = """return {properties = {from = 9}, update = function(self)
      while nc.frame() >= self.from do end
      print(self.entity.id)
    end}"""
    game.build({"a": scripted("a.lua", {"from": 0}), "b": scripted("a.lua", {"from": 2}), "c": scripted("a.lua")},
               a=source)
    assert game.play("--set", "scripts.time_limit=0.1", frames=4, status=1).stdout.split() == ["b", "c", "b", "c"]


def test_endless_spawning_is_stopped_by_the_limit_on_memory(game):
    game.project.scene("p.prefab.json", {"r": {}, **{f"c{number}": {"parent": "r"} for number in range(99)}})
    game.build({"a": scripted("a.lua")},
               a='return {start = function() while true do nc.spawn("p.prefab.json") end end}')
    done = game.play("--set", "scripts.memory_limit=1", "--stats", "-", status=1)
    assert "memory" in done.stderr and json.loads(done.stdout)["entities"] == 4101


OUTSIDE_THE_HEAP = {
    "new names": "nc.create{name = text}",
    "changed names": "nc.create().name = text",
    "map keys": "unit.stats[text .. count] = 1",
    "whole maps": "nc.create():add('Unit', {stats = {[text] = 1}})",
    "list elements": "unit.path[count] = zero",
    "whole lists": "nc.create():add('Unit', {path = long})",
    "heavy prefabs": "nc.spawn('heavy.prefab.json')",
    "forces": "nc.physics.add_force(self.entity, zero)",
    "torques": "nc.physics.add_torque(self.entity, zero)",
}


@pytest.mark.parametrize("name", OUTSIDE_THE_HEAP)
def test_what_a_script_piles_up_in_the_world_counts_as_its_memory(game, name):
    source = f"""return {{start = function(self)
      local unit, text, zero, long = self.entity:get("Unit"), ("x"):rep(1 << 18), nc.vec3(0, 0, 0), {{}}
      for i = 1, 10000 do long[i] = zero end
      for count = 1, math.maxinteger do {OUTSIDE_THE_HEAP[name]} end
    end}}"""
    game.project.scene("heavy.prefab.json", {"r": {"components": {"Unit": {"label": "x" * (1 << 18)}}}})
    game.build({"a": scripted("a.lua", components={"Unit": {}, "Collider": {}, "RigidBody": {}})}, a=source)
    done = game.play("--set", "scripts.memory_limit=4", "--set", "scripts.time_limit=60", status=1, memory=512 << 20)
    assert done.stderr.startswith("a.lua:4:") and "adding more to the world" in done.stderr


def test_nothing_reaches_outside(game):
    game.start("""
        assert(io == nil and os == nil and debug == nil and package == nil and dofile == nil and loadfile == nil)
        assert(string.dump == nil and load("\\27Lua") == nil and load("return 1")() == 1)
        assert(not pcall(require, "/etc/" .. "passwd") and not pcall(setmetatable, {}, {__gc = print}))
        assert(not pcall(table.move, {}, 1, math.maxinteger - 1, 2) and (""):rep(math.maxinteger) == "")
        assert(getmetatable(self.entity) == "entity" and getmetatable(nc.vec3()) == "vec3")""")


def test_the_changed_library_behaves_as_lua_does(game):
    game.start("""
        local step = coroutine.wrap(function(a) return select(2, pcall(coroutine.yield, a + 1)) * 2 end)
        assert(step(1) == 2 and step(21) == 42 and not pcall(step))
        assert(select(2, xpcall(error, function(e) return e .. "!" end, "no", 0)) == "no!")
        assert(("a1b2"):gsub("%d", {["1"] = "x"}) == "axb2" and ("ab"):gsub(".", string.upper) == "AB")
        local words = {}
        for word in ("to be"):gmatch("%a+") do table.insert(words, word) end
        assert(table.concat(words, "-") == "to-be")
        local t = {a = 1, b = 2, c = 3}
        for key in pairs(t) do t.b = nil assert(key ~= "b") end""")


@pytest.mark.parametrize("source, line, code, message", [
    ("return {\nupdate = function(self) if end}", 2, "script", "near 'end'"),
    ("\nwhile true do end", 2, "script", "stopped"),
    ("local input = nc.input\ninput.down('a')", 2, "script", "not running while a script loads"),
    ("return {start = function()\nrequire('nothing') end}", 2, "missing-file", "nothing.lua"),
    ("return require('a')", 1, "script", "require each other"),
    ("return {properties = {\nok = 1,\nspeed = {type = 'flaot'}}}", 3, None, "flaot"),
    ("return {properties = {\nspeed = print}}", 2, "wrong-type", "function"),
    ("return {\nupdate = 3}", 2, "wrong-type", "must be a function"),
    ("return {\n<<<<<<< ours\n}", 2, "merge-markers", "merge"),
    ("```lua\nreturn {}\n```", 1, "syntax", "code fence"),
    ("return {\nname\u00a0= 1}", 2, "syntax", "no-break space"),
    ("return {\nname = “a”}", 2, "syntax", "curly quote"),
    (b"return {\nname = 'caf\xe9'}", 2, "syntax", "UTF-8"),
])
def test_check_names_the_line(project, source, line, code, message):
    project.write("a.lua", source)
    project.scene("s.scene.json", {"a": scripted("a.lua")})
    found, = project.diagnostics("scenec", "check", "s.scene.json")
    assert (found["file"], found["line"]) == ("a.lua", line) and message in found["message"]
    assert code in (None, found["code"])


def test_check_knows_properties_and_misspelt_callbacks(project):
    project.write("a.lua",
                  "return {properties = {speed = 2, score = {type = 'int', editable = false}},\nUpdate = print}")
    project.scene("s.scene.json", {"a": scripted("a.lua", {"sped": 1}), "b": scripted("a.lua", {"score": 1})})
    found = project.diagnostics("scenec", "check", "s.scene.json")
    assert [each["severity"] for each in found] == ["warning", "error", "error"]
    assert found[0]["hints"] == ["did you mean 'update'?"] and "did you mean 'speed'?" in found[1]["hints"]


@pytest.mark.parametrize("encoding, line_end", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_scripts_are_read_as_people_save_them(game, encoding, line_end):
    source = "#!/usr/bin/lua\n-- a comment\nreturn {start = function() print('né') end}\n"
    game.build({"a": scripted("a.lua")}, a=source.replace("\n", line_end).encode(encoding))
    assert game.play().stdout == "né\n"
