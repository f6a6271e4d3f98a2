"""`remeasure try`: runs one seed of a study now, to show a mistake before a night does."""

import math
import shlex
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from remeasure.cli.arguments import chosen_project, parse_flag, shortest
from remeasure.cli.output import plain, say

if TYPE_CHECKING:
    from tasks.plan.queue import PlannedRun
    from tasks.project.results import RunRecord
    from tasks.runs.trial import TrialProject

_INTERRUPTED = 130


def try_study(
    context: typer.Context,
    study: Annotated[str, typer.Argument(metavar="STUDY", help="A study's id, or its file.")],
    arm: Annotated[
        str | None, typer.Option(metavar="NAME", help="The arm to try. Default: the first.")
    ] = None,
    every_arm: Annotated[bool, typer.Option("--all", help="Try each arm in turn.")] = False,
    limit: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop an arm after this long, such as 1m.")
    ] = None,
) -> None:
    """Run one seed of one arm, and show its command, output and metrics. Stores nothing."""
    from tasks import steps
    from tasks.project.settings import parse_duration
    from tasks.runs.trial import TrialProject, trial_runs
    from warehouse.links import remove_stray_links
    from warehouse.writer import writing

    seconds = parse_flag("--limit", limit, parse_duration) or math.inf
    project = chosen_project(context)
    remove_stray_links(project.warehouse, in_runs=True)
    steps.ingest_files(project)
    with writing(project.warehouse) as writer:
        runs = trial_runs(writer, study, arm)
    _warn_of_unused(runs)
    for run in runs if every_arm else runs[:1]:
        _try(TrialProject(project.root), run, seconds)
    say("Nothing was stored. `remeasure nightly` runs the study.", style="dim")


def _try(project: "TrialProject", run: "PlannedRun", seconds: float) -> None:
    """Raises typer.Exit unless the run finished, or was still going at the limit."""
    from flows.signals import run_stoppably
    from tasks.runs.execute import LOG_FILE, execute
    from tasks.runs.outcomes import RunCallbacks
    from tasks.runs.trial import empty_folder, hardware_for

    hardware, stop, deadline = hardware_for(project, run), threading.Event(), math.inf

    def started(_: str) -> None:
        # Fetching and installing happen once, and do not count.
        nonlocal deadline
        deadline = time.monotonic() + seconds

    def keep_going() -> bool:
        output.say_new()
        return not stop.is_set() and time.monotonic() < deadline

    callbacks = RunCallbacks(
        keep_going=keep_going,
        delayed=lambda why: say(f"  Waiting: {why}.", style="dim"),
        started=started,
        progressed=lambda _: None,
    )
    say(run.label, style="bold")
    _say_command(run)
    with empty_folder(project, run) as folder:
        output = _Output(folder / LOG_FILE)
        outcome = run_stoppably(partial(execute, project, run, hardware, callbacks), stop)
        output.say_new(to_the_end=True)
    if outcome.record:
        _say_result(outcome.record)
        return
    if stop.is_set():
        raise typer.Exit(_INTERRUPTED)
    if outcome.state != "waiting" or time.monotonic() < deadline:
        say(plain("  ! ", "red"), outcome.detail)
        raise typer.Exit(1)
    say(
        f"  It was still running after {seconds:g} s, so its metrics were not read. "
        f"Its files are in {shortest(folder)}.",
        style="yellow",
    )


class _Output:
    """Prints a run's log as it grows."""

    def __init__(self, log: Path) -> None:
        self._log, self._shown = log, 0

    def say_new(self, to_the_end: bool = False) -> None:
        """Only whole lines until the run has ended."""
        with suppress(FileNotFoundError), self._log.open("rb") as log:
            log.seek(self._shown)
            for line in log:
                if to_the_end or line.endswith(b"\n"):
                    self._shown += len(line)
                    # A progress bar redraws itself after each carriage return.
                    last = line.rstrip().rpartition(b"\r")[2]
                    say(f"    {last.decode(errors='replace')}", style="dim")


def _say_command(run: "PlannedRun") -> None:
    from tasks.runs.trial import shown_command

    if run.trainer.command:
        words = shown_command(run).words if run.trainer.metrics else run.trainer.command
        say(f"  $ {shlex.join(words)}")
    if run.trainer.repository or run.trainer.environment:
        say("  The first run sets up the code and its environment.", style="dim")


def _say_result(record: "RunRecord") -> None:
    from tasks.runs.unmodified import COMMIT

    mark = plain("  ✓ ", "green") if record.status == "completed" else plain("  ✗ ", "yellow")
    commit = f", at commit {record.versions[COMMIT]}" if COMMIT in record.versions else ""
    say(mark, f"{record.status} in {record.seconds:.0f} s{commit}")
    for metric in record.metrics:
        if not metric.point:
            value = "no finite value" if metric.value is None else f"{metric.value:g}"
            say(f"    {' '.join(filter(None, [metric.split, metric.name]))}: {value}")


def _warn_of_unused(runs: Sequence["PlannedRun"]) -> None:
    from tasks.runs.trial import shown_command

    unused = [shown_command(run).unused for run in runs if run.trainer.metrics]
    for name in unused[0] if unused else []:
        if all(name in names for names in unused):
            missing = f"which has no {{{name}}} placeholder"
            say(f"{name} does not reach the command, {missing}.", style="yellow")
