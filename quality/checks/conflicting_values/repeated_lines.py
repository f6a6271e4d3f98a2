"""Finds a line that one table prints twice, with different numbers."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from quality.alignment.conflicts import STRONG, Conflict, is_explained, is_slip
from quality.alignment.matching import LinePair, Twin
from quality.alignment.numbers import agree
from quality.alignment.tables import Line, Table

# With more lines of one name, each is compared only with the next.
_MOST_IN_ALL_PAIRS = 6
_AGREEING_FOR_EACH_DIFFERING = 3


def repeated_lines(table: Table) -> list[LinePair]:
    """The pairs of lines that have one name, and that no word, tick or mark tells apart."""
    named: dict[tuple[str, str], list[Line]] = {}
    for line in (*table.rows, *table.columns):
        named.setdefault((line.axis, line.last_key), []).append(line)
    return [
        _compared(one, other)
        for lines in named.values()
        for one, other in (
            combinations(lines, 2) if len(lines) <= _MOST_IN_ALL_PAIRS else pairwise(lines)
        )
        if one.label != other.label
        and (one.marks, one.cites, one.texts) == (other.marks, other.cites, other.texts)
    ]


def is_repeat(pair: LinePair) -> bool:
    return not pair.differing and _agreement(pair) > 1


def conflicts_within(table: Table, pairs: Sequence[LinePair]) -> Iterator[Conflict]:
    exact = [it for it in pairs if it.likeness == "same"]
    # Where most lines of one name differ, the table has groups that its labels do not show.
    repeats_lines = any(map(is_repeat, exact)) and sum(bool(it.differing) for it in exact) == 1
    for pair in pairs:
        twins = list(pair.differing.values())
        # A size or a setting that differs is what tells two lines of one name apart.
        if not twins or any(not it.here.is_score or is_explained(it, pair) for it in twins):
            continue
        weight = _agreement(pair)
        if weight >= STRONG and len(pair.agreeing) >= _AGREEING_FOR_EACH_DIFFERING * len(twins):
            slips = all(map(is_slip, twins))
            if pair.likeness == "same" or slips:
                yield Conflict(table, table, pair, twins, slips and pair.likeness == "same")
        elif repeats_lines and pair.likeness == "same" and _is_one_system(twins):
            yield Conflict(table, table, pair, twins[:_MOST_IN_ALL_PAIRS], is_sure=True)


def _agreement(pair: LinePair) -> float:
    return sum(it.rarity for it in {a.number for a, _ in pair.agreeing.values() if a.is_score})


def _is_one_system(twins: Sequence[Twin]) -> bool:
    """A name with a size, such as Pythia 12B, is no variant of the row above it."""
    return all(
        a.cell["system"] and a.row is not b.row and a.row.label[0].isalpha() and _has_size(a.row)
        for a, b in twins
    )


def _has_size(line: Line) -> bool:
    return not line.words.isdisjoint("bm") and line.words.isdisjoint("+")


def _compared(one: Line, other: Line) -> LinePair:
    pair = LinePair(one, other)
    for crossing, entry in one.entries.items():
        if twin := other.entries.get(crossing):
            cells = pair.agreeing if agree(entry.number, twin.number) else pair.differing
            cells[LinePair(crossing, crossing)] = Twin(entry, twin)
    return pair
