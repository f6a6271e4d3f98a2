"""Finds the number of the paper that a note's wrong one was meant to be."""

import re
from collections.abc import Callable
from functools import partial
from math import inf

from tasks.extract.notes.quantities import Quantity
from tasks.extract.notes.results import NoteNumber
from tasks.resolve.note_numbers.cell_fit import NAMED, differing_axis
from tasks.resolve.note_numbers.counts import is_a_strange_count, is_the_models_size
from tasks.resolve.note_numbers.derivations import (
    from_numbers,
    from_pair,
    implied_operand,
    is_a_gap_in_a_column,
    is_worked_out,
)
from tasks.resolve.note_numbers.paper import (
    PaperNumber,
    agrees,
    is_binary,
    is_near_miss,
    is_outlier,
)
from tasks.resolve.note_numbers.prose import ProseNumber
from tasks.resolve.note_numbers.ties import Tie

_CLOSE = 0.8
"""Candidates whose fits differ by less are equally likely."""
_MOST_MEANT = 3
_ABOUT = 0.2
_FAR = 2.5
_PIECE = re.compile(r"\d, $")
_OUTCOME = re.compile(
    r"\b(?:scor(?:es?|ing)|reach(?:es|ing)|achiev(?:es|ing)|beats|outperforms|gets|against|vs"
    r"|versus)\b"
)


def differing(found: ProseNumber, in_scope: Callable[[str], bool]) -> Tie | None:
    """If the note's words fit another number of the paper far better than they fit this one."""
    number, stated = found.number, found.stated
    if found.is_elsewhere and stated.decimals and stated.significant > 2:
        return None
    if is_a_strange_count(found, partial(_rivals, found)):
        return Tie(number, fault="absent", is_outlier=True)
    # A short number that the paper prints is too likely to be what the note means.
    is_precise = stated.significant > 2
    is_likely = found.is_printed and not found.opponent and (found.support >= 1 or not is_precise)
    if is_likely and not (stated.decimals and is_precise) and not _may_be_out_of_scale(found):
        return None
    if number.is_approximate and not (is_precise and found.is_absent):
        return None
    if number.sentence.doubt and not (is_precise or found.is_witnessed):
        return None
    rivals = _rivals(found)
    if not found.paper.is_whole:
        rivals = [it for it in rivals if it.cell and in_scope(it.table)]
    if completing := _completing_a_gain(found, rivals):
        return Tie(number, fault="differs", meant=(completing,))
    if number.is_approximate and any(_is_about(found, it) for it in rivals):
        return None
    if not (enough := [it for it in rivals if _is_enough(found, it)]):
        return None
    if meant := _singled_out(found, enough, rivals):
        return Tie(number, fault="differs", meant=meant)
    is_known = found.is_absent or found.is_printed
    return _unmatched(found, [it.quantity for it in enough]) if is_known else None


def _is_about(found: ProseNumber, rival: PaperNumber) -> bool:
    """A number one digit off, in the paper's very words, was copied and not guessed."""
    stated = found.stated
    is_copy = found.fit(rival) >= 4.5 and stated.digits[-1] not in "05"
    if is_copy and is_near_miss(stated, rival.quantity):
        return False
    return abs(rival.quantity.value - stated.value) < _ABOUT * stated.value


def against_its_arithmetic(found: ProseNumber) -> Tie | None:
    """If the note's own sum or gain comes out only with another of the paper's numbers."""
    number, paper = found.number, found.paper
    if not paper.is_whole:
        return None
    meant = None
    if (implied := implied_operand(number)) and found.is_absent:
        same = (it for it in paper.holders(implied) if it.quantity.value == implied.value)
        meant = max(same, key=found.fit, default=None)
    elif found.holder and _unexplained_gain(found):
        # Either of the two may be the wrong one, so the other cell must fit about as well.
        meant = _completing_a_gain(found, _rivals(found))
        meant = meant if meant and found.fit(meant) > found.support - 0.5 else None
    return Tie(number, fault="differs", meant=(meant,)) if meant else None


