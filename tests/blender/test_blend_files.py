"""A .blend file as an asset, through the real Blender."""
import pytest

from blending import save_blend
from building import build, built, entries, image, showing
from geometry import pose

LIBRARY = """
    bpy.ops.mesh.primitive_cube_add(size=%d)
    props = bpy.data.collections.new("Props")
    props.objects.link(bpy.context.object)
    bpy.context.scene.collection.children.link(props)
    material = bpy.data.materials.new("Wood")
    material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.load(os.path.abspath("art/old wood#1.png"))
    material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    bpy.context.object.data.materials.append(material)
    bpy.context.object.modifiers.new("Twice", "ARRAY")
"""

LINKING = """
    with bpy.data.libraries.load(os.path.abspath(%r), link=True) as (_, linked):
        linked.collections = ["Props"]
    crate = bpy.data.objects.new("Crate", None)
    crate.instance_type, crate.instance_collection = "COLLECTION", linked.collections[0]
    bpy.context.scene.collection.objects.link(crate)
    bpy.ops.object.light_add()
    bpy.ops.mesh.primitive_plane_add(size=1)
"""


def info(project, name):
    return entries(project)[name, "model"]["info"]


def test_libraries_and_textures_are_inputs(project):
    project.write("project.json", {"version": 2})
    project.write("art/old wood#1.png", image())
    save_blend(project, "art/kit/props.blend", LIBRARY % 2)
    save_blend(project, "-level.blend", LINKING % "art/kit/props.blend")
    project.scene("main.scene.json", {"level": showing("-level.blend")})
    build(project, "--strict")
    assert info(project, "-level.blend")["bounds"]["max"] == [3, 1, 1]
    assert ("-level.blend#image0", "texture") in entries(project)
    for name in ("art/kit/props.blend", "art/old wood#1.png"):
        assert "-level.blend" in project.run("scenec", "find", "--uses", name).stdout
    assert built(project) == []

    project.write("art/old wood#1.png", image(20))
    assert built(project) == ["-level.blend"] * 2
    (project.root / "art/old wood#1.png").unlink()
    [warning] = project.diagnostics("ncbuild", "build", status=0)
    assert (warning["file"], warning["code"]) == ("-level.blend", "missing-file")
    project.write("art/textures/old wood#1.png", image(20))
    project.write("project.json", {"version": 2, "import": [{"match": "*.blend", "lights": False}]})
    build(project, "--strict")
    assert ("-level.blend#image0", "texture") in entries(project)


def test_nothing_comes_from_outside_the_project(project):
    project.write("project.json", {"version": 2})
    project.write("art/old wood#1.png", image())
    save_blend(project, "../props.blend", LIBRARY % 2)
    (project.root / "linked.blend").symlink_to("../props.blend")
    save_blend(project, "level.blend", LINKING % "linked.blend")
    project.scene("main.scene.json", {"level": showing("level.blend")})
    assert "path-outside" in [each["code"] for each in project.diagnostics("ncbuild", "build", status=0)]
    assert info(project, "level.blend")["triangles"] == 2
    project.run("ncbuild", "cook", "level.blend", "-o", "alone.ncpak")
    assert entries(project, "alone.ncpak")["level.blend", "model"]["info"]["triangles"] == 26


EVERYTHING = """
    scene = bpy.context.scene
    def cube(name, collection=None):
        bpy.ops.mesh.primitive_cube_add()
        made = bpy.context.object
        made.name = name
        if collection:
            scene.collection.objects.unlink(made)
            scene.collection.children.link(bpy.data.collections.new(collection))
            bpy.data.collections[collection].objects.link(made)
        return made
    def add(name, data):
        scene.collection.objects.link(bpy.data.objects.new(name, data))
        return bpy.data.objects[name]

    door = cube("Door")
    door["layer"] = 3
    door.keyframe_insert("location", frame=1)
    door.location.x = 2
    door.keyframe_insert("location", frame=25)
    ghost = cube("Ghost")
    ghost.location.z = 5
    ghost.modifiers.new("Twice", "ARRAY")
    ghost.hide_viewport = True
    cube("Unrendered").hide_render = True
    cube("Roof").hide_set(True)
    cube("Shelved", "Off")
    bpy.data.collections["Off"].hide_viewport = True
    cube("Source", "Kit")
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    placed = add("Placed", None)
    placed.instance_type, placed.instance_collection = "COLLECTION", bpy.data.collections["Kit"]
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    add("Eye", bpy.data.cameras.new("Eye"))
    bpy.data.scenes.new("Other").collection.objects.link(bpy.data.objects.new("Elsewhere", door.data))
    blob = cube("Blob")
    blob.shape_key_add(), blob.shape_key_add(name="Wide"), blob.modifiers.new("Twice", "ARRAY")
    cube("Lawn").modifiers.new("Grass", "PARTICLE_SYSTEM")
    grass = bpy.data.particles[0]
    grass.type, grass.count, grass.render_type, grass.instance_object = "HAIR", 3, "OBJECT", door

    script = bpy.data.texts.new("on_load.py")
    script.write(f"open({os.path.abspath('ran')!r}, 'w')")
    script.use_module = True
    bpy.ops.object.mode_set(mode="EDIT")
"""


