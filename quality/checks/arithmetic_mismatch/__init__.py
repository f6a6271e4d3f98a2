"""A stated difference, percentage, average or range cannot come from its cells, however they were
rounded; or a claim's cells contradict the failure, trend or tally that it states."""

from collections.abc import Iterator, Sequence

from quality.causes import Cause
from quality.checks.arithmetic_mismatch.differences import check_differences
from quality.checks.arithmetic_mismatch.means_across_tables import check_means_across_tables
from quality.checks.arithmetic_mismatch.paper_tables import PaperTable, read_papers
from quality.checks.arithmetic_mismatch.shares import check_shares
from quality.checks.arithmetic_mismatch.stated_numbers import check_derived_cells, check_figures
from quality.checks.arithmetic_mismatch.stated_outcomes import check_outcomes
from quality.checks.arithmetic_mismatch.summaries import check_summaries
from quality.checks.base import Check, Flagged, Idle, Result, Skipped, Subject, chained, read_sql
from quality.claims import load_claims
from warehouse.reader import Reader

_TYPED_CLAIMS = "select subject from internal.claims where method = 'person'"
_NOTHING_DERIVED = Cause(
    "A paper's tables have no average, total or difference to recompute.",
    remedy=None,
)


def run(reader: Reader) -> Iterator[Result]:
    # A claim that was extracted from a sentence is judged by prose_mismatch.
    typed = {it["subject"] for it in reader.rows(_TYPED_CLAIMS)}
    claims = [it for it in load_claims(reader).values() if it.subject in typed]
    yield from check_figures(reader, claims)
    yield from check_derived_cells(reader)
    paper_ids = [it["paper_id"] for it in reader.rows(read_sql(__file__, "papers_to_check"))]
    for paper_id, tables in read_papers(reader, paper_ids):
        yield from check_tables(paper_id, tables) or [
            Skipped(Subject(paper_id, paper_id), _NOTHING_DERIVED)
        ]
    yield from check_outcomes(reader, claims)


def check_tables(paper_id: str, tables: Sequence[PaperTable]) -> list[Result]:
    """The results for what one paper's tables compute from their own cells."""
    results = list(check_summaries(paper_id, tables))
    # A wrong cell spoils all that is computed from it, and is reported once.
    for check in (check_means_across_tables, check_shares, check_differences):
        alarms = [it for it in results if isinstance(it, Flagged) and it.severity != "info"]
        results += check(paper_id, tables, {cell for it in alarms for cell in it.cells or ()})
    return results


CHECK = Check(
    name="arithmetic_mismatch",
    severity="warning",
    idle=Idle(
        unless=chained(__file__, "papers_to_check", "subjects", materialized=False),
        reason="No claim rests on cells, and no table has an average, a difference or a "
        "`derived` column. There is nothing to recompute.",
    ),
    reads_record=False,
    unaided=True,
    run=run,
)
