"""A system of a table, and the levels of its factors."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tasks.read.cells import Cell
from tasks.resolve.vocabulary import Vocabulary

Source = Literal["tick", "column", "step", "brackets", "label", "elsewhere", "person"]
"""A column of ticks or of settings, a `+ X` in the label, a setting in the label's brackets, a
technique that the vocabulary reads from the label, another table, or a paper file."""


class Level(NamedTuple):
    """The level of one factor in one system, and what says so."""

    value: str
    """As it is stored: `true`, `300` or `ResNet-50`."""
    words: str
    """What the paper calls the factor: a heading, or the X of `+ X`."""
    source: Source
    kind: str | None = None
    """A key of `headings.KINDS`, if the heading names a known kind of setting."""
    sure: bool = True
    """False where it may be a result, or belong to another system. Then it is not stored."""
    table: str | None = None
    """The other table that gives it."""
    printed: str | None = None
    """The level as the paper spells it, where the vocabulary has another name for it."""

    @property
    def is_off(self) -> bool:
        return self.value in ("false", "none", "0")


@dataclass(eq=False)
class System:
    """A row of a table, or a column if the table is turned, with what is known of its factors."""

    label: str
    cells: dict[str, Cell]
    """Those that hold no factor, by the labels of the other axis."""
    name: str
    """What its label calls it, without the settings that the label has."""
    group: tuple[str, ...] = ()
    """The headings above it and the further names in its label, such as its dataset."""
    turned: bool = False
    resolved: dict[str, str] = field(default_factory=dict)
    """What the vocabulary reads from its label."""
    complete: bool = False
    """Whether that is all that its label says."""
    levels: dict[str, Level] = field(default_factory=dict)
    """What its table says beyond that, by factor."""
    base: "System | None" = None
    """The system that its `+ X` or `w/o X` starts from."""
    step_from: "System | None" = None
    """The system that it is most likely compared with."""

    @property
    def inferred(self) -> dict[str, str]:
        return {factor: it.value for factor, it in self.levels.items() if it.sure}

    @property
    def factors(self) -> dict[str, str]:
        return self.resolved | self.inferred


def slug(text: str, joiner: str = "_") -> str:
    plain = unicodedata.normalize("NFKD", text).lower()
    return joiner.join(
        re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c)))
    )


def switched(technique: str, on: bool, source: Source, vocabulary: Vocabulary) -> dict[str, Level]:
    """The vocabulary's factor where it can say both on and off, and otherwise a new one."""
    settings = vocabulary.settings_for(technique)
    if settings and settings.keys() <= vocabulary.omitted.keys():
        values = dict(settings) if on else {name: vocabulary.omitted[name] for name in settings}
    else:
        values = {new_factor(technique, "has_{}", vocabulary): str(on).lower()}
    return {factor: Level(value, technique, source) for factor, value in values.items()}


def new_factor(words: str, if_taken: str, vocabulary: Vocabulary) -> str:
    """A column headed Norm must not write `true` over the vocabulary's `layernorm`."""
    name = slug(words)
    return if_taken.format(name) if vocabulary.names.knows(name) else name
