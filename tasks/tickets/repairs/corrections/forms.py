"""A correction as a form: what it asks, and where in the paper file the answers go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from tasks.project.fingerprints import digest
from tasks.project.problems import InputError
from tasks.project.yaml_files import Unquoted

LONGEST_ANSWER = 200
_LABELS = ("table", "row", "column")

Axis = Literal["row", "column"]
KeyPath = tuple[str, ...]


@dataclass(frozen=True)
class TablePlace:
    """A table's entry in a paper file, or that of one of its rows or columns."""

    table_id: str
    name: str
    """As the document numbers it."""
    axis: Axis | None = None
    label: str = ""


@dataclass(frozen=True)
class SentencePlace:
    """An entry under `sentences`."""

    quote: str | None
    number: str | None = None
    doc: str | None = None


@dataclass(frozen=True)
class Question:
    """One field of a form, whose answer becomes the value of one key."""

    path: KeyPath
    label: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each value with its wording. With none, any text is an answer."""
    current: str | None = None
    """What is taken to be true now."""

    @property
    def name(self) -> str:
        return ".".join(self.path)


@dataclass(frozen=True)
class Correction:
    """Something that a finding takes to be true, and the questions that can put it right."""

    assumption: str
    file: str
    """The paper file that the answers are written to."""
    place: TablePlace | SentencePlace | None
    """None for the paper's own keys."""
    questions: Sequence[Question]
    implied: Mapping[KeyPath, object] = field(default_factory=dict)
    """Values that are written along with the answers."""

    @property
    def key(self) -> str:
        """Tells it from the others of its finding, and changes if it comes to mean another cell."""
        return digest(repr((self.file, self.place, [it.path for it in self.questions])))[:12]

    def values(self, answers: Mapping[str, str]) -> dict[KeyPath, object]:
        """What to write for a form's fields, of which empty ones are skipped. Raises InputError."""
        values: dict[KeyPath, object] = {}
        for question in self.questions:
            typed = answers.get(question.name, "")
            if question.choices and typed:
                if typed not in question.choices:
                    raise InputError(f"That is not one of the choices for `{question.name}`.")
                # Labels stay text, and the keys' own words are written as a person would.
                values[question.path] = typed if question.label in _LABELS else Unquoted(typed)
            elif typed := " ".join(typed.split()):
                if len(typed) > LONGEST_ANSWER or not typed.isprintable():
                    raise InputError(
                        f"Give `{question.name}` as plain text of {LONGEST_ANSWER} characters at "
                        "most."
                    )
                values[question.path] = Unquoted(typed) if typed.isdecimal() else typed
        if not values:
            raise InputError("Nothing was filled in, so there is nothing to correct.")
        return {**self.implied, **values}
