import numpy as np

from cli.media import encode, photograph


def seeds(project):
    opaque = photograph(6, 5)
    clear = np.dstack([opaque, opaque[..., 0]])
    return [encode(opaque, "WEBP"), encode(clear, "WEBP", lossless=True), encode(opaque[..., 0], "TIFF"),
            encode(clear, "TIFF"), encode(opaque, "TIFF", compression="tiff_lzw")]