def test_what_a_scene_brings(project):
    project.write("project.json", {"version": 2})
    save_blend(project, "level.blend", EVERYTHING)
    (project.root / "ran").unlink(missing_ok=True)
    project.scene("main.scene.json", {"level": {"prefab": "level.blend"}})
    said = project.run("ncbuild", "build").stderr
    assert "shape keys of 'Blob'" in said and "that 'Lawn' scatters" in said
    assert not (project.root / "ran").exists()
    flat = project.json("scenec", "flatten", "main.scene.json")["entities"]
    nodes = {entity["name"]: entity for entity in flat.values() if entity["parent"]}
    assert sorted(nodes) == "Blob Door Eye Ghost Lamp Lawn Placed Roof Shelved Source Unrendered".split()
    assert nodes["Source"]["parent"] == "level/Placed"
    assert nodes["Ghost"]["components"]["Transform"]["position"] == [0, 5, 0]
    assert "Light" in nodes["Lamp"]["components"] and "Camera" in nodes["Eye"]["components"]
    assert nodes["Door"]["layer"] == 3
    assert [clip["name"] for clip in info(project, "level.blend")["clips"]] == ["DoorAction"]
    # Blob is two cubes, and Ghost, Shelved and Unrendered are hidden.
    assert info(project, "level.blend")["triangles"] == 6 * 12


CHARACTER = """
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    bpy.ops.mesh.primitive_cube_add()
    body = bpy.context.object
    body.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    body.parent = body.modifiers.new("Skin", "ARMATURE").object = rig
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, 0, -9))
    crate = bpy.context.object
    crate.modifiers.new("Edges", "BEVEL")
    for width in 0.1, 0.1, 0.05:
        copy = crate.copy()
        copy.modifiers[0].width = width
        bpy.context.scene.collection.objects.link(copy)
    bone = rig.pose.bones[0]
    for owner, moved, name, distance in [(rig, bone, "Hop", 1), (rig, bone, "Leap", 3), (rig, bone, "Jump", 2),
                                         (crate, crate, "Forgotten", 1), (crate, crate, "Slide", 1)]:
        action = owner.animation_data_create().action = bpy.data.actions.new(name)
        action.use_fake_user = True
        for frame in 0, 24:
            moved.location.y = distance * frame / 24
            moved.keyframe_insert("location", frame=frame)
    track = rig.animation_data.nla_tracks.new()
    track.name, track.mute = "Hop on a track", True
    track.strips.new("Hop", 0, bpy.data.actions["Hop"])
    bpy.context.scene.frame_set(12)
    bpy.ops.object.light_add(type="AREA")
"""


def test_a_character_plays_each_of_its_actions_and_what_is_lost_is_named(project):
    project.write("project.json", {"version": 2})
    save_blend(project, "hero.blend", CHARACTER)
    project.scene("main.scene.json", {"hero": {"prefab": "hero.blend", "components": {"Animator": {"clip": "Leap"}}}})
    said = project.run("ncbuild", "build").stderr
    assert "the actions 'Forgotten' give" in said and "the area lights 'Area'" in said
    assert info(project, "hero.blend")["meshes"] == 3, "the body, and a crate for each width of its edges"
    assert len(info(project, "hero.blend")["clips"]) == 4
    for clip, top in ("Jump", 3), ("Leap", 4):
        points = pose(project, "hero.blend", clip, 1, "build/game.ncpak").points
        assert points[:, 1].max() == pytest.approx(top, abs=0.01)


