import pytest

from harness import BUILD
from targets import NAMES, starting_inputs


@pytest.mark.parametrize("name", NAMES)
def test_seeds_and_findings_replay(project, name):
    files = [project.write(f"inputs/{index}", data) for index, data in enumerate(starting_inputs(name, project))]
    assert files
    assert f"replayed {len(files)}\n" in project.run(BUILD / "fuzz" / f"fuzz_{name}", *files).stdout
