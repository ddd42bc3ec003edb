"""Cooked skins, morph targets and clips, through `extract --clip`, against the glTF specification's formulas."""
import numpy as np
import pytest

from geometry import TRIANGLE, build, cook, grid_faces, pose, refusal
from rigs import Rig, creature, turn


def gap(points, others):
    """The furthest that a point of either set lies from the other set."""
    distances = np.linalg.norm(np.unique(points, axis=0)[:, None] - others, axis=2)
    return max(distances.min(0).max(), distances.min(1).max())


def worst_error(project, rig, clip, times, change=np.eye(3), name="m.glb"):
    """In metres, on a model scaled to 1.8 m."""
    size = np.ptp(rig.points() @ change.T, axis=0).max()
    return max(gap(pose(project, name, clip, time).points, rig.points(clip, time) @ change.T)
               for time in times) * 1.8 / size


def names(model):
    return [clip["name"] for clip in model.info["clips"]]


def slider(*clips):
    rig = Rig()
    rig.shape(rig.node("box"), TRIANGLE)
    for clip in clips:
        rig.key(clip, 0, "translation", [0, 1], [[0, 0, 0], [0, 0, 2]])
    return rig


@pytest.mark.parametrize("interpolation, profile", [("LINEAR", "dev"), ("STEP", "release"), ("CUBICSPLINE", "release")])
def test_a_skin_follows_its_keys_to_within_a_millimetre(project, interpolation, profile):
    rig = creature(interpolation=interpolation)
    model = cook(project, "m.glb", rig.binary(), profile=profile)
    assert model.messages.count("[") == 0 and model.info["meshes"] == 1, "the bind pose is stored once"
    assert gap(model.points, rig.points()) < 2e-4
    assert worst_error(project, rig, "walk", [-1, 0, 0.11, 0.2, 0.35, 0.52, 9]) < 1e-3


def test_clip_error_trades_bytes_for_accuracy(project):
    rig = creature(seed=1, frames=40)
    project.write("m.glb", rig.binary())
    sizes, errors = [], []
    for clip_error in (0.02, 0.0003):
        sizes.append(build(project, "m.glb", clip_error=clip_error).info["clips"][0]["size"])
        errors.append(worst_error(project, rig, "walk", [0.1, 0.45, 1]))
        assert errors[-1] < clip_error
    assert sizes[0] < 0.7 * sizes[1] and errors[0] > 5 * errors[1]
    assert "[approximated]" in build(project, "m.glb", clip_error=1e-6).messages


def test_tracks_and_bind_poses_follow_scale_and_up(project):
    rig = creature(seed=2, interpolation="CUBICSPLINE", frames=5)
    rig.key("walk", 2, "scale", [0, 1], [[1, 1, 1], [1, 2, 3]])
    project.write("m.glb", rig.binary())
    build(project, "m.glb", scale=3, up="z")
    assert worst_error(project, rig, "walk", [0.05, 0.8], 3 * np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])) < 1e-3


def test_steps_come_at_their_times_and_wide_turns_are_slerps(project):
    rig = slider()
    rig.key("hop", 0, "translation", [0, 0.1, 0.7], [[0, 0, 0], [5, 0, 0], [0, 9, 0]], "STEP")
    rig.key("hop", 0, "rotation", [0, 0.5, 1], turn([[0, 0, 0], [0, 3.1, 0], [0, 6.2, 0]]), dtype="int16")
    rig.key("hop", 0, "scale", [0, 0.3, 0.3, 1], [[1, 1, 1], [2, 1, 1], [0.5, 3, 1], [1, 1, 1]])
    cook(project, "m.glb", rig.binary())
    assert worst_error(project, rig, "hop", [0.0999, 0.1, 0.2999, 0.3, 0.6999, 0.7, 0.9]) < 1e-3


