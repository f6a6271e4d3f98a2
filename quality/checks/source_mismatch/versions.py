"""Finds the loaded versions of one paper, and lists what changed from each to the next."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from quality.alignment.matching import Twin, align, shared_numbers
from quality.alignment.tables import Entry, Table, Tables
from quality.causes import Cause
from quality.checks.base import Discrepancy, Flagged, Passed, Result, Skipped, Subject, read_sql
from quality.wording import counted
from warehouse.reader import Reader, Row

_MOST_LISTED = 12
_MOST_TABLES_FOR_KEY = 20
_FEWEST_IN_COMMON = 2
# The share of new numbers that makes it new. A new table often repeats the others' results.
_NEW_IN_TABLE, _NEW_IN_LINE = 0.2, 0.5
_TABLES = """
    select distinct paper_id, table_id from internal.cells
    where paper_id in (select unnest(?)) and table_id is not null order by all
"""
_NUMBERS = """
    select paper_id, numbers from internal.source_texts join internal.papers using (source_id)
    where paper_id in (select unnest(?))
"""
_NO_SHARED_TABLE = Cause(
    "Two versions of a paper have no table that could be matched, so changes between them were "
    "not looked for.",
    remedy=None,
)


@dataclass
class Changes:
    """What differs between two versions."""

    cells: list[tuple[Table, Twin]] = field(default_factory=list)
    """Each has the newer version's table and number first."""
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0


def find_versions(reader: Reader) -> list[list[Row]]:
    """Groups the papers that have one arXiv id, or one first author and nearly one title."""
    papers = reader.rows(read_sql(__file__, "identities"))
    titles = {(it["title_key"], it["author_key"]) for it in papers}
    names = [_title_and_author(it, titles) for it in papers]
    arxiv_of = {name: it["arxiv"] for name, it in zip(names, papers, strict=True) if it["arxiv"]}
    groups: dict[object, list[Row]] = {}
    for name, paper in zip(names, papers, strict=True):
        if key := paper["arxiv"] or (name and arxiv_of.get(name, name)):
            groups.setdefault(key, []).append(paper)
    return [it for it in groups.values() if len(it) > 1]


def _title_and_author(paper: Row, titles: set[tuple[str, str]]) -> tuple[str, str] | None:
    """If a loaded paper has this title but for one word, the shorter title stands for both."""
    if not (paper["title_key"] and paper["author_key"]):
        return None
    keys = (*paper["shortened_title_keys"], paper["title_key"])
    return next(name for key in keys if (name := (key, paper["author_key"])) in titles)


def check_versions(reader: Reader, versions: Sequence[Sequence[Row]]) -> Iterator[Result]:
    if not (ids := [it["paper_id"] for group in versions for it in group]):
        return
    listed = reader.grouped("paper_id", _TABLES, ids)
    keys = {paper: [(paper, it["table_id"]) for it in rows] for paper, rows in listed.items()}
    tables = Tables(reader, [key for each in keys.values() for key in each])
    numbers = {it["paper_id"]: it["numbers"] for it in reader.rows(_NUMBERS, ids)}

    def version(paper: Row) -> _Version:
        paper_id = paper["paper_id"]
        return _Version([*map(tables.get, keys.get(paper_id, ()))], numbers.get(paper_id, ()))

    for old, new in (pair for group in versions for pair in pairwise(group)):
        yield _result(old, new, _compare(version(old), version(new)))


class _Version:
    """One version's tables, and every number that it prints.

    Two formats of one text are not read alike. So a number counts as new only if the other version
    prints it nowhere, not even in a table that could not be read.
    """

    def __init__(self, tables: Sequence[Table], numbers: Sequence[str]) -> None:
        self.tables = sorted(tables, key=lambda it: it.order)
        self._values = {abs(it.number.value) for table in tables for it in table.entries}
        self._values |= set(map(float, numbers))

    def prints(self, entry: Entry) -> bool:
        digits = re.sub(r"[^0-9.]", "", entry.number.text)
        as_text = digits.replace(".", "", 1).isdigit() and float(digits) in self._values
        return as_text or abs(entry.number.value) in self._values

    def lacks(self, entries: Sequence[Entry], share: float) -> bool:
        telling = [it for it in entries if it.number.rarity >= 1] or entries
        return sum(not self.prints(it) for it in telling) > share * len(telling)


