"""Adds a sentence to the note that states a claim, and its `caveat` to the paper file."""

from tasks.tickets.documents import find_line
from tasks.tickets.repairs.cases import Case, NoteChange, Repair
from tasks.tickets.repairs.notes import visible, with_sentence
from tasks.tickets.repairs.statements import Statements

_COUNTS = {2: "two", 3: "three", 4: "four", 5: "five"}


def confound(case: Case) -> list[Repair]:
    if not case.facts:
        return []
    credited, uncredited = case.facts["credited"] or [], case.facts["uncredited"]
    changes = [*credited, *uncredited]
    count = len({change.partition(" (")[0] for change in changes})
    if credited and count > 1:
        words = f"changes {_COUNTS.get(count, count)} things at once"
        told = f"{words}: {_listed(changes)}. By itself it cannot say what each contributes."
    else:
        words = "differs in what the claim does not credit"
        told = f"{words}: {_listed(uncredited)}."
    sentences = [f'the comparison behind "{case.finding["quote"]}" {told}']
    return _caveat(case, " ".join([*sentences, *(case.facts["conclusive"] or [])]), words)


def _caveat(case: Case, sentences: str, words: str) -> list[Repair]:
    check_name, quote = case.finding["check_name"], case.finding["quote"]
    note = with_sentence(case.note, quote, f"Caveat: {sentences}")
    text, statements = visible(note), Statements(case)
    entries = list(statements.of(case.finding["claim"]))
    # If the paper file's quote was mistyped since, the ticket still goes by the earlier one.
    for entry in [it for it in entries if find_line(text, it.quote)] or entries:
        if not find_line(text, entry.caveat_for(check_name) or ""):
            statements.set_caveat(entry, words)
    explanation = f'Adds a caveat. This note gave "{quote}" without saying that {sentences}'
    label = f"Add a caveat to {case.finding['document']}"
    return [Repair(label, [NoteChange(note, explanation)], statements.edited)]


def _listed(things: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(things[:-1]), things[-1]]))
