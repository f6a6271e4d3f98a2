"""Ties each number of a note to the cell or the sentence of its paper that it stands for.

`paper` indexes the paper's numbers. `copied_tables` matches a note's tables with the paper's, and
`row_settings` the settings in their rows' labels. For prose, `cell_fit` and `sentence_fit` score
the places that a number may be from, and `prose` decides, after `derivations` and `scope` have
tried the innocent explanations. `misplaced` finds a real number under the wrong name, and `counts`
a short one that is far off. A gain between named cells is tied by `tasks.resolve.figures`, as a
paper's own is, and `typed_claims` knows the claims of a paper file.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, partial

from tasks.extract.notes.results import NoteNumber, NoteSentence
from tasks.extract.sentences import Sentence
from tasks.resolve.figures import Context, GainTie, ValueTie, tie_sentence
from tasks.resolve.figures.numbers import PrintedNumber
from tasks.resolve.note_numbers.cell_fit import Anchors, is_telling
from tasks.resolve.note_numbers.copied_tables import CopiedTable
from tasks.resolve.note_numbers.derivations import (
    from_a_named_line,
    from_named_cells,
    from_numbers,
    is_worked_out,
)
from tasks.resolve.note_numbers.misplaced import misplaced, on_other_split
from tasks.resolve.note_numbers.paper import PaperNumber, PaperNumbers
from tasks.resolve.note_numbers.prose import ProseNumber
from tasks.resolve.note_numbers.rivals import against_its_arithmetic, differing, nowhere
from tasks.resolve.note_numbers.row_settings import setting_tie
from tasks.resolve.note_numbers.scope import is_in_scope
from tasks.resolve.note_numbers.ties import Tie
from tasks.resolve.note_numbers.typed_claims import ClaimTies, TypedClaim

__all__ = ["NoteTies", "PaperNumber", "PaperNumbers", "Tie"]

_MOST_SENTENCES = 30
"""A longer paragraph is taken in parts, so that the work stays linear."""


class NoteTies:
    """One document of the record beside one paper. `own_names` are the ids and names of both."""

    def __init__(
        self,
        paper: PaperNumbers,
        claims: Sequence[TypedClaim],
        sentences: Sequence[NoteSentence],
        own_names: Collection[str],
        is_practice: bool = False,
    ) -> None:
        self._paper = paper
        self._sentences = sentences
        self._is_practice = is_practice
        self._own_names = frozenset(it.lower() for it in own_names)
        self._numbers = [it for sentence in sentences for it in sentence.numbers]
        given = {it.quantity.digits for it in self._numbers}
        self._claims = ClaimTies(paper, claims, given, self._own_names)
        self._figure_ties: dict[NoteSentence, list[ValueTie | GainTie]] = {}

    def ties(self) -> list[Tie]:
        """In the note's order."""
        paragraphs: dict[int, list[NoteSentence]] = {}
        for sentence in self._sentences:
            paragraphs.setdefault(sentence.paragraph, []).append(sentence)
        found = {it.number: it for each in paragraphs.values() for it in self.in_paragraph(each)}
        return [found[it] for it in self._numbers]

    def in_paragraph(self, sentences: Sequence[NoteSentence]) -> list[Tie]:
        ties = self._in_table([it for each in sentences for it in each.numbers if it.cell])
        rows: dict[int, list[NoteNumber]] = {}
        for tie in ties:
            rows.setdefault(tie.number.line, []).append(tie.number)
        settings = (it for each in sentences if each.is_row_label for it in each.numbers)
        ties += [setting_tie(self._paper, it, rows.get(it.line, ())) for it in settings]
        prose = [it for it in sentences if not (it.numbers[0].cell or it.is_row_label)]
        for first in range(0, len(prose), _MOST_SENTENCES):
            anchors = Anchors(self._paper, prose[first : first + _MOST_SENTENCES])
            found: dict[NoteNumber, Tie] = {}
            # A gain is judged after the values that it may follow from.
            for number in sorted(anchors.numbers, key=lambda it: it.is_gain):
                found[number] = self._tie(ProseNumber(self._paper, number, anchors), found)
            ties += found.values()
        return ties

    def _in_table(self, numbers: Sequence[NoteNumber]) -> list[Tie]:
        """A cell that no table of the paper's accounts for is read as a sentence would be."""
        ties = {it.number: it for it in CopiedTable(self._paper, numbers).ties()}
        columns: dict[str | None, list[NoteSentence]] = {}
        for number in numbers:
            assert number.cell
            if number is number.sentence.numbers[0]:
                columns.setdefault(number.cell.column_label, []).append(number.sentence)
        for column in columns.values():
            if len(column) > _MOST_SENTENCES:
                continue
            anchors = Anchors(self._paper, column)
            for number in anchors.numbers:
                if not ties[number].fault:
                    ties[number] = self._in_cell(ProseNumber(self._paper, number, anchors), ties)
        return list(ties.values())

    def _in_cell(self, found: ProseNumber, ties: dict[NoteNumber, Tie]) -> Tie:
        number = found.number
        if tie := on_other_split(found):
            return tie
        if ties[number].agrees or found.is_supported:
            return Tie(number, agrees=True)
        row = [it for it in ties if it.line == number.line] if len(ties) < 500 else []
        if not (found.is_absent and row) or number.is_gain or from_numbers(number, row):
            return Tie(number)
        # A column that was worked out, or a row from elsewhere, has none of the paper's numbers.
        column = [it for it in found.anchors.numbers if it is not number]
        printed = [
            [self._paper.prints(it.quantity) for it in line if it is not number]
            for line in (row, column)
        ]
        if not all(sum(it) >= 0.7 * len(it) for it in printed) or sum(map(sum, printed)) < 2:
            return Tie(number)
        return differing(found, bool) or nowhere(found, self._is_faithful) or Tie(number)

    def _tie(self, found: ProseNumber, ties: dict[NoteNumber, Tie]) -> Tie:
        number, paper = found.number, self._paper
        stated, sentence = number.quantity, number.sentence
        if sentence.is_title:
            return self._in_title(found)
        if stated.significant < 2 and stated.value < 10 and not (stated.unit or stated.decimals):
            return Tie(number)
        in_scope = partial(is_in_scope, paper, sentence, own_names=self._own_names)
        if (tie := misplaced(found)) and tie.holder:
            return tie if paper.is_whole or in_scope(tie.holder.table) else Tie(number)
        if tie := against_its_arithmetic(found):
            return tie
        if found.is_settled or self._claims.agrees(number, found.cells):
            return Tie(number, agrees=True)
        plain = Tie(number, agrees=found.is_supported)
        if operands := self._operands(found):
            is_sound = number.is_gain and all(it in ties and ties[it].agrees for it in operands)
            return Tie(number, agrees=plain.agrees or is_sound)
        # What is set against a result is a result too, and no gap between two.
        is_result = found.opponent in found.beside
        if not (plain.agrees or number.is_approximate or is_result) and from_named_cells(
            paper, number, found.cells, 1.2
        ):
            return Tie(number, agrees=True)
        # A gain that was worked out from a wrong value has the same cause.
        if number.is_gain and any(ties[it].fault for it in sentence.numbers if it in ties):
            return plain
        # A short number that the paper has beside the same words is not worth a search.
        if plain.agrees and stated.significant < 3:
            return plain
        tie = differing(found, in_scope)
        if not (
            tie or plain.agrees or sentence.doubt or number.is_setting or number.is_approximate
        ):
            tie = self._claims.misstated(number, found.cells, in_scope) or self._as_gain(number)
        if not (tie or self._is_practice):
            tie = nowhere(found, self._is_faithful)
        if not tie or not tie.fault:
            return tie or plain
        is_by_cell = tie.gap or any(not isinstance(it, PaperNumber) or it.cell for it in tie.meant)
        is_exact = found.is_absent and stated.significant > 2 and stated.unit == "×"
        is_sure = is_by_cell or is_result or (is_exact and (tie.meant or tie.is_outlier))
        return tie if is_sure or not from_a_named_line(paper, number, found.cells) else plain

    def _operands(self, found: ProseNumber) -> list[NoteNumber]:
        """The note's own numbers that it follows from."""
        number = found.number
        own = from_numbers(number, number.sentence.numbers)
        is_gap = number.is_gain or number.quantity.unit == "%" or is_worked_out(number)
        return own or (from_numbers(number, found.anchors.numbers) if is_gap else [])

    def _in_title(self, found: ProseNumber) -> Tie:
        """A practice's title has the value that it recommends, which its source should have."""
        number = found.number
        stated = number.quantity
        is_claim = self._is_practice and not (number.is_approximate or number.sentence.doubt)
        if is_claim and found.is_absent and (stated.decimals or stated.part or stated.value > 9):
            return Tie(number, fault="absent")
        return Tie(number, agrees=found.is_supported)

    def _as_gain(self, number: NoteNumber) -> Tie | None:
        if not (number.is_gain and self._paper.tables):
            return None
        context, sentence = self._context, number.sentence
        if sentence not in self._figure_ties:
            self._figure_ties[sentence] = list(tie_sentence(context, self._positions[sentence]))
        for tie in self._figure_ties[sentence]:
            figure = context.figures[tie.figure]
            if isinstance(tie, GainTie) and figure.start <= number.start < figure.end:
                if tie.reading:
                    return Tie(number, agrees=True)
                in_scope = self._paper.is_whole or is_in_scope(
                    self._paper, sentence, tie.pairs[0][0].table, self._own_names
                )
                if not tie.doubt and len(tie.pairs) == 1 and in_scope:
                    one, other = map(self._own_number, tie.pairs[0])
                    return Tie(number, fault="differs", gap=(one, other))
        return None

    def _own_number(self, printed: PrintedNumber) -> PaperNumber:
        found = self._paper.at(printed.table, "row", printed.label("row"), printed.label("column"))
        return next((it for it in found if it.quantity.digits == printed.digits), found[0])

    @cached_property
    def _positions(self) -> dict[NoteSentence, int]:
        prose = (it for it in self._sentences if not it.numbers[0].cell)
        return {sentence: at for at, sentence in enumerate(prose)}

    @cached_property
    def _context(self) -> Context:
        sentences = [Sentence(it.text, it.paragraph, "paragraph", "") for it in self._positions]
        figures = [
            replace(on, sentence=at) for it, at in self._positions.items() for on in it.figures
        ]
        return Context(sentences, figures, self._paper.mentions)

    @cached_property
    def _is_faithful(self) -> bool:
        """Whether the paper prints nearly all the precise numbers that the note gives as its."""
        own = [it for it in self._numbers if is_telling(it) and not it.sentence.doubt]
        return sum(self._paper.prints(it.quantity) for it in own) >= 0.8 * len(own)
