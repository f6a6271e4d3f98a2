"""The example project, with its own trainer."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean

import pytest
import yaml

from tests.tasks.runs import stand_in_slurm

EXAMPLE = Path(__file__).parents[2] / "examples" / "spirals"
TRAINER = EXAMPLE / "trainer" / "train.py"
CONFIG = yaml.safe_load((EXAMPLE / "studies/spirals.yaml").read_text())["config"]
BASELINE = {"activation": "tanh", "optimizer": "sgd"}


def job(workdir, factors=BASELINE, seed=1, **config):
    workdir.mkdir(exist_ok=True)
    fields = {"factors": factors, "seed": seed, "config": CONFIG | config, "workdir": str(workdir)}
    (workdir / "job.json").write_text(json.dumps(fields))
    return [workdir / "job.json", workdir / "result.json"]


def score(workdir):
    return json.loads((workdir / "result.json").read_text())["metrics"][0]["value"]


def wait_until(condition, process):
    deadline = time.monotonic() + 400
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)


def test_the_trainer_checkpoints_on_sigterm_and_resumes_to_the_same_result(tmp_path):
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    with subprocess.Popen([sys.executable, TRAINER, *job(parts, epochs=10**6)]) as trainer:
        try:
            wait_until((parts / "progress.json").exists, trainer)
        finally:
            trainer.terminate()
    assert (trainer.returncode, (parts / "result.json").exists()) == (75, False)
    epochs = json.loads((parts / "progress.json").read_text())["step"] + 3
    said = [
        subprocess.check_output([sys.executable, TRAINER, *job(workdir, epochs=epochs)], text=True)
        for workdir in (whole, parts)
    ]
    assert ["Resuming" in it for it in said] == [False, True]
    assert score(parts) == score(whole)


@pytest.mark.parametrize("command", [["sbatch", "--wait", "train.sbatch"], ["sh", "submit.sh"]])
def test_the_readmes_slurm_scripts_pass_the_job_on(tmp_path, command):
    readme = (EXAMPLE / "README.md").read_text()
    assert f"command: [{', '.join(command)}]" in readme
    _, batch, submit = re.findall(r"```sh\n(.*?)```", readme, re.DOTALL)
    for name, text in (("train.sbatch", batch), ("submit.sh", submit)):
        (tmp_path / name).write_text(text)
    shutil.copy(TRAINER, tmp_path)
    environment = stand_in_slurm.install(tmp_path / "slurm")
    environment["PATH"] += f"{os.pathsep}{Path(sys.executable).parent}"
    run = tmp_path / "a run"
    subprocess.run([*command, *job(run, epochs=1)], cwd=tmp_path, env=environment, check=True)
    assert 0 < score(run) < 100


@pytest.mark.slow
def test_the_reported_table_is_the_trainers_own_output(tmp_path):
    (table,) = yaml.safe_load((EXAMPLE / "papers/spirals.yaml").read_text())["tables"]
    printed = dict(re.findall(r"\| (\w+) +\| ([\d.]+)", table["grid"]))
    for label, row in table["rows"].items():
        scores = []
        for seed in (101, 102, 103):
            arguments = job(tmp_path, row["factors"], seed)
            subprocess.run([sys.executable, TRAINER, *arguments], check=True)
            scores.append(score(tmp_path))
        assert f"{mean(scores):.1f}" == printed[label]


@pytest.mark.slow
def test_from_plan_to_verdict_and_ticket_across_a_killed_night(lab):
    shutil.copytree(EXAMPLE, lab.root, dirs_exist_ok=True)
    assert len(lab.command("plan", "--format", "json").json) == 12
    old = lab.write(lab.project.workdir("d" * 16) / "checkpoint.pickle", "")
    os.utime(old, (0, 0))
    environment = {key: it for key, it in os.environ.items() if not key.startswith("PREFECT")}
    nightly = [Path(sys.executable).with_name("remeasure"), "-C", lab.root, "nightly"]

    def status(**wanted):
        rows = lab.command("status", "--format", "json").json
        return [row for row in rows if wanted.items() <= row.items()]

    def frozen_midway():
        """Stopped, the night stays as `status` saw it."""
        if not any(lab.project.results.glob("*.json")):
            return False
        night.send_signal(signal.SIGSTOP)
        os.waitpid(night.pid, os.WUNTRACED)
        running = status(kind="run", state="running")
        if any(not any(lab.project.results.glob(f"{it['run_id']}_*")) for it in running):
            return True
        night.send_signal(signal.SIGCONT)
        return False

    with subprocess.Popen(nightly, env=environment) as night:
        try:
            wait_until(frozen_midway, night)
        finally:
            night.kill()
    (killed,) = status(kind="last_night", state="interrupted")
    assert killed["runs_finished"] == len([*lab.project.results.glob("*.json")])
    assert killed["runs_interrupted"] == len(status(kind="run", state="interrupted")) > 0

    subprocess.run(nightly, env=environment, check=True, timeout=900)
    nights = lab.rows("from nights")
    assert [it["state"] for it in nights] == ["interrupted", "finished"]
    assert [it["runs_finished"] for it in nights] == [
        killed["runs_finished"],
        20 - killed["runs_finished"],
    ]
    assert [row["night_id"] for row in status()] == [nights[1]["night_id"]]
    assert not old.exists()

    assert lab.column("select verdict from claim_verdicts") == ["same_direction"]
    effects = {it["factor"]: it["verdict"] for it in lab.rows("from factor_effects")}
    assert (effects["optimizer"], effects["activation"]) == ("increase", "inconclusive")
    (ticket,) = lab.rows("from tickets")
    assert (ticket["check_name"], ticket["status"]) == ("confounded_comparison", "open")
    assert "optimizer (sgd → momentum): +" in ticket["message"]
