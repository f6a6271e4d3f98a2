from textwrap import dedent

PAPER = """\
    # Counting kelp

    ## Results

    Adding mixup improves accuracy on CIFAR-10 from 71.2 to 74.8 (Table 1).

    Table 1: Test accuracy on CIFAR-10.

    | Mixup | Cosine decay | Accuracy |
    |---|---|---|
    | ✗ | ✗ | 71.2 ± {spread} |
    | ✓ | ✓ | 74.8 ± {spread} |
"""


def add(lab, spread="0.1"):
    lab.write("kelp.md", dedent(PAPER.format(spread=spread)))
    assert lab.command("add", "kelp.md").status == 0
    assert lab.check() == ""
    (claim,) = lab.column("select claim_id from claims where kind = 'difference'")
    return f"kelp/{claim}"


def study(lab, subject, dataset):
    lines = f"id: rerun\ntests: [{subject}]\nscale: full\ndataset: {dataset}\nseeds: 3\n"
    lab.write("studies/rerun.yaml", lines + "trainer: {command: [train]}\n")
    planned = lab.plan()
    scores = {run.arm: 72.0 + 3 * list(run.factors.values()).count("true") for run in planned}
    lab.measure({arm: [it - 0.1, it, it + 0.1 + it / 1e4] for arm, it in scores.items()})
    assert lab.check() == ""
    return planned


def test_a_study_separates_the_changes_of_an_extracted_claim(lab):
    subject = add(lab)
    assert lab.column("select check_name from tickets") == ["confounded_comparison"]
    planned = study(lab, subject, "cifar10")
    assert len({tuple(sorted(run.factors.items())) for run in planned}) == 4
    assert lab.column("select verdict from claim_verdicts where study_id = 'rerun'") == [
        "same_direction"
    ]
    assert len(lab.rows("from factor_effects where verdict = 'increase'")) == 2
    measured = lab.rows("select dataset, verdict from reported_vs_measured where seeds > 0")
    assert [it["dataset"] for it in measured] == ["CIFAR-10"] * 2
    assert "not_comparable" not in {it["verdict"] for it in measured}


def test_runs_on_other_data_are_not_held_against_an_extracted_claims_cells(lab):
    study(lab, add(lab), "CIFAR-100")
    verdicts = lab.column("select verdict from reported_vs_measured where seeds > 0")
    assert verdicts == ["not_comparable"] * 2


def test_a_check_made_for_typed_claims_opens_no_ticket_on_an_extracted_one(lab):
    add(lab, spread="9.5")
    assert lab.column("select severity from findings where check_name = 'within_noise'") == ["info"]
    assert "within_noise" not in lab.column("select check_name from tickets")
