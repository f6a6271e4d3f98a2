"""Ties a sentence's ranking to the cells that it compares, in each table that has them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tasks.extract.rankings import StatedRanking
from tasks.extract.sentences import Sentence
from tasks.resolve.label_spellings import Sureness
from tasks.resolve.mentions import AXES, Axis, Mention, MentionIndex, Scope
from tasks.resolve.rankings.arms import ArmReader, restated, within
from tasks.resolve.rankings.comparisons import Comparison, ComparisonReader, TiedRanking
from tasks.resolve.rankings.lines import SystemLines
from tasks.resolve.rankings.trends import read_trend
from tasks.resolve.rankings.words import ClauseWords

__all__ = ["Comparison", "RankingResolver", "TiedRanking"]

_REFERS_BACK = re.compile(r"\s*(?:it|(?:this|these) (?:results?|scores?|model|method))\s*", re.I)

_OUR_THING = re.compile(
    r"\s*((?:our|the proposed)(?: (?:proposed|new|best|final|full))? (?:model|method|approach"
    r"|system|agent|detector|classifier|predictor|solver|estimator|optimi[sz]er|policy|pipeline"
    r"|parser|tagger|recogni[sz]er|scheme|strategy|solution|design|tool|controller)s?)\s*",
    re.IGNORECASE,
)


class RankingResolver:
    """Ties rankings to the tables of one paper, whose labels `index` holds."""

    def __init__(self, index: MentionIndex) -> None:
        self._index = index
        self._lines: dict[tuple[str, Axis], SystemLines] = {}

    def ties(
        self, ranking: StatedRanking, sentence: Sentence, before: Sentence | None = None
    ) -> Iterator[TiedRanking]:
        """One for each table that has its subject and a rival. "It" refers to `before`."""
        words = ClauseWords(sentence.text)
        for table in self._index.tables:
            mentions = self._index.find(sentence.text, table, Sureness.FRAGMENT)
            mentions = [it for it in mentions if _is_name(sentence.text, it, ranking)]
            if before and _refers_back(ranking, sentence, before):
                mentions = [*self._antecedents(ranking, before, table), *mentions]
            own, is_guess = self._own_subject(ranking, sentence.text, mentions, table)
            tie = self._tie(ranking, words, [*own, *mentions], table)
            if tie := tie or self._trend(ranking, words, mentions, table):
                if is_guess:
                    tie.doubts.append("no label says which system is the paper's own")
                yield tie

    def scope(self, ranking: StatedRanking, sentence: Sentence, before: Sentence | None) -> Scope:
        """With "these results", it is the table that the sentence before cites."""
        if (
            before
            and before.tables
            and not sentence.tables
            and _refers_back(ranking, sentence, before)
        ):
            return self._index.scope(before)
        return self._index.scope(sentence)

    def _own_subject(
        self, ranking: StatedRanking, text: str, mentions: list[Mention], table: str
    ) -> tuple[list[Mention], bool]:
        """The lines of "our detector" or of the paper's own name, and whether they are a guess."""
        found = _OUR_THING.fullmatch(text, *ranking.subject)
        start, end = found.span(1) if found else ranking.subject
        is_own = found or self._index.is_own_name(text[start:end])
        if not is_own or within(mentions, ranking.subject):
            return [], False
        own = [(axis, self._index.own(table, axis)) for axis in AXES]
        is_guess = not any(labels for _, labels in own)
        if is_guess and found and len(self._index.tables) == 1:
            own = [(axis, self._system_lines(table, axis).last_proposal()) for axis in AXES]
        named = [
            Mention(start, end, table, axis, labels, Sureness.SHORTENED, role="own")
            for axis, labels in own
            if labels
        ]
        return named[:1], is_guess and bool(named)

    def _system_lines(self, table: str, axis: Axis) -> SystemLines:
        if (table, axis) not in self._lines:
            self._lines[table, axis] = SystemLines(self._index.tables[table], axis)
        return self._lines[table, axis]

    def _antecedents(self, ranking: StatedRanking, before: Sentence, table: str) -> list[Mention]:
        """What the sentence before names, as if the pronoun named it."""
        start, end = ranking.subject
        mentions = self._index.find(before.text, table)
        # Each needs a start of its own, by which it is told from the others.
        return [
            replace(it, start=start + at, end=end) for at, it in enumerate(mentions[: end - start])
        ]

    def _tie(
        self, ranking: StatedRanking, words: ClauseWords, mentions: list[Mention], table: str
    ) -> TiedRanking | None:
        ties = []
        for axis in AXES:
            if not any(it.axis == axis for it in mentions):
                continue
            lines = self._system_lines(table, axis)
            stated = restated(ranking, words, [it for it in mentions if it.axis == axis])
            arms = ArmReader(stated, words, mentions, lines, self._index).read()
            if arms and (tie := ComparisonReader(stated, words, mentions, lines, arms).read()):
                ties.append((arms.used[0].start, tie))
        if not ties:
            return None
        tie = min(ties, key=lambda it: it[0])[1]
        if len(ties) > 1:
            tie.doubts.append("its subject names both rows and columns")
        return tie

    def _trend(
        self, ranking: StatedRanking, words: ClauseWords, mentions: list[Mention], table: str
    ) -> TiedRanking | None:
        lines = self._system_lines(table, "row")
        if not (trend := read_trend(ranking, words, lines)):
            return None
        stated, arms = trend
        columns = [it for it in mentions if it.axis == "column"]
        return ComparisonReader(stated, words, columns, lines, arms).read()


def _refers_back(ranking: StatedRanking, sentence: Sentence, before: Sentence) -> bool:
    is_pronoun = _REFERS_BACK.fullmatch(sentence.text, *ranking.subject)
    return bool(is_pronoun and ranking.rival and before.passage == sentence.passage)


def _is_name(text: str, mention: Mention, ranking: StatedRanking) -> bool:
    """A bare number is a label only after a word such as "layer" or "set to"."""
    if within([mention], ranking.words):
        return False
    if text[mention.start : mention.end].replace(".", "").isdigit():
        return bool(re.search(r"(?:\blayer|\bset to|=) ?$", text[: mention.start][-10:]))
    return True
