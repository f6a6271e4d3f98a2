"""Writes verdicts into tables, so that views need only join them."""

from quality.claims import load_claims
from quality.verdicts.cell_verdicts import best_of, judge_cells
from quality.verdicts.claim_verdicts import judge_claims
from quality.verdicts.factor_effects import estimate_factor_effects
from quality.verdicts.measured_studies import load_studies
from quality.verdicts.untested import WITH_VERDICTS, untested_row
from warehouse.reader import Row
from warehouse.rows.base import TableRow
from warehouse.rows.verdicts import CellVerdictRow, ClaimVerdictRow, FactorEffectRow
from warehouse.writer import Writer


def write_verdicts(writer: Writer) -> None:
    claims, studies = load_claims(writer, WITH_VERDICTS), load_studies(writer)
    cell_verdicts = judge_cells(writer, studies)
    with writer.transaction():
        _replace(writer, CellVerdictRow, best_of(cell_verdicts))
        verdicts = judge_claims(writer, claims, studies, cell_verdicts)
        _replace(writer, ClaimVerdictRow, verdicts)
        tested = {it["subject"] for it in verdicts}
        untested = (it for it in claims.values() if it.subject not in tested)
        writer.add_rows(ClaimVerdictRow, list(map(untested_row, untested)))
        _replace(writer, FactorEffectRow, estimate_factor_effects(writer, claims, studies))


def _replace(writer: Writer, kind: type[TableRow], rows: list[Row]) -> None:
    """Store the rows, without the keys that only pass values from one rule to the next."""
    columns = {column.name for column in kind.COLUMNS}
    writer.replace_rows(
        kind, [kind(**{it: row[it] for it in row.keys() & columns}) for row in rows]
    )
