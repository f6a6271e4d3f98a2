"""Scores how well a cell of the paper fits what a note says around a number.

A row or a column earns up to about 2.5, for being named or for holding the sentence's other
numbers. A cell's fit is its row's score and its column's.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from quality.labels import LABEL_JOINER
from tasks.extract.figures.clauses import Span
from tasks.extract.notes.results import NoteNumber, NoteSentence
from tasks.resolve.figures.label_words import coverage
from tasks.resolve.label_spellings import Sureness
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.mentions import AXES, Axis, Mention
from tasks.resolve.metrics import metrics_in
from tasks.resolve.note_numbers.paper import REPEAT, Line, PaperNumber, PaperNumbers

NAMED = 1.75
"""The score from which a line is named for this very number."""
_OUTSIDE_CLAUSE = 0.6
_IN_CONTEXT = 0.6
_MOST_LINES = 6
_MOST_TABLES = 4
_NAME = re.compile(r"\b[A-Z][A-Za-z]{2,}")
_PAUSE = re.compile(r"[,;:()—–]| [~≈]?\d")
_LETTER = re.compile(r"\W?[A-Za-z]\W?(?: #\d+)?")
_TABLE = re.compile(r"\b[Tt]ab(?:le|\.) ?(\d+)")


def is_telling(number: NoteNumber) -> bool:
    """Whether it has too many digits to be in a table by chance."""
    quantity = number.quantity
    return quantity.significant > 2 and quantity.part != "spread" and not number.is_gain


def cited_tables(sentence: NoteSentence) -> list[str]:
    return _TABLE.findall(f"{sentence.context} {sentence.text}")[-3:]


def lines_holding(paper: PaperNumbers, number: NoteNumber) -> set[Line]:
    """The rows and columns that print it as it is, or else those that round to it."""
    holders = [it for it in paper.holders(number.quantity) if it.cell]
    same = [it for it in holders if it.quantity.value == number.quantity.value]
    return {line for it in same or holders for line in it.lines}


def names_in(
    paper: PaperNumbers, text: str, clause: Span, table: str, axis: Axis, skip: Span = (0, 0)
) -> dict[str, float]:
    """By label, how surely the text names it. Words within `skip` do not count."""

    def weight(at: int) -> float:
        if skip[0] <= at < skip[1]:
            return 0
        return 1 if clause[0] <= at < clause[1] else _OUTSIDE_CLAUSE

    scores: dict[str, float] = {}

    def note(label: str, score: float) -> None:
        scores[label] = max(scores.get(label, 0), score)

    for it in paper.named_in(text, table):
        if it.axis == axis:
            for label in it.labels:
                note(label, (2 if it.sureness > Sureness.FRAGMENT else 1.2) * weight(it.start))
    if axis == "column":
        short = _one_word_columns(paper.tables[table])
        for name in _NAME.finditer(text) if short else ():
            for label in _abbreviations(name[0], short.get(name[0][0], ())):
                note(label, NAMED * weight(name.start()))
    for label, shares in paper.context.shares(text, table, axis).items():
        # The "d" of "d_k" does not name a row "(D)".
        if _LETTER.fullmatch(label):
            continue
        counted = [it for it in shares if weight(it.start)]
        inside, anywhere = (
            coverage([it for it in counted if weight(it.start) == 1]),
            coverage(counted),
        )
        level, whole = (max(inside[at], _OUTSIDE_CLAUSE * anywhere[at]) for at in (0, 1))
        note(label, 1.6 * level)
        scores[label] += 0.5 * whole
    return scores


@lru_cache(maxsize=64)
def _one_word_columns(table: LoadedTable) -> dict[str, list[str]]:
    """By their first letter."""
    found: dict[str, list[str]] = {}
    for label in table.grid.columns:
        if (last := label.rpartition(LABEL_JOINER)[2].rstrip(".")).isalpha():
            found.setdefault(last[0], []).append(label)
    return found


def _abbreviations(name: str, labels: Sequence[str]) -> Iterator[str]:
    """Labels such as SGLUE for SuperGLUE, and HellaSw. for HellaSwag."""
    for label in labels[:40]:
        last = label.rpartition(LABEL_JOINER)[2].rstrip(".")
        if 2 < len(last) < len(name) and last[0] == name[0] and last.isalpha():
            letters = iter(name.lower())
            if all(it in letters for it in last.lower()):
                yield label


class CellFit:
    """For one number. `anchors` counts the lines that hold the numbers of its paragraph."""

    def __init__(self, paper: PaperNumbers, number: NoteNumber, anchors: "Anchors") -> None:
        self._paper = paper
        self._number = number
        self._anchors = anchors
        self._named: dict[tuple[str, Axis], dict[str, float]] = {}

    def of(self, printed: PaperNumber) -> float:
        is_cited = printed.table.removeprefix("Table ").partition(" ")[0] in self._cited
        return sum(map(self.of_line, printed.lines)) + 0.5 * is_cited

    def of_line(self, line: Line) -> float:
        named, held = self.named(line), self._held(line)
        return max(named, held) + 0.3 * min(named, held)

    def named(self, line: Line) -> float:
        table, axis, label = line
        if len(self._paper.context.labels(table, axis)) == 1:
            return max(1.2, self._names(table, axis).get(label, 0))
        return self._names(table, axis).get(label, 0)

    def names_another(self, line: Line) -> bool:
        """Whether nothing in the sentence points to the line, and it names one beside it."""
        if self.named(line) >= 1 or self.siblings(line):
            return False
        return max(self._names(*line[:2]).values(), default=0) >= 1.2

    def siblings(self, line: Line) -> int:
        """How many other numbers of the sentence are in the line."""
        return self._anchors.in_sentence(self._number.sentence)[line] - (line in self._own_lines)

    def mentions(self, table: str, axis: Axis) -> list[Mention]:
        """The names in the number's own clause."""
        start, end = self._number.clause
        found = self._paper.named_in(self._number.sentence.text, table)
        sure = (it for it in found if it.sureness > Sureness.FRAGMENT)
        return [it for it in sure if it.axis == axis and start <= it.start < end]

    def likely_lines(self, table: str, axis: Axis, least: float = 1) -> list[str]:
        labels = dict.fromkeys(self._names(table, axis))
        labels |= dict.fromkeys(self._anchors.labels.get((table, axis), ()))
        if len(every := self._paper.context.labels(table, axis)) == 1:
            labels[every[0]] = None
        scores = {it: self.of_line((table, axis, it)) for it in labels}
        ranked = sorted(scores, key=lambda it: -scores[it])
        return [it for it in ranked[:_MOST_LINES] if scores[it] >= least]

    def crossings(self) -> Iterator[PaperNumber]:
        """The numbers of the cells whose row and column both fit."""
        for table in self.tables:
            columns = self.likely_lines(table, "column")
            for row in self.likely_lines(table, "row") if columns else ():
                for column in columns:
                    yield from self._paper.at(table, "row", row, column)

    @property
    def tables(self) -> list[str]:
        """The few that the sentence is most likely to be about."""
        return self._anchors.tables(self._number.sentence)

    def has_other_metric(self, printed: PaperNumber) -> bool:
        metric = printed.cell.known_metric if printed.cell else None
        if not (printed.cell and metric and self.metrics) or metric in self.metrics:
            return False
        # A metric that was only inferred counts for less than the column's own name.
        return bool(printed.cell.metric) or self.named(printed.lines[1]) < NAMED

    def is_measure(self, word: str, labels: Sequence[str]) -> bool:
        """Whether the word is a metric, or a name that one of the labels abbreviates."""
        return bool(list(metrics_in(word))) or any(_abbreviations(word, labels))

    @cached_property
    def metrics(self) -> set[str]:
        """Those that its clause names, up to the words that follow it."""
        number = self._number
        text, (start, end) = number.sentence.text, number.clause
        group = (it for it in number.sentence.numbers if it.clause == number.clause)
        last = max([number.end, *(it.end for it in group if it.quantity.decimals)])
        pause = _PAUSE.search(text, last, end)
        return {it.name for it in metrics_in(text[start : pause.start() if pause else end])}

    @cached_property
    def _cited(self) -> list[str]:
        return cited_tables(self._number.sentence)

    @cached_property
    def _own_lines(self) -> set[Line]:
        return self._anchors.lines.get(self._number, set())

    def _held(self, line: Line) -> float:
        if siblings := self.siblings(line):
            return 1.5 if siblings == 1 else 2
        around = self._anchors.in_paragraph[line] - (line in self._own_lines)
        return min(1.1, 0.5 + 0.2 * around) if around else 0

    def _names(self, table: str, axis: Axis) -> dict[str, float]:
        if (table, axis) not in self._named:
            number = self._number
            start, end = number.clause
            if number.is_compared and axis == self._paper.context.system_axes[table]:
                start = number.start
            # A whole number may be in a label too, and must not vouch for itself.
            skip = (0, 0) if number.quantity.decimals else (number.start, number.end)
            key = number.sentence, (start, end), table, axis, skip
            if key not in self._anchors.names:
                self._anchors.names[key] = self._find_names(*key)
            self._named[table, axis] = self._anchors.names[key]
        return self._named[table, axis]

    def _find_names(
        self, sentence: NoteSentence, clause: Span, table: str, axis: Axis, skip: Span
    ) -> dict[str, float]:
        paper = self._paper
        found = names_in(paper, sentence.text, clause, table, axis, skip)
        for name, span in self._anchors.techniques(sentence) if axis == "row" else ():
            score = 2 if clause[0] <= span.start < clause[1] else 2 * _OUTSIDE_CLAUSE
            rows = paper.rows_with(table, name)[: _MOST_LINES * 2]
            if not any(found.get(it, 0) >= score for it in rows):
                found |= dict.fromkeys(rows, score)
        for label, shares in paper.context.shares(sentence.context, table, axis).items():
            if found.get(label, 0) < _IN_CONTEXT:
                found[label] = max(found.get(label, 0), _IN_CONTEXT * coverage(shares)[0])
        return found