def _singled_out(
    found: ProseNumber, enough: list[PaperNumber], rivals: list[PaperNumber]
) -> tuple[PaperNumber, ...]:
    """The few numbers that a patch may offer. None is better than one that the words do not fit."""
    stated, best = found.stated, max(map(found.fit, enough))
    is_long = stated.significant > 3 or stated.scale != 1
    reach = 2 if is_long and (stated.decimals or stated.scale != 1) else 1
    near = [
        it for it in enough if is_near_miss(stated, it.quantity) and found.fit(it) > best - reach
    ]
    # Of several results one digit off, the words seldom show which was meant, so all are offered.
    slack = 2 * _CLOSE if near and stated.decimals else _CLOSE
    least = (max(map(found.fit, near)) if near else best) - slack
    alike = (it for it in rivals if not near or is_near_miss(stated, it.quantity))
    likely = sorted((it for it in alike if found.fit(it) > least), key=found.fit)
    likely = [it for it in likely if not any(map(found.cells.names_another, it.lines))]
    # A cell says where a number stands better than a sentence does.
    by_value = {it.quantity.value: it for it in sorted(likely, key=lambda it: bool(it.cell))}
    # Few numbers have the very same digits by chance, so those come first.
    digits = sorted(stated.digits)
    meant = sorted(
        by_value.values(), key=lambda it: (sorted(it.quantity.digits) != digits, -found.fit(it))
    )
    weakest = min(
        (
            min(map(found.cells.of_line, it.lines))
            for it in (meant[:1] if near else meant)
            if it.cell
        ),
        default=NAMED,
    )
    if near:
        is_sure = stated.scale != 1 or weakest >= (0.5 if stated.decimals else NAMED)
        is_sure = is_sure or not found.paper.is_whole
    else:
        is_sure = weakest >= 1.2 and best >= 3.2 and bool(stated.decimals or not meant[0].cell)
    return tuple(meant) if is_sure and len(meant) <= _MOST_MEANT else ()


def nowhere(found: ProseNumber, note_is_faithful: bool) -> Tie | None:
    """A precise number that the paper's whole text lacks, among others that it has."""
    number, stated = found.number, found.stated
    if not found.is_absent or number.is_gain or number.is_approximate:
        return None
    if (is_worked_out(number) and found.opponent not in found.beside) or not found.has_its_names:
        return None
    doubt, partners = number.sentence.doubt, [it.quantity for it in found.beside]
    is_score = stated.decimals and stated.scale == 1 and stated.unit in (None, "%")
    beside_cells = any(found.anchors.lines.get(it) for it in found.beside)
    is_odd = is_outlier(found.stated, [it for it in partners if it.decimals])
    if stated.significant < 3:
        # As in "54.8 vs 7.4", where no such result is anywhere in the paper.
        is_sure = bool(stated.decimals and not doubt and is_odd and found.opponent in found.beside)
        is_sure = is_sure or (not doubt and is_the_models_size(found))
    elif doubt in ("another paper", "another run"):
        is_sure = bool(is_score and beside_cells and found.is_witnessed)
        is_sure = is_sure and (is_odd or stated.decimals > 2)
        # A long count, in a list of this paper's own.
        is_sure = is_sure or (
            stated.significant > 3
            and not (stated.decimals or is_binary(stated))
            and found.is_witnessed
            and any(
                it.clause == number.clause and not is_binary(it.quantity) for it in found.beside
            )
        )
    elif doubt:
        # What is read off a figure, or supposed, seldom has this many digits.
        is_sure = bool(is_score and found.is_witnessed and (stated.significant > 3 or is_odd))
    elif is_score and not number.is_setting:
        is_outcome = found.cells.metrics or _OUTCOME.search(number.sentence.text, *number.clause)
        is_sure = beside_cells or bool(is_outcome) or (note_is_faithful and found.is_witnessed)
        # Standing alone, it may be a gain in words that were not recognized as one.
        is_sure = is_sure and bool(found.beside or not is_a_gap_in_a_column(found.paper, stated))
    else:
        is_sure = note_is_faithful and not is_binary(stated) and _has_its_noun(found)
    return _unmatched(found, partners) if is_sure else None


def _has_its_noun(found: ProseNumber) -> bool:
    """Whether the paper has numbers of this kind beside the same word, or in the same list."""
    if any(it.clause == found.number.clause and not it.quantity.decimals for it in found.beside):
        return True
    if found.stated.scale >= 1e6 and (found.beside or found.stated.significant > 3):
        return True
    if found.number.cell:
        column = [it for it in found.anchors.lines if it is not found.number]
        if len(column) > 2 and all(found.paper.prints(it.quantity) for it in column):
            return True
    return any(
        it.cell or found.sentences.touches(it) or found.stated.scale != 1 or found.stated.unit
        for it in _rivals(found)
        if found.fit(it) >= 1.2
    )


def _unmatched(found: ProseNumber, others: list[Quantity]) -> Tie:
    """For a number that is wrong, where the right one is not known."""
    number, holder = found.number, found.holder
    if holder and (found.is_printed or holder.quantity.digits == found.stated.digits):
        return Tie(number, fault="misplaced", holder=holder)
    return Tie(number, fault="absent", is_outlier=is_outlier(found.stated, others))


