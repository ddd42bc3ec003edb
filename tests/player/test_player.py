"""ncplay's own business: settings, input files, outputs and failures."""
import json
import signal

import pytest

from game import PACK, scripted
from harness import wait_until

REPORTER = """
return {
  update = function()
    local input = nc.input
    for _, name in ipairs({"space", "mouse_left", "pad_a"}) do
      if input.pressed(name) then print(nc.frame(), "pressed", name, input.down(name)) end
      if input.released(name) then print(nc.frame(), "released", name) end
    end
    if input.mouse_delta() ~= nc.vec2() then print(nc.frame(), input.mouse(), input.mouse_delta()) end
    if input.scroll().y ~= 0 then print(nc.frame(), input.scroll(), input.axis("left_x")) end
  end}"""
EVENTS = """\
1 key down space
2 mouse move 10 20
3 mouse move 15.5 20
3 mouse down left
3 mouse up left
4 pad down a
4 pad axis left_x -0.5
4 mouse scroll 0 1
5 key up space
"""
REPORT = ["1 pressed space true", "3 pressed mouse_left false", "3 released mouse_left",
          "3 vec2(15.5, 20) vec2(5.5, 0)",
          "4 pressed pad_a true", "4 vec2(0, 1) -0.5", "5 released space"]


def lines(done):
    return done.stdout.replace("\t", " ").splitlines()


def test_input_is_replayed_and_recorded_exactly(game):
    game.build({"a": scripted("a.lua")}, a=REPORTER)
    typed = "# a comment\n\n" + "\n".join(reversed(EVENTS.upper().splitlines()[:2])) + "\n" + EVENTS.split("\n", 2)[2]
    game.project.write("typed.txt", typed.replace(" ", "\u00a0\t").replace("\n", "  # why\r\n").encode("utf-16"))
    assert lines(game.play("--input", "typed.txt", "--record", "recorded.txt", frames=9)) == REPORT
    assert game.project.read("recorded.txt") == EVENTS


def test_every_bad_input_line_is_named(game):
    game.build({})
    game.project.write("in.txt",
                       "1 key down spcae\nsoon key up a\n2 mouse move 1\n3 keys up a\n4 key up a b\n5 key up a\n")
    found = game.project.diagnostics("ncplay", PACK, "--no-render", "--frames", 1, "--input", "in.txt")
    assert [(each["line"], each["column"]) for each in found] == [(1, 12), (2, 1), (3, 15), (4, 3), (5, 12)]
    assert found[0]["hints"] == ["did you mean 'space'?"]


def test_settings_come_from_the_file_and_then_the_command_line(game):
    game.build({"a": scripted("a.lua")}, a="""
        return {start = function() print(nc.draw.size()) nc.save("slot", {}) end,
                fixed_update = function(_, dt) print(dt) end}""")
    game.project.write("build/config.ini",
                       "\ufeff# mine\r\n[Window]\r\n  width\u00a0= 320 ; narrow\r\n  Height: 200 # low\r\n"
                       "[time]\r\nfixed_step = 1/20\r\n[game]\r\nsave_folder = \"my saves\\one\"\r\n")
    assert lines(game.play(frames=6)) == ["320.0 200.0", "0.05", "0.05"]
    assert (game.project.root / "build/my saves/one/slot.ncsave").exists()
    assert lines(game.play("--set", "window.width=64", "--set", "time.fixed_step=1")) == ["64.0 200.0"]


def test_every_bad_setting_is_named_with_its_line(game):
    game.build({})
    game.project.write("my.ini",
                       "[graphics]\nmsa = 4\nmsaa = 3\nvsync = maybe\nwidth = 5\njust words\n[audio\nmsaa = 2\n")
    found = game.project.diagnostics("ncplay", PACK, "--no-render", "--frames", 0, "--config", "my.ini")
    assert [(each["line"], each["code"]) for each in found] == [
        (2, "unknown-key"), (3, "wrong-type"), (4, "wrong-type"), (5, "unknown-key"), (6, "syntax"), (7, "syntax"),
        (8, "duplicate-key")]
    assert found[0]["hints"] == ["did you mean 'graphics.msaa'?"]
    assert found[3]["hints"] == ["did you mean 'window.width'?"]


