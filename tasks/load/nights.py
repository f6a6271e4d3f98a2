"""Loads the files in nights/ into the warehouse."""

import html
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from tasks.load.file_rows import FileRows, Source
from tasks.load.sources import checksum, synchronize
from tasks.project.layout import Project
from tasks.project.nights import read_night
from warehouse.files import replace_text
from warehouse.night_files import night_files
from warehouse.reader import naive_utc
from warehouse.redaction import without_trainer_text
from warehouse.rows.runs import NightRow, NightRunRow
from warehouse.writer import Writer

_REPORTED_PROBLEM = re.compile(r'(?<=<pre class="notice bad">)[^<]+')


def load_nights(project: Project, writer: Writer) -> None:
    if not writer.is_complete():
        _redact_report(project.report)
    sources = []
    for path in night_files(project.nights).values():
        name = project.relative(path)
        sources.append(Source(name, partial(_read_rows, path, name), checksum(path)))
    # The file's schema checks all that a gate would, and loading the gates takes seconds.
    synchronize(project, writer, "night", sources, gated=False)


def _redact_report(report: Path) -> None:
    """An earlier release's report quotes logs, and only the next night would replace it."""

    def redacted(found: re.Match[str]) -> str:
        text = html.unescape(found[0])
        kept = without_trainer_text(text)
        return found[0] if kept == text else html.escape(kept)

    with suppress(OSError, UnicodeDecodeError):
        page = report.read_text(encoding="utf-8")
        if (cleaned := _REPORTED_PROBLEM.sub(redacted, page)) != page:
            replace_text(report, cleaned)


def _read_rows(path: Path, name: str) -> FileRows:
    night = read_night(path, name)
    rows = FileRows(night.night_id)
    rows.add(
        NightRow(
            **night.model_dump(exclude={"format", "runs", "started_at", "finished_at"}),
            started_at=naive_utc(night.started_at),
            finished_at=naive_utc(night.finished_at),
        )
    )
    rows.extend(NightRunRow(night_id=night.night_id, **vars(run)) for run in night.runs)
    return rows
