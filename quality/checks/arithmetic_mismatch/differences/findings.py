"""Words the finding that a printed difference does not follow from its cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from quality.checks.arithmetic_mismatch.paper_tables import PaperTable, PrintedCell, PrintedDelta
from quality.checks.arithmetic_mismatch.summary_findings import MOST_MISSES_SHOWN, REPAIR
from quality.checks.base import Discrepancy, Flagged, Subject
from quality.wording import SECOND_HAND, counted

# This many misses in one table are reported together.
_MISSES_IN_ONE_FINDING = 3
_RULED_OUT = ["rounding", "another baseline in the table", "relative against absolute"]


@dataclass(frozen=True, kw_only=True)
class Miss:
    """A printed difference that its table's rule does not give."""

    delta: PrintedDelta
    cell: PrintedCell
    score: PrintedCell
    score_digits: str
    baseline: PrintedCell | None
    baseline_digits: str
    is_implied: bool
    """Its table does not print the baseline, whose cell, if any, is in another."""
    operation: str
    computed: float
    witnesses: int
    """How many other differences follow the rule."""
    doubt: str | None
    """Why it may be innocent all the same."""

    @property
    def cells(self) -> list[PrintedCell]:
        return [it for it in (self.cell, self.score, self.baseline) if it]

    @property
    def evidence(self) -> str:
        return f"{self.delta.digits}|{self.score_digits},{self.baseline_digits}"

    @property
    def expected(self) -> str:
        decimals = len(self.delta.digits.partition(".")[2])
        is_signed = self.delta.digits[0] in "+-" or self.computed < 0
        number = round(self.computed, decimals) + 0
        return f"{number:{'+' * is_signed}.{decimals}f}{self.delta.unit or ''}"

    def has_the_cause_of(self, other: "Miss") -> bool:
        return any(it in other.cells for it in self.cells)


def findings(of_table: Subject, table: PaperTable, misses: Sequence[Miss]) -> Iterator[Flagged]:
    alarms = [it for it in misses if not it.doubt]
    for group in (alarms, [it for it in misses if it.doubt]):
        together = len(group) >= _MISSES_IN_ONE_FINDING or (
            len(group) == 2 and group[0].has_the_cause_of(group[1])
        )
        for cause in [group] if together else [[it] for it in group]:
            # The cell's own id is the subject of a wrong average, which the same cell may hold.
            cell = cause[0].cell
            subject = of_table._replace(id=f"{cell.cell_id}/difference", location=cell.location)
            yield _finding(subject, table, cause)


def _finding(subject: Subject, table: PaperTable, misses: Sequence[Miss]) -> Flagged:
    first, shown = misses[0], misses[:MOST_MISSES_SHOWN]
    title = f"The {first.operation} is printed as {first.delta.text}, "
    title += f"but its cells give {first.expected}"
    if len(misses) > 1:
        title += f", and {len(misses) - 1} more {'is' if len(misses) == 2 else 'are'} off too"
    conclusion = (
        f"{counted(first.witnesses, 'other difference')} in the table "
        f"{'follows' if first.witnesses == 1 else 'follow'} this rule. "
        + (first.doubt or "So either the difference or one of its two numbers seems to be wrong.")
        + SECOND_HAND * first.cell.second_hand
    )
    return Flagged(
        subject,
        title=title,
        message="\n\n".join([*map(_statement, shown), conclusion]),
        repair=REPAIR,
        evidence=";".join(it.evidence for it in misses),
        severity="info" if first.doubt else None,
        cells=list(dict.fromkeys(cell.cell_id for it in misses for cell in it.cells)),
        discrepancy=Discrepancy(
            kind="difference",
            printed_cells=[it.cell.cell_id for it in shown],
            printed="; ".join(it.delta.text for it in shown),
            expected="; ".join(it.expected for it in shown),
            table=table.id,
            row_label=first.cell.row_label,
            column_label=first.cell.column_label,
            ruled_out=() if first.doubt else _RULED_OUT,
        ),
    )


def _statement(miss: Miss) -> str:
    baseline = miss.baseline_digits
    if miss.is_implied and miss.baseline:
        baseline += f" ({_place(miss.baseline)}, in another table)"
    elif miss.is_implied:
        baseline += ", the baseline that other differences of its group imply,"
    elif miss.baseline:
        baseline += f" ({_place(miss.baseline, miss.score)})"
    score = miss.score_digits
    if miss.score is not miss.cell:
        score += f" ({_place(miss.score, miss.cell)})"
    return (
        f"{_place(miss.cell)} prints {miss.delta.text}. The {miss.operation} between {score} and "
        f"{baseline} is {miss.expected}."
    )


def _place(cell: PrintedCell, beside: PrintedCell | None = None) -> str:
    """Without the label that it shares with the cell `beside`."""
    if beside and beside.row_label == cell.row_label:
        return f'"{cell.column_label}"'
    if beside and beside.column_label == cell.column_label:
        return f'"{cell.row_label}"'
    return f'"{cell.row_label}" in "{cell.column_label}"'
