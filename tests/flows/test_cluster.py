"""One project's night on two cards of this machine, and on an adaptive Dask cluster."""

import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

from tasks.read.formats import read_document
from tasks.runs.devices import NO_GPU
from tasks.runs.outcomes import RunListener
from tasks.runs.scheduler import RunScheduler
from tests.flows.support import SAME_ROWS, Machine, most_on_one_card, write_image_study
from tests.processes import PATIENCE_SECONDS, is_alive
from tests.tasks.runs.support import (
    Listener,
    StopsOnProgress,
    runs_of,
    write_study,
)
from tests.tasks.runs.test_released import write_project as write_released

pytestmark = pytest.mark.slow

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
LANGUAGE_STUDY = """\
id: text
arms: [{positions: learned}]
trainer: language_model
corpus: {path: text.txt}
config: {layers: 1, width: 16, heads: 1, steps: 30, batch_tokens: 64, max_length: 16}
device: cpu
seeds: 1
"""
COUNTS_VERSES = """
    lines = open(job["corpus"]["files"]["dev"]["source"]).readlines()
    finish(len(lines) / 10)
"""


def project(new_lab, devices):
    lab = new_lab()
    lab.write("remeasure.toml", f'retry_delays = ["1s"]\n[devices]\n{devices}\n')
    write_image_study(lab, seeds=3)
    lab.write("text.txt", "".join(f"line {n % 7} of verse {n % 5}\n" for n in range(2000)))
    lab.write("studies/text.yaml", LANGUAGE_STUDY)
    write_study(lab, COUNTS_VERSES, "corpus: verses\ndevice: cpu\nseeds: 1", name="verses")
    return lab


@pytest.fixture(scope="module")
def local_night(new_lab, shared_server, tmp_path_factory):
    lab = project(new_lab, "gpus = [0, 1]")
    machine = Machine(tmp_path_factory.mktemp("local"))
    machine.hold.touch()
    with (
        patch.dict(os.environ, machine.environment),
        patch("tempfile.tempdir", str(machine.folder)),
        shared_server.night(lab.project) as night,
    ):
        machine.wait_for("began", 2, night)
        machine.hold.unlink()
        night.result(PATIENCE_SECONDS)
    return lab, machine


