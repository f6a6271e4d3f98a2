"""A table seen down its columns or along its rows, and the ways to group what is compared.

A *line* is a column or row whose numbers are compared. An *entrant* is a row or column that has a
number in each line: usually a system.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from quality.labels import REPEAT_NUMBER, parts
from warehouse.reader import Row

_MOST_LABEL_PARTS = 3
_MOST_SETTINGS = 3
_LONGEST_PERIOD = 6
# Each guess costs a pass over the table, and a table of several pages prints its groups.
_MOST_SCORES_FOR_GUESSES = 1_500
_SIZE = re.compile(r"(?<![\d.])(\d+(?:\.\d+)?) ?([BM])(?![a-z])", re.IGNORECASE)
_VARIANT = re.compile(r"\b(?:tiny|small|base|medium|large|big|xx?l|chat|instruct)\b", re.IGNORECASE)
_CHANGE = re.compile(r"(?:^|/ )(?:[Δ∆△]|(?:diff|delta|gain|improv|p[- ]val)[^/]*$)", re.IGNORECASE)
_COUNT = re.compile(r"^(?:#(?!\d)|(?:number|no\.|num\.?) of )", re.IGNORECASE)
_CONTINUES = re.compile(r"[-+−–↪└]|w/|with(?:out)? ", re.IGNORECASE)


@dataclass(frozen=True, slots=True, eq=False)
class Score:
    """A cell's number. Of `84.2/83.4` it is the first, since that is whose emphasis is known."""

    value: float
    line: str
    entrant: str
    cell: Row
    is_change: bool
    """Whether it is a difference of scores, which is compared only with others of its kind."""


@dataclass(frozen=True)
class Grouping:
    """Which entrants are compared with each other."""

    name: str
    """How a message says it. Empty if all are."""
    group_of: dict[str, int]
    is_printed: bool
    """Whether rules or headings show it. The others are guessed from names or positions."""


