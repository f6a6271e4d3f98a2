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


def _run_night(project: Project, budget: float | None) -> bool:
    """Run `remeasure nightly`. Returns False if it was stopped, and raises if it failed."""
    from remeasure.cli.run_commands import run_nightly
    from tasks.audit import check_errors, problems
    from warehouse.snapshots import reading

    with chdir(project.root):
        if run_nightly(project, budget) == 0:
            return True
    with reading(project.warehouse) as reader:
        errors = [*problems(reader), *check_errors(reader)]
    if errors:
        told = "\n".join(errors[:_MOST_ERRORS_SHOWN])
        raise NightError(f"The night ran, but a file was skipped or a check crashed:\n{told}")
    return False


night = deployable(_run_night)
