"""Studies that evaluate a checkpoint, as far as no model has to run."""

import json

import pytest

from models.protocol.scoring_rules import Protocol

PAPER = """\
id: kim
tables:
  - id: main
    metric: accuracy
    grid: |
      |       | LAMBADA | PIQA |
      | Small | 60.1    | 70.0 |
      | Large | 44.4    | 75.0 |
    columns:
      LAMBADA: {dataset: LAMBADA, shots: 0}
      PIQA: {dataset: PIQA, shots: 5}
claims:
  - {id: gap, treatment: Small, baseline: Large, column: LAMBADA, credits: []}
  - {id: text, kind: value, value: "91.3", metric: accuracy, dataset: SST-2}
  - {id: table, kind: value, value: "91.06", metric: accuracy, dataset: SST-2}
"""
SMALL = "kim/main/Small/LAMBADA"
ROWS = {"Small": {"model": "lab/small"}, "Large": {"model": "lab/large"}}
HARNESS = {"task": "lambada_openai", "model": "lab/small"}


@pytest.fixture(scope="module")
def project(new_lab):
    lab = new_lab()
    lab.write("papers/kim.yaml", PAPER)
    return lab


@pytest.fixture
def kim(project):
    yield project
    for path in (*project.root.glob("studies/*"), *project.root.glob("results/*.json")):
        path.unlink()


def study(lab, config=HARNESS, **keys):
    content = {"id": "rerun", "tests": [SMALL], "trainer": "lm_eval", "config": config, **keys}
    lab.write(f"studies/{content['id']}.yaml", json.dumps(content))


def verdicts(lab):
    assert lab.check() == ""
    rows = lab.rows("from reported_vs_measured where seeds > 0")
    return {it["reported"]: it for it in rows}


def test_one_evaluation_of_each_row_gives_verdicts_that_name_the_scoring_rule(kim):
    study(kim, {"task": "lambada_openai", "rows": ROWS}, tests=["kim/gap"])
    runs = kim.plan()
    assert {(it.arm, it.config["model"], it.config["shots"], it.scale) for it in runs} == {
        ("Small", "lab/small", 0, "rescored"),
        ("Large", "lab/large", 0, "rescored"),
    }
    protocol = Protocol(model="lab/x@1", rule="the last word", examples=9, out_of=9, shots=0)
    scores = {"Small": [40.0], "Large": [44.47]}
    kim.measure(scores, planned=runs, signature=protocol.signature, note=protocol.sentence)
    found = verdicts(kim)
    assert {value: it["verdict"] for value, it in found.items()} == {
        60.1: "not_reproduced",
        44.4: "reproduced",
    }
    assert found[60.1]["reason"].endswith("by the last word, with 0 shots, on all 9 examples.")
    (ticket,) = kim.column("select title from tickets where check_name = 'not_reproduced'")
    assert "60.1" in ticket


def test_a_subset_is_reduced_whatever_the_study_says(kim):
    study(kim, HARNESS | {"limit": 20}, scale="full")
    kim.measure({"Small": [40.0]}, planned=kim.unrun())
    ((_, cell),) = verdicts(kim).items()
    assert (cell["scale"], cell["verdict"]) == ("reduced", "not_comparable")


def test_two_figures_for_one_checkpoint_share_a_run(kim):
    keys = {"trainer": "hf_classification", "corpus": "sst2", "tests": ["kim/text", "kim/table"]}
    study(kim, {"model": "lab/small"}, **keys)
    (run,) = kim.unrun()
    assert (run.dataset, run.config["split"]) == ("SST-2", "dev")
    kim.measure({run.arm: [100 * 794 / 872]}, planned=[run])
    assert {value: it["verdict"] for value, it in verdicts(kim).items()} == {
        91.3: "inconclusive",
        91.06: "reproduced",
    }


def test_a_folder_counts_by_its_content_and_the_batch_size_not_at_all(kim):
    for folder, text in {"first": "{}", "copy": "{}", "other": "{ }"}.items():
        kim.write(f"{folder}/config.json", text)
        same = {"batch_size": 2, "dtype": "float32"} if folder == "copy" else {}
        study(kim, HARNESS | {"model": folder} | same, id=folder)
    ids = {run.study_id: run.run_id for run in kim.unrun()}
    assert ids["first"] == ids["copy"] != ids["other"]


FAULTS = [
    ({"task": "piqa"}, {}, "config: The lm_eval trainer needs a `model`."),
    (HARNESS | {"shot": 1}, {}, "config.shot: The lm_eval trainer has no such setting; did you"),
    (HARNESS | {"limit": 0.5}, {}, "config.limit: It must be a whole number"),
    (HARNESS | {"shots": 5}, {}, 'config.shots: The tested cells of "Small" have 0 shots'),
    (HARNESS | {"model": "./gone"}, {}, "config.model: There is no folder"),
    (HARNESS | {"trust_remote_code": True}, {}, "Give the `revision` whose code you trust"),
    (HARNESS, {"tests": ["kim/gap"]}, "name the same model"),
    (HARNESS | {"rows": {"Smal": {}}}, {}, "No tested claim has this row"),
    ({"model": "a/b"}, {"trainer": "hf_classification"}, "needs a `corpus`"),
    ({"model": "a/b"}, {"trainer": "hf_translation", "corpus": "sst2"}, "two languages"),
]


def test_a_faulty_study_is_refused_with_the_fix(kim):
    for at, (config, keys, _) in enumerate(FAULTS):
        study(kim, config, id=f"s{at}", **keys)
    problems = kim.check().splitlines()
    for at, (*_, expected) in enumerate(FAULTS):
        (problem,) = [it for it in problems if it.startswith(f"studies/s{at}.yaml")]
        assert expected in problem
