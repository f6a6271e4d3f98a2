"""Holds the datasets, metrics and systems that a note's sentence names against a pair of cells."""

from collections.abc import Sequence
from functools import cached_property

from tasks.resolve.label_spellings import Sureness
from tasks.resolve.meanings.mentions import Mentions
from tasks.resolve.mentions import MentionIndex, named_together
from tasks.resolve.metrics import metrics_in
from tasks.resolve.names import Name, name_key
from tasks.resolve.note_claims.tables import NoteTable
from tasks.resolve.row_factors import System
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.papers import CellRow


class Place:
    """Where a sentence says that its result was measured."""

    def __init__(self, text: str, mentions: MentionIndex, vocabulary: Vocabulary) -> None:
        self._text = text
        self._labels = mentions
        self._vocabulary = vocabulary
        self._names = Mentions(text, vocabulary)

    def rules_out(self, cells: Sequence[CellRow]) -> bool:
        """Whether it names only other datasets, or only other metrics, than theirs."""
        datasets = [it for it in self._datasets_of(cells) if it.canonical]
        metrics = {name_key(it.known_metric) for it in cells if it.known_metric}
        said = {name_key(it.name) for it in self._names.metrics}
        is_other_metric = not any(one in other or other in one for one in said for other in metrics)
        headings = name_key(" ".join(it.column_label or "" for it in cells))
        return bool(self._datasets and datasets and not self.names_dataset(cells)) or bool(
            said and metrics and is_other_metric and not any(it in headings for it in said)
        )

    def names_dataset(self, cells: Sequence[CellRow]) -> bool:
        return any(_may_be(one, it) for one in self._datasets for it in self._datasets_of(cells))

    @property
    def names_anything(self) -> bool:
        return bool(self._names.datasets or metrics_in(self._text))

    def columns(self, table: NoteTable) -> list[str]:
        """The columns of scores that it names: by their headings, else by dataset or metric."""
        found = self._labels.find(self._text, table.loaded.name)
        named = named_together([it for it in found if it.axis != table.axis])
        if columns := [it for it in named if it in table.scores]:
            return columns
        firsts = {it: table.cell(next(iter(table.scores[it])), it) for it in table.scores}
        cells = {column: cell for column, cell in firsts.items() if cell}
        metrics = {it.name for it in metrics_in(self._text)}
        return [it for it in cells if self.names_dataset([cells[it]])] or [
            it for it in cells if cells[it].known_metric in metrics
        ]

    def names_other_system(self, table: NoteTable, pair: Sequence[System]) -> bool:
        found = self._labels.find(self._text, table.loaded.name, Sureness.RESPELLED)
        labels = {it.label for it in pair}
        return any(it.axis == table.axis and labels.isdisjoint(it.labels) for it in found)

    @cached_property
    def _datasets(self) -> list[Name]:
        names = map(self._vocabulary.dataset, self._names.sure_datasets)
        return [it for it in names if it.canonical]

    def _datasets_of(self, cells: Sequence[CellRow]) -> list[Name]:
        return [self._vocabulary.dataset(it.known_dataset) for it in cells if it.known_dataset]


def _may_be(one: Name, other: Name) -> bool:
    """WMT'14 may be WMT'14 English-German, which is not WMT'14 English-French."""
    corpora = [it.key.partition(":")[0] for it in (one, other)]
    is_other_pair = one.languages and other.languages and one.languages != other.languages
    return not is_other_pair and (min(corpora, key=len) in max(corpora[::-1], key=len))
