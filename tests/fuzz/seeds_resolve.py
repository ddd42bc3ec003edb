import json
from random import Random

from cli.prefab_trees import COMPONENTS, random_files


def seeds(project):
    def seed(files):
        documents = {path.removeprefix("parts/"): {"entities": entities} for path, entities in files.items()}
        documents["m.material.json"] = {"color": "#ff8000"}
        documents["project.json"] = {
            "start": "main.scene.json", "include": ["**/[a-r]*.json", {"match": "builtin:cube", "as": "hull"}],
            "import": [{"match": "*", "ranges": [[1, 2]], "up": "z"}], "components": COMPONENTS}
        documents["main.scene.json"]["entities"]["x"] = {
            "components": {"MeshRenderer": {"mesh": "builtin:cube", "material": "m.material.json"}, "Script": {}}}
        texts = [json.dumps(documents[path], separators=(",", ":")) for path in sorted(documents)]
        return "\0".join(texts).replace("parts/", "").encode()

    return [seed(random_files(Random(number))) for number in range(6)]
