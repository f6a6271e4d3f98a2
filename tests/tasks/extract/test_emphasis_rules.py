"""What captions, footnotes and the text say that bold and underline mean."""

import pytest

from tasks.extract.emphasis import find_emphasis_rules, reference_labels
from tasks.extract.sentences import Sentence
from tasks.read.document import PrintedTable
from tasks.read.grids import Grid
from tasks.read.named_grids import NamedGrid


def table(number, caption="Yields.", footnotes=()):
    printed = PrintedTable([], caption=caption, footnotes=list(footnotes))
    return NamedGrid(f"Table {number}", Grid([], []), printed)


def rules(caption):
    return {it.style: it for it in find_emphasis_rules([table(1, caption)], [])}


@pytest.mark.parametrize(
    ("caption", "bold", "underline"),
    [
        ("Yields. We print the best yield in bold.", "best", None),
        ("Top yields are boldfaced, and runners-up are underlined.", "best", "second"),
        ("Best and second-best yields are underlined and bold, respectively.", "second", "best"),
        ("second-best yields are bold and underlined, respectively.", None, None),
        ("Bold (underline) marks the lowest (second lowest) loss.", "best", "second"),
        ("Bold: best; underlined: 2nd best.", "best", "second"),
        ("Red and bold mark the best and the second best yield.", "second", None),
        ("The best yields are highlighted.", "best", None),
        ("The best yields are highlighted in green.", None, None),
        ("The two best yields are bold.", "several", None),
        ("Yields within one standard error of the best are bold.", "several", None),
        ("We bold yields that beat the control, and underline the best.", "other", "best"),
        ("Bold marks the largest gain over the control.", "other", None),
        ("Our default is bold. Higher is better.", "other", None),
        ("Our plots are bold (higher is better).", "other", None),
        ("The best scores on BOLD and other benchmarks.", None, None),
        ("THE BEST YIELDS ARE IN BOLD", "best", None),
    ],
)
def test_what_each_style_marks(caption, bold, underline):
    found = {style: it.marks for style, it in rules(caption).items()}
    assert (found.get("bold"), found.get("underline")) == (bold, underline)


@pytest.mark.parametrize(
    ("caption", "scope"),
    [
        ("The best yield in each column is bold.", "all"),
        ("The best yield among all methods is bold.", "all"),
        ("The best yield for each soil is bold.", "groups"),
        ("The best yield among plots with the same soil is bold.", "groups"),
        ("The best yield among organic plots is bold.", "some"),
        ("The best yield other than the control's is bold.", "some"),
        ("The best yield is bold. The greenhouse is shown for reference.", "some"),
    ],
)
def test_which_rows_a_rule_compares(caption, scope):
    rule = rules(caption)["bold"]
    assert (rule.marks, rule.scope) == ("best", scope)


def test_only_a_rule_that_names_a_direction_has_one():
    captions = ["The lowest is bold.", "The highest is bold.", "The best is bold."]
    assert [rules(it)["bold"].better for it in captions] == ["lower", "higher", None]


def test_a_rule_comes_from_a_footnote_another_caption_or_the_text():
    tables = [
        table(1, footnotes=["Bold marks the lowest loss."]),
        table(2, "Losses. Bold is used as in Table 1."),
        table(3),
        table(4),
    ]
    sentences = [
        Sentence("In all tables, the best result is bold.", 0, "paragraph", ":1"),
        Sentence("Table 3 has our results in bold.", 1, "paragraph", ":2", tables=("Table 3",)),
    ]
    found = [(it.marks, it.better, it.loose) for it in find_emphasis_rules(tables, sentences)]
    assert found == [
        ("best", "lower", False),
        ("best", "lower", False),
        ("other", None, False),
        ("best", None, True),
    ]


def test_labels_of_references():
    labels = ["Human", "Upper bound", "Closed models / Alder", "Alder", "Humanoid", "Joint tagger"]
    assert reference_labels(labels, []) == labels[:3]


def test_closed_models_are_references_unless_one_of_them_has_emphasis():
    labels = ["Human", "GPT-4", "Claude 2", "Alder"]
    assert reference_labels(labels, ["Alder"]) == labels[:3]
    assert reference_labels(labels, ["GPT-4"]) == ["Human"]
