"""The sample game: how soon a save shows, and whether playing for long takes more memory."""
import shutil
import statistics
import subprocess
import time

from harness import ROOT

PACK = "build/sample.ncpak"


def seconds_to_show(bench, file, old, new):
    """From writing a file until the running player has applied it."""
    options = {"cwd": bench.folder, "env": bench.env, "stdout": subprocess.DEVNULL, "text": True}
    builder = subprocess.Popen(["ncbuild", "watch"], stderr=subprocess.DEVNULL, **options)
    player = subprocess.Popen(["ncplay", PACK, "--scene", "solar", "--no-render", "--watch"],
                              stderr=subprocess.PIPE, **options)
    try:
        time.sleep(1)
        text, seconds = (bench.folder / file).read_text(), []
        assert old in text
        for edit in range(9):
            began = time.perf_counter()
            (bench.folder / file).write_text(text.replace(old, new % (edit + 2)))
            assert "reloaded" in player.stderr.readline()
            seconds.append(time.perf_counter() - began)
            time.sleep(0.21)
        return statistics.median(seconds)
    finally:
        for process in (player, builder):
            process.terminate()
            process.wait()


def peak_memory(bench, minutes):
    """Plays the shooter, weaving and firing, and starts again whenever it ends."""
    frames, lines = minutes * 3600, []
    for frame in range(0, frames, 60):
        key = "up" if frame // 60 % 4 in (0, 3) else "down"
        lines += [f"{frame} key down {key}", f"{frame + 12} key up {key}", f"{frame + 13} key down space",
                  f"{frame + 58} key up space", f"{frame + 30} mouse move 640 384", f"{frame + 30} mouse down left",
                  f"{frame + 31} mouse up left"]
    (bench.folder / "input.txt").write_text("\n".join(lines))
    return bench.once("ncplay", PACK, "--scene", "shooter", "--no-render", "--input", "input.txt", "--frames", frames,
                      "--set", "game.save_folder=saves").memory


def run(bench):
    shutil.copytree(ROOT / "sample_project", bench.folder, dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns("build", ".nc"))
    bench.once("ncbuild", "build")
    bench.ratio("Peak memory after 10 minutes of the shooter", peak_memory(bench, 10),
                "after 3", peak_memory(bench, 3), 1.05, "B")
    bench.ratio("From saving a scene until it is applied",
                seconds_to_show(bench, "scenes/solar.scene.json", '"distance_scale": 1', '"distance_scale": %d'),
                "the limit", 0.1, 1)
    bench.ratio("From saving a script until it is applied",
                seconds_to_show(bench, "scripts/solar.lua", "text_size = 15", "text_size = %d"), "the limit", 0.1, 1)
