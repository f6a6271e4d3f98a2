"""The executor that trains on this machine's cores and GPUs."""

from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.project.results import store_result
from tasks.project.settings import Devices
from tasks.runs import devices, processes
from tasks.runs.execute import Hardware, clean_up, execute
from tasks.runs.executors import Executor, Slot
from tasks.runs.outcomes import RunCallbacks, RunOutcome


class LocalExecutor(Executor):
    """Runs trainers as child processes, on the cores and cards that `[devices]` allows."""

    def __init__(self, project: Project, settings: Devices) -> None:
        """The caller holds the night's lock, so any trainer still running is an orphan."""
        for marker in project.home.glob(f"runs/*/{processes.MARKER}"):
            processes.end_orphan(marker)
        self._project = project
        self._settings = settings

    def slots(self) -> list[Slot]:
        return [
            Slot("this machine", device, number)
            for device, count in devices.capacity(self._settings).items()
            for number in range(count)
        ]

    def attempt(self, run: PlannedRun, slot: Slot, callbacks: RunCallbacks) -> RunOutcome:
        cards = devices.cards(self._settings) if slot.device == "cuda" else []
        hardware = Hardware(cards, self._settings.runs_per_gpu)
        outcome = execute(self._project, run, hardware, callbacks)
        if outcome.record:
            store_result(self._project, outcome.record)
            clean_up(self._project, run)
        return outcome
