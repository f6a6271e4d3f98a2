"""One paper prints two values for one result: in two tables, or twice in one table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from quality.alignment.conflicts import RULED_OUT, Conflict, confirmed_entries, find_conflicts
from quality.alignment.matching import find_blocks
from quality.alignment.tables import Table, TableKey, Tables, with_named_numbers
from quality.checks.base import Check, Flagged, Idle, Passed, Result, Subject, read_sql
from quality.checks.conflict_findings import conflict_discrepancy
from quality.checks.conflicting_values.repeated_lines import (
    conflicts_within,
    is_repeat,
    repeated_lines,
)
from warehouse.reader import Reader


def run(reader: Reader) -> Iterator[Result]:
    query = with_named_numbers(read_sql(__file__, "pairs"))
    pairs = [
        ((it["paper_id"], it["here"]), (it["paper_id"], it["there"])) for it in reader.rows(query)
    ]
    for it in reader.rows(read_sql(__file__, "repeating")):
        pairs.append(((it["paper_id"], it["table_id"]),) * 2)
    tables = Tables(reader, {key for pair in pairs for key in pair})
    for _, of_paper in groupby(sorted(pairs), lambda it: it[0][0]):
        yield from _check_paper(tables, of_paper)


def _check_paper(tables: Tables, pairs: Iterable[tuple[TableKey, TableKey]]) -> Iterator[Result]:
    conflicts: list[Conflict] = []
    for keys in pairs:
        here, there = sorted(map(tables.get, keys), key=lambda it: it.order)
        found, agrees = _compare(here, there)
        conflicts += found
        if agrees and not found:
            location = here.entries[0].cell["location"]
            yield Passed(
                Subject(f"{here.paper_id}/{here.id}/and {there.id}", here.paper_id, location)
            )
    yield from map(_finding, _one_for_each_cause(conflicts))


def _compare(here: Table, there: Table) -> tuple[list[Conflict], bool]:
    """The conflicts of two tables or of one with itself, and whether anything is repeated."""
    if here.id == there.id:
        lines = repeated_lines(here)
        return list(conflicts_within(here, lines)), any(map(is_repeat, lines))
    blocks = list(find_blocks(here, there))
    return list(find_conflicts(here, there, blocks)), bool(confirmed_entries(blocks))


def _one_for_each_cause(conflicts: Sequence[Conflict]) -> Iterator[Conflict]:
    """A number that differs from those of several tables is reported once, as the odd one."""
    counts = Counter(cell for it in conflicts for cell in it.cells)
    reported: set[str] = set()
    for conflict in sorted(conflicts, key=lambda it: not it.is_sure):
        # source_mismatch judges the rows that a person has said are quoted.
        is_typed = any(it.cell["is_typed_quote"] for twin in conflict.twins for it in twin)
        if reported.isdisjoint(conflict.cells) and not is_typed:
            here, there = (counts[it.cell["cell_id"]] for it in conflict.twins[0])
            yield conflict.reversed() if there > here else conflict
        reported.update(conflict.cells)


def _finding(conflict: Conflict) -> Flagged:
    here, there, (first, other) = conflict.here, conflict.there, conflict.twins[0]
    elsewhere = "the same table" if here.id == there.id else there.name
    differences = " ".join(
        f"{here.name} has {a.number.text} at {a.place}, and {elsewhere} has {b.number.text} at "
        f"{b.place}."
        for a, b in conflict.twins
    )
    return Flagged(
        Subject(first.cell["cell_id"], here.paper_id, first.cell["location"]),
        title=f"{first.place} is {first.number.text} in {here.name}, and {other.number.text} "
        f"{'elsewhere in it' if here.id == there.id else f'in {there.name}'}",
        message=f"{differences} {conflict.support()} The second is at {other.cell['location']}.",
        repair="Find out which value is right before you quote either. If they were measured "
        "differently, give each its `split`, `shots` or `scoring` in the paper file, or dismiss "
        "this ticket.",
        evidence=conflict.evidence,
        severity=None if conflict.is_sure else "info",
        cells=conflict.cells,
        discrepancy=conflict_discrepancy(conflict, "conflict", RULED_OUT),
    )


CHECK = Check(
    name="conflicting_values",
    idle=Idle("No paper prints the same results twice, so there is nothing to compare."),
    run=run,
    reads_record=False,
    unaided=True,
)
