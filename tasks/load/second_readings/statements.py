"""A note's statements, as the second reader is shown them and as its findings are keyed."""

import re
from typing import NamedTuple

from tasks.extract.notes.passages import PROSE_FIELDS, paragraphs_of, plain
from tasks.load.second_readings.paper_text import folded
from tasks.project.fingerprints import digest
from tasks.project.layout import Project, read_text
from tasks.read.notes import parse_note

_OPENING = re.compile(
    rf"\s*(?:(?:{'|'.join(PROSE_FIELDS)}):\s*(?:[>|][-+]?)?|(?:[-*+]|\d+[.)]|#+)\s)"
)


class Statement(NamedTuple):
    """A sentence, list item or heading that a note still asserts, with no markup."""

    text: str
    line: int
    heading: int
    """The level of the heading that it is, or 0."""
    paragraph: str
    """The statements of its paragraph, among which may be the one that qualifies it."""
    ids: list[str]
    """The documents and arXiv ids that its paragraph names."""

    @property
    def key(self) -> str:
        return statement_key(self.text)


def statement_key(text: str) -> str:
    """Stays when the statement is moved, wrapped or emphasised, and changes with any word."""
    return digest(re.findall(r"\w+(?:\.\d+)?|[-+<>=%](?=\s?\d)|%", folded(text)))[:10]


def read_statements(project: Project, file: str) -> list[Statement]:
    """Raises InputError."""
    note = parse_note(read_text(project.resolve(file), file), file)
    statements = []
    for paragraph in paragraphs_of(note.prose(*PROSE_FIELDS)):
        start = paragraph.text.lstrip()
        if start.startswith(("|", ">")):
            continue
        heading = len(start) - len(start.lstrip("#"))
        stated = []
        for sentence in paragraph.assertions():
            opening = None if sentence.start else _OPENING.match(sentence.typed)
            typed = sentence.typed[opening.end() if opening else 0 :].lstrip()
            # What is struck out is no longer asserted.
            if text := plain(re.sub(r"~~[^~]*~~", "", typed)):
                stated.append((text, sentence.line_of(typed)))
        whole = " ".join(text for text, _ in stated)
        statements += [Statement(*it, heading, whole, paragraph.ids) for it in stated]
    return statements
