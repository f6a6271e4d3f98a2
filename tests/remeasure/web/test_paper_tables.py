"""A paper's page shows its tables as the paper prints them."""

import pytest

from remeasure.web.grids import grids_around, nearest
from remeasure.web.paper_tables import BOXES_A_PAGE
from warehouse.snapshots import reading

SPANS = ((">", "colspan"), ("v", "rowspan"))
LONG = BOXES_A_PAGE // 3 + 50
RUNS = "".join(rf"run{at} & 1.{at:04} & 2.{at:04} \\" for at in range(LONG))
SOURCE = rf"""
\documentclass{{article}}\begin{{document}}
\begin{{table}}\caption{{Blanks and spans.}}\begin{{tabular}}{{lcccc}}
\toprule
\multirow{{2}}{{*}}{{Model}} & \multicolumn{{2}}{{c}}{{BLEU}} & \multicolumn{{2}}{{c}}{{Cost}} \\
& DE & FR & DE & FR \\
\midrule
\multicolumn{{5}}{{l}}{{Earlier work}} \\
Alpha & & 39.2 & & $1.0 \cdot 10^{{20}}$ \\
Beta & \underline{{24.6}} & & 2.3 & \\
\midrule
\multicolumn{{5}}{{l}}{{This work}} \\
Gamma & \textbf{{28.4}} & \multirow{{2}}{{*}}{{41.8}} & \multicolumn{{2}}{{c}}{{3.3}} \\
Delta & 20.1 & & \multicolumn{{2}}{{c}}{{4.4}} \\
\bottomrule
\end{{tabular}}\end{{table}}
\begin{{table}}\caption{{Two panels.}}\begin{{tabular}}{{lclc}}
Model & Acc & Model & Acc \\ \midrule
Alpha & 61.5 & Gamma & 63.5 \\
Beta & 62.5 & Delta & 64.5 \\
\end{{tabular}}\end{{table}}
\begin{{table}}\caption{{A long one.}}\begin{{tabular}}{{lcc}}
Run & Loss & Steps \\ \midrule
\multicolumn{{3}}{{l}}{{Small models}} \\
{RUNS}
\end{{tabular}}\end{{table}}
\end{{document}}
"""
PAPER = """\
id: printed
source: printed.tex
tables:
  - {id: panels, from: Table 2}
  - id: typed
    dataset: MMLU
    metric: accuracy
    grid: |
      | System | a | b | c |
      |-|-|-|-|
      | x | | 2.0 | **3.0** |
      | y | 1.0 | | 3.5 |
claims:
  - {id: said, kind: value, value: "7.25", metric: accuracy}
"""
OTHER_PAPER = """\
id: other
tables: [{id: t, dataset: MMLU, metric: accuracy, grid: "| System | a |\\n| z | 5.0 |"}]
"""
OWN_CHECK = """\
select cell_id as subject, 'Odd.' as message from reported where row_label like '%Delta'
    and column_label = 'BLEU / FR' or row_label = 'x' and column_label = 'b'
"""


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    lab.write("papers/printed.tex", SOURCE)
    lab.write("papers/printed.yaml", PAPER)
    lab.write("papers/other.yaml", OTHER_PAPER)
    lab.write("checks/own.sql", OWN_CHECK)
    assert lab.check() == ""
    return lab


@pytest.fixture(scope="module")
def client(lab, serving):
    with serving(lab) as client:
        yield client


@pytest.fixture(scope="module")
def first_page(client):
    return client.page("/papers/printed")


def printed(page, anchor):
    """Each row as its cells' texts, with `>n` for a cell across n columns and `vn` down n rows."""

    def shown(cell):
        spans = [f"{mark}{cell.get(it)}" for mark, it in SPANS if cell.get(it)]
        return "".join([cell.text_content().partition("⚑")[0], *spans])

    return [list(map(shown, row)) for row in page.xpath(f"//*[@id='{anchor}']//tr")]


def test_blanks_spans_and_groups_stand_where_the_paper_prints_them(first_page):
    assert printed(first_page, "Table-1") == [
        ["Modelv2", "BLEU>2", "Cost>2"],
        ["DE", "FR", "DE", "FR"],
        ["Earlier work>5"],
        ["Alpha", "", "39.2", "", "1.0·10²⁰"],
        ["Beta", "24.6", "", "2.3", ""],
        ["This work>5"],
        ["Gamma", "28.4", "41.8v2", "3.3>2"],
        ["Delta", "20.1", "4.4>2"],
    ]


