"""What a note claims of its paper, from its rows alone."""

from pathlib import Path
from textwrap import dedent

import pytest

from tasks.load.notes.document import document_rows
from tasks.load.notes.linked_papers import PaperLink
from tasks.load.papers import paper_rows
from tasks.project.conventions import Conventions
from tasks.project.layout import Project
from tasks.project.yaml_files import parse_yaml
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.credits import CreditChangeRow, CreditRow
from warehouse.rows.note_claims import NoteClaimRow
from warehouse.rows.papers import CellRow, ClaimCellRow, ClaimRow

VOCABULARY = Vocabulary()
FILES = {
    "vision.md": """\
        # Mixup for kelp

        Our model is also trained for longer.

        Table 1: Top-1 accuracy on ImageNet.

        | Model | Mixup | Label smoothing | Epochs | Top-1 |
        |---|---|---|---|---|
        | Base | ✗ | ✗ | 90 | 76.1 |
        | Smoothed | ✗ | ✓ | 90 | 76.7 |
        | Ours | ✓ | ✓ | 300 | 78.4 |
        """,
    "papers/vision.yaml": "{id: vision, source: vision.md}",
    "papers/speech.yaml": """\
        id: speech
        tables:
          - id: main
            metric: wer
            grid: |
              |            | clean | other | noisy |
              | ---------- | ----- | ----- | ----- |
              | Okafor     | 4.12  | 9.80  | 14.31 |
              | This paper | 3.55  | 8.41  | 12.02 |
            rows:
              Okafor: {quotes: {paper: earlier, table: wer, row: Large}}
              This paper: {factors: {augment: SpecAugment, decoder: Transducer, units: chars}}
        """,
    "papers/okafor.yaml": """\
        id: earlier
        tables:
          - id: wer
            metric: wer
            grid: |
              |       | clean | other | noisy |
              | ----- | ----- | ----- | ----- |
              | Large | 4.12  | 9.80  | 14.31 |
            rows:
              Large: {factors: {augment: speed, decoder: CTC, units: Chars}}
        """,
    "papers/norms.yaml": """\
        id: norms
        tables:
          - id: main
            metric: bleu
            dataset: wmt14-en-de
            grid: |
              |                               | BLEU  |
              | ----------------------------- | ----- |
              | PostNorm + LayerNorm          | 25.13 |
              | PreNorm + LayerNorm           | 25.40 |
              | PreNorm + FixNorm + ScaleNorm | 26.23 |
          - id: quoted
            metric: bleu
            dataset: iwslt15-en-vi
            grid: |
              |                  | BLEU  |
              | ---------------- | ----- |
              | Table 1's best   | 31.07 |
              | QKNorm + RMSNorm | 32.49 |
            rows:
              Table 1's best: {quotes: {table: main, row: PreNorm + FixNorm + ScaleNorm}}
        """,
}
TITLES = {"vision": "Mixup for kelp", "speech": "SpecAugment at scale", "norms": "On norms"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("claims")
    (root / "papers").mkdir()
    for name, text in FILES.items():
        (root / name).write_text(dedent(text), encoding="utf-8")
    return Project(root)


def load(project, paper, text, fields="", relation="own"):
    path = project.root / "LIT-001.md"
    path.write_text(f"---\ntitle: {TITLES[paper]}\n{fields}---\n\n{text}\n", encoding="utf-8")
    note = "LIT-001" if relation == "own" else "LIT-002"
    link = PaperLink(relation, 1, note, paper, f"papers/{paper}.yaml", "")
    return document_rows(project, path, Path(path.name), Conventions(), [link], VOCABULARY)


def hidden(rows):
    """The changes that would open a ticket."""
    answered = {it.subject for it in rows.of(NoteClaimRow) if "confounded_comparison" in it.answers}
    sure = {it.subject for it in rows.of(CreditRow) if it.sure} - answered
    changes = [it for it in rows.of(CreditChangeRow) if it.subject in sure and it.sure]
    return {it.factor for it in changes if it.status == "uncredited"}


@pytest.mark.parametrize(
    ("paper", "text", "factors"),
    [
        ("vision", "Mixup raises top-1 from 76.7 to 78.4.", {"epochs"}),
        ("vision", "- **Mixup buys 1.7 points** on ImageNet.", {"epochs"}),
        ("vision", "They add mixup. It is worth +1.7 top-1.", {"epochs"}),
        ("vision", "Headline: **+1.7 top-1** on ImageNet.", {"epochs"}),
        ("vision", "Thanks to mixup, accuracy goes 76.1 → 78.4.", {"epochs", "label_smoothing"}),
        ("vision", "Mixup adds 1.7 points.\n\n~~It also trains for 300 epochs.~~", {"epochs"}),
        ("vision", "Mixup adds 1.7 points.\n\nCompute is not controlled in Fig. 2.", {"epochs"}),
        ("speech", "SpecAugment cuts WER by 1.42 on average.", {"decoder"}),
        ("speech", "It lowers WER on noisy from 14.31 to 12.02.", {"decoder"}),
        ("speech", "SpecAugment saves 2.29 WER over the system of Okafor et al.", {"decoder"}),
        ("norms", "ScaleNorm is worth +0.83 BLEU on WMT'14.", {"fixnorm"}),
        ("norms", "Scale-norm lifts BLEU from 25.13 to 26.23.", {"fixnorm", "placement"}),
        ("norms", "Normalizing queries and keys adds 1.42 BLEU.", {"norm"}),
        ("norms", "QK normalization gains 1.42 BLEU, a large step for a norm.", {"norm"}),
    ],
)
def test_a_credit_that_hides_a_change_is_found(project, paper, text, factors):
    assert hidden(load(project, paper, text)) == factors


@pytest.mark.parametrize(
    ("paper", "text"),
    [
        ("vision", "Label smoothing adds 0.6 points, from 76.1 to 76.7."),
        ("vision", "Mixup and longer training add 1.7 points."),
        ("vision", "Mixup adds 1.7 points. That run has 300 epochs."),
        ("vision", "Mixup adds 1.7 points.\n\n## Limits\n\nThe mixup run is also trained longer."),
        ("vision", "Mixup adds 1.7 points.\n\nThe table does not isolate it."),
        ("vision", "The full recipe gains +2.3 top-1."),
        ("vision", "Their final model has every trick. It gains 2.3 points."),
        ("vision", "Overall +2.3 top-1."),
        ("speech", "SpecAugment cuts WER by 1.42 on average, against a CTC baseline."),
        ("norms", "Pre-norm is worth +0.27 BLEU."),
        ("norms", "FixNorm with ScaleNorm gains 0.83 BLEU."),
        ("norms", "QKNorm gains 1.42 BLEU.\n\nIts baseline has ScaleNorm."),
    ],
)
def test_a_fair_or_admitted_credit_is_no_alarm(project, paper, text):
    assert hidden(load(project, paper, text)) == set()


@pytest.mark.parametrize(
    "text",
    [
        'The abstract says "mixup adds 1.7 points".',
        "> Mixup adds 1.7 points.",
        "This note used to say that mixup adds 1.7 points.",
        "## History\n\nMixup adds 1.7 points.",
        "In LIT-009, mixup adds 1.7 points.",
        "Lee et al. (2021) go further. Mixup adds 1.7 points.",
        "## What LIT-009 found\n\nMixup adds 1.7 points.",
        "[[Lee 2021]] reports that mixup adds 1.7 points.",
        "In a later paper mixup adds 1.7 points.",
        "If mixup adds 1.7 points, use it.",
        "In our rerun mixup adds 1.7 points.",
        "Does mixup add 1.7 points?",
        "Mixup adds 1.7 points on CIFAR-10.",
        "Mixup adds 1.7 BLEU.",
        "Mixup adds 3.9 points.",
        "Mixup adds 1.7–2.9 points.",
    ],
)
def test_what_is_quoted_recalled_supposed_or_about_other_results_is_no_claim(project, text):
    assert load(project, "vision", text).of(ClaimRow) == []


@pytest.mark.parametrize(
    ("paper", "text", "kind", "stated", "cells"),
    [
        ("vision", "Smoothed reaches 76.7 top-1.", "value", "76.7", 1),
        ("norms", "Pre-norm raises BLEU.", "difference", None, 1),
        ("vision", "Smoothed outperforms Base.", "difference", None, 1),
        ("speech", "SpecAugment cuts WER by 1.42 on average.", "difference", "1.42", 3),
        ("speech", "This paper lowers WER by 14–16%.", "range", None, 3),
    ],
)
def test_each_kind_of_claim_is_tied_to_its_cells(project, paper, text, kind, stated, cells):
    rows = load(project, paper, text)
    (claim,) = rows.of(ClaimRow)
    assert (claim.kind, claim.stated, claim.method, claim.sentence) == (kind, stated, "rule", text)
    assert (claim.location, len(rows.of(ClaimCellRow))) == ("LIT-001.md:5", cells)


def test_a_practice_claims_what_it_says_of_its_source(project):
    text = "LIT-002 finds that mixup adds 1.7 points."
    assert hidden(load(project, "vision", text, "source: [LIT-002]\n", "source")) == {"epochs"}
    assert (
        load(project, "vision", text, "introduced_by: [LIT-002]\n", "introduced_by").of(ClaimRow)
        == []
    )


def test_two_sentences_make_one_claim_whose_id_outlives_a_rewording(project):
    twice = load(project, "vision", "Mixup adds 1.7 points.", "summary: +1.7 top-1 from mixup.\n")
    (claim,) = twice.of(ClaimRow)
    assert claim.sentence == "Mixup adds 1.7 points."
    (reworded,) = load(project, "vision", "Mixup goes from 76.7 to 78.4.").of(ClaimRow)
    assert reworded.subject == claim.subject


def test_a_caveat_answers_only_the_claim_that_it_is_on(project):
    text = (
        'ScaleNorm is worth +0.83 BLEU. Caveat on "+0.83 BLEU": the comparison changes two things '
        "at once.\n\nQKNorm gains 1.42 BLEU."
    )
    assert hidden(load(project, "norms", text)) == {"norm"}


def test_a_note_is_loaded_again_when_a_paper_that_its_paper_quotes_changes(project):
    assert load(project, "speech", "It cuts WER by 1.42.").inputs == ["papers/okafor.yaml"]


def test_a_quoted_row_takes_no_technique_that_its_own_table_never_names(project):
    file = parse_yaml(dedent(FILES["papers/norms.yaml"]), "papers/norms.yaml")
    cells = paper_rows(file, project, VOCABULARY).of(CellRow)
    (quoted,) = (it for it in cells if it.row_label == "Table 1's best")
    assert quoted.factors == {"norm": "scalenorm", "placement": "pre"}
