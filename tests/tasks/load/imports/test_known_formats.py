"""lm-eval's results and trainer_state.json, imported with no flags for their columns."""

import json
import shutil

import pytest

from tasks import steps
from tasks.import_runs import import_file
from tasks.load.imports.columns import Flags
from tasks.project.problems import InputError
from warehouse.writer import writing

PAPER = """\
id: kim
tables:
  - id: main
    metric: accuracy
    grid: |
      |      | quiz | riddles |
      | Ours | 60.1 | 30.0    |
    columns:
      quiz: {shots: 0}
      riddles: {shots: 5}
"""
CELL = ["paper=kim", "row=Ours", "column=quiz"]


def results(effective=50, tasks=("quiz",)):
    scores = {"alias": "x", "acc,none": 0.006, "acc_stderr,none": "N/A", "acc_norm,none": 0.601}
    config = {"output_type": "multiple_choice", "validation_split": "validation"}
    return {
        "results": dict.fromkeys(tasks, scores),
        "configs": dict.fromkeys(tasks, config),
        "n-shot": dict.fromkeys(tasks, 0),
        "n-samples": {it: {"original": 50, "effective": effective} for it in tasks},
        "config": {"model_revision": "v1", "model_sha": "", "fewshot_seed": 7},
        "model_name": "lab/small",
    }


@pytest.fixture(scope="module")
def project(new_lab):
    lab = new_lab()
    lab.write("papers/kim.yaml", PAPER)
    return lab


@pytest.fixture
def kim(project):
    yield project
    shutil.rmtree(project.project.results, ignore_errors=True)


def store(lab, content, **flags):
    path = lab.write("results.json", json.dumps(content))
    return import_file(lab.project, path, path.name, Flags(**flags))


def measured(lab, columns):
    steps.ingest_files(lab.project)
    with writing(lab.project.warehouse) as writer:
        rows = writer.rows(f"select {columns} from measured order by all")
    return [tuple(row.values()) for row in rows]


def test_lm_evals_results_need_no_flag_and_a_subset_is_reduced(kim):
    store(kim, results(effective=20))
    signature = "checkpoint:lab/small@v1|shots:0|examples:20|of:50"
    assert measured(kim, "metric, value, dataset, scale, seed, signature[:49]") == [
        ("acc_norm", 60.1, "quiz", "reduced", 7, signature),
        ("accuracy", 0.6, "quiz", "reduced", 7, signature),
    ]


def test_a_chosen_score_is_judged_against_a_cell_under_its_rule(kim):
    store(kim, results(tasks=("quiz", "other")), constants=CELL, task="quiz", score="acc_norm")
    assert kim.check() == ""
    (cell,) = kim.rows("from reported_vs_measured where seeds > 0")
    assert (cell["measured"], cell["scale"], cell["verdict"]) == (60.1, "rescored", "reproduced")
    assert "acc_norm on quiz (normalized log-likelihood" in cell["reason"]


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        (results(20), {"constants": ["scale=full"]}, "ran on a subset"),
        (results(tasks=("a", "b")), {"constants": CELL}, "Choose one with --task"),
        (results(), {"score": "f1"}, '--score names "f1"'),
        (results(), {"constants": [*CELL[:2], "column=riddles"]}, "It has 0 shots, and kim/"),
        (results() | {"results": []}, {}, "not laid out as lm-eval's results"),
        ({"log_history": [{"step": 1, "loss": 2}]}, {}, "Its log has no evaluation"),
    ],
)
def test_what_cannot_be_compared_is_refused(kim, content, flags, expected):
    with pytest.raises(InputError, match=expected):
        store(kim, content, **flags)


def test_a_trainer_states_evaluations_are_found_and_declared_fractions_converted(kim):
    log = [
        {"step": 5, "loss": 2},
        {"step": 5, "eval_loss": 0.9, "eval_accuracy": 0.5, "eval_runtime": 3},
        {"step": 10, "eval_loss": 0.7, "eval_accuracy": 0.6, "eval_runtime": 3},
    ]
    constants = [*CELL, "seed=1", "scale=full", "unit=fraction"]
    store(kim, {"eval_steps": 5, "log_history": log}, constants=constants, last=True)
    assert [it for it in measured(kim, "metric, value, point") if not it[2]] == [
        ("accuracy", 60.0, None),
        ("loss", 0.7, None),
    ]


def test_the_real_output_of_lm_eval_is_read(kim, shared):
    import_file(kim.project, shared / "evaluation/lm-eval/results.json", "results.json", Flags())
    accuracy, perplexity = measured(kim, "metric, round(value, 2), scale, scoring")
    assert accuracy == ("accuracy", 40.0, "reduced", "greedy match")
    assert perplexity == ("perplexity", 43.9, "reduced", None)
