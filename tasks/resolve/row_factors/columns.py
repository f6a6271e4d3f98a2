"""Reads factors from a table's columns of ticks and settings, or from its rows if it is turned."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from quality.labels import LABEL_JOINER
from tasks.read.cells import Cell, read_cell
from tasks.read.grids import Grid, GridRow
from tasks.resolve.row_factors.headings import (
    CONDITION,
    COUNTS,
    KINDS,
    MEASURED_ON,
    METHODS,
    NAME,
    NO_FACTOR,
    PROPERTY,
    is_about_reactions,
    kind_of,
)
from tasks.resolve.row_factors.labels import OURS
from tasks.resolve.row_factors.systems import Level, System, new_factor, slug, switched
from tasks.resolve.vocabulary import Vocabulary

NUMBERING = re.compile(r"(?:^| )#\d+$")
"""The reader's own, as in `Ours #2`."""

_ON = {"yes", "y", "true", "on", "+", "w/", "with", "used", "enabled", "●", "•", "■", "✓", "🗸"}
_OFF = {"no", "n", "false", "off", "w/o", "without", "none", "disabled", "○", "◦", "□", "−", "/"}
_LONGEST_HEADING = 50
_LONGEST_LEVEL = 40
_FEW_ROWS = 4
_COEFFICIENTS = ("α", "β", "γ", "η", "λ")
_UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\W*$")
_MARKS = "*_†‡ "
_STEP = re.compile(r"(?:\+|(?:[-−–] ?)?w/o? ) ?[^\W\d]")
_TO_A_DECIMAL = re.compile(r"\d{2,}\.0+")
_NUMBERED = re.compile(r"[A-Z][a-z]+ (?:\d{1,2}|[A-Z])|\(?[a-zA-Z]\)?")
_MEASURED = re.compile(r"\bmem(?:ory)?\b|[/%↑↓]|\w{3}ed$|length", re.IGNORECASE)


@dataclass
class _Line:
    """A column, or a row of a turned table, with a cell or None for each system."""

    heading: str
    cells: list[Cell | None]
    in_label: bool = False

    @cached_property
    def leaf(self) -> str:
        return NUMBERING.sub("", self.heading.rpartition(LABEL_JOINER)[2]).strip(_MARKS)

    @cached_property
    def given(self) -> list[Cell]:
        return [it for it in self.cells if it and it.status != "missing"]

    @cached_property
    def ticks(self) -> list[bool] | None:
        """Whether each system has it, if the cells are all ticks or blanks."""
        texts = {it.text.strip(_MARKS).lower() for it in self.given if it.status != "tick"}
        has_tick = any(it.ticked for it in self.given)
        # An x marks what is present where the others are blank, and what is absent beside a tick.
        on = _ON if has_tick or texts != {"x"} else {"x"}
        if not self.given or texts - on - _OFF - {"x"}:
            return None
        return [
            bool(it and (it.ticked or it.text.strip(_MARKS).lower() in on)) for it in self.cells
        ]

    @cached_property
    def is_numeric(self) -> bool:
        return 2 * sum(it.status != "text" and it.status != "tick" for it in self.given) > len(
            self.given
        )

    @cached_property
    def has_decimals(self) -> bool:
        """Whether its numbers look measured, as 71.2 does and 1e-4, 2.5M and 0.1 do not."""
        values = (it.value for it in self.given if it.value is not None and not it.power)
        return any(it % 1 and len(it.as_tuple().digits) > 2 for it in values if abs(it) < 10**9)


def read_columns(grid: Grid, vocabulary: Vocabulary) -> list[System]:
    """The table's systems, with the factors that its ticks and settings give them."""
    rows = [row for row in grid.rows if any(cell.digits for cell in row.cells.values())]
    headings = dict.fromkeys(heading for row in rows for heading in row.label_parts)
    in_label = [
        _Line(it, [_cell(row.label_parts.get(it)) for row in rows], in_label=True)
        for it in headings
    ]
    beside = [
        _Line(it, [row.cells.get(it) for row in rows]) for it in grid.columns if it not in headings
    ]
    systems = [System(row.label, dict(row.cells), "") for row in rows]
    others = _read_lines(in_label + beside, systems, vocabulary)
    if not any(it.inferred for it in systems) and (turned := _read_turned(grid, vocabulary)):
        return turned
    naming = [it for it in others if it.in_label or (NAME.fullmatch(it.leaf) and not it.is_numeric)]
    naming += [it for it in others if not it.in_label and MEASURED_ON.fullmatch(it.leaf)]
    for at, (system, row) in enumerate(zip(systems, rows, strict=True)):
        _name(system, row, [(it.leaf, cell.text) for it in naming if (cell := it.cells[at])])
    return systems


def _cell(text: str | None) -> Cell | None:
    return read_cell(text) if text else None


