"""The built-in shapes draw alike whether a pack holds them or not."""
import numpy as np

from stage import Stage, flat_camera, shape, sun


def test_a_compiled_scene_draws_its_shapes_with_no_cooked_assets(project):
    stage = Stage(project)
    shapes = {name: shape(name, (1.5 * i - 2.25, 0, 0), (40, 30, 0))
              for i, name in enumerate(["cube", "sphere", "plane", "capsule"])}
    cooked = stage.draw({"camera": flat_camera(6), "sun": sun((-30, 20, 0)), **shapes}, lod_error=0.001)

    project.run("scenec", "compile", "main.scene.json", "-o", "build/stage.ncpak")
    assert len(project.json("ncbuild", "list", "build/stage.ncpak", "--json")["entries"]) == 1
    made = stage.play()
    assert (made.pixels.max(-1) > 0).sum() > 800
    assert (np.abs(made.pixels - cooked.pixels).max(-1) > 12).mean() < 0.005