def _rivals(found: ProseNumber) -> list[PaperNumber]:
    """The paper's numbers that may fit, without those that the sentence gives too."""
    paper, number = found.paper, found.number
    rivals = [*paper.near_misses(found.stated), *found.sentences.likely(), *found.cells.crossings()]
    # Another paper's number is often set beside this one's, a sentence away.
    around = (
        found.anchors.numbers
        if number.sentence.doubt and not found.beside
        else number.sentence.numbers
    )
    stated = [it.quantity for it in around if not it.is_gain or number.is_gain]
    given = {
        on
        for it in stated
        for on in paper.holders(it)
        if on.quantity.step >= it.step or it.decimals
    }
    return [it for it in dict.fromkeys(rivals) if it not in given and _is_of_its_kind(found, it)]


def _unexplained_gain(found: ProseNumber) -> NoteNumber | None:
    """The gain that stands before the number and its opponent, if it does not follow from them."""
    number, opponent = found.number, found.opponent
    if not opponent or opponent not in found.beside or number.sentence.doubt:
        return None
    numbers = number.sentence.numbers
    gains = [it for it in numbers if it.is_gain and it.quantity.significant > 1]
    first = min(number.start, opponent.start)
    gain = min(gains, key=lambda it: (it.start > first, abs(it.start - first)), default=None)
    return None if not gain or gain.quantity.unit or from_numbers(gain, numbers) else gain


def _completing_a_gain(found: ProseNumber, rivals: list[PaperNumber]) -> PaperNumber | None:
    """In "+4.5 (60.1 vs 50.6)", the cell of 60.1's line that does give the gain."""
    gain, opponent = _unexplained_gain(found), found.opponent
    if not (gain and opponent):
        return None
    completing = [
        it
        for it in rivals
        if it.cell
        and found.fit(it) >= 2.5
        and any(line in found.anchors.lines.get(opponent, ()) for line in it.lines)
        and from_pair(gain, it.quantity, opponent.quantity, exactly=True)
    ]
    return max(completing, key=found.fit, default=None)


def _is_of_its_kind(found: ProseNumber, printed: PaperNumber) -> bool:
    ours, theirs, number = found.stated, printed.quantity, found.number
    if (ours.part == "spread") != (theirs.part == "spread") or not theirs.value:
        return False
    # The paper's prose may round what its table gives in full, in another unit.
    if agrees(ours, theirs) or (theirs.step > ours.step and agrees(theirs, ours)):
        return False
    has_same_form = ours.unit or ours.scale != 1 or bool(ours.decimals) == bool(theirs.decimals)
    if not printed.cell:
        # A note may leave the sign off a percentage.
        is_bare = theirs.unit == "%" and not ours.unit and ours.decimals and ours.significant > 2
        has_unit = ours.unit == theirs.unit or bool(is_bare and is_near_miss(ours, theirs))
        is_alike = has_unit and (ours.scale == 1) == (theirs.scale == 1)
        text = found.paper.sentences[printed.sentence].text
        # The "288" of a PDF's "524, 288".
        is_piece = len(theirs.text) == 3 and _PIECE.search(
            text, max(0, printed.start - 3), printed.start
        )
        return is_alike and bool(has_same_form) and not is_piece
    if ours.scale != theirs.scale or not has_same_form or found.cells.has_other_metric(printed):
        return False
    if ours.unit != theirs.unit and {ours.unit, theirs.unit} != {None, "%"}:
        return ours.unit != "×" and ours.significant > 2 and is_near_miss(ours, theirs)
    if number.is_setting and ours.decimals:
        return False
    if number.is_gain and printed.cell.role != "difference" and ours.unit != "×":
        return False
    return ours.decimals == theirs.decimals or (
        bool(ours.decimals and theirs.decimals) and found.fit(printed) >= 4
    )


