"""A document, a NUL and a patch."""
import json

TARGETS = ['{ // a\r\n\t"a": [1, /* b */ 2 // c\r\n\t],\r\n\t// d\r\n\t"b": {"x~/": {}},\r\n}',
           '{"a":[1,2],"b":{"x~/":{}}}']
PATCHES = [
    [{"op": "add", "path": "/a/-", "value": {"k": [1]}}, {"op": "remove", "path": "/a/0"},
     {"op": "test", "path": "/a/0", "value": 2}, {"op": "replace", "path": "/a", "value": [3, 4]}],
    [{"op": "move", "from": "/a/1", "path": "/b/x~0~1/y"}, {"op": "copy", "from": "/b", "path": "/a/0"},
     {"op": "move", "from": "/b", "path": "/c"}]]


def seeds(project):
    return [f"{target}\0{json.dumps(patch)}".encode() for target in TARGETS for patch in PATCHES]
