"""Reads the proposals out of a model's reply, which may be anything."""

import json
import re

from tasks.project.answers import Proposal

_MOST_PROPOSALS = 40
_LONGEST_VALUE = 1500
_KEYS = (
    *("kind", "note_quote", "paper_quote", "reason", "aspect", "value", "quote"),
    *("table", "row", "column", "baseline_row", "baseline_column", "figure"),
)
_START = re.compile(r'\{\s*"proposals"|\[\s*[{\]]')
# Numbers stay as they were written: 28.40 is not 28.4.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)


def parse_proposals(reply: str) -> list[Proposal] | None:
    """None if it has no list of them. Models put their reasoning or a code fence around it."""
    reply = reply.rpartition("</think>")[2]
    if "<think>" in reply or not (start := _START.search(reply)):
        return None
    try:
        found, _ = _DECODER.raw_decode(reply, start.start())
    except (ValueError, RecursionError):
        return None
    listed = found["proposals"] if isinstance(found, dict) else found
    if not isinstance(listed, list):
        return None
    return [_proposal(it) for it in listed[:_MOST_PROPOSALS]]


def _proposal(given: object) -> Proposal:
    values = {key: given.get(key) for key in _KEYS} if isinstance(given, dict) else {}
    texts = {key: printable_line(it) for key, it in values.items() if isinstance(it, str)}
    return {key: it for key, it in texts.items() if 0 < len(it) <= _LONGEST_VALUE}


def printable_line(text: str) -> str:
    """Without line breaks, terminal escapes, or halves of characters that no file can hold."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
