"""A note's numbers beside its paper's tables and sentences, without a project."""

import json
import random

import pytest

from benchmarks.spoiled_notes.changes import KINDS, changes
from benchmarks.spoiled_notes.notes import findings, read
from tasks.extract.notes.passages import PROSE_FIELDS, paragraphs_of
from tasks.extract.notes.quantities import quantities_in
from tasks.load.notes.numbers import indexed, note_ties, result_rows
from tasks.load.papers import paper_cells
from tasks.project.conventions import Conventions
from tasks.project.layout import Project
from tasks.project.yaml_files import parse_yaml
from tasks.read.document import Document
from tasks.read.notes import parse_note
from tasks.resolve.vocabulary import Vocabulary

VOCABULARY = Vocabulary()
PAPER = f"""\
# Cedar: straight paths for fast sampling

## Abstract

We introduce Cedar, which has 247M parameters and is pretrained on 14.8T tokens for 205 epochs.
It speeds up training by a factor of 1.65. The LayerNorm gain is initialized to 1.

## Method

{"The deep model trains well, and is simple to build. " * 110}

The corpus has 65, 536 documents. A sweep of Fir took its loss from 2.40 to 2.265.
Dropout between 0.05 and 0.25 works equally well.
We set the hidden dimension to 7168. Each layer has 1 shared expert and 256 routed experts.
The 1.3B model trains faster on a larger corpus, of 461 GB, with less memory.

Table 1: Accuracy on the development set.

| Model | MultiNLI | SST-2 | BoolQ |
|---|---|---|---|
| Birch | 82.1 | 91.3 | 74.6 |
| Alder | 84.4 | 92.8 | 77.9 |
| Fir | 83.5 | 90.2 | 76.3 |
| Cedar | 86.7 | 94.9 | 80.4 |

Table 2: Test perplexity.

| Model | Perplexity | Steps/s |
|---|---|---|
| Birch | 18.65 | 3.50 |
| Cedar | 17.52 | 3.68 |

Table 3: FID with one Euler step.

| Method | FID |
|---|---|
| Undistilled flow | 378.15 |
| Distilled flow | 6.18 |
| Reflowed flow | 12.21 |

Table 4: Variants.

| Variant | Loss | BLEU |
|---|---|---|
| (C) | 6.11 | 23.7 |
| (C) | 5.19 | 25.3 |
| (D) | 4.67 | 25.9 |

Table 5: Sizes.

| | h | Loss | BLEU |
|---|---|---|---|
| narrow | 4 | 5.75 | 24.5 |
| wide | 16 | 4.91 | 26.4 |

Table 6: Accuracy by size.

| | Yew / 2B | Yew / 7B |
|---|---|---|
| PIQA | 71.3 | 81.2 |
| ARC | 42.1 | 53.2 |
| MBPP | 29.2 | 44.4 |

## References

Oak, A. On trees. Journal of Trees, pages 1056-1591, 2019.
"""
COPY = """\
| | MultiNLI | SST-2 | BoolQ |
|-|-|-|-|
| {} | 84.4 | 92.8 | 77.9 |
| {} | {} | 94.9 | 80.4 |"""
SIZES = "| | Loss | BLEU |\n|-|-|-|\n| h=4 | 5.75 | 24.5 |\n| h={} | 4.91 | 26.4 |"
BY_SIZE = """\
| | Yew 2B | Yew 7B |
|-|-|-|
| PIQA | 71.3 | 81.2 |
| ARC | 42.1 | {} |
| MBPP | 29.2 | 44.4 |"""
SETTINGS = "| | Value |\n|-|-|\n| Parameters | 247M |\n| Epochs | 205 |\n| Hidden Dim (d) | {} |"

