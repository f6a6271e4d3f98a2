"""conflicting_values on invented papers, all in one database."""

import pytest

from quality.alignment.numbers import Printed, agree, looks_like_slip
from quality.checks.base import Flagged, Passed
from quality.checks.conflicting_values import CHECK
from tests.quality.checks.invented_papers import by_paper, loaded, paper, transposed

HEAD = "Model | North | South | East | West"
MAIN = f"""{HEAD}
    Alder | 61.3 | 72.5 | 55.1 | 47.9
    Birch | 60.2 | 70.1 | 54.6 | 44.4
    Cedar | 63.4 | 74.8 | 57.7 | 45.2"""
SLIP = MAIN.replace("57.7", "57.1")
ONE_ROW = f"{HEAD}\nCedar | 63.4 | 74.8 | 57.1 | 45.2\nw/o bark | 62.0 | 71.9 | 53.3 | 41.8"
COLUMN = "Model | Score\nAlder | 61.37\nBirch | 60.24\nCedar | 63.48\nElm | 58.15"
SIZES = (
    "Model | Params | {}\nAlder | 117M | {}\nBirch | 345M | {}\nCedar | 762M | {}\nElm | 1.54B | {}"
)
TWICE = f"""{HEAD} | Up
    Alder | 61.3 | 72.5 | 55.1 | 47.9 | 33.6
    Birch | 60.2 | 70.1 | 54.6 | 44.4 | 31.8"""
WIDE = f"{MAIN}\nElm | 64.9 | 75.3 | 58.2 | 46.7"
LONG = "Model | " + " | ".join("ABCDEFGHIJKL") + "\nCedar | 57.7 | "
LONG += " | ".join(f"{61.3 + 2 * at:.1f}" for at in range(11))

ALARMS = {
    "same labels": (paper(MAIN, SLIP), "57.7", "57.1"),
    "far apart": (paper(MAIN, MAIN.replace("57.7", "49.3")), "57.7", "49.3"),
    "transposed": (paper(MAIN, transposed(SLIP)), "57.7", "57.1"),
    "other headings": (paper(MAIN, SLIP.replace(HEAD, "Model | N | S | E | W")), "57.7", "57.1"),
    "one shared row": (paper(MAIN, ONE_ROW), "57.7", "57.1"),
    "full model": (paper(MAIN, ONE_ROW.replace("Cedar", "Full model")), "57.7", "57.1"),
    "full model, far apart": (
        paper(MAIN, ONE_ROW.replace("Cedar", "Full model").replace("57.1", "56.9")),
        "57.7",
        "56.9",
    ),
    "two rows and two columns": (
        paper(MAIN, "Model | North | East\nBirch | 60.2 | 54.6\nCedar | 63.4 | 57.1"),
        "57.7",
        "57.1",
    ),
    "a long row with a longer name": (
        paper(LONG, LONG.replace("Cedar", "Cedar XL").replace("57.7", "49.3")),
        "57.7",
        "49.3",
    ),
    "another name": (paper(MAIN, ONE_ROW.replace("Cedar", "8 rings")), "57.7", "57.1"),
    "without all": (paper(MAIN, ONE_ROW.replace("Cedar", "w/o all")), "57.7", "57.1"),
    "cited once": (paper(MAIN, SLIP.replace("Cedar", "Cedar [3] (ours)")), "57.7", "57.1"),
    "beside rows that were run anew": (
        paper(MAIN, SLIP.replace("61.3 | 72.5 | 55.1 | 47.9", "59.0 | 69.9 | 52.2 | 41.4")),
        "57.7",
        "57.1",
    ),
    "one column": (paper(COLUMN, COLUMN.replace("63.48", "63.84")), "63.48", "63.84"),
    "the odd one of three": (paper(MAIN, MAIN, SLIP), "57.1", "57.7"),
    "as fractions": (
        paper(MAIN, f"{HEAD}\nCedar | 0.634 | 0.748 | 0.571 | 0.452\nElm | .5 | .6 | .4 | .3"),
        "57.7",
        "0.571",
    ),
    "two numbers in a cell": (
        paper(
            MAIN,
            "Model | A | B\nAlder | 61.3/72.5 | 55.1/47.9\nBirch | 60.2/70.1 | 54.6/44.4\n"
            "Cedar | 63.4/74.8 | 57.1/45.2",
        ),
        "57.7",
        "57.1",
    ),
    "a size": (
        paper(
            SIZES.format("North", 61.3, 60.2, 63.4, 65.5),
            SIZES.format("South", 72.5, 70.1, 74.8, 76.6).replace("762M", "726M"),
        ),
        "762M",
        "726M",
    ),
    "a setting": (
        paper(
            "Size | Layers | Heads | Hidden size\n1B | 12 | 8 | 768\n3B | 28 | 24 | 3027",
            "Setting | Cedar-3B | Elm-2B\nd_model | 3072 | 2560\n"
            "n_heads | 24 | 20\nn_layers | 28 | 26",
            title="Cedar: A Model of Trees",
        ),
        "3027",
        "3072",
    ),
    "twice in one table": (
        paper(f"{TWICE}\nAlder | 61.3 | 72.5 | 56.1 | 47.9 | 33.6"),
        "55.1",
        "56.1",
    ),
    "listed twice among repeats": (
        paper(
            "Model | North | South\nLlama 2 7B | 61.3 | 72.5\nMistral 7B | 63.4 | 74.8\n"
            "Llama2-7B | 61.3 | 72.5\nMistral 7B | 58.9 | 74.8"
        ),
        "63.4",
        "58.9",
    ),
}

