"""Builds the fuzz targets with libFuzzer and runs them, one to a core."""
import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path[1:1] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("", "cli", "player")]
from harness import ROOT, Project, environment  # noqa: E402
from targets import NAMES, starting_inputs  # noqa: E402


def fuzz(name, seconds):
    work = ROOT / "build/fuzz/work" / name
    (work / "corpus").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for index, data in enumerate(starting_inputs(name, Project(Path(folder) / "project"))):
            (work / "corpus" / f"seed-{index}").write_bytes(data)
    with open(work / "log", "w") as log:
        status = subprocess.call([ROOT / f"build/fuzz/fuzz/fuzz_{name}", "corpus", f"-max_total_time={seconds}",
                                  "-timeout=25", "-rss_limit_mb=3072"], cwd=work, env=environment(), stdout=log,
                                 stderr=log)
    last_line = (work / "log").read_text(errors="replace").strip().splitlines()[-1]
    print(f"{name}: {last_line if status == 0 else f'FAILED, see {work}/log'}", flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("names", nargs="*", default=NAMES)
    options = parser.parse_args()
    programs = [f"build/fuzz/fuzz/fuzz_{name}" for name in options.names]
    subprocess.run(["make", "config=fuzz", *programs], cwd=ROOT, env=environment(MAKELEVEL="0"), check=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        return int(not all(list(pool.map(lambda name: fuzz(name, options.seconds), options.names))))


if __name__ == "__main__":
    sys.exit(main())
