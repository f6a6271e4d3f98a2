"""Writes a paper's text into a drafted file so that it stays text."""

import json
import re

_LONGEST_COMMENT = 100
_PLAIN = re.compile(r"(?!null$)[a-z0-9][\w./+-]*( [\w./+-]+)*", re.IGNORECASE | re.ASCII)


def scalar(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)


def comment(text: str) -> str:
    words = "".join(filter(str.isprintable, " ".join(text.split())))
    return f"# {words[:_LONGEST_COMMENT]}{'…' * (len(words) > _LONGEST_COMMENT)}"
