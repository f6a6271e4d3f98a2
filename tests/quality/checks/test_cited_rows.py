"""source_mismatch with nothing typed: rows that cite a loaded paper, and versions of one paper."""

import pytest

from quality.checks.base import Flagged, Passed
from quality.checks.source_mismatch import CHECK
from tests.quality.checks.invented_papers import by_paper, loaded, paper, transposed

HEAD = "Model | North | South | East | West"
TABLE = f"""{HEAD}
    Alder | 61.3 | 72.5 | 55.1 | 47.9
    Birch | 60.2 | 70.1 | 54.6 | 44.4
    Cedar | 63.4 | 74.8 | 57.7 | 45.2"""
SOURCES = {
    "source": paper(
        TABLE, title="Cedar: Growing Tall Trees", first_author="Oak", arxiv="2101.00001"
    ),
    "grouped": paper(
        "Model | A / Recall | A / Precision | A / F1 | B / Recall | B / Precision | B / F1\n"
        "Ours | 81.11 | 82.22 | 81.66 | 41.27 | 33.95 | 37.25*\nOld | 1 | 2 | 3 | 4 | 5 | 6",
        arxiv="2101.00009",
    ),
    "untitled": paper(
        f"{HEAD}\nFir | 11.3 | 22.5 | 35.1 | 17.9\nOurs | 13.4 | 24.8 | 37.7 | 15.2",
        first_author="Yew",
        arxiv="1901.00002",
    ),
}
BY_TITLE = "[1] Ann Oak. Cedar: Growing tall trees. In Forests, 2021."
OTHER = "[2] Bo Ash. Short shrubs of the north. In Forests, 2018."


def citing(row, caption="", references=(BY_TITLE, OTHER), text="", head=HEAD):
    table = f"{head}\n{row}\nPine (ours) | 66.6 | 77.7 | 58.8 | 49.9"
    return paper(f"{caption}\n{table}".lstrip(), references=references, text=text)


SLIP = "63.4 | 74.8 | 57.1 | 45.2"
ALDER = "61.3 | 72.5 | 55.7 | 47.9"
ALARMS = {
    "by title": (citing(f"Cedar [1] | {SLIP}"), "57.1", "57.7"),
    "by arXiv id": (
        citing(f"Oak's [1] | {SLIP}", references=["[1] A. Oak. An early title. arXiv:2101.00001."]),
        "57.1",
        "57.7",
    ),
    "by author and year": (
        citing(
            "Yew et al. (2019) | 13.4 | 24.8 | 31.9 | 15.2",
            references=["Cy Yew and Di Box. 2019. Evergreen hedges. In Forests."],
        ),
        "31.9",
        "37.7",
    ),
    "its own system": (citing(f"Cedar | {SLIP}"), "57.1", "57.7"),
    "one group of the source's columns": (
        citing(
            "Spruce [1] | 41.27 | 33.95 | 36.42 | 12.3",
            head="Model | Recall | Precision | F1 | Other",
            references=["[1] A. Gum. Spruces. arXiv:2101.00009."],
        ),
        "36.42",
        "37.25",
    ),
    "by the caption": (
        citing(f"Alder | {ALDER}", "All baseline results are taken from [1]."),
        "55.7",
        "55.1",
    ),
    "by the text": (
        citing(f"Alder | {ALDER}", text="The scores of Alder are from [1]."),
        "55.7",
        "55.1",
    ),
    "beside a cited row": (
        citing(f"Alder | {ALDER}\nCedar [1] | 63.4 | 74.8 | 57.7 | 45.2"),
        "55.7",
        "55.1",
    ),
    "transposed": (
        paper(
            transposed(f"{HEAD}\nCedar [1] | {SLIP}\nPine (ours) | 1 | 2 | 3 | 4"),
            references=[BY_TITLE],
        ),
        "57.1",
        "57.7",
    ),
    "other headings": (
        citing(
            "Birch | 60.2 | 70.1 | 54.6 | 44.4\nAlder | 61.3 | 72.5 | 55.1 | 47.9\n"
            f"Cedar [1] | {SLIP}",
            head="Model | N | S | E | W",
        ),
        "57.1",
        "57.7",
    ),
}
SILENT = {
    "copied well": citing("Cedar [1] | 63.4 | 74.8 | 57.7 | 45.2"),
    "not cited": citing(f"Cedar | {SLIP}", references=[OTHER]),
    "cited for another reason": citing(f"Alder | {ALDER}"),
    "all different": citing("Cedar [1] | 63.1 | 74.2 | 57.7 | 44.0"),
    "a rerun by its label": citing(f"Cedar [1] (our impl.) | {SLIP}"),
    "a rerun by its mark": citing(f"Cedar [1]† | {SLIP}", "† marks results that we reproduced."),
    "a rerun by the text": citing(f"Cedar [1] | {SLIP}", text="We re-evaluate all baselines."),
    "one cell rerun": citing("Cedar [1] | 63.4 | 74.8 | 57.1* | 45.2", "* evaluated by us."),
}
OTHER_PAPERS = {
    "third": citing(f"Alder [2] | {ALDER}\nCedar [1] | 63.4 | 74.8 | 57.7 | 45.2"),
    "two at once": citing(f"Cedar [1, 2] | {SLIP}"),
}

