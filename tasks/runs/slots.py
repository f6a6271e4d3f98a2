"""Places for one run each, and the machines that lend them to a night."""

from dataclasses import dataclass
from typing import Protocol

from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.project.settings import Devices
from tasks.runs import devices, processes
from tasks.runs.execute import PROCESS_MARKER, Hardware, execute, tidy
from tasks.runs.outcomes import Oversight, RunOutcome
from tasks.runs.results import store_result


@dataclass(frozen=True)
class Slot:
    place: str
    """What its lender calls the machine or queue that it is on."""
    device: str
    number: int


class Lender(Protocol):
    trouble: str | None
    """Why it offers no slot, where a user would want to know."""

    def slots(self) -> list[Slot]:
        """All that it offers now, busy or free."""

    def attempt(self, run: PlannedRun, slot: Slot, oversight: Oversight) -> RunOutcome:
        """One try, which stores its result if it has one."""


class ThisMachine:
    trouble: str | None = None

    def __init__(self, project: Project, settings: Devices) -> None:
        """The caller holds the night's lock, so any trainer still running is an orphan."""
        for marker in project.home.glob(f"runs/*/{PROCESS_MARKER}"):
            processes.end_orphan(marker)
        self._project = project
        self._settings = settings

    def slots(self) -> list[Slot]:
        return [
            Slot("this machine", device, number)
            for device, count in devices.capacity(self._settings).items()
            for number in range(count)
        ]

    def attempt(self, run: PlannedRun, slot: Slot, oversight: Oversight) -> RunOutcome:
        cards = devices.cards(self._settings) if slot.device == "cuda" else []
        hardware = Hardware(cards, self._settings.runs_per_gpu)
        outcome = execute(self._project, run, hardware, oversight)
        if outcome.record:
            store_result(self._project, outcome.record)
            tidy(self._project, run)
        return outcome
