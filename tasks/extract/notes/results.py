"""Picks out the numbers that a note gives in its own voice, with the words that go with each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from tasks.extract.figures import StatedFigure, figures_in
from tasks.extract.notes.citations import REFERENCE, first_authors, names_authors
from tasks.extract.notes.passages import (
    Paragraph,
    Sentence,
    ids_named,
    in_past_tense,
    linked_speakers,
    plain,
    word_set,
)
from tasks.extract.notes.quantities import Quantity, quantities_in
from tasks.project.conventions import Conventions
from warehouse.rows.papers import CellRow

Doubt = Literal["another paper", "another run", "a figure", "not asserted"]
"""Why a sentence's numbers may not be from the text or the tables of the note's own paper."""

_MOST_NUMBERS = 60
"""A sentence with more is pasted data."""
_CONTEXT_CHARACTERS = 400
_NEARBY = 32

_DIGIT = re.compile(r"\d")
# A caveat that a repair added quotes the numbers of reruns and of other papers.
_CAVEAT = re.compile(r'Caveat\s+on\s+"')
_OWN_WORK = word_set("we our i my blog readme repository")
_SUPPOSING = word_set(
    "would could should might suppose expect predict assuming hypothetical imagine"
)
# In "it is lowered if overloaded, by 0.001", the condition is part of a rule, and has no number.
_CONDITION = re.compile(r"^\W*(?:\w+ )?if\b|\bif\b[^,;\d]{0,200}\d", re.IGNORECASE)
_PARALLELISM = re.compile(r"\b(?:data|model|way|expert|weight) replication\b")
_THEN = re.compile(r"\bat the time\b")
_OTHER_SOURCE = word_set(
    "rerun reruns reran replication reproduction elsewhere leaderboard later subsequent successor"
)
_CHART = re.compile(r"\b(?:fig(?:ure)?s?|plot(?:ted|s)?|curves?|chart)\b", re.IGNORECASE)
_TABLE = re.compile(r"\b(?:tables?|tab\.) ?[A-Z]?\d", re.IGNORECASE)
_POINTER = re.compile(
    r"(?:\b(?:thms?|theorems?|lemmas?|prop(?:osition)?s?|cor(?:ollary)?|def(?:inition|n)?|remark"
    r"|assumption|alg(?:orithm)?|eqs?|eqn|equations?|sec(?:tion)?s?|app(?:endix)?|tab(?:le)?s?"
    r"|figs?|figures?|chapter|footnote|pages?|pp?|lines?|version|v|issue|claim|example)\.? ?|§+ ?)"
    r"\(?(?:[A-Z]?\.?[\d.]+[a-z]?(?:, |,? and |[-–]))*$",
    re.IGNORECASE,
)
_IN_FORMULA = re.compile(r"[\^_/*√{\\]\(?[-−]?$")
_HEDGE = re.compile(
    r"(?:\b(?:about|around|roughly|nearly|almost|approximately|approx\.?|some|under|over|within"
    r"|below|above|past|beyond|least|most|(?:more|less|fewer) than|close to|near|order of)"
    r"|[<>≤≥≈~∼≃])=? ?[-+−$]?$",
    re.IGNORECASE,
)
_BOUND = re.compile(r"\b(?:below|above|past|beyond) $")
_DENIAL = re.compile(r"\b(?:not|instead of|rather than) $")
_SETTING_BEFORE = re.compile(
    r"(?:=|\b(?:dropout|smoothing|decay|momentum|temperature|lr|learning rate|ratio|threshold"
    r"|probability|weight|coefficient|clipping|epsilon|alpha|beta|lambda|penalty|factor|set"
    r"|[pαβγελητ])(?: of| is| at| to)?) ?$",
    re.IGNORECASE,
)
_SETTING_AFTER = re.compile(r" ?(?:dropout|label|weight|mask|learning|confidence|CI\b|warm)")
_GAP_BEFORE = re.compile(
    r"(?:\b(?:by|gains?|adds?|costs?|worth|saves?|buys?|loses?|another|extra|further|Δ|delta"
    r"|(?:change|improvement|increase|decrease|reduction|rise|boost|advantage|deficit) (?:of|is)"
    r"|(?:gap|drop|margin|lead|difference|spread)(?: of| is)?) |(?<![\w%])[-+−–±])$"
)
_GAP_AFTER = re.compile(r"[ -](?:[\w-]+ ){0,2}?(?:apart|lead|edge|of each other|points?|pts?|pp)\b")
_OF_A_NAME = re.compile(r"\b[A-Z][\w.+-]*(?: \d[\d.]*)?(?:['’]s)? $")
_COMPARED = re.compile(
    r"\b(?:than|against|v\.?s\.?|versus|from|compared (?:to|with))(?: the| its| their)? \(?$"
)
_LINK = re.compile(
    r"(?: ?± ?[\d.]+)?(?: [\w@/-]+){0,2}?,? ?\(?(?:v\.?s\.?|versus|against|to|→|⇒|->) ?"
    r"| ?(?:[-–—/,&±]|\+/-|,? and|,? or) ?"
)
_LIST_GOES_ON = re.compile(r"\)(?:,|,? and) $")
_BOUNDARY = re.compile(
    r"[,;:)]|\s(?:[—–(]|(?:and|but|while|whereas|against|vs|versus|than|from|to|compared)\b)"
)


@dataclass(eq=False)
class NoteSentence:
    """A sentence of a note as plain text, or a cell of one of its tables."""

    text: str
    paragraph: int
    """The first line of its paragraph, or of its table."""
    context: str
    """What stands before it: its heading, its lead-in, and the start of its paragraph."""
    doubt: Doubt | None
    is_title: bool = False
    is_row_label: bool = False
    numbers: list["NoteNumber"] = field(default_factory=list)

    @cached_property
    def figures(self) -> list[StatedFigure]:
        return figures_in(self.text)


@dataclass(eq=False)
class NoteNumber:
    """A number that a note gives."""

    quantity: Quantity
    sentence: NoteSentence
    line: int
    start: int = 0
    end: int = 0
    clause: tuple[int, int] = (0, 0)
    """The part of the sentence that says what it is. Numbers that are listed or set against each
    other share theirs."""
    is_gain: bool = False
    is_approximate: bool = False
    """As after "about" or "under"."""
    is_setting: bool = False
    is_compared: bool = False
    """Whether it follows "than" or "against", and so is not of what the clause names first."""
    cell: CellRow | None = None
    """The cell of the note's table that it is."""


