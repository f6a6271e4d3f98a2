"""Records a night that has ended: writes its file in nights/, and loads that into the warehouse."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import get_args

from quality.wording import counted
from tasks.load.nights import load_nights
from tasks.nights.night import Night, NightRun, NightState
from tasks.project.layout import Project
from tasks.project.nights import NightRecord, read_night
from tasks.project.problems import InputError
from tasks.runs.outcomes import STOPPED_PARTWAY, RunOutcome
from tasks.tickets import tables
from warehouse.night_files import find_night_file, write_night_file
from warehouse.reader import naive_utc
from warehouse.writer import Writer, writing


def why_all_runs_failed(runs: Sequence[NightRun | RunOutcome]) -> str | None:
    """The reason that a night has failed, if every run that it tried crashed. Otherwise None.

    A run that trained until the budget ran out has made progress, so its night has not failed.
    Any other run that waits was not tried, and does not count.
    """
    crashed = sum(run.state == "crashed" for run in runs)
    if not crashed or any(run.state == "finished" or STOPPED_PARTWAY in run.detail for run in runs):
        return None
    return f"Every run that the night tried crashed ({counted(crashed, 'run')})."


def record_unrun_night(project: Project, night_id: str, due_at: datetime, reason: str) -> None:
    """Record a night that was due and did not start, unless it is recorded already."""
    night = Night(night_id, due_at, due_at, "skipped", reason)
    store_night(project, night, unless=get_args(NightState))


def store_night(project: Project, night: Night, unless: Collection[NightState] = ()) -> None:
    """Replace any stored night with the same id, unless that has one of these states.

    A night that ran to its end is stored as failed if every run that it tried crashed.
    """
    if night.state == "finished" and (reason := why_all_runs_failed(night.runs)):
        night = replace(night, state="failed", reason=reason)
    with writing(project.warehouse) as writer:
        path, stored_state = find_night_file(project.nights, night.night_id), None
        if path:
            with suppress(InputError):
                stored_state = read_night(path, path.name).state
        if stored_state not in unless:
            write_night_file(project.nights, _record(project, writer, night).model_dump(), path)
        load_nights(project, writer)
        writer.publish_if_outdated()


def _record(project: Project, writer: Writer, night: Night) -> NightRecord:
    # A rebuilt database has no events yet. A damaged journal must not keep the night unrecorded.
    with suppress(InputError):
        tables.catch_up(project, writer)
    events = Counter(
        writer.values(
            "select event from ticket_events where happened_at >= ? and happened_at < ?",
            naive_utc(night.started_at),
            naive_utc(night.finished_at),
        )
    )
    tickets = {
        "tickets_opened": events["opened"] + events["reopened"],
        "tickets_resolved": events["resolved"],
    }
    runs = {"runs": [vars(run) for run in night.runs]}
    return NightRecord.model_validate(vars(night) | night.counts() | tickets | runs)
