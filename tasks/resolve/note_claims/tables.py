"""A paper's table as a note's claims see it, with the techniques that its labels name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from tasks.resolve.credits.changes import Change
from tasks.resolve.credits.tables import FactorTable
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.row_factors import System
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.papers import CellRow

_NOT_GIVEN = "not given"
_FORMULA = re.compile(r"\d ?[·*/] ?\d")
_SMALLEST_RATIO = 1.05


class NoteTable(FactorTable):
    """Adds the changes of technique that only one of two labels shows, and spells their levels.

    `stated` has each system's factors as its cells have them, with those that a label's silence
    implies.
    """

    def __init__(
        self,
        loaded: LoadedTable,
        systems: Sequence[System],
        stated: Mapping[System, Mapping[str, str]],
        vocabulary: Vocabulary,
    ) -> None:
        super().__init__(loaded, systems)
        self._stated = stated
        self._vocabulary = vocabulary
        self._spelled: dict[tuple[System, System], list[Change]] = {}
        self.technique_names: dict[Change, tuple[str | None, str | None]] = {}
        """For each change found so far whose levels the vocabulary knows, their names."""

    @cached_property
    def level_names(self) -> list[str]:
        """What a sentence may call its factors and their levels. Empty if it has none."""
        levels = [it for system in self.systems for it in system.levels.values()]
        known = (it for system in self.systems for it in self._levels(system).items())
        names = [
            *(it.words for it in levels),
            *(it.value for it in levels if not it.is_off and it.value != "true"),
            *filter(None, map(self._vocabulary.display_names.get, known)),
        ]
        return [it for it in dict.fromkeys(names) if any(map(str.isalpha, it))]

    def changes(self, baseline: System, treatment: System) -> list[Change]:
        if (baseline, treatment) not in self._spelled:
            shown = super().changes(baseline, treatment)
            # Where a person has said how two rows differ, their labels add nothing.
            if any(it.source == "person" for it in shown):
                shown = [it for it in shown if it.source != "name"]
            known = {it.factor for it in shown}
            implied = (it for it in self._implied(baseline, treatment) if it.factor not in known)
            self._spelled[baseline, treatment] = [
                self._with_names(_doubted(it), baseline, treatment) for it in (*shown, *implied)
            ]
        return self._spelled[baseline, treatment]

    def pairs_of(
        self, baseline: System, treatment: System, columns: Sequence[str]
    ) -> list[tuple[CellRow, CellRow | None]]:
        cells = ((self.cell(treatment, it), self.cell(baseline, it)) for it in columns)
        return [(one, other) for one, other in cells if one and other]

    def place_of(self, cell: CellRow) -> tuple[System, str] | None:
        """A cell's system, and its label on the other axis."""
        label, column = (cell.row_label, cell.column_label or "")[
            :: 1 if self.axis == "row" else -1
        ]
        system = next((it for it in self.systems if it.label == label), None)
        return (system, column) if system and system in self.scores.get(column, ()) else None

    def _implied(self, baseline: System, treatment: System) -> Iterator[Change]:
        for factor in self._levels(treatment) | self._levels(baseline):
            before, after = (self._level(it, factor) for it in (baseline, treatment))
            if before and after and before != after and factor in self._vocabulary.omitted:
                yield Change(factor, factor, before, after, "label")
            elif after and not before and factor in treatment.resolved:
                yield Change(factor, factor, _NOT_GIVEN, after, "label", sure=False)

    def _levels(self, system: System) -> dict[str, str]:
        return system.resolved | {factor: it.value for factor, it in system.levels.items()}

    def _level(self, system: System, factor: str) -> str | None:
        level = self._levels(system).get(factor) or self._stated[system].get(factor)
        return level or (self._vocabulary.omitted.get(factor) if system.complete else None)

    def _with_names(self, change: Change, baseline: System, treatment: System) -> Change:
        levels = (self._level(it, change.factor) or "" for it in (baseline, treatment))
        before, after = (self._vocabulary.display_names.get((change.factor, it)) for it in levels)
        if not (before or after):
            return change
        if change.is_switch:
            change = change._replace(words=before or after or "")
        else:
            change = change._replace(
                words=change.factor.replace("_", " "),
                before=before or change.before,
                after=after or change.after,
            )
        self.technique_names[change] = before, after
        return change


def _doubted(change: Change) -> Change:
    """A level such as "8 · 4" is worked out from others, and 250 for 256 is hardly a change."""
    levels = change.before, change.after
    sizes = sorted(int(it) for it in levels if it.isdecimal())
    is_slight = len(sizes) == 2 and sizes[1] < sizes[0] * _SMALLEST_RATIO
    is_doubtful = change.source != "person" and (is_slight or any(map(_FORMULA.search, levels)))
    return change._replace(sure=False) if is_doubtful else change
