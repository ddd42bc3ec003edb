"""Pictures of 2D drawing and of the UI, checked against what geometry says they must hold."""
import math

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from game import PACK, Game, scripted
from media import decode, encode

WIDTH, HEIGHT = 320, 240
BLACK, WHITE, RED, GREEN, BLUE = [0, 0, 0], [255, 255, 255], [255, 0, 0], [0, 255, 0], [0, 0, 255]
TEXTURES = {"quarters.png": np.kron([[RED, GREEN], [BLUE, WHITE]], np.ones((4, 4, 1))),
            "frame.png": np.pad([[GREEN]], ((2, 2), (2, 2), (0, 0)), constant_values=255)}


def play(project, drawing="", entities=None, events=(), frames=1):
    """Runs `drawing` on black, with `d` for nc.draw. Returns the picture and what was printed."""
    game = Game(project)
    for name, pixels in TEXTURES.items():
        project.write(name, encode(pixels))
    project.write("project.json", {"include": ["*.scene.json", "*.png"],
                                   "import": [{"match": "*.png", "filter": "nearest"}]})
    game.build({"main": scripted("main.lua"), **(entities or {})}, main=f"""local d = nc.draw
        return {{answer = function() print("clicked") end, draw = function()
            d.push() d.style{{background_color = "#000000"}} d.clear(-100) d.pop()
            {drawing}
        end}}""")
    project.write("input.txt", "".join(event + "\n" for event in events))
    done = project.run("ncplay", PACK, "--headless", "--validate", "--frames", frames, "--size", f"{WIDTH}x{HEIGHT}",
                       "--input", "input.txt", "--screenshot", "build/shot.png")
    assert done.stderr == ""
    return decode(project.root / "build/shot.png")[..., :3], done.stdout


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def only(picture, color):
    return (picture == color).all(axis=2)


def light(picture):
    """The linear value of green, which is the share of a pixel that white covers."""
    encoded = picture[..., 1] / 255
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def test_shapes_land_on_their_pixels(project):
    picture, _ = play(project, """
        d.style{fill_color = "#ff0000"} d.rect(10, 10, 20, 10, 1)
        d.style{fill_color = "#00ff00", anchor = "bottom_right"} d.rect(40, 20, 20, 10)
        d.style{fill_color = {1, 1, 1, 0.5}, anchor = "center"} d.rect(60, 15, 10, 10)
        d.line(10, 30, 50, 30) d.line(60, 30, 60, 40)
        d.style{anchor = "top_left", fill_color = "#0000ff", outline_width = 2} d.rect(80, 10, 20, 20)
        d.texture("quarters.png", 110, 10, 16, 16) d.texture("quarters.png", 130, 10, -8, 8)
        d.texture("quarters.png", 150, 10, 0, 0, 0, {4, 0, 4, 4})
        d.viewport(200, 10, 10, 10) d.style{outline_width = 0} d.scale(2) d.rect(2, -50, 100, 100)""")
    expected = np.zeros_like(picture)
    for left, top, right, bottom, color in [
            (10, 10, 30, 20, RED), (30, 10, 40, 20, GREEN), (55, 10, 65, 20, [188] * 3), (10, 30, 50, 31, WHITE),
            (60, 30, 61, 40, WHITE), (80, 10, 100, 30, WHITE), (82, 12, 98, 28, BLUE), (150, 10, 154, 14, GREEN),
            (110, 10, 126, 26, np.kron(TEXTURES["quarters.png"], np.ones((2, 2, 1)))),
            (130, 10, 138, 18, TEXTURES["quarters.png"][:, ::-1]), (204, 10, 210, 20, BLUE)]:
        expected[top:bottom, left:right] = color
    assert np.abs(picture - expected).max() <= 1


def test_edges_are_a_pixel_wide_at_any_scale(project):
    picture, _ = play(project, """
        d.push() d.translate(80, 60) d.rotate(20) d.scale(1000) d.ellipse(0, 0, 0.06, 0.03) d.pop()
        d.push() d.translate(200, 10) d.rotate(30) d.scale(0.01, 0.02) d.rect(0, 0, 8000, 2000) d.pop()
        d.style{line_width = 0.25} d.line(20, 150, 100, 210)""")
    covered = light(picture)
    for part, area, outline in [(covered[:120, :160], math.pi * 60 * 30, 291), (covered[:120, 160:], 3200, 240),
                                (covered[120:], 25, 200)]:
        assert part.sum() == pytest.approx(area, rel=0.01)
        assert outline / 2 < np.sum((part > 0.01) & (part < 0.99)) < outline * 1.1


