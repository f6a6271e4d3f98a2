"""A CSV or JSON Lines file as records of text, by column."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tasks.project.layout import read_text
from tasks.project.problems import InputError, Problem, paste_error_hint
from tasks.read.spreadsheets.delimited import read_sheets
from tasks.read.spreadsheets.lines import Line, settle_decimal_marks

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
# Objects follow one another a line each, or stand in a list as `sql --format json` prints them.
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_KEPT_WHOLE = ("factors", "point")
# Spreadsheets take text that starts like a formula for one, so exports put a ' before it.
_ESCAPED = re.compile(r"^'(?=\s*[-+=@])")
# Terminal colour codes and padding, which text cut from a log brings along.
_UNPRINTED = re.compile(r"\x1b\[[\d;]*m|\x00")
_THOUSANDS_SPACE = re.compile(r"(?<=\d)[\u00a0\u202f](?=\d{3})")
_LINES_BEFORE_A_HEADER = 20


@dataclass(slots=True)
class Record:
    """One row or object of an imported file."""

    line: int
    fields: dict[str, str]
    """Without the empty ones."""


@dataclass
class Records:
    """An imported file's columns and rows, as text."""

    name: str
    columns: list[str]
    rows: list[Record]
    repeated: set[str] = field(default_factory=set)
    """Headings that stand over two columns, as an MLflow parameter and metric of one name do."""
    separator: str | None = None
    is_trainer_state: bool = False
    """Whether the rows are the log of a Hugging Face trainer_state.json."""

    def drop_blanks_saved_as_nan(self, values: Collection[str]) -> None:
        """pandas saves a blank as NaN, which means something only in a column of values."""
        for row in self.rows:
            row.fields = {
                it: text for it, text in row.fields.items() if it in values or text.lower() != "nan"
            }

    def settle_decimal_marks(self, columns: Collection[str]) -> None:
        if not self.separator:
            return
        lines = [
            Line(
                [_THOUSANDS_SPACE.sub("", row.fields.get(it, "")) for it in columns], f":{row.line}"
            )
            for row in self.rows
        ]
        settle_decimal_marks(lines, self.separator, self.name)
        for row, line in zip(self.rows, lines, strict=True):
            row.fields |= {it: text for it, text in zip(columns, line.fields, strict=True) if text}


def read_records(path: Path, name: str, is_heading: Callable[[str], bool]) -> Records:
    if path.suffix.lower() in _JSON_SUFFIXES:
        content = read_text(path, name)
        rows = list(_objects(content, name))
        records = Records(name, list({key: None for row in rows for key in row.fields}), rows)
        records.is_trainer_state = '"log_history"' in content
        for row in rows:
            row.fields = {key: text for key, text in row.fields.items() if text}
    elif path.suffix.lower() in (".xlsx", ".xls", ".parquet"):
        raise InputError(Problem("Save it as CSV or JSON Lines, and import that.", name))
    else:
        records = _delimited(path, name, is_heading)
    if not records.rows:
        raise InputError(Problem("It has no rows to import.", name))
    return records


def _delimited(path: Path, name: str, is_heading: Callable[[str], bool]) -> Records:
    (sheet,) = read_sheets(path, name)
    lines = [
        (int(line.place[1:]), texts)
        for line in sheet.lines
        if any(texts := [_cleaned(text) for text in line.fields]) and not texts[0].startswith("```")
    ]
    if not lines:
        return Records(name, [], [])
    # A title may stand above the header.
    scores = [sum(map(is_heading, texts)) for _, texts in lines[:_LINES_BEFORE_A_HEADER]]
    start = scores.index(max(scores))
    header = lines[start][1]
    rows = []
    for number, texts in lines[start + 1 :]:
        if any(texts[len(header) :]):
            message = (
                f"This line has {len(texts)} fields and the header has {len(header)}. Quote a "
                "field that holds the separator, such as `factors` or a decimal comma."
            )
            raise InputError(Problem(message, name, number))
        if texts != header:
            pairs = zip(header, texts, strict=False)
            fields = {
                it: _ESCAPED.sub("", text) if "'" in text else text for it, text in pairs if text
            }
            rows.append(Record(number, fields))
    uses = Counter(filter(None, header))
    repeated = {heading for heading, count in uses.items() if count > 1}
    return Records(name, list(uses), rows, repeated, sheet.separator)


def _cleaned(text: str) -> str:
    """One name must not become two arms or metrics by characters that nobody sees."""
    return unicodedata.normalize("NFC", _UNPRINTED.sub("", text)).strip()


def _objects(text: str, name: str) -> Iterator[Record]:
    # Numbers stay as typed, so that both kinds of file are read by the same rules.
    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_without_repeats
    )
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        try:
            content, end = decoder.raw_decode(text, gap.end())
            if not isinstance(content, dict):
                raise ValueError('Give one object a line, as in {"seed": 1, "value": 24.1}.')
            if "\\u" in text[counted:end]:
                json.dumps(content, ensure_ascii=False).encode()
            yield from (Record(line, dict(_flattened(it))) for it in _entries(content))
        except UnicodeEncodeError:
            raise InputError(
                Problem("It has an incomplete \\u escape. Retype it.", name, line)
            ) from None
        except (json.JSONDecodeError, RecursionError) as error:
            why = getattr(error, "msg", "It is nested too deeply")
            fix = paste_error_hint(text) or "Give one object a line, with text in double quotes."
            raise InputError(Problem(f"This is not JSON: {why}. {fix}", name, line)) from None
        except ValueError as error:
            raise InputError(Problem(str(error), name, line)) from None


def _entries(content: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The object itself, or each entry of the log in a Hugging Face trainer_state.json."""
    log = content.get("log_history")
    if not (isinstance(log, list) and log and all(isinstance(it, dict) for it in log)):
        yield content
        return
    progress = ("step", "global_step", "epoch")
    shared = {key: it for key, it in content.items() if key not in ("log_history", *progress)}
    ended = max((at for at, it in enumerate(log) if "train_runtime" in it), default=len(log))
    resumed = any("loss" in it for it in log[ended:])
    for at, entry in enumerate(log):
        # An evaluation after training is of the final model, which may be an earlier checkpoint.
        final = at > ended and not resumed
        yield shared | {key: it for key, it in entry.items() if not (final and key in progress)}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f'It gives "{key}" twice. Remove one.')
    return content


def _flattened(content: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in content.items():
        if isinstance(value, str):
            yield prefix + key, _cleaned(value)
        elif isinstance(value, dict) and key.lower() not in _KEPT_WHOLE:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, "" if value is None else json.dumps(value)
