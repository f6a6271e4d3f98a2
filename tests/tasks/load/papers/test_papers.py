from dataclasses import asdict
from datetime import date
from pathlib import Path

import pytest

from tasks.load.papers import paper_rows
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.project.yaml_files import parse_yaml
from tasks.resolve.vocabulary import Vocabulary

VOCABULARY = Vocabulary()
PAPER = """\
id: p
arxiv: 2010.04240
published: 2020-10-08
tables:
  - id: main
    metric: BLEU
    split: test
    factors: {norm: rmsnorm, init: small}
    grid: |
      |                     | a     | b     | Avg.  |
      | ------------------- | ----- | ----- | ----- |
      | PreNorm             | 28.20 | fail  | —     |
      | PreNorm + ScaleNorm | 29.00 | 30.00 | 29.50 |
      | PreNorm + FixNorm   | 29.10 | 30.20 | 29.65 |
      | Theirs              | 27.00 | —     | 27.00 |
    rows:
      PreNorm + FixNorm: {factors: {placement: Post-LN}, split: dev}
    columns:
      a: {dataset: one, factors: {norm: LN}}
claims:
  - id: c
    treatment: PreNorm + ScaleNorm
    baseline: Theirs
    credits: [norm]
    difference: +2.00
"""


def rows(text=PAPER):
    loaded = paper_rows(parse_yaml(text, "p.yaml"), Project(Path("nowhere")), VOCABULARY)
    return {kind.TABLE: list(map(asdict, rows)) for kind, rows in loaded.by_class.items()}


def cells(text=PAPER):
    return {(cell["row_label"], cell["column_label"]): cell for cell in rows(text)["cells"]}


def test_a_paper_needs_only_an_id():
    assert rows("id: 2010.04240")["papers"][0]["paper_id"] == "2010.04240"


def test_trailing_zeros_survive():
    assert rows()["papers"][0]["arxiv"] == "2010.04240"
    assert rows()["claims"][0]["stated"] == "+2.00"
    cell = cells()["PreNorm", "a"]
    assert (cell["text"], cell["value"], cell["rounding_tolerance"]) == ("28.20", 28.2, 0.005)
    assert (cell["metric"], cell["location"]) == ("bleu", "p.yaml:12")


def test_metadata_as_people_paste_it():
    (paper,) = rows("id: p\narxiv: https://arxiv.org/abs/2010.04245v2\npublished: 2020/1/8")[
        "papers"
    ]
    assert (paper["arxiv"], paper["arxiv_version"]) == ("2010.04245", "v2")
    assert paper["published"] == date(2020, 1, 8)


def test_entry_then_label_then_column_then_table_then_omission():
    by_place = cells()
    assert by_place["PreNorm + FixNorm", "a"]["factors"]["placement"] == "post"
    assert by_place["PreNorm + FixNorm", "a"]["split"] == "dev"
    assert by_place["PreNorm + ScaleNorm", "a"]["factors"]["norm"] == "scalenorm"
    assert by_place["PreNorm", "a"]["factors"]["norm"] == "layernorm"
    assert by_place["PreNorm", "b"]["factors"] == {
        "placement": "pre",
        "norm": "rmsnorm",
        "init": "small",
        "fixnorm": "false",
    }


def test_an_unresolved_label_is_listed_and_omits_nothing():
    assert "fixnorm" not in cells()["Theirs", "a"]["factors"]
    assert [notice["subject"] for notice in rows()["notices"]] == ["p/main/Theirs"]
    assert [summary["label"] for summary in rows()["summaries"]] == ["Avg."]


def test_omission_means_nothing_in_a_paper_that_never_uses_the_technique():
    text = PAPER.replace("PreNorm + FixNorm", "PreNorm + QKNorm ")
    assert all("fixnorm" not in cell["factors"] for cell in cells(text).values())


def test_statuses_are_not_numbers():
    assert cells()["PreNorm", "b"]["status"] == "fail"
    assert cells()["Theirs", "b"]["status"] == "missing"
    assert cells()["PreNorm", "b"]["value"] is None


def test_a_mean_over_columns_leaves_out_averages_and_what_one_arm_lacks():
    assert [pair["baseline_cell"] for pair in rows()["claim_cells"]] == ["p/main/Theirs/a"]


def test_second_hand_passes_down_until_it_is_overridden():
    text = "second_hand: true\n" + PAPER.replace("split: dev", "second_hand: no")
    assert cells(text)["PreNorm", "a"]["second_hand"] is True
    assert cells(text)["PreNorm + FixNorm", "a"]["second_hand"] is False