# What the note says: the number at fault, the fault, and what a patch offers.
WRONG = {
    "Cedar: MultiNLI **87.6**, SST-2 **94.9**.": ("87.6", "differs", ["86.7"]),
    "Cedar gives 97.13 perplexity against 18.65 for Birch.": ("97.13", "differs", ["17.52"]),
    "Cedar reaches 68.7% on MultiNLI.": ("68.7", "differs", ["86.7"]),
    "It is pretrained on 18.4T tokens.": ("18.4", "differs", ["14.8"]),
    "It is pretrained on 2.1T tokens for 205 epochs.": ("2.1", "differs", ["14.8"]),
    "It has 274M parameters.": ("274", "differs", ["247"]),
    "Training runs for 255 epochs.": ("255", "differs", ["205"]),
    "That is a 1.56x training speedup.": ("1.56", "differs", ["1.65"]),
    "Dropout of 0.05–0.35 works equally well.": ("0.35", "differs", ["0.25"]),
    "Cedar beats Alder on BoolQ by 4.5 points (80.4 vs 77.9).": ("4.5", "differs", ["2.5"]),
    "Its perplexity after tuning is 31.07.": ("31.07", "absent", []),
    "Cedar reaches 84.4 on MultiNLI.": ("84.4", "misplaced", ["86.7"]),
    "Cedar reaches 80.4 on SST-2.": ("80.4", "misplaced", ["94.9"]),
    "The distilled flow has an FID of 378.15.": ("378.15", "misplaced", ["6.18"]),
    "Cedar's test accuracy on MultiNLI is 86.7.": ("86.7", "split", []),
    "Cedar has a dev perplexity of 17.52.": ("17.52", "split", []),
    COPY.format("Alder", "Cedar", "83.5"): ("83.5", "misplaced", ["86.7"]),
    COPY.format("Alder", "theirs", "86.2"): ("86.2", "differs", ["86.7"]),
    SIZES.format("61"): ("61", "differs", ["16"]),
    BY_SIZE.format("42.1"): ("42.1", "misplaced", ["53.2"]),
    SETTINGS.format("896"): ("896", "absent", []),
    # An accuracy of 86.7 is no size.
    "It is pretrained on 86.7T tokens.": ("86.7", "absent", []),
    "It is pretrained on 18.4T tokens, a lot at the time.": ("18.4", "differs", ["14.8"]),
    "It stops if it diverges, and is pretrained on 2.1T tokens for 205 epochs.": (
        "2.1",
        "differs",
        ["14.8"],
    ),
    "Each layer has 1 shared expert and 46 routed experts.": ("46", "absent", []),
    "The 1.3B model trains faster on a 60 GB corpus, with less memory.": ("60", "absent", []),
    "At 42M parameters, Cedar gets 86.7 on MultiNLI and 94.9 on SST-2.": ("42", "absent", []),
    "The gap is 86.7 - 48.4 = 2.3.": ("48.4", "differs", ["84.4"]),
}
RIGHT = [
    "Cedar: MultiNLI **86.7**, SST-2 **94.9**.",
    "Cedar reaches 87% on MultiNLI, and 0.949 on SST-2.",
    "It has 247M parameters, and is pretrained on 14.8 trillion tokens for 205 epochs.",
    "The corpus has 65,536 documents.",
    "A sweep took Fir's loss from 2.40 to 2.265.",
    "On BoolQ: +2.5 points over Alder (80.4 vs 77.9).",
    "Cedar beats Birch on MultiNLI by 4.6 points.",
    "Cedar has 17.52 perplexity against 18.65, which is 6% lower.",
    "Cedar averages 87.3 over MultiNLI, SST-2 and BoolQ.",
    COPY.format("Alder", "Cedar", "86.7"),
    SIZES.format("16"),
    BY_SIZE.format("53.2"),
]
NOT_CHECKABLE = [
    "It beats Alder with 86.7.\n\nThe gap is 11.1.",
    "That is a change of 1.17 perplexity.",
    "In perplexity, all this comes to 1.13.",
    "Maple reaches 88.1 on MultiNLI.",
    "Oak et al. (2019) rerun Cedar, and get 85.2 on MultiNLI.",
    "Cedar has 86.7 and 94.9, Alder 84.4 and 92.8. LIT-114 gives Cedar 85.2 and 93.1.",
    "LIT-300 reports that it is pretrained on 14.9T tokens for 205 epochs.",
    "[[Tall Trees]] reports that Cedar speeds up training by a factor of 1.68.",
    "The fairseq reproduction speeds up training by a factor of 1.68.",
    "Cedar reaches about 85.5 on MultiNLI.",
    "Cedar's perplexity falls to 21.4 early on (Figure 2).",
    "By Thm. 3.11 and Prop. 4.12, Cedar's perplexity is bounded.",
    "| | Loss | BLEU |\n|-|-|-|\n| 4 layers (C) | 5.19 | 25.3 |\n| dropout (D) | 4.67 | 25.9 |",
    "It is pretrained for 205 epochs, on 16,384 documents.",
    "On BoolQ, Cedar is 5.8 points over Birch (74.6) and 2.5 over Alder (77.9).",
    "This note said that Cedar reaches 68.7 on MultiNLI.",
    "That is 14.8T tokens for 205 epochs, or 3034T tokens in all.",
    "With 247M parameters and 205 epochs, it is far from a 70B-parameter model.",
    "If it is pretrained on 2.1T tokens, it is worse.",
    "At the time, this note said that it is pretrained on 18.4T tokens.",
    "The 1.3B model trains faster on an 80 GB card, with less memory.",
    "A layer with about 46 routed experts is cheaper.",
]


