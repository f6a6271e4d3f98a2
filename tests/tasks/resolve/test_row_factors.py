"""The factors that invented tables give their systems."""

import pytest

from tasks.read.document import PrintedCell, PrintedRow, PrintedTable
from tasks.read.named_grids import grid_of
from tasks.resolve.row_factors import read_elsewhere, read_systems
from tasks.resolve.vocabulary import Vocabulary

VOCABULARY = Vocabulary()
STEPS = "Model|F1; Plain|70.5; + gate|72.1; + copy|71.4"


def systems(table, caption=""):
    lines = [[PrintedCell(it.strip()) for it in line.split("|")] for line in table.split(";")]
    printed = PrintedTable([PrintedRow(it, "") for it in lines], header_rows=1)
    return read_systems(grid_of(printed), caption, VOCABULARY)


def factors(table, caption=""):
    return [it.inferred for it in systems(table, caption)]


@pytest.mark.parametrize(
    ("off", "on"), [("✗", "✓"), ("", "✓"), ("no", "Yes"), ("-", "+"), ("", "x"), ("x", "✓")]
)
def test_ticks_in_any_spelling(off, on):
    assert factors(f"Run|Gate|F1; A|{off}|70.5; B|{on}|72.1") == [
        {"gate": "false"},
        {"gate": "true"},
    ]


@pytest.mark.parametrize(
    ("table", "last"),
    [
        ("Net|Epochs|Params|F1; A|90|2M|70.5; B|300|3M|72.1", {"epochs": "300"}),
        ("Method|Backbone|F1; A|Elm-1|70.5; A|Oak-2|72.1", {"backbone": "Oak-2"}),
        ("Method|Model|F1; A|Elm|70.5; B|Oak|72.1", {"model": "Oak"}),
        ("Model|F1; A (90 epochs)|70.5; B (200 ep, lr=0.1)|72.1", {"epochs": "200", "lr": "0.1"}),
        ("Entry|Solvent|Time (h)|Yield; 1|THF|2|41; 2|DMF|8|77", {"solvent": "DMF", "time": "8"}),
        ("Net|Probes|F1; A|16|70.5; B|64|72.1", {"probes": "64"}),
        ("|A|B; Gate||✓; Epochs|90|300; F1|70.5|72.1", {"gate": "true", "epochs": "300"}),
        ("Net|Time (h)|Steps to converge|Year|F1; A|2|900|2019|70.5; B|8|400|2021|72.1", {}),
        ("Net|Open source|Loss|4-shot|F1; A|✗|0.9|40|70.5; B|✓|0.8|60|72.1", {}),
        ("Model|P|R; Plain|70.5|60.1; Dropout|71.5|61.3", {}),
    ],
)
def test_settings_are_told_from_results(table, last):
    assert factors(table)[-1] == last


@pytest.mark.parametrize(
    ("table", "caption", "gate"),
    [
        (STEPS, "", None),
        (STEPS, "Components are added cumulatively.", "true"),
        (STEPS, "Each is added separately.", "false"),
        (STEPS.replace("+ copy", "+ copy (full model)"), "", "true"),
        (STEPS.replace("71.4", "73.0 (+0.9)"), "", "true"),
        (STEPS.replace("71.4", "73.0 (+2.5)"), "", "false"),
        (STEPS + "; + gate + copy|74.0", "", "false"),
        (STEPS.replace("+", "Plain +"), "", "false"),
    ],
)
def test_steps_add_up_only_where_the_table_shows_it(table, caption, gate):
    base, _, later, *_ = factors(table, caption)
    assert base == {"gate": "false", "copy": "false"}
    assert (later.get("gate"), later["copy"]) == (gate, "true")


def test_a_table_of_settings_describes_the_systems_of_another():
    tables = {
        "results": systems("Model|F1; Elm|70.5; Oak|72.1; Oak tuned|73.3; Fir|60.2"),
        "settings": systems("Model|Epochs; Elm|3; Oak|10"),
    }
    read_elsewhere(tables, {"results": "Results.", "settings": "Hyperparameters."})
    assert [it.inferred for it in tables["results"]] == [{"epochs": "3"}, {"epochs": "10"}, {}, {}]
    assert tables["results"][2].levels["epochs"].table == "settings"
