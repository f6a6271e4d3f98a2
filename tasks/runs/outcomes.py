"""How a try at a run can end, and who is told how it goes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from tasks.plan.queue import PlannedRun
from tasks.runs.results import RunRecord

STOPPED_PARTWAY = "stopped partway; the next night goes on with it"


@dataclass(frozen=True)
class RunOutcome:
    run: PlannedRun
    state: Literal["finished", "crashed", "waiting"]
    detail: str = ""
    """Why it crashed or waits."""
    record: RunRecord | None = None
    retry: Literal["later", "elsewhere"] | None = None
    """Another try may go better: after a pause, or on a machine that has what this one lacks."""


@dataclass(frozen=True)
class Oversight:
    """A running try's link to its night."""

    keep_going: Callable[[], bool]
    delayed: Callable[[str], None]
    """With the reason."""
    started: Callable[[str], None]
    """With the place, such as "card 1"."""
    progressed: Callable[[float], None]
    """With the share that is done."""
