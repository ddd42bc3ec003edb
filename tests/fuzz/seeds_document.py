"""JSON as people save it."""
TEXT = ('// a\r\n{"entities": { /* b */ "\\u00e9\\ud83d\\ude00": {"n": [1e9, -0.5, true, null,], '
        '"s": "a//b"}, // c\n"b": {}}}')


def seeds(project):
    return [TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")] + [b"[[], {}, 1" + b"0" * 70 + b"]"]
