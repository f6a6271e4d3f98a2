"""What a repair is worked out from, and what it comes to."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tasks.project.layout import Project
from tasks.tickets.repairs.drafts import Draft
from tasks.tickets.repairs.freshness import ChangedFile, open_unchanged
from tasks.tickets.repairs.notes import visible
from warehouse.reader import Reader, Row


@dataclass(frozen=True)
class NoteChange:
    draft: Draft
    explanation: str
    """For its history and the changelog. It quotes the old claim, in the past tense."""


@dataclass(frozen=True)
class Repair:
    label: str
    notes: list[NoteChange]
    papers: list[Draft] = field(default_factory=list)


@dataclass(frozen=True)
class Case:
    """A ticket's finding, and the files that it is about."""

    project: Project
    reader: Reader
    finding: Row

    @cached_property
    def facts(self) -> dict[str, Any]:
        return json.loads(self.finding["facts"] or "null") or {}

    @cached_property
    def note(self) -> Draft:
        return self.open_note(self.finding["document"])

    def open_note(self, document: str) -> Draft:
        """Of several files with its name, the one that the finding points to."""
        files = self.reader.rows(
            "select source_id, text from internal.documents where document = ? order by 1", document
        )
        if not files:
            raise ChangedFile(document)
        location = f"{self.finding['location']}:"
        file = next((it for it in files if location.startswith(f"{it['source_id']}:")), files[0])
        draft = self.open(file["source_id"])
        # It may have been saved between the check's reading it and its taking the checksum.
        if visible(draft) != file["text"]:
            raise ChangedFile(draft.name)
        return draft

    def open(self, name: str) -> Draft:
        return open_unchanged(self.project, self.reader, name)

    def names_of(self, document: str) -> set[str]:
        """Its id and its former ones, in lower case."""
        former = self.reader.values(
            "select unnest(formerly) from internal.documents where document = ?", document
        )
        return {name.casefold() for name in (document, *former)}