@pytest.mark.parametrize("options, status, message", [
    (["--set", "graphics.mssa=1"], 2, "did you mean 'graphics.msaa'"),
    (["--size", "640"], 2, "WxH"),
    (["--screenshot", "x.png"], 2, "--headless"),
    (["--config", "gone.ini"], 2, "gone.ini"),
    (["gone.ncpak"], 2, "gone.ncpak"),
    (["project.json"], 1, "project.json"),
    (["--scene", "other"], 1, "--scene main.scene.json"),
    (["--dump", "project.json/x"], 2, "project.json"),
])
def test_mistakes_have_a_plain_message_and_status(game, options, status, message):
    game.build({})
    assert message in game.play(*options, status=status).stderr


def test_printing_to_a_full_disk_is_status_2(game):
    game.start("print(1)")
    done = game.project.run("sh", "-c", f"ncplay {PACK} --no-render --frames 1 >/dev/full", status=2)
    assert done.stderr.count("[io]") == 1


def test_no_display_and_no_driver_are_plain_errors(game):
    game.build({})
    assert "--headless" in game.project.run("ncplay", PACK, "--frames", 1, status=2).stderr
    no_driver = {"VK_ICD_FILENAMES": "/nonexistent", "VK_DRIVER_FILES": "/nonexistent"}
    assert "Vulkan" in game.project.run("ncplay", PACK, "--headless", "--frames", 1, status=2, env=no_driver).stderr
    game.project.run("ncplay", PACK, "--no-render", "--frames", 1, env=no_driver)


def test_stats_and_world_matrices(game):
    game.build({"a": {"components": {"Transform": {"position": [1, 2, 3]}}}, "b": {"parent": "a"}})
    matrices = json.loads(game.play("--scene", "main", "--stats", "stats.json", "--dump-world", "-", frames=4).stdout)
    assert matrices["b"] == [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1]
    stats = json.loads(game.project.read("stats.json"))
    assert (stats["entities"], stats["frames"], stats["draw_calls"], stats["triangles"]) == (2, 4, 0, 0)
    assert 0 < stats["load_ms"] <= stats["first_frame_ms"] and stats["frame_ms"]["p50"] <= stats["frame_ms"]["p99"]


def test_an_interrupt_still_writes_the_dump(game):
    game.build({"a": scripted("a.lua")}, a="return {start = function() print('running') end}")
    player = game.project.start("ncplay", PACK, "--no-render", "--dump", "dump.json", log="log")
    wait_until(lambda: "running" in game.project.read("log"))
    player.send_signal(signal.SIGINT)
    assert player.wait(60) == 0 and game.dumped("a", "Script")["path"] == "a.lua"


def test_a_real_window_takes_keys_and_the_mouse_and_its_recording_replays(game, display):
    game.build({"a": scripted("a.lua")}, a="""
        return {
          properties = {clicked = nc.vec2(), frames_held = 0},
          update = function(self)
            if nc.frame() == 0 then print("ready") end
            if nc.input.pressed("mouse_left") then self.clicked = nc.input.mouse() end
            if nc.input.down("space") then self.frames_held = self.frames_held + 1 print("held") end
            if nc.input.pressed("escape") then nc.quit() end
          end}""")
    project, env = game.project, {"DISPLAY": display}
    player = project.start("ncplay", PACK, "--size", "200x150", "--set", "window.title=probe", "--record", "in.txt",
                           "--dump", "dump.json", log="log", env=env)
    wait_until(lambda: "ready" in project.read("log") or player.poll() is not None)
    window = project.run("xdotool", "search", "--sync", "--name", "probe", env=env).stdout.split()[0]
    project.run("xdotool", "windowfocus", "--sync", window, "mousemove", "--window", window, 30, 40, "click", 1,
                "keydown", "space", env=env)
    wait_until(lambda: "held" in project.read("log"))
    project.run("xdotool", "keyup", "space", "key", "Escape", env=env)
    assert player.wait(60) == 0, project.read("log")
    live = game.dumped("a", "Script")["properties"]
    assert live["clicked"] == [30, 40] and live["frames_held"] >= 1
    assert game.dump("--input", "in.txt", frames=100000)["a"]["components"]["Script"]["properties"] == live
