"""Makes images and sounds, and passes them through ncbuild."""
import io
import struct

import numpy as np
from PIL import Image


def encode(pixels, form="PNG", **options):
    out = io.BytesIO()
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.asarray(pixels, np.uint8))
    image.save(out, form, **options)
    return out.getvalue()


def decode(source):
    return np.asarray(Image.open(source).convert("RGBA")).astype(int)


def encode_hdr(light):
    """Flat Radiance RGBE."""
    exponent = np.frexp(light.max(axis=2))[1]
    pixels = np.dstack([light * 2.0 ** (8 - exponent)[..., None], exponent + 128]).astype(np.uint8)
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % light.shape[:2] + pixels.tobytes()


def decode_hdr(data):
    """Run-length encoded Radiance RGBE."""
    size, body = data.split(b"\n\n", 1)[1].split(b"\n", 1)
    height, width = map(int, size.split()[1::2])
    stream, planes = io.BytesIO(body), bytearray()
    for row in range(height):
        stream.read(4)
        while len(planes) < (row + 1) * width * 4:
            count = stream.read(1)[0]
            planes += stream.read(1) * (count - 128) if count > 128 else stream.read(count)
    pixels = np.frombuffer(planes, np.uint8).reshape(height, 4, width).transpose(0, 2, 1)
    return pixels[..., :3] * 2.0 ** (pixels[..., 3:].astype(int) - 136)


def photograph(width, height):
    """Smooth colours that differ everywhere."""
    y, x = np.mgrid[:height, :width]
    waves = np.dstack([np.sin(x / 23 + y / 41), np.sin(x / 37 - y / 19), np.cos(x / 53 + y / 29)])
    return (127 + 100 * waves).astype(np.uint8)


def psnr(a, b):
    error = np.mean((np.asarray(a, float) - np.asarray(b, float)) ** 2)
    return 10 * np.log10(255 ** 2 / max(error, 1e-9))


def chunk(name, body, size=None):
    return name + struct.pack("<I", len(body) if size is None else size) + body + b"\0" * (len(body) % 2)


def wav_format(tag=1, channels=1, rate=8000, bits=16, speakers=None):
    frame = channels * bits // 8
    body = struct.pack("<HHIIHH", tag if speakers is None else 0xFFFE, channels, rate, rate * frame, frame, bits)
    if speakers is not None:
        body += struct.pack("<HHIH", 22, bits, speakers, tag) + bytes.fromhex("000000001000800000aa00389b71")
    return chunk(b"fmt ", body)


def wav(*chunks):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


def build(project, kind, files, rules=(), include=None):
    """Builds a project of these files as `kind`, and returns each entry's `info` by name."""
    for name, content in files.items():
        project.write(name, content)
    project.write("project.json", {"include": [{"match": name, "as": kind} for name in include or files],
                                   "import": list(rules)})
    project.run("ncbuild", "build", "-o", "t.ncpak")
    return infos(project)


def infos(project):
    return {entry["name"]: entry["info"] for entry in project.json("ncbuild", "list", "t.ncpak", "--json")["entries"]}


def extract(project, name, extension=".png"):
    project.run("ncbuild", "extract", "t.ncpak", name, "-o", "out" + extension)
    return project.root / ("out" + extension)


def refusal(project, name, kind, content=None):
    """The one message with which cooking fails, as "FILE: text [code]"."""
    if content is not None:
        project.write(name, content)
    [message] = project.diagnostics("ncbuild", "cook", name, "--as", kind, "-o", "t.ncpak")
    assert not (project.root / "t.ncpak").exists()
    return "{file}: {message} [{code}]".format(**message)
