"""`remeasure status`: the last night, the next, and what runs or waits."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from textwrap import indent
from typing import TYPE_CHECKING, Any

import typer

from quality.wording import counted
from remeasure.cli.arguments import chosen_project, command_for
from remeasure.cli.output import (
    MOST_LISTED,
    Format,
    FormatOption,
    plain,
    print_rows,
    say,
    say_more,
)
from tasks.nights.night import COUNTED_STATES, Night, NightRun

if TYPE_CHECKING:
    from tasks.status import Status

_COLUMNS = (
    *("kind", "state", "reason", "night_id", "started_at", "finished_at", "due_at"),
    *(f"runs_{state}" for state in COUNTED_STATES),
    *("run_id", "study_id", "arm", "seed", "place", "progress"),
)
_COLOURS = {"finished": "green", "running": "green", "failed": "red", "interrupted": "red"}
_MOST_REASONS_A_STUDY = 4


def status(context: typer.Context, style: FormatOption = Format.table) -> None:
    """Show the last night, the next, and the runs that are running or waiting."""
    from tasks.status import read_status

    project = chosen_project(context)
    found = read_status(project)
    if style is Format.table:
        _print_status(found, command_for(project))
    else:
        print_rows(_COLUMNS, [[row.get(it) for it in _COLUMNS] for row in _rows(found)], style)


def _rows(status: "Status") -> Iterator[dict[str, Any]]:
    def of_run(run: NightRun, night: Night | None) -> dict[str, Any]:
        night_id = night.night_id if night else None
        return vars(run) | {"kind": "run", "reason": run.detail or None, "night_id": night_id}

    for night in status.skipped:
        times = {"due_at": night.started_at, "started_at": None, "finished_at": None}
        yield vars(night) | times | {"kind": "skipped_night"}
    if last := status.last:
        yield vars(last) | last.counts() | {"kind": "last_night"}
        yield from (of_run(run, last) for run in last.runs_that("crashed", "interrupted"))
    if current := status.current:
        yield vars(current) | current.counts() | {"kind": "current_night", "finished_at": None}
        yield from (of_run(run, current) for run in current.runs_that("crashed", "running"))
    yield from (of_run(run, current) for run in status.waiting)
    if due := status.next:
        state = "scheduled" if due.served else "unserved"
        rule = f"{due.cron} in {due.timezone}"
        due_at = due.due_at.astimezone(UTC)
        yield {"kind": "next_night", "state": state, "reason": rule, "due_at": due_at}
    yield from ({"kind": "problem", "reason": problem} for problem in status.problems)


def _print_status(status: "Status", command: str) -> None:
    _heading("Last night")
    if last := status.last:
        took = last.finished_at - last.started_at
        when = f"Started {_when(last.started_at)}, took {_clock(took)}"
        _print_night(last, when if took else f"Due {_when(last.started_at)}")
    else:
        say("  No night has run yet.")
    if status.skipped:
        latest = status.skipped[-1]
        count = counted(len(status.skipped), "night")
        say(f"  {count} skipped, the latest due {_when(latest.started_at)}.", style="yellow")
        say(f"    {latest.reason}")

    _heading("\nNow")
    if current := status.current:
        _print_night(current, f"Started {_when(current.started_at)}")
        for run in current.runs_that("running"):
            share = "" if run.progress is None else f", {run.progress:.0%} done"
            since = f", for {_clock(datetime.now(UTC) - run.started_at)}" if run.started_at else ""
            say(f"  {run.label}", plain(f"  on {run.place}{since}{share}", "dim"))
    else:
        say("  No night is running.")

    _heading("\nWaiting")
    _print_waiting(status.waiting)
    if not status.waiting:
        say(
            "  No run is waiting."
            if not current or current.runs
            else "  The night has planned no run."
        )

    _heading("\nNext night")
    if due := status.next:
        say(f'  {due.due_at:%a %Y-%m-%d %H:%M %Z}, by "{due.cron}" in {due.timezone}.')
        if not due.served:
            say(f"  It will not run until you start `{command} schedule`.", style="yellow")
    else:
        say(f'  None is scheduled. `{command} schedule --cron "0 2 * * *"` runs one every day.')

    if status.problems:
        _heading("\nProblems")
    for problem in status.problems[:MOST_LISTED]:
        say(indent(problem, "  "), style="red")
    say_more(len(status.problems) - MOST_LISTED, "  ")


def _print_night(night: Night, when: str) -> None:
    state = night.reason if night.state == "running" else night.state
    say(f"  {when}: ", plain(f"{state}.", _COLOURS.get(night.state, "yellow")))
    if night.reason and night.state != "running":
        say(indent(night.reason, "  "))
    counts = {"running": len(night.runs_that("running"))} | night.counts()
    if told := [f"{count:,} {it.removeprefix('runs_')}" for it, count in counts.items() if count]:
        say(f"  Runs: {', '.join(told)}.")
    # One log for each study, since its runs mostly crash alike.
    crashes: dict[str, list[NightRun]] = {}
    for run in night.runs_that("crashed"):
        crashes.setdefault(run.study_id, []).append(run)
    for study_id, (first, *rest) in crashes.items():
        say(f"  {first.label} crashed.", style="red")
        say(indent(first.detail, "    "))
        if rest:
            more = f"{counted(len(rest), 'more run')} of {study_id} crashed"
            say(f"    {more}; `--format json` has the end of each log.", style="dim")
    interrupted = night.runs_that("interrupted")
    for run in interrupted[:MOST_LISTED]:
        say(f"  {run.label} was interrupted.", style="yellow")
    say_more(len(interrupted) - MOST_LISTED, "  ")


def _print_waiting(runs: list[NightRun]) -> None:
    studies: dict[str, Counter[str]] = {}
    for run in runs:
        studies.setdefault(run.study_id, Counter())[run.detail] += 1
    for study_id, reasons in studies.items():
        # A run that is to be tried again has a reason of its own, with the end of its log.
        shown = reasons.most_common(_MOST_REASONS_A_STUDY)
        for why, count in shown:
            first, _, log = why.partition("\n")
            say(f"  {counted(count, 'run')} of {study_id}: {first}")
            if log:
                say(indent(log, "    "))
        say_more(reasons.total() - sum(count for _, count in shown), "  ")


def _heading(text: str) -> None:
    say(text, style="bold")


def _when(moment: datetime) -> str:
    return f"{moment.astimezone():%a %Y-%m-%d %H:%M %Z}"


def _clock(span: timedelta) -> str:
    return str(timedelta(seconds=max(0, round(span.total_seconds()))))
