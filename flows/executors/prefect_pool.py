"""The executor that sends each run to a Prefect work pool, as a flow run of a deployment."""

import math
import re
import time
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import UUID

import httpx
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from prefect import states
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import ArtifactFilter
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound

from flows.connection import close_abandoned, project_key
from flows.executors.prefect_worker import CIPHER, limited_retries, train_run
from flows.server import NO_TELEMETRY
from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.project.settings import Devices
from tasks.runs.executors import Executor, Slot
from tasks.runs.outcomes import STOPPED_PARTWAY, RunCallbacks, RunOutcome
from tasks.runs.processes import GRACE_SECONDS
from tasks.runs.remote.workspace import request_for, store_reply

POLL_SECONDS = 10
# Three heartbeats. Counted in answers, so that a server that is down or sends 429 loses no run.
SILENT_POLLS = 10


def pool_name(project: Project, settings: Devices) -> str:
    words = re.findall(r"[a-z0-9]+", project.root.name.lower())
    return settings.pool or "-".join(["remeasure", *words])


class PrefectPoolExecutor(Executor):
    """Its slots are the concurrency limits of the pool's queues that a worker is polling."""

    def __init__(self, project: Project, name: str, client: SyncPrefectClient) -> None:
        self._project, self._name, self._client = project, name, client
        self._key, self._listed_at = X25519PrivateKey.generate(), -math.inf
        self._deployment: UUID | None = None
        self._slots: list[Slot] = []

    def slots(self) -> list[Slot]:
        if time.monotonic() - self._listed_at < 3 * POLL_SECONDS:
            return self._slots
        self._listed_at, self.is_starting, slots = time.monotonic(), False, []
        try:
            with limited_retries(), suppress(ObjectNotFound, httpx.TransportError):
                queues = self._client.read_work_queues(self._name)
                self._deployment = self._deployment or self._deploy()
                for queue in (it for it in queues if it.status == "READY"):
                    # The last of the two words counts, since a host's name may hold either.
                    name, limit = queue.name, queue.concurrency_limit
                    device = "cuda" if name.rfind("gpu") > name.rfind("cpu") else "cpu"
                    numbers = range(1 if limit is None else limit)
                    slots += [Slot(name, device, it, "cpu" not in name) for it in numbers]
            self._slots = sorted(slots, key=lambda slot: slot.number)
        except httpx.HTTPStatusError as error:
            # A busy server says nothing of its workers, so runs wait for its answer.
            self.is_starting = error.response.status_code in (429, 503)
        return self._slots

    def _deploy(self) -> UUID:
        deployment = self._client.create_deployment(
            self._client.create_flow(train_run),
            project_key(self._project),
            work_pool_name=self._name,
            entrypoint="remeasure.worker_flow.train_run",
            # With 8 retries, a result waits some minutes for a server that is down or sends 429.
            job_variables={"env": NO_TELEMETRY | {"PREFECT_CLIENT_MAX_RETRIES": "8"}},
        )
        # The runs of a night that was killed would keep their slots.
        close_abandoned(self._client, deployment_id={"any_": [deployment]})
        return deployment

    def attempt(self, run: PlannedRun, slot: Slot, callbacks: RunCallbacks) -> RunOutcome:
        parameters = {
            "request": request_for(self._project, run),
            "on_card": slot.device == "cuda" or run.device == "gpu",
            "key": self._key.public_key().public_bytes_raw().hex(),
        }
        try:
            sent: Any = run_deployment(
                str(self._deployment),
                parameters=parameters,
                flow_run_name=run.label,
                work_queue_name=slot.place,
                timeout=0,
            )
        except httpx.HTTPError as error:
            return RunOutcome(run, "waiting", f"it could not be sent: {error}", retry="unstarted")
        callbacks.delayed(f"it waits in the work queue {slot.place}")
        with limited_retries():
            return self._follow(run, slot, sent.id, callbacks)

    def _follow(
        self, run: PlannedRun, slot: Slot, sent: UUID, callbacks: RunCallbacks
    ) -> RunOutcome:
        """Poll the flow run and its artifacts until it ends, or must be given up."""
        client, machine = self._client, f"the worker of {slot.place}"
        its = ArtifactFilter.model_validate({"flow_run_id": {"any_": [sent]}})
        last_heartbeat, silent_polls, last_news = None, 0, None
        for stopping in _polls(callbacks):
            with suppress(httpx.HTTPError):
                state = client.read_flow_run(sent).state or states.Pending()
                found = {it.type: it for it in client.read_artifacts(artifact_filter=its)}
                heartbeat = (state.id, (progress := found.get("progress")) and progress.updated)
                silent_polls = silent_polls + 1 if heartbeat == last_heartbeat else 0
                last_heartbeat = heartbeat
                cancelled = not stopping and (state.is_cancelling() or state.is_cancelled())
                if result := found.get("result"):
                    reply = CIPHER.decrypt(b64decode(str(result.data)), self._key)
                    outcome = store_reply(self._project, run, machine, reply, callbacks)
                    if outcome.record or not cancelled:
                        return outcome
                if cancelled and (result or state.is_final()):
                    return RunOutcome(run, "waiting", "its flow run was cancelled in Prefect")
                if state.is_failed():
                    return RunOutcome(
                        run, "waiting", f"on {machine}, {state.message}", retry="elsewhere"
                    )
                if state.is_final():
                    return RunOutcome(
                        run, "crashed", f"On {machine}: {state.message}", retry="later"
                    )
                if state.is_scheduled() and (stopping or slot not in self._slots):
                    client.set_flow_run_state(sent, states.Cancelled(), force=True)
                    return RunOutcome(run, "waiting", f"{machine} has left", retry="unstarted")
                if silent_polls >= SILENT_POLLS and not (stopping or state.is_scheduled()):
                    # Prefect keeps the run of a lost worker as Running, and its slot as taken.
                    lost: Any = states.Crashed(message="Its heartbeat stopped.")
                    client.set_flow_run_state(sent, lost, force=True)
                elif stopping and not state.is_cancelling():
                    client.set_flow_run_state(sent, states.Cancelling())
                if progress and progress.description != last_news:
                    last_news = str(progress.description)
                    (callbacks.started if progress.metadata_ else callbacks.delayed)(last_news)
                if progress and progress.data:
                    callbacks.progressed(float(str(progress.data)) / 100)
        return RunOutcome(run, "waiting", STOPPED_PARTWAY)


def _polls(callbacks: RunCallbacks) -> Iterator[bool]:
    """Yields when it is time to poll: False, and then True while a run has time to checkpoint."""
    polled_at = time.monotonic()
    while callbacks.keep_going():
        time.sleep(0.25)
        if time.monotonic() - polled_at >= POLL_SECONDS:
            yield False
            polled_at = time.monotonic()
    for _ in range(GRACE_SECONDS // 3):
        yield True
        time.sleep(3)
