"""Recognises what programs add to the tables that they print: an index, or a line per metric."""

import re
from dataclasses import replace

from quality.labels import LABEL_JOINER
from tasks.read.cells import read_cell
from tasks.read.document import PrintedCell, PrintedRow, PrintedTable

_INDEX_HEADING = re.compile(r"|Unnamed: 0(\.\d+)?|(level_0|index)", re.IGNORECASE)
_TASK_HEADINGS = ("task", "tasks", "group", "groups")
_HARNESS_SETTINGS = {"version", "filter", "n-shot"}


def count_index_columns(header: list[str], body: list[list[str]], in_paper: bool) -> int:
    """How many leading columns only number the rows, as pandas and R write them.

    A paper numbers its rows from 1 in order to refer to them, so there that is part of a label.
    """
    if not body or any(len(row) != len(header) for row in body):
        return 0
    count = 0
    while (
        count < len(header)
        and _INDEX_HEADING.fullmatch(header[count])
        and all(re.fullmatch(r"[0-9]{1,9}", row[count]) for row in body)
    ):
        count += 1
    if not count:
        return 0
    worded = [
        at
        for at in range(count, len(header))
        if all(read_cell(row[at]).status == "text" for row in body)
    ]
    numbers = [int(row[0]) for row in body]
    if not worded:
        return 0
    if in_paper:
        names = {tuple(row[at] for at in worded) for row in body}
        return count if 0 in numbers and len(names) == len(body) else 0
    # Sorting and filtering leave any numbers. They go only if the names tell the rows apart.
    counts_rows = sorted(numbers) in (list(range(len(body))), list(range(1, len(body) + 1)))
    settings = [at for at in range(count, len(header)) if all(it[at].isdigit() for it in body)]
    names = {tuple(row[at] for at in worded + settings) for row in body}
    return count if counts_rows or len(names) == len(body) else 0


def without_index(table: PrintedTable) -> PrintedTable:
    if not table.rows or not _INDEX_HEADING.fullmatch("".join(_texts(table.rows[0])[:1])):
        return table
    header, *body = map(_texts, table.rows)
    count = count_index_columns(header, body, in_paper=True)
    if not count or any(it.rows * it.columns != 1 for row in table.rows for it in row.cells):
        return table
    return replace(table, rows=[replace(row, cells=row.cells[count:]) for row in table.rows])


def is_harness_header(headings: list[str]) -> bool:
    """Whether these are the headings that lm-evaluation-harness and lighteval print."""
    keys = [text.casefold() for text in headings]
    has_settings = bool(_HARNESS_SETTINGS.intersection(keys))
    extra = set(keys[1:]) - _HARNESS_SETTINGS - {"", "stderr", "↑", "±"}
    return has_settings and keys[0] in _TASK_HEADINGS and extra == {"metric", "value"}


def pivot_harness_table(table: PrintedTable) -> PrintedTable:
    """Give such a table a row for each task and a column for each metric. Leave others alone."""
    if not table.rows or not is_harness_header(_texts(table.rows[0])):
        return table
    keys = [text.casefold() for text in _texts(table.rows[0])]
    tasks: list[tuple[str, str, str, dict[str, PrintedCell]]] = []
    task = shots = answer_filter = ""
    for row in table.rows[1:]:
        texts = _texts(row)
        if len(texts) != len(keys) and any(texts[1:]):
            return table
        line = dict(zip(keys, texts, strict=False))
        if texts and texts[0]:
            task, shots, answer_filter = texts[0].lstrip("- "), "", ""
        shots, answer_filter = line.get("n-shot") or shots, line.get("filter") or answer_filter
        if not line.get("value") or is_harness_header(texts):
            continue
        metric = line["metric"]
        if answer_filter not in ("", "none"):
            metric += LABEL_JOINER + answer_filter
        if not tasks or tasks[-1][:2] != (task, shots) or metric in tasks[-1][3]:
            tasks.append((task, shots, row.place, {}))
        error = read_cell(line.get("stderr", "").lstrip("± ")).digits
        text = f"{line['value']} ± {error}" if error else line["value"]
        tasks[-1][3][metric] = replace(row.cells[keys.index("value")], text=text)

    metrics = list(dict.fromkeys(metric for *_, cells in tasks for metric in cells))
    rows = [PrintedRow([PrintedCell(text) for text in ("", *metrics)], table.rows[0].place)]
    first_shots: dict[str, str] = {}
    varied = {task for task, shots, *_ in tasks if first_shots.setdefault(task, shots) != shots}
    for task, shots, place, cells in tasks:
        label = f"{task}{LABEL_JOINER}{shots}-shot" if task in varied else task
        values = [cells.get(metric) or PrintedCell("") for metric in metrics]
        rows.append(PrintedRow([PrintedCell(label), *values], place))
    return replace(table, rows=rows, header_rows=1, label_columns=1)


def _texts(row: PrintedRow) -> list[str]:
    return [cell.text for cell in row.cells]
