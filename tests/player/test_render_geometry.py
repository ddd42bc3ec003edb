"""Where things land, what hides what, and how much work a frame is."""
import math

import numpy as np

from stage import (BLACK, BLUE, FACING_CAMERA, GREEN, RED, UNLIT, WHITE, Stage, camera, encode, entity, flat_camera,
                   shape)


def test_axes_land_where_the_camera_of_highest_priority_projects_them(project):
    points = {"x": ([1, 0, 0], RED), "y": ([0, 1, 0], GREEN), "z": ([0, 0, 1], BLUE)}
    shot = Stage(project).draw({
        "a": flat_camera(1, priority=1),
        "rig": entity(rotation=[0, 30, 0], scale=2),
        "b": camera([0, 0, 2], parent="rig", fov=50, priority=2),
        **{name: shape("sphere", at, scale=0.2, material=UNLIT, color=color) for name, (at, color) in points.items()},
    }, size="160x120")

    right, back = np.array([math.sqrt(3) / 2, 0, -0.5]), np.array([0.5, 0, math.sqrt(3) / 2])
    for at, color in points.values():
        pixels_per_metre = 60 / math.tan(math.radians(25)) / (4 - back @ at)
        wanted = [80 + right @ at * pixels_per_metre, 60 - at[1] * pixels_per_metre]
        assert np.abs(shot.center_of(color) - wanted).max() < 0.6


def test_nearer_hides_farther_between_the_near_and_far_planes(project):
    def card(x, z, color, scale=1, rotation=FACING_CAMERA, **fields):
        return shape("plane", [x, 0, z], rotation, scale, **{"material": UNLIT, "color": color, **fields})

    stage = Stage(project)
    grey, two_sided = [0.2, 0.4, 0.6], stage.material("both", unlit=True, double_sided=True)
    shot = stage.draw({
        "camera": flat_camera(8, near=1, far=20, background=grey),
        "a_front": card(-3, 1, RED), "b_back": card(-3, 0, GREEN, 1.5),
        "c_back": card(-1.5, 0, GREEN, 1.5), "d_front": card(-1.5, 1, RED),
        "too_near": card(0, 9.5, RED), "too_far": card(0, -11, RED), "hidden": card(0, 0, RED, visible=False),
        "turned_away": card(1.5, 0, RED, rotation=[-90, 0, 0]),
        "two_sided": card(3, 0, BLUE, rotation=[-90, 0, 0], material=two_sided),
    }, force_staging=False)

    for x, color in [(-3, RED), (-3.65, GREEN), (-1.5, RED), (0, grey), (1.5, grey), (3, BLUE)]:
        shot.expect(x, 0, 8, color, within=0.6)
    assert shot.where(BLUE).sum() == 12 * 12


def test_far_from_the_origin_the_picture_is_the_same(project):
    def scene(x):
        return {"camera": camera([x, 0, 2]), "box": shape("cube", [x, 0, 0], [20, 30, 0])}

    stage = Stage(project)
    assert (stage.draw(scene(0)).pixels == stage.draw(scene(2 ** 20)).pixels).all()


def test_msaa_shades_an_edge_by_its_coverage(project):
    stage = Stage(project)
    hard = stage.draw({"camera": flat_camera(2), "box": shape("cube", rotation=[0, 0, 7], material=UNLIT)})
    soft = stage.play(msaa=4)
    assert set(np.unique(hard.pixels)) == {0, 255}
    assert np.abs(np.unique(soft.pixels) - encode(np.arange(5) / 4)).max() <= 1


def test_draw_calls_follow_meshes_and_materials_and_a_still_frame_uploads_nothing(project):
    entities = {"camera": flat_camera(20)}
    for i in range(1600):
        x, y = i % 40 - 19.5, i // 40 - 19.5
        entities[f"e{i}"] = shape("cube" if i % 2 else "plane", [x, y, 0], FACING_CAMERA, 0.5, material=UNLIT,
                                  color=[(x + 20) / 40, (y + 20) / 40, 1])
    shot = Stage(project).draw(entities, size="80x80", frames=3)

    assert (shot.stats["draw_calls"], shot.stats["instances"], shot.stats["triangles"]) == (2, 400, 200 * (12 + 2))
    assert shot.stats["uploaded_bytes"] == 0
    for x in np.arange(-9.5, 10):
        for y in np.arange(-9.5, 10):
            shot.expect(x, y, 20, [(x + 20) / 40, (y + 20) / 40, 1])


