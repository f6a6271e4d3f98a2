"""Replaces a wrong number in a note, and in the `stated_in` quotes that hold it."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from tasks.tickets.documents import find_all, find_line
from tasks.tickets.repairs import caveats
from tasks.tickets.repairs.cases import Case, NoteChange, Repair
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.markdown import as_markdown, with_sentence
from tasks.tickets.repairs.notes import read, visible
from tasks.tickets.repairs.statements import Statements
from warehouse.reader import Row

Swap = tuple[str, str]

# Our own caveats quote the note, and follow it. Other quotations are somebody else's words.
_OWN_QUOTATION = re.compile(r"[\s>]+".join([*caveats.OPENING.split(), '"[^"]*$']))


def recomputed(case: Case) -> list[Repair]:
    """Put in the figure that the cells give, or add a caveat where that is not safe."""
    stated, computed = case.facts.get("stated"), case.facts.get("computed")
    if not (stated and computed):
        return caveats.from_title(case)
    changed = [(old, new) for old, new in zip(stated, computed, strict=True) if old != new]
    swaps = [(old.lstrip("+-"), new.lstrip("+-")) for old, new in changed]
    quote, statements = case.finding["quote"], Statements(case)
    own = [it for it in statements.of(case.finding["claim"]) if _holds(case.note, it.quote)]
    # With another sign, words such as "gains" would be wrong too.
    same_signs = all(Decimal(old) * Decimal(new) > 0 for old, new in changed)
    note = _swapped_in_quotes(case.note, [it.quote for it in own], swaps) if same_signs else None
    if not (note and own):
        return caveats.from_title(case, f", which give {' to '.join(computed)}{_unit(case)}")

    # The claim is a fact about the paper and stays. The right figure answers this check alone.
    for statement in own:
        statements.set_caveat(statement, _swapped(statement.quote, swaps))
    _follow_quotes(statements, case.note, note, swaps)
    new = _swapped(quote, swaps)
    note = _without_old_figure(case, note, new, statements)
    # The words around it may give the figure as the paper's own.
    whence = "this is worked out from the paper's tables, and is not the figure that was stated."
    note = with_sentence(note, new, as_markdown(f'{caveats.OPENING} "{new}": {whence}'))
    explanation = as_markdown(f'This note said "{quote}". The paper\'s tables give "{new}".')
    label = f'Change "{quote}" to "{new}"{_second_hand_remark(case)}'
    return [Repair(label, [NoteChange(note, explanation)], statements.edited)]


def from_the_paper(case: Case) -> list[Repair]:
    """A choice for each number of the paper's that the note may have meant."""
    if not case.facts.get("candidates") or not (places := _places(case)):
        return []
    old, repairs = case.facts["text"], []
    for candidate in case.facts["candidates"]:
        new = _in_note_format(candidate["text"], old)
        note, statements = case.note, Statements(case)
        for start, end in reversed(places):
            note = note.edited(start, end, new)
        _follow_quotes(statements, case.note, note, [(old, new)])
        source = f"{candidate['text']} for {candidate['why']}"
        explanation = as_markdown(f'This note said "{old}". Its paper has {source}.')
        label = f"Change {old} to {new}, from {candidate['why']}{_second_hand_remark(case)}"
        repairs.append(Repair(label, [NoteChange(note, explanation)], statements.edited))
    return repairs


def _without_old_figure(
    case: Case, note: EditedFile, quote: str, statements: Statements
) -> EditedFile:
    """An earlier caveat on this quote may repeat the figure that has just been corrected."""
    before = note
    for found in reversed([*caveats.CLAIMED_FIGURE.finditer(note.text)]):
        paragraph = re.split(r"\n\s*\n", note.text[: found.start()])[-1]
        _, opening, caveat = paragraph.rpartition(caveats.OPENING)
        if opening and find_line(caveat, quote):
            note = note.edited(*found.span(), caveats.WITHOUT_FIGURE)
    for statement in list(statements.of(case.finding["claim"])) if note != before else ():
        reword = partial(caveats.CLAIMED_FIGURE.sub, caveats.WITHOUT_FIGURE)
        statements.reword_caveats(statement, reword)
    return note


def _places(case: Case) -> list[tuple[int, int]]:
    """The finding's number, and its repetitions. Empty if another number might be changed."""
    old, note = case.facts["text"], case.note
    query = "from internal.note_results where source_id = ? and text = ? order by line"
    equal = case.reader.rows(query, note.name, old)
    meant = {it["text"] for it in case.facts["candidates"]}
    lines = {case.facts["line"]} | {
        it["line"]
        for it in equal
        if {on["text"] for on in json.loads(it["candidates"] or "[]")} == meant
    }
    # If it is the number of another cell, it may be right elsewhere in the note.
    if not case.reader.values(
        "select 1 from internal.cells join internal.check_results using (paper_id)"
        " where subject = ? and check_name = ? and ltrim(digits, '+-') = ?",
        *(case.finding["subject"], case.finding["check_name"], old),
    ):
        for wrong in [it for it in equal if it["line"] == case.facts["line"]]:
            unsure = (it for it in equal if it["outcome"] != "agrees")
            lines |= {it["line"] for it in unsure if _is_same_result(case, wrong, it)}
    found = [[*_number(old).finditer(note.text, *note.line_span(line))] for line in sorted(lines)]
    return [it[0].span() for it in found] if all(len(it) == 1 for it in found) else []