# As dask-jobqueue's clusters do, it starts a worker only when tasks wait, and ends idle ones.
ADAPTIVE_CLUSTER = """
import sys, time
from distributed import LocalCluster
if __name__ == "__main__":
    cluster = LocalCluster(
        n_workers=0, threads_per_worker=2, resources={"GPU": 1}, local_directory="disk",
        host="127.0.0.1", dashboard_address="127.0.0.1:0", worker_dashboard_address="127.0.0.1:0",
    )
    cluster.adapt(minimum=0, maximum=1, wait_count=60)
    print(f"{cluster.scheduler_address} has {len(cluster.workers)} workers", flush=True)
    time.sleep(3600)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("cluster"))
    (machine.folder / "cluster.py").write_text(ADAPTIVE_CLUSTER)
    with machine.running("python", "cluster.py", CUDA_VISIBLE_DEVICES="0") as started:
        started.wait_to_say("has 0 workers")
        yield machine, re.search(r"(\S+) has 0 workers", started.output)[1]


@pytest.fixture(scope="module")
def cluster_night(new_lab, shared_server, cluster):
    machine, address = cluster
    lab = project(new_lab, f'cluster = "{address}"')
    # With no retries of our own, only Dask can rerun what the lost worker had.
    lab.edit("remeasure.toml", '["1s"]', "[]")
    machine.hold.touch()
    with shared_server.night(lab.project) as night:
        (lost_run,) = machine.wait_for("began", 1, night)
        psutil.Process(lost_run["parent"]).kill()
        machine.wait_for("checkpointed", 1, night)
        machine.hold.unlink()
        night.result(PATIENCE_SECONDS)
    return lab, machine, lost_run


def test_a_night_uses_both_of_two_cards_and_shares_no_slot(local_night):
    _, machine = local_night
    assert {entry["card"] for entry in machine.events("began")[:2]} == {"0", "1"}
    assert (len(machine.events("ended")), most_on_one_card(machine.events())) == (6, 1)


@pytest.mark.parametrize("query", SAME_ROWS)
def test_a_cluster_that_starts_empty_and_loses_a_worker_ends_with_a_local_nights_rows(
    local_night, cluster_night, query
):
    ordered = f"from ({query}) order by all"
    assert cluster_night[0].rows(ordered) == local_night[0].rows(ordered) != []


def test_the_lost_run_is_the_only_one_begun_twice_and_its_trainer_has_ended(cluster_night):
    lab, machine, lost_run = cluster_night
    began = [entry["run"] for entry in machine.events("began")]
    assert sorted(began) == sorted(
        [lost_run["run"], *(it["run"] for it in machine.events("ended"))]
    )
    assert lab.column("select count(distinct run_id) from measured") == [8]
    assert not is_alive(lost_run["pid"])


def test_workers_train_from_their_own_disks_and_send_their_logs_back(cluster_night):
    lab, machine, _ = cluster_night
    for entry in machine.events("ended"):
        own_disk = machine.folder / "disk"
        assert Path(entry["cwd"]).is_relative_to(own_disk)
        assert Path(entry["data"]).is_relative_to(own_disk)
        assert "training seed" in (lab.project.workdir(entry["run"]) / "log.txt").read_text()


def run_on_cluster(lab, address, runs, listener=None, delays=()):
    from flows.executors.dask import DaskExecutor

    with closing(DaskExecutor(lab.project, address, runs_per_gpu=1)) as executor:
        return RunScheduler([executor], 600, delays, listener or RunListener()).work(runs)


def test_a_crash_on_a_worker_brings_its_log_back(lab, cluster):
    (outcome,) = run_on_cluster(
        lab, cluster[1], runs_of(lab, "sys.exit('out of cheese')", "seeds: 1")
    )
    assert outcome.detail.startswith("On the Dask cluster: The trainer exited")
    assert outcome.detail.endswith(f"Its log is .remeasure/runs/{outcome.run.run_id}/log.txt.")
    assert (lab.project.workdir(outcome.run.run_id) / "log.txt").read_text() == "out of cheese\n"


def test_a_stopped_night_has_its_remote_run_checkpoint_and_the_next_goes_on(
    lab, cluster_night, cluster
):
    script = """
        if (workdir / "checkpoint").exists():
            sys.exit(finish(70.0))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit((workdir / "checkpoint").touch()))
        (workdir / "progress.json").write_text('{"step": 1, "steps": 4}')
        time.sleep(600)
    """
    runs = runs_of(lab, script, "seeds: 1")
    assert run_on_cluster(lab, cluster[1], runs, StopsOnProgress())[0].state == "waiting"
    assert run_on_cluster(lab, cluster[1], runs)[0].record.metrics[0].value == 70


def test_data_of_many_pieces_arrives_whole_and_is_sent_once(lab, cluster_night, cluster):
    script = """
        data = pathlib.Path(job["corpus"]["path"])
        sizes = {path.name: str(path.stat().st_size) for path in data.iterdir()}
        finish(versions=sizes | {"inode": str((data / "big").stat().st_ino)})
    """
    lab.write("data/empty", "")
    (lab.root / "data/big").write_bytes(bytes(range(256)) * 2**16)
    runs = runs_of(lab, script, "seeds: 2\ncorpus: {path: data}")
    first, second = (run_on_cluster(lab, cluster[1], [run])[0].record.versions for run in runs)
    assert first == second == {"empty": "0", "big": str(2**24), "inode": first["inode"]}


def test_data_past_the_limit_is_read_where_it_is(lab, cluster, monkeypatch):
    monkeypatch.setattr("tasks.runs.remote.bundles.MOST_BYTES", 3)
    lab.write("data/a.bin", "four")
    script = "finish(versions={'data': job['corpus']['path']})"
    runs = runs_of(lab, script, "seeds: 1\ncorpus: {path: data}")
    (outcome,) = run_on_cluster(lab, cluster[1], runs)
    assert outcome.record.versions == {"data": str(lab.root / "data")}


def test_released_outputs_are_rescored_on_a_worker(lab, cluster):
    outcomes = run_on_cluster(lab, cluster[1], write_released(lab).plan())
    assert [outcome.state for outcome in outcomes] == ["finished"] * 2
    assert (lab.check(), lab.plan()) == ("", [])


def test_a_gpu_run_waits_on_a_cluster_of_cores_and_outlasts_a_killed_scheduler(lab, tmp_path):
    machine = Machine(tmp_path)
    write_image_study(lab, seeds=1)
    machine.hold.touch()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, listener, runs = f"tcp://127.0.0.1:{port}", Listener(), lab.plan()[:1]
    with ThreadPoolExecutor(1) as background, ExitStack() as running:
        running.callback(listener.stop_requested.set)

        def start(*arguments, ready):
            process = running.enter_context(machine.running("dask", *arguments, *LOOPBACK))
            process.wait_to_say(ready)
            return process

        def start_worker(*options):
            start("worker", address, "--no-nanny", *options, ready="Registered to")

        scheduler = start("scheduler", "--port", port, ready="Scheduler at")
        start_worker()
        assert run_on_cluster(lab, address, runs)[0].detail == NO_GPU

        start_worker("--resources", "GPU=1")
        night = background.submit(run_on_cluster, lab, address, runs, listener, [0, 0, 600])
        machine.wait_for("began", 1, night)
        scheduler.kill()
        machine.wait_for("checkpointed", 1, night)
        machine.hold.unlink()
        start("scheduler", "--port", port, ready="Scheduler at")
        start_worker("--resources", "GPU=1")
        assert [outcome.state for outcome in night.result(PATIENCE_SECONDS)] == ["finished"]
    assert (len(machine.events("ended")), most_on_one_card(machine.events())) == (1, 1)


def test_papers_are_read_on_the_cluster_and_a_fault_is_still_named(lab, cluster, monkeypatch):
    lab.write("remeasure.toml", f'[devices]\ncluster = "{cluster[1]}"\n')
    lab.write("in/first.md", "| Model | BLEU |\n|---|---|\n| Base | 27.3 |\n| Big | 28.4 |\n")
    lab.write(
        "in/second/main.tex", r"\documentclass{article}\begin{document}\input{t}\end{document}"
    )
    lab.write("in/second/t.tex", r"\begin{tabular}{lr}Model & F1\\ A & 1.5\\ B & 2.5\end{tabular}")
    lab.write("in/third.pdf", "not a PDF")
    for name in ("first.md", "second/main.tex", "third.pdf"):
        lab.write(f"papers/{name[:5]}.yaml", f"id: {name[:5]}\nsource: in/{name}\n")
    monkeypatch.setattr("tasks.load.parallel_reading._FEWEST_BYTES_FOR_WORKERS", 0)
    with patch("tasks.load.document_cache.read_document", wraps=read_document) as read_here:
        problems = lab.check()
    assert {call.args[1] for call in read_here.call_args_list} == {"in/third.pdf"}
    assert "in/third.pdf" in problems
    assert lab.column("select value from reported order by value") == [1.5, 2.5, 27.3, 28.4]


def test_runs_wait_when_no_scheduler_answers(lab, monkeypatch):
    monkeypatch.setattr("tasks.project.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        (outcome,) = run_on_cluster(lab, address, runs_of(lab, "finish()", "seeds: 1"))
    assert (outcome.state, outcome.detail) == ("waiting", f"no Dask scheduler answers at {address}")
