"""Saves whose entities came from a loaded scene, an unloaded one and a spawned prefab."""
import struct

from seeds_scene_blob import blobs


def origin(kind, asset, root=b""):
    return struct.pack("<IQ", kind, len(asset)) + asset + struct.pack("<Q", len(root)) + root


def seeds(project):
    origins = struct.pack("<IQI", 1, 5, 3) + origin(0, b"a") + origin(1, b"a") + origin(2, b"a", b"a:2")
    return [struct.pack("<I", len(blob)) + blob + origins for blob in blobs(project)]
