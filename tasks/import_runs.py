"""Stores what is new in a file of results: all of it, or nothing."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tasks.audit import problems
from tasks.load.imports.columns import Columns, Flags
from tasks.load.imports.curves import Steps, last_points, place_on_curves, without_blanks
from tasks.load.imports.duplicates import KnownValues, reconcile
from tasks.load.imports.fields import FieldError
from tasks.load.imports.known_formats import harness_records, with_trainer_metrics
from tasks.load.imports.records import Records, read_records
from tasks.load.imports.rows import RowReader
from tasks.load.imports.stored import MAX_STORED_BYTES, Heading, stored_form, stored_values
from tasks.load.imports.targets import Targets
from tasks.load.imports.units import convert_units
from tasks.load.imports.values import ImportedValue
from tasks.load.parallel_reading import read_ahead
from tasks.load.vocabulary import load_vocabulary
from tasks.project.layout import Project
from tasks.project.problems import InputError, Problem
from tasks.tickets.refresh import ingest
from warehouse.files import replace_text
from warehouse.reader import Reader
from warehouse.writer import writing

MAX_VALUES = 250_000
_MOST_PROBLEMS_SHOWN = 10


@dataclass(frozen=True)
class Imported:
    """What an import stored, and what it left out."""

    stored_in: str | None
    """None if nothing was new."""
    values: int
    runs: int
    known: int
    """The values that were repeats."""
    left_out: Counter[str]
    unread: list[str]
    absurd: int
    """The values that were so large that their seeds count as diverged."""
    unjudged_curves: int
    """The new curves that have no final value."""


def import_file(project: Project, path: Path, name: str, flags: Flags) -> Imported:
    """Validate the file and store its new values under results/, for the next ingest to load."""
    records = harness_records(path, name, flags)
    if not records:
        if flags.task or flags.score:
            raise InputError(
                Problem("--task and --score work only with a results file of lm-eval.", name)
            )
        records = read_records(path, name, flags.is_heading)
        flags = with_trainer_metrics(records, flags)
    columns = Columns(records, flags)
    if len(records.rows) * max(len(columns.metrics), 1) > MAX_VALUES:
        raise InputError(Problem(f"It has over {MAX_VALUES:,} values. Split it.", name))
    records.drop_blanks_saved_as_nan(columns.values())
    records.settle_decimal_marks(columns.numeric())

    read_ahead(project)
    # Under the lock, so that a simultaneous import cannot store conflicting values.
    with writing(project.warehouse) as writer:
        ingest(project, writer)
        targets = Targets(writer, load_vocabulary(project, writer)[0])
        rows = RowReader(columns, targets)
        new, known = _new_values(records, columns, rows, targets, flags.last)
        stored_in = _store(project, writer, path.name, new) if new else None
    runs = len({targets.run_key(value) for value in new})
    curves = len(last_points(new, targets))
    unread = columns.unread()
    return Imported(stored_in, len(new), runs, known, rows.left_out, unread, rows.absurd, curves)


def _new_values(
    records: Records, columns: Columns, rows: RowReader, targets: Targets, last: bool
) -> tuple[list[ImportedValue], int]:
    faults: dict[str, Problem] = {}

    def refuse(error: FieldError, line: int | None) -> None:
        column = columns.fields.get(error.field, error.field)
        column = f"--set {column}" if error.field in columns.constants else column
        faults.setdefault(str(error), Problem(str(error), records.name, line, (column,)))

    logged: list[tuple[ImportedValue, Steps]] = []
    for record in records.rows:
        try:
            logged += ((value, rows.steps(record)) for value in rows.values(record))
        except FieldError as error:
            refuse(error, record.line)
            if len(faults) == _MOST_PROBLEMS_SHOWN:
                break
    logged = without_blanks(logged, targets)
    place_on_curves(logged, targets)
    values = [value for value, _ in logged]
    values += last_points(values, targets) if last else []

    stored = list(stored_values(targets))
    ledger = KnownValues(targets, stored)
    new, known = [], 0
    for value in values:
        try:
            if ledger.admit(value):
                new.append(value)
            else:
                known += 1
        except FieldError as error:
            refuse(error, value.line)
    if not faults:
        # Copies, since converting changes them, and values are stored as they were logged.
        copies = [({"source_id": ""}, replace(value)) for value in new]
        counted = reconcile([*stored, *copies], targets)[0]
        for batch in convert_units(((row["source_id"], it) for row, it in counted), targets):
            if batch.doubtful and not batch.source_id:
                refuse(FieldError("value", batch.describe()), batch.first.line)
    if faults:
        shown = sorted(faults.values(), key=lambda it: it.line or 0)[:_MOST_PROBLEMS_SHOWN]
        skipped = [
            f"A file of the project is being skipped: {it}" for it in problems(targets.reader)
        ]
        raise InputError(*shown, *skipped, "Nothing was imported.")
    return new, known


def _store(project: Project, reader: Reader, file: str, values: list[ImportedValue]) -> str:
    # Seeds are judged in the order of their imports, whatever the clock has done since.
    latest = reader.values("select max(imported_at) from internal.imports having count(*) > 0")
    after = [it.replace(tzinfo=UTC) + timedelta(microseconds=1) for it in latest]
    heading = Heading(file=file, imported_at=max([datetime.now(UTC), *after]))
    path, text = stored_form(project, heading, values)
    if len(text) > MAX_STORED_BYTES:
        raise InputError(Problem("Its values are too long to keep in one file. Split it.", file))
    replace_text(path, text)
    return project.relative(path)
