"""Runs inside Blender, which has just opened a file: exports its scene as GLB, and lists the files that went into it.

Nothing is saved, so the scene is changed freely. A line of output such as "nckit CODE text" becomes a message."""
import array
import json
import os
import struct
import sys
from collections import Counter
from typing import Iterator, Optional

import bpy

HIDDEN, ALONE, NO_SHADOWS = "nc_hidden", "nc_alone", "nc_no_shadows"
VISIBILITY, LIGHTS = "KHR_node_visibility", "KHR_lights_punctual"

# The shader nodes that the exporter follows.
PLAIN_NODES = {
    "OUTPUT_MATERIAL", "BSDF_PRINCIPLED", "BSDF_TRANSPARENT", "EMISSION", "BACKGROUND", "MIX_SHADER", "ADD_SHADER",
    "LIGHT_PATH", "TEX_IMAGE", "TEX_COORD", "UVMAP", "MAPPING", "NORMAL_MAP", "SEPRGB", "SEPARATE_COLOR", "MATH", "MIX",
    "MIX_RGB", "RGB", "VALUE", "VERTEX_COLOR", "ATTRIBUTE", "REROUTE"}

OPTIONS = dict(
    export_format="GLB", use_active_scene=True, use_visible=True, export_lights=True, export_cameras=True,
    export_extras=True, export_animations=True, export_apply=False)


def path_of(block: bpy.types.ID) -> str:
    # A library's own path starts from the open file, even where another library links it.
    library = None if isinstance(block, bpy.types.Library) else block.library
    return os.path.normpath(bpy.path.abspath(block.filepath.replace("\\", "/"), library=library))


def outside_files() -> Iterator[bpy.types.ID]:
    """The blocks that read a file which may reach the export. A world's or a reference image does not."""
    shading = (bpy.types.Material, bpy.types.NodeTree, bpy.types.Texture)
    for image, users in bpy.data.user_map(subset=list(bpy.data.images)).items():
        if image.source == "FILE" and not image.packed_file and any(isinstance(user, shading) for user in users):
            yield image
    yield from (font for font in bpy.data.fonts if font.filepath != "<builtin>" and not font.packed_file)
    yield from bpy.data.cache_files
    yield from (library for library in bpy.data.libraries if not library.packed_file)


def places_for(block: bpy.types.ID) -> list[str]:
    """An image's path may be another machine's, and the image then often lies near the file."""
    path = path_of(block)
    folder = os.path.dirname(path_of(block.library) if block.library else bpy.data.filepath)
    nearby = (".", os.path.basename(os.path.dirname(path)), "textures", "../textures", "..")
    is_image = isinstance(block, bpy.types.Image)
    return [path] + [os.path.normpath(os.path.join(folder, each, os.path.basename(path)))
                     for each in nearby if is_image]


def take_inputs(project: str) -> tuple[set[str], list[str], list[str]]:
    """Drops the outside files that cannot be had. Returns all that were sought, the missing and the forbidden."""
    roots = tuple(os.path.join(os.path.realpath(root), "") for root in (os.getcwd(), project)) if project else ""
    sought, missing, forbidden, dropped = set(), [], [], []
    for block in [each for each in outside_files() if each.filepath]:
        places = places_for(block)
        for path in places:
            sought.add(path)
            if os.path.isfile(path) and os.path.realpath(path).startswith(roots):
                if path != places[0]:
                    block.filepath = path
                break
        else:
            (forbidden if os.path.isfile(places[0]) else missing).append(block.filepath)
            dropped.append(block)
    libraries = [block for block in dropped if isinstance(block, bpy.types.Library)]
    bpy.data.batch_remove([block for block in dropped if block not in libraries])
    for name in [library.name for library in libraries]:
        if name in bpy.data.libraries:
            bpy.data.libraries.remove(bpy.data.libraries[name])
    return sought, missing, forbidden


def shown_objects(collection: bpy.types.Collection) -> set[bpy.types.Object]:
    children = (child for child in collection.children if not (child.hide_render or child.hide_viewport))
    return set(collection.objects).union(*map(shown_objects, children))


def reveal_layer(layer: bpy.types.LayerCollection) -> None:
    layer.hide_viewport = False
    for child in layer.children:
        reveal_layer(child)


def mark_and_reveal() -> None:
    """Blender neither evaluates nor exports what is hidden. The outliner's eye is for working, and hides nothing."""
    instanced = {each.instance_collection for each in bpy.data.objects} - {None}
    shown = shown_objects(bpy.context.scene.collection).union(*map(shown_objects, instanced))
    for each in bpy.data.objects:
        # In glTF a hidden node hides its children. In Blender it hides only what it instances.
        if each.hide_render or each.hide_viewport or each not in shown:
            each[HIDDEN] = HIDDEN if each.instance_collection else ALONE
        if each.type == "LIGHT" and not each.data.use_shadow:
            each[NO_SHADOWS] = 1
    for block in (*bpy.data.objects, *bpy.data.collections):
        if block.hide_viewport:
            block.hide_viewport = False
    reveal_layer(bpy.context.view_layer.layer_collection)
    bpy.context.view_layer.update()
    for each in bpy.context.view_layer.objects:
        if each.hide_get():
            each.hide_set(False)


