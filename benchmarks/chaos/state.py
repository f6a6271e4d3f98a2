"""What must hold after any disturbance, and the final state that projects are compared by."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from tasks.project.layout import Project

State = dict[str, list[str]]
REASON = "A person has seen it."

# A result's name has the time at which its run finished, and a checksum that covers that time.
_TIME_IN_NAME = re.compile(r"_\d{8}T\d{6}_[0-9a-f]{8}(?=\.json$)")

_TIMELESS_VIEWS = (
    "from reported",
    "select * exclude (seconds, finished_at) from measured"
    " where metric is distinct from 'steps_per_second'",
    "from reported_vs_measured",
    "from claim_verdicts",
    "from factor_effects",
    "from findings",
    # Decisions are checked separately. A restart's first check adds the runs so far to a ticket,
    # which is one more update.
    "select * exclude (opened_at, updated_at, status, reason, done) from tickets",
    "select ticket_id, event, reason from ticket_events"
    " where event not in ('accepted', 'dismissed', 'updated')",
    "from coverage",
)
_DOUBLED = """
    select run_id from measured group by run_id, metric, split, point having count(*) > 1
    union all select cell_id from reported group by all having count(*) > 1
    union all select finding_key from tickets group by all having count(*) > 1
"""


class Violation(Exception):
    """An invariant does not hold."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Violation(otherwise)


@dataclass
class InvariantChecker:
    """Remembers what a project has stored, and checks that none of it is lost or doubled."""

    project: Project
    calls: Path
    decisions: dict[str, str] = field(default_factory=dict)
    _results: dict[str, bytes] = field(default_factory=dict)
    _starts_when_finished: dict[str, int] = field(default_factory=dict)
    _journal: bytes = b""
    _published: set[str] | None = None

    def inspect(self) -> None:
        self._inspect_results()
        self._inspect_journal()
        if self._published is not None or self.project.warehouse.analysts_snapshot.exists():
            self._inspect_snapshot()

    def _inspect_results(self) -> None:
        paths = list(self.project.results.glob("*.json"))
        results = {path.stem.partition("_")[0]: path.read_bytes() for path in paths}
        require(len(results) == len(paths), "A run is stored twice.")
        starts = Counter(self.calls.read_text(encoding="utf-8").split())
        for run_id, content in self._results.items():
            require(results.get(run_id) == content, f"The result {run_id} is lost or rewritten.")
        for run_id, count in self._starts_when_finished.items():
            require(starts[run_id] == count, f"{run_id} had finished, and was trained again.")
        for run_id, content in results.items():
            _parsed(content, f"The result {run_id}")
        unstored = [path.parent.name for path in self.project.home.glob("runs/*/unstored.json")]
        self._results = results
        self._starts_when_finished |= {it: starts[it] for it in (*results, *unstored)}

    def _inspect_journal(self) -> None:
        journal = self.project.journal.read_bytes() if self.project.journal.exists() else b""
        require(journal.startswith(self._journal), "The journal has lost lines.")
        self._journal = journal
        events, last = self._events(), dict[str, object]()
        decided = [(it["ticket_id"], it["event"]) for it in events if it.get("reason") == REASON]
        require(decided == list(self.decisions.items()), "A decision is lost or doubled.")
        for event in events:
            del event["at"]
            require(last.get(event["ticket_id"]) != event, f"The journal repeats {event}.")
            last[event["ticket_id"]] = event

    def tickets(self) -> list[str]:
        return [event["ticket_id"] for event in self._events() if event["event"] == "opened"]

    def _events(self) -> list[dict[str, Any]]:
        return [_parsed(line, "A line of the journal") for line in self._journal.splitlines()]

    def _inspect_snapshot(self) -> None:
        doubled, runs, statuses = _query(
            self.project,
            _DOUBLED,
            "select distinct run_id from measured",
            "select ticket_id, status from tickets",
            *_TIMELESS_VIEWS,
        )[:3]
        published = {run_id for (run_id,) in runs}
        require(not doubled, f"The snapshot has these twice: {doubled}.")
        require(published >= (self._published or set()), "The snapshot has lost a run.")
        require(published <= self._results.keys(), "The snapshot has a run with no result file.")
        require(self.decisions.items() <= set(statuses), "The snapshot has lost a decision.")
        self._published = published


def _parsed(content: bytes, name: str) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        raise Violation(f"{name} is half written.") from None


def _query(project: Project, *queries: str) -> list[list[tuple[Any, ...]]]:
    try:
        with duckdb.connect(project.warehouse.analysts_snapshot, read_only=True) as connection:
            return [connection.execute(query).fetchall() for query in queries]
    except duckdb.Error as error:
        raise Violation(f"The snapshot does not open: {error}") from None


def end_state(project: Project) -> State:
    """The views and the names of the project's files. The history of nights differs by design."""
    views = zip(_TIMELESS_VIEWS, _query(project, *_TIMELESS_VIEWS), strict=True)
    files = [path for path in project.root.rglob("*") if not path.is_relative_to(project.home)]
    files = [path for path in files if (path.parent, path.suffix) != (project.nights, ".json")]
    state = {query: sorted(map(repr, rows)) for query, rows in views}
    return state | {"files": sorted(_TIME_IN_NAME.sub("", project.relative(it)) for it in files)}


def require_equal(state: State, undisturbed: State) -> None:
    for name, expected in undisturbed.items():
        ours, theirs = Counter(state[name]), Counter(expected)
        require(
            ours == theirs,
            f"This differs from an undisturbed night's: {name}\n"
            f"Lacking: {list(theirs - ours)[:3]}\nExtra: {list(ours - theirs)[:3]}",
        )
