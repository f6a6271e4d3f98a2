"""The example projects that evaluate released checkpoints. No test here downloads them."""

import json
import shutil
from itertools import product
from pathlib import Path

from tests.tasks.runs.support import attempt

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_each_example_has_one_evaluation_of_a_pinned_revision(lab):
    for name, folder in product(("distilbert-sst2", "gpt2-lambada"), ("papers", "studies")):
        shutil.copytree(EXAMPLES / name / folder, lab.root / folder, dirs_exist_ok=True)
    runs = [(run.scale, run.dataset, len(run.config["revision"])) for run in lab.unrun()]
    assert runs == [("rescored", "SST-2", 40), ("rescored", "LAMBADA", 40)]


def test_without_the_extra_or_its_folder_a_study_waits_with_the_reason(lab, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['transformers'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    lab.write("tiny/config.json", "{}")
    study = {"id": "s", "trainer": "lm_eval", "config": {"model": "tiny", "task": "piqa"}}
    lab.write("studies/s.yaml", json.dumps(study))
    (run,) = lab.unrun()
    outcome = attempt(lab, run)
    assert outcome.state == "waiting" and "install the extra remeasure[eval]" in outcome.detail
    lab.write("tiny/config.json", "{ }")
    outcome = attempt(lab, run)
    assert outcome.state == "waiting" and "changed since it was planned" in outcome.detail
