"""What all four programs have in common."""
import json
import re

import pytest

from editing import snapshot
from harness import BIN

PROGRAMS = ["ncbuild", "scenec", "prefabdiff", "ncplay"]


def commands(project, program):
    listing = project.run(program, "--help").stdout.partition("commands:\n")[2].partition("\n\n")[0]
    return re.findall(r"^  (\w+)", listing, re.M)


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_command_has_help_a_manual_entry_and_completion(project, program):
    assert re.fullmatch(rf"{program} \d+\.\d+\.\d+\n", project.run(program, "--version").stdout)
    manual = project.run(program, "--print-manual").stdout.replace("\\-", "-")
    project.write("completion", project.run(program, "--print-completion").stdout)
    for words in [[command] for command in commands(project, program)] or [[]]:
        text = project.run(program, *words, "--help").stdout
        options, _, example = text.partition("\noptions:\n")[2].partition("example:")
        assert " ".join([program, *words]) in example
        names = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", options, re.M))
        offered = project.run("bash", "-c", f'. ./completion; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _{program}; '
                              'echo "${COMPREPLY[@]}"', "bash", program, *words, "--").stdout.split()
        assert set(offered) == names and all(name in manual for name in names)


@pytest.mark.parametrize("command, message", [
    (["scenec"], "--help"),
    (["scenec", "chek"], "did you mean 'check'?"),
    (["scenec", "check", "--strcit"], "did you mean '--strict'?"),
    (["scenec", "check", "--diagnostics", "xml"], "text|json|sarif|github"),
    (["scenec", "flatten"], "usage: scenec flatten"),
    (["ncbuild", "cook", "a.obj"], "is needed"),
    (["ncbuild", "build", "-j", "many"], "whole number"),
])
def test_wrong_usage_is_status_2(project, command, message):
    done = project.run(*command, status=2)
    assert message in done.stderr and done.stdout == ""


@pytest.mark.parametrize("command, code", [(["check"], "unknown-key"), (["fmt", "--check"], "layout")])
def test_json_gives_the_messages_where_they_are_the_result(project, command, code):
    project.write("s.scene.json", '{"entitys":{}}')
    assert [found["code"] for found in project.json("scenec", *command, "--json", status=1)["diagnostics"]] == [code]


@pytest.mark.parametrize("command", [["flatten", "s.scene.json"], ["decompile", "s.ncpak"], ["schema"]])
def test_json_is_accepted_where_the_output_is_json_already(project, command):
    project.scene("s.scene.json", {"a": {}})
    project.run("scenec", "compile", "s.scene.json", "-o", "s.ncpak")
    assert project.json("scenec", *command, "--json") == project.json("scenec", *command)


def test_output_that_cannot_be_written_is_status_2(project):
    assert "cannot write" in project.run("sh", "-c", f"'{BIN}/scenec' schema >/dev/full", status=2).stderr


def test_the_caret_lies_under_the_fault_after_tabs_and_wide_letters(project):
    project.write("s.scene.json", '{"entities": {\n\t"日本": {"parnet": "x"}}}')
    lines = project.run("scenec", "check", "s.scene.json", status=1).stderr.splitlines()
    assert lines[0].startswith("s.scene.json:2:9: error: ") and "\x1b" not in lines[0]
    assert lines[1:3] == ['    2 | \t"日本": {"parnet": "x"}}}', "      | \t" + " " * 9 + "^~~~~~~~"]


def test_users_text_stays_text_in_annotations_and_sarif(project):
    name = "a, b::c%.scene.json"
    project.write(name, {"entities": {"a": {"x\n::error::y%0A": 1}}})
    line, = project.run("scenec", "check", name, "--diagnostics", "github", status=1).stdout.splitlines()
    assert line.startswith("::error file=a%2C b%3A%3Ac%25.scene.json,line=4,col=7,title=unknown-key::")
    assert "y%250A" in line
    sarif = json.loads(project.run("scenec", "check", name, "--diagnostics", "sarif", status=1).stdout)
    assert sarif["version"] == "2.1.0"
    result, = sarif["runs"][0]["results"]
    assert result["ruleId"] == sarif["runs"][0]["tool"]["driver"]["rules"][0]["id"] == "unknown-key"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a,%20b%3A%3Ac%25.scene.json"}, "region": {"startLine": 4, "startColumn": 7}}


@pytest.mark.parametrize("command", [
    "scenec schema -o main.scene.json", "scenec header -o project.json", "ncbuild report a.ncpak --html a.ncpak",
    "prefabdiff impact --base HEAD --html main.scene.json", "ncplay a.ncpak --no-render --frames 1 --dump a.ncpak"])
def test_no_output_replaces_a_source_or_a_pack(project, command):
    project.write("project.json", {})
    project.scene("main.scene.json", {"a": {}})
    project.run("ncbuild", "build", "-o", "a.ncpak")
    before = snapshot(project)
    assert "is named like a" in project.run(*command.split(), status=2).stderr
    assert snapshot(project) == before