class NoteResults:
    """Reads a note's numbers. `own_names` are its ids, its paper's, and its first author's."""

    def __init__(
        self, paragraphs: Sequence[Paragraph], own_names: set[str], conventions: Conventions
    ) -> None:
        self._role = conventions.role_by_prefix
        self._paragraphs = paragraphs
        self._own_names = own_names

    def sentences(self, cells: Sequence[CellRow]) -> Iterator[NoteSentence]:
        """Those with a number, in the note's order. `cells` are those of its tables."""
        by_line: dict[str, list[CellRow]] = {}
        for cell in cells:
            by_line.setdefault(cell.location.rpartition(":")[2], []).append(cell)
        heading, above, table_line = "", "", 0
        for paragraph in self._paragraphs:
            text = paragraph.text.lstrip()
            if text.startswith("##"):
                heading = plain(paragraph.own).lstrip("# ")
            rows = [it for it in paragraph.own_lines if str(it) in by_line]
            is_row = bool(rows) or text.startswith("|")
            table_line = (table_line or paragraph.line) if is_row else 0
            if _DIGIT.search(text) and not paragraph.is_history:
                lead_in = paragraph.lead_in.own if paragraph.lead_in else above * is_row
                context = f"{heading}. {plain(lead_in[-_CONTEXT_CHARACTERS:])}"
                for line in rows:
                    yield from self._row(paragraph, line, by_line[str(line)], table_line, context)
                if not is_row:
                    yield from self._prose(paragraph, context)
            if not is_row:
                above = paragraph.own

    def _prose(self, paragraph: Paragraph, context: str) -> Iterator[NoteSentence]:
        caveat = _CAVEAT.search(paragraph.text)
        inherited = self._doubt_about_source(context)
        for typed in paragraph.sentences:
            if caveat and typed.start + len(typed.own) > caveat.start():
                return
            text = plain(typed.own).replace("--", "–").lstrip("# ")
            inherited = self._names_another(text) or inherited
            if any({it, f"@{it}"}.isdisjoint(self._own_names) for it in linked_speakers(typed.own)):
                inherited = "another paper"
            if _DIGIT.search(text) and not _recalls(typed) and _OWN_WORK.isdisjoint(typed.words):
                doubt = inherited or _doubt_about_wording(text, typed.words)
                sentence = NoteSentence(text, paragraph.line, context, doubt)
                sentence.is_title = paragraph.text.startswith("# ")
                if _add_numbers(sentence, typed):
                    yield sentence
            context = f"{context} {text}"[-2 * _CONTEXT_CHARACTERS :]

    def _row(
        self, paragraph: Paragraph, line: int, cells: list[CellRow], table_line: int, context: str
    ) -> Iterator[NoteSentence]:
        typed = paragraph.own_lines[line]
        doubt = self._doubt_about_source(context) or self._names_another(typed)
        if "=" in cells[0].row_label:
            label = NoteSentence(cells[0].row_label, table_line, context, doubt, is_row_label=True)
            label.numbers = [
                NoteNumber(it, label, line, start, end, (0, len(label.text)), is_setting=True)
                for start, end, it in quantities_in(label.text)
                if label.text.endswith(("=", "= "), 0, start) and it.text in typed
            ]
            if label.numbers:
                yield label
        for cell in cells:
            found = list(quantities_in(cell.text))
            # It is missing from its line if that is quoted.
            if not found or found[0][2].text not in typed:
                continue
            opening = f"{cell.row_label}: "
            if cell.value is None:
                own = Sentence(0, line, typed, typed)
                text, more = opening + cell.text, f"{context} {cell.column_label}"
                said = doubt or _doubt_about_wording(text, own.words)
                sentence = NoteSentence(text, table_line, more, said)
                if not own.recalls and _add_numbers(sentence, own, len(opening)):
                    yield sentence
                continue
            text = f"{cell.row_label}, {cell.column_label}: {cell.text}"
            sentence = NoteSentence(text, table_line, context, doubt)
            shift = len(text) - len(cell.text)
            for at, (start, end, quantity) in enumerate(found):
                if not at or quantity.part == "spread":
                    number = NoteNumber(quantity, sentence, line, shift + start, shift + end)
                    number.clause, number.cell = (0, len(text)), cell
                    number.is_gain = cell.text[0] == "+"
                    number.is_approximate = bool(_HEDGE.search(cell.text[:start]))
                    sentence.numbers.append(number)
            yield sentence

    def _doubt_about_source(self, text: str) -> Doubt | None:
        return self._names_another(text) or _reads_a_chart(text)

    def _names_another(self, text: str) -> Doubt | None:
        # Practices and readings are named all over a note, and have no results of their own.
        papers = (it for it in ids_named(text) if self._role(it) not in ("practice", "reading"))
        is_other = not self._own_names.issuperset(papers) or (
            (names_authors(text) or "(20" in text)
            and any(
                self._own_names.isdisjoint([*first_authors(it["authors"]), *ids_named(it[0])])
                for it in REFERENCE.finditer(plain(text))
                if it["authors"]
            )
        )
        return "another paper" if is_other else None


