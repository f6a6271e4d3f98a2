"""What a table's own labels and ticks suggest about its rows, and which rows invite comparing."""

import re
import unicodedata
from dataclasses import dataclass, field

from tasks.ingest.grids import LABEL_JOINER, Grid, GridRow
from tasks.project.labels import read_label
from tasks.project.vocabulary import Vocabulary

_ADDS = re.compile(r"(?:\+|w/ |with )\s*(.+)", re.IGNORECASE)
_REMOVES = re.compile(r"(?:[-−–]\s*(?=\D)|w/o |without |no )(.+)", re.IGNORECASE)
_NAMED_STEP = re.compile(r"(.+?) ((?:\+|w/o? |with(?:out)? ).+)", re.IGNORECASE)
_CITATION = re.compile(
    r"[^\W\d][\w'’-]+ et al\.?,? ?\(?(?:(?:19|20)\d\d)?|\(.*?\b(?:19|20)\d\d[a-z]?\)|\[[\d, ]+\]"
)
_BASELINE = re.compile(r"\b(baseline|vanilla|base)\b", re.IGNORECASE)
_OURS = re.compile(r"\b(ours?|proposed|this work)\b", re.IGNORECASE)


@dataclass
class System:
    row: GridRow
    resolved: dict[str, str]
    """What the vocabulary reads from its label, which needs no entry."""
    complete: bool
    suggested: dict[str, str] = field(default_factory=dict)
    """What its ticks say, or its place among `+ X` and `w/o X` rows."""
    step_from: "System | None" = None

    @property
    def factors(self) -> dict[str, str]:
        return self.resolved | self.suggested

    @property
    def citations(self) -> list[str]:
        return self.row.cites or _CITATION.findall(self.row.label)


@dataclass(frozen=True)
class Comparison:
    treatment: System
    baseline: System

    @property
    def differing(self) -> list[str]:
        ours, theirs = self.treatment.factors, self.baseline.factors
        return [factor for factor in ours if theirs.get(factor) != ours[factor]]


def slug(text: str, joiner: str = "_") -> str:
    plain = unicodedata.normalize("NFKD", text).lower()
    return joiner.join(
        re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c)))
    )


def read_systems(grid: Grid, vocabulary: Vocabulary) -> list[System]:
    systems = []
    for row in grid.rows:
        reading = read_label(row.label, vocabulary)
        systems.append(System(row, reading.factors, reading.complete))
    _read_ticks(grid, systems, vocabulary)
    _read_steps(systems, vocabulary)
    return systems


def comparisons(systems: list[System]) -> list[Comparison]:
    """Steps first, then the paper's own rows and known techniques against its baseline."""
    found = [Comparison(each, each.step_from) for each in systems if each.step_from]
    # Known systems that are one factor apart: each has the key of the other, less that factor.
    earlier: dict[frozenset[tuple[str, str | None]], System] = {}
    for each in systems:
        keys = [frozenset((each.factors | {factor: None}).items()) for factor in each.factors]
        neighbours = [earlier.setdefault(key, each) for key in keys]
        other = next((it for it in neighbours if it.factors != each.factors), None)
        if other and not each.step_from:
            found.append(Comparison(each, other))
    compared = {id(pair.treatment) for pair in found}
    others = [each for each in systems if not _OURS.search(each.row.label)]
    baseline = next((each for each in others if _BASELINE.search(each.row.label)), None)
    for each in systems:
        is_ours = _OURS.search(each.row.label)
        against = baseline or (others[-1] if is_ours and others else None)
        if (
            against
            and each is not against
            and id(each) not in compared
            and (is_ours or each.complete)
        ):
            found.append(Comparison(each, against))
    return found


def _switch(technique: str, on: bool, vocabulary: Vocabulary) -> dict[str, str]:
    """The vocabulary's factor where it can say both on and off, and otherwise a new one."""
    settings = vocabulary.settings_for(technique)
    if settings and settings.keys() <= vocabulary.omitted.keys():
        return dict(settings) if on else {name: vocabulary.omitted[name] for name in settings}
    return {slug(technique) or "option": str(on).lower()}


def _read_ticks(grid: Grid, systems: list[System], vocabulary: Vocabulary) -> None:
    for column in grid.columns:
        cells = [each.row.cells.get(column) for each in systems]
        statuses = {cell.status for cell in cells if cell}
        if "tick" in statuses and statuses <= {"tick", "missing"}:
            technique = column.rpartition(LABEL_JOINER)[2]
            for each, cell in zip(systems, cells, strict=True):
                each.suggested |= _switch(technique, bool(cell and cell.ticked), vocabulary)


def _read_steps(systems: list[System], vocabulary: Vocabulary) -> None:
    """`+ X` adds to the row above. `w/o X` and `Base + X` each differ from their base alone."""
    base: System | None = None
    family: list[System] = []
    for each in systems:
        label = each.row.label.rpartition(LABEL_JOINER)[2]
        named = _NAMED_STEP.fullmatch(label)
        from_base = bool(base and named and named[1] == base.row.label.rpartition(LABEL_JOINER)[2])
        step = named[2] if named and from_base else label
        added, removed = _ADDS.fullmatch(step), _REMOVES.fullmatch(step)
        if base is None or each.complete or not (found := added or removed):
            base, family = each, [each]
            continue
        each.step_from = family[-1] if added and not from_base else base
        technique, on = found[1], bool(added)
        # `+ ScaleNorm` replaces a level that the base may not name.
        change = (on and dict(vocabulary.settings_for(technique))) or _switch(
            technique, on, vocabulary
        )
        before = _switch(technique, not on, vocabulary)
        if before.keys() == change.keys():
            for member in family:
                member.suggested = before | member.factors
        each.suggested = each.step_from.factors | each.suggested | change
        family.append(each)
