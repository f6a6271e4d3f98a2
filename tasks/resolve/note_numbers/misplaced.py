"""Finds a real number of the paper that a note gives for the wrong row, column or split."""

import re
from collections.abc import Iterator, Sequence

from tasks.extract.notes.passages import ID, word_set
from tasks.extract.notes.results import NoteNumber
from tasks.resolve.figures.context import other_axis
from tasks.resolve.figures.label_words import extends, stem_of, stems_of
from tasks.resolve.label_spellings import FUNCTION_WORD, words_of
from tasks.resolve.mentions import AXES, Axis, Mention
from tasks.resolve.note_numbers.cell_fit import NAMED, CellFit, differing_axis, is_namesake
from tasks.resolve.note_numbers.paper import MOST_HOLDERS, Line, PaperNumber, PaperNumbers, agrees
from tasks.resolve.note_numbers.prose import ProseNumber
from tasks.resolve.note_numbers.ties import Tie

_FAR = 1.3
_PAUSE = re.compile(r"[,;:()—–~\d]")
_COMPARISON = re.compile(r"\b(?:than|over|against|vs|versus|beats?|outperform\w*|behind|ahead)\b")
_SPLITS = {
    "test": re.compile(r"\btest\b(?![- ](?:time|long|of|case|whether|that|the)\b)", re.IGNORECASE),
    "dev": re.compile(r"\b(?:dev|development|val|valid|validation)\b(?<!_valid)", re.IGNORECASE),
}
_STATED_SPLIT = re.compile(
    r"\b(?:test|dev|development|val|validation)\.?[- ](?:set|split|acc|perp|ppl|error|score|bleu|f1"
    r"|loss|em\b)|\bon (?:the )?(?:test|dev|validation)\b|\((?:test|dev|val|validation)\)",
    re.IGNORECASE,
)
_BEFORE_A_RIVAL = re.compile(
    r"\b(?:than|over|against|vs\.?|versus|beats?|beating|outperform\w*|surpass\w*|exceed\w*"
    r"|match\w*|approach\w*|trail\w*|behind|above|below|ahead of|unlike|like|to|from|of|with"
    r"|without|remov\w+|replac\w+|add\w*|drop\w*|for)(?: the| an?)? $",
    re.IGNORECASE,
)
_PLAIN = word_set(
    """is are has have gets get gives give reaches reach reaching achieves achieve achieving scores
    score scoring scored obtains attains hits lands comes come out its their only just while but
    against vs versus still also loses wins s sits stands ends up down whereas then"""
)


def misplaced(found: ProseNumber) -> Tie | None:
    """For a precise number that the paper prints, but for something else than the note says."""
    number, stated = found.number, found.stated
    is_result = stated.significant > 2 or (stated.decimals and found.opponent)
    if not (found.holder and is_result) or number.is_gain or number.is_approximate or stated.part:
        return None
    if len(found.holders) >= MOST_HOLDERS or (number.sentence.doubt and not found.is_witnessed):
        return None
    if not found.holder.cell and found.support >= 2.4:
        return on_other_split(found)
    same = [it for it in found.holders if it.cell and it.quantity.value == stated.value]
    for holder in sorted(same, key=found.fit, reverse=True)[:3] if stated.decimals else ():
        meant = _named_instead(found, holder)
        if not meant or found.fit(meant) < 2.2 or found.fit(meant) <= found.fit(holder):
            continue
        if not any(_may_be_meant(found, it, meant) for it in found.holders if it is not holder):
            return Tie(number, fault="misplaced", meant=(meant,), holder=holder)
    return _of_another_measure(found) or on_other_split(found)


def _may_be_meant(found: ProseNumber, holder: PaperNumber, rival: PaperNumber) -> bool:
    """Whether another place that prints the number fits it nearly as well as the rival does."""
    if differing_axis(holder, rival) and _named_instead(found, holder):
        return False
    return found.fit(rival) - found.support_of(holder) < 1


def on_other_split(found: ProseNumber) -> Tie | None:
    """As for a development score that the note calls a test score."""
    stated = _stated_split(found.number)
    if not stated or found.number.sentence.doubt or found.stated.significant < 3:
        return None
    likely = [it for it in found.holders if found.support_of(it) > max(1, found.support - 2)]
    splits = {it: _printed_split(found.paper, it) for it in likely}
    others = [it for it, split in splits.items() if split]
    if not others or stated in splits.values() or any(it.cell and not splits[it] for it in likely):
        return None
    holder = max(others, key=lambda it: (bool(it.cell), found.fit(it)))
    return Tie(found.number, fault="split", holder=holder, split=splits[holder])


