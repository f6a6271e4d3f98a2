"""Words the finding that an average or a total does not follow from its cells."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from quality.checks.arithmetic_mismatch.paper_tables import PrintedCell, Summary
from quality.checks.arithmetic_mismatch.summary_tables import SummaryTable
from quality.checks.base import Discrepancy, Flagged, Subject
from quality.statistics.formulas import Formula
from quality.wording import SECOND_HAND, counted

_MOST_OPERANDS_SHOWN = 24
MOST_MISSES_SHOWN = 10
_AFTER_THE_NUMBER = re.compile(r"[±(]|(?<=[\d%]) ?[_^]?[+↑↓]|(?<=[\d%])[ _^]{1,2}[-−]")
REPAIR = (
    "Compare the table with the paper. If it was read rightly, accept this ticket as a fact about "
    "the paper, and do not rely on that number. If the paper explains the number, dismiss the "
    "ticket with that reason."
)


@dataclass(frozen=True, kw_only=True)
class Miss:
    """A printed average or total that its table's formula does not give."""

    table_key: str
    summary: Summary
    summary_id: str
    line_label: str
    cell: PrintedCell
    operands: Sequence[PrintedCell]
    formula: Formula
    computed: float
    witnesses: int
    """How many other lines follow the formula."""
    has_witnesses_elsewhere: bool
    """Whether some of those belong to other summaries of the paper, over the same labels."""
    is_presumed: bool
    """Whether its own table is too short to prove the formula."""
    slipped: tuple[PrintedCell, float] | None
    """An operand whose decimal point seems misplaced, and the value that would fit."""
    doubt: str | None = None
    """Why it may be innocent all the same."""
    is_grouped_as_alarm: bool = True
    """Which misses it shares a finding with. Only `doubt` decides that finding's severity."""

    @property
    def numbers(self) -> tuple[str | None, ...]:
        return tuple(it.digits for it in (self.cell, *self.operands))

    @property
    def line_key(self) -> tuple[str, str, str]:
        return self.table_key, self.summary.axis, self.line_label

    def has_the_cause_of(self, other: "Miss") -> bool:
        """A wrong cell spoils every summary that it is in, and a stale row all of its own."""
        ours, theirs = ({it.cell_id for it in miss.operands} for miss in (self, other))
        return self.line_key == other.line_key or not ours.isdisjoint(theirs)

    @property
    def printed(self) -> str:
        return as_printed(self.cell)

    @property
    def expected(self) -> str:
        """A mean gets two decimals at least, so that rounding does not hide the gap."""
        decimals = max(_decimals(it) for it in (self.cell, *self.operands))
        if self.formula.function != "sum":
            return f"{self.computed:.{max(2, _decimals(self.cell))}f}"
        commas = "," if self.computed >= 1e4 or "," in self.cell.text else ""
        text = f"{self.computed:{commas}.{decimals}f}"
        return text.rstrip("0").rstrip(".") if decimals > _decimals(self.cell) else text

    @property
    def function(self) -> str:
        return "weighted mean" if self.formula.weights else self.formula.function


def finding(paper_id: str, subject_id: str, misses: Sequence[Miss]) -> Flagged:
    evidence = ";".join(
        f"{it.cell.digits}|{','.join(str(operand.digits) for operand in it.operands)}"
        for it in misses
    )
    misses = sorted(misses, key=lambda it: it.doubt is not None)
    first = misses[0]
    noun = "total" if first.formula.function == "sum" else "average"
    if first.slipped:
        cell, value = first.slipped
        title = f"The {noun} of {first.printed} follows only if {as_printed(cell)} is {value:g}"
    else:
        title = f"The {noun} is printed as {first.printed}, but its cells give {first.expected}"
    if len(misses) > 1:
        title += f", and {len(misses) - 1} more {'is' if len(misses) == 2 else 'are'} off too"
    paragraphs = [*map(_statement, misses[:MOST_MISSES_SHOWN]), _conclusion(first)]
    return Flagged(
        Subject(subject_id, paper_id, first.cell.location),
        title=title,
        message="\n\n".join(paragraphs),
        repair=REPAIR,
        evidence=evidence,
        severity="info" if first.doubt else None,
        cells=[cell.cell_id for it in misses for cell in (it.cell, *it.operands)],
        facts={
            "printed": [it.printed for it in misses],
            "expected": [it.expected for it in misses],
        },
        discrepancy=_discrepancy(paper_id, misses[:MOST_MISSES_SHOWN]),
    )


