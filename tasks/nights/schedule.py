"""The schedule that a project was last given, and whether anything serves it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from filelock import FileLock, Timeout

from tasks.project.cron import due_times
from tasks.project.layout import Project, replace_text
from tasks.project.validation import FORMAT

# Longer than `is_held` keeps a lock to look at it.
_PATIENCE_SECONDS = 2


@dataclass(frozen=True)
class Schedule:
    cron: str
    timezone: str

    def due_after(self, moment: datetime) -> Iterator[datetime]:
        return due_times(self.cron, self.timezone, moment)

    def show(self, moment: datetime) -> str:
        return f"{moment.astimezone(ZoneInfo(self.timezone)):%a %Y-%m-%d %H:%M %Z}"


@dataclass(frozen=True)
class Account:
    """How far a schedule has been served. Prefect plans only a few nights ahead, and forgets."""

    schedule: Schedule
    until: datetime
    """Every night that was due by then has been started or skipped."""
    night_owed: bool = False
    """The newest of them has not come to an end of its own."""


@dataclass(frozen=True)
class NextNight:
    cron: str
    timezone: str
    due_at: datetime
    served: bool
    """Whether `remeasure schedule` is running. If not, the night will be missed."""


def next_night(project: Project) -> NextNight | None:
    if not (account := read_account(project)):
        return None
    schedule = account.schedule
    due_at = next(schedule.due_after(datetime.now(UTC))).astimezone(ZoneInfo(schedule.timezone))
    return NextNight(schedule.cron, schedule.timezone, due_at, is_held(schedule_lock(project)))


def read_account(project: Project) -> Account | None:
    try:
        stored = json.loads(_file(project).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return None
    schedule = Schedule(stored["cron"], stored["timezone"])
    return Account(schedule, datetime.fromisoformat(stored["until"]), stored["night_owed"])


def write_account(project: Project, account: Account) -> None:
    progress = {"until": account.until.isoformat(), "night_owed": account.night_owed}
    replace_text(_file(project), json.dumps({"format": FORMAT} | vars(account.schedule) | progress))


def schedule_lock(project: Project) -> Path:
    return project.home / "schedule.lock"


@contextmanager
def holding(lock: Path, otherwise: Exception) -> Iterator[None]:
    """Take a lock that others may be looking at, and that lasts no longer than this process."""
    try:
        held = FileLock(lock).acquire(timeout=_PATIENCE_SECONDS)
    except Timeout:
        raise otherwise from None
    with held:
        yield


def is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        # Long enough to outlast somebody else who is only looking.
        with FileLock(lock).acquire(timeout=0.1, poll_interval=0.02):
            return False
    except Timeout:
        return True


def _file(project: Project) -> Path:
    return project.home / "schedule.json"
