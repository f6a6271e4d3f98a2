"""Finds the reruns of a note's claim among the papers that the record compares its paper with."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from quality.checks.base import read_sql
from quality.checks.rerun_disagrees.comparison import Rerun, compare, is_convertible
from quality.claims import ReportedClaim, load_claims
from warehouse.reader import Reader, Row

_CELLS = """
    select cells.* replace (
        coalesce(cells.metric, inferred_metric) as metric,
        coalesce(dataset_name, inferred_dataset) as dataset
    ), direction, maximum, margin
    from internal.cells
    left join internal.metrics on metrics.metric = coalesce(cells.metric, inferred_metric)
    where paper_id in (select paper_id from later_papers) and digits is not null and not derived
    order by paper_id, position
"""


class InferredRerun(NamedTuple):
    """Two cells of a later paper that may make a claim's change again."""

    rerun: Rerun
    note: str
    names: Sequence[str]
    """Its first author, and the id by which the claim's note mentions it, if it does."""
    doubt: str | None


def infer_reruns(reader: Reader) -> Iterator[tuple[ReportedClaim, list[InferredRerun]]]:
    """Each claim with the cells that make its change in a metric that can be held against it."""
    query = read_sql(__file__, "later_papers")
    if not (candidates := reader.grouped("subject", query)):
        return
    claims = load_claims(reader, f"select subject from ({query})")
    columns: dict[str, dict[tuple[str, str], list[Row]]] = {}
    for cell in reader.rows(f"with later_papers as ({query}) {_CELLS}"):
        place = cell["table_id"], cell["column_label"]
        columns.setdefault(cell["paper_id"], {}).setdefault(place, []).append(cell)
    for subject, claim in claims.items():
        found = [
            inferred
            for paper in candidates[subject]
            for cells in columns.get(paper["paper_id"], {}).values()
            if (inferred := _in_column(claim, paper, cells))
        ]
        if found:
            yield claim, found


def _in_column(original: ReportedClaim, paper: Row, cells: Sequence[Row]) -> InferredRerun | None:
    factor = paper["factor"]
    treated = [it for it in cells if it["factors"].get(factor) == paper["level"]]
    if len(treated) != 1 or not (baseline := _baseline(treated[0], cells, paper)):
        return None
    (treatment,) = treated
    rerun = replace(
        original,
        subject=f"{treatment['paper_id']}/{treatment['table_id']}",
        paper_id=treatment["paper_id"],
        kind="difference",
        stated=[],
        comparisons=[[(treatment, baseline)]],
        **{it: treatment[it] for it in ("metric", "direction", "maximum", "margin")},
        **{it: treatment[it] for it in ("location", "source_id")},
    )
    # A range speaks of many settings. One figure is that of its own dataset alone.
    is_range = original.kind == "range"
    if not (is_range or (paper["dataset"] and paper["dataset"] == treatment["dataset"])):
        return None
    if not (is_convertible(rerun, original) and (compared := compare(rerun, original))):
        return None
    doubt = None
    if factor not in baseline["factors"]:
        doubt = f'nothing says what {factor} "{baseline["row_label"]}" has'
    elif not (is_range and original.relative and paper["sure"]):
        doubt = "a gain need not have the same size in another model"
    return InferredRerun(compared, paper["note"], paper["names"], doubt)


def _baseline(treatment: Row, cells: Sequence[Row], paper: Row) -> Row | None:
    """The one cell that differs from it as the claim's baseline does, or else the only other."""
    factor = paper["factor"]
    wanted = treatment["factors"] | {factor: paper["baseline_level"]}
    alike = [it for it in cells if it["factors"] == wanted and it["described"]]
    if not alike and len(cells) == 2:
        alike = [it for it in cells if factor not in it["factors"]]
    return alike[0] if len(alike) == 1 else None