def _compare(old: _Version, new: _Version) -> Changes:
    changes, matched = Changes(), set()
    for here, there in _same_tables(new.tables, old.tables):
        matched |= {here, there}
        for row in align(here, there, shared_numbers(here, there)).rows:
            changes.unchanged += len(row.agreeing)
            for column, twin in row.differing.items():
                is_pinned = all(it.likeness == "same" for it in (row, column))
                if is_pinned or not (old.prints(twin.here) and new.prints(twin.there)):
                    changes.cells.append((here, twin))
    changed = {entry for _, twin in changes.cells for entry in twin}
    changes.added = list(_only_in(new, old, matched, changed))
    changes.removed = list(_only_in(old, new, matched, changed))
    return changes


def _same_tables(ones: Sequence[Table], others: Sequence[Table]) -> Iterator[tuple[Table, Table]]:
    """Pairs tables by the numbers and labels that they share, since numbering may change."""
    index: dict[object, list[Table]] = {}
    for table in others:
        for key in _features(table):
            index.setdefault(key, []).append(table)
    common: Counter[tuple[Table, Table]] = Counter()
    for table in ones:
        for key in _features(table):
            if len(having := index.get(key, ())) <= _MOST_TABLES_FOR_KEY:
                common.update((table, other) for other in having)
    taken: set[Table] = set()
    for pair in sorted(common, key=lambda it: (-common[it], it[0].name != it[1].name)):
        smaller = min(len(it.entries) for it in pair)
        if common[pair] >= max(_FEWEST_IN_COMMON, smaller / 2) and taken.isdisjoint(pair):
            taken.update(pair)
            yield pair


def _features(table: Table) -> dict[object, None]:
    numbers = (it.number.value for it in table.entries)
    places = (frozenset((it.row.name_key, it.column.name_key)) for it in table.entries)
    return dict.fromkeys([*numbers, *places])


def _only_in(
    version: _Version, other: _Version, matched: set[Table], changed: set[Entry]
) -> Iterator[str]:
    for table in version.tables:
        if table not in matched:
            if other.lacks(table.entries, _NEW_IN_TABLE):
                yield table.name
            continue
        for line in (*table.rows, *table.columns):
            entries = list(line.entries.values())
            if changed.isdisjoint(entries) and other.lacks(entries, _NEW_IN_LINE):
                yield f'the {line.axis} "{line.label}" of {table.name}'


def _result(old: Row, new: Row, changes: Changes) -> Result:
    subject = Subject(
        f"{new['paper_id']}/version/{old['paper_id']}", new["paper_id"], new["source_id"]
    )
    if not (changes.cells or changes.added or changes.removed):
        if changes.unchanged:
            return Passed(subject)
        return Skipped(
            subject, _NO_SHARED_TABLE, f"No table could be compared with one of {old['paper_id']}."
        )
    cells = [
        f"{table.name}, {a.place}: {b.number.text} there, {a.number.text} here"
        for table, (a, b) in changes.cells
    ]
    sections = {"Changed": cells, "Only here": changes.added, "Only there": changes.removed}
    shown = [twin for _, twin in changes.cells[:_MOST_LISTED]]
    values = sorted(f"{b.number.text} to {a.number.text}" for _, (a, b) in changes.cells)
    return Flagged(
        subject,
        title=f"Its tables differ from those of its other version, {old['paper_id']}: "
        f"{counted(len(cells), 'cell')} changed, {len(changes.added)} added and "
        f"{len(changes.removed)} removed rows, columns or tables",
        message=f"{new['paper_id']} and {old['paper_id']} are two versions of one paper.\n\n"
        + "\n\n".join(f"{name}: {_listed(items)}." for name, items in sections.items() if items),
        repair="Say which version you quote.",
        evidence=f"{'; '.join(values)}; {len(changes.added)} added; {len(changes.removed)} removed",
        severity="info",
        cells=[entry.cell["cell_id"] for twin in shown for entry in twin],
        rests_on=[old["source_id"]],
        facts={"changed": cells, "added": changes.added, "removed": changes.removed},
        discrepancy=Discrepancy(
            kind="version",
            printed_cells=[it.here.cell["cell_id"] for it in shown],
            expected_cells=[it.there.cell["cell_id"] for it in shown],
            printed="; ".join(it.here.number.text for it in shown),
            expected="; ".join(it.there.number.text for it in shown) or None,
        ),
    )


def _listed(items: Sequence[str]) -> str:
    more = len(items) - _MOST_LISTED
    return "; ".join(items[:_MOST_LISTED]) + (f"; and {more:,} more" if more > 0 else "")
