"""The [conventions] table of remeasure.toml."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from tasks.project.validation import Schema, as_list

Role = Literal["paper", "reading", "practice", "theory", "other"]


def _one_folder(typed: str) -> str:
    name = typed.strip().rstrip("/")
    if not re.fullmatch(r"(?!\.+$)[\w. -]{1,100}", name):
        raise ValueError('Name one folder directly inside the record, such as "changelog.d".')
    return name


def _without_article(typed: str) -> str:
    first, *rest = typed.lower().split()
    return " ".join(rest if rest and first in ("the", "this", "our", "my") else [first, *rest])


def _without_hyphen(typed: str) -> str:
    return typed.rstrip("-")


_Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
_LIST = (Field(max_length=100), BeforeValidator(as_list))
_Words = Annotated[tuple[_Word, ...], *_LIST]
_Names = Annotated[tuple[Annotated[_Word, AfterValidator(_without_article)], ...], *_LIST]
_Prefixes = Annotated[tuple[Annotated[_Word, AfterValidator(_without_hyphen)], ...], *_LIST]


class Conventions(Schema):
    """The words and ids that one record uses. A list that is given replaces the default."""

    record_names: _Names = (
        *("record", "anthology", "vault", "wiki"),
        *("library", "corpus", "collection", "notes"),
    )
    """What notes call the record, as in "the vault has nothing on X"."""
    statuses: _Words = ("Active", "Proposed", "Deferred", "Accepted", "Draft")
    """Those of documents that are not retired."""
    retired_statuses: _Words = ("Superseded", "Rejected", "Retired", "Deprecated", "Withdrawn")
    read_statuses: _Words = ("Read",)
    """Those of a reading whose paper has been read in full."""
    consensus_levels: _Words = (
        *("unassessed", "unreplicated", "contested"),
        *("emerging", "converged", "universal"),
    )
    practice_prefixes: _Prefixes = ("SOTA",)
    reading_prefixes: _Prefixes = ("NOTE",)
    theory_prefixes: _Prefixes = ("THEORY",)
    journal_folders: _Words = (
        "changelog",
        "change_log",
        "curation",
        "journal",
        "history",
        "devlog",
        "log",
    )
    """Folders and files of dated entries, each with or without `.d`."""
    changelog_folder: Annotated[str, AfterValidator(_one_folder)] = "changelog.d"
    """The record's folder to which a patch adds its changelog entry."""

    def role_by_prefix(self, document: str) -> Role | None:
        prefixes: dict[Role, tuple[str, ...]] = {
            "practice": self.practice_prefixes,
            "reading": self.reading_prefixes,
            "theory": self.theory_prefixes,
        }
        for role, listed in prefixes.items():
            if document.startswith(tuple(f"{it}-" for it in listed)):
                return role
        return None

    def role_of(self, document: str, fields: Mapping[str, object]) -> Role:
        """What kind of document it is, by its id or else by its front matter."""
        if role := self.role_by_prefix(document):
            return role
        if "introduced_by" in fields:
            return "practice"
        if fields.get("explains"):
            return "theory"
        if fields.get("paper") and "://" not in str(fields["paper"]):
            return "reading"
        if any(map(fields.get, ("first_author", "arxiv", "doi"))):
            return "paper"
        # A web clipper's `source` is the page's address.
        if fields.get("source") and "://" not in str(fields["source"]):
            return "practice"
        return "paper" if fields.get("published") or fields.get("url") else "other"
