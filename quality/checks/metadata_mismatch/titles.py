"""Says how a note's title stands to its paper's, from their stored keys."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from warehouse.reader import Row

# What a first page prints after a title, and is no part of it.
_AFTER_A_TITLE = re.compile(
    r"\W*(?:\w+ )?(?:supplement|appendi|technical report|preprint|version|draft|abstract)",
    re.IGNORECASE,
)
_SMALL_WORDS = "a an and as at but by for from in into of on or over the to via with"


class Likeness(Enum):
    """From the closest to the farthest."""

    AGREES = auto()
    """The same, or annotated, or without a whole part such as its subtitle."""
    CUT_SHORT = auto()
    DIFFERS = auto()


def likeness(ours: Row, theirs: Sequence[Row]) -> tuple[Likeness, Row]:
    """With the closest of the paper's titles, or else its first."""
    keys = set(ours["keys"])
    for title in theirs:
        if keys & {*title["keys"], *title["part_keys"]} or {*ours["part_keys"]} & {*title["keys"]}:
            return Likeness.AGREES, title
    for title in (it for it in theirs if keys & {*it["beginning_keys"]}):
        rest = _rest(ours["title"], title["title"])
        is_meant = ours["title"].endswith(("…", "...")) or _AFTER_A_TITLE.match(rest)
        # One more word on a first page may be a footnote's mark.
        is_noise = title["role"] == "printed" and len(rest.split()) < 2
        return Likeness.AGREES if is_meant or is_noise else Likeness.CUT_SHORT, title
    return Likeness.DIFFERS, theirs[0]


def to_write(ours: str, theirs: str) -> str:
    """The paper's title. If that is printed in capitals, each word has the note's own case."""
    if not theirs.isupper():
        return theirs
    known = {it: it for it in _SMALL_WORDS.split()}
    known = {it.lower(): it for it in re.findall(r"\w+", ours)} | known

    def cased(word: re.Match[str]) -> str:
        text = known.get(word[0].lower(), word[0].capitalize())
        starts_a_part = theirs[: word.start()].rstrip()[-1:] in ("", ":", "?")
        return text.capitalize() if starts_a_part and text in _SMALL_WORDS.split() else text

    return re.sub(r"\w+(?:['’]\w+)?", cased, theirs)


def _rest(beginning: str, title: str) -> str:
    letters = sum(map(str.isalnum, beginning))
    ends = [found.end() for found in re.finditer(r"[^\W_]", title)]
    return title[ends[min(letters, len(ends)) - 1] :]
