"""What verdicts say: the answer first, what would settle an open one, and the secondary metric."""

import json

import pytest
from pydantic import ValidationError

from quality.verdicts.separations import separations
from remeasure.cli.run_commands import _print_verdicts
from tasks.project.results import RunRecord, store_result
from tasks.project.studies import Study
from warehouse.snapshots import reading

LUCK = [0.0, 3.0, -2.0, 1.0, -1.0, 2.0, -3.0, 0.5, 1.5, -0.5]
NOISE = {
    ("resnet", "crop"): [0.3, -0.2, 0.0, 0.1, -0.3, 0.2, 0.0, -0.1, 0.3, -0.2],
    ("resnet", "mixup"): [-0.1, 0.2, -0.3, 0.3, 0.0, -0.2, 0.1, 0.2, -0.3, 0.0],
    ("convnext", "crop"): [0.0, 0.3, 0.1, -0.2, -0.1, 0.3, -0.3, 0.0, 0.1, 0.2],
    ("convnext", "mixup"): [-0.2, 0.0, 0.3, -0.1, 0.2, -0.3, 0.2, 0.3, -0.1, 0.1],
}
# By study: its own keys, its finished seeds, the true gain from mixup, and the size of the noise.
STUDIES = {
    "clear": ("secondary: Loss", 3, 2.3, 1),
    "open": ("secondary: loss", 3, 0, 2.5),
    "smaller": ("", 3, 0.3, 0.6),
    "doubtful": ("", 3, 0, 11),
    "hopeless": ("", 3, 0, 40),
    "spent": ("", 10, 0, 40),
    "unreported": ("secondary: top5", 3, 2.3, 1),
}


@pytest.fixture(scope="module")
def answered(new_lab):
    lab = new_lab()
    for name, (keys, seeds, _, _) in STUDIES.items():
        lab.write(f"papers/{name}.yaml", lab.vision_paper.replace("id: vision", f"id: {name}"))
        lab.write(
            f"studies/{name}.yaml",
            f"id: {name}\ntests: [{name}/gain]\ntrainer: {{command: [train]}}\n"
            f"config: {{case: {name}}}\nseeds: {seeds}\n{keys}",
        )
    for run in lab.unrun():
        _, _, gain, noisiness = STUDIES[run.study_id]
        backbone, augment = run.factors["backbone"], run.factors["augment"]
        noise = NOISE[backbone, augment][run.seed - 1]
        values = {
            "accuracy": 60 + LUCK[run.seed - 1] + gain * (augment == "mixup") + noisiness * noise,
            "loss": 2 - 0.5 * (backbone == "convnext") + noise / 30,
        }
        keys = ("run_id", "study_id", "arm", "factors", "seed", "scale", "dataset", "config")
        record = RunRecord(
            **{key: getattr(run, key) for key in keys},
            status="completed",
            metrics=[{"name": it, "split": "test", "value": values[it]} for it in values],
            trainer={},
            device="cpu",
            seconds=120,
            finished_at="2020-01-01T00:00Z",
        )
        store_result(lab.project, record)
    # The second arm arrives first, and with its seeds in another order.
    lab.write("papers/imported.yaml", lab.vision_paper.replace("id: vision", "id: imported"))
    rows = [
        {"paper": "imported", "table": "main", "row": row, "column": "top-1", "scale": "full"}
        | {"seed": 10 * at, "value": mean + LUCK[at] + NOISE[arm][at]}
        for row, mean, arm, order in (
            ("Ours", 77.3, ("convnext", "mixup"), range(4, -1, -1)),
            ("Baseline", 76.1, ("resnet", "crop"), range(5)),
        )
        for at in order
    ]
    imported = lab.write("runs.jsonl", "\n".join(map(json.dumps, rows)))
    assert lab.command("import-runs", str(imported)).status == 0
    return lab


def verdict(lab, study):
    return lab.rows("from internal.claim_verdicts where subject = ?", f"{study}/gain")[0]


def test_the_answer_comes_first_and_the_level_last(answered):
    row = verdict(answered, "clear")
    assert row["reason"].startswith(
        'The runs show the reported direction: "Ours" has 2.30 higher test accuracy than "Baseline"'
    )
    assert row["reason"] == f"{row['answer']} {row['details']}"
    assert "interval" not in row["answer"]
    assert "99% interval" in row["details"]
    assert row["outlook"] is None


