"""Claims as their papers state them, with the cells that they rest on."""

from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import mean

from quality.statistics.studies import protocol_key
from warehouse.reader import Reader, Row

CellPair = tuple[Row, Row | None]

_CELL_PAIRS = """
    select subject, pair, treatment, if(baseline.cell_id is null, null, baseline) as baseline
    from internal.claim_cells
    join internal.cells as treatment on treatment.cell_id = treatment_cell
    left join internal.cells as baseline on baseline.cell_id = baseline_cell
    order by pair, treatment.position
"""


@dataclass(frozen=True)
class ReportedClaim:
    subject: str
    paper_id: str
    kind: str
    metric: str | None
    direction: str | None
    maximum: float | None
    relative: bool
    stated: list[str]
    """The stated change, or a range's two ends, or nothing."""
    location: str
    comparisons: list[list[CellPair]]
    """One, or several for a range. Each has a pair of cells for each column that it averages."""

    @property
    def cells(self) -> list[Row]:
        return [cell for pairs in self.comparisons for pair in pairs for cell in pair if cell]

    @property
    def treatments(self) -> list[Row]:
        return [treatment for pairs in self.comparisons for treatment, _ in pairs]

    @property
    def baselines(self) -> list[Row]:
        return [baseline for pairs in self.comparisons for _, baseline in pairs if baseline]

    def effect(self) -> Decimal | None:
        """Treatment minus baseline, where the claim is one comparison of numbers."""
        if self.kind != "difference" or any(cell["digits"] is None for cell in self.cells):
            return None
        if mixed_units(self.cells):
            return None
        return _mean(self.treatments) - _mean(self.baselines)

    def on(self, dataset: str | None) -> "ReportedClaim":
        """Of a mean over datasets, the part that is about this one, if any is."""
        if self.kind == "range" or not dataset or not self.comparisons:
            return self
        pairs = [
            pair
            for pair in self.comparisons[0]
            if protocol_key(pair[0]["dataset"] or "") == protocol_key(dataset)
        ]
        return replace(self, comparisons=[pairs]) if pairs else self

    def baseline_size(self) -> Decimal:
        return abs(_mean(self.baselines))

    def treatment_better(self) -> bool | None:
        if self.kind == "failure":
            return False
        failed = [
            any(it["status"] == "fail" for it in arm) for arm in (self.treatments, self.baselines)
        ]
        if failed[0] != failed[1]:
            return failed[1]
        effect = self.effect()
        return (effect > 0) == (self.direction == "higher") if effect and self.direction else None


def mixed_units(cells: list[Row]) -> bool:
    return len({cell["unit"] for cell in cells} - {None}) > 1


def _mean(cells: list[Row]) -> Decimal:
    return mean(Decimal(cell["digits"]) for cell in cells)


def load_claims(reader: Reader) -> dict[str, ReportedClaim]:
    pairs_by_claim = reader.grouped("subject", _CELL_PAIRS)
    claims = {}
    for row in reader.rows("from internal.claims left join internal.metrics using (metric)"):
        comparisons: dict[int, list[CellPair]] = {}
        for pair in pairs_by_claim.get(row["subject"], ()):
            comparisons.setdefault(pair["pair"], []).append((pair["treatment"], pair["baseline"]))
        claims[row["subject"]] = ReportedClaim(
            subject=row["subject"],
            paper_id=row["paper_id"],
            kind=row["kind"],
            metric=row["metric"],
            direction=row["direction"],
            maximum=row["maximum"],
            relative=row["measure"] == "relative_percent",
            stated=[row[key] for key in ("stated", "stated_low", "stated_high") if row[key]],
            location=row["location"],
            comparisons=list(comparisons.values()),
        )
    return claims
