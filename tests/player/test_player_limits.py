"""Each stated limit of the player, at it and just past it, in 1 GiB of address space where nothing is drawn."""
import math
import os

import pytest

from game import PACK, scripted
from media import chunk, wav, wav_format
from stage import FACING_CAMERA, Stage, entity, even_sky, flat_camera, shape, sun

MIB = 1 << 20
GIB = 1 << 30


@pytest.mark.parametrize("option, limit", [("--config", MIB), ("--input", 256 * MIB)])
def test_settings_and_replays_past_their_size_are_not_read(game, option, limit):
    game.build({})
    path = game.project.write("big.txt", "#" * MIB)
    assert game.play(option, "big.txt", memory=GIB).stderr == ""
    os.truncate(path, limit + 1)
    found, = game.project.diagnostics("ncplay", PACK, "--no-render", option, "big.txt", status=2, memory=GIB)
    assert (found["file"], found["code"]) == ("big.txt", "limit")
    path.unlink()


def test_what_a_save_may_hold_and_be_named(game):
    done = game.start("""
        local function nested(depth) return {depth > 1 and nested(depth - 1) or nil} end
        local function try(...) print(select(2, pcall(nc.save, ...))) end
        try(("x"):rep(100), nested(128))
        print(#nc.load(("x"):rep(100)))
        try(("x"):rep(101), {})
        try("slot", nested(129))
        local doubled = {("x"):rep(1 << 20)}
        for _ = 1, 60 do doubled = {doubled, doubled} end
        try("slot", doubled)""", memory=GIB)
    saved, loaded, long_name, deep, large = done.stdout.splitlines()
    assert (saved, loaded) == ("true", "1")
    assert "up to 100 bytes" in long_name and "128 deep" in deep and "256 MiB" in large


def test_1024_sounds_play_with_no_entity(game):
    game.project.write("a.wav", wav(wav_format(), chunk(b"data", bytes(800))))
    game.project.write("project.json", {"include": ["*.wav", "*.scene.json"]})
    game.build({"a": scripted("a.lua")}, a="""return {start = function()
      local last
      for _ = 1, 1024 do last = nc.audio.play("a.wav") end
      print(nc.audio.playing(last), nc.audio.playing(nc.audio.play("a.wav")))
      nc.audio.stop(last)
      print(nc.audio.playing(nc.audio.play("a.wav")))
    end}""")
    assert game.play(memory=GIB).stdout.split() == ["true", "false", "true"]


def test_a_frame_holds_524288_shapes(game):
    game.build({"a": scripted("a.lua")}, a="""return {draw = function()
      for _ = 1, 524288 + nc.frame() do nc.draw.rect(0, 0, 1, 1) end
    end}""")
    assert game.play("--set", "scripts.time_limit=60", memory=GIB).stderr == ""
    assert game.play("--set", "scripts.time_limit=60", frames=3, memory=GIB).stderr.count("at most 524288") == 1


def test_a_part_lies_up_to_16_levels_below_its_body(game):
    chain = {str(level): {"parent": str(level - 1)} for level in range(1, 18)}
    for level in 16, 17:
        chain[str(level)]["components"] = {"Collider": {"center": [10 * (level - 15), 0, 0]}}
    body = {"components": {"Collider": {}, "RigidBody": {"lock_rotation": "xyz"}}}
    for level, is_held in (16, True), (17, False):
        floor = {"flags": ["static"], "components": {"Collider": {"center": [10 * (level - 15), -1, 0]}}}
        game.build({"0": body, **chain, "floor": floor})
        height = game.dump(frames=30, memory=GIB)["0"]["components"]["Transform"]["position"][1]
        assert (height > -0.1) == is_held


def test_the_4_brightest_suns_and_512_other_lights_shine(project):
    stage = Stage(project)
    wall = {"camera": flat_camera(8), "sky": even_sky(0), "wall": shape("plane", rotation=FACING_CAMERA, scale=9)}
    suns = {f"sun{i}": sun(intensity=math.pi / 8, color=[0, 1, 0], shadows=False) for i in range(4)}
    shot = stage.draw({**wall, "dim": sun(intensity=math.pi / 9, color=[1, 0, 0], shadows=False), **suns})
    red, green, _ = shot.at(0, 0, 8)[:3]
    assert red == 0 and green > 100

    def lamp(x, z, color):
        return entity([x, 0, z], Light={"color": color, "range": 1, "intensity": 0.2})

    near = {f"lamp{i}": lamp(0, 0.9, [0, 1, 0]) for i in range(512)}
    shot = stage.draw({**wall, "far": lamp(-2, 0.3, [1, 0, 0]), **near})
    assert shot.stats["lights"] == 512 and shot.at(-2, 0, 8)[0] == 0 and shot.at(0, 0, 8)[1] > 100