def _is_enough(found: ProseNumber, rival: PaperNumber) -> bool:
    stated, fit = found.stated, found.fit(rival)
    is_near = is_near_miss(stated, rival.quantity)
    if found.is_absent and not found.number.sentence.doubt and found.sentences.has_label(rival):
        return stated.significant > 2 and not is_worked_out(found.number)
    if not is_near and (is_binary(stated) or (is_worked_out(found.number) and not found.opponent)):
        return False
    if _is_out_of_scale(found, rival):
        return True
    needed = _fit_needed(found, rival, is_near)
    if found.number.sentence.doubt:
        is_plain = not rival.cell and stated.significant > 2 and (is_near or fit >= 3)
        # Its row is named, and its column has another number of the sentence.
        is_plain = is_plain or (
            stated.decimals > 2 and fit >= 4 and any(map(found.cells.siblings, rival.lines))
        )
        # Another paper or run gives a nearby number in the same words.
        is_plain &= found.number.sentence.doubt not in ("another paper", "another run")
        needed += 0.3 if found.is_witnessed else 0.7 if is_plain else inf
    if not (found.is_printed or found.is_elsewhere):
        is_named = found.has_its_names or not found.paper.is_whole
        # A system that the paper never names is in none of its rows.
        has_both_lines = all(found.cells.of_line(it) >= 1.2 for it in rival.lines)
        return fit >= needed if is_named else fit >= needed + 1 and has_both_lines
    # The paper has the number, so its own place must fit far worse than the rival's.
    margin = fit - max(found.support, 0.8 * found.is_elsewhere)
    if not rival.cell:
        is_strange = found.support < 1 and found.sentences.touches(rival) >= 1
        return is_strange and fit >= max(needed, 2.5) and margin >= (1.5 if is_near else 2)
    if is_near and stated.significant > 3 and margin >= 1 and _only_it_is_in_line(found, rival):
        return True
    low, high = sorted(map(found.cells.of_line, rival.lines))
    if not (stated.decimals and stated.significant > 2) or low < 1.2 or high < NAMED:
        return False
    is_in_prose = any(not it.cell and it.quantity.digits == stated.digits for it in found.holders)
    if (found.number.sentence.doubt or is_in_prose) and not is_near:
        return False
    if found.is_supported:
        return is_near and stated.significant > 3 and margin >= 1.5
    return fit >= max(needed, 3.3) and margin >= (1.2 if is_near else 2.2)


def _may_be_out_of_scale(found: ProseNumber) -> bool:
    number, stated = found.number, found.stated
    if number.is_gain or number.is_setting or number.is_approximate or stated.part:
        return False
    is_own = not number.sentence.doubt or (found.is_witnessed and bool(found.beside))
    is_measured = bool(stated.decimals) or stated.scale >= 1e6
    return is_own and is_measured and found.paper.is_whole and found.support < 1.2


def _is_out_of_scale(found: ProseNumber, rival: PaperNumber) -> bool:
    """As 3.3 is, in the very place of 25.8. The paper may have so short a number by chance."""
    ours, theirs = found.stated, rival.quantity
    if (ours.decimals, ours.scale) != (theirs.decimals, theirs.scale) or theirs.significant < 3:
        return False
    if not _may_be_out_of_scale(found) or theirs.value / _FAR < ours.value < theirs.value * _FAR:
        return False
    if not rival.cell:
        return found.sentences.touches(rival) >= 1 and found.fit(rival) >= 2.6
    low, high = sorted(map(found.cells.of_line, rival.lines))
    # What stands beside a result in prose is often a gain, even with no word for that.
    has_gains = any(it.is_gain for it in found.number.sentence.numbers) and not found.opponent
    is_result = (found.beside and not has_gains) or ours.scale != 1
    return bool(is_result) and low >= 1.2 and high >= NAMED and found.fit(rival) >= 3.3


def _only_it_is_in_line(found: ProseNumber, rival: PaperNumber) -> bool:
    """Whether the rival is in line with the number's partner, and the number is not."""
    partners = found.listed_with
    if any(not it.cell and found.support_of(it) >= 1.2 for it in found.holders):
        return False
    return any(differing_axis(rival, it) for it in partners) and not any(
        differing_axis(it, on) for it in found.holders for on in partners
    )


def _fit_needed(found: ProseNumber, rival: PaperNumber, is_near: bool) -> float:
    """It falls with the number's digits, and with their likeness to the rival's."""
    stated, number = found.stated, found.number
    is_precise = stated.significant > 2
    is_size = stated.scale != 1 or stated.unit not in (None, "%", "×")
    if is_precise and is_near:
        is_count = not (stated.decimals or is_size)
        if is_size and found.is_absent and len(found.paper.holders(rival.quantity)) > 2:
            return 0
        return 0.5 if is_size else 1.5 if not is_count else 2.2 if rival.cell else 1.35
    if not rival.cell:
        touches = found.sentences.touches(rival)
        if is_precise:
            return 1.2 if is_size and found.is_absent else 1.8 if touches else 3.5
        if not touches or (number.is_gain and not stated.unit):
            return inf
        # "70B parameters" is not the 14.8T of "parameters, trained on 14.8T tokens".
        if touches < 0.8 and stated.scale != rival.quantity.scale:
            return inf
        return 2.4 if rival.quantity.significant > 2 and is_size else 3 if is_near else 3.5
    low, high = sorted(map(found.cells.named, rival.lines))
    if is_size and is_precise:
        return 2.2 if high >= 1.2 else inf
    if high < NAMED or (low < NAMED and not (is_precise and stated.decimals)):
        return inf
    if not stated.decimals:
        return 3.8 if rival.cell.role == "score" or is_precise or is_size else inf
    return 2.6 if is_precise and found.is_absent else 3 if is_precise else 3.8
