"""A claim that a sentence of a paper or of a note makes, and its rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tasks.load.file_rows import FileRows
from tasks.project.fingerprints import digest
from tasks.resolve.names import name_key, resolve_split
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.note_claims import ClaimKeyRow
from warehouse.rows.papers import CellRow, ClaimCellRow, ClaimRow
from warehouse.rows.protocols import InferredProtocolRow

CellPair = tuple[CellRow, CellRow | None]


@dataclass(frozen=True)
class TiedClaim:
    """What a sentence claims of some cells. Figures are plain digits, as in `CellRow.digits`."""

    kind: Literal["value", "difference", "range", "tally"]
    comparisons: Sequence[Sequence[CellPair]]
    """Each has a (treatment, baseline) pair of cells for each column that it averages."""
    stated: str | None = None
    stated_range: tuple[str, str] | None = None
    relative: bool = False
    credits: Sequence[str] = ()

    @property
    def pairs(self) -> list[CellPair]:
        return [pair for each in self.comparisons for pair in each]

    @property
    def cells(self) -> list[CellRow]:
        return [cell for pair in self.pairs for cell in pair if cell]

    @property
    def cells_key(self) -> str:
        pairs = (sorted(it.cell_id for it in pair if it) for pair in self.pairs)
        return digest(self.kind, sorted(pairs))

    def add_to(
        self, file_rows: FileRows, paper_id: str, claim_id: str, sentence: str, location: str
    ) -> ClaimRow:
        metrics = {cell.known_metric for cell in self.cells}
        row = ClaimRow(
            subject=f"{paper_id}/{claim_id}",
            paper_id=paper_id,
            claim_id=claim_id,
            location=location,
            method="rule",
            sentence=sentence,
            kind=self.kind,
            metric=metrics.pop() if len(metrics) == 1 else None,
        )
        self.fill_in(row)
        file_rows.extend([row, ClaimKeyRow(subject=row.subject, cells_key=self.cells_key)])
        file_rows.extend(
            ClaimCellRow(
                subject=row.subject,
                pair=number,
                treatment_cell=treatment.cell_id,
                baseline_cell=baseline.cell_id if baseline else None,
            )
            for number, each in enumerate(self.comparisons)
            for treatment, baseline in each
        )
        return row

    def fill_in(self, row: ClaimRow) -> None:
        """Add its credits to a claim about the same cells, and its figure if that has none."""
        if (self.stated or self.stated_range) and not (row.stated or row.stated_low):
            row.stated = self.stated
            row.stated_low, row.stated_high = self.stated_range or (None, None)
            row.measure = "relative_percent" if self.relative else "difference"
        row.credits = list(dict.fromkeys([*row.credits, *self.credits]))
        row.credit_keys = [name_key(it) for it in row.credits]


def protocol_rows(
    cells: Iterable[CellRow], vocabulary: Vocabulary
) -> Iterator[InferredProtocolRow]:
    for cell in cells:
        dataset, split = cell.inferred_dataset, cell.inferred_split
        yield InferredProtocolRow(
            cell_id=cell.cell_id,
            dataset_id=dataset and vocabulary.dataset(dataset).key,
            split_key=split and resolve_split(split).key,
        )