def _of_another_measure(found: ProseNumber) -> Tie | None:
    """In "a loss of 2.209 against 3.90", where the paper has 3.90 only as a speed."""
    opponent, holder = found.opponent, found.holder
    if not (opponent and holder and holder.cell and found.paper.is_whole) or found.is_elsewhere:
        return None
    if 1 / _FAR < found.stated.value / (opponent.quantity.value or 1) < _FAR:
        return None
    theirs = ProseNumber(found.paper, opponent, found.anchors)
    if not (theirs.is_supported and theirs.holder) or theirs.support < found.support + 0.8:
        return None
    measures = {_measure(found.paper, it) for it in theirs.holders if it.cell}
    for it in found.holders:
        if _measure(found.paper, it) in measures if it.cell else found.fit(it) >= 2:
            return None
        if (
            it.cell
            and found.cells.mentions(it.table, "column")
            and found.cells.named(it.lines[1]) >= NAMED
        ):
            return None
    return Tie(found.number, fault="misplaced", holder=holder) if measures else None


def _measure(paper: PaperNumbers, printed: PaperNumber) -> str:
    assert printed.cell
    label = printed.label(other_axis(paper.context.system_axes[printed.table]))
    return printed.cell.known_metric or label


def _named_instead(found: ProseNumber, holder: PaperNumber) -> PaperNumber | None:
    """The cell, in line with `holder`, that the number's clause plainly speaks of instead."""
    fit = found.cells
    for axis in AXES:
        shared = holder.table, other_axis(axis), holder.label(other_axis(axis))
        if fit.of_line(shared) < 0.5:
            continue
        cells = [
            meant
            for label in _lines_instead(found, holder, axis)
            for meant in found.paper.at(holder.table, axis, label, shared[2])[:1]
            if not fit.has_other_metric(meant) and not agrees(found.stated, meant.quantity)
        ]
        if unquoted := [it for it in cells if not _is_quoted(found.number, it, holder)]:
            return max(unquoted, key=fit.of)
    return None


def _lines_instead(found: ProseNumber, holder: PaperNumber, axis: Axis) -> Iterator[str]:
    number, fit = found.number, found.cells
    table, held = holder.table, holder.label(axis)
    text, named = number.sentence.text, fit.mentions(table, axis)
    # In "A and B reach 2.4 and 2.4", one name has no number of its own.
    twins = [it for it in number.sentence.numbers if it.quantity == found.stated]
    is_repeated = len([it for it in twins if it.clause == number.clause]) > 1
    if any(held in it.labels for it in named) and not is_repeated:
        return
    own_score, clause = fit.named((table, axis, held)), stems_of(text[slice(*number.clause)])
    is_system = axis == found.paper.context.system_axes[table]
    for label in fit.likely_lines(table, axis, 1.2):
        line, distinct = (table, axis, label), stems_of(held) - stems_of(label)
        score, mentions = fit.named(line), [it for it in named if label in it.labels]
        if is_namesake(label, held):
            continue
        if is_repeated and is_system and score >= 1.5 and distinct & clause:
            if _is_in_order(number, twins, found.paper, line, held):
                yield label
            continue
        # Prose calls `A + X` just "A", and may paraphrase a label with one of its words.
        if extends(held, label) or not clause.isdisjoint(distinct):
            continue
        is_spelled = bool(mentions) or stems_of(label) - stems_of(held) <= clause or not is_system
        if score >= 1.5 and score >= own_score + (0.1 if mentions else 0.5) and is_spelled:
            if is_system and _may_be_rival(found, mentions):
                continue
        elif is_system or own_score >= 1 or not _breaks_a_list(found, holder, line):
            continue
        # A label that differs only in its numbers cannot be paraphrased.
        is_numbered = bool(distinct) and all(it[0].isdigit() for it in distinct) and is_spelled
        across = holder.label(other_axis(axis))
        if is_numbered or not _has_other_words(number, fit, table, [label, across]):
            yield label


def _breaks_a_list(found: ProseNumber, holder: PaperNumber, line: Line) -> bool:
    """A list of results keeps to one measure, unless it says otherwise."""
    table, axis, _ = line
    fit = found.cells
    if fit.siblings((table, axis, holder.label(axis))):
        return False
    if any(
        differing_axis(it, on)
        for it in found.holders
        for on in found.listed_with
        if it is not holder
    ):
        return False
    siblings = fit.siblings(line) * (1 + (found.stated.significant > 3))
    return siblings > 2 or (bool(siblings) and fit.named(line) >= 1)


