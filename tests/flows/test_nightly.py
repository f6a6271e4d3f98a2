"""Whole nights, through the installed command, with real Prefect servers and the real trainer."""

import json
import os
import random
import signal
import sqlite3
import sys
from contextlib import ExitStack, closing

import duckdb
import psutil
import pytest

from tests.processes import Command, survivors

TRANSLATION_STUDY = """\
id: tiny
tests: [nguyen2019/post-norm-wmt14]
corpus: {path: data, source: low, target: up}
config: {layers: 1, width: 32, heads: 2, subwords: 60, steps: 800, batch_tokens: 200,
  learning_rate: 0.01, warmup_steps: 20, beam: 1}
seeds: 1
"""
COMMAND_TRAINER = """\
import json, pathlib, sys, time
import models, tasks
job = json.load(open(sys.argv[1]))
with open("calls.log", "a") as calls:
    print(job["run_id"], file=calls)
if job["config"].get("crash"):
    sys.exit("out of cheese")
while job["config"].get("slow") and pathlib.Path("hold").exists():
    time.sleep(0.05)
value = 70 + 2 * (job["factors"]["augment"] == "mixup") + job["seed"] / 10
metrics = [{"name": "accuracy", "value": value, "split": "test"}]
json.dump({"format": 1, "status": "completed", "metrics": metrics}, open(sys.argv[2], "w"))
"""


def command_study(name, more):
    trainer = json.dumps({"command": [sys.executable, "train.py"]})
    return f"id: {name}\ntests: [vision/gain]\ntrainer: {trainer}\n{more}"


def start_night(lab, **environment):
    return Command("remeasure", "nightly", cwd=lab.root, PYTHONPATH=lab.root, **environment)


def calls(lab):
    return (lab.root / "calls.log").read_text().split()


def stored(lab):
    files = [lab.project.journal, *lab.project.results.glob("*.json")]
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture(scope="module")
def first_night(new_lab):
    """The starter's papers and an image paper, in a folder with its own `models` and `tasks`."""
    lab = new_lab(empty=False)
    for study in (lab.root / "studies").iterdir():
        study.unlink()
    for theirs in ("models/__init__.py", "tasks.py"):
        lab.write(theirs, "OWNER = 'the researcher'")
    words, choose = ["red", "green", "cat", "dog", "runs", "sits", "here"], random.Random(0)
    for split, count in (("train", 600), ("dev", 20), ("test", 20)):
        text = "".join(" ".join(choose.sample(words, 5)) + "\n" for _ in range(count))
        lab.write(f"data/{split}.low", text)
        lab.write(f"data/{split}.up", text.upper())
    lab.write("studies/tiny.yaml", TRANSLATION_STUDY)
    lab.write("papers/vision.yaml", lab.vision_paper)
    lab.write("train.py", COMMAND_TRAINER)
    lab.write("studies/images.yaml", command_study("images", "seeds: 5"))
    lab.write(
        "studies/crash.yaml",
        command_study("crash", "config: {crash: true}\nseeds: 1\nseparate: false"),
    )

    with start_night(lab) as night:
        output = night.succeeds()
    (lab.root / "studies/crash.yaml").unlink()
    return lab, output


def test_tickets_come_before_the_runs_and_the_summary_after(first_night):
    _, output = first_night
    landmarks = ["average in LIT-640", "16 runs to do", "8 more runs", "Verdicts", "tickets show"]
    places = [output.index(landmark) for landmark in landmarks]
    assert places == sorted(places)
    assert "Flow run" not in output


def test_the_real_trainer_learned_and_was_scored(first_night):
    lab, _ = first_night
    runs = lab.rows("from measured where study_id = 'tiny' and metric = 'bleu' and split = 'test'")
    assert sorted(run["factors"]["placement"] for run in runs) == ["post", "pre"]
    for run in runs:
        assert (run["status"], run["scale"], run["dataset"]) == ("completed", "reduced", "data")
        assert run["value"] > 20
        assert "tok:13a" in run["signature"]
        assert "torch" in run["versions"]
    assert lab.column("select count(*) from measured where point['step'] is not null")[0] > 0
    verdicts = lab.column("select verdict from reported_vs_measured where study_id = 'tiny'")
    assert verdicts == ["not_comparable"] * 2


