"""Reads "more layers help" as a comparison of the rows with the most and the fewest layers."""

import re
from dataclasses import replace

from tasks.extract.rankings import StatedRanking
from tasks.resolve.label_spellings import words_of
from tasks.resolve.rankings.arms import Arms, Contest
from tasks.resolve.rankings.lines import Pairing, SystemLines
from tasks.resolve.rankings.words import ClauseWords, names_other_quantity, telling

_MORE = r"increasing|raising|(?:using |adding )?more|(?:using )?(?:an? )?(?:larger|higher|greater)"
_LESS = r"reducing|decreasing|lowering|(?:using )?(?:an? )?(?:fewer|smaller|lower)"
_SETTING = r"(?: the)?(?: (?:number|value|size) of)? (?P<setting>.+)"
_CHANGED = re.compile(rf"\s*(?:that )?(?:(?P<more>{_MORE})|{_LESS}){_SETTING}", re.IGNORECASE)
_WITH = re.compile(
    rf"\s*with (?:(?P<more>{_MORE}|the (?:growth|increase) (?:of|in))|{_LESS}){_SETTING}", re.I
)


def read_trend(
    ranking: StatedRanking, words: ClauseWords, lines: SystemLines
) -> tuple[StatedRanking, Arms] | None:
    """The ranking without the words that name the setting, and the rows that it compares."""
    if ranking.rival or ranking.form not in ("change", "comparative"):
        return None
    if found := _CHANGED.fullmatch(words.text, *ranking.subject):
        stated = replace(ranking, subject=(0, 0))
    elif found := _WITH.fullmatch(words.text, *ranking.measure):
        stated = replace(ranking, subject=(0, 0), measure=ranking.subject)
    else:
        return None
    name, rows = lines.swept
    named = {it.meaning for it in words_of(found["setting"])}
    if not name & named or names_other_quantity(telling(words_of(found["setting"]), name)):
        return None
    start, *changed = rows if found["more"] else rows[::-1]
    # A gain that ends before the last row is still a gain, so any changed row may bear it out.
    subjects = changed[-1:] if ranking.negated else changed
    return stated, Arms([Contest([Pairing(subjects, [start])])], [])