def _name(system: System, row: GridRow, parts: Sequence[tuple[str, str]]) -> None:
    """The last part that may be a name is the system's, and the rest make its group."""
    label = NUMBERING.sub("", row.label)
    printed = [it.lstrip("•∙●▪ ") or it for it in row.label_parts.values() if it]
    if printed:
        above = label.removesuffix(LABEL_JOINER.join(printed)).removesuffix(LABEL_JOINER)
        above = "" if above == label else above
    else:
        above, _, last = label.rpartition(LABEL_JOINER)
        # The reader names a row that has no label after its ticks.
        if last and not (system.levels and set(last.split(" + ")) <= _ticked(row)):
            parts = [("", last), *parts]
    names = [text for heading, text in parts if not MEASURED_ON.fullmatch(heading)]
    system.name = names[-1] if names else ""
    system.group = tuple(it for it in (above, *(text for _, text in parts)) if it != system.name)
    system.group = tuple(filter(None, system.group))


def _ticked(row: GridRow) -> set[str]:
    return {column.rpartition(LABEL_JOINER)[2] for column, it in row.cells.items() if it.ticked}


def _read_turned(grid: Grid, vocabulary: Vocabulary) -> list[System]:
    """The columns as systems, if some rows hold ticks or plain settings."""
    columns = [
        column
        for column in grid.columns
        if any(column in row.cells and row.cells[column].digits for row in grid.rows)
    ]
    if len(columns) < 2:
        return []
    lines = [_Line(row.label, [row.cells.get(it) for it in columns]) for row in grid.rows]
    # A row called `Dropout` or `Larger batch` is more often a system, and then it has scores.
    settings = [
        it
        for it in lines
        if it.ticks or (kind_of(it.leaf) and not it.has_decimals and _is_chosen(it))
    ]
    if not settings:
        return []
    systems = []
    for column in columns:
        *group, name = NUMBERING.sub("", column).split(LABEL_JOINER)
        cells = {row.label: row.cells[column] for row in grid.rows if column in row.cells}
        systems.append(System(column, cells, name, tuple(group), turned=True))
    _read_lines(settings, systems, vocabulary)
    return systems if any(it.levels for it in systems) else []


def _read_lines(lines: list[_Line], systems: list[System], vocabulary: Vocabulary) -> list[_Line]:
    """Add the levels that the lines hold to the systems. Returns the lines that hold none."""
    leaves = Counter(it.leaf for it in lines)
    in_reaction = is_about_reactions([it.leaf for it in lines])
    scores_from = next((at for at, it in enumerate(lines) if _holds_scores(it)), 0)
    has_methods = any(METHODS.fullmatch(it.leaf) for it in lines)
    others = []
    for at, line in enumerate(lines):
        words = line.leaf if leaves[line.leaf] == 1 else line.heading
        levels: Sequence[dict[str, Level]] = []
        if has_methods and line.leaf.lower() == "model" and not line.is_numeric:
            level = Level("", line.leaf, "column", "model")
            levels = [_level("model", it, level, line) if it else {} for it in line.cells]
        elif _can_name_a_factor(line.leaf) and line.given and not _holds_names(line):
            if line.ticks and not PROPERTY.fullmatch(line.leaf):
                levels = [switched(words, on, "tick", vocabulary) for on in line.ticks]
            elif not line.ticks:
                # Whole numbers may all be results, so only words count before the last of them.
                end = scores_from or (0 if line.is_numeric else len(lines) - 1)
                levels = _settings(line, words, in_reaction, 0 < at < end, vocabulary)
                if not levels and at and scores_from and len(systems) <= _FEW_ROWS:
                    levels = _possible_settings(line, words, at < scores_from, vocabulary)
        if not levels:
            others.append(line)
        for system, found in zip(systems, levels, strict=False):
            system.levels |= found
            if all(it.sure for it in found.values()):
                system.cells.pop(line.heading, None)
    return others


def _holds_names(line: _Line) -> bool:
    """Whether it has steps such as `+ X`, a row `Ours`, or only numbers, as in `Set 1`."""
    texts = [it.text for it in line.given]
    are_names = any(map(_STEP.match, texts)) or all(map(_NUMBERED.fullmatch, texts))
    has_own = any(map(OURS.fullmatch, texts))
    return line.in_label and not line.ticks and (are_names or has_own)


def _is_round(cell: Cell) -> bool:
    """As 64 and 300 are. A size such as 25M may well be measured."""
    if (
        cell.value is None
        or cell.power
        or cell.unit
        or not 0 < cell.value < 10**7
        or cell.value % 1
    ):
        return False
    whole = int(cell.value)
    return "." not in cell.text and (whole % 10 == 0 or whole.bit_count() == 1 or whole == 5)


def _holds_scores(line: _Line) -> bool:
    has_points = any(_TO_A_DECIMAL.fullmatch(it.text) for it in line.given)
    return line.is_numeric and not line.in_label and (line.has_decimals or has_points)


