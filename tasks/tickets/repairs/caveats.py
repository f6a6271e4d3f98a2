"""Adds a sentence to the note that states a claim, and its `caveat` to the paper file."""

import re

from quality.wording import in_words
from tasks.tickets.documents import find_line
from tasks.tickets.repairs.cases import Case, NoteChange, Repair
from tasks.tickets.repairs.markdown import as_markdown, with_sentence
from tasks.tickets.repairs.notes import visible
from tasks.tickets.repairs.statements import Statements

OPENING = "Caveat on"
# A note that corrects the paper's figure would contradict a caveat that repeats it.
CLAIMED_FIGURE = re.compile(
    r"the[\s>]+claimed[\s>]+[-+−]?\d+(?:\.\d+)?%?(?:[\s>]+to[\s>]+[-+−]?\d+(?:\.\d+)?%?)?"
)
WITHOUT_FIGURE = "what the paper itself claims"

_COUNTS = {2: "two", 3: "three", 4: "four", 5: "five"}
_NOTED_TABLES = """
    select distinct paper_id, table_id, notes.document
    from internal.cells join internal.paper_notes as notes using (paper_id)
    where cell_id in ?
"""


def confound(case: Case) -> list[Repair]:
    credited, uncredited = case.facts["credited"], case.facts["uncredited"]
    changes = [*credited, *uncredited]
    count = len({change.partition(" (")[0] for change in changes})
    if credited:
        words = f"changes {_COUNTS.get(count, count)} things at once"
        told = f"{words}, {in_words(changes)}. By itself it cannot say what each contributes."
    else:
        words = f"arms differ in {in_words(uncredited)}"
        told = f"is one whose {words}, which the claim does not credit."
    return _caveat(case, " ".join([f"the comparison {told}", *case.facts["conclusive"]]), words)


def from_title(case: Case, addition: str = "") -> list[Repair]:
    """For a check whose title is a true sentence about the claim, with the scale of any rerun."""
    words = re.sub(r"^(The|An?) ", lambda article: article[0].lower(), case.finding["title"])
    # A claim's id means nothing in a note.
    claim_id = (case.finding["claim"] or "").rpartition("/")[2]
    words = re.sub(rf'^"{re.escape(claim_id)}"', "the paper's number", words)
    words = _with_note_ids(case, words)
    miscalculated = "from internal.findings where check_name = 'arithmetic_mismatch' and claim = ?"
    if case.reader.values(miscalculated, case.finding["claim"]):
        words = CLAIMED_FIGURE.sub(WITHOUT_FIGURE, words)
    return _caveat(case, f"{words}{addition}.", words)


def fragile(case: Case) -> list[Repair]:
    fixed = case.facts.get("held_fixed")
    return from_title(case, f", where both arms have {in_words(fixed)}" if fixed else "")


def rerun(case: Case) -> list[Repair]:
    return from_title(case, f": its {case.facts['what']} is {in_words(case.facts['results'])}")


def not_reproduced(case: Case) -> list[Repair]:
    rescored = "released output" in case.finding["title"]
    return from_title(case, " when it is scored again" if rescored else " at full scale")


def _with_note_ids(case: Case, words: str) -> str:
    """A note's readers know a paper by its note, and not by its paper file."""
    names = {}
    for row in case.reader.rows(_NOTED_TABLES, case.finding["cells"] or []):
        paper, table, note = row.values()
        names[paper] = "this paper" if note == case.finding["document"] else note
        names[f"{paper}/{table}"] = f'the table "{table}" of {names[paper]}'
    if not names:
        return words
    ids = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(
        rf"( in | and | source, )({ids})(?=[ ,]|$)", lambda it: it[1] + names[it[2]], words
    )


def _caveat(case: Case, sentences: str, words: str) -> list[Repair]:
    check_name, quote = case.finding["check_name"], case.finding["quote"]
    if not quote:
        return []
    sentences += " The paper's figures here are second-hand." * case.is_second_hand
    note = with_sentence(case.note, quote, as_markdown(f'{OPENING} "{quote}": {sentences}'))
    text, statements = visible(note), Statements(case)
    entries = list(statements.of(case.finding["claim"]))
    # If the paper file's quote was mistyped since, the ticket still goes by the earlier one.
    for entry in [it for it in entries if find_line(text, it.quote)] or entries:
        if not find_line(text, entry.caveat_for(check_name) or ""):
            statements.set_caveat(entry, words)
    explanation = as_markdown(f'This note said "{quote}" without the caveat that {sentences}')
    label = f"Add a caveat to {case.finding['document']}"
    return [Repair(label, [NoteChange(note, explanation)], statements.edited)]
