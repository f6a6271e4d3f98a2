"""Finds the sentences that rank systems."""

from collections.abc import Sequence

from tasks.extract.rankings.clauses import StatedRanking, rankings_in
from tasks.extract.rankings.openings import Span
from tasks.extract.rankings.qualifiers import Extent, stated_total
from tasks.extract.sentences import Sentence
from tasks.read.named_grids import NamedGrid

__all__ = ["Extent", "Span", "StatedRanking", "find_rankings", "rankings_in", "stated_total"]


def find_rankings(
    tables: Sequence[NamedGrid], sentences: Sequence[Sentence]
) -> list[StatedRanking]:
    """In reading order. A document with no table has nothing to tie them to, so none are kept."""
    if not tables:
        return []
    return [ranking for at, it in enumerate(sentences) for ranking in rankings_in(it.text, at)]