def _is_same_result(case: Case, first: Row, second: Row) -> bool:
    """Equal digits are not enough: a sentence must name the cell's row, and which column."""
    if (first["sentence"] is None) == (second["sentence"] is None):
        return all(first[it] == second[it] for it in ("sentence", "row_label", "column_label"))
    cell, prose = (first, second) if first["sentence"] is None else (second, first)
    columns = case.reader.values(
        "select distinct column_label from internal.cells"
        " where source_id = ? and table_id = ? and value is not null",
        *(case.note.name, cell["table_id"]),
    )
    labels = [cell["row_label"], *[cell["column_label"]] * (len(columns) > 1)]
    return not prose["is_gap"] and all(find_line(prose["sentence"], it or "") for it in labels)


def _in_note_format(number: str, old: str) -> str:
    """The note may give as a percentage what the paper gives as a fraction, or use a comma."""
    has_decimal_comma = re.fullmatch(r"\d+,\d\d?", old)
    given = Decimal(old.replace(",", "." if has_decimal_comma else ""))
    new = Decimal(number.replace(",", ""))
    for power in (2, -2):
        if min(given, new) <= 1 and given / 2 < new.scaleb(power) < given * 2:
            number = f"{new.scaleb(power):f}"
    return number.replace(".", ",") if has_decimal_comma else number


def _swapped_in_quotes(
    note: EditedFile, quotes: Sequence[str], swaps: Sequence[Swap]
) -> EditedFile | None:
    for quote in quotes:
        # A number alone may stand for other things too, such as a section.
        if re.fullmatch(r"[\d.]+", quote) and len(_occurrences(note, quote)) > 1:
            return None
        if not any(_number(old).search(quote) for old, _ in swaps):
            return None
    for old, new in swaps:
        holding = [quote for quote in quotes if _number(old).search(quote)]
        if not holding or any(len(_number(old).findall(quote)) > 1 for quote in holding):
            return None
        for quote in holding:
            for _ in _occurrences(note, quote):
                if not (edited := _swapped_once(note, quote, old, new)):
                    return None
                note = edited
        quotes = [_swapped(quote, [(old, new)]) for quote in quotes]
    return note


def _swapped_once(note: EditedFile, quote: str, old: str, new: str) -> EditedFile | None:
    """The digits that belong to the quote are those whose change takes an occurrence away."""
    occurrences = _occurrences(note, quote)
    start, end = note.line_span(occurrences[0][0])[0], note.line_span(occurrences[0][-1])[1]
    for found in _number(old).finditer(note.text, start, end):
        edited = note.edited(*found.span(), new)
        if len(_occurrences(edited, quote)) < len(occurrences):
            return None if _is_quoted(note, found.start()) else edited
    return None


def _is_quoted(note: EditedFile, position: int) -> bool:
    *earlier, line = note.text[:position].split("\n")
    if not read(note).body.split("\n")[len(earlier)]:
        return False
    before = re.split(r"\n\s*\n", note.text[:position])[-1]
    is_open = before.count('"') % 2 == 1 or before.count("“") > before.count("”")
    return (is_open or line.lstrip().startswith(">")) and not _OWN_QUOTATION.search(before)


def _follow_quotes(
    statements: Statements, old: EditedFile, new: EditedFile, swaps: Sequence[Swap]
) -> None:
    """Other checks must go on finding the claims whose words have changed."""

    def follows(quote: str) -> bool:
        gone = _holds(old, quote) and not _holds(new, quote)
        return gone and _holds(new, _swapped(quote, swaps))

    for claim in dict.fromkeys(claim for claim, quote in statements.quotes if follows(quote)):
        for statement in list(statements.of(claim)):
            if follows(statement.quote):
                statements.set_quote(statement, _swapped(statement.quote, swaps))


def _swapped(quote: str, swaps: Sequence[Swap]) -> str:
    for old, new in swaps:
        quote = _number(old).sub(new, quote)
    return quote


def _number(digits: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\d.])(?<!\d,){re.escape(digits)}(?![.,]?\d)")


def _occurrences(note: EditedFile, quote: str) -> list[range]:
    return list(find_all(visible(note), quote))


def _holds(note: EditedFile, quote: str) -> bool:
    return bool(find_line(visible(note), quote))


def _unit(case: Case) -> str:
    query = "select 1 from internal.claims where subject = ? and measure = 'relative_percent'"
    return "%" if case.reader.values(query, case.finding["claim"]) else ""


def _second_hand_remark(case: Case) -> str:
    return ". The paper's figures are second-hand: check them first" * case.is_second_hand
