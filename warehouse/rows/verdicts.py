"""What the audit writes: the verdicts of runs, and the results of checks."""

from typing import TypedDict

from warehouse.rows.base import Json, TableRow, table


class ReleasedVerdict(TypedDict):
    """The verdict on a cell from scoring the paper's released output again."""

    study_id: str
    measured: float | None
    verdict: str
    reason: str


@table("cell_verdicts")
class CellVerdictRow(TableRow):
    """The verdict on a reported cell, from the best study that measured it."""

    cell_id: str
    study_id: str
    measured: float | None = None
    measured_sd: float | None = None
    seeds: int
    failed_seeds: int
    scale: str
    verdict: str
    reason: str
    rule_version: int
    released: ReleasedVerdict | None = None
    """Where runs at full scale give the cell's verdict, what its released output gave."""
    open_in: list[str]
    """Where it is inconclusive, the studies whose further seeds could decide it."""


@table("claim_verdicts")
class ClaimVerdictRow(TableRow):
    """One study's verdict on a claim. A claim that no study tests has one row, with no study."""

    subject: str
    study_id: str | None = None
    reported_effect: float | None = None
    measured_effect: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    detectable_effect: float | None = None
    seeds: int
    failed_seeds: int
    scale: str | None = None
    verdict: str
    reason: str
    """`answer`, and then `details`."""
    answer: str
    """In plain words: what was found, `outlook`, the secondary metric, and the verdict's limits."""
    outlook: str | None = None
    """What would settle an inconclusive effect."""
    details: str | None = None
    """The intervals and their levels."""
    rule_version: int
    comparable: bool | None = None
    """Whether the runs have the paper's scale and protocol."""
    seeds_needed: int | None = None


@table("factor_effects")
class FactorEffectRow(TableRow):
    """A main effect or an interaction, on one metric, in a study whose arms form a factorial."""

    study_id: str
    subjects: list[str]
    """The tested claims that have both arms in this factorial."""
    position: int
    factor: str
    change: str | None = None
    held_fixed: dict[str, str]
    metric: str
    split: str | None = None
    effect: float
    ci_low: float
    ci_high: float
    detectable_effect: float
    seeds: int
    scale: str
    verdict: str
    summary: str
    outlook: str | None = None
    """For a tested claim's metric, what would settle the main effects that are inconclusive."""
    rule_version: int


@table("check_runs")
class CheckRunRow(TableRow):
    """How the latest run of one check ended."""

    check_name: str
    error: str | None = None
    outcome: str | None = None
    """For a check that gave no rows: `off`, `idle`, `passed` or `error`."""
    detail: str | None = None


@table("check_results")
class CheckResultRow(TableRow):
    """One subject that a check looked at. quality/checks/base.py explains the columns."""

    check_name: str
    subject: str
    paper_id: str | None = None
    claim: str | None = None
    outcome: str
    severity: str
    title: str | None = None
    message: str | None = None
    evidence: str | None = None
    location: str | None = None
    document: str | None = None
    repair: str | None = None
    cells: list[str] | None = None
    rests_on: list[str] | None = None
    facts: Json | None = None
    discrepancy: Json | None = None
    cause: str | None = None
    remedy: str | None = None
    priority: str | None = None
