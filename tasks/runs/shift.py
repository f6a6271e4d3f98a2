"""One night's training: who may run where, until when, and who is told how it goes."""

import math
import threading
import time
from collections.abc import Sequence

from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.runs import processes
from tasks.runs.devices import Slots
from tasks.runs.execute import PROCESS_MARKER, RunOutcome, execute


class Watcher:
    """Hears how runs go, from several threads. This one ignores it all."""

    def __init__(self) -> None:
        self.called_off = threading.Event()
        """Once set, running trainers checkpoint and stop, and no more start."""

    def planned(self, runs: Sequence[PlannedRun]) -> None:
        """Once for each round of the night."""

    def delayed(self, run: PlannedRun, why: str) -> None:
        """It waits for a slot that another program holds, or to be tried again."""

    def started(self, run: PlannedRun, where: str) -> None:
        """Once for each try. `where` is a phrase such as "card 1"."""

    def progressed(self, run: PlannedRun, share: float) -> None: ...

    def ended(self, outcome: RunOutcome) -> None: ...


class Shift:
    def __init__(self, project: Project, slots: Slots, budget: float, watcher: Watcher) -> None:
        """The caller holds the night's lock, so any trainer still running is an orphan."""
        for marker in project.home.glob(f"runs/*/{PROCESS_MARKER}"):
            processes.end_orphan(marker)
        self.slots = slots
        self._project = project
        self._watcher = watcher
        self._deadline = time.monotonic() + budget
        self._study_deadlines: dict[str, float] = {}

    def attempt(self, run: PlannedRun) -> RunOutcome:
        outcome = self._attempt(run)
        self._watcher.ended(outcome)
        return outcome

    def _attempt(self, run: PlannedRun) -> RunOutcome:
        device = self.slots.device_for(run.device)
        if device is None:
            return RunOutcome(run, "waiting", "it needs a GPU, and there is none")
        with self.slots.borrow(device) as slot:
            allowed = 3600 * run.max_hours if run.max_hours else math.inf
            self._study_deadlines.setdefault(run.study_id, time.monotonic() + allowed)
            if why := self._why_stop(run):
                return RunOutcome(run, "waiting", why)
            self._watcher.started(run, slot.device)
            return execute(
                self._project,
                run,
                slot,
                keep_going=lambda: not self._why_stop(run),
                on_progress=lambda share: self._watcher.progressed(run, share),
            )

    def why_over(self) -> str | None:
        if self._watcher.called_off.is_set():
            return "the night was stopped"
        return "the night's budget is spent" if time.monotonic() >= self._deadline else None

    def _why_stop(self, run: PlannedRun) -> str | None:
        spent = time.monotonic() >= self._study_deadlines[run.study_id]
        return self.why_over() or ("the study's max_hours are spent" if spent else None)
