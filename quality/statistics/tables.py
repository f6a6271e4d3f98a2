"""Writes verdicts into tables, so that views need only join them."""

from quality.statistics.cell_verdicts import best_of, judge_cells
from quality.statistics.claim_verdicts import judge_claims
from quality.statistics.factor_effects import estimate_factor_effects
from quality.statistics.reported_claims import load_claims
from quality.statistics.stated_numbers import recompute
from quality.statistics.studies import load_studies
from warehouse.writer import Writer


def write_statistics(writer: Writer) -> None:
    claims, studies = load_claims(writer), load_studies(writer)
    cell_verdicts = judge_cells(writer, studies)
    with writer.transaction():
        writer.replace("arithmetic", list(recompute(writer, claims)))
        writer.replace("cell_verdicts", best_of(cell_verdicts))
        writer.replace("claim_verdicts", judge_claims(writer, claims, studies, cell_verdicts))
        writer.replace("factor_effects", estimate_factor_effects(writer, claims, studies))
