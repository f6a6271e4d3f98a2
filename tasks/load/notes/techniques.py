"""The technique that a practice recommends, or those in a note's title and keywords."""

from tasks.extract.notes.practices import advice_of
from tasks.load.notes.linked_papers import LinkedNote
from tasks.resolve.names import prose_key
from tasks.resolve.techniques import techniques_of
from warehouse.rows.techniques import TechniqueRow


def add_techniques(linked: LinkedNote) -> None:
    note, paragraphs, techniques = linked.note, linked.paragraphs, techniques_of(linked.vocabulary)
    named = set()
    if "introduced_by" in note.fields:
        if advice := advice_of(note, paragraphs, techniques):
            named = {("recommends", advice.technique), *(("setting", it) for it in advice.setting)}
    else:
        named = {("title", name) for name, _ in techniques.named_in(note.title or "")}
        keywords = [it.strip() for listed in note.listed("keywords") for it in listed.split(",")]
        named |= {("keywords", techniques.first_spelling(it)) for it in keywords if it}
    linked.file_rows.extend(
        TechniqueRow(role=role, name=name, name_key=prose_key(name)) for role, name in sorted(named)
    )
