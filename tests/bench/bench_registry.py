"""The registry against EnTT, on a million entities.

EnTT is looked for in $ENTT_PREFIX, build/peers and /usr: `micromamba create -p build/peers -c conda-forge entt`.
"""
import os
import statistics
import subprocess
from pathlib import Path

from harness import PROGRAMS, ROOT

RUNS = 7


def find_entt():
    prefixes = [os.environ.get("ENTT_PREFIX"), ROOT / "build/peers", "/usr"]
    folders = (Path(prefix).resolve() / "include" for prefix in prefixes if prefix)
    return next((folder for folder in folders if (folder / "entt/entt.hpp").exists()), None)


def steps(bench, program):
    return {step: float(figure) for step, figure in map(str.split, bench.output(PROGRAMS / program).splitlines())}


def run(bench):
    include = find_entt()
    if not include:
        bench.skip("The registry against EnTT", "no EnTT in $ENTT_PREFIX or build/peers")
        return
    subprocess.run(["make", "-s", "config=release", f"CXXFLAGS=-I{include}", "build/release/bench/entt_registry"],
                   cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    ours, theirs = zip(*((steps(bench, "world_registry"), steps(bench, "entt_registry")) for _ in range(RUNS)))
    assert len({figures.pop("checksum") for figures in ours + theirs}) == 1, "the two did different work"
    for step in ours[0]:
        mine, peer = (statistics.median(figures[step] for figures in side) * 1e-9 for side in (ours, theirs))
        bench.ratio(f"Registry: {step.replace('_', ' ')}, each of 1,000,000", mine, "EnTT", peer, 1.0)
