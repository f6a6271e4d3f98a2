"""Prints rows and messages, escaping markup, control characters and spreadsheet formulas."""

import csv
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from quality.wording import counted

MOST_LISTED = 20
MOST_ROWS_IN_A_TABLE = 1000
_FILES_NAMED = 3
_MOST_ROWS_AS_RECORDS = 50
_NARROWEST_WRAPPED_COLUMN = 24
# pydantic writes these as they are, and a float that is not finite as null.
_JSON_SCALARS = {type(None), bool, int, float, str}

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?!(?:[\d\s.,%±()]|[eE][-+]?)*$))")

console = Console(markup=False, emoji=False, highlight=False)
errors = Console(markup=False, emoji=False, highlight=False, stderr=True)


class Format(StrEnum):
    """The values of `--format`."""

    table = "table"
    csv = "csv"
    json = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the rows.")]


def plain(text: str, style: str = "") -> Text:
    """Rich text with no markup, and with control characters replaced."""
    return Text(_CONTROL.sub("\ufffd", text), style=style)


def say(*parts: str | Text, style: str = "", to: Console = console) -> None:
    """Print a message. Lines wrap only on a terminal, so that logs can be searched."""
    text = Text.assemble(*(plain(it) if isinstance(it, str) else it for it in parts), style=style)
    to.print(text, soft_wrap=not to.is_terminal)


def say_more(unlisted: int, indent: str = "") -> None:
    if unlisted > 0:
        say(f"{indent}… and {unlisted:,} more.")


def say_left_out(files: Sequence[Path], to: Console = console) -> None:
    if files:
        names = ", ".join(it.name for it in files[:_FILES_NAMED])
        more = ", …" * (len(files) > _FILES_NAMED)
        say(
            f"Left out {counted(len(files), 'file')} of other kinds: {names}{more}",
            style="dim",
            to=to,
        )


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function that shows what is being done, and how many of how many are done."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("Finding")
        yield lambda doing, done, total: bar.update(
            task, description=doing, completed=done, total=total
        )


def print_rows(columns: Sequence[str], rows: Sequence[Sequence[Any]], style: Format) -> None:
    if style is Format.json:
        print(_as_json(_distinct(columns), rows))
    elif style is Format.csv:
        write_csv(sys.stdout, (columns, *rows))
    else:
        _print_table(columns, rows)


def write_csv(stream: TextIO, rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows([_for_spreadsheet(value) for value in row] for row in rows)


def _print_table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    shown = [[plain(format_value(value)) for value in row] for row in rows[:MOST_ROWS_IN_A_TABLE]]
    widths = [
        max(cell_len(line) for cell in cells for line in str(cell).split("\n"))
        for cells in zip(columns, *shown, strict=True)
    ]
    narrowest = sum(min(width, _NARROWEST_WRAPPED_COLUMN) + 3 for width in widths)
    if console.is_terminal and narrowest > console.width and rows:
        shown = shown[:_MOST_ROWS_AS_RECORDS]
        _print_records(columns, shown)
    elif console.is_terminal:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name, width in zip(columns, widths, strict=True):
            table.add_column(
                plain(name), overflow="fold", no_wrap=width <= _NARROWEST_WRAPPED_COLUMN
            )
        for row in shown:
            table.add_row(*row)
        console.print(table)
    else:
        for cells in ([plain(name) for name in columns], *shown):
            texts = (str(cell).replace("\n", " ") for cell in cells)
            print("  ".join(map(str.ljust, texts, widths)).rstrip())
    if len(shown) < len(rows):
        more = f"{len(shown):,} of {len(rows):,} rows. `--format csv` prints them all."
        say(more, style="dim", to=errors)


def _print_records(columns: Sequence[str], rows: list[list[Text]]) -> None:
    """Print each row as a block with a line for each column, for a table that is too wide."""
    indent = max(map(len, columns)) + 2
    page = Text()
    for row in rows:
        for name, cell in zip(columns, row, strict=True):
            if cell:
                page += Text.assemble(plain(name.ljust(indent), "dim"), cell, "\n")
        page += "\n"
    console.print(page, soft_wrap=True, end="")


def _distinct(columns: Sequence[str]) -> list[str]:
    """Make column names unique. A join can repeat a name, which a JSON object cannot."""
    names: list[str] = []
    for name in columns:
        while name in names:
            name += "_"
        names.append(name)
    return names


def _as_json(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """With an indent, `json` encodes in Python, which takes half a second for 10,000 rows."""
    from pydantic import TypeAdapter

    columns = map(_jsonable_column, zip(*rows, strict=True))
    objects = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    try:
        return TypeAdapter[Any](Any).dump_json(objects, indent=2, ensure_ascii=True).decode()
    except ValueError:
        # pydantic refuses the surrogates that stand for a file name's bytes that are not UTF-8.
        return json.dumps(_jsonable(objects), indent=2)


def _jsonable_column(values: Sequence[Any]) -> Iterable[Any]:
    """Most columns need no change, which is quicker to see for a whole column than for a value."""
    kinds = set(map(type, values))
    if kinds <= {dict, type(None)}:
        maps = list(filter(None, values))
        if set(map(type, chain(*maps))) <= {str}:
            kinds = set(map(type, chain(*map(dict.values, maps))))
    return values if kinds <= _JSON_SCALARS else map(_jsonable, values)


def _jsonable(value: Any) -> Any:
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, dict):
        return {str(key): _jsonable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(inner) for inner in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    return str(value)


def _for_spreadsheet(value: Any) -> Any:
    if isinstance(value, dict | list | tuple):
        return json.dumps(_jsonable(value), ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def format_value(value: Any) -> str:
    """Format a value for a table that a person reads."""
    if isinstance(value, dict):
        return ", ".join(f"{key}={format_value(inner)}" for key, inner in value.items())
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.12g}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return "" if value is None else str(value)
