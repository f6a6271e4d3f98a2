"""Ties what was extracted from a paper's source to its loaded cells, and adds it as rows."""

from tasks.load.papers.inferred.credits import add_credits
from tasks.load.papers.inferred.deltas import add_deltas
from tasks.load.papers.inferred.emphasis import add_emphasis
from tasks.load.papers.inferred.figures import add_figures
from tasks.load.papers.inferred.provenance import add_provenance
from tasks.load.papers.inferred.rankings import add_rankings
from tasks.load.papers.loaded_paper import LoadedPaper


def add_inferred(paper: LoadedPaper) -> None:
    add_deltas(paper)
    add_emphasis(paper)
    add_provenance(paper)
    add_figures(paper)
    add_rankings(paper)
    add_credits(paper)
