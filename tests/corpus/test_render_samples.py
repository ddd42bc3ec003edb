"""Khronos's sample models, drawn under the validation layers. Those that label a fault in red must show no red."""
import shutil

import pytest

from harness import SHARED
from stage import Stage, shape

LABELLED_IN_RED = ["AlphaBlendModeTest", "NegativeScaleTest", "TextureSettingsTest"]
OTHERS = ["CesiumMilkTruck", "NormalTangentMirrorTest", "NormalTangentTest", "OrientationTest", "TextureCoordinateTest",
          "VertexColorTest"]


@pytest.mark.parametrize("name", LABELLED_IN_RED + OTHERS)
def test_a_sample_draws_cleanly(project, name):
    shutil.copy(SHARED / "corpus/gltf/khronos" / name / f"{name}.glb", project.root / "model.glb")
    shot = Stage(project).draw({"model": shape("model.glb")}, size="480x360", msaa=4)

    assert shot.where([0.02, 0.025, 0.035]).mean() < 0.9
    if name in LABELLED_IN_RED:
        red, green, blue = shot.pixels.transpose(2, 0, 1)
        assert ((green > red + 80) & (green > blue + 80)).any()
        assert not ((red > green + 80) & (red > blue + 80)).any()