def test_only_what_moves_is_uploaded_and_spawning_and_destroying_show(project):
    project.scene("dot.prefab.json", {"dot": shape("cube", material=UNLIT, color=BLUE)})
    project.write("mover.lua", """return {update = function(self)
        self.frame = (self.frame or 0) + 1
        self.entity:get("Transform").position = nc.vec3(self.frame - 3, 0, 0)
        if self.frame == 2 then
            nc.destroy(nc.find("doomed"))
            for i = 1, 600 do nc.spawn("dot.prefab.json", {position = nc.vec3(0, -3 - (i - 1) * 9, 0)}) end
            nc.find("turncoat"):get("Transform").scale = nc.vec3(-1, 1, 1)
            nc.find("turncoat"):get("MeshRenderer").color = {0, 1, 0, 1}
        end
    end}""")
    mover = shape("cube", material=UNLIT, color=RED)
    mover["components"]["Script"] = {"path": "mover.lua"}
    shot = Stage(project).draw({
        "camera": flat_camera(8), "mover": mover, "doomed": shape("cube", [-3, 3, 0], material=UNLIT),
        "turncoat": shape("plane", [3, 3, 0], FACING_CAMERA, material=UNLIT)}, frames=5)

    for x, y, color in [(2, 0, RED), (1, 0, BLACK), (-3, 3, BLACK), (3, 3, GREEN), (0, -3, BLUE)]:
        shot.expect(x, y, 8, color)
    assert shot.stats["uploaded_bytes"] < 2000


def ball_obj(rings):
    def index(ring, segment):
        return ring * 2 * rings + segment % (2 * rings) + 1

    turns = [(math.pi * (ring + 0.01) / (rings + 0.02), math.pi * segment / rings)
             for ring in range(rings + 1) for segment in range(2 * rings)]
    points = [f"{math.sin(a) * math.cos(b):.6f} {math.cos(a):.6f} {math.sin(a) * math.sin(b):.6f}" for a, b in turns]
    faces = [(index(r, s), index(r, s + 1), index(r + 1, s + 1), index(r + 1, s))
             for r in range(rings) for s in range(2 * rings)]
    return "".join([*(f"v {point}\nvn {point}\n" for point in points),
                    *("f " + " ".join(f"{i}//{i}" for i in face) + "\n" for face in faces)])


def test_a_coarser_level_of_detail_stays_within_a_pixel(project):
    project.write("ball.obj", ball_obj(48))
    stage = Stage(project)
    coarse = stage.draw({"camera": flat_camera(8), "ball": shape("ball.obj", scale=2, material=UNLIT)})
    fine = stage.play(lod_error=0.001)

    assert fine.stats["triangles"] == 48 * 96 * 2 > 8 * coarse.stats["triangles"]
    radius = np.hypot(*coarse.grid(8)) * 12
    assert coarse.where(WHITE)[radius < 23].all() and coarse.where(BLACK)[radius > 25].all()


def test_the_debug_view_outlines_colliders_and_bounds(project):
    shot = Stage(project).draw({
        "camera": flat_camera(8),
        "box": entity([-2, 2, 0], scale=2, Collider={"size": [1.05, 0.55, 1]}),
        "sensor": entity([2, 2, 0], Collider={"shape": "sphere", "radius": 1.05, "trigger": True}),
        "mesh": shape("sphere", [0, -2, 0], scale=2.1, material=UNLIT),
    }, show_colliders=True, show_bounds=True)

    x, y = shot.grid(8)
    for color, wanted in [(GREEN, [-3.05, -0.95, 1.45, 2.55]), ([1, 1, 0], [0.95, 3.05, 0.95, 3.05]),
                          ([1, 0, 1], [-1.05, 1.05, -3.05, -0.95])]:
        drawn = shot.where(color)
        assert np.abs(np.array([x[drawn].min(), x[drawn].max(), y[drawn].min(), y[drawn].max()]) - wanted).max() < 0.1
