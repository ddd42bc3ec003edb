"""Lights, shadows and skies, against what the formulas give."""
import math
from random import Random

import numpy as np
import pytest

from stage import (FACING_CAMERA, LOOKING_DOWN, Stage, camera, encode, entity, even_sky, flat_camera, matte, png, shape,
                   sun, unit)

Z = np.array([0, 0, 1.0])
CHALK = {"color": [1, 1, 1], "metallic": 0, "roughness": 1}


def test_mirrored_and_unevenly_scaled_spheres_are_lit_as_ellipsoids(project):
    stage = Stage(project)
    chalk = stage.material("chalk", color=[0.8, 0.8, 0.8], roughness=1)
    places = {(-2, 2): [3.6, 2, 1], (2, 2): [-3.6, 2, 1], (-2, -2): [2, -3.6, -3], (2, -2): [-2, -3.6, -3]}
    shot = stage.draw({
        "camera": flat_camera(8), "sky": even_sky(0), "sun": sun([0, 40, 0], shadows=False),
        **{f"e{x}{y}": shape("sphere", [x, y, 0], scale=scale, material=chalk) for (x, y), scale in places.items()},
    }, lod_error=0.001)

    to_light = np.array([math.sin(math.radians(40)), 0, math.cos(math.radians(40))])
    x, y = shot.grid(8)
    for (cx, cy), scale in places.items():
        radii = np.abs(scale) / 2
        u, v = (x - cx) / radii[0], (y - cy) / radii[1]
        inside = u * u + v * v < 0.7
        normal = unit(np.stack([u[inside], v[inside], np.sqrt(1 - u[inside] ** 2 - v[inside] ** 2)], -1) / radii)
        wanted = math.pi * matte(normal, to_light, Z, 0.8)
        assert np.abs(shot.pixels[inside][:, 1] - encode(wanted))[wanted > 0.1].max() < 3


@pytest.mark.parametrize("perspective", [True, False])
def test_each_of_256_point_and_spot_lights_reaches_exactly_its_pixels(project, perspective):
    random, stage = Random(7), Stage(project)
    lights = [(np.array([random.uniform(-4, 4), random.uniform(-4, 4), random.uniform(0.3, 0.6)]),
               np.array([random.random() for _ in range(3)]), random.uniform(0.7, 1.5), i % 3 == 0) for i in range(256)]
    shot = stage.draw({
        "camera": camera([0, 0, 4], fov=90) if perspective else flat_camera(8), "sky": even_sky(0),
        "wall": shape("plane", rotation=FACING_CAMERA, scale=9, material=stage.material("chalk", **CHALK)),
        **{f"light{i}": entity(at, Light={"type": "spot" if spot else "point", "color": list(color), "intensity": 0.15,
                                          "range": reach, "inner_angle": 20, "outer_angle": 50})
           for i, (at, color, reach, spot) in enumerate(lights)}})

    points = np.stack([*shot.grid(8), np.zeros((96, 96))], -1)
    to_eye = unit(4 * Z - points) if perspective else Z
    inner, outer = np.cos(np.radians([20, 50]))
    wanted = 0
    for at, color, reach, spot in lights:
        distance, to_light = np.linalg.norm(at - points, axis=-1), unit(at - points)
        lux = 0.15 * np.maximum(1 - (distance / reach) ** 4, 0) ** 2 / distance ** 2
        if spot:
            lux *= np.clip((to_light[..., 2] - outer) / (inner - outer), 0, 1) ** 2
        wanted += (lux * matte(Z, to_light, to_eye))[..., None] * color
    assert shot.stats["lights"] == 256
    assert np.abs(shot.pixels - encode(wanted)).max() < 2


def test_the_tone_map_keeps_midtones_and_fades_highlights_to_white(project):
    stage = Stage(project)
    levels = {-3: [0.3, 0.2, 0.1], -1: [0.02, 0.02, 0.02], 1: [1, 1, 1], 3: [8, 0.04, 0.04]}
    shot = stage.draw({
        "camera": flat_camera(8, tone_map="neutral", exposure=2), "sky": even_sky(0),
        **{f"e{x}": shape("cube", [x, 0, 0], material=stage.material(
            f"m{x}", emissive=[part / 16 for part in level], emissive_strength=8)) for x, level in levels.items()}})

    for x, wanted in {-3: [0.26, 0.16, 0.06], -1: [0.0025] * 3, 1: [0.869] * 3, 3: [0.992, 0.510, 0.510]}.items():
        shot.expect(x, 0, 8, wanted)


