"""The words that deny a ranking, hedge it, or say how widely it holds."""

import re
from itertools import count
from typing import Literal

from tasks.extract.rankings.predicates import any_of

Extent = Literal["plain", "all", "all_datasets", "most", "count", "average", "some"]

NOT_ASSERTED = any_of(
    r"may|might|could|would|should|if|whether|expect(?:s|ed)? (?:that|to)|hypothes\w+|hope|aims?"
    r"|assum\w+|believe|suppose|likely|possibl[ey]|potential(?:ly)?|in order to|denotes?|means"
    r"|why|how|(?:reported|shown|known|found|claimed) to|previous(?:ly)? \w+ (?:show|f[io]u?nd)\w*"
    r"|et al\.?,?[ \0]+(?:also )?(?:show|f[io]u?nd|report|observ|demonstrat|not)\w*"
    r"|none|neither|nor"
)
"""A guess, a condition or another paper's finding, which this paper's tables need not show."""
ADDS_TO = any_of(r"further \w+ the (?:results?|performance|accuracy|scores?) of")
"""What further improves a system is added to it, and is not its rival."""
NEGATION = any_of(r"not(?! only)|\w+n['’]t|cannot|never|no|fail(?:s|ed|ing)? to|unable to")
BY_MUCH = any_of(
    r"(?:significant|substantial|considerabl|noticeabl|notabl|dramatical|drastical|marked|great"
    r"|clear|meaningful|vast)(?:e|ly|y)?|much|far|(?:large|wide|big) margins?"
)
OR_EQUAL = any_of(r"(?:match\w*|equal\w*|compar\w+|competitive|par|similar\w*|close)(?: \w+)?,? or")

_NUMBER_WORDS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_NUMBER = rf"\d{{1,3}}|{_NUMBER_WORDS}"
_COUNT = any_of(rf"({_NUMBER})(?: (?:out )?of (?:the |all )?|/)({_NUMBER})(?![.,]\d)")
_TOTAL = any_of(rf"(?:(?:all|the) ({_NUMBER})|both)((?: [a-z-]+){{0,3}}? [a-z]+(?<!ou|.s)s)")
_EVERYWHERE = r"(?:on|in|for|across|under) (?:all|every|each|both)"
# The weakest reading comes first, so that "almost all" is not "all".
_EXTENTS: dict[Extent, re.Pattern[str]] = {
    "some": any_of(
        r"some|sometimes|occasionally|several|certain|a few|up to|(?:appear|seem)s? to|or|many"
        r"|can(?! be seen| see| observe| not)|(?:almost|nearly)(?! all| every| always)"
        rf"|(?:on|in|for) (?:only )?(?:{_NUMBER}) (?:\w+ )?"
        r"(?:task|dataset|case|metric|benchmark|language|setting)s?"
    ),
    "average": any_of(r"average|averaged (?:over|across)|overall(?!,)|in aggregate|mean"),
    "most": any_of(
        r"most(?:ly)?|majority|almost|nearly|generally|in general|usually|typically|often"
        r"|largely|tends? to|virtually|various|multiple|range of"
    ),
    "all": any_of(
        rf"{_EVERYWHERE}(?: [\w-]+){{0,3}}? "
        r"(?:metric|measure|setting|case|condition|criteria|scenario|configuration)s?"
        r"|across the board"
    ),
    "all_datasets": any_of(
        rf"{_EVERYWHERE}|consistent(?:ly)?(?! with)|always|uniformly|universally|necessarily"
    ),
}


def extent_of(words: str) -> tuple[Extent, tuple[int, int] | None]:
    """How widely a ranking is said to hold, with the 4 and the 5 of "on 4 of 5 tasks"."""
    if found := _COUNT.search(words):
        some, of = map(_number, found.groups())
        if 0 < some <= of:
            return "count", (some, of)
    return next((name for name, it in _EXTENTS.items() if it.search(words)), "plain"), None


def stated_total(words: str) -> tuple[int, tuple[int, int]] | None:
    """The 3 of "on all three citation graphs", and where the words after it stand."""
    found = _TOTAL.search(words)
    return (_number(found[1] or "two"), found.span(2)) if found else None


def _number(word: str) -> int:
    spelled = dict(zip(_NUMBER_WORDS.split("|"), count(1)))
    return int(word) if word.isdigit() else spelled.get(word.lower(), 0)
