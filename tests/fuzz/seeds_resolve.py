import json
from random import Random

from cli.prefab_trees import COMPONENTS, random_files
from harness import ROOT

RULE = {"where": ["id~*", "!Light", "flags!=static", "layer<9"], "severity": "warning",
        "require": ["Transform.position.x>=1", "MeshRenderer.mesh=builtin:cube", "Script.properties.a=[1]", "parent"]}


def seeds(project):
    def seed(files, **keys):
        documents = {path.removeprefix("parts/"): {"entities": entities} for path, entities in files.items()}
        documents["m.material.json"] = {"color": "#ff8000"}
        documents["project.json"] = {
            "start": "main.scene.json", "include": ["**/[a-r]*.json", {"match": "builtin:cube", "as": "hull"}],
            "import": [{"match": "*", "ranges": [[1, 2]], "up": "z"}], "components": COMPONENTS, **keys}
        documents["main.scene.json"]["entities"]["x"] = {
            "components": {"MeshRenderer": {"mesh": "builtin:cube", "material": "m.material.json"}, "Script": {}}}
        texts = [json.dumps(documents[path], separators=(",", ":")) for path in sorted(documents)]
        return "\0".join(texts).replace("parts/", "").encode()

    frozen = json.loads((ROOT / "tests/data/v2/project/project.json").read_text())
    extras = [{key: frozen[key]} for key in ("packs", "presets", "budgets", "converters", "import", "actions")]
    extras.append({"rules": {"a": RULE}, "messages": [{"match": "main.*", "code": "rule:a", "severity": "note"}]})
    return [seed(random_files(Random(number)), **keys) for number, keys in enumerate(extras)]
