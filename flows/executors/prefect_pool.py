"""The executor that sends each run to a Prefect work pool, as a flow run of a deployment."""

import math
import re
import time
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

import httpx
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from prefect import states
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import ArtifactFilter
from prefect.client.schemas.objects import Artifact, FlowRun, State, WorkQueue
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

# With the worker's heartbeats, this keeps a run under 20 requests a minute.
POLL_SECONDS = 15
# Three heartbeats. Counted in answers, so that a server that is down or sends 429 loses no run.
SILENT_POLLS = 7
_LOST = "Its heartbeat stopped."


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
                if not self._client.read_work_pool(self._name).is_paused:
                    self._deployment = self._deployment or self._deploy()
                    queues = self._client.read_work_queues(self._name)
                    slots = [slot for it in queues if it.status == "READY" for slot in _slots(it)]
            self._slots = sorted(slots, key=lambda slot: slot.number)
        except httpx.HTTPStatusError as error:
            # A busy server says nothing of its workers, so runs wait for its answer.
            self.is_starting = _is_busy(error)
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
                idempotency_key=uuid4().hex,
                timeout=0,
            )
        except (httpx.HTTPError, ObjectNotFound) as error:
            self._listed_at, why = -math.inf, f"Prefect's server did not take it: {error!r}"
            may_pass = isinstance(error, httpx.TransportError) or _is_busy(error)
            return RunOutcome(run, "waiting", why, retry="unstarted" if may_pass else "elsewhere")
        callbacks.delayed(f"it waits for a slot in the work queue {slot.place}")
        with limited_retries():
            return self._follow(run, slot, sent.id, callbacks)

    def _follow(
        self, run: PlannedRun, slot: Slot, sent: UUID, callbacks: RunCallbacks
    ) -> RunOutcome:
        """Poll the flow run until it ends. End it ourselves if its worker or the night has gone."""
        client, progress = self._client, _Progress(callbacks)
        its = ArtifactFilter.model_validate({"flow_run_id": {"any_": [sent]}})
        for stopping in _polls(callbacks):
            with suppress(httpx.HTTPError):
                flow_run = client.read_flow_run(sent)
                state = flow_run.state or states.Pending()
                artifacts = {it.type: it for it in client.read_artifacts(artifact_filter=its)}
                progress.update(state, artifacts.get("progress"))
                if state.is_final():
                    return self._outcome(run, flow_run, artifacts.get("result"), callbacks)
                if state.is_scheduled():
                    if stopping or slot not in self._slots:
                        client.set_flow_run_state(sent, states.Cancelled(), force=True)
                        return RunOutcome(run, "waiting", "no worker took it", retry="unstarted")
                elif stopping and not state.is_cancelling():
                    client.set_flow_run_state(sent, states.Cancelling())
                elif progress.silent_polls >= SILENT_POLLS:
                    # Prefect keeps the run of a lost worker as Running, and its slot as taken.
                    client.set_flow_run_state(sent, states.Crashed(message=_LOST), force=True)
        return RunOutcome(run, "waiting", STOPPED_PARTWAY)

    def _outcome(
        self, run: PlannedRun, flow_run: FlowRun, result: Artifact | None, callbacks: RunCallbacks
    ) -> RunOutcome:
        """What a flow run's final state means for its run. Stores the result, if there is one."""
        state: Any = flow_run.state
        machine = f"the worker of {flow_run.work_queue_name}"
        if result:
            reply = CIPHER.decrypt(b64decode(str(result.data)), self._key)
            outcome = store_reply(self._project, run, machine, reply, callbacks)
            if outcome.record or not state.is_cancelled():
                return outcome
        if not callbacks.keep_going():
            return RunOutcome(run, "waiting", STOPPED_PARTWAY)
        if state.is_cancelled():
            return RunOutcome(run, "waiting", "its flow run was cancelled in Prefect")
        if state.is_failed():
            return RunOutcome(run, "waiting", f"on {machine}, {state.message}", retry="elsewhere")
        if not flow_run.run_count and state.message != _LOST:
            why = f"{machine} could not start it. Does it have this release of remeasure?"
            return RunOutcome(run, "waiting", why, retry="elsewhere")
        return RunOutcome(run, "crashed", f"On {machine}: {state.message}", retry="later")


@dataclass
class _Progress:
    """Passes a run's progress artifact on to the night, and counts the polls with no heartbeat."""

    callbacks: RunCallbacks
    silent_polls: int = 0
    _heartbeat: object = None
    _news: str | None = None

    def update(self, state: State[Any], artifact: Artifact | None) -> None:
        heartbeat = (state.id, artifact and artifact.updated)
        self.silent_polls = self.silent_polls + 1 if heartbeat == self._heartbeat else 0
        self._heartbeat = heartbeat
        if artifact and artifact.description and artifact.description != self._news:
            self._news = artifact.description
            (self.callbacks.started if artifact.metadata_ else self.callbacks.delayed)(self._news)
        if artifact and artifact.data:
            self.callbacks.progressed(float(str(artifact.data)) / 100)


def _is_busy(error: Exception) -> bool:
    return isinstance(error, httpx.HTTPStatusError) and error.response.status_code in (429, 503)


def _slots(queue: WorkQueue) -> list[Slot]:
    name, limit = queue.name, 1 if queue.concurrency_limit is None else queue.concurrency_limit
    # The last of the two words counts, since a host's name may hold either.
    device = "cuda" if name.rfind("gpu") > name.rfind("cpu") else "cpu"
    return [Slot(name, device, number, "cpu" not in name) for number in range(limit)]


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
