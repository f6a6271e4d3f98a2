"""`remeasure worker`: starts Prefect's process worker, on a work queue for this machine."""

import os
import re
import signal
import sys
from typing import Annotated

import typer

from flows.errors import NightError
from remeasure.cli.arguments import chosen_project, parse_flag
from remeasure.cli.output import say
from tasks.project.problems import InputError


def worker(
    context: typer.Context,
    gpus: Annotated[
        str | None,
        typer.Option(metavar="CARDS", help="The cards to use, such as 0,1. Overrides the setting."),
    ] = None,
) -> None:
    """Train the nights' runs on this machine, through a Prefect work pool, until stopped."""
    from flows.server import configure_prefect, uses_embedded_server
    from tasks.project.settings import load_settings, parse_cards
    from tasks.runs import devices

    project = chosen_project(context)
    settings = load_settings(project).devices
    if (cards := parse_flag("--gpus", gpus, parse_cards)) is not None:
        settings = settings.model_copy(update={"gpus": cards})
    if settings.cluster:
        raise InputError("This project's runs go to the Dask cluster in `cluster`, not to workers.")
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "INFO")
    configure_prefect(project.home / "prefect")
    if uses_embedded_server():
        raise NightError(
            "There is no Prefect server to join. Start `remeasure schedule` in this project, "
            "or set PREFECT_API_URL to the server that its nights use."
        )
    for warning in devices.card_warnings(settings):
        say(warning, style="yellow")
    if not (capacity := devices.capacity(settings)):
        raise NightError("This machine has no card, and `cpu_runs` is 0.")

    from flows.connection import connected
    from flows.executors.prefect_pool import pool_name
    from flows.executors.prefect_worker import create_queue

    pool, visible = pool_name(project, settings), ",".join(devices.cards(settings))
    suffix = "gpus-" + re.sub(r"\W", "-", visible) if visible else "cpus"
    with connected() as client:
        queue = create_queue(client, pool, suffix, capacity["cuda" if visible else "cpu"])
    say(f"Joining the work pool {pool}, with the work queue {queue}.")
    sys.stdout.flush()
    # The worker exits once a request has used up its retries, so let it outlast an outage.
    os.environ.setdefault("PREFECT_CLIENT_MAX_RETRIES", "8")
    os.environ["CUDA_VISIBLE_DEVICES"] = visible
    os.chdir(project.root)
    # The worker stops by sending itself SIGINT, which a shell ignores for a background job.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    options = ["--pool", pool, "--work-queue", queue, "--type", "process"]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "prefect", "worker", "start", *options])
