"""Scripts against plain Lua."""
import json
import statistics
from pathlib import Path

from harness import write_scene

ENTITIES, FRAMES = 10000, 300
PLAIN = Path(__file__).with_name("plain_tables.lua")
MOVER = """
return {
  properties = {speed = 2.0},
  update = function(self, dt)
    local t = self.entity:get("Transform")
    t.position = t.position + nc.vec3(self.speed * dt, 0, 0)
  end,
}"""


def run(bench):
    (bench.folder / "project.json").write_text("{}")
    (bench.folder / "mover.lua").write_text(MOVER)
    write_scene(bench.folder / "main.scene.json",
                {f"e{index}": {"components": {"Script": {"path": "mover.lua"}}} for index in range(ENTITIES)})
    bench.once("ncbuild", "build")
    ours, plain = [], []
    for _ in range(5):
        stats = bench.output("ncplay", "build/game.ncpak", "--no-render", "--frames", FRAMES, "--stats", "-")
        ours.append(json.loads(stats)["frame_ms"]["p50"] / 1000)
        plain.append(float(bench.output("lua5.4", PLAIN, "mover.lua", ENTITIES, FRAMES)))
    bench.ratio("A frame of 10,000 scripts that move their entity", statistics.median(ours), "plain Lua tables",
                statistics.median(plain), 1.5)