def _recalls(typed: Sentence) -> bool:
    """What was "notable at the time" is still so of the paper, unlike what a note once said."""
    if not typed.recalls:
        return False
    text = _THEN.sub("", " ".join(typed.own.split()))
    return Sentence(0, typed.line, text, text).recalls


def _reads_a_chart(text: str) -> Doubt | None:
    return "a figure" if _CHART.search(text) and not _TABLE.search(text) else None


def _doubt_about_wording(text: str, words: list[str]) -> Doubt | None:
    if _OTHER_SOURCE.intersection(words) - (
        {"replication"} if _PARALLELISM.search(text) else set()
    ):
        return "another run"
    if not _SUPPOSING.isdisjoint(words) or _CONDITION.search(text) or in_past_tense(words):
        return "not asserted"
    return _reads_a_chart(text)


def _add_numbers(sentence: NoteSentence, typed: Sentence, first: int = 0) -> bool:
    text, searched_to = sentence.text, 0
    found = [it for it in quantities_in(text) if it[0] >= first]
    for start, end, quantity in found if len(found) <= _MOST_NUMBERS else ():
        place = re.compile(rf"(?<![\d.]){re.escape(quantity.text)}(?!\.?\d)")
        if at := place.search(typed.own, searched_to):
            searched_to = at.end()
        before = text[max(0, start - _NEARBY) : start]
        # A sentence may have been cut after "Prop.".
        pointer = before or f"{sentence.context[-_NEARBY:]} "
        if not at or _POINTER.search(pointer) or _IN_FORMULA.search(before.rstrip("/") or "."):
            continue
        # As in C(16,2).
        if (
            before.endswith("(")
            and quantity.digits == quantity.text.replace(",", ".") != quantity.text
        ):
            continue
        if _is_part_of_a_name(quantity, before, text[end : end + _NEARBY]):
            continue
        line = typed.line + typed.own.count("\n", 0, at.start())
        number = NoteNumber(quantity, sentence, line, start, end)
        # Nobody picks 3,072 as a round bound.
        is_exact = quantity.significant > 3 and not quantity.decimals and _BOUND.search(before)
        number.is_approximate = (
            bool(_HEDGE.search(before) or _DENIAL.search(before)) and not is_exact
        )
        number.is_setting = bool(_SETTING_BEFORE.search(before) or _SETTING_AFTER.match(text, end))
        number.is_compared = bool(_COMPARED.search(before))
        number.is_gain = quantity.part not in ("spread", "high") and (
            quantity.unit == "×" or bool(_GAP_BEFORE.search(before) or _GAP_AFTER.match(text, end))
        )
        sentence.numbers.append(number)
    if sentence.numbers:
        _set_clauses(sentence)
    return bool(sentence.numbers)