def _discrepancy(paper_id: str, misses: Sequence[Miss]) -> Discrepancy:
    """Where a decimal point has slipped, that cell is at fault and the average is right."""
    first = misses[0]
    cell = first.slipped[0] if first.slipped else first.cell
    pairs: dict[tuple[str, str], str] = {}
    for it in misses:
        suspect, expected = (
            (it.slipped[0], f"{it.slipped[1]:g}") if it.slipped else (it.cell, it.expected)
        )
        pairs.setdefault((as_printed(suspect), expected), suspect.cell_id)
    is_sum = first.formula.function == "sum"
    rivals = ["a mean"] if is_sum else ["other weights", "another kind of mean"]
    return Discrepancy(
        kind="slipped_operand" if first.slipped else "summary",
        assumed={"function": first.function, "axis": first.summary.axis},
        printed_cells=list(pairs.values()),
        printed="; ".join(printed for printed, _ in pairs),
        expected="; ".join(expected for _, expected in pairs),
        table=first.table_key.removeprefix(f"{paper_id}/"),
        row_label=cell.row_label,
        column_label=cell.column_label,
        ruled_out=() if first.doubt else ["rounding", *rivals, "fewer cells"],
    )


def without_formula(summary: Summary, table: SummaryTable) -> str:
    if len(table.line_labels) == 1:
        return f"It is no sum or mean of its cells, and no other {table.line_axis} shows how."
    return (
        f"No sum or mean of the other {summary.axis}s fits most {table.line_axis}s. It may be "
        "weighted, or cover results that the table leaves out."
    )


def _statement(miss: Miss) -> str:
    shown = [as_printed(it) for it in miss.operands[:_MOST_OPERANDS_SHOWN]]
    listed = "; ".join(shown) + "; …" * (len(miss.operands) > len(shown))
    first, last = (
        it.column_label if miss.summary.axis == "column" else it.row_label
        for it in (miss.operands[0], miss.operands[-1])
    )
    text = (
        f'"{miss.summary.label}" for "{miss.line_label}" is printed as {miss.printed}. The '
        f'{miss.function} of {counted(len(miss.operands), "cell")}, from "{first}" to "{last}", is '
        f"{miss.expected} ({listed})."
    )
    if miss.slipped:
        cell, value = miss.slipped
        text += (
            f' It would follow if the {as_printed(cell)} of "{cell.row_label}" in '
            f'"{cell.column_label}" were {value:g}, so that decimal point may have slipped.'
        )
    return text


def _conclusion(miss: Miss) -> str:
    lines = counted(
        miss.witnesses, "other row" if miss.summary.axis == "column" else "other column"
    )
    lines += ", here or under like headings in the paper," * miss.has_witnesses_elsewhere
    follow = "follows" if miss.witnesses == 1 else "follow"
    sentences = [
        f"The gap is more than rounding allows, and {lines} {follow} this {miss.function}.",
        miss.doubt or "So either that number or one of its cells seems to be wrong.",
    ]
    return " ".join(sentences) + SECOND_HAND * miss.cell.second_hand


def as_printed(cell: PrintedCell) -> str:
    """Without the spread, change or remark that may follow the number."""
    return _AFTER_THE_NUMBER.split(cell.text, maxsplit=1)[0].strip()


def _decimals(cell: PrintedCell) -> int:
    tolerance = cell.rounding_tolerance
    return max(0, round(-math.log10(2 * tolerance))) if tolerance else 1
