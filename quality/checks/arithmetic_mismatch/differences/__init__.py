"""Checks the differences that a paper's tables print, with nothing annotated.

They are `Δ` or `Improv.` rows and columns, and cells such as `69.0 (+2.5)`. A difference is suspect
only where the table's others show which cells and which operation it should follow from.
"""

from collections.abc import Collection, Iterator, Sequence

from quality.causes import Cause
from quality.checks.arithmetic_mismatch.differences.findings import Miss, findings
from quality.checks.arithmetic_mismatch.differences.implied_baselines import OtherTables
from quality.checks.arithmetic_mismatch.differences.judge import DifferenceJudge
from quality.checks.arithmetic_mismatch.differences.operands import DifferenceTable
from quality.checks.arithmetic_mismatch.paper_tables import PaperTable, PrintedDelta
from quality.checks.base import Passed, Result, Skipped, Subject

_NO_RULE = Cause(
    "A table prints differences, but none of its rows or columns is the baseline of most of "
    "them. They may be against results that the table leaves out.",
    "If the differences are a column and the table has their baseline, name it under that "
    "column's `derived`.",
    priority="low",
)


def check_differences(
    paper_id: str, tables: Sequence[PaperTable], reported: Collection[str] = ()
) -> Iterator[Result]:
    """`reported` has the cells of other findings. A wrong cell spoils its differences too."""
    elsewhere = OtherTables(tables)
    seen: set[str] = set()
    for table in (it for it in tables if it.deltas):
        alike: dict[tuple[str, str | None], list[PrintedDelta]] = {}
        for delta in table.deltas:
            alike.setdefault((delta.layout, delta.unit), []).append(delta)
        misses: list[Miss] = []
        any_fits = False
        for deltas in (it for it in alike.values() if len(it) > 1):
            turned = DifferenceTable.of(table.cells, deltas, table.deltas)
            judge = DifferenceJudge(turned, table, elsewhere)
            any_fits |= bool(judge.fitting.any())
            misses += judge.misses()

        subject = Subject(f"{table.key}/differences", paper_id, table.cells[0].location)
        if any_fits and not misses:
            yield Passed(subject)
        # A label alone, such as `Gain`, may name a system or a setting.
        elif not any_fits and any(it.digits[0] in "+-" or it.unit for it in table.deltas):
            yield Skipped(subject, _NO_RULE)
        # A row that several tables repeat is reported where it first stands.
        new = [it for it in misses if it.evidence not in seen]
        seen.update(it.evidence for it in new)
        own = [it for it in new if not any(cell.cell_id in reported for cell in it.cells)]
        yield from findings(subject, table, own)