OLD = TABLE.replace("Cedar", "Maple").replace(".", "1.")
NEW = OLD.replace("571.7", "581.3").replace(
    "Birch | 601.2 | 701.1 | 541.6 | 441.4", "Lime | 1.11 | 2.22 | 3.33 | 4.44"
)
EXTRA = "Data | Trees | Leaves\nPark | 1234 | 98765\nWood | 4321 | 56789"
LONG_TITLE = "A Study of How Trees Grow in Winter"
VERSIONS = {
    "v1": paper(OLD, arxiv="2202.00003", arxiv_version="v1", title="Maple: Sap"),
    "v2": paper(
        EXTRA,
        NEW,
        arxiv="2202.00003",
        arxiv_version="v2",
        title="Maple: Syrup",
        references=["[1] M. Acer. Maple: Sap. arXiv:2202.00003."],
    ),
    "as html": paper(OLD, title=LONG_TITLE, first_author="Larch"),
    "as pdf": paper(
        transposed(OLD), title=LONG_TITLE.replace("Trees", "Tall Trees"), first_author="Larch"
    ),
    "a sequel": paper(NEW, title=f"{LONG_TITLE} II", first_author="Larch"),
    "a namesake": paper(NEW, title=LONG_TITLE, first_author="Rowan"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    papers = {name: it[0] for name, it in ALARMS.items()} | SILENT | SOURCES | VERSIONS
    with loaded(tmp_path_factory.mktemp("cited"), papers | OTHER_PAPERS) as reader:
        return by_paper(CHECK.run(reader))


def findings(results, name):
    return [it for it in results.get(name, ()) if isinstance(it, Flagged)]


@pytest.mark.parametrize("name", ALARMS)
def test_a_miscopied_number_is_one_alarm(results, name):
    (finding,) = findings(results, name)
    numbers = finding.discrepancy.printed, finding.discrepancy.expected
    assert (finding.severity, *numbers) == (None, *ALARMS[name][1:])
    assert finding.rests_on == [finding.cells[1].partition("/")[0]]
    assert finding.rests_on[0] in SOURCES


@pytest.mark.parametrize("name", [*SILENT, *SOURCES])
def test_a_rerun_or_an_unrelated_row_is_not_accused(results, name):
    assert findings(results, name) == []


def test_a_row_that_agrees_with_its_source_passes(results):
    (result,) = results["copied well"]
    assert (type(result), result.subject.id) == (Passed, "copied well/Table 1/Cedar [1]")


@pytest.mark.parametrize("name", OTHER_PAPERS)
def test_a_row_that_cites_a_third_paper_is_only_listed(results, name):
    assert [it.severity for it in findings(results, name)] == ["info"]


def test_two_versions_get_one_list_of_changes(results):
    (finding,) = results["v2"]
    assert (finding.severity, finding.rests_on) == ("info", ["v1"])
    assert finding.facts == {
        "changed": ['Table 2, "Maple" / "East": 571.7 there, 581.3 here'],
        "added": ["Table 1", 'the row "Lime" of Table 2'],
        "removed": ['the row "Birch" of Table 1'],
    }
    assert "v1" not in results


def test_one_text_in_two_layouts_has_no_changes(results):
    assert [type(it) for it in results["as pdf"]] == [Passed]
    assert not {"a sequel", "a namesake", "as html"} & results.keys()


def markdown(title, *tables):
    rule = "| --- " * 5 + "|"
    grids = ([f"| {it.strip()} |" for it in table.splitlines()] for table in tables)
    parts = (
        f"Table {at}: Results.\n\n" + "\n".join([head, rule, *rows])
        for at, (head, *rows) in enumerate(grids, 1)
    )
    return f"# {title}\n\n" + "\n\n".join(parts) + "\n"


def test_listed_tables_are_compared_too_and_a_typed_quote_is_reported_once(lab):
    cited = f"{HEAD}\n[Cedar](https://arxiv.org/abs/2101.00001) | {SLIP}\nOurs | 1 | 2 | 3 | 4"
    lab.write("papers/oak.md", markdown("Cedar: Trees", TABLE, TABLE.replace("60.2", "60.7")))
    lab.write("papers/copy.md", markdown("Pines", cited))
    listed = "tables:\n  - id: main\n    from: Table 1\n"
    quotes = "    rows:\n      Cedar: {quotes: {paper: oak, table: main, row: Cedar}}\n"
    lab.write("papers/oak.yaml", f'id: oak\narxiv: "2101.00001"\nsource: oak.md\n{listed}')
    lab.write("papers/listed.yaml", f"id: listed\nsource: copy.md\n{listed}")
    lab.write("papers/typed.yaml", f"id: typed\nsource: copy.md\n{listed}{quotes}")
    assert lab.check() == ""
    found = lab.rows(
        "select subject, title from internal.check_results where outcome = 'flagged'"
        " and check_name in ('source_mismatch', 'conflicting_values') order by subject"
    )
    assert [it["subject"] for it in found] == [
        "listed/main/Cedar/East",
        "oak/main/Birch/North",
        "typed/main/Cedar",
    ]
    assert found[1]["title"] == '"Birch" / "North" is 60.2 in Table 1, and 60.7 in Table 2'
