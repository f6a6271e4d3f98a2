"""The outcome of an attempt at a run, and the callbacks that report its progress."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from tasks.plan.queue import PlannedRun
from tasks.project.results import RunRecord
from warehouse.redaction import without_trainer_text

STOPPED_PARTWAY = "stopped partway; the next night goes on with it"

Retry = Literal["later", "elsewhere", "unstarted"]
"""A retry may succeed: after a pause, on a machine that has what this one lacks, or in any slot,
since no worker ever began the run. Only `later` counts as one of the run's tries."""


@dataclass(frozen=True)
class RunOutcome:
    """How one attempt at a run ended. A run that is `waiting` is left for a later night.

    An outcome goes into shared files and to Prefect, so it drops what may be secret: the trainer's
    text in `detail`, and the values of `env`.
    """

    run: PlannedRun
    state: Literal["finished", "crashed", "waiting"]
    detail: str = ""
    """Why it crashed or waits."""
    record: RunRecord | None = None
    retry: Retry | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "detail", without_trainer_text(self.detail))
        if self.record and (env := self.record.trainer.get("env")):
            self.record.trainer["env"] = dict.fromkeys(env)


@dataclass(frozen=True)
class RunCallbacks:
    """Callbacks through which a run reports progress and learns that it must stop."""

    keep_going: Callable[[], bool]
    delayed: Callable[[str], None]
    """Takes the reason for the delay."""
    started: Callable[[str], None]
    """Takes the place, such as "card 1"."""
    progressed: Callable[[float], None]
    """Takes the fraction that is done."""


class RunListener:
    """Receives the scheduler's events, from several threads. This base class ignores them."""

    def __init__(self) -> None:
        self.stop_requested = threading.Event()
        """Once set, running trainers checkpoint and stop, and no more start."""

    def planned(self, runs: Sequence[PlannedRun]) -> None:
        """Called with the night's first runs, and again whenever replanning adds more."""

    def delayed(self, run: PlannedRun, why: str) -> None:
        """Called when a run has to wait for a device, or for a retry."""

    def started(self, run: PlannedRun, where: str) -> None:
        """Called once for each attempt. `where` is a phrase such as "card 1"."""

    def progressed(self, run: PlannedRun, share: float) -> None: ...

    def ended(self, outcome: RunOutcome) -> None:
        """Called once for each run, after its last attempt."""
