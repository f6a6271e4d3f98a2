"""The file under results/imports/ that keeps one import, and its rows in the warehouse."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, TypeAdapter, ValidationError

from tasks.load.file_rows import FileRows
from tasks.load.imports.targets import Targets
from tasks.load.imports.values import ImportedValue
from tasks.project.layout import Project
from tasks.project.problems import InputError, Problem
from tasks.project.validation import FORMAT, Format, Text, parse_json
from warehouse.reader import Row, naive_utc
from warehouse.rows.runs import ImportedValueRow, ImportRow

MAX_STORED_BYTES = 512 * 2**20

_FIELDS = tuple(each.name for each in fields(ImportedValue))
_VALUE = TypeAdapter(ImportedValue)
_IN_ORDER = """
    select imported_values.* from internal.imported_values
    join internal.imports using (source_id)
    order by imported_at, source_id, imported_values.rowid
"""


class Heading(BaseModel):
    """A stored import's first line."""

    format: Format = FORMAT
    file: Text
    imported_at: AwareDatetime


def imports_folder(project: Project) -> Path:
    return project.results / "imports"


def stored_form(
    project: Project, heading: Heading, values: Sequence[ImportedValue]
) -> tuple[Path, str]:
    """Where an import is kept, and its text: the heading, and then one value a line."""
    lines = [heading.model_dump_json()]
    encoder = json.JSONEncoder(default=datetime.isoformat)
    for value in values:
        given = {name: it for name in _FIELDS if (it := getattr(value, name)) not in (None, (), {})}
        lines.append(encoder.encode(given))
    text = "\n".join(lines) + "\n"
    stem = re.sub(r"[^\w-]+", "-", Path(heading.file).stem, flags=re.ASCII)[:40]
    name = f"{heading.imported_at:%Y-%m-%d}-{stem}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return imports_folder(project) / f"{name}.jsonl", text


def import_rows(text: str, name: str) -> FileRows:
    first, *lines = text.split("\n")
    heading = parse_json(Heading, first, name)
    file_rows = FileRows(name)
    file_rows.add(ImportRow(file=heading.file, imported_at=naive_utc(heading.imported_at)))
    numbered = ((number, line) for number, line in enumerate(lines, 2) if line.strip())
    for number, line in numbered:
        try:
            value = _VALUE.validate_json(line)
        except ValidationError as error:
            detail = error.errors()[0]
            message = f"{detail['msg']}. Restore the file, or delete it and import its runs again."
            raise InputError(Problem(message, name, number, detail["loc"])) from None
        value.finished_at = value.finished_at and naive_utc(value.finished_at)
        row = {field: getattr(value, field) for field in _FIELDS}
        row["inherited"] = " ".join(value.inherited)
        file_rows.add(ImportedValueRow(**row))
    return file_rows


def stored_values(targets: Targets) -> Iterator[tuple[Row, ImportedValue]]:
    """Every loaded value with its row of internal.imports, the earliest first."""
    imports = {it["source_id"]: it for it in targets.reader.rows("from internal.imports")}
    for row in targets.reader.rows(_IN_ORDER):
        stored = imports[row.pop("source_id")]
        row["inherited"] = row["inherited"].split()
        value = ImportedValue(**row)
        targets.settle(value)
        value.fail_if_absurd()
        yield stored, value
