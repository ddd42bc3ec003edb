"""Follows docs/tutorial.md: writes each block that is headed by a path, and runs each `sh` block."""
import re

from harness import ROOT


def test_the_tutorial_works_as_written(project):
    folder = "."
    page = (ROOT / "docs/tutorial.md").read_text()
    for language, path, text in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page, re.M | re.S):
        if language == "sh":
            folder = project.run("bash", "-ec", text + "pwd", cwd=folder).stdout.splitlines()[-1]
        else:
            project.write(f"{folder}/{path}", text)
    assert (project.root / "coins/build/level.png").exists()
    assert list((project.root / "coins/build/coins-linux").glob("*.ncpak"))
