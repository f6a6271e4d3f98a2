"""Ties the cells of a note's table to those of the paper's tables that it copies.

A row or a column of the note's is matched by its label, and by the paper's line that holds its
other numbers. So a table may be turned, shortened, or put together from several.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tasks.extract.notes.results import NoteNumber
from tasks.resolve.figures.context import other_axis
from tasks.resolve.figures.label_words import extends, stems_of
from tasks.resolve.mentions import AXES, Axis
from tasks.resolve.metrics import metrics_in
from tasks.resolve.note_numbers.cell_fit import NAMED, is_namesake, lines_holding, names_in
from tasks.resolve.note_numbers.paper import (
    Line,
    PaperNumber,
    PaperNumbers,
    agrees,
    is_near_miss,
    is_outlier,
)
from tasks.resolve.note_numbers.ties import Tie

_MOST_VOTED = 12
_MOST_TABLES = 6
_CLOSE = 0.3
"""Lines whose scores differ by less are equally likely."""
_RERUN = 0.15
"""How far apart, as a share, two versions of a paper may print one result."""


@dataclass
class _NoteLine:
    """A row or a column of the note's table."""

    label: str
    numbers: list[NoteNumber] = field(default_factory=list)
    votes: Counter[Line] = field(default_factory=Counter)
    """How many of its numbers each line of the paper holds."""
    names: dict[tuple[str, Axis], dict[str, float]] = field(default_factory=dict)
    most_voted: list[Line] | None = None


