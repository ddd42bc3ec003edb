"""The fuzz targets, and the inputs that each starts from."""
import importlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
NAMES = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))


def starting_inputs(name, project):
    findings = [path.read_bytes() for path in sorted(HERE.glob(f"findings/{name}/*"))]
    return list(importlib.import_module(f"seeds_{name}").seeds(project)) + findings
