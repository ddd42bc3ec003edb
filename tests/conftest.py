import os
import subprocess

import pytest

from game import Game
from harness import Project


@pytest.fixture
def project(tmp_path):
    """An empty folder in which to write files and run the programs."""
    project = Project(tmp_path / "project")
    yield project
    project.close()


@pytest.fixture
def display():
    """A private X server; the value suits DISPLAY."""
    reader, writer = os.pipe()
    server = subprocess.Popen(["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x720x24", "-nolisten", "tcp",
                               "-noreset"], pass_fds=[writer], stderr=subprocess.DEVNULL)
    os.close(writer)
    with os.fdopen(reader) as numbers:
        yield ":" + numbers.readline().strip()
    server.terminate()
    server.wait()


@pytest.fixture
def game(project):
    return Game(project)
