"""A text's sentences and figures beside a paper's tables, with the look-ups that tying shares."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache

from quality.labels import LABEL_JOINER
from tasks.extract.figures import StatedFigure
from tasks.extract.figures.phrases import Link
from tasks.extract.sentences import Sentence
from tasks.resolve.figures.label_words import LabelWords, Share, coverage, stems_of, terms_of
from tasks.resolve.figures.numbers import (
    MOST_ALIKE,
    NumberIndex,
    PrintedNumber,
    significant,
    unsigned,
)
from tasks.resolve.label_spellings import Sureness, bare_name
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.mentions import AXES, Axis, Mention, MentionIndex
from warehouse.rows.papers import CellRow

_FIGURES_AROUND = 10
_PASSAGES_AROUND = 2
_SENTENCES_BACK = 2
_MOST_TWINS = 8
"""A figure that more cells of one table equal points to none of its rows or columns."""
_FEWEST_USES = 4
"""A word that this many sentences have is part of what the whole paper is about."""
_MOST_DESCRIPTIONS = 12
_NUMBER = re.compile(r"\d*\.\d+|\d+")


class Context:
    """`figures` are those of `sentences`, which need not come from the tables' own document."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        figures: Sequence[StatedFigure],
        mentions: MentionIndex,
    ) -> None:
        self.sentences = sentences
        self.figures = figures
        self.mentions = mentions
        self.tables = mentions.tables
        self.numbers = NumberIndex(self.tables.values())
        self.digits = [unsigned(it.digits) for it in figures]
        self.times_stated = Counter(self.digits)
        self._words: dict[tuple[str, Axis], LabelWords] = {}
        self._shares: dict[tuple[str, str, Axis], dict[str, list[Share]]] = {}
        self._covered: dict[tuple[str, str, Axis], dict[str, float]] = {}
        self._by_ending: dict[tuple[str, Axis], dict[str, list[str]]] = {}
        self._labels: dict[tuple[str, Axis], list[str]] = {}
        self._named: dict[tuple[int, str], list[Mention]] = {}
        self._parts: dict[tuple[int, str], list[Mention]] = {}
        self._anchors: dict[int, dict[str, list[tuple[PrintedNumber, float]]]] = {}

    def shares(self, text: str, table: str, axis: Axis) -> dict[str, list[Share]]:
        if (text, table, axis) not in self._shares:
            if (table, axis) not in self._words:
                self._words[table, axis] = LabelWords(self.labels(table, axis))
            self._shares[text, table, axis] = self._words[table, axis].shares(text)
        return self._shares[text, table, axis]

    def covered(self, text: str, table: str, axis: Axis) -> dict[str, float]:
        """How much of each label the text has."""
        if (text, table, axis) not in self._covered:
            shares = self.shares(text, table, axis).items()
            self._covered[text, table, axis] = {label: coverage(it)[1] for label, it in shares}
        return self._covered[text, table, axis]

    def named(self, sentence: int, table: str) -> list[Mention]:
        if (sentence, table) not in self._named:
            text = self.sentences[sentence].text
            found = self.mentions.find(text, table, Sureness.SHORTENED)
            self._named[sentence, table] = [it for it in found if len(it.labels) <= MOST_ALIKE]
        return self._named[sentence, table]

    def named_in_parts(self, sentence: int, table: str) -> list[Mention]:
        """With the parts that several measures share: "F1 on Meadow" names `Meadow F1`."""
        if (sentence, table) not in self._parts:
            text, whole = self.sentences[sentence].text, self.named(sentence, table)
            parts = [
                it
                for it in self.mentions.find(text, table, Sureness.FRAGMENT)
                if it.sureness == Sureness.FRAGMENT
                and it.axis != self.system_axes[table]
                and 1 < len(it.labels) <= MOST_ALIKE
                and text[it.start].isalpha()
                and not any(on.start < it.end and it.start < on.end for on in whole)
            ]
            self._parts[sentence, table] = sorted(whole + parts, key=lambda it: it.start)
        return self._parts[sentence, table]

    def labels(self, table: str, axis: Axis) -> list[str]:
        if (table, axis) not in self._labels:
            self._labels[table, axis] = self.mentions.labels(table, axis)
        return self._labels[table, axis]

    def lead_in(self, sentence: int) -> list[str]:
        """The sentences just before it in its passage, and the heading above them."""
        own = self.sentences[sentence]
        before = self.sentences[max(0, sentence - _SENTENCES_BACK) : sentence]
        return [*(it.text for it in before if it.passage == own.passage), own.section or ""]

    def tables_meant(self, sentence: int) -> list[str]:
        """Those that its paragraph refers to. Failing that all, with the likelier ones first."""
        scope = self.mentions.scope(self.sentences[sentence])
        if scope.basis in ("sentence", "passage"):
            return list(scope.tables)
        return list(dict.fromkeys([*scope.tables, *self.tables]))

    def describing(self, table: str, sentence: int) -> Collection[str]:
        """The stems of what the paper says a table has, anywhere but in the given sentence."""
        printed = self.tables[table].printed
        caption = (printed.caption or "").replace(self.sentences[sentence].text, "")
        rows = self.tables[table].grid.rows
        citing = (it for it in self._citing.get(table, ()) if it != sentence)
        texts = [
            caption,
            *printed.footnotes,
            *(rows[0].label_parts if rows else ()),
            *(it.text for row in printed.rows[:1] for it in row.cells[:1]),
            *(it.replace("_", " ") for it in self.metrics[table]),
            # A sentence with figures of its own may be about another run.
            *(self.sentences[it].text for it in citing if it not in self.by_sentence),
        ]
        return frozenset().union(*map(stems_of, texts))

    def beside(self, at: int) -> list[int]:
        """The positions of all the figures in a figure's sentence."""
        return self.by_sentence[self.figures[at].sentence]

    def group(self, at: int) -> range:
        """The positions of a figure and of those that are linked with it."""
        first = at - self.figures[at].position
        return range(first, first + self.figures[at].group_size)

    def link(self, at: int) -> Link | None:
        """What joins the first two figures of a figure's group, if it is in one."""
        figure = self.figures[at]
        return self.figures[at - figure.position + 1].link if figure.group_size > 1 else None

    def others(self, at: int) -> Iterator[tuple[int, str]]:
        """The figures around one, and whether each is in its `sentence`, `passage` or `nearby`."""
        figure = self.figures[at]
        passage = self.sentences[figure.sentence].passage
        for other in range(max(0, at - _FIGURES_AROUND), at + _FIGURES_AROUND + 1):
            if other == at or other >= len(self.figures):
                continue
            sentence = self.figures[other].sentence
            distance = abs(self.sentences[sentence].passage - passage)
            if sentence == figure.sentence:
                yield other, "sentence"
            elif distance <= _PASSAGES_AROUND:
                yield other, "nearby" if distance else "passage"

    def anchors(self, at: int) -> dict[str, list[tuple[PrintedNumber, float]]]:
        """By table, the cells that equal a figure, each with how far that can be relied on."""
        if at not in self._anchors:
            by_table: dict[str, list[PrintedNumber]] = {}
            for number in self.numbers.equal(self.digits[at]):
                by_table.setdefault(number.table, []).append(number)
            self._anchors[at] = {
                name: self._weighed(at, it)
                for name, it in by_table.items()
                if len(it) <= _MOST_TWINS
            }
        return self._anchors[at]

    def _weighed(self, at: int, equal: list[PrintedNumber]) -> list[tuple[PrintedNumber, float]]:
        table, text = equal[0].table, self.sentences[self.figures[at].sentence].text
        # A short number is in a large table by chance.
        chance = 2 * self.sizes[table] / 10 ** min(significant(self.digits[at]), 9)
        weights = [
            math.exp(sum(2 * self.covered(text, table, on).get(it.label(on), 0) for on in AXES))
            for it in equal
        ]
        total = sum(weights) * (1 + chance)
        return [(it, weight / total) for it, weight in zip(equal, weights, strict=True)]

    def namesakes(self, table: str, axis: Axis, label: str) -> list[str]:
        """The other labels that end alike, as `Dev / F1` does like `Test / F1`."""
        if (table, axis) not in self._by_ending:
            endings = self._by_ending[table, axis] = {}
            for it in self.labels(table, axis):
                endings.setdefault(_ending(it), []).append(it)
        return [
            it for it in self._by_ending[table, axis][_ending(label)][:MOST_ALIKE] if it != label
        ]

    def likeness(self, at: int, digits: str) -> float:
        """How many of its words a figure shares with another sentence that states `digits`."""
        own = self.figures[at].sentence
        words = _words(self.sentences[own].text)
        others = (
            self.figures[it].sentence for it in self._stating.get(digits, ())[:_FIGURES_AROUND]
        )
        theirs = [_words(self.sentences[it].text) for it in others if it != own]
        return max((len(words & it) / (min(len(words), len(it)) + 1) for it in theirs), default=0)

    @cached_property
    def _stating(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at, digits in enumerate(self.digits):
            if significant(digits) > 2:
                found.setdefault(digits, []).append(at)
        return found

    @cached_property
    def by_sentence(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for at, figure in enumerate(self.figures):
            found.setdefault(figure.sentence, []).append(at)
        return found

    @cached_property
    def _citing(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at, sentence in enumerate(self.sentences):
            for table in sentence.tables:
                found.setdefault(table, []).append(at)
        return {table: each[:_MOST_DESCRIPTIONS] for table, each in found.items()}

    @cached_property
    def common_stems(self) -> Collection[str]:
        counts = Counter(stem for it in self.sentences for stem in stems_of(it.text))
        return {stem for stem, count in counts.items() if count >= _FEWEST_USES}

    @cached_property
    def metrics(self) -> dict[str, set[str]]:
        return {
            name: {it.known_metric for it in _cells(table) if it.known_metric}
            for name, table in self.tables.items()
        }

    @cached_property
    def datasets(self) -> dict[str, set[str]]:
        return {
            name: {it.known_dataset for it in _cells(table) if it.known_dataset}
            for name, table in self.tables.items()
        }

    @cached_property
    def quoting_rate(self) -> float:
        """The share of the longer figures that equal some cell. It is low if tables are missing."""
        equal = sum(it in self.numbers.by_digits for it in self._stating)
        return (equal + 1) / (len(self._stating) + 2)

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {name: sum(map(len, it.cells.values())) for name, it in self.tables.items()}

    @cached_property
    def system_axes(self) -> dict[str, Axis]:
        """The axis along which each table lists its systems."""
        axes: dict[str, Axis] = {}
        for name, table in self.tables.items():
            cells = [it for it in _cells(table) if it.system]
            by_row = len({(it.row_label, it.system) for it in cells})
            by_column = len({(it.column_label, it.system) for it in cells})
            turned = by_row > len(table.cells) and by_column <= len(table.grid.columns)
            axes[name] = "column" if turned else "row"
        return axes

    @cached_property
    def captions(self) -> dict[str, dict[str, float]]:
        """The words of each caption, which weigh less the more captions have them."""
        words = {
            name: {it.key for it in terms_of(table.printed.caption or "") if it.weight == 1}
            for name, table in self.tables.items()
        }
        counts = Counter(key for each in words.values() for key in each)
        return {name: {key: 1 / counts[key] for key in each} for name, each in words.items()}

    @cached_property
    def citing_passages(self) -> dict[int, tuple[str, ...]]:
        return {it.passage: it.passage_tables for it in self.sentences if it.passage_tables}

    @cached_property
    def best_cells(self) -> Collection[str]:
        """The ids of the cells that are the best of all systems on their measure."""
        return {_best(each).cell.cell_id for each in self._by_measure.values()}

    @cached_property
    def best_rivals(self) -> dict[tuple[str, str], PrintedNumber]:
        """By table and measure, the best number of the systems that are not the paper's own."""
        own = {name: set(self.mentions.own(name, axis)) for name, axis in self.system_axes.items()}
        found = {}
        for (table, measure), each in self._by_measure.items():
            axis = self.system_axes[table]
            ours = own[table] or {_best(each).label(axis)}
            if rivals := [it for it in each if it.label(axis) not in ours]:
                found[table, measure] = _best(rivals)
        return found

    @cached_property
    def _by_measure(self) -> dict[tuple[str, str], list[PrintedNumber]]:
        found: dict[tuple[str, str], list[PrintedNumber]] = {}
        for (table, row, column), numbers in self.numbers.by_cell.items():
            if numbers:
                measure = column if self.system_axes[table] == "row" else row
                found.setdefault((table, measure), []).append(numbers[0])
        return found

    @cached_property
    def beside_cells(self) -> dict[str, Collection[str]]:
        """By table, the numbers in its labels, its notes and the cells that are no numbers."""
        found = {}
        for name, table in self.tables.items():
            printed = (cell.text for row in table.printed.rows for cell in row.cells)
            read = {it.text for it in _cells(table) if it.status != "text" and not it.power}
            unread = [it for it in printed if it not in read]
            found[name] = _numbers_in([*unread, *table.printed.footnotes])
        return found


def other_axis(axis: Axis) -> Axis:
    return "column" if axis == "row" else "row"


def _cells(table: LoadedTable) -> Iterator[CellRow]:
    return (cell for row in table.cells.values() for cell in row.values())


def _ending(label: str) -> str:
    return bare_name(label.rpartition(LABEL_JOINER)[2])


@lru_cache(maxsize=2**10)
def _words(text: str) -> frozenset[str]:
    return frozenset(it.key for it in terms_of(text) if it.weight == 1)


def _numbers_in(texts: Sequence[str]) -> Collection[str]:
    return {unsigned(it) for text in texts for it in _NUMBER.findall(text)}


def _best(numbers: Sequence[PrintedNumber]) -> PrintedNumber:
    pick = min if numbers[0].cell.better == "lower" else max
    return pick(numbers, key=lambda it: float(it.signed))
