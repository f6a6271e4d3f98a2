"""What the paper has for one number in a note's prose: the same number, another, or none."""

import re
from functools import cached_property
from itertools import pairwise

from tasks.extract.notes.results import NoteNumber
from tasks.resolve.note_numbers.cell_fit import Anchors, CellFit, differing_axis
from tasks.resolve.note_numbers.paper import PaperNumber, PaperNumbers
from tasks.resolve.note_numbers.scope import has_its_names
from tasks.resolve.note_numbers.sentence_fit import SentenceFit

_FEW = 6
_SET_AGAINST = re.compile(r"\b(?:v\.?s\.?|versus|against)(?: the)?(?: [\w-]+['’]s)? \(?$")
_START = re.compile(r"(?<!range )(?<!ranges )(?<!ranging )\bfrom $")
_CHANGE = re.compile(r" ?(?:→|⇒|->) ?| to ")


def _are_opposed(text: str, one: NoteNumber, other: NoteNumber) -> bool:
    if change := _CHANGE.fullmatch(text, one.end, other.start):
        return change[0] != " to " or bool(_START.search(text, 0, one.start))
    return bool(_SET_AGAINST.search(text, one.end, other.start))


class ProseNumber:
    """One number of a note, beside its paper. `anchors` are those of its paragraph."""

    def __init__(self, paper: PaperNumbers, number: NoteNumber, anchors: Anchors) -> None:
        self.paper = paper
        self.number = number
        self.stated = number.quantity
        self.anchors = anchors
        self.cells = CellFit(paper, number, anchors)
        self.holders = paper.holders(number.quantity)
        self._is_common = number.quantity.significant < 3 and len(self.holders) > _FEW
        self._fits: dict[PaperNumber, float] = {}

    def fit(self, printed: PaperNumber) -> float:
        if printed not in self._fits:
            self._fits[printed] = (self.cells if printed.cell else self.sentences).of(printed)
        return self._fits[printed]

    def support_of(self, holder: PaperNumber) -> float:
        """How well a place that prints the number fits it."""
        stated, fit = self.stated, self.fit(holder)
        if holder.quantity.value != stated.value:
            # It is more likely to round to the number by chance than to equal it.
            fit -= 0.5
        elif stated.significant > 3 and not holder.cell:
            # A paper's prose has few numbers of this length.
            fit += 0.7
        elif stated.significant > 2 and (stated.scale != 1 or stated.unit not in (None, "%")):
            # Such as 247M or 461 GB, which one paper seldom has for two things.
            fit += 0.7
        if holder.cell and self.cells.has_other_metric(holder):
            fit -= 1
        return fit

    @cached_property
    def holder(self) -> PaperNumber | None:
        """The place that prints it and fits best. The search ends at one that leaves no doubt."""
        best = None
        for it in self._worth_trying:
            if not best or self.support_of(it) > self.support_of(best):
                best = it
                if self.support_of(it) >= (4 if it.cell else 3):
                    break
        return best

    @cached_property
    def support(self) -> float:
        return self.support_of(self.holder) if self.holder else 0

    @cached_property
    def is_supported(self) -> bool:
        """Whether the paper prints it where the note's words or other numbers point."""
        holders = [self.holder, *self._worth_trying] if self.holder else []
        return any(map(self._supports, holders))

    @property
    def is_settled(self) -> bool:
        """Whether its own place fits so well that no other needs to be tried."""
        holder = self.holder
        if not (holder and self._supports(holder)):
            return False
        return self.support >= (4 if holder.cell else 3 if self.stated.significant < 3 else 2.4)

    @cached_property
    def is_absent(self) -> bool:
        return self.paper.is_whole and not (self.is_printed or self.is_elsewhere)

    @cached_property
    def is_printed(self) -> bool:
        """A number that equals it only in another unit or scale must also fit its words."""
        stated = self.stated
        units = (stated.unit, None) if stated.unit in (None, "%") else (stated.unit,)
        is_alike = (
            stated.value / 2 <= it.quantity.value <= stated.value * 2
            and (it.quantity.unit in units or not stated.unit)
            for it in self.holders
        )
        return any(is_alike) or (bool(self.holders) and self.support >= 1)

    @cached_property
    def is_elsewhere(self) -> bool:
        return self.paper.prints_outside_results(self.stated)

    @cached_property
    def has_its_names(self) -> bool:
        return has_its_names(self.paper, self.number.sentence, self.number.clause)

    @cached_property
    def sentences(self) -> SentenceFit:
        return SentenceFit(self.paper, self.number)

    @cached_property
    def beside(self) -> list[NoteNumber]:
        """The other precise numbers of its sentence that the paper prints."""
        others = (it for it in self.number.sentence.numbers if it is not self.number)
        precise = (it for it in others if it.quantity.significant > 2 and not it.is_gain)
        return [it for it in precise if self.paper.prints(it.quantity)]

    @cached_property
    def opponent(self) -> NoteNumber | None:
        """The other number of "17.5 against 18.6", or of "from 18.6 to 17.5"."""
        number, text = self.number, self.number.sentence.text
        results = [
            it
            for it in number.sentence.numbers
            if it.quantity.decimals and it.quantity.part != "spread"
        ]
        for one, other in pairwise(results):
            if number in (one, other) and _are_opposed(text, one, other):
                is_close = one.clause == other.clause or other.start - one.end < 50
                if is_close and not (one.is_gain or other.is_gain):
                    return other if number is one else one
        return None

    @cached_property
    def is_witnessed(self) -> bool:
        """Whether its paragraph has several other precise numbers, nearly all from the paper."""
        sentence = self.number.sentence
        others = [
            it for it in self.anchors.lines if it is not self.number and not it.is_approximate
        ]
        missing = [it for it in others if not self.paper.prints(it.quantity)]
        printed = {it.quantity.value for it in others if it not in missing}
        if any(it.sentence is sentence for it in missing) and sentence.doubt:
            return False
        fewest = 2 if self.beside or not sentence.doubt else 5
        return len(printed) >= max(fewest, 4 * len({it.quantity.value for it in missing}))

    @cached_property
    def _worth_trying(self) -> list[PaperNumber]:
        """A short number is all over a paper, so only its likeliest places are scored."""
        holders = sorted(self.holders, key=lambda it: bool(it.cell))
        if not self._is_common:
            return holders
        same = [it for it in holders if it.quantity.value == self.stated.value]
        cells = [it for it in same if it.cell] if self.stated.decimals or self.stated.unit else []
        in_text = [it for it in same if not it.cell][: 2 * _FEW]
        return in_text + [it for it in cells if it.table in self.cells.tables][:_FEW] or holders[:1]

    def _supports(self, holder: PaperNumber) -> bool:
        support = self.support_of(holder)
        if support < (1.2 if self.stated.significant > 2 else 2.2):
            return False
        if not holder.cell:
            return True
        if any(differing_axis(holder, it) for it in self.listed_with):
            return True
        scores = [self.cells.of_line(it) for it in holder.lines]
        if self.stated.scale != 1 and self.stated.significant > 2:
            return True
        # One line is enough for a precise number, unless the clause names another that crosses it.
        weak = holder.lines[scores.index(min(scores))]
        if min(scores) >= 0.5:
            return min(scores) >= 1 or not self.cells.mentions(*weak[:2])
        is_same = holder.quantity.digits == self.stated.digits and self.stated.significant > 2
        return is_same and max(scores) >= 1.5 and not self.cells.likely_lines(*weak[:2], 1.5)

    @cached_property
    def listed_with(self) -> list[PaperNumber]:
        """The cells of the numbers that it is listed with, or set against."""
        group = [it for it in self.beside if it.clause == self.number.clause or it is self.opponent]
        return [
            printed
            for it in group
            if it.quantity.decimals
            for printed in self.paper.holders(it.quantity)
            if printed.quantity.value == it.quantity.value
        ]
