"""Decides whose each number of a table is: the paper's own, quoted, or a rerun of another's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from quality.labels import LABEL_JOINER
from tasks.extract.provenance import Origin, Provenance, label_origin, marks_in
from tasks.read.document import Document
from tasks.read.references import CitationIndex
from tasks.resolve.line_names import bare_parts, spelling_keys_in, starts_with_name, system_in_title
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.names import spelling_key
from tasks.resolve.vocabulary import Vocabulary

Axis = Literal["row", "column"]

_SHORTEST_NAME = 3
# Words of the statements themselves, which are also labels.
_NO_NAMES = {"baseline", "baselines", "model", "results", "all", "original", "test", "best", "base"}


class Source(NamedTuple):
    """Where some numbers come from. `origin` is None where the paper says two things."""

    origin: Origin | None
    references: tuple[str, ...] = ()


class LineOrigin(NamedTuple):
    """What is known of one row or column."""

    source: Source
    cites: list[str]


@dataclass
class _Stated:
    """The statements about one table, or about the whole paper."""

    by_mark: dict[str, set[Source]] = field(default_factory=dict)
    by_name: dict[str, set[Source]] = field(default_factory=dict)
    general: set[Source] = field(default_factory=set)
    excepted: set[str] = field(default_factory=set)

    def about(self, names: Sequence[str]) -> set[Source]:
        named = {it for name in names for it in self.by_name.get(name, ())}
        return named or (self.general if self.excepted.isdisjoint(names) else set())


class Origins:
    """Applies one paper's statements of provenance to its tables.

    The nearest evidence wins: a mark, the label's own words, the paper's own system, a statement
    about the table, one about the whole paper, and last a citation beside the name.
    """

    def __init__(
        self,
        document: Document,
        statements: Iterable[Provenance],
        tables: Iterable[LoadedTable],
        vocabulary: Vocabulary,
    ) -> None:
        self._vocabulary = vocabulary
        self._citations = CitationIndex(document.references)
        self._title_system = system_in_title(document.title)
        self._own: set[str] = set()
        for table in tables:
            self._own |= self._marked_as_own([*table.cells]) | self._marked_as_own(
                table.grid.columns
            )
        self._stated: dict[str | None, _Stated] = {}
        for it in statements:
            self._add(it, document)

    def of_lines(self, table: LoadedTable) -> dict[tuple[Axis, str], LineOrigin]:
        """For the lines that name systems: the rows, or else the columns."""
        axis = self._system_axis(table)
        if axis == "row":
            cites = {row.label: row.cites for row in table.grid.rows}
        else:
            printed = {
                it.text: it.cites for row in table.printed.rows for it in row.cells if it.cites
            }
            cites = {
                label: [it for part in label.split(LABEL_JOINER) for it in printed.get(part, ())]
                for label in table.grid.columns
            }
        others = {_name(label) for label in cites if label_origin(label) != "own"}
        lines = {}
        for label, linked in cites.items():
            cited = list(dict.fromkeys([*linked, *self._citations.keys(label)]))
            source = self._of_line(table.name, label, bool(cited), _name(label) in others)
            lines[axis, label] = LineOrigin(source, cited)
        return lines

    def of_marks(self, table: str, text: str) -> Source | None:
        """What the marks on a label or a cell are said to mean."""
        if not (stated := self._stated.get(table)) or not stated.by_mark:
            return None
        return _agreed({it for mark in marks_in(text) for it in stated.by_mark.get(mark, ())})

    def _of_line(self, table: str, label: str, is_cited: bool, is_also_others: bool) -> Source:
        if marked := self.of_marks(table, label):
            return marked
        said = next(filter(None, map(label_origin, reversed(label.split(LABEL_JOINER)))), None)
        if said in ("quoted", "rerun"):
            return Source(said)
        if self._is_own(label) and not is_cited:
            return Source("own")
        if said:
            # Beside "X [3]", "X (ours)" is the authors' run of another's system.
            return Source("rerun" if is_also_others and "(our" in label.lower() else "own")
        keys = (spelling_key(it) for it in bare_parts(label))
        names = [it for it in keys if len(it) >= _SHORTEST_NAME and it not in _NO_NAMES]
        for scope in (table, None):
            if (stated := self._stated.get(scope)) and (source := _agreed(stated.about(names))):
                return source
        is_dataset = is_cited and self._is_dataset(label)
        return Source("quoted" if is_cited and not is_dataset else None)

    def _add(self, statement: Provenance, document: Document) -> None:
        cited = self._citations.keys(statement.words) if statement.origin == "quoted" else []
        if not cited and statement.origin == "quoted" and statement.passage is not None:
            linked = document.passages[statement.passage].cites
            cited = linked if len(linked) == 1 else []
        source = Source(statement.origin, tuple(cited))
        names = set() if statement.mark else set(spelling_keys_in(statement.words))
        for scope in statement.tables or (None,):
            stated = self._stated.setdefault(scope, _Stated())
            if statement.mark:
                stated.by_mark.setdefault(statement.mark, set()).add(source)
            elif statement.general:
                stated.general.add(source)
                stated.excepted.update(spelling_keys_in(statement.excepted))
            else:
                for name in names:
                    stated.by_name.setdefault(name, set()).add(source)

    @staticmethod
    def _marked_as_own(labels: Sequence[str]) -> set[str]:
        others = {_name(it) for it in labels if label_origin(it) != "own"}
        return {
            _name(it) for it in labels if it.lower().endswith("(ours)") and _name(it) not in others
        }

    def _is_own(self, label: str) -> bool:
        title = self._title_system
        in_title = title and any(starts_with_name(it, title) for it in bare_parts(label))
        return bool(in_title) or _name(label) in self._own

    def _is_dataset(self, label: str) -> bool:
        return any(self._vocabulary.dataset(it).canonical for it in bare_parts(label))

    def _system_axis(self, table: LoadedTable) -> Axis:
        def systems_less_datasets(labels: Iterable[str]) -> int:
            return sum(
                bool(
                    label_origin(it)
                    or self._is_own(it)
                    or self._vocabulary.system(" ".join(bare_parts(it))).canonical
                )
                - self._is_dataset(it)
                for it in labels
            )

        in_rows = systems_less_datasets(table.cells)
        return (
            "column"
            if in_rows <= 0 and systems_less_datasets(table.grid.columns) > in_rows
            else "row"
        )


def _name(label: str) -> str:
    """Its last part, without any remark in brackets."""
    return spelling_key(bare_parts(label)[-1].partition(" (")[0])


def _agreed(sources: set[Source]) -> Source | None:
    if not sources:
        return None
    origins = {it.origin for it in sources}
    references = sorted({key for it in sources for key in it.references})
    return Source(origins.pop(), tuple(references)) if len(origins) == 1 else Source(None)