def shared(mesh: bpy.types.Mesh, known: dict[tuple, bpy.types.Mesh]) -> bpy.types.Mesh:
    """An earlier mesh that is the same, as modifiers leave linked duplicates; or else this one."""
    positions = array.array("f", bytes(12 * len(mesh.vertices)))
    mesh.vertices.foreach_get("co", positions)
    first = known.setdefault((positions.tobytes(), tuple(mesh.materials)), mesh)
    return first if first.unit_test_compare(mesh=mesh) == "Same" else mesh


def apply_modifiers() -> list[str]:
    """Returns the objects that lose their shape keys by it. The exporter's own option takes them from every skin."""
    meshes = [each for each in bpy.data.objects if each.type == "MESH"]
    modified = {each for each in meshes if any(it.show_viewport and it.type != "ARMATURE" for it in each.modifiers)}
    skins = [it for each in modified for it in each.modifiers if it.type == "ARMATURE" and it.show_viewport]
    for skin in skins:
        skin.show_viewport = False
    graph = bpy.context.evaluated_depsgraph_get()
    results = {each: bpy.data.meshes.new_from_object(each.evaluated_get(graph), preserve_all_data_layers=True,
                                                     depsgraph=graph)
               for each in meshes if each in modified and each.evaluated_get(graph).is_evaluated}
    losers = [each.name for each in results if each.data.shape_keys]
    for skin in skins:
        skin.show_viewport = True
    known = {each.data: {} for each in results}
    for each, mesh in results.items():
        each.data = shared(mesh, known[each.data])
        for modifier in [it for it in each.modifiers if it.type != "ARMATURE"]:
            each.modifiers.remove(modifier)
    return losers


def scatterers() -> set[str]:
    """The objects whose particles or geometry nodes make instances, which the exporter passes over."""
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    counts = Counter(each.parent.original for each in instances
                     if each.is_instance and each.parent.instance_type == "NONE")
    # A curve or a text lists its own mesh as an instance.
    return {each.name for each, count in counts.items() if count > (each.type != "MESH")}


def is_plain(material: bpy.types.Material) -> bool:
    """Whether glTF can hold all the nodes that feed its surface."""
    output = material.node_tree.get_output_node("ALL") if material.use_nodes else None
    sockets, seen = [output.inputs["Surface"]] if output else [], set()
    while sockets:
        for node in {link.from_node for link in sockets.pop().links} - seen:
            seen.add(node)
            sockets += node.inputs
    return all(node.type in PLAIN_NODES for node in seen)


def moves(each: Optional[bpy.types.Object]) -> bool:
    return bool(each) and bool(each.animation_data or moves(each.parent))


def has_lost_motion(each: bpy.types.Object) -> bool:
    """Whether it is driven, has keyed visibility, or follows what moves. A rig's own action bakes its constraints."""
    motion = each.animation_data
    keys = motion.action.fcurves if motion and motion.action else []
    drivers = motion.drivers if motion else []
    bones = each.pose.bones if each.pose and not (motion and (motion.action or motion.nla_tracks)) else []
    targets = {getattr(it, "target", None) for holder in (each, *bones) for it in holder.constraints if not it.mute}
    return (any(curve.data_path.startswith("hide_") for curve in keys)
            or any(curve.data_path.startswith(("location", "rotation", "scale")) for curve in drivers)
            or any(moves(target) or motion for target in targets - {None, each}))


def bends_otherwise(each: bpy.types.Object) -> bool:
    """Whether a mesh is deformed by more than plain weights and whole shape keys."""
    keys = each.data.shape_keys.key_blocks if each.data.shape_keys else []
    skins = [it for it in each.modifiers if it.type == "ARMATURE" and it.object]
    bones = [bone for it in skins for bone in it.object.data.bones if bone.name in each.vertex_groups]
    return (any(key.vertex_group for key in keys)
            or any(it.use_deform_preserve_volume or it.use_bone_envelopes for it in skins)
            or any(bone.bbone_segments > 1 or not bone.use_deform for bone in bones))


def prepare_motion() -> None:
    """The exporter samples a rig as it is shown, and takes no notice of the frame rate's base."""
    for rig in bpy.data.armatures:
        rig.pose_position = "POSE"
    render = bpy.context.scene.render
    render.fps, render.fps_base = max(round(render.fps / render.fps_base), 1), 1