def _can_name_a_factor(leaf: str) -> bool:
    is_words = len(leaf) <= _LONGEST_HEADING and any(map(str.isalpha, leaf))
    return is_words and not (NAME.fullmatch(leaf) or MEASURED_ON.fullmatch(leaf))


def _is_chosen(line: _Line) -> bool:
    """Whether its values look chosen: words, or numbers like 300, 1e-4, 512 and 2.5M."""
    for cell in line.given:
        if cell.uncertainty is not None:
            return False
        if cell.value is not None and not cell.power:
            digits = cell.value.normalize().as_tuple().digits
            is_whole = cell.value == cell.value.to_integral_value() and len(digits) < 7
            if len(digits) > 2 and not (is_whole and int(cell.value) % 4 == 0):
                return False
    return True


def _settings(
    line: _Line, words: str, in_reaction: bool, before_scores: bool, vocabulary: Vocabulary
) -> list[dict[str, Level]]:
    """For each system the level that a column gives it, or nothing if it holds no setting."""
    kind, sure = kind_of(line.leaf, in_reaction), True
    if any(len(it.text) > _LONGEST_LEVEL or it.uncertainty is not None for it in line.given):
        return []
    if not kind and line.is_numeric and any(it.parts or it.unit == "%" for it in line.given):
        return []
    repeats = len({it.text for it in line.given}) < len(line.given)
    # In parsing, LR is labelled recall.
    if (
        kind == "learning_rate"
        and any((it.value or 0) > 1 for it in line.given)
        and line.has_decimals
    ):
        return []
    if kind and line.is_numeric:
        if not KINDS[kind].numeric or (line.has_decimals and kind != "learning_rate"):
            return []
        fractions = [it for it in line.given if it.value and 0 < it.value < 1 and not it.unit]
        if fractions and (kind in COUNTS or (kind in ("data", "model") and "(" not in words)):
            return []
        # A model's size in parameters or bytes may be an outcome of the change.
        if kind == "model" and not (repeats or _spans_sizes(line)):
            return []
    elif not kind:
        if NO_FACTOR.search(line.leaf) or not before_scores:
            return []
        if line.is_numeric and (_names_a_result(line.leaf, vocabulary) or not _is_chosen(line)):
            return []
        if not line.is_numeric and not all(any(map(str.isalpha, it.text)) for it in line.given):
            return []
        sure = not line.is_numeric or all(map(_is_round, line.given))
        if not (sure or repeats):
            return []
    factor = new_factor(_UNIT.sub("", words) or words, "{}_setting", vocabulary)
    level = Level("", words, "column", kind, sure)
    if all(vocabulary.settings_for(it.text) for it in line.given):
        return [
            {
                name: level._replace(value=value, printed=cell.text)
                for name, value in vocabulary.settings_for(cell.text).items()
            }
            if cell
            else {}
            for cell in line.cells
        ]
    return [_level(factor, cell, level, line) if cell else {} for cell in line.cells]


def _possible_settings(
    line: _Line, words: str, before_scores: bool, vocabulary: Vocabulary
) -> list[dict[str, Level]]:
    """Unsure levels from the numbers under an unknown heading.

    Before the scores they may be any whole numbers, or a coefficient such as λ. After the scores,
    where further results mostly stand, they must be powers of two.
    """
    heading = line.leaf if "%" in line.leaf else _UNIT.sub("", line.leaf)
    if kind_of(line.leaf) or NO_FACTOR.search(line.leaf) or _names_a_result(heading, vocabulary):
        return []
    are_whole = all(it.text.isdecimal() for it in line.given)
    if before_scores:
        fits = are_whole or (heading in _COEFFICIENTS and _is_chosen(line))
    else:
        fits = are_whole and all(int(it.value or 0).bit_count() == 1 for it in line.given)
    if not fits:
        return []
    factor = new_factor(_UNIT.sub("", words) or words, "{}_setting", vocabulary)
    level = Level("", words, "column", sure=False)
    return [_level(factor, cell, level, line) if cell else {} for cell in line.cells]


def _names_a_result(heading: str, vocabulary: Vocabulary) -> bool:
    is_known = vocabulary.metric_for(heading) or vocabulary.dataset(heading).canonical
    return bool(is_known or _MEASURED.search(heading) or CONDITION.search(heading))


def _spans_sizes(line: _Line) -> bool:
    values = [it.value for it in line.given if it.value and not it.unit]
    return bool(values) and 2 * max(values) >= 3 * min(values)


def _level(factor: str, cell: Cell, level: Level, line: _Line) -> dict[str, Level]:
    text = cell.text.strip(_MARKS)
    if cell.status == "missing":
        # A dash among words is mostly "none", and among numbers mostly "not reported".
        return {} if line.is_numeric else {factor: level._replace(value="none", sure=False)}
    if cell.ticked is False or text.lower() in _OFF:
        return {factor: level._replace(value="none")}
    return {factor: level._replace(value=text)} if slug(text) else {}