SUBTLE = """
    def add(name, data=None, parent=None, hidden=False):
        made = bpy.data.objects.new(name, data)
        bpy.context.scene.collection.objects.link(made)
        made.parent, made.hide_render = parent, hidden
        return made
    def cube(name, shader=None, **options):
        made = add(name, bpy.data.meshes.new(name), **options)
        made.data.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
        material = bpy.data.materials.new(name)
        material.use_nodes = True
        nodes = material.node_tree.nodes
        if shader:
            target = nodes["Material Output" if "Bsdf" in shader else "Principled BSDF"]
            material.node_tree.links.new(nodes.new(shader).outputs[0], target.inputs[0])
        made.data.materials.append(material)
        return made
    def curve(name):
        made = add(name, bpy.data.curves.new(name, "CURVE"))
        made.data.splines.new("POLY").points.add(1)
        made.data.splines[0].points[1].co, made.data.bevel_depth = (1, 0, 0, 1), 0.1
        return made

    cube("Child", parent=cube("Parent", hidden=True))
    add("Dark", bpy.data.lights.new("Dark", "SPOT"), hidden=True)
    add("Fill", bpy.data.lights.new("Fill", "SPOT")).data.use_shadow = False
    add("Key", bpy.data.lights.new("Key", "SPOT"))
    cube("Checker", "ShaderNodeTexChecker"), cube("Diffuse", "ShaderNodeBsdfDiffuse")
    add("Blob", bpy.data.metaballs.new("Blob")).data.elements.new()
    cube("Fan").driver_add("rotation_euler", 2)
    cube("Blink").keyframe_insert("hide_render", frame=1)

    curve("Pipe")
    tree = curve("Fence").modifiers.new("Posts", "NODES").node_group = bpy.data.node_groups.new("P", "GeometryNodeTree")
    tree.inputs.new("NodeSocketGeometry", "In"), tree.outputs.new("NodeSocketGeometry", "Out")
    kinds = "NodeGroupInput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints", "NodeGroupOutput"
    points, post, scatter, end = map(tree.nodes.new, kinds)
    tree.links.new(points.outputs[0], scatter.inputs["Points"])
    tree.links.new(post.outputs[0], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], end.inputs[0])
"""


def test_what_gltf_cannot_say_is_kept_or_named(project):
    project.write("project.json", {"version": 2})
    save_blend(project, "level.blend", SUBTLE)
    project.scene("main.scene.json", {"level": {"prefab": "level.blend"}})
    said = project.run("ncbuild", "build").stderr
    for words in ("materials 'Checker', 'Diffuse' have", "shapes of 'Blob' are", "do to 'Blink', 'Fan' is",
                  "that 'Fence' scatters"):
        assert words in said
    flat = project.json("scenec", "flatten", "main.scene.json")["entities"]

    def by_name(component, field):
        return {entity["name"].removesuffix("_Orientation"): entity["components"][component][field]
                for entity in flat.values() if component in entity["components"]}

    assert [name for name, is_visible in by_name("MeshRenderer", "visible").items() if not is_visible] == ["Parent"]
    assert by_name("Light", "shadows") == {"Fill": False, "Key": True}


RIGGED = """
    scene = bpy.context.scene
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    bpy.ops.mesh.primitive_cube_add()
    body = bpy.context.object
    body.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    skin = body.modifiers.new("Skin", "ARMATURE")
    body.parent = skin.object = rig
    bone = rig.pose.bones[0]
    bone.keyframe_insert("location", frame=0)
    bone.location.x = 3
    bone.keyframe_insert("location", frame=12)
"""


def test_a_rig_at_rest_still_moves_and_the_rate_has_a_base(project):
    save_blend(project, "a.blend", RIGGED + """
    rig.data.pose_position, scene.render.fps, scene.render.fps_base = "REST", 24, 2""")
    assert project.run("ncbuild", "cook", "a.blend", "-o", "t.ncpak").stderr == ""
    [clip] = entries(project, "t.ncpak")["a.blend", "model"]["info"]["clips"]
    reach = [pose(project, "a.blend", clip["name"], time, "t.ncpak").points[:, 0].max() for time in (0, 0.5, 1)]
    assert reach == pytest.approx([1, 2.5, 4], abs=0.01)


def test_motion_that_is_lost_is_named(project):
    save_blend(project, "a.blend", RIGGED + """
    skin.use_deform_preserve_volume, scene.unit_settings.scale_length = True, 0.01
    bone.keyframe_insert("location", frame=-5)
    bpy.ops.mesh.primitive_cone_add()
    bpy.context.object.constraints.new("CHILD_OF").target = rig
    paint = bpy.data.materials.new("Paint")
    paint.use_nodes = True
    paint.node_tree.nodes["Principled BSDF"].inputs[0].keyframe_insert("default_value", frame=1)
    body.data.materials.append(paint)""")
    said = project.run("ncbuild", "cook", "a.blend", "-o", "t.ncpak").stderr
    for words in ("'Cube' deform by plain", "Unit Scale of '0.01'", "before frame 0", "do to 'Cone' is", "no clips"):
        assert words in said
