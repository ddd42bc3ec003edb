"""The public suites of JSON and of RFC 6902."""
import json

from harness import SHARED

CORPUS = SHARED / "corpus/json"


def test_valid_json_is_read_but_for_repeated_keys_and_nul(project):
    paths = sorted((CORPUS / "JSONTestSuite").glob("y_*.json"))
    assert paths
    copies = [project.write(path.name, path.read_bytes()) for path in paths]
    refused = {d["file"]: d for d in project.diagnostics("scenec", "fmt", *(copy.name for copy in copies))}
    assert len(refused) == 4
    for path, copy in zip(paths, copies):
        if path.name in refused:
            assert refused[path.name]["code"] == "duplicate-key" or "NUL" in refused[path.name]["message"]
        else:
            assert json.loads(copy.read_bytes()) == json.loads(path.read_bytes())


def test_json_patch_suite(project):
    cases = [case for name in ("tests.json", "spec_tests.json")
             for case in json.loads((CORPUS / "json-patch-tests" / name).read_text()) if not case.get("disabled")]
    assert cases
    for case in cases:
        before = json.dumps(case["doc"])
        project.write("doc.json", before)
        project.write("patch.json", json.dumps(case["patch"]))
        project.run("prefabdiff", "apply", "doc.json", "patch.json", status=int("error" in case))
        if "error" in case:
            assert project.read("doc.json") == before, case
        elif "expected" in case:
            assert json.loads(project.read("doc.json")) == case["expected"], case
