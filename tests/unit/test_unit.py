"""Runs each cmocka program, in an empty folder with the four programs on PATH."""
import pytest

from harness import BUILD, ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("test_*.c")))
def test_program(project, name):
    assert "[  PASSED  ]" in project.run(BUILD / "tests" / name, timeout=600).stderr
