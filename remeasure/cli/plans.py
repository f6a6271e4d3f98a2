"""`remeasure plan`: what a night would run, why, and for how long."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from quality.wording import counted
from remeasure.cli.arguments import chosen_project
from remeasure.cli.output import Format, FormatOption, errors, plain, print_rows, say
from remeasure.cli.output import console as output

if TYPE_CHECKING:
    from tasks.plan.queue import PlannedRun
    from tasks.project.layout import Project

_COLUMNS = (
    *("run_id", "study_id", "arm", "factors", "seed", "scale", "device", "claim", "reason"),
    *("expected_seconds", "seeds_needed"),
)


def plan(context: typer.Context, style: FormatOption = Format.table) -> None:
    """Show what the next night would run, why, and for how long. Changes no ticket."""
    from remeasure.cli.run_commands import report_problems
    from tasks import steps
    from tasks.plan import queue
    from tasks.plan.explanations import explanations, repeated_studies
    from warehouse.snapshots import reading

    project = chosen_project(context)
    steps.check(project, record_changes=False)
    with reading(project.warehouse) as reader:
        runs = queue.plan(project, reader)
        if style is Format.table:
            _print_queue(runs, project)
        else:
            print_rows(_COLUMNS, [[getattr(run, it) for it in _COLUMNS] for run in runs], style)
        to = output if style is Format.table else errors
        for study_id, why in repeated_studies(reader).items():
            say(f"\nThe trainer of {study_id} has changed", style="bold", to=to)
            say(f"    {why}", to=to)
        for (study_id, subject), sentences in explanations(reader).items():
            if sentences:
                say(f"\n{subject} in {study_id}", style="bold", to=to)
            for sentence in sentences:
                say(f"    {sentence}", to=to)
        raise typer.Exit(report_problems(reader))


def _print_queue(runs: Sequence["PlannedRun"], project: "Project") -> None:
    from tasks.project.settings import load_settings
    from tasks.runs.devices import capacity, card_warnings, device_for, why_no_device

    if not runs:
        say("No run is left that could change a verdict.", style="bold")
        return
    settings = load_settings(project)
    slots = {} if settings.devices.cluster else capacity(settings.devices)
    if not settings.devices.cluster and any(run.device != "cpu" for run in runs):
        for warning in card_warnings(settings.devices):
            say(warning, style="yellow")
    groups: dict[tuple[str, str], list[PlannedRun]] = {}
    for run in runs:
        groups.setdefault((run.study_id, run.reason), []).append(run)
    for number, ((study_id, reason), group) in enumerate(groups.items(), 1):
        say(
            plain(f"{number}. {study_id}", "bold"),
            f"  {counted(len(group), 'run')}, {_cost(group)}",
        )
        say(f"    {reason}")
        for arm in dict.fromkeys(run.arm for run in group):
            seeds = [str(run.seed) for run in group if run.arm == arm]
            say(f"    {arm}: seed{'s' * (len(seeds) > 1)} {', '.join(seeds)}", style="dim")
        if not (settings.devices.cluster or device_for(group[0].device, slots)):
            why = why_no_device(group[0].device)
            say(f"    These runs will wait unless a worker joins: {why}.", style="yellow")

    runnable = [
        (run.expected_seconds, slots[device])
        for run in runs
        if (device := device_for(run.device, slots))
    ]
    timed = [(seconds, at_once) for seconds, at_once in runnable if seconds is not None]
    total = f"\n{counted(len(runs), 'run')} in all. A night's budget is {_span(settings.budget)}."
    if timed:
        wall = max(sum(seconds / at_once for seconds, at_once in timed), max(timed)[0])
        total += (
            f" {'They' if len(timed) == len(runnable) else f'{len(timed):,} of them'} would take"
        )
        total += f" about {_span(wall)} on this machine"
        total += ", so some will wait for another night." if wall > settings.budget else "."
    say(total, style="bold")
    say("While a verdict is inconclusive, the night adds seeds if its study allows.", style="dim")


def _cost(runs: Sequence["PlannedRun"]) -> str:
    known = [run.expected_seconds for run in runs if run.expected_seconds is not None]
    if len(known) < len(runs):
        return "duration not known yet"
    return f"about {_span(sum(known) / len(known))} each"


def _span(seconds: float) -> str:
    for unit, size in (("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 or not seconds else "1 s"