def test_large_text_has_the_fonts_outline(project):
    picture, _ = play(project, 'd.style{text_size = 150} d.text("AVg", 5, 0)')
    reference = Image.new("L", (WIDTH * 4, HEIGHT * 4))
    font = ImageFont.truetype("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", 600)
    ImageDraw.Draw(reference).text((20, 139 * 4), "AVg", 255, font, anchor="ls")
    expected = np.asarray(reference.reduce(4)) / 255
    assert np.abs(light(picture) - expected).sum() < 0.03 * expected.sum()


def test_wrapped_text_fills_its_measured_box(project):
    picture, printed = play(project, """
        local text = "Très many words, which wrap, and a missing \\u{4E00} among them: Supercalifragilistic, gently"
        d.style{text_size = 20, align = "right", valign = "bottom"}
        d.text(text, 300, 230, 150) print(d.measure(text, 150))""")
    width, height = map(float, printed.split())
    left, top, right, bottom = box_of(light(picture) > 0.25)
    assert 120 < width <= 150 and height > 5 * 20
    for margin in (left - (300 - width), top - (230 - height), 300 - right, 230 - bottom):
        assert -1 <= margin <= 4


def widget(left, top, right, bottom, anchor=(0, 0), parent="main", rect=None, **components):
    place = {"anchor_min": anchor, "anchor_max": anchor, "offset_min": [left, top], "offset_max": [right, bottom]}
    return {"parent": parent, "components": {"UIRect": place | (rect or {}), **components}}


def test_images_fit_slice_clip_and_fade(project):
    picture, _ = play(project, 'd.style{fill_color = "#0000ff"} d.rect(300, 220, 5, 5) d.rect(310, 220, 5, 5, 1)', {
        "corner": widget(-30, -30, 0, 0, anchor=(1, 1), UIImage={"color": "#ff0000"}),
        "sliced": widget(0, 0, 40, 20, UIImage={"texture": "frame.png", "border": [2, 2, 2, 2]}),
        "contained": widget(50, 0, 66, 8, UIImage={"texture": "quarters.png", "fit": "contain"}),
        "covering": widget(70, 0, 78, 4, UIImage={"texture": "quarters.png", "fit": "cover"}),
        "window": widget(100, 0, 110, 10, rect={"clip": True, "opacity": 0.5}),
        "inside": widget(5, 5, 50, 50, parent="window", UIImage={})})
    expected = np.zeros_like(picture)
    for left, top, right, bottom, color in [
            (290, 210, 320, 240, RED), (310, 220, 315, 225, BLUE), (0, 0, 40, 20, WHITE), (2, 2, 38, 18, GREEN),
            (54, 0, 62, 8, TEXTURES["quarters.png"]), (70, 0, 78, 4, TEXTURES["quarters.png"][2:6]),
            (105, 5, 110, 10, [188] * 3)]:
        expected[top:bottom, left:right] = color
    assert np.abs(picture - expected).max() <= 1


@pytest.mark.parametrize("events, face, printed", [
    (["0 mouse move 20 20"], GREEN, ""),
    (["0 mouse move 20 20", "1 mouse down left"], BLUE, ""),
    (["0 key down tab", "1 key down enter", "2 key up enter"], RED, "clicked\n"),
])
def test_a_button_looks_as_it_is(project, events, face, printed):
    looks = {"color": "#ff0000", "hover_color": "#00ff00", "pressed_color": "#0000ff", "disabled_color": "#808080",
             "focus_color": "#ffff00", "on_click": "answer"}
    picture, output = play(project, events=events, frames=3, entities={
        "on": widget(10, 10, 110, 50, UIButton=looks, UIText={"text": "H"}),
        "off": widget(10, 60, 110, 100, UIButton=looks | {"enabled": False})})
    assert output == printed
    assert picture[30, 20].tolist() == face and picture[80, 20].tolist() == [128] * 3
    assert picture[10, 10].tolist() == BLACK, "the corner is round"
    assert only(picture, [255, 255, 0]).any() == ("tab" in events[0])
    left, top, right, bottom = box_of(only(picture, WHITE))
    assert np.allclose([(left + right) / 2, (top + bottom) / 2], [60, 30], atol=1)
