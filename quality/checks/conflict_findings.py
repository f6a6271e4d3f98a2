"""What the findings on two differing tables share, within a paper or across two."""

from collections.abc import Sequence

from quality.alignment.conflicts import Conflict
from quality.checks.base import Discrepancy, DiscrepancyKind


def conflict_discrepancy(
    conflict: Conflict, kind: DiscrepancyKind, ruled_out: Sequence[str]
) -> Discrepancy:
    first = conflict.twins[0].here
    return Discrepancy(
        kind=kind,
        printed_cells=[it.here.cell["cell_id"] for it in conflict.twins],
        expected_cells=[it.there.cell["cell_id"] for it in conflict.twins],
        printed=conflict.printed,
        expected=conflict.expected,
        table=conflict.here.id,
        row_label=first.row.label,
        column_label=first.column.label,
        ruled_out=ruled_out,
    )
