"""Gives a note its paper's title, arXiv id or date, and retires a duplicate."""

import re
from pathlib import PurePosixPath

from tasks.project.settings import load_settings
from tasks.project.yaml_files import Unquoted
from tasks.tickets.escaping import code_span
from tasks.tickets.repairs.cases import Case, NoteChange, Repair
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.markdown import as_markdown
from tasks.tickets.repairs.notes import read, with_field

_LONGEST_VALUE = 400


def from_the_paper(case: Case) -> list[Repair]:
    facts = case.facts
    # A value that stands in the note's body is left to a person.
    if not facts["field"]:
        return []
    if facts["kind"] == "arxiv":
        return _ids(case)
    if facts["kind"] != "date":
        return [_retitled(case, facts["value"])]
    was_quoted = not isinstance(read(case.note).fields[facts["field"]], Unquoted)
    value = facts["value"] if was_quoted else Unquoted(facts["value"])
    explanation = f"`{facts['field']}` was {facts['noted']}. The paper first appeared in {value}."
    note = with_field(case.note, facts["field"], value)
    return [Repair(f"Date it {value}, as its paper is", [NoteChange(note, explanation)])]


def _retitled(case: Case, title: str) -> Repair:
    fields = read(case.note).fields
    field = next(it for it in fields if it.lower() == "title")
    old = " ".join(str(fields[field]).split())
    note = with_field(case.note, field, title)
    for line, text in enumerate(read(note).body.split("\n"), 1):
        if text.startswith("# ") and text.rstrip().endswith(old):
            start, _ = note.line_span(line)
            at = note.text.index(old, start)
            note = note.edited(at, at + len(old), as_markdown(title))
            break
    explanation = f"The title was {code_span(old, _LONGEST_VALUE)}. It is now the paper's."
    return Repair(f'Make its title "{title}"', [NoteChange(note, explanation)])


def _ids(case: Case) -> list[Repair]:
    old, new, field = case.facts["noted"], case.facts["value"], case.facts["field"]
    was = f"The arXiv id was `{old}`, which is not this paper's."
    if new:
        note = _with_id(case.note, old, new)
        # The version that was pinned is one of the other paper's.
        if read(note).field("arxiv_version"):
            note = with_field(note, "arxiv_version", None)
        return [Repair(f"Make its arXiv id {new}", [NoteChange(note, f"{was} It is now `{new}`.")])]
    if not (title := case.facts["title_of_noted"]):
        return []
    change = NoteChange(with_field(case.note, field, None), f"{was} It is removed.")
    removed = Repair(f"Empty its `{field}` until the right id is known", [change])
    if "title" not in map(str.lower, read(case.note).fields):
        return [removed]
    retitled = _retitled(case, title)
    return [removed, Repair(f"{retitled.label}, if it is about that paper", retitled.notes)]


def _with_id(note: EditedFile, old: str, new: str) -> EditedFile:
    """Everywhere but in its history, its comments and its code blocks."""
    stated = read(note).prose(*(it for it in read(note).fields if it != "history"))
    pattern = re.compile(rf"(?<![\d.]){re.escape(old)}(?:v\d+)?(?!\d)")
    for line, text in enumerate(stated.split("\n"), 1):
        if pattern.search(text):
            start, end = note.line_span(line)
            note = note.edited(start, end, pattern.sub(new, note.text[start:end]))
    return note


def superseded(case: Case) -> list[Repair]:
    """Either may be the one to keep. The one that was filed first is offered first."""
    files = case.facts["files"]
    return [_retired(case, *pair) for pair in zip(files, reversed(files), strict=True)]


def _retired(case: Case, kept_file: str, retired_file: str) -> Repair:
    kept, retired = PurePosixPath(kept_file).stem, PurePosixPath(retired_file).stem
    note = case.open_note(retired_file)
    if not read(note).fields:
        return Repair(f"{retired} has no front matter in which to name {kept}", [])
    statuses = load_settings(case.project).conventions.retired_statuses
    if statuses and "status" in read(note).fields:
        note = with_field(note, "status", statuses[0])
    note = with_field(note, "superseded_by", [kept], "status")
    explanation = f"It repeated `{kept}`, which supersedes it."
    return Repair(f"Retire {retired}, and keep {kept}", [NoteChange(note, explanation)])
