"""The `stated_in` entries of paper files that point at a note, and edits to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from tasks.project.problems import FieldPath
from tasks.project.yaml_files import parse_yaml
from tasks.tickets.repairs.cases import Case
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.yaml_edits import with_value


@dataclass(frozen=True)
class Statement:
    """One `stated_in` entry: its claim, and where it is in the paper file."""

    file: str
    claim: str
    path: FieldPath
    quote: str
    caveat: str | dict[str, str] | None

    def caveat_for(self, check_name: str) -> str | None:
        return self.caveat.get(check_name) if isinstance(self.caveat, dict) else self.caveat


class Statements:
    """Reads and edits the entries that point at the case's note, opening files as needed."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._names = case.names_of(case.finding["document"])
        self._files: dict[str, EditedFile] = {}

    @property
    def quotes(self) -> list[tuple[str, str]]:
        """Each claim that the note states, with its words."""
        rows = self._case.reader.rows(
            "select distinct subject, quote from internal.statements"
            " where list_contains(?, lower(document)) order by all",
            sorted(self._names),
        )
        return [(row["subject"], row["quote"]) for row in rows]

    @property
    def edited(self) -> list[EditedFile]:
        return [it for it in self._files.values() if it.after != it.before]

    def of(self, claim: str) -> Iterator[Statement]:
        """There are none for a claim that was extracted."""
        query = "from internal.claims where subject = ? and method = 'person'"
        for row in self._case.reader.rows(query, claim):
            file = row["source_id"]
            if file not in self._files:
                self._files[file] = self._case.open(file)
            claims = parse_yaml(self._files[file].text, file).content["claims"]
            for at, typed in enumerate(claims):
                if typed["id"].strip() == row["claim_id"]:
                    yield from self._entries(file, claim, ("claims", at), typed.get("stated_in"))

    def set_quote(self, statement: Statement, quote: str) -> None:
        self._set(statement, "quote", quote)

    def set_caveat(self, statement: Statement, words: str) -> None:
        """For the case's check alone. Plain words go on answering the claim's other findings."""
        check_name, caveats = self._case.finding["check_name"], statement.caveat or {}
        if isinstance(caveats, str):
            others = self._case.reader.values(
                "select distinct check_name from internal.findings where claim = ? order by 1",
                statement.claim,
            )
            caveats = dict.fromkeys(others, caveats)
        self._set(statement, "caveat", caveats | {check_name: words})

    def reword_caveats(self, statement: Statement, reword: Callable[[str], str]) -> None:
        old = statement.caveat
        if isinstance(old, dict):
            self._set(statement, "caveat", {check: reword(words) for check, words in old.items()})
        elif old:
            self._set(statement, "caveat", reword(old))

    def _entries(self, file: str, claim: str, path: FieldPath, typed: Any) -> Iterator[Statement]:
        path = (*path, "stated_in")
        listed = enumerate(typed) if isinstance(typed, list) else ()
        entries = [((*path, at), entry) for at, entry in listed] or [(path, typed)]
        for at, entry in entries:
            if entry and entry["doc"].strip().casefold() in self._names:
                yield Statement(file, claim, at, entry["quote"].strip(), entry.get("caveat"))

    def _set(self, statement: Statement, key: str, value: Any) -> None:
        file = statement.file
        self._files[file] = with_value(self._files[file], (*statement.path, key), value)
