"""Which claims the checks judge, and how those written for typed claims report on the others."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from quality.checks.base import Discrepancy, Flagged, Result
from quality.claims import RESTATED
from warehouse.reader import Reader, Row

_FIRST_PAIRS = """
    select subject, sentence, treatment.table_id, treatment.row_label, treatment.column_label,
        treatment.text as treatment, baseline.text as baseline
    from internal.claims
    join internal.claim_cells using (subject)
    join internal.cells as treatment on treatment.cell_id = treatment_cell
    left join internal.cells as baseline on baseline.cell_id = baseline_cell
    where claims.method <> 'person'
    qualify row_number() over (partition by subject order by claim_cells.rowid) = 1
"""


@contextmanager
def judged_claims(reader: Reader, papers: Sequence[str] | None) -> Iterator[None]:
    """Stores the claims of these papers, or of all, as `judged_claims`, each of them once."""
    query = f"select subject from internal.claims anti join ({RESTATED}) using (subject)"
    if papers is not None:
        query += " where paper_id in (select unnest(?::varchar[]))"
    reader.connection.execute(
        f"create or replace temporary table judged_claims as {query}",
        [] if papers is None else [list(papers)],
    )
    yield
    reader.connection.execute("drop table temp.judged_claims")


def as_info_on_extracted_claims(reader: Reader, results: Iterable[Result]) -> Iterator[Result]:
    """Such a finding opens no ticket, since the sentence may claim less than its cells suggest.

    A check whose precision on sentences has been measured gives a `discrepancy` of its own, and
    keeps its severity.
    """
    extracted: dict[str, Row] | None = None
    for result in results:
        if isinstance(result, Flagged) and result.subject.claim and not result.discrepancy:
            if extracted is None:
                extracted = {it["subject"]: it for it in reader.rows(_FIRST_PAIRS)}
            if claim := extracted.get(result.subject.claim):
                result = replace(result, severity="info", discrepancy=_discrepancy(claim))
        yield result


def _discrepancy(claim: Row) -> Discrepancy:
    return Discrepancy(
        printed=claim["treatment"],
        expected=claim["baseline"],
        table=claim["table_id"],
        row_label=claim["row_label"],
        column_label=claim["column_label"],
        sentence=claim["sentence"],
    )
