from game import Game
from harness import ROOT
from test_bundle_for_windows import windows_file


def seeds(project):
    yield b"\0" b"1 key down a\n2 mouse move 1.5 2 # why\n3 pad axis left_x -1\n4 window size 64 48\n5 window close"
    yield b"\1" + (ROOT / "sample_project/config.ini").read_bytes() + b'[packs]\npaths=a,"b"\n[time]\nfixed_step=1/30'
    source = b"return {}"
    yield b"\2\1\0\0\0\0\0\0\0" + len(source).to_bytes(8, "little") + source
    Game(project).start('nc.save("slot", {1, 2.5, "text", at = nc.vec3(1, 2, 3), deep = {true}})')
    save, = project.root.parent.glob("user-data/nckit/*/slot.ncsave")
    yield b"\3" + save.read_bytes()[:-8]
    name, key = ((len(text).to_bytes(8, "little") + text) for text in (b"jump", b"space"))
    yield b"\4" + name + bytes(12) + b"\1\0\0\0" + key
    yield b"\5" b"out.png: a.xcf b\\ c.txt \\\r\n  C:\\art\\d$$.png # why\n\nb\\#: \n"
    yield b"\6" + windows_file("KERNEL32.dll", "a.dll")
