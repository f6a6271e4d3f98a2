"""Brings a sentence about the record up to date, or carries a correction over to its copy.

A sentence that was true when it was written goes into the past tense, and what holds now follows
it. The reasoning around it then stays true.
"""

import re
from itertools import groupby
from operator import itemgetter
from typing import Any

from quality.wording import in_words
from tasks.extract.notes.passages import word_set
from tasks.project.problems import InputError
from tasks.tickets.repairs.cases import Case, NoteChange, Repair
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.markdown import as_markdown, link_to, span_of
from tasks.tickets.repairs.notes import read

_PAST = dict(
    it.split(":")
    for it in word_set(
        """is:was are:were has:had have:had does:did do:did isn:wasn aren:weren hasn:hadn haven:hadn
        doesn:didn don:didn holds:held hold:held reads:read lacks:lacked lack:lacked
        contains:contained remains:remained remain:remained stays:stayed rests:rested draws:drew
        exists:existed contests:contested contradicts:contradicted disputes:disputed cites:cited
        sources:sourced"""
    )
)
_VERB = re.compile(rf"\b(?:{'|'.join(_PAST)})\b")
_GAP = r"(?:[\s*_`]|<!--.*?-->)+"
_BLOCK_ID = re.compile(r"\s+\^[A-Za-z0-9-]+$")
# What holds now. The first is for one document, and the second for several.
_NOW = {
    **dict.fromkeys(
        ("unsourced", "no_practice", "not_a_practice"),
        ("{} now has it as a source.", "{} now have it as a source."),
    ),
    **dict.fromkeys(("no_reading", "unread"), ("Its reading is now {}.",) * 2),
    "uncontested": ("{} now contests it.", "{} now contest it."),
}


def now_held(case: Case) -> list[Repair]:
    """Each sentence that lacks the note is mended, and names every note that it lacked."""
    note, said = case.note, []
    place = itemgetter("sentence_line", "typed")
    # From the end, so that the lines above stay where they are.
    for _, grouped in groupby(sorted(case.facts["places"], key=place, reverse=True), key=place):
        absences = list({it["held"]: it for it in grouped}.values())
        first = absences[0]
        links = [_link(note, first, it["held"], it["file"]) for it in absences]
        if first["typed"].lstrip().startswith("|") and not _VERB.search(first["words"]):
            edited = _replaced(note, first, f"now held as {in_words(links)}")
        else:
            edited = _in_the_past(note, first, " ".join(map(_filed, absences, links)))
        if not edited:
            return []
        note = edited
        said += [it["held"] for it in absences]
    held = case.facts["held"]
    notes = in_words([as_markdown(it) for it in dict.fromkeys(reversed(said))])
    explanation = f"This note said that the record lacked what it now holds as {notes}."
    return [Repair(f"Say that it is now filed as {held}", [NoteChange(note, explanation)])]


def updated(case: Case) -> list[Repair]:
    """No patch for a count, or for a sentence that gives the reasons for a status."""
    facts, note = case.facts, case.note
    if not facts.get("words"):
        return []
    kind, actual = facts["kind"], facts["actual"]
    links = [_link(note, facts, it["document"], it["file"]) for it in facts["witnesses"]]
    if actual and not _VERB.search(facts["words"].removesuffix(facts["value"])):
        label, edited = f"Replace {facts['value']} with {actual}", _replaced(note, facts, actual)
    elif actual:
        about = _link(note, facts, facts["about"], None)
        now = f"{'It' if facts['about'] == case.finding['document'] else about} is now {actual}."
        label, edited = f"Say that it is now {actual}", _in_the_past(note, facts, now)
    elif links and kind in _NOW:
        now = _NOW[kind][len(links) > 1].format(in_words(links))
        names = in_words([it["document"] for it in facts["witnesses"]])
        label, edited = f"Put it in the past, and name {names}", _in_the_past(note, facts, now)
    else:
        return []
    stated = case.finding["title"].partition(" says that ")[2].replace("`", "")
    explanation = f"This note said that {stated}. That sentence is now up to date."
    return [Repair(label, [NoteChange(edited, as_markdown(explanation))])] if edited else []


