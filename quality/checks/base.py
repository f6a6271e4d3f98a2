"""What a check is, the three results that it can give, and how it runs its SQL files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import polars as pl

from quality.causes import Cause
from warehouse.reader import Reader, Row
from warehouse.writer import Writer


class Subject(NamedTuple):
    """The thing that a check looked at, such as a claim, a cell or a note."""

    id: str
    """Starts with the id of the paper or document at fault. It is part of the finding's key."""
    paper_id: str | None = None
    location: str | None = None
    claim: str | None = None
    """The claim that it is about. Tickets then go to each document that repeats the claim."""
    document: str | None = None
    """The record's document, if that itself is at fault."""

    @classmethod
    def of_claim(cls, claim: Row) -> "Subject":
        """For a row that has the `subject`, `paper_id` and `location` of `internal.claims`."""
        return cls(claim["subject"], claim["paper_id"], claim["location"], claim["subject"])


@dataclass(frozen=True, slots=True)
class Passed:
    """The subject was checked, and nothing is wrong with it."""

    subject: Subject


@dataclass(frozen=True, slots=True)
class Skipped:
    """The check could not tell whether the subject is right."""

    subject: Subject
    cause: Cause
    detail: str | None = None
    """What is particular to this subject, such as the name that was not found."""
    blocked: bool = False
    """Whether this may hide a finding. If so, no ticket at or under the subject closes."""

    @property
    def reason(self) -> str:
        return self.detail or self.cause.summary


DiscrepancyKind = Literal[
    "summary",
    "slipped_operand",
    "mean_of_other_table",
    "shares",
    "difference",
    "impossible",
    "emphasis",
    "conflict",
    "quotation",
    "version",
    "value",
    "gain",
    "ranking",
    "credit",
    "note_number",
    "claim",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Discrepancy:
    """The numbers and the place of a finding that rests on a paper's own text and tables."""

    printed: str
    """The offending number as printed. Several are joined by `; `."""
    expected: str | None
    """What it should be, or what stands elsewhere."""
    table: str | None = None
    row_label: str | None = None
    column_label: str | None = None
    sentence: str | None = None
    """Only for a finding about prose."""
    ruled_out: Sequence[str] = ()
    """The innocent explanations that were tried and do not fit, each a short phrase. They are
    listed after the finding's message."""
    kind: DiscrepancyKind = "claim"
    """Decides how a page words the two numbers, and which corrections it offers."""
    printed_cells: Sequence[str] = ()
    """The ids of the cells that hold the `printed` numbers, in their order, if cells do."""
    expected_cells: Sequence[str] = ()
    """The same for `expected`."""
    words: Sequence[str] = ()
    """What to mark in the sentence."""
    assumed: Mapping[str, str] = field(default_factory=dict)
    """What else the finding takes to be true, such as the `function` of a summary."""


@dataclass(frozen=True, slots=True)
class Flagged:
    """A finding: what is wrong with the subject, and what would resolve it."""

    subject: Subject
    title: str
    message: str
    repair: str | None
    evidence: str
    """The reported facts that it rests on. Users' journals hold its hash, so any change to this
    text reopens the tickets that they dismissed."""
    severity: str | None = None
    """Overrides the check's severity for this finding."""
    cells: Sequence[str] | None = None
    """The ids of the cells at issue."""
    rests_on: Sequence[str] | None = None
    """Other files that the finding needs. While one cannot be loaded, its ticket stays open."""
    facts: Mapping[str, object] | None = None
    """What an automatic repair needs to know. It is stored as JSON."""
    discrepancy: Discrepancy | None = None


Result = Passed | Skipped | Flagged


@dataclass(frozen=True)
class Idle:
    """When a check has nothing to look at."""

    reason: str
    """What the `coverage` view shows then: what is missing, and what to do about it."""
    unless: str | None = None
    """A query that has a row exactly when the check has something to look at. Giving no result is
    then an error. Without the query, the check is idle whenever it gives no result."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """A named rule that reads the warehouse and gives one result for each subject."""

    name: str
    run: Callable[[Reader], Iterable[Result]]
    severity: str = "warning"
    """The default, which a project can override in remeasure.toml."""
    idle: Idle | None = None
    """Without it, as for a user's check, giving no result counts as passing."""
    reads_record: bool = True
    """If false, an edit to a note keeps the check's stored results instead of running it."""
    for_papers: Callable[[Reader, Sequence[str]], Iterable[Result]] | None = None
    """For a check that reads nothing of the record but its claims: the results of some papers.
    After an edit to a note, it is run for the papers on which the record's claims have changed."""
    unaided: bool = False
    """Whether it can find something in papers for which nothing was typed. `audit` runs these."""
    prepare: Callable[[Writer], None] | None = None
    """Runs before `run`. What it stores is kept even if `run` then fails."""


def read_sql(beside: str, name: str) -> str:
    """The text of `<name>.sql` in the folder of the module whose `__file__` is `beside`."""
    return Path(beside).with_name(f"{name}.sql").read_text(encoding="utf-8")


def chained(beside: str, *names: str, materialized: bool = True) -> str:
    """The last file's query. It can select from each earlier file, as from a table of its name."""
    *steps, last = names
    hint = "materialized" if materialized else "not materialized"
    tables = ",\n".join(f"{name} as {hint} (\n{read_sql(beside, name)})" for name in steps)
    return f"with {tables}\nfrom (\n{read_sql(beside, last)})"


def precedence(result: Result) -> tuple[int, bool]:
    """Sorts one subject's results: findings, then `info` findings, then passes, then skips."""
    is_info = isinstance(result, Flagged) and result.severity is not None
    return (Flagged, Passed, Skipped).index(type(result)), is_info


# It does not clean up after an error: the runner's rollback does, and a transaction that has failed
# accepts no further statement.
@contextmanager
def registered(reader: Reader, **frames: pl.DataFrame) -> Iterator[None]:
    """Lets queries select from each frame by its keyword."""
    for name, frame in frames.items():
        reader.connection.register(name, frame)
    yield
    for name in frames:
        reader.connection.unregister(name)
