from dataclasses import asdict

import pytest

from tasks import steps
from tasks.load.studies import study_rows
from tasks.project.problems import InputError
from tasks.project.yaml_files import parse_yaml
from tasks.resolve.vocabulary import Vocabulary
from warehouse.writer import writing

STUDY = """\
id: s
tests: [henry2020/qknorm-average]
corpus: verses
config: {width: 32}
"""
RELEASED_STUDY = """\
id: no-warmup-small
tests: [nguyen2019/post-norm-fails-without-warmup]
corpus: verses
config: {width: 48, feed_forward: 48, heads: 1, steps: 420, batch_tokens: 550,
  learning_rate: 0.004, validate_every: 210, beam: 1}
"""
UNCLEAR_PAPER = """\
id: unclear
tables:
  - id: t
    metric: bleu
    grid: |
      |                     | x |
      | Ours                | 3 |
      | Theirs              | 2 |
      | QKNorm + LayerNorm  | 2 |
      | ScaleNorm           | 1 |
claims:
  - {id: same, treatment: Ours, baseline: Theirs, credits: norm}
  - {id: one-sided, treatment: QKNorm + LayerNorm, baseline: ScaleNorm, credits: attention}
"""


@pytest.fixture(scope="module")
def starter(new_lab):
    lab = new_lab(empty=False)
    lab.write("papers/unclear.yaml", UNCLEAR_PAPER)
    steps.ingest_files(lab.project)
    return lab


def rows(lab, text):
    with writing(lab.project.warehouse) as writer:
        loaded = study_rows(parse_yaml(text, "s.yaml"), lab.project, writer, Vocabulary())
    return {kind.TABLE: list(map(asdict, rows)) for kind, rows in loaded.by_class.items()}


def run_ids(lab, text):
    return {run["run_id"] for run in rows(lab, text)["study_runs"]}


def test_arms_come_from_the_claim_and_extra_ones_inherit_what_its_arms_share(starter):
    extra = "arms:\n  - {norm: LN, attention: scaled_dot}\n  - {norm: LN, attention: QK-Norm}"
    study = f"{STUDY}separate: false\n{extra}"
    arms = {arm["arm"]: arm["factors"] for arm in rows(starter, study)["study_arms"]}
    shared = {"placement": "pre", "fixnorm": "true"}
    assert arms == {
        "Nguyen and Salazar": shared | {"norm": "scalenorm", "attention": "scaled_dot"},
        "QKNorm + LayerNorm": shared | {"norm": "layernorm", "attention": "qknorm"},
        "attention=scaled_dot, norm=layernorm": shared
        | {"norm": "layernorm", "attention": "scaled_dot"},
    }


def test_a_run_is_what_it_computes_and_not_how_it_was_asked_for(starter, monkeypatch):
    ids = run_ids(starter, STUDY)
    assert len(ids) == 12
    respelled = STUDY.replace("id: s", "id: t").replace("32", "32.0, heads: 4, placement: PreNorm")
    assert run_ids(starter, respelled) == ids
    assert run_ids(starter, STUDY + "seeds: 5") > ids
    assert not run_ids(starter, STUDY.replace("32", "64")) & ids
    assert not run_ids(starter, STUDY.replace("verses", "multi30k-de-en")) & ids
    monkeypatch.setattr("tasks.load.studies.run_ids.NUMERICS_VERSION", -1)
    assert not run_ids(starter, STUDY) & ids


def test_a_commands_runs_go_stale_with_its_script_but_not_with_its_log(starter):
    study = "id: s\narms: [{a: 1}]\ntrainer: {command: [python, go.py, go.log]}"
    starter.write("go.py", "print(1)")
    ids = run_ids(starter, study)
    starter.write("go.log", "it ran")
    assert run_ids(starter, study) == ids
    assert not run_ids(starter, study.replace("]}", "], version: 2}")) & ids
    assert not run_ids(starter, study + "\ndataset: other") & ids
    starter.write("go.py", "print(2)")
    assert not run_ids(starter, study) & ids


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("width: 32", "placement: post", "s.yaml:4: config.placement: This contradicts henry2020/"),
        ("width: 32", "norm: layernorm", "fixes norm at scalenorm"),
        ("width: 32", "widht: 32", "s.yaml:4: config.widht: .*did you mean width"),
        ("width: 32", "steps: many", "config.steps: It must be a number"),
        ("qknorm-average", "qknorm-averge", r's.yaml:2: tests\[0\]: .*"henry2020/qknorm-average"'),
        ("henry2020/qknorm-average", "zhang2019/time-saved", "sets framework to tensorflow"),
        ("henry2020/qknorm-average", "nguyen2019/small-init-closes-the-gap", "cannot test a tally"),
        ("henry2020/qknorm-average", "unclear/same", "have the same known factors"),
        (
            "henry2020/qknorm-average",
            "unclear/one-sided",
            'its attention. Give the row "ScaleNorm"',
        ),
        ("id: s", "id: s\narms: [{norm: batchnorm}]", r"s.yaml:2: arms\[0\]: .*must be one of"),
        ("id: s", "id: s\nseeds: 0", "s.yaml:2: seeds"),
        ("id: s", "id: s\ntrainer: translate", 'Did you mean "translation"'),
        ("id: s", "id: s\ntrainer: {command: python go.py}", "list of words"),
        ("corpus: verses\n", "", "needs a `corpus`"),
        ("verses", "verse", 's.yaml:3: corpus: .*Did you mean "verses"'),
        ("verses", "tinyshakespeare", "Translation needs two languages"),
        ("verses", "{path: nowhere, source: a, target: b}", "There is nothing at"),
    ],
)
def test_a_study_that_cannot_test_its_claim_is_refused(starter, old, new, expected):
    with pytest.raises(InputError, match=expected):
        rows(starter, STUDY.replace(old, new))


def test_run_ids_are_those_that_users_results_are_stored_under(starter):
    """If this fails, an upgrade would train every stored run again."""
    assert "1609924980e8ed72" in run_ids(starter, RELEASED_STUDY)
    first_seeds = {run.arm: run.run_id for run in starter.unrun() if run.seed == 1}
    assert first_seeds["PreNorm"] == "14427a4a941d25a4"
