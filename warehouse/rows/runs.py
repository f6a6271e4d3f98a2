"""Studies, the runs that they ask for, their results, and the nights that ran them."""

from datetime import datetime

from warehouse.rows.base import BigInt, FileRow, Json, table


@table("studies")
class StudyRow(FileRow):
    """A study file, or a study that imported runs make up."""

    study_id: str
    scale: str
    trainer: Json
    corpus: Json | None = None
    dataset: str | None
    dataset_id: str | None
    dataset_resolved: bool
    dataset_languages: str | None
    config: Json
    seeds: int
    device: str
    priority: int
    max_hours: float | None = None
    min_seeds: int | None = None
    secondary: str | None = None
    """The metric that is reported beside each claim's own."""


@table("study_arms")
class StudyArmRow(FileRow):
    """One system that a study trains or rescores."""

    study_id: str
    arm: str
    position: int
    factors: dict[str, str]
    derived: bool = False
    """Whether the planner added it."""
    corpus: Json | None = None
    """The files that it rescores."""


@table("study_claims")
class StudyClaimRow(FileRow):
    """A claim that a study tests. A range has a row for each of its pairs."""

    study_id: str
    subject: str
    paper_fingerprint: str
    pair: int | None
    treatment_arm: str | None
    baseline_arm: str | None
    trend_arms: list[str] | None = None
    """For a trend, the arms that are in its scope."""


@table("study_cells")
class StudyCellRow(FileRow):
    """A reported cell that an arm reruns."""

    study_id: str
    arm: str
    cell_id: str
    claimed: bool
    """Whether a tested claim names this very cell."""


@table("study_files")
class StudyFilesRow(FileRow):
    """The files that identify a study's command."""

    study_id: str
    files: str
    """A packed CommandVersion."""
    why_repeated: str | None
    """Which files have changed, if that has left stored runs out of the study."""


@table("study_runs")
class StudyRunRow(FileRow):
    """A run that a study asks for as it now stands, whether or not it has a result."""

    study_id: str
    arm: str
    seed: BigInt
    run_id: str


@table("runs")
class RunRow(FileRow):
    """A finished run, trained here or imported."""

    run_id: str
    ran_for: str
    arm: str
    factors: dict[str, str]
    seed: BigInt
    status: str
    scale: str
    dataset: str | None
    dataset_id: str | None
    dataset_resolved: bool
    dataset_languages: str | None
    device: str | None = None
    versions: dict[str, str]
    seconds: float | None = None
    finished_at: datetime | None = None
    imported_at: datetime | None = None
    """This field and the next two are null for a run that was trained here."""
    imported_in: str | None = None
    named_cell: str | None = None


@table("run_metrics")
class RunMetricRow(FileRow):
    """One value that a run measured."""

    run_id: str
    metric: str
    split: str | None
    split_key: str | None
    scoring: str | None
    scoring_key: str | None
    point: dict[str, str] | None
    value: float | None
    not_finite: bool
    signature: str | None
    note: str | None


@table("imports")
class ImportRow(FileRow):
    """A file under results/imports/."""

    file: str
    """The name of the file that was imported."""
    imported_at: datetime


@table("imported_values")
class ImportedValueRow(FileRow):
    """One value of an import, as stored. Its study, run and metric rows are derived from it."""

    study: str
    cell_id: str | None = None
    arm: str | None = None
    factors: dict[str, str]
    scale: str
    dataset: str | None = None
    seed: BigInt
    status: str
    metric: str | None = None
    split: str | None = None
    scoring: str | None = None
    point: dict[str, str] | None = None
    value: float | None = None
    seconds: float | None = None
    device: str | None = None
    finished_at: datetime | None = None
    signature: str | None = None
    note: str | None = None
    inherited: str
    line: int | None = None
    unit: str | None = None
    """`fraction` or `percent`, where the user declared it."""


@table("undescribed_arms")
class UndescribedArmRow(FileRow):
    """An imported arm in no factorial: its factors are incomplete, or its study is too big."""

    study_id: str
    arm: str


@table("displaced_runs")
class DisplacedRunRow(FileRow):
    """A row of study_runs that an imported run replaces. It returns if the import is deleted."""

    study_id: str
    arm: str
    seed: BigInt
    run_id: str


@table("nights")
class NightRow(FileRow):
    """A night that has ended, or that was due and did not start. Times are UTC."""

    night_id: str
    started_at: datetime
    finished_at: datetime
    runs_finished: int
    runs_crashed: int
    runs_waiting: int
    tickets_opened: int
    tickets_resolved: int
    state: str
    reason: str | None
    """Why it did not finish."""
    runs_interrupted: int


@table("night_runs")
class NightRunRow(FileRow):
    """A run that a night planned, in the state in which the night left it."""

    night_id: str
    run_id: str
    study_id: str
    arm: str
    seed: int
    state: str
    """finished, crashed, waiting or interrupted."""
    detail: str
    """Why it did not finish, or empty."""
