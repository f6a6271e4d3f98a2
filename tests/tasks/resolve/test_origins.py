"""Whose each number is, on invented papers."""

import pytest

from tests.quality.checks.invented_papers import loaded, paper, transposed

REFERENCES = ["[1] Ann Oak. Growing tall trees. In Forests, 2021."]
OWN, QUOTED, RERUN = "own", "quoted", "rerun"


def case(labels=("Alder", "Birch", "Ours"), caption="", text="", turn=False, **front_matter):
    rows = (f"{label} | 6{at}.3 | 7{at}.5" for at, label in enumerate(labels))
    table = "\n".join(["Model | North | South", *rows])
    table = f"{caption}\n{transposed(table) if turn else table}".lstrip()
    return paper(table, text=text, references=REFERENCES, **front_matter)


MARKED = ("Alder*", "Birch†", "Ours")
CASES = {
    "nothing said": (case(), [None, None, OWN]),
    "a citation": (case(("Alder [1]", "Birch", "Elm (ours)")), [QUOTED, None, OWN]),
    "in columns": (case(("Alder [1]", "Birch", "Ours"), turn=True), [QUOTED, None, OWN]),
    "a cited dataset": (case(("SQuAD [1]", "Birch", "Elm")), [None, None, None]),
    "the title's system": (
        case(("Alder", "Elm-7B", "Elmo"), title="Elm: A Model of Trees"),
        [None, OWN, None],
    ),
    "labels": (case(("Alder (reported)", "Alder (ours)", "Elm (reimpl.)")), [QUOTED, RERUN, RERUN]),
    "marks": (case(MARKED, "*: results from [1]; †: our implementation."), [QUOTED, RERUN, OWN]),
    "marks in words": (
        case(MARKED, "An asterisk marks scores that we reproduced."),
        [RERUN, None, OWN],
    ),
    "marks in a list": (
        case(MARKED, "We quote results from *Oak et al. and †Ash et al."),
        [QUOTED, QUOTED, OWN],
    ),
    "rerun by others": (
        case(MARKED, "*: re-implemented by Oak et al. (2021)."),
        [QUOTED, None, OWN],
    ),
    "a mark for significance": (case(MARKED, "* means p < 0.05."), [None, None, OWN]),
    "all quoted": (
        case(caption="Results are taken from the original papers."),
        [QUOTED, QUOTED, OWN],
    ),
    "with an exception": (
        case(caption="Except for Birch, all numbers are from [1]."),
        [QUOTED, None, OWN],
    ),
    "all rerun": (
        case(
            ("Alder [1]", "Birch", "Ours"), text="We re-evaluate all baselines with one pipeline."
        ),
        [RERUN, RERUN, OWN],
    ),
    "the caption before the text": (
        case(caption="Birch's scores are from [1].", text="We retrained all other models."),
        [RERUN, QUOTED, OWN],
    ),
    "by name": (case(text="We reimplemented Birch, as it has no code."), [None, RERUN, OWN]),
    "negated": (case(text="We could not reproduce Birch."), [None, None, OWN]),
    "not about results": (case(text="The prompts of Birch are taken from [1]."), [None, None, OWN]),
    "pretrained": (case(caption="All models are pre-trained."), [None, None, OWN]),
    "said both ways": (
        case(text="We reimplemented Birch. The scores of Birch are from [1]."),
        [None, None, OWN],
    ),
}


@pytest.fixture(scope="module")
def origins(tmp_path_factory):
    papers = {name: it[0] for name, it in CASES.items()}
    with loaded(tmp_path_factory.mktemp("origins"), papers) as reader:
        return reader.grouped("paper_id", "from internal.cells where value < 70 order by value")


@pytest.mark.parametrize("name", CASES)
def test_each_system_gets_the_origin_that_the_paper_gives_it(origins, name):
    assert [it["origin"] for it in origins[name]] == CASES[name][1]