DOUBTFUL = {
    "three rows differ, each in one cell": paper(
        WIDE, WIDE.replace("61.3", "52.9").replace("70.1", "66.6").replace("57.7", "49.3")
    ),
    "a measured cost": paper(
        *(it.replace("East", "GPU memory (GB)") for it in (MAIN, SLIP)),
    ),
    "only a column in common": paper(COLUMN, COLUMN.replace("63.48", "59.91")),
    "a variant's name": paper(MAIN, ONE_ROW.replace("Cedar", "Cedar XL").replace("57.1", "49.3")),
}

SILENT = {
    "all agree": paper(MAIN, transposed(MAIN)),
    "more digits": paper(MAIN, MAIN.replace("57.7", "57.68").replace("45.2", "45.28")),
    "a whole row differs": paper(MAIN, MAIN.replace("63.4 | 74.8 | 57.7", "63.1 | 74.2 | 57.1")),
    "a whole column differs": paper(MAIN, SLIP.replace("55.1", "55.3").replace("54.6", "54.2")),
    "a marked cell": paper(MAIN, MAIN.replace("57.7", "57.1†")),
    "a marked row": paper(COLUMN, COLUMN.replace("Cedar | 63.48", "Cedar† | 63.84")),
    "other shots": paper(
        MAIN.replace("East", "East (0-shot)"), ONE_ROW.replace("East", "East (5-shot)")
    ),
    "another split": paper(
        f"On the test set.\n{COLUMN}", f"On the dev set.\n{COLUMN.replace('63.48', '63.84')}"
    ),
    "other seeds": paper(
        f"Mean of 5 seeds.\n{COLUMN}", f"A single run.\n{COLUMN.replace('63.48', '63.84')}"
    ),
    "another year's data": paper(
        MAIN.replace("East", "East 2016"), SLIP.replace("East", "East 2017")
    ),
    "an average of other columns": paper(
        MAIN.replace("East", "Avg."), ONE_ROW.replace("East", "Avg.")
    ),
    "only sizes agree": paper(
        "Model | Params | FLOPs | Memory | Acc\n"
        "Alder | 117M | 4.13 | 12.7 | 61.3\nElm | 2M | 1 | 2 | 50.2",
        "Model | Params | FLOPs | Memory | Acc\n"
        "Alder | 117M | 4.13 | 12.7 | 61.8\nFir | 3M | 5 | 6 | 52.9",
    ),
    "sweeps of two settings": paper(
        "Alpha | North | East\n1e-3 | 60.2 | 54.6\n1e-4 | 63.4 | 57.7",
        "Beta | North | East\n1e-3 | 60.2 | 54.6\n1e-4 | 63.4 | 57.1",
    ),
    "a round size": paper(
        SIZES.format("North", 61.3, 60.2, 63.4, 65.5),
        SIZES.format("South", 72.5, 70.1, 74.8, 76.6).replace("762M", "760M"),
    ),
    "other systems with crowded scores": paper(
        f"{HEAD}\nAlder | 16.8 | 14.5 | 19.8 | 17.0\nBirch | 16.9 | 14.6 | 19.7 | 17.1",
        f"{HEAD}\nNo bark | 16.8 | 14.5 | 19.6 | 17.0\nElm | 21.3 | 18.2 | 25.4 | 22.9",
    ),
    "near the ceiling": paper(
        f"{HEAD}\nAlder | 1.00 | 0.99 | 1.00 | 0.98\nBirch | 0.99 | 1.00 | 0.98 | 1.00",
        f"{HEAD}\nAlder | 1.00 | 0.99 | 1.00 | 0.97\nBirch | 0.99 | 1.00 | 0.98 | 1.00",
    ),
    "a step under two baselines": paper(
        "Model | North | South\nAlder | 61.3 | 72.5\n+ bark | 63.4 | 74.8\n"
        "Alder | 61.3 | 72.5\n+ bark | 58.9 | 71.1"
    ),
    "the variant has its own row": paper(MAIN, f"{MAIN}\nCedar + bark | 63.4 | 74.8 | 57.1 | 45.2"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    papers = {name: it[0] for name, it in ALARMS.items()} | DOUBTFUL | SILENT
    with loaded(tmp_path_factory.mktemp("conflicts"), papers) as reader:
        return by_paper(CHECK.run(reader))


def findings(results, name):
    return [it for it in results.get(name, ()) if isinstance(it, Flagged)]


@pytest.mark.parametrize("name", ALARMS)
def test_two_values_for_one_result_are_one_alarm(results, name):
    (finding,) = findings(results, name)
    numbers = finding.discrepancy.printed, finding.discrepancy.expected
    assert (finding.severity, *numbers) == (None, *ALARMS[name][1:])


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_difference_that_may_be_another_setting_is_only_listed(results, name):
    assert {it.severity for it in findings(results, name)} == {"info"}


@pytest.mark.parametrize("name", SILENT)
def test_a_look_alike_is_not_reported(results, name):
    assert findings(results, name) == []


def test_tables_pass_only_if_they_repeat_each_other(results):
    assert [type(it) for it in results["all agree"]] == [Passed]
    assert "near the ceiling" not in results


def test_a_finding_names_both_cells_and_what_ties_them(results):
    (finding,) = results["transposed"]
    assert finding.cells == ["transposed/Table 1/Cedar/East", "transposed/Table 2/East/Cedar"]
    assert finding.evidence == "57.7 against 57.1"
    assert 'Table 2 has 57.1 at "East" / "Cedar"' in finding.message
    assert "3 other cells (63.4, 74.8, 45.2), and 2 other rows agree" in finding.message


def number(text):
    return Printed(text, float(text), 0.5 / 10 ** len(text.partition(".")[2]))


@pytest.mark.parametrize(
    ("one", "other", "agrees", "is_slip"),
    [
        ("45.65", "45.7", True, False),
        ("45.68", "45.6", True, False),
        ("45.71", "45.6", False, False),
        ("0.456", "45.6", True, True),
        ("45.6", "45.7", False, True),
        ("45.6", "46.5", False, True),
        ("4.56", "45.6", False, True),
        ("-4.56", "4.56", False, True),
        ("45.6", "47.1", False, False),
    ],
)
def test_numbers_agree_across_precisions_and_scales(one, other, agrees, is_slip):
    one, other = number(one), number(other)
    assert (agree(one, other), agree(other, one)) == (agrees, agrees)
    assert looks_like_slip(one, other) == is_slip