def paper_of(folder, source):
    file = parse_yaml(json.dumps({"id": "paper", "source": str(source)}), "paper.yaml")
    return indexed(paper_cells(file, Project(folder), VOCABULARY), VOCABULARY)


@pytest.fixture(scope="module")
def cedar(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cedar")
    (folder / "cedar.md").write_text(PAPER, encoding="utf-8")
    return paper_of(folder, folder / "cedar.md")


@pytest.fixture(scope="module")
def narang(tmp_path_factory, shared):
    return paper_of(tmp_path_factory.mktemp("narang"), shared / "papers/pdf/2102.11972-narang.pdf")


def rows_of(paper, text):
    return list(result_rows(paper, "paper", read(paper, "LIT-1", text, VOCABULARY).ties()))


def faults(rows):
    wrong = (it for it in rows if it.outcome not in ("agrees", "unknown"))
    return [(it.text, it.outcome, [on["text"] for on in it.candidates]) for it in wrong]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("0.97-1.0", [(0.97, None, "low"), (1.0, None, "high")]),
        ("2–3x", [(2, "×", "low"), (3, "×", "high")]),
        ("2.182 ± 0.005", [(2.182, None, None), (0.005, None, "spread")]),
        (
            "3,072 of 1.5 billion at 3e-4",
            [(3072, None, None), (1.5e9, None, None), (3e-4, None, None)],
        ),
        ("12 percent of 461 GB", [(12, "%", None), (461, "GB", None)]),
    ],
)
def test_an_amount_is_split_into_its_numbers(text, found):
    quantities = [(pytest.approx(it.value), it.unit, it.part) for *_, it in quantities_in(text)]
    assert quantities == found


@pytest.mark.parametrize("text", WRONG)
def test_a_wrong_number_is_tied_to_the_one_that_was_meant(cedar, text):
    assert faults(rows_of(cedar, text)) == [WRONG[text]]


@pytest.mark.parametrize("text", RIGHT)
def test_what_the_paper_prints_in_that_place_or_implies_agrees(cedar, text):
    assert {it.outcome for it in rows_of(cedar, text)} == {"agrees"}


@pytest.mark.parametrize("text", NOT_CHECKABLE)
def test_what_may_be_about_something_else_is_not_accused(cedar, text):
    assert faults(rows_of(cedar, text)) == []


def test_a_table_of_settings_agrees_with_the_papers_prose(cedar):
    rows = rows_of(cedar, SETTINGS.format("7,168"))
    assert [it.outcome for it in rows if it.text == "7,168"] == ["agrees"]


def test_a_gain_shows_that_a_result_was_typed_twice(cedar):
    rows = rows_of(cedar, "On BoolQ, Cedar beats Alder by 2.5 points (80.4 vs 80.4).")
    assert ("80.4", "differs", ["77.9"]) in faults(rows)


def test_a_number_that_merely_occurs_in_the_paper_does_not_agree(cedar):
    assert [it.outcome for it in rows_of(cedar, "The temperature reads 76.3 today.")] == ["unknown"]


@pytest.mark.parametrize(
    "text",
    ["Alder reaches 86.7 on MultiNLI, and Cedar 84.4.", COPY.format("Cedar", "Alder", "86.7")],
)
def test_scores_that_changed_places_are_found(cedar, text):
    found = faults(rows_of(cedar, f"{text}\n| Fir | 83.5 | 90.2 | 76.3 |" if "|" in text else text))
    assert {("86.7", "misplaced", "84.4"), ("84.4", "misplaced", "86.7")} <= {
        (given, fault, *offered) for given, fault, offered in found
    }


