"""A studio's rules in project.json, the same tests in `scenec find --where`, and migrations of components."""
import json
import operator
from random import Random

import pytest

MAIN = "scenes/main.scene.json"
ENEMY = {"fields": {"hp": "int", "speed": "float", "kind": {"type": "enum", "values": ["bat", "slime"]},
                    "loot": {"type": "map", "of": "int"}}}


def has(**components):
    return {"components": components}


def declare(project, components=None, **keys):
    project.write("project.json", {"components": components or {"Enemy": ENEMY}, "include": ["scenes/**"], **keys})


def said(project, *command, status=1):
    """Each message as (code, file, the text at its place)."""
    def text_at(item):
        return project.read(item["file"]).split("\n")[item["line"] - 1][item["column"] - 1:].split(":")[0].strip('",')

    return [(item["code"], item["file"], text_at(item))
            for item in project.diagnostics(*(command or ("scenec", "check")), status=status)]


@pytest.mark.parametrize("command", [("scenec", "check"), ("ncbuild", "build")], ids=" ".join)
def test_a_breach_is_told_once_at_the_line_that_set_the_value(project, command):
    declare(project, rules={"tough": {"match": "scenes/**", "where": ["Enemy"], "require": ["Enemy.hp<=10"]},
                            "body": {"match": "scenes/**", "where": ["Enemy.speed>0"], "require": ["Collider"]},
                            "names": {"where": "Light", "require": "id~lamp_*", "message": "Name your lamps"}})
    project.scene("bat.prefab.json", {"bat": has(Enemy={"hp": 11}, Collider={})})
    project.scene(MAIN, {
        "a": {"prefab": "bat.prefab.json"}, "b": {"prefab": "bat.prefab.json"}, "bulb": has(Light={}),
        "mended": {"prefab": "bat.prefab.json", **has(Enemy={"hp": 1})}, "fast": has(Enemy={"speed": 2}),
        "bare": {"prefab": "bat.prefab.json", **has(Enemy={"hp": 1, "speed": 1}, Collider=None)}})
    for _ in range(2):
        assert sorted(said(project, *command)) == [
            ("rule:body", MAIN, "Collider"), ("rule:body", MAIN, "speed"), ("rule:names", MAIN, "bulb"),
            ("rule:tough", "bat.prefab.json", "hp")]
    text = project.run(*command, status=1).stderr
    assert "Name your lamps: 'bulb' fails the test id~lamp_* [rule:names]" in text
    assert "the value is 11" in text and f"it is 'a' in {MAIN}" in text
    assert project.json("scenec", "get", MAIN, "a", "Enemy.hp") == 11


def test_a_cached_build_follows_the_rules(project):
    project.scene("bat.prefab.json", {"bat": has(Enemy={"hp": 11})})
    for name in (MAIN, "scenes/other.scene.json"):
        project.scene(name, {"a": {"prefab": "bat.prefab.json"}})
    warning = [("rule:a, b", "bat.prefab.json", "hp")]
    for severity, status, wanted in [("off", 0, []), ("warning", 0, warning), ("error", 1, warning)]:
        declare(project, start=MAIN, rules={"a, b": {"match": MAIN, "where": "Enemy", "require": "Enemy.hp < 5",
                                                     "severity": severity}})
        assert said(project, "ncbuild", "build", status=status) == wanted
        assert said(project, "ncbuild", "build", status=status) == wanted
    assert "title=rule%3Aa%2C b::" in project.run("scenec", "check", "--diagnostics", "github", status=1).stdout
    declare(project, start=MAIN, rules={"r": {"match": MAIN, "require": "Enemy.hp<5", "severity": "warning"}})
    assert said(project, "ncbuild", "build", status=0)
    project.run("scenec", "set", MAIN, "a", "Enemy.hp=1")
    assert not said(project, "ncbuild", "build", status=0)


def test_messages_can_lower_one_rule_for_a_folder(project):
    rules = {name: {"require": "Enemy", "severity": "warning"} for name in ("one", "two")}
    declare(project, rules=rules, messages=[{"match": "scenes/*", "code": "rule:one", "severity": "off"}])
    project.scene(MAIN, {"a": {}})
    assert said(project, status=0) == [("rule:two", MAIN, "a")]
    declare(project, rules=rules, messages=[{"code": "rule:three", "severity": "off"}])
    assert ("out-of-range", "project.json", "rule") in said(project)


@pytest.mark.parametrize("rule, code, hint", [
    ({"require": ["Enmy"]}, "unknown-component", "'Enemy'"), ({"require": ["!Enemy.hq"]}, "unknown-field", "'hp'"),
    ({"where": ["Enemy.kind=slim"], "require": ["Light"]}, "wrong-type", "'slime'"),
    ({"require": ["Transform.position.w>1"]}, "unknown-field", ""), ({"require": ["Enemy.hp>many"]}, "wrong-type", ""),
    ({"require": ["Enemy.hp~1*"]}, "wrong-type", ""), ({"require": ["flags=statik"]}, "wrong-type", ""),
    ({"require": [">3"]}, "syntax", ""), ({"require": [3]}, "wrong-type", ""), ({"where": ["Enemy"]}, "requires", ""),
    ({"requires": ["Enemy"]}, "unknown-key", "'require'"),
    ({"require": ["Enemy"], "severity": "eror"}, "out-of-range", "'error'")])
