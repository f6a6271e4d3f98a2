"""Keeps the warehouse in step with the files of one kind.

A file's rows are replaced when it changes and dropped when it goes. A file that cannot be read, or
that a gate turns away, is skipped and keeps its earlier rows.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from quality.gates import find_rejections
from tasks.project.problems import InputError, Problem
from warehouse.reader import Row
from warehouse.writer import Writer


@dataclass
class Extract:
    """One file's rows, by internal table."""

    identity: str
    """The id that no other file of its kind may have."""
    tables: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))

    def notice(self, topic: str, subject: str, detail: str) -> None:
        self.tables["notices"].append({"topic": topic, "subject": subject, "detail": detail})


@dataclass(frozen=True)
class Source:
    source_id: str
    extract: Callable[[], Extract]
    fingerprint: str | None = None
    """Changes whenever the rows might. None: read the file every time, and compare its rows."""
    identity: str | None = None
    """Where the file's name gives it, so that it is known even if the file is unreadable."""


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def synchronize(writer: Writer, kind: str, sources: Sequence[Source]) -> None:
    stored = {
        row["source_id"]: row for row in writer.rows("from internal.sources where kind = ?", kind)
    }
    extracts: dict[str, Extract] = {}
    fingerprints: dict[str, str] = {}
    problems: dict[str, str] = {}
    for source in sources:
        earlier = stored.get(source.source_id)
        current = earlier["fingerprint"] if earlier and earlier["state"] == "loaded" else None
        if current and current == source.fingerprint:
            continue
        try:
            extract = source.extract()
        except InputError as error:
            problems[source.source_id] = str(error)
            continue
        fingerprint = source.fingerprint or digest(extract.tables)
        if fingerprint != current:
            extracts[source.source_id], fingerprints[source.source_id] = extract, fingerprint

    present = {source.source_id: source for source in sources}
    holders = {
        row["identity"]: source_id
        for source_id, row in stored.items()
        if source_id in present and row["state"] != "failed"
    }
    problems |= _repeated_identities(kind, extracts, holders)
    rows = _stack(extracts, without=problems)
    problems |= find_rejections({name: writer.frame(name, rows[name]) for name in rows}, writer)

    accepted = extracts.keys() - problems.keys()
    rows = _stack(extracts, without=problems)
    rows["sources"] = [
        {"source_id": each, "kind": kind, "identity": extracts[each].identity, "state": "loaded"}
        | {"fingerprint": fingerprints[each]}
        for each in accepted
    ] + [
        _skipped(kind, present[each], stored.get(each), problem)
        for each, problem in problems.items()
    ]
    with writer.transaction():
        writer.forget_sources(accepted | (stored.keys() - present.keys()))
        writer.forget_sources(problems.keys(), only_in="sources")
        for table, table_rows in rows.items():
            writer.insert(table, writer.frame(table, table_rows))


def _stack(extracts: dict[str, Extract], without: dict[str, str]) -> dict[str, list[Row]]:
    stacked: dict[str, list[Row]] = {}
    for source_id, extract in extracts.items():
        if source_id not in without:
            for table, rows in extract.tables.items():
                for row in rows:
                    row["source_id"] = source_id
                stacked.setdefault(table, []).extend(rows)
    return stacked


def _repeated_identities(
    kind: str, extracts: dict[str, Extract], holders: dict[str, str]
) -> dict[str, str]:
    """An id stays with the file that had it, unless that file has given it up."""
    holders = {
        identity: holder
        for identity, holder in holders.items()
        if holder not in extracts or extracts[holder].identity == identity
    }
    problems = {}
    for source_id, extract in extracts.items():
        holder = holders.setdefault(extract.identity, source_id)
        if holder != source_id:
            message = f'{holder} is already the {kind} "{extract.identity}". Rename or remove one.'
            problems[source_id] = str(Problem(message, source_id, field=("id",)))
    return problems


def _skipped(kind: str, source: Source, earlier: Row | None, problem: str) -> Row:
    if earlier and earlier["state"] != "failed":
        return earlier | {"state": "stale", "problem": problem}
    return {
        "source_id": source.source_id,
        "kind": kind,
        "identity": source.identity,
        "state": "failed",
        "problem": problem,
    }
