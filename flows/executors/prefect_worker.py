"""What runs on a Prefect worker's machine: the flow that trains one run, and its work queue."""

import os
import re
import socket
import threading
import time
from base64 import b64encode
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PublicKey
from prefect import flow, get_run_logger
from prefect.artifacts import create_progress_artifact
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.actions import ArtifactCreate, ArtifactUpdate, WorkPoolCreate
from prefect.client.schemas.objects import State
from prefect.exceptions import ObjectAlreadyExists
from prefect.runtime import flow_run
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings
from prefect.states import Cancelled, Completed, Failed
from prefect.workers.process import ProcessWorker

from flows.signals import in_background, run_stoppably
from tasks.project.layout import Project
from tasks.project.settings import load_settings
from tasks.runs import devices
from tasks.runs.cards import visible_cards
from tasks.runs.execute import Hardware
from tasks.runs.outcomes import RunCallbacks
from tasks.runs.remote.workspace import RunReply, WorkerWorkspace
from warehouse.links import remove_stray_links

# A reply holds the trainer's log, which whoever can read the server must not see.
CIPHER = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
_HEARTBEAT_SECONDS = 30
_MACHINE = re.sub(r"[^\w.-]", "-", socket.gethostname())


def limited_retries() -> AbstractContextManager[object]:
    """For polled calls. By default the client retries for a minute, and cannot be stopped."""
    return temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 1})


def create_queue(client: SyncPrefectClient, pool: str, suffix: str, slots: int) -> str:
    """Create or update this machine's work queue, and return its name."""
    name, template = f"{_MACHINE}-{suffix}", ProcessWorker.get_default_base_job_template()
    with suppress(ObjectAlreadyExists):
        client.create_work_pool(
            WorkPoolCreate(name=pool, type="process", base_job_template=template)
        )
    with suppress(ObjectAlreadyExists):
        client.create_work_queue(name, work_pool_name=pool)
    client.update_work_queue(client.read_work_queue_by_name(name, pool).id, concurrency_limit=slots)
    return name


@flow(name="remeasure-run")
def train_run(request: str, on_card: bool, key: str) -> State[Any]:
    """Train one run, in the clone where the worker was started. `key` encrypts the result."""
    # Prefect starts a flow run in an empty folder, and adds to the PYTHONPATH that trainers get.
    worker = psutil.Process(os.getppid())
    os.environ["PYTHONPATH"] = worker.environ().get("PYTHONPATH", "")
    clone = Project.containing(Path(worker.cwd()))
    remove_stray_links(clone.warehouse, in_runs=True)
    settings = load_settings(clone).devices
    cards = (visible_cards() or devices.cards(settings)) if on_card else []
    if on_card and not cards:
        return Failed(name="Refused", message=devices.why_no_device("gpu"))
    hardware = Hardware(cards, settings.runs_per_gpu)
    workspace = WorkerWorkspace(clone.root, clone.home / "workers" / _MACHINE)

    stop, progress = threading.Event(), ArtifactUpdate(description="it is being set up")

    def tell(news: str, **metadata: str) -> None:
        get_run_logger().info(news)
        progress.description, progress.metadata_ = news, metadata

    callbacks = RunCallbacks(
        keep_going=lambda: not stop.is_set(),
        delayed=lambda why: tell(f"on {_MACHINE}, {why}"),
        started=lambda where: tell(f"{where} of the worker {_MACHINE}", started="yes"),
        progressed=lambda share: setattr(progress, "data", 100 * share),
    )
    with get_client(sync_client=True) as client:
        training = in_background(lambda: workspace.train(request, hardware, callbacks))
        run_stoppably(lambda: _send_heartbeats(client, training, progress, stop), stop)
        public_key = X25519PublicKey.from_public_bytes(bytes.fromhex(key))
        encrypted = b64encode(CIPHER.encrypt(training.result().encode(), public_key)).decode()
        result = {"type": "result", "data": encrypted, "flow_run_id": flow_run.id}
        client.create_artifact(ArtifactCreate.model_validate(result))
        if client.read_flow_run(flow_run.id).state_type == "CANCELLING":
            return Cancelled()
    outcome = RunReply.model_validate_json(training.result()).outcome
    return Completed() if outcome.record else Failed(message=outcome.detail)


def _send_heartbeats(
    client: SyncPrefectClient,
    training: Future[str],
    progress: ArtifactUpdate,
    stop: threading.Event,
) -> None:
    """Update a progress artifact until the run ends. Sets `stop` if the night has given it up."""
    artifact: Any = None
    sent, sent_at = None, 0.0
    while not wait([training], timeout=1).done:
        if progress.description != sent or time.monotonic() - sent_at >= _HEARTBEAT_SECONDS:
            sent, sent_at = progress.description, time.monotonic()
            with suppress(httpx.HTTPError), limited_retries():
                artifact = artifact or create_progress_artifact(0)
                client.update_artifact(artifact, progress)
                if (state := client.read_flow_run(flow_run.id).state) and not state.is_running():
                    stop.set()
