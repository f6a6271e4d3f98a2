import pytest

from tasks.extract.sentences import Sentence
from tasks.read.document import PrintedTable
from tasks.read.grids import Grid
from tasks.resolve.label_spellings import Sureness
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.mentions import MentionIndex, named_together


def table(rows, columns=("Score",), name="Table 1"):
    grid = Grid(list(columns), [])
    return LoadedTable(name, name, PrintedTable([]), grid, {it: {} for it in rows})


def named(text, rows, at_least=Sureness.SHORTENED):
    found = MentionIndex([table(rows)]).find(text, "Table 1", at_least)
    return [label for it in found for label in it.labels]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("pine net is small", "Pine-Net†"),
        ("PineNet is small", "PineNet (Lee et al., 2020)"),
        ("PineNet is small", "PineNet [12]"),
        ("as Lee et al. (2020) do", "PineNet (Lee et al., 2020)"),
        ("the big pine model", "Pine (big)"),
        ("on English-to-German text", "En-De"),
        ("sparse filters help", "Sparse filter"),
        ("its accuracy", "Acc. (%)"),
        ("Pine2 is small", "Pine₂"),
        ("GRF is small", "Gated Random Forest"),
        ("removing the gate hurts", "w/o gate"),
        ("without a gate", "− gate"),
        ("adding dropout helps", "+ dropout"),
        ("Pine with dropout", "Pine+dropout"),
        ("our model is small", "Pine (ours)"),
        ("we achieve more", "Proposed"),
        ("the baseline is small", "Oak baseline"),
        ("Gated Random Forest is small", "GRF"),
        ("Pine-discriminative is small", "Pine-disc"),
        ("after fine-tuning", "Finetuned"),
        ("M2 is small", "M2: M0 + gate"),
        ("a Pine-based tagger", "Pine 7B"),
    ],
)
def test_spellings(text, label):
    assert named(text, [label, "De-En", "Elm"]) == [label]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Pine-large is small", "Pine"),
        ("Pine 13B is small", "Pine 7B"),
        ("Pine2 is small", "Pine"),
        ("on PineEval+ alone", "PineEval"),
        ("a non-causal mask", "Causal"),
        ("all of them", "All"),
        ("it is small", "IT"),
        ("the gate matters", "w/o gate"),
        ("with 4 layers", "4"),
        ("our model", "Oak (our implementation)"),
    ],
)
def test_other_names(text, label):
    assert named(text, [label, "Elm"]) == []


def test_the_longest_name_wins():
    rows = ["Pine", "Pine-large", "Pine + dropout"]
    assert named("Pine-large, Pine + dropout and Pine", rows) == [rows[1], rows[2], rows[0]]


def test_fragments_are_given_on_request():
    assert named("the gate", ["w/o gate"], Sureness.FRAGMENT) == ["w/o gate"]
    assert named("the time", ["Waiting time (s)"], Sureness.FRAGMENT) == ["Waiting time (s)"]


def test_levels_narrow_each_other():
    columns = [f"{pair} / {it}" for pair in ("En-De", "En-Fr", "En-Ro") for it in ("BLEU", "TER")]
    text = "BLEU on En-De and En-Fr"
    found = MentionIndex([table(["Elm"], columns)]).find(text, "Table 1")
    assert [text[it.start : it.end] for it in found] == ["BLEU", "En-De", "En-Fr"]
    assert named_together(found) == ("En-De / BLEU", "En-Fr / BLEU")


def test_the_own_system_is_the_one_that_the_paper_introduces():
    said = Sentence("We propose Pine, a tagger.", 0, "abstract", ":1")
    assert MentionIndex([table(["Elm", "Pine"])], [said]).own("Table 1", "row") == ("Pine",)


def test_a_name_may_join_two_levels():
    found = MentionIndex([table(["Pine / 7B", "Pine / 13B", "Elm / 7B"])]).find(
        "Pine-7B", "Table 1"
    )
    assert named_together(found) == ("Pine / 7B",)


def test_scope():
    def sentence(passage, section, tables=(), around=()):
        return Sentence("", passage, "paragraph", ":1", section, tables, around)

    one = ("Table 1",)
    sentences = [
        sentence(0, "Results", one, one),
        sentence(0, "Results", (), one),
        sentence(1, "Results"),
        sentence(5, "Results"),
        sentence(6, "Conclusion"),
    ]
    index = MentionIndex([table(["Elm"]), table(["Elm"], name="Table 2")], sentences)
    assert [index.scope(it) for it in sentences] == [
        *((one, basis) for basis in ("sentence", "passage", "nearby", "section")),
        (("Table 1", "Table 2"), "paper"),
    ]
