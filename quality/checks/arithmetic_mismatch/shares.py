"""Checks shares of a whole, such as wins, ties and losses, where the other lines add up to 100."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from quality.checks.arithmetic_mismatch.paper_tables import PaperTable, PrintedCell
from quality.checks.arithmetic_mismatch.summary_exceptions import is_labelled_as_derived
from quality.checks.arithmetic_mismatch.summary_findings import REPAIR, as_printed
from quality.checks.base import Discrepancy, Flagged, Passed, Result, Subject
from quality.labels import LABEL_JOINER
from quality.wording import counted

_WHOLE = 100
_WITNESSES_OF_A_MISS = 3
# A line this far from 100 holds something other than shares.
_FARTHEST = 25
# Below 100, a line may leave a category out, unless this many others show that there is none.
_WITNESSES_OF_A_SHORTFALL = 8
_MOST_SHARES = 24

Line = list[PrintedCell]


def check_shares(
    paper_id: str, tables: Sequence[PaperTable], reported: Collection[str] = ()
) -> Iterator[Result]:
    for table in tables:
        findings: dict[str, Flagged] = {}
        any_whole = False
        for axis, lines in _sets_of_lines(table):
            whole = [it for it in lines if _excess(it) <= 0]
            missed = [it for it in lines if _excess(it) > 0]
            is_varied = len({it[0].value for it in whole}) >= _WITNESSES_OF_A_MISS
            if not is_varied or len(whole) < _WITNESSES_OF_A_MISS * len(missed):
                continue
            any_whole = True
            for line in missed:
                label = line[0].row_label if axis == "row" else line[0].column_label
                is_known = any(it.cell_id in reported for it in line)
                is_near = abs(_total(line) - _WHOLE) <= _FARTHEST
                if is_near and not is_known and not is_labelled_as_derived(label):
                    findings.setdefault(line[0].cell_id, _finding(table, line, label, len(whole)))
        yield from findings.values()
        if any_whole and not findings:
            yield Passed(Subject(f"{table.key}/shares", paper_id, table.cells[0].location))


def _sets_of_lines(table: PaperTable) -> Iterator[tuple[str, list[Line]]]:
    """The rows, and then the columns, each cut where the heading over its cells changes."""
    summaries = {it.label for it in table.summaries}
    for axis in ("row", "column"):
        lines: dict[tuple[str, str], Line] = {}
        for it in table.cells:
            own, across = (it.row_label, it.column_label)[:: 1 if axis == "row" else -1]
            if table.typed(it).get("shares") == "false":
                continue
            if it.value is not None and not it.value < 0 and across not in summaries:
                lines.setdefault((own, across.rpartition(LABEL_JOINER)[0]), []).append(it)
        sizes = Counter(len(it) for it in lines.values() if _excess(it) <= 0)
        for size in (it for it in sizes if 1 < it <= _MOST_SHARES):
            yield axis, [it for it in lines.values() if len(it) == size]


def _total(line: Line) -> float:
    return sum(it.value or 0 for it in line)


def _excess(line: Line) -> float:
    """How far its total lies from 100, beyond all that rounding allows."""
    rounding = sum(it.rounding_tolerance or 0 for it in line)
    return round(abs(_total(line) - _WHOLE) - rounding, 9)


def _finding(table: PaperTable, line: Line, label: str, witnesses: int) -> Flagged:
    total, listed = f"{_total(line):g}", "; ".join(map(as_printed, line))
    doubt = None
    if _excess(line) <= sum(it.rounding_tolerance or 0 for it in line):
        doubt = "Still, the gap is so small that it may be only a slip in rounding."
    elif _total(line) < _WHOLE and witnesses < _WITNESSES_OF_A_SHORTFALL:
        doubt = "It may leave out a share, such as that of invalid answers."
    return Flagged(
        Subject(f"{line[0].cell_id}/shares", table.paper_id, line[0].location),
        title=f'The shares of "{label}" add up to {total}, not to 100',
        message=f'The shares of "{label}" ({listed}) add up to {total}.\n\n'
        f"{counted(witnesses, 'other set')} of shares in the table add up to 100. "
        + (doubt or "So one of these numbers seems to be wrong."),
        repair=REPAIR,
        evidence=",".join(str(it.digits) for it in line),
        severity="info" if doubt else None,
        cells=[it.cell_id for it in line],
        discrepancy=Discrepancy(
            kind="shares",
            printed_cells=[it.cell_id for it in line],
            printed=listed,
            expected="a total of 100",
            table=table.id,
            row_label=line[0].row_label,
            column_label=line[0].column_label,
            ruled_out=() if doubt else ["rounding", "shares that overlap in the whole table"],
        ),
    )
