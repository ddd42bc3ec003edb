"""Builds small scenes, draws them under the validation layers, and works out what their pictures should hold."""
import base64
import io
import json
import math

import numpy as np
from PIL import Image

RED, GREEN, BLUE, WHITE, BLACK = [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]
UNLIT = "unlit.material.json"
FACING_CAMERA = [90, 0, 0]  # turns builtin:plane from +Y to +Z
LOOKING_DOWN = [-90, 0, 0]


def entity(position=(0, 0, 0), rotation=(0, 0, 0), scale=1, parent=None, **components):
    scale = [scale] * 3 if isinstance(scale, (int, float)) else scale
    transform = {"position": list(position), "rotation": list(rotation), "scale": list(scale)}
    return {**({"parent": parent} if parent else {}), "components": {"Transform": transform, **components}}


def shape(mesh, position=(0, 0, 0), rotation=(0, 0, 0), scale=1, parent=None, **fields):
    mesh = mesh if "." in mesh else f"builtin:{mesh}"
    return entity(position, rotation, scale, parent, MeshRenderer={"mesh": mesh, **fields})


def camera(position=(0, 0, 10), rotation=(0, 0, 0), parent=None, **fields):
    """It shows light as it is, on black, unless told otherwise."""
    return entity(position, rotation, parent=parent, Camera={"tone_map": "none", "background": BLACK, **fields})


def flat_camera(size, position=(0, 0, 10), rotation=(0, 0, 0), **fields):
    return camera(position, rotation, projection="orthographic", size=size, **fields)


def sun(rotation=(0, 0, 0), intensity=math.pi, **fields):
    return entity(rotation=rotation, Light={"type": "directional", "intensity": intensity, **fields})


def even_sky(level, **fields):
    return entity(Skybox={"intensity": level, **fields})


def encode(linear):
    """Linear light as 8-bit sRGB, unrounded."""
    linear = np.clip(linear, 0, 1)
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def unit(vectors):
    vectors = np.asarray(vectors, float)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def matte(normal, to_light, to_eye, albedo=1.0):
    """The radiance for each lux of glTF's BRDF, for a dielectric with a roughness of 1."""
    n_l = np.maximum((normal * to_light).sum(-1), 0)
    n_v = np.maximum((normal * to_eye).sum(-1), 1e-3)
    fresnel = 0.04 + 0.96 * (1 - (unit(to_light + to_eye) * to_eye).sum(-1)) ** 5
    return ((1 - fresnel) * albedo + fresnel * 0.5 / (n_l + n_v)) * n_l / math.pi


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def data_uri(content, kind):
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def quad(material, images=(), sampler=None, **attributes):
    """A glTF square of 1 m that faces +Z, with its image upright. Its corners run anticlockwise from bottom left."""
    attributes = {"POSITION": [[-.5, -.5, 0], [.5, -.5, 0], [.5, .5, 0], [-.5, .5, 0]], "NORMAL": [[0, 0, 1]] * 4,
                  "TEXCOORD_0": [[0, 1], [1, 1], [1, 0], [0, 0]], **attributes}
    arrays = [np.array(values, "<f4") for values in attributes.values()]
    accessors = [{"bufferView": i, "componentType": 5126, "count": 4, "type": f"VEC{array.shape[1]}",
                  "min": array.min(0).tolist(), "max": array.max(0).tolist()} for i, array in enumerate(arrays)]
    return {
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"mode": 6, "material": 0,
                                    "attributes": {name: i for i, name in enumerate(attributes)}}]}],
        "materials": [material], "accessors": accessors, "samplers": [{"magFilter": 9728, **(sampler or {})}],
        "buffers": [{"byteLength": a.nbytes, "uri": data_uri(a.tobytes(), "application/octet-stream")} for a in arrays],
        "bufferViews": [{"buffer": i, "byteLength": a.nbytes} for i, a in enumerate(arrays)],
        **({"images": [{"uri": data_uri(png(image), "image/png")} for image in images],
            "textures": [{"source": i, "sampler": 0} for i in range(len(images))]} if images else {})}


class Shot:
    """A picture, and the statistics of its frame."""

    def __init__(self, pixels, stats):
        self.pixels, self.stats = pixels, stats
        self.height, self.width = pixels.shape[:2]

    def grid(self, size):
        """The X and Y of each pixel's centre, where the picture is `size` high and centred on zero."""
        rows, columns = np.mgrid[:self.height, :self.width] + 0.5
        return (columns - self.width / 2) * size / self.height, (self.height / 2 - rows) * size / self.height

    def at(self, x, y, size):
        return self.pixels[int(self.height / 2 - y * self.height / size), int(self.width / 2 + x * self.height / size)]

    def expect(self, x, y, size, linear, within=1.5):
        found, wanted = self.at(x, y, size), encode(np.array(linear, float))
        assert np.abs(found - wanted).max() <= within, f"at {x}, {y}: {found}, not {wanted.round(1)}"

    def where(self, linear):
        return (np.abs(self.pixels - encode(np.array(linear, float))) <= 1).all(-1)

    def center_of(self, linear):
        rows, columns = np.nonzero(self.where(linear))
        assert len(rows), f"no pixel is {linear}"
        return np.array([columns.mean() + 0.5, rows.mean() + 0.5])


class Stage:
    def __init__(self, project):
        self.project = project
        project.write("project.json", {"name": "stage", "start": "main.scene.json"})
        project.write(UNLIT, {"unlit": True})

    def material(self, name, **fields):
        self.project.write(f"{name}.material.json", fields)
        return f"{name}.material.json"

    def build(self, entities, *options):
        self.project.scene("main.scene.json", entities)
        self.project.run("ncbuild", "build", *options)

    def command(self, size="96x96", **settings):
        """Staging is forced, since that is the path of a discrete GPU."""
        settings = {"msaa": 1, "shadow_size": 512, "force_staging": True, **settings}
        return ["ncplay", "build/stage.ncpak", "--validate", "--size", size, "--screenshot", "shot.png", "--stats",
                "stats.json", *(f"--set=graphics.{key}={str(value).lower()}" for key, value in settings.items())]

    def shot(self):
        picture = Image.open(self.project.root / "shot.png").convert("RGB")
        return Shot(np.asarray(picture, float), json.loads(self.project.read("stats.json")))

    def play(self, frames=1, **settings):
        assert self.project.run(*self.command(**settings), "--headless", "--frames", frames).stderr == ""
        return self.shot()

    def draw(self, entities, **settings):
        self.build(entities)
        return self.play(**settings)