def test_panels_stay_side_by_side_and_a_typed_table_keeps_its_order(first_page):
    assert printed(first_page, "panels")[1] == ["Alpha", "61.5", "Gamma", "63.5"]
    assert printed(first_page, "typed") == [
        ["System", "a", "b", "c"],
        ["x", "", "2.0", "3.0"],
        ["y", "1.0", "", "3.5"],
    ]


def test_bold_and_underline_are_kept(first_page):
    styled = {
        it.text_content(): it.get("data-style") for it in first_page.xpath("//*[@data-style]")
    }
    assert styled == {"3.0": "bold", "24.6": "underline", "28.4": "bold"}


def test_a_cell_links_to_its_ticket_even_from_the_second_row_that_it_spans(first_page, lab):
    linked = {
        it.findtext("span"): it.xpath(".//a/@href") for it in first_page.xpath("//td[small/a]")
    }
    typed, spanning = lab.column(
        "select '/tickets/' || ticket_id from tickets where message = 'Odd.' order by subject desc"
    )
    assert linked == {"2.0": [typed], "41.8": [spanning]}


def test_the_list_of_tables_is_in_the_papers_order_and_each_link_lands_on_its_table(
    client, first_page
):
    links = first_page.xpath("//nav[@aria-label='Tables']//a")
    assert [it.text for it in links] == ["typed", "Table 1", "Table 2", "Table 3", "In the text"]
    assert "1 ticket" in links[1].getparent().text_content()
    for link in links:
        query, _, anchor = link.get("href").partition("#")
        page = client.page(f"/papers/printed{query}") if query else first_page
        assert page.get_element_by_id(anchor).xpath(".//td")


def test_a_dataset_that_another_paper_reports_links_to_its_page(client, first_page):
    assert first_page.xpath("//p[contains(@class, 'names')]/a/@href") == ["/datasets/MMLU"]
    assert "5.0" in client.words("/datasets/MMLU")[0]


def test_a_table_can_be_asked_for_by_its_name(client):
    response = client.get("/papers/printed", params={"table": "Table 3"})
    assert response.headers["location"] == "?page=2#Table-3"
    assert client.get("/papers/printed", params={"table": "Table 9"}).status_code == 404


def test_a_long_table_is_whole_across_pages_each_with_its_header_and_group(client):
    first, second = (printed(client.page("/papers/printed", page=it), "Table-3") for it in (2, 3))
    assert first[:2] == second[:2] == [["Run", "Loss", "Steps"], ["Small models>3"]]
    names = [row[0] for row in first + second if len(row) == 3 and row[0] != "Run"]
    assert names == [f"run{at}" for at in range(LONG)]
    assert "52 rows on other pages" in first[-1][0]


def test_a_tickets_part_of_a_table_keeps_its_headings_and_says_what_is_left_out(lab):
    with reading(lab.project.warehouse) as reader:
        (grid,) = grids_around(reader, {"printed/Table 3/Small models / run500/Loss": "at issue"})
    header, group, first, *rest = grid.html_rows()
    assert [row.cells[0].text for row in (header, group, first)] == [
        "Run",
        "Small models",
        "run492",
    ]
    assert (first.skipped, len(rest), grid.lines_below) == (492, 15, LONG - 508)
    assert grid.left_out == 2 * (LONG - 16)


def test_a_span_shrinks_to_the_columns_and_rows_that_are_kept(lab):
    with reading(lab.project.warehouse) as reader:
        (grid,) = grids_around(reader, {"printed/Table 1/This work / Delta/BLEU / FR": "at issue"})
    grid.keep(["This work / Delta"], ["BLEU / FR"])
    assert [[(it.text, it.columns, it.rows) for it in row.cells] for row in grid.html_rows()] == [
        [("Model", 1, 2), ("BLEU", 1, 1)],
        [("FR", 1, 1)],
        [("This work", 2, 1)],
        [("Delta", 1, 1), ("41.8", 1, 1)],
    ]


def test_a_single_row_is_never_left_out():
    assert nearest(list("abcdefgh"), {"b", "d"}, 2) == list("abcd")
