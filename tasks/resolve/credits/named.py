"""Finds the pairs of systems that a sentence with no number may compare."""

import re
from collections.abc import Iterator
from itertools import islice

from tasks.extract.figures.clauses import COMPARISON
from tasks.resolve.credits.accounts import BUNDLE, Credit, only_describes
from tasks.resolve.credits.changes import own_name
from tasks.resolve.credits.tables import FactorTable, Pair
from tasks.resolve.label_spellings import Sureness
from tasks.resolve.mentions import MentionIndex
from tasks.resolve.row_factors import System

_MOST_PAIRS = 4
_WINS_BY = re.compile(
    r"\b(?:outperform|surpass|state[- ]of[- ]the[- ]art|SOTA)[^;]{0,120}?\b(?:due to|thanks to"
    r"|owing to|because of|by(?= [a-z]+ing\b))",
)
_OUR_SYSTEM = re.compile(r"(?:\w+, )?[Oo]ur (?:model|method|approach|system)\b")


def named_pairs(
    credit: Credit, table: FactorTable, mentions: MentionIndex
) -> Iterator[tuple[System, System]]:
    """The closest pairs that differ in a credited technique, and rows set against each other."""
    phrases = [text for phrase, text in credit.phrases if phrase.cue != "comparison"]
    for factor, words in table.techniques.items():
        if any(it.has(words) for it in phrases):
            yield from table.pairs_by_factor.get(factor, [])[:_MOST_PAIRS]
    text = credit.text.text
    if not (credit.phrases and (marker := COMPARISON.search(text))):
        return
    sides = []
    found = mentions.find(text, table.loaded.name, Sureness.FRAGMENT)
    for start, end in ((0, marker.start()), (marker.end(), len(text))):
        labels = {
            label
            for it in found
            if it.axis == table.axis and start <= it.start < end
            for label in it.labels
        }
        # A name may also stand in a column of its own, and so in no label.
        side = text[start:end]
        sides.append(
            [it for it in table.systems if it.label in labels or _is_in(own_name(it), side)]
        )
    pairs = (
        (rival, subject)
        for subject in sides[0]
        for rival in sides[1]
        if rival is not subject and rival.group == subject.group
    )
    # What only another table shows must not decide, or the one fair pair would hide all the rest.
    closest = sorted(
        islice(pairs, _MOST_PAIRS**3),
        key=lambda pair: sum(not it.table for it in table.changes(*pair)),
    )
    yield from closest[:_MOST_PAIRS]


def _is_in(name: str, text: str) -> bool:
    return bool(name and name in text and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


def against_best_rival(
    credit: Credit, table: FactorTable, mentions: MentionIndex
) -> tuple[str, Pair] | None:
    """What a win is credited to, and the best own and rival systems, if no rival is a variant."""
    text = credit.text.text
    if not (table.is_short and table.scores and (wins := _WINS_BY.search(text))):
        return None
    after = text[wins.end() :]
    words = next((it.words for it in credit.stated.phrases if it.words in after), None)
    found = mentions.find(text, table.loaded.name)
    labels = {label for it in found if it.start < wins.start() for label in it.labels}
    labels &= set(mentions.own(table.loaded.name, table.axis))
    column = table.main_columns[-1]
    scores = table.scores[column]
    # Where no row is marked, a paper's own systems come last.
    if not labels and _OUR_SYSTEM.match(text) and (last := own_name(table.systems[-1]).split()):
        labels = {it.label for it in table.systems if own_name(it).split()[:1] == last[:1]}
    own = [it for it in scores if it.label in labels]
    rivals = [it for it in scores if it.label not in labels]
    if not (words and own and rivals) or BUNDLE.search(words):
        return None
    for rival in rivals:
        names = [it for it in table.changes(rival, own[-1]) if it.source == "name"]
        if not names or only_describes(names[0]):
            return None
    cell = table.cell(own[-1], column)
    best = 0 if cell and cell.better == "lower" else -1
    return words, Pair(rivals[best], own[best], column)