def _is_part_of_a_name(quantity: Quantity, before: str, after: str) -> bool:
    """As in "Llama 2 13B" and "Apache 2.0"."""
    is_size = quantity.scale >= 1e6 and not after.startswith((" param", " token", " total"))
    is_version = quantity.value < 10 and quantity.decimals < 2 and not quantity.unit
    named = _OF_A_NAME.search(before)
    if not named or named[0].strip() in ("At", "A", "An", "The", "On", "With", "Its", "For"):
        return False
    return is_size or (is_version and quantity.significant < 2)


def _set_clauses(sentence: NoteSentence) -> None:
    """Cut the sentence between its results. A count or a setting is only a condition."""
    text, numbers = sentence.text, sentence.numbers
    gains = [(it.start, it.end) for it in sentence.figures if it.gain]
    groups: list[list[NoteNumber]] = []
    for number in numbers:
        last = groups[-1][-1] if groups else None
        # In "46.4% (+11 over Birch) and 44.4%", a gain in brackets makes none of what follows.
        between = text[last.end : number.start] if last and last.is_gain else ""
        if between.count(")") <= between.count("(") or not _LIST_GOES_ON.search(between):
            number.is_gain |= any(start <= number.start < end for start, end in gains)
        if last and _LINK.fullmatch(text, last.end, number.start) and _alike(last, number):
            number.is_approximate |= last.is_approximate and number.quantity.part == "high"
            number.is_gain |= last.is_gain and number.quantity.part == "high"
            groups[-1].append(number)
        else:
            groups.append([number])
    results = [it for it in groups if it[0].quantity.decimals and not it[0].is_gain]
    for group in groups:
        first, last_end = group[0].start, group[-1].end
        before = next((it[-1].end for it in reversed(results) if it[-1].end <= first), None)
        after = next((it[0].start for it in results if it[0].start >= last_end), None)
        start = 0 if before is None else _cut(text, before, first)
        end = len(text) if after is None else _cut(text, last_end, after)
        start = max(start, text.rfind(";", start, first) + 1)
        if (stop := text.find(";", last_end, end)) >= 0:
            end = stop
        for number in group:
            number.clause = start, end


def _alike(one: NoteNumber, other: NoteNumber) -> bool:
    return bool(other.quantity.part) or bool(one.quantity.decimals) == bool(other.quantity.decimals)


def _cut(text: str, start: int, end: int) -> int:
    found = _BOUNDARY.search(text, start, end)
    return found.start() if found else start
