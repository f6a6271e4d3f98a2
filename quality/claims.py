"""Claims as their papers state them, with the cells that they rest on."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from statistics import mean

from warehouse.reader import Reader, Row

CellPair = tuple[Row, Row | None]

LOCAL_TO = " of "
"""Joins a level such as `ours` to its paper's id, in a key. No other key has a space."""

_KEY_COLUMNS = {
    "metric": "metric",
    "dataset": "dataset_id",
    "split": "split_key",
    "scoring": "scoring_key",
}
_CLAIMS = """
    select claims.*, direction, maximum, margin
    from internal.claims
    left join internal.metrics using (metric)
    where subject in ({among})
"""
_PAIRS = "from internal.claim_cells where subject in ({among}) order by pair, rowid"
_CLAIMED_CELLS = """
    select cells.*, direction
    from internal.judged_cells as cells
    left join internal.metrics using (metric)
    where cell_id in (
        select unnest([treatment_cell, baseline_cell]) from internal.claim_cells
        where subject in ({among})
    )
"""
RESTATED = """
    select of_note.subject, min(of_paper.subject) as first_made_as
    from internal.claim_keys as of_note
    join internal.claim_keys as of_paper using (cells_key)
    where of_note.subject in (select subject from internal.note_claims)
        and of_paper.subject not in (select subject from internal.note_claims)
    group by of_note.subject
"""
"""One row is a note's claim that a sentence of its paper makes too. They are one claim."""


@dataclass(frozen=True)
class ReportedClaim:
    """A typed or extracted claim, with its cells and what the vocabulary says of its metric."""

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
    """One, or several for a range or a tally. Each has a pair of cells for each of its columns."""
    margin: float | None = None
    credit_keys: list[str] = field(default_factory=list)
    scope: dict[str, Row] = field(default_factory=dict)
    """By each dimension's key, its `name` as typed, and its `values` as typed by their keys."""
    reruns: str | None = None
    trend: str | None = None
    within: str | None = None
    holds_in: int | None = None
    source_id: str = ""
    credits: list[str] = field(default_factory=list)
    typed_scope: str | None = None
    """The scope as JSON text, for messages."""

    @property
    def pairs(self) -> list[CellPair]:
        return [pair for comparison in self.comparisons for pair in comparison]

    @property
    def cells(self) -> list[Row]:
        return cells_of(self.pairs)

    @property
    def treatments(self) -> list[Row]:
        return [treatment for treatment, _ in self.pairs]

    @property
    def baselines(self) -> list[Row]:
        return [baseline for _, baseline in self.pairs if baseline]

    @property
    def rounding(self) -> float | None:
        """The rounding tolerance of its most precise cell."""
        return min(filter(None, (it["rounding_tolerance"] for it in self.cells)), default=None)

    def effect(self) -> Decimal | None:
        """Treatment minus baseline, where the claim is one comparison of numbers."""
        if self.kind != "difference" or any(cell["digits"] is None for cell in self.cells):
            return None
        if mixed_units(self.cells):
            return None
        return _mean(self.treatments) - _mean(self.baselines)

    def on(self, dataset_id: str | None) -> "ReportedClaim":
        """Narrow a mean over datasets to its columns on this dataset, if it has any."""
        if self.kind in ("range", "tally") or not dataset_id or not self.comparisons:
            return self
        pairs = [
            pair
            for pair in self.comparisons[0]
            if pair[0]["dataset"] and pair[0]["dataset_id"] == dataset_id
        ]
        return replace(self, comparisons=[pairs]) if pairs else self

    def contrast(self) -> dict[str, tuple[str, str]] | None:
        """The credited factors that change, from and to, if every pair changes them alike."""
        changes = [
            {
                factor: (before, after)
                for factor in sorted(self.credit_keys)
                if (before := baseline and level_of(baseline, factor))
                and (after := level_of(treatment, factor))
                and before != after
            }
            for treatment, baseline in self.pairs
        ]
        return changes[0] if changes and all(it and it == changes[0] for it in changes) else None

    def excludes(self, cell: Row) -> str | None:
        """The first dimension in which the cell is known to lie outside the claim's scope."""
        for dimension, listed in self.scope.items():
            if level_of(cell, dimension) not in (None, *listed["values"]):
                return dimension
        return None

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


def level_of(cell: Row, dimension: str) -> str | None:
    """The key of a cell's metric, dataset, split or scoring, or of its level of a factor."""
    own = cell[_KEY_COLUMNS[dimension]] if dimension in _KEY_COLUMNS else None
    return own or (cell["factor_keys"] or {}).get(dimension)


def cells_of(pairs: Sequence[CellPair]) -> list[Row]:
    return [cell for pair in pairs for cell in pair if cell]


def mixed_units(cells: list[Row]) -> bool:
    return len({cell["unit"] for cell in cells} - {None}) > 1


def _mean(cells: list[Row]) -> Decimal:
    return mean(Decimal(cell["digits"]) for cell in cells)


def load_claims(
    reader: Reader, among: str = "select subject from internal.claims"
) -> dict[str, ReportedClaim]:
    """`among` is a query for the subjects that are wanted."""
    cells = {cell["cell_id"]: cell for cell in reader.rows(_CLAIMED_CELLS.format(among=among))}
    pairs_by_claim = reader.grouped("subject", _PAIRS.format(among=among))
    claims = {}
    for row in reader.rows(_CLAIMS.format(among=among)):
        comparisons: dict[int, list[CellPair]] = {}
        pairs = pairs_by_claim.get(row["subject"], ())
        # A note that cannot be read keeps its claims, while its paper may have lost their cells.
        named = {it[arm] for it in pairs for arm in ("treatment_cell", "baseline_cell") if it[arm]}
        if not named <= cells.keys():
            continue
        for pair in pairs:
            arms = cells[pair["treatment_cell"]], cells.get(pair["baseline_cell"])
            comparisons.setdefault(pair["pair"], []).append(arms)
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
            margin=row["margin"],
            credit_keys=row["credit_keys"] or [],
            scope=json.loads(row["scope_keys"] or "{}"),
            reruns=row["reruns"],
            trend=row["trend"],
            within=row["stated_within"],
            holds_in=row["holds_in"],
            source_id=row["source_id"],
            credits=row["credits"],
            typed_scope=row["scope"],
        )
    return claims