class Anchors:
    """The rows and columns that hold the numbers of one paragraph."""

    def __init__(self, paper: PaperNumbers, sentences: Sequence[NoteSentence]) -> None:
        self._paper = paper
        self.numbers = [it for sentence in sentences for it in sentence.numbers]
        self.lines = {it: lines_holding(paper, it) for it in self.numbers if is_telling(it)}
        self.in_paragraph = Counter(line for each in self.lines.values() for line in each)
        self.labels: dict[tuple[str, Axis], list[str]] = {}
        for (table, axis, label), _ in sorted(
            self.in_paragraph.items(), key=lambda it: (-it[1], it[0])
        ):
            if len(labels := self.labels.setdefault((table, axis), [])) < 4 * _MOST_LINES:
                labels.append(label)
        self._by_sentence: dict[NoteSentence, Counter[Line]] = {}
        self._tables: dict[NoteSentence, list[str]] = {}
        self.names: dict[tuple[object, ...], dict[str, float]] = {}
        """What each clause names, which its numbers share."""
        self._techniques: dict[NoteSentence, list[tuple[str, range]]] = {}

    def in_sentence(self, sentence: NoteSentence) -> Counter[Line]:
        if sentence not in self._by_sentence:
            held = (line for it in sentence.numbers for line in self.lines.get(it, ()))
            self._by_sentence[sentence] = Counter(held)
        return self._by_sentence[sentence]

    def tables(self, sentence: NoteSentence) -> list[str]:
        if sentence not in self._tables:
            paper = self._paper
            likeness = paper.tables_with_words_of(sentence.text)
            likeness.update({it[0]: 1 for it in self.in_paragraph})
            likeness.update({it[0]: 3 for it in self.in_sentence(sentence)})
            likeness.update({f"Table {it}": 3 for it in cited_tables(sentence)})
            ranked = sorted(paper.tables, key=lambda it: -likeness[it])
            is_few = len(ranked) <= _MOST_TABLES
            self._tables[sentence] = [
                it for it in ranked[:_MOST_TABLES] if is_few or likeness[it] > 1
            ]
        return self._tables[sentence]

    def techniques(self, sentence: NoteSentence) -> list[tuple[str, range]]:
        if sentence not in self._techniques:
            self._techniques[sentence] = self._paper.techniques.named_in(sentence.text)
        return self._techniques[sentence]


def is_namesake(one: str, other: str) -> bool:
    """Whether two lines are printed with one label, and were only numbered apart when read."""
    return REPEAT.sub("", one) == REPEAT.sub("", other)


def differing_axis(one: PaperNumber, other: PaperNumber) -> Axis | None:
    """For two cells of one row or one column, the axis on which their labels differ."""
    if not (one.cell and other.cell) or one.table != other.table:
        return None
    axes = [it for it in AXES if one.label(it) != other.label(it)]
    return axes[0] if len(axes) == 1 else None
