"""The commands of docs/ci.md are those of `ncbuild init`, and pass on a pull request to a new project."""
import re

from harness import ROOT


def test_the_recipe_runs(project):
    commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)[1].splitlines()
    project.run("ncbuild", "init", ".")
    workflow = project.read(".github/workflows/game.yml")
    assert [command for command in commands if command not in workflow] == []

    project.run("bash", "-ec",
                """git init -q; git add -A; git -c user.name=T -c user.email=t@example.invalid commit -qm Start
                                  git update-ref refs/remotes/origin/main HEAD""")
    scene = next(project.root.rglob("*.scene.json")).relative_to(project.root)
    project.run("scenec", "add", scene, "newcomer")
    script = "\n".join(command for command in commands if not command.startswith("gh "))
    project.run("bash", "-ec", script.replace("--frames 60", "--frames 1 --size 64x64"),
                env={"GITHUB_BASE_REF": "main"})
    assert "| newcomer | added |" in project.read("impact.md") and "<img" in project.read("impact.html")
