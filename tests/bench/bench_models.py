"""Cooking models, in the release profile with no levels of detail and a cold cache, against `gltfpack -cc`."""
import json
import os
import shutil
import sys

import numpy as np

from harness import ROOT, in_turns

sys.path.append(str(ROOT / "tests/cli"))
from geometry import Gltf, torus  # noqa: E402


def glb(positions, normals, uvs, faces):
    gltf = Gltf()
    attributes = {"NORMAL": gltf.accessor(normals), "TEXCOORD_0": gltf.accessor(uvs)}
    # Without a texture gltfpack would drop the UVs. Neither side cooks the image, which does not exist.
    texture = gltf.add("textures", {"source": gltf.add("images", {"uri": "absent.png"})})
    material = gltf.add("materials", {"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}})
    return gltf.show(gltf.mesh(positions, faces, attributes, material=material)).binary()


def obj(positions, normals, uvs, faces):
    def lines(form, rows):
        return (form + "\n") * len(rows) % tuple(rows.ravel().tolist())

    return ("mtllib m.mtl\nusemtl paint\n" + lines("v %.6f %.6f %.6f", positions) + lines("vt %.6f %.6f", uvs)
            + lines("vn %.4f %.4f %.4f", normals) + lines("f" + " %d/%d/%d" * 3, np.repeat(faces + 1, 3, 1))).encode()


def compare(bench, what, files, is_large):
    folder = bench.folder / "models"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "peer").mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / "m.mtl").write_text("newmtl paint\nmap_Kd absent.png\n")
    (folder / "names.txt").write_text("\n".join(files))
    (folder / "main.scene.json").write_text('{"entities": {}}')
    (folder / "project.json").write_text(json.dumps(
        {"include": ["main.scene.json", "*.glb" if "m.obj" not in files else "*.obj"],
         "import": [{"match": "*", "lods": 0}]}))

    def build():
        shutil.rmtree(folder / ".nc", ignore_errors=True)
        (folder / "out.ncpak").unlink(missing_ok=True)
        return bench.once("ncbuild", "build", "--profile", "release", "-o", "out.ncpak", cwd=folder)

    def gltfpack():
        return bench.once("xargs", "-P", len(os.sched_getaffinity(0)), "-I{}", "gltfpack", "-cc", "-i", "{}",
                          "-o", "peer/{}.glb", cwd=folder, stdin=folder / "names.txt")

    ours, theirs = in_turns(build, gltfpack)
    bench.ratio(f"{what}: time", ours.wall, "gltfpack", theirs.wall, 1)
    bench.ratio(f"{what}: CPU time", ours.cpu, "gltfpack", theirs.cpu, None)
    if is_large:
        bench.ratio(f"{what}: memory", ours.memory, "gltfpack", theirs.memory, 2, "B")
    peer_size = sum(path.stat().st_size for path in (folder / "peer").iterdir())
    bench.ratio(f"{what}: size", (folder / "out.ncpak").stat().st_size, "gltfpack", peer_size, 1, "B")


def run(bench):
    if not shutil.which("gltfpack"):
        bench.skip("Cooking models", "gltfpack is not installed")
        return
    large = torus(1001, 501, 0.3)
    compare(bench, "Cook a GLB of 1,000,000 triangles", {"m.glb": glb(*large)}, True)
    compare(bench, "Cook an OBJ of 1,000,000 triangles", {"m.obj": obj(*large)}, True)
    small = {f"m{seed}.glb": glb(*torus(41, 26, 0.3, seed)) for seed in range(200)}
    compare(bench, "Cook 200 GLBs of 2,000 triangles", small, False)