@pytest.mark.parametrize(
    ("title", "found"),
    [
        ("Initialize LayerNorm weight close to 1 (0.97-1.0)", [("0.97", None)]),
        ("Use a shuffle buffer of 20-30x the batch size", [("20", "info"), ("30", "info")]),
        ("Use dropout of 0.05-0.25", []),
    ],
)
def test_a_practice_recommends_no_value_that_its_source_lacks(cedar, title, found):
    note = parse_note(f"---\nsource: LIT-1\n---\n# SOTA-025: {title}\n", "SOTA-025.md")
    paragraphs = list(paragraphs_of(note.prose(*PROSE_FIELDS)))
    ties = note_ties(cedar, note, paragraphs, [], {"LIT-1"}, Conventions(), is_practice=True).ties()
    rows = result_rows(cedar, "paper", ties)
    assert [(it.text, it.severity) for it in rows if it.outcome == "absent"] == found


@pytest.mark.parametrize(("prefixes", "accused"), [(["SOTA"], []), (["TIP"], ["85.2"])])
def test_naming_one_of_the_records_practices_names_no_other_paper(cedar, prefixes, accused):
    note = parse_note("As TIP-114 says, Cedar reaches 85.2 on MultiNLI.", "LIT-1.md")
    paragraphs = list(paragraphs_of(note.prose(*PROSE_FIELDS)))
    ties = note_ties(
        cedar, note, paragraphs, [], {"LIT-1"}, Conventions(practice_prefixes=prefixes)
    ).ties()
    assert [it.number.quantity.text for it in ties if it.fault] == accused


def test_a_long_table_is_matched_row_by_row(tmp_path):
    chance = random.Random(0)
    rows = [[f"System {at}", *(f"{chance.uniform(10, 90):.2f}" for _ in "ab")] for at in range(200)]

    def table():
        return "| | PIQA | ARC |\n|-|-|-|\n" + "\n".join(f"| {' | '.join(it)} |" for it in rows)

    (tmp_path / "long.md").write_text(table(), encoding="utf-8")
    right, rows[150][1] = rows[150][1], "99.99"
    found = faults(rows_of(paper_of(tmp_path, tmp_path / "long.md"), table()))
    assert found == [("99.99", "differs", [right])]


def test_no_random_value_passes_for_narang_et_al(narang):
    chance = random.Random(0)
    values = [f"{chance.uniform(2.1, 2.5):.3f}" for _ in range(100)]
    text = "\n\n".join(f"Fixup has an early loss of {it}." for it in values)
    agreeing = {it.text for it in rows_of(narang, text) if it.outcome == "agrees"}
    assert agreeing <= {"2.382", "2.473"}


def test_a_later_versions_scores_are_one_finding_and_a_slip_has_its_own(narang, shared):
    text = (shared / "record/current/literature.d/LIT-711.md").read_text(encoding="utf-8")
    slip, together = findings(
        narang, "LIT-711", text.replace("Fixup 2.382", "Fixup 2.832"), VOCABULARY
    )
    assert (slip.subject.id, slip.evidence) == ("LIT-711/2.832", "2.832 2.382")
    assert together.title.endswith("pin the version")
    assert "76.00" in together.evidence
    assert "2.265" not in together.evidence


def test_the_benchmark_changes_only_numbers_that_the_paper_has():
    note = '---\nscore: 86.7\n---\nCedar has 86.7, Maple 88.1. "86.7" <!-- 86.7 -->'
    document = Document([], other_text=PAPER)
    found = list(changes(note, document, random.Random(0)))
    assert [(it.kind, it.start) for it in found] == [(KINDS[0], 30), (KINDS[2], 30)]
    assert all(it.new != "86.7" for it in found)


@pytest.mark.parametrize(("given", "own"), [("86.5", []), ("56.7", ["LIT-1/56.7"])])
def test_only_a_number_that_moved_a_little_joins_those_of_another_version(cedar, given, own):
    rows = "| Birch | 82.1 | 90.8 | 74.6 |\n| Fir | 83.5 | 90.2 | 75.9 |"
    note = f"{COPY.format('Alder', 'Cedar', given)}\n{rows}".replace("84.4", "85.1")
    found = findings(cedar, "LIT-1", note, VOCABULARY)
    assert [it.subject.id for it in found] == [*own, "LIT-1"]
