"""A note's claims in a whole project: one claim is one ticket, and edits keep results right."""

from dataclasses import replace
from textwrap import dedent

import pytest

from quality.checks import within_noise

PAPER = """\
    # Counting kelp

    Adding mixup improves accuracy on CIFAR-10 from 71.2 to 74.8 (Table 1).

    Table 1: Test accuracy on CIFAR-10.

    | Mixup | Cosine decay | Accuracy |
    |---|---|---|
    | ✗ | ✗ | 71.2 ± 9.5 |
    | ✓ | ✓ | 74.8 ± 9.5 |
"""
QUOTING = """\
    id: later
    tables:
      - id: main
        metric: accuracy
        grid: |
          |         | top-1 |
          | ------- | ----- |
          | Earlier | 76.1  |
          | Ours    | 79.0  |
        rows:
          Earlier: {quotes: {paper: vision, table: main, row: Baseline}}
          Ours: {factors: {backbone: ResNet, augment: mixup, optimizer: lion}}
    claims:
      - {id: gain, treatment: Ours, baseline: Earlier, credits: [optimizer]}
"""
RESULTS = "select columns(* exclude location) from internal.check_results order by all"


@pytest.fixture(scope="module")
def project(new_lab):
    lab = new_lab()
    lab.write("kelp.md", PAPER)
    lab.write(
        "quiet.md",
        PAPER.replace("Adding mixup improves", "Table 1 has").replace(" from 71.2 to 74.8", ""),
    )
    for paper, note in (("kelp", "LIT-001"), ("quiet", "LIT-002")):
        lab.write(f"papers/{paper}.yaml", f"{{id: {paper}, source: {paper}.md, record: {note}}}")
    lab.write("papers/vision.yaml", f"record: LIT-003\n{lab.vision_paper}")
    lab.write("papers/later.yaml", QUOTING)
    write(lab, "LIT-001", "Mixup is worth 3.6 points.")
    write(lab, "LIT-002", "It counts kelp.")
    write(lab, "LIT-003", "ConvNeXt is worth +2.3 points.")
    assert lab.check() == ""
    return lab


def write(lab, note, text):
    lab.write(f"record/{note}.md", dedent(f"# {note}\n\n{text}\n"))


def tickets(lab, paper):
    query = "select document from tickets where starts_with(subject, ?) and status = 'open'"
    return lab.column(f"{query} and check_name = 'confounded_comparison'", f"{paper}/")


@pytest.mark.parametrize(
    ("paper", "note", "method"), [("kelp", "LIT-001", "rule"), ("vision", "LIT-003", "person")]
)
def test_a_claim_that_is_typed_or_in_the_paper_too_is_one_claim_and_one_ticket(
    project, paper, note, method
):
    query = "select document, method from claims where paper_id = ? and kind = 'difference'"
    assert project.rows(query, paper) == [{"document": note, "method": method}]
    assert tickets(project, paper) == [note]
    query = "select subject from coverage where check_name = 'within_noise' and subject like ?"
    assert len(project.column(query, f"{paper}/%")) == 1


def test_a_typed_claims_quoted_row_takes_the_factors_in_its_sources_file(project):
    (title,) = project.column("select title from tickets where subject = 'later/gain'")
    assert title.endswith("the arms differ in augment (crop → mixup)")


def test_an_edit_checks_again_only_the_papers_whose_claims_changed(project, monkeypatch):
    calls = []

    def counted(reader, papers):
        calls.append(papers)
        return within_noise.run(reader, papers)

    monkeypatch.setattr(within_noise, "CHECK", replace(within_noise.CHECK, for_papers=counted))
    before = project.rows(RESULTS)
    write(project, "LIT-001", "A new first line.\n\nMixup is worth 3.6 points.")
    write(project, "LIT-002", "Mixup is worth 3.6 points.")
    project.check()
    assert calls == [["quiet"]]
    assert tickets(project, "quiet") == ["LIT-002"]
    query = "select check_name, severity, location from findings where document = ? order by 1"
    assert [tuple(it.values()) for it in project.rows(query, "LIT-002")] == [
        ("confounded_comparison", "warning", "record/LIT-002.md:3"),
        ("within_noise", "info", "record/LIT-002.md:3"),
    ]
    assert project.rows(query, "LIT-001")[0]["location"] == "record/LIT-001.md:5"
    verdicts = "select verdict from claim_verdicts where paper_id = 'quiet'"
    assert project.column(verdicts) == ["not_run"]

    write(project, "LIT-002", "It counts kelp.")
    project.check()
    assert (tickets(project, "quiet"), project.column(verdicts)) == ([], [])
    of_claims = [[it for it in each if it["claim"]] for each in (before, project.rows(RESULTS))]
    assert of_claims[0] == of_claims[1]


def test_admitting_the_other_change_resolves_the_ticket_and_opens_none_for_the_paper(project):
    write(project, "LIT-001", "Mixup is worth 3.6 points. That row also has cosine decay.")
    write(project, "LIT-003", "ConvNeXt is worth +2.3 points. It also swaps crop for mixup.")
    project.check()
    assert tickets(project, "kelp") == tickets(project, "vision") == []


def test_a_study_tests_a_notes_claim_for_as_long_as_the_note_makes_it(project):
    write(project, "LIT-002", "Mixup is worth 3.6 points.")
    project.check()
    (claim,) = project.column("select claim_id from claims where paper_id = 'quiet'")
    study = f"id: rerun\ntests: [quiet/{claim}]\nscale: full\ndataset: cifar10\nseeds: 3\n"
    project.write("studies/rerun.yaml", study + "trainer: {command: [train]}\n")
    planned = project.plan()
    scores = {run.arm: 72.0 + 3 * list(run.factors.values()).count("true") for run in planned}
    assert len(scores) == 4
    project.measure({arm: [it - 0.1, it, it + 0.1 + it / 1e4] for arm, it in scores.items()})
    write(project, "LIT-002", "Mixup takes accuracy from 71.2 to 74.8.")
    assert project.check() == ""
    verdicts = "select verdict from claim_verdicts where paper_id = 'quiet'"
    assert project.column(verdicts) == ["same_direction"]

    write(project, "LIT-002", "It counts kelp.")
    assert "No loaded paper has the claim" in project.check()
    (project.root / "studies/rerun.yaml").unlink()


def test_an_unreadable_notes_claim_on_cells_that_are_gone_stops_no_check(project):
    write(project, "LIT-002", "Mixup is worth 3.6 points.")
    project.check()
    project.write("record/LIT-002.md", "---\ntitle: [\n---\n")
    project.edit("quiet.md", "| Accuracy |", "| Top-1 |")
    assert "LIT-002.md" in project.check()
    assert tickets(project, "quiet") == ["LIT-002"]
