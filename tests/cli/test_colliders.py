"""Convex hulls and concave colliders."""
import itertools

import numpy as np
import pytest

from geometry import Gltf, build, cook, obj_text, refusal, torus, unit

BOX = np.array(list(itertools.product([0, 1], repeat=3)), float)


def cloud(points):
    """An OBJ whose faces use every point."""
    return obj_text(points, (np.arange(len(points))[:, None] + [0, 1, 2]) % len(points))


def turned(points, random):
    return points @ np.linalg.qr(random.normal(size=(3, 3)))[0]


def check_hull(hull, points, limit=64):
    size = np.linalg.norm(np.ptp(points, axis=0))
    assert hull.is_closed() and hull.info["vertices"] <= limit
    assert hull.overshoot(points) < 1e-4 * size and hull.overshoot(hull.points) < 1e-4 * size
    volume = (hull.areas * (hull.positions[:, 0] - points[0])).sum() / 3
    assert volume > 0 and volume == pytest.approx(hull.info["volume"], 0.01)


def test_a_box_has_six_faces_and_its_mass(project):
    random = np.random.default_rng(1)
    on_faces = np.clip(random.uniform(-0.5, 1.5, (300, 3)), 0, 1)
    points = np.concatenate([on_faces, BOX]) * [2, 3, 4] + [10, 0, 0]
    hull = cook(project, "box.obj", cloud(points), "hull")
    check_hull(hull, points)
    assert [hull.info[key] for key in ("vertices", "faces", "edges", "triangles", "volume")] == [8, 6, 12, 12, 24]
    assert hull.info["center"] == [11, 1.5, 2]
    assert hull.info["inertia"] == pytest.approx(np.diag([50, 40, 26]).ravel(), abs=1e-4)

    askew = cook(project, "askew.obj", cloud(turned(points, random)), "hull")
    assert (askew.info["vertices"], askew.info["faces"]) == (8, 6)
    assert np.linalg.eigvalsh(np.reshape(askew.info["inertia"], (3, 3))) == pytest.approx([26, 40, 50], 1e-4)


@pytest.mark.parametrize("limit, excess", [(8, 1.92), (32, 1.4), (64, 1.2), (255, 1.05)])
def test_under_a_limit_the_hull_still_contains_the_model(project, limit, excess):
    points = unit(np.random.default_rng(2).normal(size=(3000, 3)))
    project.write("ball.obj", cloud(points))
    hull = build(project, "ball.obj", "hull", hull_vertices=limit)
    check_hull(hull, points, limit)
    assert hull.info["volume"] < excess * 4 / 3 * np.pi


def test_a_limited_cylinder_keeps_its_flat_ends(project):
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    points = np.array([[np.cos(angle), height, np.sin(angle)] for angle in angles for height in (0, 3)])
    hull = cook(project, "barrel.obj", cloud(points), "hull")
    check_hull(hull, points)
    assert set(hull.points[:, 1].round(4)) == {0, 3} and hull.info["volume"] < 1.01 * 3 * np.pi


@pytest.mark.parametrize("seed", range(24))
def test_random_clouds(project, seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(random.choice([4, 30, 600]), 3))
    points = [points, unit(points), points.round()][seed % 3] if len(points) > 4 else points
    points = turned(points * [[1, 1, 1], [1, 1, 0], [1, 1, 1e-5], [1, 1e-3, 1e-3]][seed % 4], random)
    points = ((points + random.normal(size=3)) * 10 ** random.uniform(-2, 2)).astype("float32").astype(float)
    check_hull(cook(project, "cloud.obj", cloud(points), "hull"), points)


@pytest.mark.parametrize("noise", [1e-7, 1e-6, 3e-6, 1e-5, 1e-4, 1e-3])
def test_nearly_coplanar_points_leave_no_dents(project, noise):
    random = np.random.default_rng(3)
    points = turned(np.clip(random.normal(size=(1500, 3)), -1, 1) + random.normal(size=(1500, 3)) * noise, random)
    hull = cook(project, "crate.obj", cloud(points), "hull")
    check_hull(hull, points)
    assert hull.info["volume"] < 8.2


@pytest.mark.parametrize("height", [0, 0.0001])
def test_flat_input_is_thickened_to_a_centimetre(project, height):
    points = BOX * [2, height, 2]
    hull = cook(project, "slab.obj", cloud(points), "hull")
    check_hull(hull, points)
    assert hull.box == pytest.approx([0, height / 2 - 0.005, 0, 2, height / 2 + 0.005, 2], abs=1e-6)


@pytest.mark.parametrize("points, kind, words", [
    ([[1, 2, 3]] * 3, "hull", "point"), ([[0, 0, 0], [0.1, 0.2, 0.3], [0.7, 1.4, 2.1]], "hull", "line"),
    ([[0, 0, 0], [1, 2, 3], [2, 4, 6]], "concave", "area")])
def test_a_line_or_a_point_is_a_named_error(project, points, kind, words):
    error = refusal(project, "thin.obj", cloud(points), kind)
    assert error["code"] == "degenerate" and words in error["message"]


@pytest.mark.parametrize("profile", ["dev", "release"])
def test_a_concave_mesh_is_welded_and_cleaned(project, profile):
    positions, _, _, faces = torus(17, 9)
    soup = np.concatenate([positions[faces], positions[faces[:5, [1, 2, 0]]], positions[faces[:5, [0, 1, 1]]],
                           [[[0, 0, 0], [0.5, 0, 0], [1, 0, 0]]]]).reshape(-1, 3)
    mesh = cook(project, "ring.obj", obj_text(soup, np.arange(len(soup)).reshape(-1, 3)), "concave", profile)
    assert (mesh.info["triangles"], mesh.info["vertices"]) == (256, 128) and mesh.is_closed()


def test_a_collider_takes_the_whole_model_or_one_node(project):
    gltf = Gltf()
    mesh = gltf.mesh()
    project.write("m.glb", gltf.show(mesh, name="left", scale=[-1, 1, 1]).show(mesh, translation=[0, 0, 5]).binary())
    whole = build(project, "m.glb", "concave")
    assert whole.box.tolist() == [-1, 0, 0, 1, 1, 5] and whole.areas[:, 2].tolist() == [0.5, 0.5]
    assert build(project, "m.glb#left", "concave").box.tolist() == [0, 0, 0, 1, 1, 0]
