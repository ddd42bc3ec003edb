"""Each part of a glTF material, and material files and tints over them."""
import math

import numpy as np
import pytest

from stage import (BLACK, BLUE, FACING_CAMERA, GREEN, RED, WHITE, Stage, even_sky, flat_camera, matte, png, quad, shape,
                   sun, unit)

QUARTERS = np.kron([[RED, GREEN], [BLUE, WHITE]], np.full((8, 8, 1), 255))
CLAMP, MIRROR = 33071, 33648


def unlit(**surface):
    return {"pbrMetallicRoughness": surface, "extensions": {"KHR_materials_unlit": {}}}


def row(project, models):
    """The models side by side, each 2 m across, from x = -3 in steps of 2, and then in a second row."""
    for i, model in enumerate(models):
        project.write(f"m{i}.gltf", model)
    return {f"e{i}": shape(f"m{i}.gltf", [i % 4 * 2 - 3, i // 4 * -2, 0], scale=2) for i in range(len(models))}


@pytest.mark.parametrize("profile", ["dev", "release"])
def test_textures_follow_their_uv_sets_transforms_and_samplers(project, profile):
    def textured(sampler=None, **use):
        return quad(unlit(baseColorTexture={"index": 0, **use}), [QUARTERS], sampler,
                    TEXCOORD_1=[[1, 0], [0, 0], [0, 1], [1, 1]])

    def moved(**transform):
        return {"extensions": {"KHR_texture_transform": transform}}

    cases = [(textured(), [RED, GREEN, BLUE, WHITE]),
             (textured(texCoord=1), [WHITE, BLUE, GREEN, RED]),
             (textured(**moved(offset=[0.5, 0])), [GREEN, RED, WHITE, BLUE]),
             (textured({"wrapS": CLAMP}, **moved(offset=[0.5, 0])), [GREEN, GREEN, WHITE, WHITE]),
             (textured({"wrapT": MIRROR}, **moved(offset=[0, 1])), [BLUE, WHITE, RED, GREEN]),
             (textured(**moved(rotation=math.pi / 2)), [BLUE, RED, WHITE, GREEN])]
    stage = Stage(project)
    stage.build({"camera": flat_camera(8), **row(project, [model for model, _ in cases])}, "--profile", profile)
    shot = stage.play()

    for i, (_, colors) in enumerate(cases):
        for (dx, dy), color in zip([(-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)], colors):
            shot.expect(i % 4 * 2 - 3 + dx, i // 4 * -2 + dy, 8, color)


def test_colours_multiply_and_a_material_file_replaces_only_what_it_names(project):
    stage = Stage(project)
    grey = np.full((4, 4, 3), 188)  # 0.503 in linear light
    project.write("painted.gltf", quad(unlit(baseColorFactor=[0.8, 1, 1, 1], baseColorTexture={"index": 0}), [grey],
                                       COLOR_0=[[1, 0.5, 1]] * 4))
    shot = stage.draw({
        "camera": flat_camera(4), "plain": shape("painted.gltf", [-1.5, 0, 0]),
        "tinted": shape("painted.gltf", color=[1, 1, 0.25]),
        "replaced": shape("painted.gltf", [1.5, 0, 0], material=stage.material("blue", color=[0.1, 1, 1]))})

    for x, factors in {-1.5: [0.8, 0.5, 1], 0: [0.8, 0.5, 0.25], 1.5: [0.1, 0.5, 1]}.items():
        shot.expect(x, 0, 4, np.array(factors) * 0.503)


def test_occlusion_emission_and_metalness_come_from_their_channels(project):
    def surface(pixel, surface=None, **material):
        return quad({"pbrMetallicRoughness": surface or {"metallicFactor": 0}, **material}, [np.full((4, 4, 3), pixel)])

    def metal_where_blue(pixel):
        return surface(pixel, {"baseColorFactor": [0, 0, 0, 1], "metallicRoughnessTexture": {"index": 0}})

    shot = Stage(project).draw({"camera": flat_camera(8), "sky": even_sky(0.5), **row(project, [
        surface([51, 255, 255], occlusionTexture={"index": 0}),
        surface([51, 0, 0], occlusionTexture={"index": 0, "strength": 0.5}),
        surface([255, 188, 0], emissiveTexture={"index": 0}, emissiveFactor=[0.2, 0.2, 0.2]),
        metal_where_blue([255, 0, 0]), metal_where_blue([0, 0, 255])])})

    shot.expect(-3, 0, 8, [0.5 * 0.2] * 3, within=2.5)
    shot.expect(-1, 0, 8, [0.5 * 0.6] * 3, within=2.5)
    shot.expect(1, 0, 8, [0.7, 0.6, 0.5])
    shot.expect(3, 0, 8, [0.5 * 0.04] * 3, within=5)
    assert shot.at(-3, -2, 8).max() < 12


def test_a_normal_map_leans_the_same_way_with_or_without_tangents_and_when_mirrored(project):
    lean = np.array([0.36, 0.48, 0.8])
    image = np.full((4, 4, 3), (lean + 1) * 127.5 + 0.5)
    project.write("lean.png", png(image))
    surface = {"pbrMetallicRoughness": {"metallicFactor": 0}, "doubleSided": True}
    project.write("mapped.gltf", quad({**surface, "normalTexture": {"index": 0}}, [image], TANGENT=[[1, 0, 0, 1]] * 4))
    project.write("bare.gltf", quad(surface))
    stage = Stage(project)
    mapped = stage.material("mapped", normal="lean.png")

    poses = {-3: ([0, 0, 0], [1, 1, 1], [1, 1, 1]), -1: ([0, 0, 0], [-1, 1, 1], [-1, 1, 1]),
             1: ([0, 0, 0], [1, -1, 1], [1, -1, 1]), 3: ([0, 180, 0], [1, 1, 1], [1, -1, 1])}
    entities = {"camera": flat_camera(8), "sky": even_sky(0), "sun": sun([-40, 20, 0], 2.5, shadows=False)}
    for x, (rotation, scale, _) in poses.items():
        entities[f"given{x}"] = shape("mapped.gltf", [x, 1, 0], rotation, scale)
        entities[f"derived{x}"] = shape("bare.gltf", [x, -1, 0], rotation, scale, material=mapped)
    shot = stage.draw(entities)

    pitch, yaw = np.radians([40, 20])
    to_light = np.array([np.cos(pitch) * np.sin(yaw), np.sin(pitch), np.cos(pitch) * np.cos(yaw)])
    for x, (_, _, signs) in poses.items():
        wanted = 2.5 * matte(unit(lean * signs), to_light, np.array([0, 0, 1]))
        shot.expect(x, 1, 8, [wanted] * 3, within=3)
        shot.expect(x, -1, 8, [wanted] * 3, within=3)


def test_alpha_is_ignored_cut_or_blended_from_far_to_near(project):
    stage = Stage(project)

    def card(x, z, mode, color, tint=WHITE):
        material = stage.material(f"m{x}{z}", unlit=True, alpha_mode=mode, alpha_cutoff=0.4, color=color)
        return shape("plane", [x, 0, z], FACING_CAMERA, material=material, color=tint)

    shot = stage.draw({
        "camera": flat_camera(8),
        "opaque": card(-3, 0, "opaque", RED + [0.1]),
        "cut": card(-2, 0, "mask", RED + [0.39]), "kept": card(-1, 0, "mask", RED + [0.41]),
        "a": card(0, 1, "blend", RED + [0.5]), "b": card(0, 3, "blend", BLUE + [0.5]),
        "c": card(0, 2, "blend", GREEN + [0.5]),
        "faded": card(1, 0, "opaque", RED + [0.1], tint=WHITE + [0.25]),
        "behind": card(2, 0, "blend", RED + [0.5]), "before": card(2, 1, "opaque", GREEN)})

    for x, color in {-3: RED, -2: BLACK, -1: RED, 0: [0.125, 0.25, 0.5], 1: [0.25, 0, 0], 2: GREEN}.items():
        shot.expect(x, 0, 8, color)
