"""The smallest valid blob of each kind and pixel format, written as docs/formats and formats/pack describe them."""
import struct

BLOCKS = {1: (1, 4), 2: (1, 1), 3: (4, 8), 4: (4, 16), 5: (4, 8), 6: (4, 16), 7: (1, 4), 8: (4, 16), 9: (4, 16)}


def padded(data):
    return data + bytes(-len(data) % 16)


def texture(form, size=5, faces=1, levels=3):
    block_side, block_size = BLOCKS[form]
    blob = struct.pack("<9I12x", 1, form, size, size, faces, levels, 0, size, size)
    for level in range(levels):
        blocks = -(-max(size >> level, 1) // block_side)
        blob = padded(blob) + bytes(i * 37 % 256 for i in range(blocks ** 2 * block_size * faces))
    return blob


def seeds(project):
    background, specular = texture(3, 4, 6), texture(7, 2, 6, 2)
    skybox = struct.pack("<I12x4Q144x", 1, 192, len(background), 192 + len(padded(background)), len(specular))
    glyphs = b"".join(struct.pack("<I3f4H", code, 0.5, 0, -1, 0, 0, 4, 4) for code in (0, 32, 65))
    font = struct.pack("<3I5f16x", 1, 3, 2, 48, 5, 0.8, 0.2, 0) + glyphs + struct.pack("<2Hf2Hf", 1, 2, -0.1, 2, 2, 0.1)
    material = struct.pack("<3If56x2I224x", 1, 0x3FFF1F, 5, 1, 0, 5) + b"a.png"
    return [*(b"\0" + texture(form) for form in BLOCKS), b"\1" + skybox + padded(background) + specular,
            b"\2" + padded(font) + texture(2, levels=1), b"\3" + material,
            b"\4" + struct.pack("<6I8x4h", 1, 1, 2, 8000, 2, 8, 1, 2, 3, 4)]
