"""Derived arms, the order of the queue, and when it stops. One project holds every case."""

import pytest

from quality.statistics.effects import seeds_to_detect
from tasks.import_runs import import_file
from tasks.load.imports.columns import Flags

CLEAR = {"Baseline": [76.0, 76.1, 76.2], "Ours": [78.3, 78.4, 78.5]}
NOISY = {"Baseline": [75, 77, 79, 76, 78], "Ours": [76, 80, 78, 79, 77]}
CONVNEXT, MIXUP = "augment=crop, backbone=convnext", "augment=mixup, backbone=resnet"
CLEAN = {"augment: mixup": "augment: crop"}
ABLATED = {
    "| Ours     |": "| Half     | 76.4  |\n      | Ours     |",
    "    rows:\n": "    rows:\n      Half: {factors: {backbone: convnext, augment: crop}}\n",
}
FIVE_CHANGES = {"crop}": "crop, a: 1, b: 1, c: 1}", "mixup}": "mixup, a: 2, b: 2, c: 2}"}


def first(seeds, outcomes):
    return {arm: values[:seeds] for arm, values in outcomes.items()}


# The paper's edits, the study's further lines, and the results at hand.
CASES = {
    "confounded": ({}, "", {}),
    "half-run": ({}, "", CLEAR),
    "separated": ({}, "", CLEAR | {CONVNEXT: [77.0, 77.1, 77.2], MIXUP: [77.0, 77.1, 77.2]}),
    "one-factor-open": ({}, "", CLEAR | {CONVNEXT: [78.3, 78.5, 78.4], MIXUP: [76.2, 76.1, 76.0]}),
    "a-seed-failed": ({}, "", CLEAR | {CONVNEXT: [77, "diverged", 78], MIXUP: [77, 77, 78]}),
    "an-arm-fails": ({}, "", CLEAR | {CONVNEXT: ["diverged"] * 3, MIXUP: [77, 77, 78]}),
    "opted-out": ({}, "separate: false", {}),
    "ablated": (ABLATED, "", {}),
    "ablated-otherwise": (ABLATED | {"convnext, augment: crop": "vit, augment: crop"}, "", {}),
    "all-credited": ({"[backbone]": "[backbone, augment]"}, "", {}),
    "too-many": (FIVE_CHANGES, "", {}),
    "one-sided": ({"mixup}": "mixup, epochs: 9}"}, "", {}),
    "new": (CLEAN, "", {}),
    "settled": (CLEAN, "", CLEAR),
    "at-least-five": (CLEAN, "min_seeds: 5", CLEAR),
    "second-look": (CLEAN, "", first(3, NOISY)),
    "third-look": (CLEAN, "", NOISY),
    "no-look-left": (CLEAN, "", first(3, NOISY)),
    "number-open": (CLEAN, "scale: full", CLEAR | {"Ours": [78.0, 78.4, 78.8]}),
    "outranked": (CLEAN, "scale: full", CLEAR | {"Ours": [78.0, 78.4, 78.8]}),
}


@pytest.fixture(scope="module")
def planned(new_lab):
    lab = new_lab()
    for name, (edits, lines, _) in CASES.items():
        paper = lab.vision_paper.replace("id: vision", f"id: {name}")
        for old, new in edits.items():
            assert old in paper
            paper = paper.replace(old, new, 1)
        lab.write(f"papers/{name}.yaml", paper)
        study = lab.vision_study.replace("rerun", name).replace("vision/", f"{name}/")
        study = study.replace("10", "4") if name == "no-look-left" else study
        lab.write(f"studies/{name}.yaml", f"{study}config: {{case: {name}}}\n{lines}")
    allowed = lab.unrun()
    for name, (_, _, outcomes) in CASES.items():
        lab.measure(outcomes, name, allowed)
    noisy = (f"outranked,Ours,{seed},{74 + 2 * seed},full\n" for seed in range(5))
    path = lab.write("elsewhere.csv", "paper,row,seed,value,scale\n" + "".join(noisy))
    import_file(lab.project, path, path.name, Flags())
    finished = lab.command("plan", "--format", "json")
    assert finished.status == 0, finished.err
    return lab, finished.json, finished.err


def seeds_by_arm(runs, study):
    by_arm = {}
    for run in runs:
        if run["study_id"] == study:
            by_arm.setdefault(run["arm"], []).append(run["seed"])
    return by_arm


PUBLISHED = ("Baseline", "Ours")
ALL_FOUR = (*PUBLISHED, CONVNEXT, MIXUP)


@pytest.mark.parametrize(
    ("study", "arms", "seeds"),
    [
        ("confounded", ALL_FOUR, [1, 2, 3]),
        ("half-run", (CONVNEXT, MIXUP), [1, 2, 3]),
        ("separated", (), []),
        ("one-factor-open", ALL_FOUR, [4, 5]),
        ("a-seed-failed", ALL_FOUR, [4, 5]),
        ("an-arm-fails", (), []),
        ("opted-out", PUBLISHED, [1, 2, 3]),
        ("ablated", PUBLISHED, [1, 2, 3]),
        ("ablated-otherwise", ALL_FOUR, [1, 2, 3]),
        ("all-credited", PUBLISHED, [1, 2, 3]),
        ("too-many", PUBLISHED, [1, 2, 3]),
        ("one-sided", PUBLISHED, [1, 2, 3]),
        ("settled", (), []),
        ("at-least-five", PUBLISHED, [4, 5]),
        ("second-look", PUBLISHED, [4, 5]),
        ("third-look", PUBLISHED, [6, 7, 8, 9, 10]),
        ("no-look-left", (), []),
        ("number-open", PUBLISHED, [4, 5]),
        ("outranked", PUBLISHED, [4, 5]),
    ],
)
def test_only_what_can_change_a_verdict_is_queued(planned, study, arms, seeds):
    assert seeds_by_arm(planned[1], study) == dict.fromkeys(arms, seeds)


