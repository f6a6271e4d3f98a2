"""Finds the values, gains and ranges that sentences state."""

from collections.abc import Sequence

from tasks.extract.figures.phrases import StatedFigure, figures_in
from tasks.extract.sentences import Sentence
from tasks.read.named_grids import NamedGrid

__all__ = ["StatedFigure", "figures_in", "find_figures"]


def find_figures(tables: Sequence[NamedGrid], sentences: Sequence[Sentence]) -> list[StatedFigure]:
    """In reading order. A document with no table has nothing to tie them to, so none are kept."""
    if not tables:
        return []
    return [figure for at, it in enumerate(sentences) for figure in figures_in(it.text, at)]
