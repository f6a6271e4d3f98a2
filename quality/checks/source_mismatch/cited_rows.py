"""Compares a table's lines with those of the loaded papers that they cite, with nothing typed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from quality.alignment.conflicts import (
    ENOUGH_IF_CITED,
    Conflict,
    agreement,
    confirmed_entries,
    find_conflicts,
)
from quality.alignment.matching import Block, LinePair, Twin, find_blocks
from quality.alignment.tables import Entry, Line, Table, Tables, with_named_numbers
from quality.checks.base import Flagged, Passed, Result, Subject, read_sql
from quality.checks.conflict_findings import conflict_discrepancy
from warehouse.reader import Reader, Row

_RULED_OUT = (
    "rounding, and a fraction against a percentage",
    "a rerun: the paper does not call it one, and the other cells are the source's",
    "another split or shot count, as far as labels and captions give them",
    "the same figure in another table of the source, or in another loaded paper that is cited",
)


def check_cited_rows(reader: Reader, versions: Iterable[Sequence[Row]]) -> Iterator[Result]:
    work = {it["paper_id"]: at for at, group in enumerate(versions) for it in group}
    pairs = [
        it
        for it in reader.rows(with_named_numbers(read_sql(__file__, "cited_tables")))
        if it["paper_id"] not in work or work[it["paper_id"]] != work.get(it["cited_paper"])
    ]
    wanted = {(it["paper_id"], it["table_id"]) for it in pairs}
    tables = Tables(reader, wanted | {(it["cited_paper"], it["cited_table"]) for it in pairs})
    reported: set[frozenset[str]] = set()
    for key, of_table in groupby(pairs, lambda it: (it["paper_id"], it["table_id"])):
        sources = (
            (tables.get((it["cited_paper"], it["cited_table"])), frozenset(it["keys"]))
            for it in of_table
        )
        for result in _check_table(tables.get(key), sources):
            # Two papers may cite each other.
            if isinstance(result, Flagged) and (cells := frozenset(result.cells or ())):
                if cells in reported:
                    continue
                reported.add(cells)
            yield result


def _check_table(here: Table, sources: Iterable[tuple[Table, frozenset[str]]]) -> Iterator[Result]:
    confirmed: set[Entry] = set()
    conflicts: list[Conflict] = []
    agreeing: dict[Line, Entry] = {}
    for there, keys in sources:
        blocks = list(find_blocks(here, there))
        confirmed |= confirmed_entries(blocks)
        quoting = [it for it in blocks if _mark_cited_lines(it, keys, there.system_words)]
        for conflict in find_conflicts(here, there, quoting):
            if twins := [it for it in conflict.twins if _may_be_quoted(it)]:
                is_sure = conflict.is_sure and not any(_cites_other(it, keys) for it in twins)
                conflicts.append(replace(conflict, twins=twins, is_sure=is_sure))
        for pair in (it for block in quoting for it in (*block.rows, *block.columns)):
            twin = next(iter(pair.agreeing.values()), None)
            if twin and pair.is_cited and not pair.differing and _may_be_quoted(twin):
                agreeing[pair.here] = twin.here
    for conflict in sorted(conflicts, key=lambda it: not it.is_sure):
        if twins := [it for it in conflict.twins if it.here not in confirmed]:
            # Whatever else it differs from, a number is reported once.
            confirmed.update(it.here for it in twins)
            yield _finding(replace(conflict, twins=twins))
            for line in (it for twin in twins for it in (twin.here.row, twin.here.column)):
                agreeing.pop(line, None)
    for line, entry in agreeing.items():
        subject = f"{here.paper_id}/{here.id}/{line.label}"
        yield Passed(Subject(subject, here.paper_id, entry.cell["location"]))


def _mark_cited_lines(block: Block, keys: frozenset[str], system: frozenset[str]) -> bool:
    """Marks the lines that point to the other paper, and returns whether there are any."""
    pairs = [*block.rows, *block.columns]
    for pair in pairs:
        is_named = not keys.isdisjoint(pair.here.cites | pair.here.taken_from)
        has_its_name = pair.likeness != "different" or bool(system and system <= pair.here.words)
        is_its_system = has_its_name and _is_own(pair.there) and not _is_own(pair.here)
        pair.is_cited = (is_named or is_its_system) and agreement(pair) >= ENOUGH_IF_CITED
    # In a table of one column, no row has two numbers to agree in.
    return any(it.is_cited or _is_cited_in_short(it, keys) for it in pairs)


def _is_cited_in_short(pair: LinePair, keys: frozenset[str]) -> bool:
    return bool(pair.agreeing) and not keys.isdisjoint(pair.here.cites | pair.here.taken_from)


def _is_own(line: Line) -> bool:
    return all(it.cell["origin"] == "own" for it in line.entries.values())


def _may_be_quoted(twin: Twin) -> bool:
    cell = twin.here.cell
    return cell["origin"] not in ("own", "rerun") and not cell["is_typed_quote"]


def _cites_other(twin: Twin, keys: frozenset[str]) -> bool:
    """If both papers took the number from a third, the one that is cited may have the slip."""
    lines = (twin.here.row, twin.here.column)
    # "Cedar [21, 22]" may have the numbers of either.
    if any(it.cites & keys and it.cites - keys for it in lines):
        return True
    named = frozenset().union(*(it.cites | it.taken_from for it in lines))
    return bool(named) and named.isdisjoint(keys) and twin.there.cell["origin"] != "own"


def _finding(conflict: Conflict) -> Flagged:
    here, there, (first, other) = conflict.here, conflict.there, conflict.twins[0]
    differences = " ".join(
        f"{here.name} has {a.number.text} at {a.place}, and {there.name} of {there.paper_id}, "
        f"which this paper cites, has {b.number.text} at {b.place}."
        for a, b in conflict.twins
    )
    return Flagged(
        Subject(first.cell["cell_id"], here.paper_id, first.cell["location"]),
        title=f"{first.place} is {first.number.text} in {here.name}, and {other.number.text} in "
        f"its source, {there.paper_id}",
        message=f"{differences} {conflict.support()} The source's is at {other.cell['location']}."
        "\n\nA number may have been copied wrongly, or from another version of the source.",
        repair="Quote the source's figure. If the row was taken from another paper or table, name "
        "that under `quotes` in the paper file.",
        evidence=conflict.evidence,
        severity=None if conflict.is_sure else "info",
        cells=conflict.cells,
        rests_on=[there.file],
        discrepancy=conflict_discrepancy(conflict, "quotation", _RULED_OUT),
    )
