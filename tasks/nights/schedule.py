"""The project's stored schedule, and whether `remeasure schedule` is running it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from tasks.project.cron import due_times
from tasks.project.layout import Project
from tasks.project.locks import is_held
from tasks.project.validation import FORMAT
from warehouse.files import replace_text


@dataclass(frozen=True)
class Schedule:
    """A cron expression and the time zone in which it is read."""

    cron: str
    timezone: str

    def due_after(self, moment: datetime) -> Iterator[datetime]:
        return due_times(self.cron, self.timezone, moment)

    def show(self, moment: datetime) -> str:
        return f"{moment.astimezone(ZoneInfo(self.timezone)):%a %Y-%m-%d %H:%M %Z}"


@dataclass(frozen=True)
class ScheduleState:
    """Which due nights have been handled. Prefect itself plans only a few nights ahead."""

    schedule: Schedule
    until: datetime
    """Every night that was due by then has been started or skipped."""


@dataclass(frozen=True)
class NextNight:
    """When the next night is due, for `remeasure status`."""

    cron: str
    timezone: str
    due_at: datetime
    served: bool
    """Whether `remeasure schedule` is running. If not, the night will be missed."""


def next_night(project: Project) -> NextNight | None:
    if not (state := read_schedule_state(project)):
        return None
    schedule = state.schedule
    due_at = next(schedule.due_after(datetime.now(UTC))).astimezone(ZoneInfo(schedule.timezone))
    return NextNight(schedule.cron, schedule.timezone, due_at, is_held(schedule_lock(project)))


def read_schedule_state(project: Project) -> ScheduleState | None:
    try:
        stored = json.loads(_file(project).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return None
    schedule = Schedule(stored["cron"], stored["timezone"])
    return ScheduleState(schedule, datetime.fromisoformat(stored["until"]))


def write_schedule_state(project: Project, state: ScheduleState) -> None:
    stored = {"format": FORMAT, **vars(state.schedule), "until": state.until.isoformat()}
    replace_text(_file(project), json.dumps(stored))


def schedule_lock(project: Project) -> Path:
    return project.home / "schedule.lock"


def _file(project: Project) -> Path:
    return project.home / "schedule.json"
