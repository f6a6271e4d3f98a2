"""Finds the comparisons behind a range such as "7–64% less time", which may span many tables."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from quality.statistics.arithmetic import rounding_tolerance
from tasks.extract.figures import StatedFigure
from tasks.resolve.label_spellings import Sureness
from tasks.resolve.mentions import MentionIndex
from tasks.resolve.names import name_key
from tasks.resolve.note_claims.tables import NoteTable
from tasks.resolve.row_factors import System

_FEWEST_COMPARISONS = 2


class Comparison(NamedTuple):
    """Two systems in one column."""

    table: NoteTable
    baseline: System
    treatment: System
    column: str

    def size(self, relative: bool) -> Decimal:
        scores = self.table.scores[self.column]
        gap = scores[self.treatment] - scores[self.baseline]
        return 100 * gap / scores[self.baseline] if relative else gap


def tie_range(
    low: StatedFigure,
    high: StatedFigure,
    context: str,
    tables: Sequence[NoteTable],
    mentions: MentionIndex,
) -> tuple[list[Comparison], bool] | None:
    """The comparisons of one system that `context` names, and whether the range is relative.

    Its ends must be their least and greatest gains, and those of no other pair of systems.
    """
    found = [
        (comparisons, relative)
        for comparisons in _series(context, tables, mentions)
        for relative in (True, False)[low.unit != "%" :]
        if len(comparisons) >= _FEWEST_COMPARISONS and _spans(comparisons, low, high, relative)
    ]
    return found[0] if len(found) == 1 else None


def _series(
    context: str, tables: Sequence[NoteTable], mentions: MentionIndex
) -> Iterator[list[Comparison]]:
    """Two systems in one column of every table, and in every column of one table."""
    series: dict[tuple[str, ...], list[Comparison]] = {}
    for table in tables:
        found = mentions.find(context, table.loaded.name, Sureness.RESPELLED)
        named = {it.labels[0] for it in found if it.axis == table.axis and len(it.labels) == 1}
        for column, scores in table.scores.items():
            for treatment in (it for it in scores if it.label in named):
                for baseline in (it for it in scores if it is not treatment and scores[it]):
                    pair = treatment.label, baseline.label
                    comparison = Comparison(table, baseline, treatment, column)
                    series.setdefault((*pair, "column", column), []).append(comparison)
                    if column in table.main_columns:
                        series.setdefault((*pair, "table", table.loaded.name), []).append(
                            comparison
                        )
    yield from series.values()


def _spans(
    comparisons: Sequence[Comparison], low: StatedFigure, high: StatedFigure, relative: bool
) -> bool:
    sizes = [it.size(relative) for it in comparisons]
    if min(sizes) < 0 < max(sizes) or not _rounds_to(min(map(abs, sizes)), low):
        return False
    # A paper's top figure is often that of a variant, as pRMSNorm is of RMSNorm.
    variants = [
        it._replace(treatment=other).size(relative)
        for it in comparisons
        for other in it.table.scores[it.column]
        if name_key(it.treatment.label) in name_key(other.label)
    ]
    return any(_rounds_to(max(map(abs, it)), high) for it in (sizes, sizes + variants))


def _rounds_to(size: Decimal, figure: StatedFigure) -> bool:
    stated = abs(Decimal(figure.digits))
    return abs(size - stated) <= rounding_tolerance(stated)