def test_a_wrong_rule_is_an_error(project, rule, code, hint):
    declare(project, rules={"r": rule})
    project.scene(MAIN, {"a": {}})
    for command in ("scenec", "check"), ("ncbuild", "build"), ("ncbuild", "build"):
        (found,) = project.diagnostics(*command)
        assert (found["code"], found["file"]) == (code, "project.json") and hint in "".join(found["hints"])


def test_neither_an_edit_nor_a_merge_breaks_a_rule(project):
    declare(project, rules={"r": {"match": "scenes/**", "where": "Enemy.hp>5", "require": "Enemy.speed<2"}})
    for name, enemy in {"base": {}, MAIN: {"hp": 9}, "theirs": {"speed": 3}}.items():
        project.scene(name, {"a": has(Enemy=enemy)})
    assert "rule" in project.run("prefabdiff", "merge", "base", MAIN, "theirs", "-o", "-", status=1).stderr
    assert "[rule:r]" in project.run("scenec", "set", MAIN, "a", "Enemy.speed=3", status=1).stderr


def test_another_error_hides_no_breach_from_an_edit(project):
    declare(project, rules={"r": {"where": "Enemy", "require": "Enemy.hp<5"}})
    project.scene(MAIN, {"old": has(Enemy={"hp": 9}), "a": has(Enemy={}), "b": {"parent": "gone"}})
    assert "[rule:r]" in project.run("scenec", "set", MAIN, "a", "Enemy.hp=9", status=1).stderr
    project.run("scenec", "add", MAIN, "gone")


def test_rules_and_converters_follow_a_move(project):
    def keys(art, levels, tools):
        return {"converters": [{"match": "*.tmx", "to": "json", "run": ["tools", f"{tools}/c.py", "{out}"],
                                "inputs": [f"{tools}/c.py"]}],
                "rules": {"r": {"match": f"{levels}/**", "where": f"Script.path~{art}/*",
                                "require": [f'Script.path != "{art}/b.lua"', f"Script.path={art}/a.lua", "name!=art"]}}}

    project.write("project.json", keys("art", "levels", "tools"))
    for name in "art/a.lua", "tools/c.py":
        project.write(name, "return {}")
    project.scene("levels/a.scene.json", {"a": has(Script={"path": "art/a.lua"})})
    for old, new in ("art", "code"), ("levels", "maps"), ("tools", "bin"):
        project.run("scenec", "mv", old, new)
    assert json.loads(project.read("project.json")) == keys("code", "maps", "bin")


def test_rules_and_find_agree_with_the_values(project):
    random = Random(1)
    enemies = {f"e{i}": random.choice([None, 1, 1]) and {"hp": random.randrange(4), "speed": random.randrange(4) / 10,
                                                         "kind": random.choice(["bat", "slime"])} for i in range(40)}
    project.scene(MAIN, {name: {"layer": i % 3, "flags": [[], ["static"], ["static", "persistent"]][i % 3],
                                **(has(Enemy={**enemy, "loot": {"a~2": 1} if i < 9 else {}}) if enemy else {})}
                         for i, (name, enemy) in enumerate(enemies.items())})
    signs = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, " > ": operator.gt,
             ">=": operator.ge, "==": operator.eq}
    wanted = {f"Enemy.{field}{sign}{bound}": {name for name, enemy in enemies.items()
                                              if enemy and compare(enemy[field], bound)}
              for sign, compare in signs.items() for field, bound in [("hp", 2), ("speed", 0.1)]}
    thirds = [{f"e{i}" for i in range(start, 40, 3)} for start in range(3)]
    wanted.update({
        "!Enemy": {name for name in enemies if not enemies[name]}, "id~e?": {f"e{i}" for i in range(10)},
        "Enemy.kind~s*": {name for name in enemies if enemies[name] and enemies[name]["kind"] == "slime"},
        "Enemy.loot.a~2=1": {f"e{i}" for i in range(9) if enemies[f"e{i}"]}, "layer>1": thirds[2], "name=e7": {"e7"},
        "flags!=static": thirds[0], 'flags=["static"]': thirds[1], "parent=null": set(enemies),
        "!parent": set(enemies), "!flags": thirds[0]})
    declare(project, rules={test: {"where": [test], "require": ["Light"]} for test in wanted})
    breaches = project.diagnostics("scenec", "check")
    for test, names in wanted.items():
        matches = project.json("scenec", "find", "--json", "--where", test)["matches"]
        assert names and names == {item["id"] for item in matches}
        assert names == {item["message"].split("'")[1] for item in breaches if item["code"] == f"rule:{test}"}


def test_unused_files_fail_a_strict_search(project):
    declare(project)
    project.scene(MAIN, {"a": {}})
    project.run("scenec", "find", "--unused", "--strict")
    project.scene("spare.prefab.json", {"a": {}})
    project.run("scenec", "find", "--unused")
    assert project.run("scenec", "find", "--unused", "--strict", status=1).stdout == "spare.prefab.json\n"