def corrected(case: Case) -> list[Repair]:
    """Only if the correction gives what is right, and each copy is written as it was there."""
    old, new, note = case.facts["old"], case.facts["new"], case.note
    if not new:
        return []
    pattern = re.compile(
        r"(?<![\w.])" + r"\s+".join(map(re.escape, old.split())) + r"(?!\w|\.\d)", re.IGNORECASE
    )
    spans = set()
    for place in case.facts["places"]:
        start, end = note.line_span(place["line"])
        found = pattern.search(note.text, start)
        # Markup and margins make a sentence longer in its file than it reads.
        if not found or found.start() > end + 4 * len(place["sentence"]):
            return []
        spans.add(found.span())
    if len(spans) != sum(len(pattern.findall(it["sentence"])) for it in case.facts["places"]):
        return []
    edited = note
    for start, end in sorted(spans, reverse=True):
        is_capital = note.text[start].isupper() and old[0].islower()
        edited = edited.edited(start, end, new[0].upper() + new[1:] if is_capital else new)
    if not _is_intact(note, edited):
        return []
    explanation = f'This note said "{old}", which {case.facts["corrector"]} corrected to "{new}".'
    return [Repair(f"Replace {old} with {new}", [NoteChange(edited, as_markdown(explanation))])]


def _filed(absence: dict[str, Any], link: str) -> str:
    name = as_markdown(absence["name"])
    if absence["kind"] in ("topic", "note", "origin"):
        return f"On {name} there is now {link}."
    if absence["name"] == absence["held"]:
        return f"{link} is now filed."
    paper = {"author": f"The paper by {name}", "id": f"The paper {name}"}.get(absence["kind"])
    return f"{paper or name[0].upper() + name[1:]} is now filed as {link}."


def _link(note: EditedFile, place: dict[str, Any], document: str, file: str | None) -> str:
    in_front_matter = any(place["sentence_line"] in it for it in read(note).field_lines.values())
    return link_to(note, document, None if in_front_matter else file)


def _in_the_past(note: EditedFile, place: dict[str, Any], now: str) -> EditedFile | None:
    """With the statement's verb in the past tense, and `now` after its sentence."""
    if not (span := span_of(note, place["sentence_line"], place["typed"])):
        return None
    if not (words := _find(note, span, place["words"])):
        return None
    start, end = span
    sentence = _BLOCK_ID.sub("", note.text[start:end])
    if sentence.startswith("|"):
        cell_end = sentence.find("|", words.end() - start)
        sentence = sentence[:cell_end].rstrip() if cell_end > 0 else sentence
    elif re.match(r"[a-z_]+: ", sentence) or _ends_a_quoted_field(note, place, sentence):
        sentence = sentence.rstrip("'\"")
    end = start + len(sentence)
    stop = "" if re.search(r"[.!][*_)\"”]*$", sentence) else "."
    if sentence.endswith(":"):
        return None
    edited = note.edited(end, end, f"{stop} {now}")
    if verb := _VERB.search(note.text, *words.span()):
        edited = edited.edited(*verb.span(), _PAST[verb[0]])
    else:
        first = words[0][0]
        prefix = f"At first {first.lower()}" if first.isupper() else f"at first {first}"
        edited = edited.edited(words.start(), words.start() + 1, prefix)
    return edited if _is_intact(note, edited) else None


def _ends_a_quoted_field(note: EditedFile, place: dict[str, Any], sentence: str) -> bool:
    lines = read(note).field_lines.values()
    return sentence[-2:] in (".'", '."') and any(place["sentence_line"] in it for it in lines)


def _replaced(note: EditedFile, place: dict[str, Any], new: str) -> EditedFile | None:
    span = span_of(note, place["sentence_line"], place["typed"])
    if not (span and (words := _find(note, span, place["words"]))):
        return None
    # Emphasis that opens or closes among the words must still do so.
    if re.search(r"[*_`]", words[0]) or len(words.re.findall(note.text, *span)) > 1:
        return None
    edited = note.edited(*words.span(), new)
    return edited if _is_intact(note, edited) else None


def _find(note: EditedFile, span: tuple[int, int], words: str) -> re.Match[str] | None:
    pattern = _GAP.join(map(re.escape, words.split()))
    return (
        re.compile(rf"(?<![^\W_]){pattern}(?![^\W_])").search(note.text, *span) if words else None
    )


def _is_intact(before: EditedFile, after: EditedFile) -> bool:
    """An edit inside a field of the front matter must leave it valid YAML with the same keys."""
    try:
        return list(read(after).fields) == list(read(before).fields)
    except InputError:
        return False
