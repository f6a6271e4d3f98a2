"""The flow that deployments run: a night that waits its turn."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from prefect import Flow, flow, get_run_logger
from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.states import Cancelled, Completed, Failed

from flows.errors import AnotherNightError, NightError
from flows.turns import due_at, is_overtaken, record_skipped, skipped
from quality.errors import ExpectationCrashed
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.project.settings import parse_duration
from warehouse.errors import WarehouseError

SCHEDULER_VARIABLE = "REMEASURE_SCHEDULER_PID"

WholeNight = Callable[[Project, float | None], bool]
"""Takes the night's lock and runs it, for so many seconds. Says whether it was not stopped."""

_OVERTAKEN = "A newer night came due before this one could start."
_LOOK_AGAIN_SECONDS = 5


def deployable(whole_night: WholeNight) -> Flow[..., State[Any]]:
    @flow(name="remeasure", description="One night of a remeasure project.")
    def night(project: str = ".", budget: str | None = None) -> State[Any]:
        """One night.

        Args:
            project: The project's folder.
            budget: How long to train, such as 10m. Omitted: what remeasure.toml says.
        """
        if scheduler := os.environ.pop(SCHEDULER_VARIABLE, None):
            threading.Thread(target=_end_with, args=[int(scheduler)], daemon=True).start()
        try:
            return _in_turn(whole_night, Project.containing(Path(project)), _seconds(budget))
        except (ExpectationCrashed, InputError, NightError, OSError, WarehouseError) as error:
            return Failed(message=str(error))

    return night


def _in_turn(whole_night: WholeNight, project: Project, budget: float | None) -> State[Any]:
    context = FlowRunContext.get()
    run, has_waited = context.flow_run if context else None, False
    with get_client(sync_client=True) as client:
        while not (run and is_overtaken(client, run)):
            try:
                ran_to_its_end = whole_night(project, budget)
            except AnotherNightError:
                if not has_waited:
                    get_run_logger().info("Another night is running. This one waits for it.")
                has_waited = True
                time.sleep(_LOOK_AGAIN_SECONDS)
                continue
            if ran_to_its_end:
                return Completed()
            return Cancelled(name="Stopped", message="The next night goes on with its runs.")
    record_skipped(project, [due_at(run)], lambda _: _OVERTAKEN)
    return skipped(_OVERTAKEN)


def _seconds(budget: str | None) -> float | None:
    try:
        return parse_duration(budget) if budget else None
    except ValueError as error:
        raise InputError(f"budget: {error}") from None


def _end_with(scheduler: int) -> None:
    """A night whose `schedule` was killed has lost its server and its output, and holds the lock.

    Its trainers notice in their turn, and checkpoint.
    """
    while os.getppid() == scheduler:
        time.sleep(0.5)
    os._exit(1)
