"""Gathers all that one paper states."""

from dataclasses import dataclass

from tasks.extract.credits import StatedCredit, find_credits
from tasks.extract.deltas import Delta, find_deltas
from tasks.extract.emphasis import EmphasisRule, find_emphasis_rules
from tasks.extract.figures import StatedFigure, find_figures
from tasks.extract.provenance import Provenance, find_provenance
from tasks.extract.rankings import StatedRanking, find_rankings
from tasks.extract.sentences import Sentence, find_sentences
from tasks.extract.summaries import Summary, find_summaries
from tasks.read.document import Document
from tasks.read.named_grids import named_grids


@dataclass(frozen=True)
class Statements:
    """What a document states, beyond what it prints. It is cached as JSON."""

    sentences: list[Sentence]
    """Other statements name a sentence by its position here."""
    summaries: dict[str, list[Summary]]
    """The averages and totals of each table, by the table's name."""
    deltas: list[Delta]
    emphasis: list[EmphasisRule]
    provenance: list[Provenance]
    figures: list[StatedFigure]
    rankings: list[StatedRanking]
    credits: list[StatedCredit]


def extract_statements(document: Document) -> Statements:
    tables = named_grids(document.tables)
    sentences = find_sentences(document, [it.name for it in tables])
    return Statements(
        sentences=sentences,
        summaries={it.name: find_summaries(it.grid) for it in tables},
        deltas=find_deltas(tables, sentences),
        emphasis=find_emphasis_rules(tables, sentences),
        provenance=find_provenance(tables, sentences),
        figures=find_figures(tables, sentences),
        rankings=find_rankings(tables, sentences),
        credits=find_credits(tables, sentences),
    )
