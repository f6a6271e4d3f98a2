"""The executor that submits each run to a Dask cluster. It needs the `dask` extra.

A run's Prefect task stays with the night, and the worker gets a plain function. So workers need no
connection to the Prefect server, which may be on loopback.
"""

import threading
import time
from concurrent.futures import CancelledError
from uuid import uuid4

from distributed import Client, Future, KilledWorker

from tasks.plan.queue import PlannedRun
from tasks.project.cluster import CONNECT_SECONDS, connect
from tasks.project.corpora.preparation import DownloadInterrupted, cache_of
from tasks.project.fingerprints import digest
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.runs.executors import Executor, Slot
from tasks.runs.outcomes import STOPPED_PARTWAY, RunCallbacks, RunOutcome
from tasks.runs.processes import POLL_SECONDS
from tasks.runs.remote.bundles import bundles_for, pack
from tasks.runs.remote.dask_worker import RESOURCE, train
from tasks.runs.remote.workspace import request_for, store_reply

SentFiles = tuple[dict[str, list[Future]], dict[str, str]]
"""Archives by their folders on a worker, and where each path that the study gives is in those."""


class DaskExecutor(Executor):
    """Dask places each run by its `resources`, moves its files, and reruns it if a worker dies."""

    def __init__(self, project: Project, address: str, runs_per_gpu: int) -> None:
        self._project, self._address, self._runs_per_gpu = project, address, runs_per_gpu
        self._client: Client = None
        self._capacity: dict[str, int] = {}
        self._sent: dict[str, SentFiles] = {}
        self._sending = threading.Lock()

    def close(self) -> None:
        if self._client:
            self._client.close(timeout=CONNECT_SECONDS)

    def slots(self) -> list[Slot]:
        """Twice as many as the workers have, since an adaptive cluster grows by its backlog."""
        try:
            if not self._client or self._client.status != "running":
                self.close()
                self._client, self._sent, self.is_starting = connect(self._address), {}, False
            ask = self._client.scheduler.identity
            workers = self._client.sync(ask, n_workers=-1, callback_timeout=60)["workers"].values()
        except OSError:
            self.unavailable_reason = f"no Dask scheduler answers at {self._address}"
            self.is_starting = False
            return []
        if not (workers or self.is_starting):
            # Any task makes an adaptive cluster start a worker, which shows whether they have GPUs.
            self._demand = self._client.submit(int, pure=False)
        self.is_starting = not workers
        self.unavailable_reason = None if workers else "the Dask cluster has no worker yet"
        self._capacity = {
            "cuda": sum(int(it["resources"].get(RESOURCE, 0)) for it in workers),
            "cpu": sum(it["nthreads"] for it in workers),
        }
        counts = self._capacity.items()
        return [Slot(self._address, device, at) for device, n in counts for at in range(2 * n)]

    def attempt(self, run: PlannedRun, slot: Slot, callbacks: RunCallbacks) -> RunOutcome:
        client, key = self._client, f"remeasure-{uuid4().hex}"
        try:
            files = self._send(run)
        except InputError as error:
            transient = isinstance(error, DownloadInterrupted)
            return RunOutcome(run, "crashed", str(error), retry="later" if transient else None)
        callbacks.delayed("it is queued on the Dask cluster")
        client.subscribe_topic(key, lambda event: getattr(callbacks, event[1][0])(event[1][1]))
        training = client.submit(
            *(train, request_for(self._project, run), *files, self._runs_per_gpu),
            key=key,
            resources={RESOURCE: 1} if slot.device == "cuda" else None,
            priority=run.priority,
        )
        try:
            while not training.done():
                if not callbacks.keep_going():
                    return RunOutcome(run, "waiting", STOPPED_PARTWAY)
                # Dask would wait for ever for a resource that no worker has.
                if not (self._capacity[slot.device] or self.is_starting):
                    return RunOutcome(run, "waiting", "its GPUs have left", retry="unstarted")
                time.sleep(POLL_SECONDS)
            reply = training.result()
        except (CancelledError, KilledWorker) as error:
            return RunOutcome(run, "crashed", f"The Dask cluster lost it: {error}", retry="later")
        except Exception as error:
            why = f"A Dask worker failed, and may have another release. {type(error).__name__}"
            return RunOutcome(run, "crashed", f"{why}: {error}", retry="elsewhere")
        finally:
            # If it is still training, this makes it checkpoint and stop.
            training.release()
        return store_reply(self._project, run, "the Dask cluster", reply, callbacks)

    def _send(self, run: PlannedRun) -> SentFiles:
        """Submit its bundles once a night, as tasks that return their argument."""
        with self._sending:
            if (key := digest(run.trainer.folder, run.files, run.corpus)) not in self._sent:
                archives, copies = {}, {}
                for typed, bundle in bundles_for(self._project, run).items():
                    pieces = [self._client.submit(bytes, piece) for piece in pack(bundle)]
                    name = f"bundles/{digest([piece.key for piece in pieces])[:32]}"
                    archives[name if typed else cache_of(run.corpus or {})] = pieces
                    place = self._project.resolve(typed)
                    copy = f"{name}/{place.name}" if place.is_file() else name
                    copies[typed] = copy if bundle else str(place)
                self._sent[key] = archives, copies
            return self._sent[key]
