"""Reads a table's two axes, and decides which of them lists the systems."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import median_low
from typing import Literal, NamedTuple

from quality.labels import LABEL_JOINER
from tasks.read.cells import Cell, read_cell
from tasks.read.document import PrintedTable
from tasks.read.grids import GridRow
from tasks.read.named_grids import NamedGrid
from tasks.resolve.meanings.parts import Part, is_coined
from tasks.resolve.metrics import Direction, Metric

Aspect = Literal["system", "dataset", "metric", "shots", "split", "scoring"]
Role = Literal["score", "size", "setting", "difference"]
Kind = Literal[
    "system",
    "backbone",
    "size",
    "training",
    "dataset",
    "subset",
    "metric",
    "shots",
    "remark",
    "group",
    "other",
]
ReadParts = Callable[[Iterable[str]], dict[str, Part]]

# What a column of labels holds, by its heading. The first that matches counts.
_HEADINGS: dict[Kind, str] = {
    "shots": r"^(?:#|n|k|num\.?|no\.)?[ -]?(?:of )?(?:few-?)?shots?$",
    "size": r"^(?:#|no\.)? ?(?:of |model |total )?"
    r"(?:param(?:eter)?s?\.?|size|scale)(?: ?\(.*\))?$",
    "remark": r"^(?:venue|source|pub\w*|ref\w*\.?|year|(?:model |method )?(?:type|family|class)"
    r"|open\b.*|access|org\w*|creator|license|id|no\.?|#|row|date|group)$",
    "backbone": r"backbone|base ?(?:model|l?lm)|^(?:encoder|plm|target model)s?$",
    "other": r"reference model|judge|teacher|config|setting|checkpoint",
    "training": r"^(?!.*(?:method|strateg|approach))"
    r".*(?:train|tun(?:e|ing)|source data|calibrat)",
    "system": r"\b(?:models?|methods?|systems?|approach(?:es)?|algorithms?|arch(?:itectures?)?"
    r"|networks?|[lmv]*lms?|trackers?|detectors?|agents?|baselines?|variants?|classifiers?"
    r"|retrievers?|techniques?|frameworks?|prompts?|prompting|strateg(?:y|ies)|optimizers?"
    r"|teams?)\b",
    "metric": r"^(?:eval\w* )?(?:metrics?|measures?)$",
    "dataset": r"\b(?:data ?sets?|data|benchmarks?|tasks?|corpus|corpora|test sets?"
    r"|env\w*|games?)\b",
    "subset": r"\b(?:subjects?|categor(?:y|ies)|domains?|lang(?:uage)?s?|subsets?|topics?"
    r"|class(?:es)?|scenes?|titles?|directions?"
    r"|difficulty|splits?)\b",
}
_KINDS = [(kind, re.compile(it, re.IGNORECASE)) for kind, it in _HEADINGS.items()]
_HEADS_BOTH_AXES = re.compile(
    r"(?:data ?set|task|benchmark|metric)s?\W*[\\/-]\W*(?:model|method|system)", re.IGNORECASE
)
_MOST_LABEL_COLUMNS = 6
_MOST_HEADER_ROWS = 6
_LONGEST_DESCRIPTION = 60
_SAMPLED_CELLS = 50
"""So many of a line's first cells show what kind of numbers it holds."""


class Meaning(NamedTuple):
    """One thing that is known about some cells, and how it is known."""

    value: str
    method: Literal["person", "rule"]
    words: str
    """What it rests on: a label, a caption or a sentence, or what the person typed."""


Meanings = dict[Aspect, Meaning]


