"""Ties a note's gain or headline number to a claim that a person typed into the paper file."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from tasks.extract.notes.quantities import Quantity
from tasks.extract.notes.results import NoteNumber
from tasks.resolve.note_numbers.cell_fit import CellFit
from tasks.resolve.note_numbers.paper import PaperNumber, PaperNumbers, agrees, is_near_miss
from tasks.resolve.note_numbers.ties import Tie
from warehouse.rows.papers import ClaimCellRow, ClaimRow, StatementRow

_HEADLINE = re.compile(
    r"(?:the (?:paper|authors) (?:reports?|finds?|gets?)|the (?:gain|improvement) is"
    r"|(?:the|their) (?:proposed )?(?:method|model) (?:reach|achiev|scor|gain|improv)\w*) ",
    re.IGNORECASE,
)
_ANY_SCORE = re.compile(r"\b(?:points|scores)\b")


class TypedClaim(NamedTuple):
    """A claimed difference with a stated figure."""

    row: ClaimRow
    figure: Quantity
    cells: list[PaperNumber]
    """The treatment's comes first."""
    documents: set[str]
    """Those that repeat it."""


def typed_claims(
    paper: PaperNumbers,
    claims: Sequence[ClaimRow],
    pairs: Sequence[ClaimCellRow],
    statements: Sequence[StatementRow],
) -> list[TypedClaim]:
    found = {
        it.subject: TypedClaim(it, _figure(it.stated, it.measure), [], set())
        for it in claims
        if it.kind == "difference" and it.stated
    }
    numbers = {it[0].cell.cell_id: it[0] for it in paper.by_cell.values() if found and it[0].cell}
    for pair in pairs:
        if claim := found.get(pair.subject):
            ids = pair.treatment_cell, pair.baseline_cell
            claim.cells.extend(numbers[it] for it in ids if it in numbers)
    for statement in statements:
        if claim := found.get(statement.subject):
            claim.documents.add(statement.document.lower())
    return [it for it in found.values() if it.cells]


def _figure(stated: str, measure: str) -> Quantity:
    digits = stated.lstrip("+-")
    return Quantity(digits, digits, unit="%" if measure == "relative_percent" else None)


class ClaimTies:
    """For one note. `given` has its numbers' digits, and `names` its ids in lower case."""

    def __init__(
        self,
        paper: PaperNumbers,
        claims: Sequence[TypedClaim],
        given: Collection[str],
        names: Collection[str],
    ) -> None:
        self._paper = paper
        self._claims = claims
        self._given = given
        self._names = names

    def agrees(self, number: NoteNumber, fit: CellFit) -> bool:
        return any(
            agrees(number.quantity, it.figure)
            and (self._repeats(it) or max(map(fit.of, it.cells)) >= 1)
            for it in self._claims
        )

    def misstated(
        self, number: NoteNumber, fit: CellFit, in_scope: Callable[[str], bool]
    ) -> Tie | None:
        claims = [it for it in self._claims if self._has_metric(number, fit, it.cells[0])]
        same_unit = [it for it in claims if it.figure.unit == number.quantity.unit]
        if meant := [it.row for it in same_unit if self._is_meant(number, fit, it, in_scope)]:
            return Tie(number, fault="differs", meant=tuple(meant))
        # A sentence as plain as "The paper reports an accuracy of 91.7" is about the one claim.
        if len(claims) != 1 or len(number.sentence.numbers) > 1:
            return None
        (claim,), stated = claims, number.quantity.value
        cell = claim.cells[0]
        is_only_column = sum(len(it.grid.columns) for it in self._paper.tables.values()) == 1
        if not (is_only_column and _HEADLINE.match(number.sentence.text) and in_scope(cell.table)):
            return None
        if number.is_gain and same_unit and claim.figure.digits not in self._given:
            return Tie(number, fault="differs", meant=(claim.row,))
        is_near = not number.is_gain and stated / 2 <= cell.quantity.value <= stated * 2
        if is_near and cell.quantity.digits not in self._given:
            return Tie(number, fault="differs", meant=(cell,))
        return None

    def _repeats(self, claim: TypedClaim) -> bool:
        return not claim.documents.isdisjoint(self._names)

    def _has_metric(self, number: NoteNumber, fit: CellFit, printed: PaperNumber) -> bool:
        if fit.metrics:
            return not fit.has_other_metric(printed)
        is_only = len(set().union(*self._paper.context.metrics.values())) == 1
        return is_only and bool(_ANY_SCORE.search(number.sentence.text))

    def _is_meant(
        self, number: NoteNumber, fit: CellFit, claim: TypedClaim, in_scope: Callable[[str], bool]
    ) -> bool:
        typed, figure = number.quantity.digits, claim.figure.digits
        beside = [it for it in number.sentence.numbers if it is not number]
        if any(it.quantity.digits == figure for it in beside):
            return False
        is_typo = len(typed) >= 4 and is_near_miss(number.quantity, claim.figure)
        names_arm = any(in_scope(it.table) and fit.named(it.lines[0]) >= 1.2 for it in claim.cells)
        repeats = self._repeats(claim)
        if figure in self._given:
            # The note has the right figure too, so only a close likeness ties this one to it.
            same_ending = typed[-3:] == figure[-3:]
            return is_typo and ((same_ending and names_arm) or (repeats and len(figure) >= 5))
        is_first = not any(it.is_gain and it.start < number.start for it in beside)
        names_column = any(fit.named(it.lines[1]) >= 1.2 for it in claim.cells)
        names_treatment = names_arm and fit.named(claim.cells[0].lines[0]) >= 1.2
        states_gap = number.is_gain and is_first and names_treatment and (repeats or names_column)
        return states_gap or (is_typo and (repeats or names_arm))
