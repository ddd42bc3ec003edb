"""JSON as people write it, from a seed: any spacing, comments in every gap, trailing commas, shuffled keys."""
import json
import re

STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|//[^\r\n]*|/\*.*?\*/', re.S)


def untidy(value, random, tag="c", rate=0.15):
    """Every comment is unique, and starts with `tag`."""
    count = 0

    def gap():
        nonlocal count
        text = random.choice(["", " ", "\n", "\n  ", "\t", "\n\n"])
        while random.random() < rate:
            count += 1
            text += random.choice(["// {} ]\n", "/* {} \" */", "/* {}\n */ ", " // {}\n  "]).format(f"{tag}{count}")
        return text

    def write(item):
        if not isinstance(item, (dict, list)):
            return json.dumps(item)
        if isinstance(item, dict):
            members = [f"{json.dumps(key)}{gap()}:{gap()}{write(item[key])}"
                       for key in random.sample(list(item), len(item))]
        else:
            members = [write(element) for element in item]
        body = ",".join(gap() + member + gap() for member in members)
        body += "," if members and random.random() < 0.2 else ""
        return "{%s}" % (body + gap()) if isinstance(item, dict) else "[%s]" % (body + gap())

    return gap() + write(value) + gap()


def comments(text):
    return [" ".join(token.split()) for token in STRING_OR_COMMENT.findall(text) if token[0] == "/"]


def loads(text):
    """Reads JSON with comments and trailing commas."""
    plain = STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else " ", text.lstrip("\ufeff"))
    return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|,(\s*[}\]])', lambda found: found[1] or found[2], plain))
