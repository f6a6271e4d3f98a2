"""The deployments' entry point: `remeasure.deployment.night`."""
# ruff: noqa: E402

from remeasure.__main__ import prepare_interpreter

# Prefect imports this with the project's folder first on the path, and that may hold a `tasks.py`.
prepare_interpreter()

from contextlib import chdir

from flows.deployment import deployable
from flows.errors import NightError
from tasks.project.layout import Project

_MOST_ERRORS_SHOWN = 5


def _run_night(project: Project, budget: str | None) -> bool:
    """Run `remeasure nightly`. Returns False if it was stopped, and raises if it failed."""
    from remeasure.cli.arguments import parse_flag
    from remeasure.cli.run_commands import run_and_summarize_night
    from tasks.project.settings import parse_duration

    seconds = parse_flag("budget", budget or None, parse_duration)
    with chdir(project.root):
        ending = run_and_summarize_night(project, seconds)
    if ending.errors and not ending.stopped:
        raise NightError("\n".join(["It ran, with errors:", *ending.errors[:_MOST_ERRORS_SHOWN]]))
    return not ending.stopped


night = deployable(_run_night)