@pytest.mark.parametrize(
    ("study", "words"),
    [
        ("open", "(4 runs, about 8 minutes of training) would probably settle it. Set `seeds: 5`"),
        (
            "doubtful",
            "stop at 10. With 7 more seeds an arm (14 runs, about 28 minutes of training)",
        ),
        (
            "smaller",
            "not as large as claimed. It is judged again after 2 more seeds an arm (4 runs",
        ),
        ("hopeless", "of training) would settle it only if the effect is larger. At reduced"),
        ("spent", "and verdicts stop at 10. More runs of this study cannot settle it."),
    ],
)
def test_an_open_verdict_says_what_would_settle_it_or_that_nothing_will(answered, study, words):
    row = verdict(answered, study)
    assert row["answer"].startswith("These seeds do not settle it")
    assert words in row["answer"]


def test_imported_arms_are_paired_by_their_seeds(answered):
    row = verdict(answered, "imported")
    assert row["verdict"] == "same_direction"
    assert "compared seed by seed" in row["details"]


def test_the_secondary_metric_is_given_and_changes_no_verdict(answered):
    row = verdict(answered, "open")
    assert row["verdict"] == "inconclusive"
    assert '"Ours" has 0.50 lower test loss' in row["answer"].replace("0.500", "0.50")
    assert "That is no verdict on accuracy." in row["answer"]
    assert "have the same test accuracy, give or take" in row["answer"]
    assert "secondary" not in verdict(answered, "doubtful")["reason"].lower()
    assert (
        "No run gives the study's secondary metric, top5."
        in (verdict(answered, "unreported")["answer"])
    )


def test_the_secondary_metric_is_adjusted_for_the_claims_own_too(answered):
    assert "test loss (99.5% interval" in verdict(answered, "open")["details"]
    query = (
        "select summary from internal.factor_effects where metric = 'loss' and factor = 'backbone'"
    )
    levels = {
        study: answered.column(f"{query} and study_id = ?", study)[0]
        for study in ("open", "doubtful")
    }
    assert "(99.83% interval" in levels["open"]
    assert "(99.67% interval" in levels["doubtful"]


def test_a_separation_says_which_change_moves_which_metric(answered):
    with reading(answered.project.warehouse) as reader:
        found = separations(reader)
    answers, details = found["open/gain"][0].paragraph().split("In detail:")
    assert "On test accuracy, no change has a clear effect. If the effect is" in answers
    assert "test loss, changing backbone (resnet → convnext) lowers it by 0." in answers
    assert "Changing augment has no clear effect. That is no verdict on accuracy." in answers
    assert "interval" not in answers
    assert details.count("interval") == 6
    assert found["open/gain"][0].conclusive() == []
    assert "changing augment (crop → mixup) raises it by 2." in found["clear/gain"][0].paragraph()


def test_the_nights_summary_gives_answers_and_no_levels(answered, capsys):
    with reading(answered.project.warehouse) as reader:
        _print_verdicts(reader)
    out = " ".join(capsys.readouterr().out.split())
    assert "open/gain in open: inconclusive These seeds do not settle it" in out
    assert "changing backbone (resnet → convnext) lowers it" in out
    assert "interval" not in out


@pytest.mark.parametrize(
    ("keys", "metric"),
    [
        ({}, "loss"),
        ({"trainer": "language_model", "secondary": "perplexity"}, "perplexity"),
        ({"secondary": "None"}, None),
        ({"trainer": {"command": ["train"]}}, None),
    ],
)
def test_only_a_built_in_trainer_has_a_secondary_metric_by_default(keys, metric):
    study = Study.model_validate({"id": "s", "tests": ["a/b"], "corpus": "verses", **keys})
    assert study.secondary_metric == metric


def test_a_rescored_study_has_no_secondary_metric():
    keys = {"trainer": {"command": ["score"]}, "scale": "rescored", "secondary": "loss"}
    with pytest.raises(ValidationError, match="Remove `secondary`"):
        Study.model_validate({"id": "s", "tests": ["a/b"], **keys})