# ---- Migrations ----

@pytest.mark.parametrize("old", ["Foe", "Animator"])
def test_a_renamed_component_is_read_edited_and_mended(project, old):
    declare(project, {"Enemy": {**ENEMY, "renamed_from": old}})
    project.scene("bat.prefab.json", {"bat": has(**{old: {"hp": 3}})})
    project.scene(MAIN, {name: {"prefab": "bat.prefab.json", **has(**{old: {"speed": 2}})} for name in "abc"})
    assert {code for code, _, _ in said(project, status=0)} == {"renamed"}
    before = project.read(MAIN)
    for edit in "set a Enemy.hp=4", "unpack b", "revert c Enemy":
        project.run("scenec", edit.split()[0], MAIN, *edit.split()[1:])
    flat = project.json("scenec", "flatten", MAIN)["entities"]
    assert [(flat[name]["components"]["Enemy"]["hp"], flat[name]["components"]["Enemy"]["speed"])
            for name in "abc"] == [(4, 2), (3, 2), (3, 0)]
    project.write("before.json", before)
    project.write("renamed.json", before.replace(f'"{old}"', '"Enemy"'))
    project.write("edited.json", before.replace("2", "5", 1))
    merged = project.json("prefabdiff", "merge", "before.json", "renamed.json", "edited.json", "-o", "-")
    assert merged["entities"]["a"]["components"] == {"Enemy": {"speed": 5}}
    project.run("scenec", "fmt", "--renamed")
    assert not said(project, status=0) and project.json("scenec", "flatten", MAIN)["entities"] == flat


def test_an_old_name_is_no_second_component(project):
    declare(project, {"Enemy": {**ENEMY, "renamed_from": ["Foe"]}})
    project.scene(MAIN, {"a": has(Enemy={}, Foe={})})
    assert said(project) == [("duplicate-key", MAIN, "Foe")]
    for taken in "Light", "Other":
        declare(project, {"Enemy": {"renamed_from": taken}, "Other": {}})
        assert said(project) == [("duplicate-key", "project.json", taken)]


def test_a_save_follows_a_renamed_component(project):
    project.write("keep.lua", """return {update = function(self)
        if nc.frame() == 0 and not nc.load("slot") then self.entity:get("Foe").hp = 7; nc.save("slot") end
    end}""")
    for name, declared in ("Foe", ENEMY), ("Enemy", {**ENEMY, "renamed_from": "Foe"}):
        declare(project, {name: declared})
        project.scene(MAIN, {"a": has(**{name: {"hp": 1}}, Script={"path": "keep.lua"})})
        project.run("ncbuild", "build")
        dump = project.json("ncplay", "build/game.ncpak", "--no-render", "--frames", 3, "--dump", "-",
                            "--set", "game.save_folder=saves")
        assert dump["entities"]["a"]["components"].keys() == {name, "Script", "Transform"}
        assert dump["entities"]["a"]["components"][name]["hp"] == 7


def test_prune_drops_what_is_no_longer_declared_only_when_asked(project):
    declare(project)
    project.scene("bat.prefab.json", {"bat": has(Enemy={"hp": 3, "mana": 1}),
                                      "wing": {"parent": "bat", **has(Gone={})}})
    project.scene(MAIN, {"a": {"prefab": "bat.prefab.json", "overrides": {"wing": has(Gone={"x": 1})},
                               **has(Enemy={"mana": 2, "speed": 1})}})
    project.run("scenec", "prune")
    assert len(said(project)) == 4
    assert project.run("scenec", "prune", "--fields").stderr.count("which is not declared") == 4
    assert not said(project, status=0)
    assert json.loads(project.read(MAIN))["entities"]["a"] == {"prefab": "bat.prefab.json", **has(Enemy={"speed": 1})}


@pytest.mark.parametrize("test, cause", [("Transform.rotation.y<=10", "quaternion"), ("id!~a*", "only negations"),
                                         ("!Enemy.hp=0", "only negations")])
def test_a_test_that_would_mislead_is_refused(project, test, cause):
    declare(project, rules={"a": {"require": test}})
    project.scene(MAIN, {"a": {}})
    assert cause in project.run("scenec", "check", status=1).stderr


def test_find_still_takes_a_part_of_a_rotation(project):
    project.scene(MAIN, {"a": {}})
    done = project.run("scenec", "find", MAIN, "--where", "Transform.rotation.w=1")
    assert done.stdout.endswith(" a\n") and "quaternion" in done.stderr


def test_breaches_in_a_large_scene_come_whole_and_in_order(project):
    declare(project, rules={"tough": {"where": "Enemy", "require": "Enemy.hp<=10"}})
    tough = [0, 4095, 4096, 12999]
    project.scene(MAIN, {f"e{i:05}": has(Enemy={"hp": 11 if i in tough else 1}) for i in range(13000)})
    assert [each["message"][:8] for each in project.diagnostics("scenec", "check")] == [f"'e{i:05}'" for i in tough]
