"""Pairs the lines of two tables, and compares the cells where paired lines cross."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from quality.alignment.numbers import agree
from quality.alignment.tables import Entry, Line, Table

Likeness = Literal["same", "similar", "different"]

# These keep the work linear. A number that is this common says little anyway.
_MOST_PAIRS_FOR_NUMBER = 64
_MOST_PAIRS_BY_WORDS = 2500
# One table may hold several blocks of another, such as one for each dataset.
_MOST_BLOCKS = 6
_FEWEST_AGREEING = 2
_MOST_ADDED_WORDS = 4
# What an ablation's table calls the paper's system, as in "Full model".
_WHOLE_SYSTEM = {"our", "ours", "full", "complete", "final", "default", "proposed", "all"}
_WHOLE_SYSTEM |= {"model", "method", "system", "approach"}
# A name counts for as much as this many agreeing numbers.
_NAME_WEIGHT: dict[Likeness, float] = {"same": 1.75, "similar": 0.6, "different": 0}


class Twin(NamedTuple):
    """The numbers that two tables have at the crossing of two pairs of lines."""

    here: Entry
    there: Entry


@dataclass(eq=False)
class LinePair:
    """A line of one table and the line of another that seems to be the same."""

    here: Line
    there: Line
    agreeing: dict["LinePair", Twin] = field(default_factory=dict)
    differing: dict["LinePair", Twin] = field(default_factory=dict)
    """Both are by the pair that crosses it."""
    unrelated: list[Twin] = field(default_factory=list)
    """Its numbers that differ where the crossing lines have like names, but are two things."""
    is_cited: bool = False
    """Whether the first cites the paper of the second, which stands in for a common name."""

    @property
    def likeness(self) -> Likeness:
        by_name = "same" if self.is_cited else likeness(self.here, self.there)
        if by_name != "different" or len(self.agreeing) < _FEWEST_AGREEING:
            return by_name
        return "similar" if names_whole_system(self) else "different"


class Block(NamedTuple):
    """The paired lines of two tables. The rows and columns are those of the first."""

    rows: list[LinePair]
    columns: list[LinePair]
    mixed: list[Twin]
    """The differences of like-named lines that were set aside, although they agree in part."""

    @property
    def agreeing(self) -> list[Twin]:
        return [twin for pair in self.rows for twin in pair.agreeing.values()]


def likeness(one: Line, other: Line) -> Likeness:
    """`similar` is for a name that only adds a few words to the other, or has another group."""
    if one.name_key == other.name_key:
        return "same"
    if one.last_key == other.last_key:
        return "different" if numbers_clash(one, other) else "similar"
    fewer, more = sorted((one.words, other.words), key=len)
    is_within = fewer and fewer <= more and len(more) - len(fewer) <= _MOST_ADDED_WORDS
    return "similar" if is_within else "different"


def names_whole_system(pair: LinePair) -> bool:
    return any(it.words and it.words <= _WHOLE_SYSTEM for it in (pair.here, pair.there))


def numbers_clash(one: Line, other: Line) -> bool:
    """Whether each name has a number that the other lacks, as WMT16 and WMT17 do."""
    extras = (one.words - other.words, other.words - one.words)
    return all(any(word[0].isdigit() for word in extra) for extra in extras)


def find_blocks(here: Table, there: Table) -> Iterator[Block]:
    """The parts of two tables that hold the same results, the largest first."""
    shared = shared_numbers(here, there)
    for _ in range(_MOST_BLOCKS):
        block = align(here, there, shared)
        _drop_unrelated(block)
        if len(agreeing := block.agreeing) < _FEWEST_AGREEING:
            return
        yield block
        used = {entry for twin in agreeing for entry in twin}
        left = [it for it in shared if used.isdisjoint(it)]
        if not _FEWEST_AGREEING <= len(left) < len(shared):
            return
        shared = left


def shared_numbers(here: Table, there: Table) -> list[Twin]:
    shared = []
    for key, entries in here.by_number.items():
        others = there.by_number.get(key, ())
        if len(entries) * len(others) <= _MOST_PAIRS_FOR_NUMBER:
            shared += [Twin(a, b) for a in entries for b in others if agree(a.number, b.number)]
    return shared


def align(here: Table, there: Table, shared: Sequence[Twin]) -> Block:
    """Pair the lines in the way, straight or transposed, that labels and numbers support most."""
    straight = (
        _pair(here.rows, there.rows, ((a.row, b.row, a) for a, b in shared)),
        _pair(here.columns, there.columns, ((a.column, b.column, a) for a, b in shared)),
    )
    transposed = (
        _pair(here.rows, there.columns, ((a.row, b.column, a) for a, b in shared)),
        _pair(here.columns, there.rows, ((a.column, b.row, a) for a, b in shared)),
    )
    rows, columns = max(straight, transposed, key=lambda it: sum(sum(ax.values()) for ax in it))
    by_line = {it.here: it for it in columns}
    for row in rows:
        for crossing, entry in row.here.entries.items():
            column = by_line.get(crossing)
            if column and (other := row.there.entries.get(column.there)):
                agrees = agree(entry.number, other.number)
                for pair, crossed in ((row, column), (column, row)):
                    (pair.agreeing if agrees else pair.differing)[crossed] = Twin(entry, other)
    return Block(list(rows), list(columns), [])


def _pair(
    here: Sequence[Line], there: Sequence[Line], votes: Iterable[tuple[Line, Line, Entry]]
) -> dict[LinePair, float]:
    """Pairs lines one to one, the best supported first, and gives each pair its support."""
    support: dict[tuple[Line, Line], float] = defaultdict(float)
    # A number that one line repeats is one piece of evidence.
    for one, other, number in dict.fromkeys((a, b, entry.number) for a, b, entry in votes):
        support[one, other] += number.rarity
    for named in _alike_names(here, there):
        support[named] += 0
    for one, other in support:
        # Among lines of one name, the very label decides, and then its marks and citations.
        same_label = 0.05 * (one.label == other.label) + 0.02 * (one.marks == other.marks)
        support[one, other] += _NAME_WEIGHT[likeness(one, other)] + same_label
    pairs, taken_here, taken_there = {}, set(), set()
    for (one, other), weight in sorted(support.items(), key=lambda it: -it[1]):
        if weight >= _NAME_WEIGHT["similar"] and one not in taken_here and other not in taken_there:
            taken_here.add(one)
            taken_there.add(other)
            pairs[LinePair(one, other)] = weight
    for one, other in _alike_neighbours(here, there, list(pairs)):
        if one not in taken_here and other not in taken_there:
            taken_here.add(one)
            taken_there.add(other)
            pairs[LinePair(one, other)] = _NAME_WEIGHT["similar"]
    return pairs


def _alike_neighbours(
    here: Sequence[Line], there: Sequence[Line], pairs: Sequence[LinePair]
) -> Iterator[tuple[Line, Line]]:
    """Of several columns that are headed "F1", the one beside the paired "Recall" is meant."""
    for step in (1, -1):
        next_here, next_there = dict(pairwise(here[::step])), dict(pairwise(there[::step]))
        for pair in pairs:
            one, other = next_here.get(pair.here), next_there.get(pair.there)
            if one and other and one.last_key == other.last_key:
                yield one, other


def _alike_names(here: Sequence[Line], there: Sequence[Line]) -> Iterator[tuple[Line, Line]]:
    """The lines that a name ties to just one line of the other table."""
    left_here, left_there = list(here), list(there)
    for attribute in ("label", "name_key", "last_key"):
        ones, others = _by_unique(left_here, attribute), _by_unique(left_there, attribute)
        pairs = [(line, others[key]) for key, line in ones.items() if key in others]
        yield from pairs
        paired = {line for pair in pairs for line in pair}
        left_here = [it for it in left_here if it not in paired]
        left_there = [it for it in left_there if it not in paired]
    if len(left_here) * len(left_there) <= _MOST_PAIRS_BY_WORDS:
        alike = [(a, b) for a in left_here for b in left_there if likeness(a, b) != "different"]
        counts = Counter(line for pair in alike for line in pair)
        yield from (pair for pair in alike if counts[pair[0]] == counts[pair[1]] == 1)


def _by_unique(lines: Sequence[Line], attribute: str) -> dict[str, Line]:
    counts = Counter(getattr(it, attribute) for it in lines)
    return {key: it for it in lines if counts[key := getattr(it, attribute)] == 1}


def _drop_unrelated(block: Block) -> None:
    """A pair that differs more than it agrees is two things, and is evidence of nothing."""

    def differences_where_others_agree(pair: LinePair) -> int:
        return sum(bool(crossing.agreeing) for crossing in pair.differing)

    pairs = [*block.rows, *block.columns]
    for pair in sorted(pairs, key=differences_where_others_agree, reverse=True):
        is_named_apart = pair.likeness == "different"
        if len(pair.differing) > max(len(pair.agreeing), 1) or (
            is_named_apart and not pair.agreeing
        ):
            if pair.agreeing and not is_named_apart:
                block.mixed.extend(pair.differing.values())
            for crossing in pair.agreeing:
                del crossing.agreeing[pair]
            for crossing, twin in pair.differing.items():
                del crossing.differing[pair]
                if not is_named_apart:
                    crossing.unrelated.append(twin)
            pair.agreeing.clear()
            pair.differing.clear()
