import json
import signal
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest
import torch

from models.training.step import Learner
from models.translation.__main__ import main
from tasks.runs.failures import is_transient
from tests.models.support import make_job

ROOT = Path(__file__).parents[2]


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def test_the_language_model_runs_as_a_command_in_silence(toy_corpus, tmp_path):
    make_job(toy_corpus, tmp_path / "work", steps=80).write(tmp_path / "job")
    done = python("-m", "models.language_model", tmp_path / "job", tmp_path / "result")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    result = json.loads((tmp_path / "result").read_text())
    assert (result["format"], result["status"]) == (1, "completed")


def test_the_protocol_and_scoring_load_without_torch():
    script = "import sys, models.{}; print(*sorted({{'numpy', 'torch'}} & set(sys.modules)))"
    assert python("-c", script.format("protocol")).stdout == "\n"
    assert python("-c", script.format("scoring")).stdout in ("\n", "numpy\n")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("{", "cannot read the job"),
        ({"format": 2}, "is not a job of format 1"),
        ({"seed": "1"}, "the job needs seed, as a whole number"),
        ({"seed": -1}, "the seed must be from 0"),
        ({"factors": {"norm": "batch"}}, "norm: must be one of"),
        ({"corpus": {}}, "the corpus has no source file for the train split"),
        ({"device": "tpu"}, "the device must be cpu or cuda, not tpu"),
        ({"device": "cuda"}, "finds no card"),
    ],
)
def test_a_bad_job_gets_one_line(change, message, toy_corpus, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    job = asdict(make_job(toy_corpus, tmp_path))
    (tmp_path / "job").write_text(change if isinstance(change, str) else json.dumps(job | change))
    assert main([str(tmp_path / "job"), str(tmp_path / "result")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "result").exists()


def test_a_run_that_finds_its_card_full_is_tried_again(toy_corpus, tmp_path, capsys, monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Process 7 has 79 GiB memory in use.")

    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(Learner, "step", full)
    make_job(toy_corpus, tmp_path).write(tmp_path / "job")
    status = main([str(tmp_path / "job"), str(tmp_path / "result")])
    (line,) = capsys.readouterr().err.splitlines()
    assert is_transient(status, "") and is_transient(1, line)
    assert line.endswith("Process 7 has 79 GiB memory in use.")