def test_a_door_with_keys_of_its_own_is_not_held_to_the_size_of_its_level(project):
    random = np.random.default_rng(0)
    rig = Rig()
    rig.shape(rig.node("ground"), np.array(TRIANGLE) * 256)
    for door in range(12):
        rig.shape(rig.node(f"door{door}", translation=[9 * door, 0, 0]), TRIANGLE)
        rig.key("open", door + 1, "rotation", np.sort(random.random(3 + door)), turn(random.random((3 + door, 3))))
    cook(project, "m.glb", rig.binary())
    assert max(gap(pose(project, "m.glb", "open", time).points, rig.points("open", time)) for time in (0.3, 0.6)) < 2e-3


@pytest.mark.parametrize("profile", ["dev", "release"])
def test_morphs_and_two_skins_on_a_skeleton_that_is_not_in_its_bind_pose(project, profile):
    rig = Rig()
    upper = rig.node("upper")
    lower = rig.node("lower", upper, translation=[0, 1, 0])
    sheet = np.stack([*np.meshgrid(np.linspace(0, 1, 12), np.linspace(0, 2, 12)), np.zeros((12, 12))], 2).reshape(-1, 3)
    bump = np.exp(-20 * ((sheet - [0.5, 1, 0])**2).sum(1, keepdims=True)) * [0, 0, 0.5]
    rig.shape(rig.node("sleeve", weights=[0.25, 0]), sheet, grid_faces(12, 12), [upper, lower],
              np.stack([1 - sheet[:, 1] / 2, sheet[:, 1] / 2], 1), {"bump": bump, "wide": sheet * [1, 0, 0]})
    rig.shape(rig.node("glove"), np.array(TRIANGLE) + [0, 2, 0], None, [lower], np.ones((3, 1)))
    rig.json["nodes"][lower]["rotation"] = turn([0.5, 0, 0]).tolist()
    rig.key("flex", lower, "rotation", [0, 1], turn([[0, 0, 0], [1.5, 0, 0]]))
    rig.key("flex", 2, "weights", [0, 0.5, 1], [[0, 0], [1, 0.2], [0, 1]], dtype="uint16")
    rig.key("still", upper, "translation", [0], [[0, 0, 1]])
    model = cook(project, "m.glb", rig.binary(), profile=profile)
    assert gap(model.points, rig.points()) < 2e-4 and len(model.info["levels"]) > 1
    assert model.info["levels"][1]["error"] > 0.02, "a flat sheet that bends is not simplified for nothing"
    assert worst_error(project, rig, "flex", [0, 0.4, 0.8]) < 1e-3
    assert worst_error(project, rig, "still", [0]) < 1e-3