def test_the_measured_effects_reach_the_ticket_and_the_report(first_night):
    lab, _ = first_night
    (message,) = lab.column("select message from tickets where subject = 'vision/gain'")
    assert "augment (crop → mixup): +2.00 accuracy (99.33% interval" in message
    assert "augment (crop → mixup): +2.00" in lab.project.report.read_text()


def test_each_run_is_a_prefect_task_named_after_it(first_night):
    lab, _ = first_night
    with closing(sqlite3.connect(lab.project.home / "prefect/prefect.db")) as embedded:
        names = embedded.execute("select name from task_run").fetchall()
    assert ("tiny · PreNorm + LayerNorm · seed 1",) in names


def test_a_crashed_run_is_shown_and_does_not_fail_the_night(first_night):
    lab, output = first_night
    assert "2 runs of crash crashed" in output
    assert "out of cheese" in output
    shared = (lab.project.report, *lab.project.nights.iterdir())
    for path in (*shared, *lab.project.home.glob("prefect/prefect.db*")):
        assert b"out of cheese" not in path.read_bytes(), path
    night = lab.rows("from nights")[0]
    assert (night["runs_finished"], night["runs_crashed"]) == (22, 2)
    assert [night["tickets_opened"]] == lab.column("select count(*) from tickets")


@pytest.mark.slow
def test_during_a_night_the_warehouse_answers_and_ctrl_c_leaves_nothing_running(first_night):
    lab, _ = first_night
    before, calls_before = stored(lab), len(calls(lab))
    hold = lab.write("hold", "")
    lab.write("studies/slow.yaml", command_study("slow", "config: {slow: true}"))
    with start_night(lab) as night, ExitStack() as afterwards:
        afterwards.callback(hold.unlink)
        afterwards.callback((lab.root / "studies/slow.yaml").unlink)
        night.wait_until(lambda: len(calls(lab)) > calls_before)
        children = night.family()[1:]
        with duckdb.connect(lab.root / "warehouse.duckdb", read_only=True) as plain:
            theirs = plain.sql("select claim_id, verdict from claim_verdicts").fetchall()
            ours = lab.command("sql", "from claim_verdicts", "--format", "json").json
            assert theirs == [(row["claim_id"], row["verdict"]) for row in ours]
            rival = lab.command("nightly")
            assert (rival.status, "Another night is running" in rival.err) == (1, True)

            listening = [
                connection.laddr.ip
                for child in children
                for connection in child.net_connections()
                if connection.status == psutil.CONN_LISTEN
            ]
            assert set(listening) == {"127.0.0.1"}
            (server,) = [child for child in children if "flows.server_process" in child.cmdline()]
            assert server.environ()["PREFECT_SERVER_ANALYTICS_ENABLED"].lower() == "false"

            os.killpg(night.pid, signal.SIGINT)
            assert night.status() == 1, night.output
    assert "left for later" in night.output
    assert not survivors(children)
    assert stored(lab) == before


@pytest.mark.slow
def test_a_second_night_on_the_users_server_repeats_no_run_and_no_ticket(
    first_night, shared_server
):
    lab, _ = first_night
    before = stored(lab), calls(lab)

    def added(kind):
        return [row for row in shared_server.all(kind) if row["id"] not in earlier]

    earlier = {row["id"] for kind in ("flow_runs", "artifacts") for row in shared_server.all(kind)}
    with start_night(lab, **shared_server.environment) as night:
        output = night.succeeds()
    # Other tests' deployments may have had runs planned meanwhile.
    flow_ids = [run["flow_id"] for run in added("flow_runs") if not run["deployment_id"]]
    names = [shared_server.call("GET", f"flows/{flow_id}")["name"] for flow_id in flow_ids]
    assert sorted(names) == ["nightly", "reproduce", "review"]
    assert any("## " in it["data"] and it["type"] == "markdown" for it in added("artifacts"))
    assert "No run is left to do" in output
    assert (stored(lab), calls(lab)) == before