def test_open_tickets_come_first_then_claims_with_no_run_then_the_next_look(planned):
    studies = list(dict.fromkeys(run["study_id"] for run in planned[1]))
    order = ["confounded", "one-factor-open", "new", "second-look", "third-look", "at-least-five"]
    assert [study for study in studies if study in order] == order
    reasons = {run["study_id"]: run["reason"] for run in planned[1]}
    assert reasons["half-run"].startswith("Open ticket: the separation of augment from backbone")
    assert reasons["second-look"] == "second-look/gain is inconclusive, so it gets 5 seeds."


def test_a_plan_opens_no_ticket(planned):
    assert not planned[0].project.journal.exists()


def test_costs_and_seeds_needed_come_from_past_runs_and_are_never_made_up(planned):
    runs = {run["study_id"]: run for run in planned[1]}
    assert (runs["new"]["expected_seconds"], runs["new"]["seeds_needed"]) == (None, None)
    assert runs["half-run"]["expected_seconds"] == 1
    assert runs["second-look"]["seeds_needed"] == seeds_to_detect(2.3, [2, 2])


@pytest.mark.parametrize(
    ("study", "words"),
    [
        ("confounded", f"the planner adds: {CONVNEXT}; {MIXUP}"),
        ("ablated", 'own rows "Baseline" and "Half" (papers/ablated.yaml:11) already separate'),
        ("an-arm-fails", f"Most runs of {CONVNEXT} fail"),
        ("too-many", "5 changes would take 32 arms"),
        ("one-sided", "only one of its arms gives epochs"),
        ("new", "No run has shown the seeds' standard deviation yet"),
        ("settled", "Its verdict is same_direction at 3 seeds"),
        ("second-look", "unlikely to settle it"),
        ("no-look-left", "Raise the study's `seeds` to 5"),
    ],
)
def test_the_planner_says_what_it_decided(planned, study, words):
    (remarks,) = [it for it in planned[2].split("\n\n") if f"/gain in {study}\n" in it]
    assert words in remarks


def test_the_finding_quotes_the_papers_own_ablation_or_the_measured_effects(planned):
    lab = planned[0]
    query = "from internal.findings where check_name = 'confounded_comparison'"
    findings = {row["subject"].removesuffix("/gain"): row for row in lab.rows(query)}
    assert '"Baseline" → "Half", imagenet: 76.1 → 76.4' in findings["ablated"]["message"]
    assert "No study has separated" not in findings["ablated"]["message"]
    facts = findings["one-factor-open"]["facts"]
    assert "at reduced scale, with 3 seeds an arm, the effect of backbone" in facts
    assert "effect of augment" not in facts
    factors = lab.column("select factor from factor_effects where study_id = 'separated'")
    assert factors == ["augment", "backbone", "augment × backbone"]


def test_the_plan_for_people_gives_the_time(planned):
    out = planned[0].command("plan").out
    assert "half-run  6 runs, about 1 s each" in out
    assert "new  6 runs, duration not known" in out
    assert "of them would take about" in out


def test_a_dismissed_ticket_is_not_urgent(vision):
    vision.write("studies/a.yaml", vision.vision_study)
    vision.check()
    (ticket,) = vision.column("select ticket_id from tickets")
    vision.command("tickets", "dismiss", ticket, "--reason", "known")
    assert not any("ticket" in run.reason for run in vision.plan())


def test_a_claim_is_told_only_of_its_own_factorials_arms(vision):
    other = vision.vision_paper.replace("id: vision", "id: other").replace("convnext", "vit")
    vision.write("papers/other.yaml", other)
    study = vision.vision_study.replace("vision/gain", "vision/gain, other/gain")
    vision.write("studies/a.yaml", study)
    vit = "augment=crop, backbone=vit"
    vision.measure({vit: ["diverged"] * 3})
    paragraphs = vision.command("plan").out.split("\n\n")
    remarks = {it.partition("/")[0]: " ".join(it.split()) for it in paragraphs}
    assert f"the planner adds: {CONVNEXT}; {MIXUP}." in remarks["vision"]
    assert f"the planner adds: {MIXUP}; {vit}. Most runs of {vit} fail" in remarks["other"]
    assert "fail" not in remarks["vision"]


def test_a_mixture_that_the_trainer_cannot_build_drops_the_factorial_and_not_the_study(vision):
    vision.edit("papers/vision.yaml", "backbone: resnet, augment: crop", "width: 6, heads: 3")
    vision.edit("papers/vision.yaml", "backbone: convnext, augment: mixup", "width: 8, heads: 2")
    vision.edit("papers/vision.yaml", "[backbone]", "[width]")
    vision.write("studies/a.yaml", "id: a\ntests: [vision/gain]\ncorpus: verses")
    assert {run.arm for run in vision.unrun()} == set(PUBLISHED)
    vision.check()
    assert (
        "must divide" in vision.column("select detail from coverage where check_name = 'plan'")[0]
    )


def test_arms_that_tie_are_named_and_no_more_seeds_are_advised(vision):
    vision.write("studies/s.yaml", vision.vision_study.replace("10", "3") + "separate: false")
    vision.measure({"Baseline": [70, 71, 72], "Ours": [70, 71, 72]})
    said = vision.command("plan").out
    assert "may not reach the trainer" in said
    assert "Raise the study's `seeds`" not in said