def test_a_sparse_target_moves_positions_and_normals_under_up(project):
    rig = Rig()
    sparse = {"count": 1, "indices": {"bufferView": rig.view(b"\2"), "componentType": 5121},
              "values": {"bufferView": rig.view(np.float32([0, 0, 1]).tobytes())}}
    target = {"POSITION": rig.add("accessors", {"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse}),
              "NORMAL": rig.accessor([[0, -2, 0]] * 3)}
    rig.node("flap", mesh=rig.mesh(attributes={"NORMAL": rig.accessor([[0, 0, 1]] * 3)}, targets=[target]))
    rig.key("lift", 0, "weights", [0, 1], [[0], [1]])
    project.write("m.glb", rig.binary())
    build(project, "m.glb", up="z", scale=2)
    lifted = pose(project, "m.glb", "lift", 0.5)
    assert gap(lifted.points, np.array([[0, 0, 0], [2, 0, 0], [0, 1, -2]])) < 1e-3
    assert lifted.normals[0] == pytest.approx(np.array([[0, 0.5**0.5, 0.5**0.5]] * 3), abs=0.01)


def test_the_strongest_four_influences_are_kept_and_none_follows_the_node(project):
    rig = Rig()
    joints = [rig.node(f"joint{index}") for index in range(5)]
    rig.shape(rig.node("body", translation=[0, 0, 7]), TRIANGLE, None, joints,
              np.array([[0.1, 0.2, 0.2, 0.2, 0.3], [0, 0, 0, 0, 0], [1, 0, 0, 0, 0]]))
    rig.key("go", 0, "translation", [0], [[0, 0, 1]])
    rig.key("go", 4, "translation", [0], [[0, 0, -3]])
    messages = cook(project, "m.glb", rig.binary()).messages
    assert "the strongest four are kept" in messages and "node 'body' sum to zero" in messages
    assert gap(pose(project, "m.glb", "go", 0).points, np.array([[0, 0, -1], [1, 0, 7], [0, 1, 1]])) < 2e-3


def test_clips_are_named_chosen_and_shown(project):
    rig = slider("run", "a", "b", "run fast")
    for animation in rig.json["animations"][1:3]:
        del animation["name"]
    project.write("m.glb", rig.binary())
    assert names(build(project, "m.glb", clips=[])) == []
    assert names(build(project, "m.glb")) == ["run", "clip", "clip~2", "run fast"]
    model = build(project, "m.glb", clips=["run*", "clip~2", "clipp"])
    assert names(model) == ["run", "clip~2", "run fast"] and "did you mean 'clip'" in model.messages
    assert model.info["clips"][0]["duration"] == 1
    assert all("3 clips" in project.run("ncbuild", command, "out.ncpak").stdout for command in ("list", "report"))
    assert "has the clip run fast: 1.00 s" in project.run("ncbuild", "why", "out.ncpak", "m.glb").stdout
    assert project.json("ncbuild", "why", "out.ncpak", "m.glb", "--json")["entries"][0]["clips"] == model.info["clips"]

    def refused(*options, status):
        return project.run("ncbuild", "extract", "out.ncpak", "m.glb", "-o", "-", *options, status=status).stderr

    assert "did you mean 'run'" in refused("--clip", "rum", status=1)
    assert "needs --clip" in refused("--time", "1", status=2)
    assert "number of seconds" in refused("--clip", "run", "--time", "soon", status=2)


def test_clips_from_other_files_are_matched_by_name(project):
    rig = creature(clips=("walk", "dance"))
    project.write("m.glb", creature(clips=()).binary())

    # One file has the same skeleton in metres, with nothing above it, and a bone more.
    other, space = Rig(), rig.worlds()[0, :3, :3]
    for node, parent in zip(rig.json["nodes"][1:-1], rig.parents[1:]):
        other.node(node["name"], parent - 1 if parent else None)
    for (node, path), (_, times, values, _) in rig.channels["dance"].items():
        if node == 1:
            x, y, z, w = values.T if path == "rotation" else np.zeros((4, 1))
            values = values @ space.T if path == "translation" else np.stack([x + w, y - z, z + y, w - x], 1) / 2**0.5
        other.key("mixamo.com", node - 1, path, times, values)
    other.key("mixamo.com", 1, "translation", [0], [np.array(rig.json["nodes"][2]["translation"]) / 100])
    other.key("mixamo.com", other.node("tail", 0), "scale", [0], [[2, 2, 2]])
    project.write("moves/dance.glb", other.binary())
    model = build(project, "m.glb", clips_from=["moves/*", "*.glb", "none/*.fbx"])
    assert names(model) == ["dance"] and "m.glb lacks: 'tail'" in model.messages and "none/*.fbx" in model.messages
    assert worst_error(project, rig, "dance", [0.1, 0.5]) < 1e-3

    project.write("moves/set.glb", rig.binary())
    assert names(build(project, "m.glb", clips_from=["moves/*"])) == ["dance", "walk", "dance~2"]
    assert worst_error(project, rig, "walk", [0.3]) < 1e-3


def held(namespace="", lies_down=False, mesh=True, **holder):
    """Two bones below an Armature, which may lie on its back as in Blender's FBX, with the first turned upright."""
    rig, tilt = Rig(), np.pi / 2 * lies_down
    top = rig.node("Armature", **{"rotation": turn([-tilt, 0, 0]), **holder})
    hip = rig.node(namespace + "hip", top, rotation=turn([tilt, 0, 0]))
    head = rig.node(namespace + "head", hip, translation=[0, 1, 0])
    if mesh:
        rig.shape(rig.node("body"), [[0, 0, 0], [1, 2, 0], [0, 2, 0]], None, [hip, head], np.eye(2)[[0, 1, 1]])
    rig.key("nod", hip, "rotation", [0, 1], turn([[tilt, 0, 0], [tilt + 0.5, 0, 0]]))
    rig.key("nod", hip, "translation", [0, 1], [[0, 0, 0], [0, 0, 1] if lies_down else [0, 1, 0]])
    return rig


@pytest.mark.parametrize("model, file", [
    ({"namespace": "mixamorig:"}, {"namespace": "mixamorig1:"}), ({}, {"namespace": "mixamorig:", "lies_down": True}),
    ({"lies_down": True, "translation": [3, 0, 0]}, {}), ({"rotation": turn([0, 2, 0]), "scale": [2, 2, 2]}, {})])
def test_a_skeleton_matches_in_another_namespace_and_from_another_exporter(project, model, file):
    rig, other = held(**model), held(mesh=False, **file)
    if file.get("lies_down"):
        other.key("nod", 0, "rotation", [0, 1], [other.json["nodes"][0]["rotation"]] * 2)
    project.write("m.glb", rig.binary())
    project.write("moves/bow.glb", other.binary())
    messages = build(project, "m.glb", clips_from=["moves/*"]).messages
    assert "warning" not in messages and ("without their namespaces" in messages) == ("namespace" in file)
    assert gap(pose(project, "m.glb", "bow", 0.7).points, rig.points("nod", 0.7)) < 0.005


def test_a_skeleton_in_an_unstated_unit_is_pointed_out(project):
    other = held(mesh=False)
    other.json["nodes"][2]["translation"] = [0, 100, 0]
    project.write("m.glb", held().binary())
    project.write("moves/bow.glb", other.binary())
    assert "the bones are 100 times as long" in build(project, "m.glb", clips_from=["moves/*"]).messages


def test_a_moving_armature_from_another_exporter_is_approximated(project):
    other = held(lies_down=True, mesh=False)
    other.key("nod", 0, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    project.write("m.glb", held().binary())
    project.write("moves/bow.glb", other.binary())
    assert "'Armature' [approximated]" in build(project, "m.glb", clips_from=["moves/*"]).messages


@pytest.mark.parametrize("times, values, text", [
    ([0, 2, 1], [[0, 0, 0]] * 3, "key 2 is at 1 s, after one at 2 s"),
    ([0, np.nan], [[0, 0, 0]] * 2, "time of key 1 is infinite"),
    ([0, 1], [[0, 0, 0], [0, np.inf, 0]], "value 1 of the sampler is infinite"),
    ([0, 1, 2], [[0, 0, 0]] * 2, "may be cut off"),
    ([0, 1], [[0, 0, 0, 1]] * 2, "the type that its channel needs")])
def test_a_broken_clip_is_left_out_with_a_located_message(project, times, values, text):
    rig = slider("good")
    rig.key("bad", 0, "translation", times, values)
    project.write("m.gltf", rig.text())
    [message] = project.diagnostics("ncbuild", "cook", "m.gltf", "-o", "out.ncpak", status=0)
    assert text in message["message"] and message["line"] > 1 and "clip 'bad' is left out" in str(message)
    assert names(cook(project, "m.gltf")) == ["good"]


def test_joints_that_are_not_there_and_limits(project):
    rig = Rig()
    rig.shape(rig.node("body"), TRIANGLE, None, [rig.node("a"), rig.node("b")], np.full((3, 2), 0.5))
    rig.json["skins"][0]["joints"].pop()
    assert "names joint 1, but its skin has only 1" in refusal(project, "m.gltf", rig.text())["message"]

    many = slider()
    many.json["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 0}] * 4097
    assert refusal(project, "many.gltf", many.text())["code"] == "limit"

    rig.json["skins"][0]["joints"].append(rig.json["scenes"][0]["nodes"].pop())
    assert "joint 'b' is not in the scene" in cook(project, "m.gltf", rig.text()).messages