@dataclass(eq=False)
class Line:
    """A row or a column, and what holds of all its cells."""

    label: str
    parts: list[Part]
    kinds: list[Kind | None]
    """What each part is, where the heading of its column of labels says."""
    cells: list[Cell]
    """Its first few."""
    heading: str = ""
    """What stands above a row's own label."""
    meanings: Meanings = field(default_factory=dict)
    role: Role | None = None
    metric: Metric | None = None
    better: Direction | None = None
    system_parts: list[tuple[Part, Kind | None]] = field(default_factory=list)
    """On the axis of the systems, the parts that name no dataset, metric or split."""
    variant: str | None = None
    """On the other axis, what tells its cells' system from the one that they are listed under."""
    subset: str | None = None
    """What its label says beyond all that was understood, which narrows the dataset."""
    languages: str | None = None
    """The language or the language pair that `subset` is."""
    lists_dataset: bool = False
    """Whether a heading calls `subset` a dataset or a task."""

    @property
    def has_counts(self) -> bool:
        """Whether its numbers are all millions or more, printed as `7B` is."""
        numbers = [it.text for it in self.cells if it.value is not None]
        return bool(numbers) and all(it.endswith(("M", "B", "T")) for it in numbers)

    @property
    def has_numbers(self) -> bool:
        return any(it.status in ("number", "range", "multiple", "fail") for it in self.cells)

    @property
    def median(self) -> float:
        return median_low([float(it.value) for it in self.cells if it.value is not None] or [0.0])

    @property
    def is_signed(self) -> bool:
        """Whether each of its numbers is printed with a sign, and not all with a minus."""
        is_unsigned = any(it.value and it.value > 0 and not it.plus for it in self.cells)
        return not is_unsigned and any(it.plus for it in self.cells)

    @property
    def is_cost(self) -> bool:
        return self.role == "size" and any(it.metric and it.metric.is_cost for it in self.parts)

    def measure(self, metric: Metric | None, words: str, overrides: bool = False) -> None:
        if metric and (overrides or not self.metric):
            self.metric = metric
            self.meanings["metric"] = Meaning(metric.name, "rule", words)

    def know(self, aspect: Aspect, value: object, words: str | None = None) -> None:
        """The first meaning that an aspect is given stays."""
        if value is not None and value != "" and aspect not in self.meanings:
            self.meanings[aspect] = Meaning(str(value), "rule", words or self.label)

    def value(self, aspect: Aspect) -> str | None:
        return self.meanings[aspect].value if aspect in self.meanings else None


@lru_cache(maxsize=2**10)
def heading_kind(heading: str) -> Kind | None:
    if not heading:
        return None
    return next((kind for kind, pattern in _KINDS if pattern.search(heading)), "other")


def read_axes(table: NamedGrid, read_parts: ReadParts) -> tuple[list[Line], list[Line]]:
    """The rows and the columns. A column that describes the rows is added to their labels."""
    grid = table.grid
    cells: defaultdict[str, list[Cell]] = defaultdict(list)
    for row in grid.rows:
        for label, cell in row.cells.items():
            if len(cells[label]) < _SAMPLED_CELLS and cell.status != "missing":
                cells[label].append(cell)
    parts = read_parts(text for it in grid.columns for text in it.split(LABEL_JOINER))
    columns = []
    for label in grid.columns:
        own = [parts[it] for it in label.split(LABEL_JOINER)]
        columns.append(Line(label, own, [None] * len(own), cells[label]))
    describing = {it.label: kind for it in columns if (kind := _describes_rows(it))}
    for column in columns:
        if column.label in describing:
            column.role = "size" if describing[column.label] == "size" else "setting"

    printed = {_unnumbered(text) for row in grid.rows for text in row.label.split(LABEL_JOINER)}
    headings, groups = _label_headings(table.printed, printed)
    kind_of = {it: heading_kind(it.strip("↑↓→ ")) for it in set(headings.values())}
    kinds: dict[str, Kind | None] = {text: kind_of[it] for text, it in headings.items()}
    kinds |= dict.fromkeys(groups, "group")
    labels = [_row_texts(row, kinds, describing) for row in grid.rows]
    parts = read_parts(text for it in labels for text in it)
    rows = []
    for row, texts in zip(grid.rows, labels, strict=True):
        heading = headings.get(_unnumbered(row.label.rpartition(LABEL_JOINER)[2]), "")
        measured = [it for label, it in row.cells.items() if label not in describing]
        line = Line(
            row.label,
            [parts[it] for it in texts],
            [*texts.values()],
            measured[:_SAMPLED_CELLS],
            heading,
        )
        rows.append(line)
    return rows, columns


def _describes_rows(column: Line) -> Kind | None:
    """A column of sizes or shots does, and one of methods, metrics or datasets in words."""
    kind = heading_kind(column.label)
    is_words = not column.has_numbers and kind in (
        "system",
        "metric",
        "dataset",
        "backbone",
        "training",
    )
    # A column headed `Few-shot` may hold scores.
    is_shots = kind == "shots" and not any("." in it.text for it in column.cells)
    return kind if is_words or is_shots or kind == "size" else None


def _row_texts(
    row: GridRow, kinds: dict[str, Kind | None], describing: dict[str, Kind]
) -> dict[str, Kind | None]:
    texts = {it: kinds.get(it) for it in map(_unnumbered, row.label.split(LABEL_JOINER))}
    for label, kind in describing.items():
        cell = row.cells.get(label)
        if (
            cell
            and cell.status not in ("missing", "tick")
            and len(cell.text) < _LONGEST_DESCRIPTION
        ):
            texts[cell.text] = kind
    return texts


