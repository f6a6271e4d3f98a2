import shutil

import pytest
import yaml

from tasks.add.hub_names import HARNESS_TASKS, LANGUAGE_MODELS, TRANSLATORS
from tasks.add.study_draft import write_study
from tasks.project.problems import InputError
from tasks.resolve.vocabulary import Vocabulary
from warehouse.snapshots import reading

SOURCE = """\
# Small models

## Results

On PIQA, Pythia-410M outperforms Pythia-160M by 5.0 points (Table 1).

Table 1: Accuracy of language models, 5-shot.

| Model | PIQA | GSM8K |
|---|---|---|
| Pythia-160M | 62.0 | 1.5 |
| Pythia-410M | 67.0 | 2.5 |
| Ours: "new" #1 | 69.0 | 3.5 |
"""


@pytest.fixture(scope="module")
def project(new_lab):
    lab = new_lab()
    lab.write("kim.md", SOURCE)
    lab.write("papers/vision.yaml", lab.vision_paper)
    assert lab.command("add", "kim.md").status == 0
    assert lab.check() == ""
    return lab


@pytest.fixture
def kim(project):
    yield project
    for folder in ("studies", "results"):
        shutil.rmtree(project.root / folder, ignore_errors=True)


def cell_of(lab, value):
    return lab.column("select cell_id from results where value = ?", value)[0]


def drafted(lab, subject, kind=None, model=None):
    with reading(lab.project.warehouse) as reader:
        path, draft = write_study(lab.project, reader, subject, kind, model)
    return yaml.safe_load(path.read_text(encoding="utf-8")), draft.to_fill


def test_the_draft_for_an_inferred_cell_runs_as_it_is_and_gives_that_cell_a_verdict(kim):
    cell = cell_of(kim, 62)
    assert "Drafted" in kim.command("draft-study", cell).out
    (run,) = kim.unrun()
    assert (run.trainer.name, run.dataset) == ("lm_eval", "PIQA")
    assert run.config == {"model": "EleutherAI/pythia-160m", "task": "piqa", "shots": 5}
    kim.measure({run.arm: [62.02]}, study=run.study_id, planned=[run])
    assert kim.check() == ""
    judged = kim.rows("select cell_id, verdict from reported_vs_measured where seeds > 0")
    assert judged == [{"cell_id": cell, "verdict": "reproduced"}]


def test_each_row_of_an_extracted_claim_gets_its_model(kim):
    query = "select paper_id || '/' || claim_id from claims where method = 'rule'"
    assert drafted(kim, kim.column(query)[0])[1] == []
    assert {run.config["model"] for run in kim.unrun()} == {
        "EleutherAI/pythia-160m",
        "EleutherAI/pythia-410m",
    }


def test_what_is_not_known_is_left_to_fill_and_no_file_is_replaced(kim):
    cell = cell_of(kim, 3.5)
    first, to_fill = drafted(kim, cell)
    assert (first["tests"], first["config"]["task"], to_fill) == ([cell], "gsm8k", ["model"])
    second, to_fill = drafted(kim, cell, model="lab/new")
    assert (second["id"], second["config"]["model"]) == (f"{first['id']}-2", "lab/new")
    assert to_fill == []


def test_a_claim_about_training_gets_a_command(kim):
    study, to_fill = drafted(kim, "vision/gain")
    assert (study["scale"], to_fill) == ("reduced", ["command", "output"])


def test_an_unknown_subject_gets_a_suggestion(kim):
    with pytest.raises(InputError, match=r'no claim or cell "vision/gian".*vision/gain'):
        drafted(kim, "vision/gian")


def test_each_name_with_a_repository_or_a_task_is_one_thing_in_the_catalogue():
    vocabulary = Vocabulary()
    systems = [*LANGUAGE_MODELS, *TRANSLATORS]
    assert [it for it in systems if not vocabulary.system(it).canonical] == []
    assert [it for it in HARNESS_TASKS if not vocabulary.dataset(it).canonical] == []
    assert len({vocabulary.system(it).key for it in systems}) == len(systems)