def amend_export(path: str) -> dict:
    """Moves the marks into glTF's extensions, and makes the lights optional.

    Returns the file's JSON."""
    with open(path, "rb") as file:
        glb = file.read()
    end = 20 + struct.unpack_from("<I", glb, 12)[0]
    gltf = json.loads(glb[20:end])
    for node in gltf.get("nodes", []):
        hidden, no_shadows = (node.get("extras", {}).pop(mark, None) for mark in (HIDDEN, NO_SHADOWS))
        if hidden:
            node.setdefault("extensions", {})[VISIBILITY] = {"visible": False, "extras": {ALONE: hidden == ALONE}}
        # Older exporters put a light or a camera on a child of its object.
        carriers = [gltf["nodes"][index] for index in node.get("children", [])]
        carriers = [each for each in carriers if each.get("name") == f"{node.get('name')}_Orientation"]
        for each in (node, *carriers):
            if hidden and each is not node:
                each.setdefault("extensions", {})[VISIBILITY] = {"visible": False}
            if no_shadows and LIGHTS in each.get("extensions", {}):
                each["extensions"][LIGHTS]["extras"] = {NO_SHADOWS: True}
    gltf.setdefault("extensionsUsed", []).append(VISIBILITY)
    gltf["extensionsRequired"] = [name for name in gltf.get("extensionsRequired", []) if name != LIGHTS]
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    with open(path, "wb") as file:
        file.write(struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(glb) - end, len(text), b"JSON"))
        file.write(text + glb[end:])
    return gltf


def lost_actions(gltf: dict, objects: list[bpy.types.Object]) -> list[str]:
    """The actions that gave no clip, but for poses, and for those of things that are not in the export at all."""
    clips = {clip.get("name") for clip in gltf.get("animations", [])}
    owners = {*objects, *(each.data for each in objects), *(getattr(each.data, "shape_keys", None) for each in objects),
              *(slot.material for each in objects for slot in each.material_slots)}
    # The strips of an NLA track become a clip with the track's name.
    tracks = [track for each in owners if getattr(each, "animation_data", None)
              for track in each.animation_data.nla_tracks if track.name in clips]
    merged = {strip.action for track in tracks for strip in track.strips}
    return sorted(action.name for action, users in bpy.data.user_map(subset=list(bpy.data.actions)).items()
                  if (users & owners or (action.use_fake_user and not users)) and action.fcurves
                  and not action.asset_data and action.name not in clips and action not in merged)


def write_depfile(path: str, inputs: set[str]) -> None:
    escapes = str.maketrans({" ": "\\ ", "\t": "\\\t", "#": "\\#", "$": "$$"})
    with open(path, "w", encoding="utf-8", errors="surrogateescape") as file:
        file.write("export:" + "".join(" " + name.translate(escapes) for name in sorted(inputs)) + "\n")


def tell(code: str, text: str, names: list[str]) -> None:
    if names:
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        print(f"nckit {code} " + text % (", ".join(map(repr, names[:3])) + more), flush=True)


def main() -> None:
    project, output, depfile = sys.argv[-3:]
    if not bpy.data.filepath:
        raise RuntimeError("the file could not be opened")
    if bpy.context.object and bpy.context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    sought, missing, forbidden = take_inputs(project)
    write_depfile(depfile, sought)
    mark_and_reveal()
    prepare_motion()
    scattered = sorted(scatterers())
    losers = apply_modifiers()
    bpy.ops.export_scene.gltf(filepath=output, **OPTIONS)
    gltf = amend_export(output)
    names = {node.get("name") for node in gltf.get("nodes", [])}
    exported = [each for each in bpy.data.objects if each.name in names]
    panels = [each.name for each in exported if each.type == "LIGHT" and each.data.type == "AREA"]
    shapeless = [each.name for each in exported if each.type in ("META", "GPENCIL", "VOLUME", "CURVES", "POINTCLOUD")]
    painted = {material.get("name") for material in gltf.get("materials", [])}
    tell("missing-file", "cannot find %s, which is left out", missing)
    tell("path-outside", "%s lies outside the project root, and is left out", forbidden)
    tell("not-imported", "the shape keys of %s are left out, as modifiers change the mesh", losers)
    tell("not-imported", "the instances that %s scatters are left out; realize them first", scattered)
    tell("not-imported", "the area lights %s are left out; use point or spot lights", panels)
    tell("not-imported", "the shapes of %s are left out; convert them to meshes", shapeless)
    tell("not-imported", "what drivers, constraints or keyed visibility do to %s is left out; bake it to keys",
         [each.name for each in exported if has_lost_motion(each)])
    tell("approximated", "the materials %s have nodes that glTF cannot hold; bake them to images on a Principled BSDF",
         [each.name for each in bpy.data.materials if each.name in painted and not is_plain(each)])
    tell("approximated", "%s deform by plain weights alone: not by Preserve Volume, envelopes, bendy bones, a bone's "
         "Deform switch or a shape key's vertex group",
         [each.name for each in exported if each.type == "MESH" and bends_otherwise(each)])
    tell("not-imported", "the actions %s give no clips; each must move an object or shape keys, not a lens, a light or "
         "a material, and be active or alone on an NLA track, where Stash puts it", lost_actions(gltf, exported))
    clips = {clip.get("name") for clip in gltf.get("animations", [])}
    tell("not-imported", "the keys that %s have before frame 0 are left out",
         [each.name for each in bpy.data.actions if each.name in clips and each.frame_range[0] < 0])
    units = bpy.context.scene.unit_settings
    tell("not-imported", "the Unit Scale of %s is not applied; the import key `scale` can stand for it",
         [f"{units.scale_length:g}"] if units.system != "NONE" and units.scale_length != 1 else [])


main()