def test_a_number_from_prose_is_a_cell():
    tables = rows("id: p\nclaims:\n  - {id: near, kind: value, value: 0.980, metric: similarity}")
    (cell,) = tables["cells"]
    assert (cell["cell_id"], cell["digits"], cell["location"]) == ("p/near", "0.980", "p.yaml:3")
    assert tables["notices"][0]["subject"] == "p/similarity"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("id: p\n", "", "p.yaml:1: id: It is missing"),
        ("id: p\n", "id: a/b\n", "p.yaml:1: id: An id is one line with no slash"),
        ("id: p\n", "id: p\nformat: 2\nnovelty: 1\n", "p.yaml:2: format: .*Upgrade"),
        ("2010.04240", "2010.42", "p.yaml:2: arxiv: .*not an arXiv id"),
        ("2020-10-08", "2020", "p.yaml:3: published: Give a date as year-month-day"),
        ("2020-10-08", "08/10/2020", "p.yaml:3: published: Give a date"),
        ("2020-10-08", "2020-13-08", "p.yaml:3: published: Give a date"),
        ("metric:", "metrc:", r'p.yaml:6: tables\[0\].metrc: .*Did you mean "metric"'),
        ("grid: |", "caption: |", r"p.yaml:5: tables\[0\]: Give either `from"),
        ("grid: |", "from: |", r"p.yaml:9: tables\[0\].from: Give the paper a `source`"),
        ("| fail  |", "|", r"p.yaml:12: tables\[0\].grid: This row has 3 cells"),
        (
            "      PreNorm + FixNorm: {",
            "      PreNorm + FixNrm: {",
            'p.yaml:17: .*"PreNorm . FixNorm"',
        ),
        ("a: {dataset: one,", "a: {derived: sum,", "p.yaml:19: .*Give `average`"),
        ("baseline: Theirs", "baseline: Thiers", r'p.yaml:23: claims\[0\].baseline: .*"Theirs"'),
        ("baseline: Theirs", "baseline: PreNorm + ScaleNorm", "are one cell"),
        ("    baseline: Theirs\n", "", "p.yaml:21: .*needs `baseline`"),
        ("  - id: c\n", "  - id: c\n    column: z\n", "p.yaml:22: .*Choose from: a, b, Avg."),
        ("  - id: c\n", "  - id: c\n    table: mian\n", 'p.yaml:22: .*Did you mean "main"'),
        ("  - id: c\n", "  - id: c\n    low: 1\n", "has no `low`"),
        ("[norm]", "[nrom]", r'p.yaml:24: claims\[0\].credits: .*Did you mean "norm"'),
        ("[norm]", "[ScaleNorm]", 'p.yaml:24: .*Did you mean "norm"'),
        ("[norm]", "norm, init", r"List several as \[a, b\]"),
        ("+2.00", "about 2", "p.yaml:25: .*not one plain number"),
        ("+2.00", "2x", "p.yaml:25: .*is a ratio"),
        ("difference: +2.00", "within: 0.5", "A difference claim has no `within`"),
        ("difference: +2.00", "kind: tally\n    holds_in: 2", "p.yaml:26: .*than that: 1"),
        ("difference: +2.00", "kind: tally\n    within: half", "p.yaml:26: .*not one plain"),
        ("difference: +2.00", "kind: tally\n    measure: difference", "Add `within`"),
        ("difference: +2.00", "kind: tally\n    within: 3%", "points or a share"),
        ("difference: +2.00", "scope: low resource", "p.yaml:25: .*`key: value`"),
        ("difference: +2.00", "reruns: other", "PAPER/CLAIM"),
    ],
)
def test_a_bad_file_gets_its_line_its_field_and_the_likely_fix(old, new, expected):
    assert old in PAPER
    with pytest.raises(InputError, match=expected):
        rows(PAPER.replace(old, new, 1))


@pytest.mark.parametrize("annotation", ["split: dev", "dataset: one"])
def test_a_claim_whose_rows_or_columns_mix_metrics_is_refused(annotation):
    text = PAPER.replace(annotation, "metric: chrf")
    with pytest.raises(InputError, match=r"mix metrics \(bleu, chrf\). Name one `column`"):
        rows(text.replace("baseline: Theirs", "baseline: PreNorm + FixNorm"))


@pytest.mark.parametrize("size", ["25M", "250", "12 ms"])
def test_a_column_of_sizes_is_not_averaged_into_a_claim(size):
    text = PAPER.replace("30.00", size).replace("27.00 | —  ", f"27.00 | {size}")
    with pytest.raises(InputError, match="not all one kind of number"):
        rows(text)
