"""The record's front matter, looked up by document and in either direction of a link."""

from collections import Counter

from quality.checks.base import read_sql
from warehouse.reader import Reader, Row


class RecordFields:
    """Documents by any of their names, and the links between them."""

    def __init__(self, reader: Reader) -> None:
        documents = reader.rows(read_sql(__file__, "documents"))
        self._by_name = {name: it for it in documents for name in it["names"]}
        self._by_file = {it["source_id"]: it for it in documents}
        self.tags = Counter(tag.lower() for it in documents for tag in it["tags"])
        self._targets: dict[tuple[str, str], list[str]] = {}
        self._linking: dict[tuple[str, str], list[str]] = {}
        for link in reader.rows(read_sql(__file__, "links")):
            file, relation, target = link["source_id"], link["relation"], link["target"]
            self._targets.setdefault((file, relation), []).append(target)
            self._linking.setdefault((target, relation), []).append(file)

    def named(self, name: str) -> Row | None:
        return self._by_name.get(name.lower())

    def in_file(self, source_id: str) -> Row | None:
        return self._by_file.get(source_id)

    def current_id(self, name: str) -> str:
        return found["document"] if (found := self.named(name)) else name

    def targets(self, document: Row, *relations: str) -> list[str]:
        """What its fields of these names list. A document need not be in the record."""
        listed = (self._targets.get((document["source_id"], it), ()) for it in relations)
        return list(dict.fromkeys(target for targets in listed for target in targets))

    def linking_to(self, document: Row, relation: str) -> list[Row]:
        """The documents, apart from retired ones, that list it in this field."""
        files = dict.fromkeys(self._linking.get((document["document"], relation), ()))
        return [it for it in map(self.in_file, files) if it and it["standing"] == "current"]

    def paper_of(self, document: Row) -> Row | None:
        """The note on the paper that it is about. A practice has none."""
        if document["role"] == "reading":
            return next(map(self.named, self.targets(document, "paper")), None)
        return document if document["role"] in ("paper", "other") else None
