"""The interface of executors, and the pool of the slots that they currently have."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from tasks.plan.queue import PlannedRun
from tasks.runs import devices
from tasks.runs.outcomes import RunCallbacks, RunOutcome


@dataclass(frozen=True)
class Slot:
    """Capacity for one run at a time, on one device."""

    place: str
    """The executor's name for the machine or queue."""
    device: str
    number: int
    may_have_card: bool = False
    """Its machine's hardware is unknown, so a run that has no other card may try it."""


class Executor(Protocol):
    """Somewhere that runs can train. The implementations are in flows/executors/."""

    unavailable_reason: str | None = None
    """Why it has no slots, if the user should hear of it."""
    is_starting: bool = False
    """It expects machines that it cannot list yet, so runs that have no slot should wait."""

    def slots(self) -> list[Slot]:
        """Its current slots, busy or free."""

    def attempt(self, run: PlannedRun, slot: Slot, callbacks: RunCallbacks) -> RunOutcome:
        """Run it once in this slot, wait for it to end, and store its result if it has one."""


# How soon a worker that joins during the night gets work.
_REFRESH_SECONDS = 5


class SlotPool:
    """Tracks the executors' slots, and says which of them a run may use.

    A machine may only be restarting, so runs wait `grace_seconds` for a device that has gone.
    """

    def __init__(self, executors: Sequence[Executor], grace_seconds: float) -> None:
        self.executor_of: dict[Slot, Executor] = {}
        self._executors = executors
        self._grace_seconds = grace_seconds
        self._refreshed_at = 0.0
        self._seen_at: dict[str, float] = {}
        self._refusals: dict[str, dict[str, RunOutcome]] = {}
        """By study, and then by place."""

    def refresh(self, at_once: bool = False) -> None:
        if at_once or time.monotonic() - self._refreshed_at >= _REFRESH_SECONDS:
            self.executor_of = {
                slot: executor for executor in self._executors for slot in executor.slots()
            }
            self._refreshed_at = time.monotonic()
            self._seen_at |= {slot.device: self._refreshed_at for slot in self.executor_of}

    def slots_for(self, run: PlannedRun) -> list[Slot]:
        device, refused = self._device_for(run), self._refusals.get(run.study_id, {})
        suited = [it for it in self.executor_of if it.device == device]
        if device is None and run.device == "gpu":
            suited = [it for it in self.executor_of if it.may_have_card]
        return [it for it in suited if it.place not in refused]

    def note_refusal(self, slot: Slot, refusal: RunOutcome) -> None:
        """Send that study's other runs elsewhere, since they would all fail at this place too."""
        self._refusals.setdefault(refusal.run.study_id, {})[slot.place] = refusal

    def is_awaited(self, run: PlannedRun) -> bool:
        """Whether its device is being started, or has gone away and may yet return."""
        if any(executor.is_starting for executor in self._executors):
            return True
        return self._device_for(run) not in {None, *(slot.device for slot in self.executor_of)}

    def outcome_without_slot(self, run: PlannedRun) -> RunOutcome:
        """The outcome of a run that no slot can take, should the night end that way."""
        if refusals := self._refusals.get(run.study_id):
            return replace(next(reversed(refusals.values())), run=run)
        why = devices.why_no_device(run.device)
        if self.is_awaited(run):
            why = "it waits for a machine that has gone away"
        errors = [
            executor.unavailable_reason
            for executor in self._executors
            if executor.unavailable_reason
        ]
        return RunOutcome(run, "waiting", "; ".join(errors) or why)

    def _device_for(self, run: PlannedRun) -> str | None:
        lately = self._refreshed_at - self._grace_seconds
        available = [device for device, seen_at in self._seen_at.items() if seen_at >= lately]
        return devices.device_for(run.device, available)