def _is_in_order(
    number: NoteNumber, twins: Sequence[NoteNumber], paper: PaperNumbers, line: Line, held: str
) -> bool:
    """Whether the line's name is in the same place among the names as the number is in its list."""
    table, axis, label = line
    shares = paper.context.shares(number.sentence.text, table, axis)
    ours, theirs = ({it.start for it in shares.get(on, ())} for on in (label, held))
    ours, theirs = ours - theirs, theirs - ours
    if not (ours and theirs) or not number.clause[0] <= max(ours) < number.start:
        return False
    return (max(ours) < max(theirs)) == (number is twins[0])


def _may_be_rival(found: ProseNumber, mentions: Sequence[Mention]) -> bool:
    """As the B of "it beats B with 7.1". In "it beats B (6.4)" the number is B's."""
    number, opponent = found.number, found.opponent
    text = number.sentence.text
    if opponent and opponent.start < number.start:
        mentions = [it for it in mentions if it.start > opponent.start]
    for it in mentions:
        is_pair = opponent and opponent.start > number.start
        touches = not is_pair and text[it.end : number.start] in (" (", " ", "'s ", "’s ")
        follows = text[number.end : it.start].rstrip().endswith(("for", "for the"))
        if touches or follows or not _BEFORE_A_RIVAL.search(text[max(0, it.start - 20) : it.start]):
            return it.start > number.start and not follows
    return bool(
        mentions or number.is_compared or _COMPARISON.search(text, number.clause[0], number.start)
    )


def _has_other_words(number: NoteNumber, fit: CellFit, table: str, labels: list[str]) -> bool:
    """Whether a word close to the number may name its real cell in a way that is not known."""
    text, (start, end) = number.sentence.text, number.clause
    known = frozenset().union(*map(stems_of, labels))
    spans = [(it.start, it.end) for axis in AXES for it in fit.mentions(table, axis)]
    spans += [it.span() for it in ID.finditer(text)]
    group = (it for it in number.sentence.numbers if it.clause == number.clause)
    first = min([number.start, *(it.start for it in group if it.quantity.decimals)])
    nearest = max((it for it, _ in spans if it < first), default=start)
    pause = _PAUSE.search(text, number.end, end)
    window = text[nearest : pause.start() if pause else end]
    return any(
        it.meaning.isalpha()
        and it.text not in _PLAIN
        and not FUNCTION_WORD.fullmatch(it.text)
        and stem_of(it) not in known
        and not any(low <= nearest + it.start < high for low, high in spans)
        and not fit.is_measure(window[it.start : it.end], labels)
        for it in words_of(window)
    )


def _is_quoted(number: NoteNumber, meant: PaperNumber, holder: PaperNumber) -> bool:
    """Whether the sentence gives the right number too, other than by swapping the two."""
    axis = next(it for it in AXES if holder.label(it) != meant.label(it))
    ours, theirs = stems_of(meant.label(axis)), stems_of(holder.label(axis))
    for other in number.sentence.numbers:
        if other is not number and agrees(other.quantity, meant.quantity):
            said = stems_of(number.sentence.text[slice(*other.clause)])
            is_swap = not said.isdisjoint(theirs - ours) and said.isdisjoint(ours - theirs)
            if (
                not is_swap
                or other.clause == number.clause
                or other.is_compared
                or number.is_compared
            ):
                return True
    return False


def _stated_split(number: NoteNumber) -> str | None:
    """The split that its clause gives it, if the sentence speaks of no other."""
    text = number.sentence.text
    said = number.cell or _STATED_SPLIT.search(text, *number.clause)
    return _only_split(text) if said else None


def _printed_split(paper: PaperNumbers, printed: PaperNumber) -> str | None:
    """The split that the paper's own words give a number, if they leave no doubt."""
    if not printed.cell:
        text = paper.sentences[printed.sentence].text
        return _only_split(text) if _STATED_SPLIT.search(text) else None
    cell = printed.cell
    labels, caption = f"{cell.row_label} {cell.column_label}", cell.caption or ""
    if cell.split or any(it.search(labels) for it in _SPLITS.values()):
        return _only_split(cell.split or labels)
    every = " ".join(paper.context.labels(printed.table, "column"))
    return _only_split(f"{caption} {every}") if _STATED_SPLIT.search(caption) else None


def _only_split(text: str) -> str | None:
    found = [name for name, pattern in _SPLITS.items() if pattern.search(text)]
    return found[0] if len(found) == 1 else None