class CopiedTable:
    """One table of a note beside its paper."""

    def __init__(self, paper: PaperNumbers, numbers: Sequence[NoteNumber]) -> None:
        self._paper = paper
        self._numbers = numbers
        self._lines: dict[tuple[Axis, str], _NoteLine] = {}
        self._held: dict[NoteNumber, set[Line]] = {}
        for number in numbers:
            quantity = number.quantity
            is_telling = quantity.significant > 2 or (
                quantity.decimals and quantity.significant > 1
            )
            is_voter = is_telling and quantity.part != "spread"
            self._held[number] = lines_holding(paper, number) if is_voter else set()
            for line in self._own(number):
                line.numbers.append(number)
                line.votes.update(self._held[number])

    def ties(self) -> list[Tie]:
        ties = {it: self._tie(it) for it in self._numbers}
        right = sum(it.agrees for it in ties.values())
        wrong = sum(bool(it.fault) for it in ties.values())
        misplaced = {(it.holder, it.meant[0]) for it in ties.values() if it.holder and it.meant}
        kept = []
        for number, tie in ties.items():
            # The table is its own witness: if most of it differs, it is not a copy.
            is_copy = right >= max(4, 4 * wrong) if number.sentence.doubt else right >= wrong
            stands = not tie.fault or (is_copy and self._stands(tie, ties))
            stands = stands or self._is_in_a_copied_column(tie, ties)
            kept.append(tie if stands or _is_swapped(tie, misplaced) else Tie(number))
        return kept

    @cached_property
    def _tables(self) -> list[str]:
        """The paper's tables that have the most of this one's numbers and words."""
        likeness = self._paper.tables_with_words_of(
            " ".join(it for _, it in list(self._lines)[:60])
        )
        likeness.update(table for held in self._held.values() for table in {it[0] for it in held})
        return sorted(self._paper.tables, key=lambda it: -likeness[it])[:_MOST_TABLES]

    def _stands(self, tie: Tie, ties: dict[NoteNumber, Tie]) -> bool:
        """A line of which nothing agrees may be of something else, unless it is close."""
        number = tie.number
        for line in self._own(number):
            others = [it for it in line.numbers[:40] if it.sentence is not number.sentence]
            others = [it for it in others if it.quantity.decimals or ties[it].agrees]
            if others and not any(ties[it].agrees for it in others):
                meant = [it for it in tie.meant if isinstance(it, PaperNumber)]
                is_close = any(
                    abs(it.quantity.value - number.quantity.value) < _RERUN * it.quantity.value
                    for it in meant
                )
                if not (is_close and tie.fault == "differs"):
                    return False
        return True

    def _is_in_a_copied_column(self, tie: Tie, ties: dict[NoteNumber, Tie]) -> bool:
        """A column may be a true copy in a table whose others are of another version."""
        number = tie.number
        if number.sentence.doubt or tie.fault != "differs" or not self._paper.is_whole:
            return False
        others = [it for it in self._own(number)[1].numbers[:40] if it is not number]
        cells = [it for it in tie.meant if isinstance(it, PaperNumber)]
        share = 0.5 if is_outlier(number.quantity, [it.quantity for it in cells]) else 0.75
        if sum(ties[it].agrees for it in others) < max(4, share * len(others)):
            return False
        # A row of the note's own has no exact namesake in the paper.
        row = stems_of(self._own(number)[0].label)
        return any(stems_of(it.label(axis)) <= row for it in cells for axis in AXES)

    def _own(self, number: NoteNumber) -> list[_NoteLine]:
        assert number.cell
        labels = number.cell.row_label, number.cell.column_label or ""
        for key in zip(AXES, labels, strict=True):
            if key not in self._lines:
                self._lines[key] = _NoteLine(key[1])
        return [self._lines[key] for key in zip(AXES, labels, strict=True)]

    def _tie(self, number: NoteNumber) -> Tie:
        paper = self._paper
        if self._is_plain_copy(number):
            return Tie(number, agrees=True)
        is_short = number.quantity.decimals and number.quantity.significant < 3
        if paper.prints_outside_results(number.quantity) and not is_short:
            # A whole number that heads one of the paper's rows or columns is a setting.
            return Tie(number)
        holders = [it for it in paper.holders(number.quantity) if it.cell]
        held = [(self._fit(number, it, axis), it, axis) for it in holders for axis in AXES]
        support, holder, _ = max(held, key=lambda it: it[0], default=(0, None, None))
        for score, printed, axis in held:
            meant = self._named_instead(number, printed, axis) if score == support else None
            # A slip may land by chance on a number of another table than the one that is copied.
            if meant and all(it.table == printed.table for it in self._likeliest(number)[:1]):
                return Tie(number, fault="misplaced", meant=(meant,), holder=printed)
        if any(self._is_among_its_own(number, it, axis) for _, it, axis in held):
            return Tie(number, agrees=True)
        expected = sorted(self._expected(number), key=lambda it: -it[0])
        best = expected[0][0] if expected else 0
        likely = [it for score, it, _ in expected if score > best - _CLOSE]
        if any(agrees(number.quantity, it.quantity) for it in likely):
            return Tie(number, agrees=True)
        if support >= max(2, best - 1) and any(
            self._weakest(number, it, axis) >= 0.8 for _, it, axis in held
        ):
            return Tie(number, agrees=True)
        if any(self._is_named_across(number, it) for it in holders):
            return Tie(number, agrees=True)
        # A table may leave a size or a setting blank where it is the same as above.
        is_common = not number.quantity.decimals and number.quantity.significant < 3
        is_common = is_common and any(
            it.table == on.table
            for it in holders
            for on in likely[:1]
            if it.quantity.value == number.quantity.value
        )
        if number.is_approximate or number.is_gain or is_common:
            return Tie(number)
        is_absent = paper.is_whole and not paper.prints(number.quantity)
        if likely and best >= 3 and self._is_sure(number, expected[0], holder, is_absent):
            near = [it for it in likely if is_near_miss(number.quantity, it.quantity)]
            is_moved = holder and not set(holder.lines).isdisjoint(likely[0].lines)
            if is_moved and holder and holder.quantity.value == number.quantity.value:
                return Tie(number, fault="misplaced", meant=tuple(likely), holder=holder)
            fitting = tuple(it for it in near or likely if self._fits_its_labels(number, it))
            if fitting and (near or support < NAMED or best - support >= 3):
                return Tie(number, fault="differs", meant=fitting)
        return Tie(number)

    def _fits_its_labels(self, number: NoteNumber, printed: PaperNumber) -> bool:
        """A row `Rotary / 512` may name a column too, and then is in no other."""
        text = ", ".join(it.label for it in self._own(number))
        for table, axis, label in printed.lines:
            names = _named_by(self._paper, text, table, axis)
            said = stems_of(text) & stems_of(label)
            for other, score in names.items():
                is_better = score >= NAMED and said < stems_of(text) & stems_of(other)
                if (
                    is_better
                    and self._votes(number, self._own(number)[0], (table, axis, label)) < 2
                ):
                    return False
        return True

    def _is_plain_copy(self, number: NoteNumber) -> bool:
        """Whether the paper has it under the very same labels. This keeps long tables cheap."""
        row, column = (it.label for it in self._own(number))
        return any(
            agrees(number.quantity, it.quantity)
            for table in self._paper.tables
            for axis in AXES
            for it in self._paper.at(table, axis, row, column)
        )

    def _is_named_across(self, number: NoteNumber, holder: PaperNumber) -> bool:
        """Whether the row's label and settings name both lines, as `ALiBi | 512` may."""
        row, column = self._own(number)
        settings = (it.quantity.digits for it in row.numbers if it is not number)
        text = ", ".join([row.label, *(it for it in settings if it.isdigit()), column.label])
        for table, axis, label in holder.lines:
            names = _named_by(self._paper, text, table, axis)
            if names.get(label, 0) < max(1.2, max(names.values(), default=0) - _CLOSE):
                return False
        return True

    def _votes(self, number: NoteNumber, own: _NoteLine, line: Line) -> int:
        return own.votes[line] - (line in self._held[number])

    def _names(self, own: _NoteLine, table: str, axis: Axis) -> dict[str, float]:
        if (table, axis) not in own.names:
            found = _named_by(self._paper, own.label, table, axis)
            if axis == "row":
                for name, _ in self._paper.techniques.named_in(own.label):
                    rows = self._paper.rows_with(table, name)
                    if len(rows) == 1 and max(found.values(), default=0) < NAMED:
                        found[rows[0]] = 2
            elif metrics := {it.name for it in metrics_in(own.label)}:
                # A note may head a column with its metric, if that leaves no doubt.
                cells = next(iter(self._paper.tables[table].cells.values()), {})
                columns = [label for label, it in cells.items() if it.known_metric in metrics]
                if len(columns) == 1 and len(stems_of(own.label)) == 1:
                    found[columns[0]] = max(found.get(columns[0], 0), NAMED)
            own.names[table, axis] = found
        return own.names[table, axis]

    def _score(self, number: NoteNumber, own: _NoteLine, line: Line) -> float:
        votes = self._votes(number, own, line)
        named = self._names(own, *line[:2]).get(line[2], 0)
        return named + (min(votes, 2) + votes / len(own.numbers) if votes else 0)

    def _fit(self, number: NoteNumber, printed: PaperNumber, axis: Axis) -> float:
        """`axis` is the one of the paper's table along which the note's rows lie."""
        lines = printed.lines if axis == "row" else printed.lines[::-1]
        return sum(self._score(number, *it) for it in zip(self._own(number), lines, strict=True))

    def _is_among_its_own(self, number: NoteNumber, printed: PaperNumber, axis: Axis) -> bool:
        """Whether both of the cell's lines hold most of the other numbers of the note's."""
        lines = printed.lines if axis == "row" else printed.lines[::-1]
        pairs = zip(self._own(number), lines, strict=True)
        return all(2 * self._votes(number, own, it) >= len(own.numbers) for own, it in pairs)

    def _weakest(self, number: NoteNumber, printed: PaperNumber, axis: Axis) -> float:
        lines = printed.lines if axis == "row" else printed.lines[::-1]
        return min(self._score(number, *it) for it in zip(self._own(number), lines, strict=True))

    def _likely(self, number: NoteNumber, own: _NoteLine, table: str, axis: Axis) -> list[str]:
        if own.most_voted is None:
            ranked = sorted(own.votes, key=lambda it: (-own.votes[it], it))
            own.most_voted = ranked[: _MOST_VOTED * 3]
        labels = [it[2] for it in own.most_voted if it[:2] == (table, axis)]
        names = self._names(own, table, axis)
        labels += sorted(names, key=lambda it: -names[it])[:_MOST_VOTED]
        scores = {it: self._score(number, own, (table, axis, it)) for it in labels}
        best = max(scores.values(), default=0)
        return [it for it, score in scores.items() if score >= max(1, best - _CLOSE)]

    def _expected(self, number: NoteNumber) -> Iterator[tuple[float, PaperNumber, Axis]]:
        row, column = self._own(number)
        is_spread = number.quantity.part == "spread"
        for table in self._tables:
            for axis in AXES:
                across = self._likely(number, column, table, other_axis(axis))
                for label in self._likely(number, row, table, axis) if across else ():
                    for it in (
                        on for at in across for on in self._paper.at(table, axis, label, at)
                    ):
                        if (it.quantity.part == "spread") == is_spread:
                            yield self._fit(number, it, axis), it, axis

    def _likeliest(self, number: NoteNumber) -> list[PaperNumber]:
        return [it for _, it, _ in sorted(self._expected(number), key=lambda it: -it[0])]

    def _is_sure(
        self,
        number: NoteNumber,
        expected: tuple[float, PaperNumber, Axis],
        holder: PaperNumber | None,
        is_absent: bool,
    ) -> bool:
        """Whether each of the cell's lines is matched by its label or by several numbers."""
        _, printed, axis = expected
        lines = printed.lines if axis == "row" else printed.lines[::-1]
        for own, line in zip(self._own(number), lines, strict=True):
            votes, named = (
                self._votes(number, own, line),
                self._names(own, *line[:2]).get(line[2], 0),
            )
            if not (named >= NAMED or votes > 1 or (votes and is_absent)):
                return False
            # A table of settings has labels such as "Heads" and "Head dimension" side by side.
            is_setting = not (number.quantity.decimals or is_absent or votes > 1)
            if is_setting and stems_of(own.label) != stems_of(line[2]):
                return False
            # A column of the note's may take each row's number from another of the paper's.
            rival = (
                holder.lines[AXES.index(line[1])] if holder and holder.table == line[0] else line
            )
            if rival != line and (
                is_namesake(rival[2], line[2])
                or self._votes(number, own, rival) > votes
                or self._votes(number, own, rival) > 1
                or self._score(number, own, rival) > self._score(number, own, line) - 1
                or (named < NAMED and _is_mixed(own, line))
            ):
                return False
        return bool(number.quantity.decimals) == bool(printed.quantity.decimals) or is_absent

    def _named_instead(
        self, number: NoteNumber, holder: PaperNumber, axis: Axis
    ) -> PaperNumber | None:
        """The cell of the row that the note's label names, if the whole row is another's."""
        row, column = self._own(number)
        names, held = self._names(row, holder.table, axis), holder.label(axis)
        label = max(names, key=names.__getitem__, default=held)
        if names.get(label, 0) < 2.4 or stems_of(row.label) != stems_of(label):
            return None
        across = holder.table, other_axis(axis), holder.label(other_axis(axis))
        if (
            names.get(held, 0) >= NAMED
            or is_namesake(held, label)
            or extends(held, label)
            or number.quantity.significant < 3
        ):
            return None
        found = self._paper.at(holder.table, axis, label, across[2])
        if not found or any(agrees(number.quantity, it.quantity) for it in found):
            return None
        return found[0] if self._score(number, column, across) >= NAMED else None


def _named_by(paper: PaperNumbers, text: str, table: str, axis: Axis) -> dict[str, float]:
    """A label that spells out `Gemma / 2B` does not name `Gemma / 7B` too."""
    names, said = names_in(paper, text, (0, len(text)), table, axis), stems_of(text)
    spelled = [
        stems_of(it) for it, score in names.items() if score >= NAMED and stems_of(it) <= said
    ]
    for label, score in names.items():
        own = stems_of(label)
        if own - said and any(own & it and it - own for it in spelled):
            names[label] = min(score, 1)
    # "(B)" names the second row of that label as well as the first.
    for label, score in list(names.items()):
        for it in paper.namesakes.get((table, axis, label), ()):
            names[it] = max(names.get(it, 0), score)
    return names


def _is_swapped(tie: Tie, misplaced: Collection[tuple[PaperNumber, object]]) -> bool:
    is_own = not tie.number.sentence.doubt
    return is_own and any((it, tie.holder) in misplaced for it in tie.meant)


def _is_mixed(own: _NoteLine, line: Line) -> bool:
    """Whether two or more of its numbers are not in the paper's line."""
    telling = sum(it.quantity.part != "spread" and it.quantity.decimals > 0 for it in own.numbers)
    return own.votes[line] < telling - 1
