"""Runs the benchmarks named (default: all) and prints one Markdown table: run.py [NAME...]"""
import importlib
import sys
import tempfile
from pathlib import Path

from harness import Bench


def main(names):
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if not set(names) <= set(known):
        sys.exit(f"the benchmarks are: {' '.join(known)}")
    print("| What | nckit | Against | Ratio | Target |\n|---|---|---|---|---|")
    for name in names or known:
        with tempfile.TemporaryDirectory(prefix="nckit-bench-") as folder:
            importlib.import_module(f"bench_{name}").run(Bench(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