class Layout:
    """A table's numbers by line, given that its `axis`, `column` or `row`, holds the lines."""

    def __init__(self, table: Row, cells: Sequence[Row], axis: str) -> None:
        self.axis = axis
        self.across = "row" if axis == "column" else "column"
        self.references = set(table["reference_labels"] or ())
        self.lines: dict[str, list[Score]] = {}
        self.unread: list[Row] = []
        """Cells with digits that are not read as one number."""
        self._ruled = set(table["ruled_rows"] or ()) if axis == "column" else set()
        self._texts: dict[str, dict[str, str]] = {}
        self._sizes = {
            it[f"{self.across}_label"]: it["text"]
            for it in reversed(cells)
            if it["role"] == "size" and it["unit"] is None
        }
        summaries = set(table["summary_labels"] or ())
        counts = self._counts(cells)
        greyed = set(table["greyed_cells"] or ())
        greyed -= {it["cell_id"] for it in cells if it["bold"] or it["underline"]}
        entrants: dict[str, None] = {}
        for cell in cells:
            line, entrant = cell[f"{axis}_label"], cell[f"{self.across}_label"]
            entrants[entrant] = None
            value = cell["value"]
            if cell["status"] == "multiple" and "/" in cell["text"]:
                value = cell["parts"][0]
            if value is None or cell["role"] in ("size", "setting") or entrant in counts:
                self._texts.setdefault(line, {})[entrant] = cell["text"]
                if value is None and any(map(str.isdigit, cell["text"])):
                    self.unread.append(cell)
            elif entrant not in summaries and cell["cell_id"] not in greyed:
                is_change = cell["role"] == "difference" or bool(_CHANGE.search(entrant))
                score = Score(value, line, entrant, cell, is_change or cell["text"][0] == "+")
                self.lines.setdefault(line, []).append(score)
        self.entrants = list(entrants)

    def _counts(self, cells: Sequence[Row]) -> set[str]:
        """Entrants such as `# labels`, which hold no scores and have no emphasis."""
        marked = [it for it in cells if it["bold"] or it["underline"]]
        key = f"{self.across}_label"
        unmarked = {it[key] for it in cells} - {it[key] for it in marked}
        named = {it for it in unmarked if _COUNT.search(parts(it)[-1])}
        if all("." in it["text"] for it in marked if it["value"] is not None):
            return named | (unmarked - {it[key] for it in cells if "." in it["text"]})
        return named

    @cached_property
    def block_of(self) -> dict[str, Hashable]:
        """Equal for entrants that no rule parts or, where rules part none or all, no heading."""
        between_rules = self._runs(self._ruled.__contains__)
        if 1 < len(set(between_rules.values())) < len(self.entrants):
            return dict(between_rules)
        headings = [parts(it)[0] for it in self.entrants if len(parts(it)) > 1]
        is_grouped = len(set(headings)) < len(headings)
        return {it: is_grouped and len(parts(it)) > 1 and parts(it)[0] for it in self.entrants}

    def size_of(self, entrant: str) -> float | None:
        """The number of parameters that its label or else its first size gives, in millions."""
        found = _SIZE.findall(entrant) or _SIZE.findall(self._sizes.get(entrant, ""))
        return float(found[-1][0]) * (1000 if found[-1][1] in "Bb" else 1) if found else None

    @cached_property
    def groupings(self) -> list[Grouping]:
        """The distinct groupings that the table suggests, the plainest first."""
        found: dict[tuple[int, ...], Grouping] = {}
        printed = list(self._printed_groups())
        is_small = sum(map(len, self.lines.values())) <= _MOST_SCORES_FOR_GUESSES
        guessed = self._guessed_groups() if is_small else ()
        for at, (name, keys) in enumerate([*printed, *guessed]):
            numbers: dict[Hashable, int] = {}
            groups = tuple(numbers.setdefault(key, len(numbers)) for key in keys)
            if len(numbers) < len(groups) or not found:
                group_of = dict(zip(self.entrants, groups, strict=True))
                found.setdefault(groups, Grouping(name, group_of, at < len(printed)))
        return list(found.values())

    def _printed_groups(self) -> Iterator[tuple[str, Sequence[Hashable]]]:
        entrants = self.entrants
        yield "", [0] * len(entrants)
        yield "between two horizontal lines", list(self._runs(self._ruled.__contains__).values())
        labels = list(map(parts, entrants))
        for depth in range(1, _MOST_LABEL_PARTS + 1):
            yield "under one heading", [it[: min(depth, len(it) - 1)] for it in labels]
        yield "under one heading", [(self.block_of[it], parts(it)[:-1][:1]) for it in entrants]
        yield "with the same label", [it[-1] for it in labels]

    def _guessed_groups(self) -> Iterator[tuple[str, Sequence[Hashable]]]:
        entrants, count = self.entrants, len(self.entrants)
        blocks = list(self._runs(self._ruled.__contains__).values())
        labels = list(map(parts, entrants))
        for depth in range(1, _MOST_LABEL_PARTS + 1):
            yield "under one heading", [it[:depth] for it in labels]
            yield "with the same label", [it[-depth:][0] for it in labels]
            yield "with the same label", [it[depth:] for it in labels]
        yield "in one part of the table", [tuple(REPEAT_NUMBER.findall(it)) for it in entrants]
        sizes = [(self.size_of(it), *_VARIANT.findall(it.lower())) for it in entrants]
        yield "of one size", [it[0] for it in sizes]
        yield "of one size", [(it[0] or 0) // 10_000 for it in sizes]
        yield "of one size", sizes
        yield "of one size", list(zip(blocks, sizes, strict=True))
        for texts in list(self._texts.values())[:_MOST_SETTINGS]:
            if 2 * len(texts) > count:
                yield "with the same setting", [texts.get(it) for it in entrants]
        variants = self._runs(lambda it: not _CONTINUES.match(parts(it)[-1]))
        yield "that vary one system", list(variants.values())
        yield "that vary one system", [re.split(r"[\W_]", it[-1])[0] for it in labels]
        # A group's baselines and its proposed system often have a rule between them.
        for period in (2, 3):
            yield "in one group", [(it - blocks[0]) // period for it in blocks]
        for cut in sorted(set(blocks))[1 : _LONGEST_PERIOD + 1]:
            yield "on one side of a horizontal line", [it < cut for it in blocks]
        # Rules that cross only some columns are not read, so regular groups are tried too.
        for period in range(2, _LONGEST_PERIOD + 1):
            if count % period == 0:
                yield "in one group", [at // period for at in range(count)]
                yield "in one group", [at * period // count for at in range(count)]
                yield "in the same place of each group", [at % period for at in range(count)]

    def _runs(self, starts: Callable[[str], bool]) -> dict[str, int]:
        numbers = accumulate(int(starts(it)) for it in self.entrants)
        return dict(zip(self.entrants, numbers, strict=True))
