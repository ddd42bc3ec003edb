#!/usr/bin/env python3
"""Checks that every #include follows the layering in docs/architecture.md."""
import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])(.+?)[">]')

# In each group a folder may include the layers before its own; folders that share a layer are strangers.
FORMATS = [["base"], ["schema"], ["pack"]]
TOOLS = FORMATS + [["source"], ["sandbox"], ["import"], ["cook"], ["ncbuild", "scenec", "prefabdiff", "gen"]]
RUNTIME = FORMATS + [["sandbox"], ["core"], ["assets"], ["world"], ["platform"], ["draw"],
                     ["render", "physics", "audio"], ["script"], ["app"], ["player"]]
FOLDERS = {folder for layer in TOOLS + RUNTIME for folder in layer}

# The folders that may include each foreign header.
HOMES = {
    r"assimp/|libqhull": {"import"},
    r"(cjson/)?cJSON\.h": {"source", "import", "cook", "scenec", "prefabdiff"},
    r"meshoptimizer\.h": {"pack", "import"},
    r"zstd": {"pack", "cook"},
    r"(stb/)?stb_(?!vorbis)": {"base", "import"},
    r"stb_vorbis": {"import", "audio"},
    r"curl/": {"cook"},
    r"vulkan/": {"render", "platform"},
    r"GLFW/|ini\.h": {"platform"},
    r"ode/": {"physics"},
    r"AL/": {"audio"},
    r"lua\.h|lualib\.h|lauxlib\.h": {"sandbox", "script", "import"},
}
SYSTEM = re.compile(r"sys/|(unistd|fcntl|dirent|poll|pthread|sched|signal|spawn|dlfcn|link)\.h")


def may_include(folder: str, other: str) -> bool:
    if folder == other:
        return True
    if folder == "player":
        return other == "base"
    for group in (TOOLS, RUNTIME):
        layer_of = {name: index for index, layer in enumerate(group) for name in layer}
        if folder in layer_of and not layer_of.get(other, len(group)) < layer_of[folder]:
            return False
    return True


def objection(path: Path, quote: str, header: str) -> str:
    folder = path.parts[0] if path.parts[0] == "sandbox" else path.parts[1]
    other = header.split("/")[0]
    if folder == "include":
        return "" if re.match(r"nckit/|std\w+\.h", header) else "a public header includes only its like"
    if folder not in FOLDERS:
        return f"{folder}/ has no place in the layering"
    if quote == '"':
        allowed = header.endswith(".inc") or (other in FOLDERS and may_include(folder, other))
        return "" if allowed else f"{folder}/ may not include {header}"
    if other == "nckit" and path.parts[0] != "runtime" and header != "nckit/types.h":
        return "outside the runtime, only <nckit/types.h> is shared"
    if SYSTEM.match(header) and not (folder == "base" and path.name.startswith("os_")):
        return "system calls belong in formats/base/os_*.c"
    for pattern, homes in HOMES.items():
        if re.match(pattern, header) and folder not in homes:
            return f"<{header}> belongs in {', '.join(sorted(homes))}"
    return ""


def objections(root: Path) -> Iterator[str]:
    for group in ("formats", "sandbox", "tools", "runtime"):
        for file in sorted((root / group).rglob("*.[ch]")):
            path = file.relative_to(root)
            for number, line in enumerate(file.read_text().splitlines(), 1):
                found = INCLUDE.match(line)
                if found and (reason := objection(path, *found.groups())):
                    yield f"{path}:{number}: {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(objections(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT)) or 0)