def test_a_shadow_falls_where_the_sun_projects_its_caster(project):
    stage = Stage(project)
    project.write("half.png", png([[[255] * 4] * 4 + [[255, 255, 255, 0]] * 4] * 8))
    cut_out = stage.material("cut", texture="half.png", alpha_mode="mask", filter="nearest")
    shot = stage.draw({
        "camera": flat_camera(8, [0, 1, 0], LOOKING_DOWN), "sky": even_sky(0), "sun": sun([-45, 0, 0]),
        "ground": shape("plane", scale=20),
        "above_the_camera": shape("plane", [-2, 30, 28], scale=2),
        "masked": shape("plane", [2, 2, 0], scale=2, material=cut_out),
        "casts_none": shape("plane", [0, 2, 4], scale=2, cast_shadows=False)}, frames=2)

    x, y = shot.grid(8)
    outside = np.minimum(np.maximum(abs(x + 2), abs(y - 2)) - 1, np.maximum(abs(x - 1.5) - 0.5, abs(y - 2) - 1))
    assert shot.pixels[outside < -0.08].max() == 0
    assert np.ptp(shot.pixels[outside > 0.08]) <= 2 and shot.pixels[outside > 0.08].min() > 150


def test_a_low_sun_leaves_no_acne_in_any_cascade(project):
    stage = Stage(project)
    shadowed = stage.draw({"camera": camera([0, 1.5, 0], [-15, 25, 0]), "sun": sun([-12, 70, 0], 10),
                           "ground": shape("cube", [0, -0.5, 0], [0, 10, 0], [400, 1, 400])}, size="128x96")
    plain = stage.play(size="128x96", shadows=False)
    assert shadowed.stats["draw_calls"] == 4 + plain.stats["draw_calls"]
    assert np.abs(shadowed.pixels - plain.pixels).max() <= 1


def test_no_sun_leaks_into_a_closed_room(project):
    walls = {f"wall{axis}{side}": shape("cube", np.eye(3)[axis] * side * 2, scale=list(4.1 - np.eye(3)[axis] * 4))
             for axis in range(3) for side in (-1, 1)}
    shot = Stage(project).draw({"camera": camera([1, 0, 1], [-10, 20, 0], fov=120), "sky": even_sky(0),
                                "sun": sun([-35, 30, 0], 10), **walls})
    assert shot.stats["instances"] >= 4 and shot.pixels.max() == 0


@pytest.mark.parametrize("source", [None, "grey.png"])
def test_white_of_any_material_vanishes_in_a_white_furnace(project, source):
    stage = Stage(project)
    project.write("grey.png", png(np.full((16, 32, 3), 255)))
    balls = {f"ball{metallic}{i}": shape("sphere", [2 * i - 3, 2 * metallic - 1, 0], scale=1.8, material=stage.material(
        f"m{metallic}{i}", color=[1, 1, 1], metallic=metallic, roughness=i / 3))
        for metallic in (0, 1) for i in range(4)}
    shot = stage.draw({"camera": camera(), "sky": even_sky(0.5, source=source), **balls})
    assert shot.stats["instances"] == 8
    assert np.abs(shot.pixels - encode(0.5)).max() < 2


def test_the_sky_reads_unmirrored_turns_with_its_entity_and_shows_in_mirrors(project):
    letter = np.kron([[0] * 8, [0, 1, 1, 1, 1, 1, 0, 0], [0, 1] + [0] * 6, [0, 1, 1, 1, 1, 0, 0, 0],
                      *[[0, 1] + [0] * 6] * 3, [0] * 8], np.ones((8, 8)))
    colors = {"px": [1, 0, 0], "nx": [0, 1, 1], "py": [0, 1, 0], "ny": [1, 0, 1], "pz": [0, 0, 1], "nz": [1, 1, 0]}
    for face, color in colors.items():
        project.write(f"sky/{face}.png", png(255 * np.where(letter[..., None], 0, color)))
    stage = Stage(project)
    mirror = stage.material("mirror", color=[1, 1, 1], metallic=1, roughness=0)

    # For faces to join up unmirrored, "px" lies to the right of "pz" as seen from inside, which is toward -X.
    for turn, ahead, behind in [(0, "nz", "pz"), (90, "nx", "px")]:
        shot = stage.draw({
            "camera": camera([0, 0, 0], fov=90), "sky": entity(rotation=[0, turn, 0], Skybox={"source": "sky"}),
            "mirror": shape("plane", [0.25, -0.25, -1], FACING_CAMERA, 0.12, material=mirror)}, size="64x64")
        wanted = 255 * np.where(letter[..., None], 0, colors[ahead])
        assert np.abs(shot.pixels - wanted)[4::8, 4::8].max() < 8
        shot.expect(0.25, -0.25, 2, colors[behind], within=40)


def test_ambient_light_comes_from_where_the_sky_is_bright(project):
    project.write("dome.png", png([[[255] * 3] * 64] * 16 + [[[0] * 3] * 64] * 16))
    stage = Stage(project)
    shot = stage.draw({"camera": flat_camera(2), "sky": even_sky(0.8, source="dome.png", visible=False),
                       "ball": shape("sphere", scale=2, material=stage.material("chalk", **CHALK))})
    for height in (-0.6, 0, 0.6):
        shot.expect(0, height, 2, [0.8 * (1 + height) / 2] * 3, within=5)
    shot.expect(0.95, 0.95, 2, [0, 0, 0])
