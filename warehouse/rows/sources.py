"""The files that were loaded, the project's settings, and the vocabulary."""

from warehouse.rows.base import FileRow, Json, TableRow, table


@table("state")
class StateRow(TableRow):
    """A value that the warehouse keeps about itself, such as its schema's fingerprint."""

    name: str
    value: str


@table("sources")
class SourceRow(FileRow):
    """A file of the project, and whether it loaded."""

    kind: str
    identity: str | None = None
    fingerprint: str | None = None
    inputs: list[str] | None = None
    state: str
    """`loaded`; `stale` if it fails now but keeps its earlier rows; or `failed`, with none."""
    problem: str | None = None


@table("notices")
class NoticeRow(FileRow):
    """Something that a loader skipped or assumed. The `coverage` view lists it."""

    topic: str
    subject: str
    detail: str
    cause: str
    remedy: str | None
    priority: str


@table("metrics")
class MetricRow(FileRow):
    """A metric of the vocabulary."""

    metric: str
    direction: str | None
    minimum: float | None
    maximum: float | None
    margin: float | None


@table("levels")
class LevelRow(FileRow):
    """A factor's level in the vocabulary, with the spelling that messages use."""

    factor: str
    level: str
    spelling: str


@table("user_checks")
class UserCheckRow(FileRow):
    """A query from the project's checks/ folder, or a suite from expectations/."""

    check_name: str
    query: str
    """For a suite, the query of its whole view."""
    suite: Json | None = None


@table("check_settings")
class CheckSettingRow(FileRow):
    """The severity that the project's settings give a check."""

    check_name: str
    severity: str