def _unnumbered(text: str) -> str:
    before, _, number = text.rpartition(" #")
    return before if before and number.isdigit() else text


def _label_headings(printed: PrintedTable, texts: set[str]) -> tuple[dict[str, str], set[str]]:
    """The heading above each text, and the texts that have a row to themselves."""
    above: dict[int, str] = {}
    headings: dict[str, str] = {}
    groups: set[str] = set()
    in_header = True
    for at, (row, cells) in enumerate(zip(printed.rows, _first_cells(printed), strict=True)):
        if len(cells) == 1 and cells[0][1] in texts and sum(bool(it.text) for it in row.cells) == 1:
            groups.add(cells[0][1])
            continue
        if in_header and at:
            is_labelled = any(text in texts for _, text in cells)
            has_numbers = any(read_cell(it.text).status != "text" for it in row.cells if it.text)
            in_header = at < _MOST_HEADER_ROWS and not (is_labelled and has_numbers)
        for column, text in cells:
            if in_header:
                above[column] = f"{above.get(column, '')} {text}".strip()
            elif text in texts:
                headings.setdefault(text, above.get(column, ""))
    return headings, groups - headings.keys()


def _first_cells(printed: PrintedTable) -> Iterator[list[tuple[int, str]]]:
    """The texts that start in each row's first few columns, each with its column."""
    free_from = [0] * _MOST_LABEL_COLUMNS
    for at, row in enumerate(printed.rows):
        column, cells = 0, []
        for cell in row.cells:
            while column < _MOST_LABEL_COLUMNS and free_from[column] > at:
                column += 1
            if column >= _MOST_LABEL_COLUMNS:
                break
            if cell.text:
                cells.append((column, " ".join(cell.text.split())))
            for spanned in range(column, min(column + cell.columns, _MOST_LABEL_COLUMNS)):
                free_from[spanned] = at + cell.rows
            column += cell.columns
        yield cells


def systems_are_columns(rows: Sequence[Line], columns: Sequence[Line]) -> bool:
    """Weighs what each axis names. Without evidence, the systems are the rows."""
    if not (rows and columns):
        return False
    measured_rows = _share_of_measures(rows)
    headed = sum(bool({"system", "backbone", "size"} & set(it.kinds)) for it in rows) / len(rows)
    headed_otherwise = sum(
        bool({"dataset", "metric", "subset"} & set(it.kinds)) and "system" not in it.kinds
        for it in rows
    ) / len(rows)
    # The corner of a table may head either its first column or its first row.
    only_heading = all(
        set(it.kinds) <= {"system", "backbone", "size", "group", None} for it in rows
    )
    # A corner such as `Dataset \ Model` does not say that the rows are models.
    if _HEADS_BOTH_AXES.match(rows[0].heading):
        headed, headed_otherwise = 0, 1
    for_rows = 2 * _share_of_systems(rows) + 0.8 * _share_of_measures(columns) + 0.15
    are_words = not any(
        part.like_system or is_coined(part.plain) for it in rows for part in it.parts
    )
    for_rows += (0.6 if are_words else 2.2) * headed * (1 - measured_rows if only_heading else 1)
    has_metric = any(it.parts[-1].metric and not it.parts[-1].name for it in columns)
    if (has_metric or _share_of_measures(columns) > 0.5) and _share_of_systems(columns) < 0.2:
        return not has_metric and all(
            it.kinds == ["metric"] and it.parts[0].is_metric for it in rows
        )
    if all(it.kinds == ["metric"] for it in rows) and _share_of_systems(columns) > 0.5:
        return True
    are_sizes = all(it.parts[-1].is_size for it in columns)
    if are_words and not _share_of_systems(rows) and not headed and are_sizes:
        return True
    if not _share_of_systems(columns) and measured_rows + headed_otherwise < 0.5:
        return False
    return 2 * _share_of_systems(columns) + measured_rows + 0.5 * headed_otherwise > for_rows


def _share_of_systems(lines: Sequence[Line]) -> float:
    return sum(any(part.like_system for part in it.parts) for it in lines) / len(lines)


def _share_of_measures(lines: Sequence[Line]) -> float:
    """A dataset or metric counts less in a heading over other labels than in the last part."""
    total = 0.0
    for line in lines:
        named = [
            kind != "training" and bool(it.dataset or it.is_metric or it.languages)
            for it, kind in zip(line.parts, line.kinds, strict=True)
        ]
        total += 1 if named[-1] else 0.4 * any(named)
    return total / len(lines)
