"""The Dask task that trains one run on a worker. It needs the `dask` extra."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from distributed import Status, get_worker

from tasks.project.settings import Devices
from tasks.runs import devices
from tasks.runs.cards import visible_cards
from tasks.runs.execute import Hardware
from tasks.runs.outcomes import RunCallbacks
from tasks.runs.pruning import KEPT_DAYS
from tasks.runs.remote.bundles import unpack
from tasks.runs.remote.workspace import WorkerWorkspace

RESOURCE = "GPU"


def train(request: str, archives: dict[str, list[bytes]], copies: dict[str, str], runs: int) -> str:
    """`runs` may share a card. Progress goes to the night as Dask events, under the task's key."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    # Beside the worker's own folder, which Dask deletes, so that checkpoints outlive a restart.
    home = Path(worker.local_directory).parent / "remeasure"
    for name, pieces in archives.items():
        if not (home / name).exists():
            unpack(pieces, home / name)
        (home / name).touch()
    for folder in home.glob("bundles/*"):
        # It may be the temporary folder of another run, which renames it meanwhile.
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
                shutil.rmtree(folder)
    alive, of_worker = (Status.running, Status.paused), f" of the Dask worker {worker.address}"
    callbacks = RunCallbacks(
        # Dask cancels a task when its night does, or disconnects, but cannot interrupt its thread.
        keep_going=lambda: task.state != "cancelled" and worker.status in alive,
        delayed=lambda why: worker.log_event(task.key, ("delayed", why)),
        started=lambda where: worker.log_event(task.key, ("started", where + of_worker)),
        progressed=lambda share: worker.log_event(task.key, ("progressed", share)),
    )
    cards = []
    if task.resource_restrictions:
        declared = [*map(str, range(int(worker.state.total_resources[RESOURCE])))]
        cards = visible_cards() or devices.cards(Devices()) or declared
    workspace = WorkerWorkspace(home, home, {it: home / at for it, at in copies.items()})
    return workspace.train(request, Hardware(cards, runs), callbacks)
