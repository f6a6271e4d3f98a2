from tasks.read.named_grids import named_grids
from tests.tasks.read.pdf.pages import PITCH, PROSE, SCORES

BOLD = "Times-Bold"


def lines(page, x, y, texts, size=10):
    for at, text in enumerate(texts):
        page.text(x, y + at * PITCH, text, size)


def passages(document):
    return [(it.kind, it.text, it.place) for it in document.passages]


def test_a_paragraph_runs_over_columns_and_pages_without_heads_or_numbers(page):
    left = [PROSE, PROSE, "and our model is then compared with a base-"]
    right = ["line that we train on the same data, where", PROSE, PROSE]
    page.text(72, 40, "Under review at a conference")
    page.text(72, 80, "1 Results", 10, BOLD)
    for at, (first, second) in enumerate(zip(left, right, strict=True)):
        page.text(72, 100 + at * PITCH, first)
        page.text(320, 100 + at * PITCH, second)
    page.text(72, 700, "* Work done elsewhere.", 8)
    page.text(300, 750, "1")
    page.canvas.showPage()
    page.text(72, 40, "Under review at a conference")
    lines(page, 72, 100, ["with a well-known trick, which is so well-", "known that it gains 2.5."])
    page.text(300, 750, "2")
    assert passages(page.read()) == [
        ("heading", "1 Results", ", page 1"),
        (
            "paragraph",
            f"{PROSE} {PROSE} and our model is then compared with a baseline that we train on the "
            f"same data, where {PROSE} {PROSE} with a well-known trick, which is so well-known "
            "that it gains 2.5.",
            ", page 1",
        ),
        ("footnote", "* Work done elsewhere.", ", page 1"),
    ]


def test_a_table_is_no_passage_and_its_rows_lead_to_their_references(page):
    page.text(72, 80, "Table 1: Scores on the test set.")
    rows = [SCORES[0], ["Base [2]", "27.3*", "1.84"], SCORES[2]]
    bottom = page.table(72, 90, rows)
    page.text(72, bottom + 10, "* Taken from its paper, which trains for longer.", 8)
    page.prose(72, 200, 2)
    page.text(72, 260, "References", 10, BOLD)
    entries = ["[1] Bo Kim. Herons. 2019.", "[2] Ann Lee and Bo Kim. Jays sing at", "dawn. 2020."]
    lines(page, 72, 280, entries)
    document = page.read()
    (table,) = named_grids(document.tables)
    assert [(row.label, row.cites) for row in table.grid.rows] == [
        ("Base [2]", ["[2]"]),
        ("Large", []),
    ]
    assert table.printed.footnotes == ["* Taken from its paper, which trains for longer."]
    assert [(it.key, it.first_author, it.title) for it in document.references] == [
        ("[1]", "Kim", "Herons"),
        ("[2]", "Lee", "Jays sing at dawn"),
    ]
    kinds = [it.kind for it in document.passages]
    assert kinds == ["caption", "paragraph", "heading", "reference", "reference"]
    assert "28.4" in document.text.split()


def test_bold_fonts_and_drawn_underlines(page):
    page.text(72, 80, "Table 1: Scores on the test set.")
    page.table(72, 90, [SCORES[0], ["Base", "27.3", "1.84"], ["Large", "", "1.79"]])
    page.text(162, 131, "28.4", font=BOLD, centred=True)
    page.rule(153.2, 170.8, 120.5)
    (table,) = named_grids(page.read().tables)
    assert [(row.bold, row.underlined) for row in table.grid.rows] == [
        (set(), {"BLEU"}),
        ({"BLEU"}, set()),
    ]


def test_a_ruled_table_of_results_needs_no_caption(page):
    page.prose(72, 60, 3)
    page.prose(72, page.table(72, 110, [*SCORES, ["Huge", "29.0", "1.70"]]) + 30, 3)
    assert page.tables() == [(None, [*SCORES, ["Huge", "29.0", "1.70"]])]


def test_grey_text_is_read(page):
    page.text(72, 80, "Table 1: Scores on the test set.")
    page.table(72, 90, [SCORES[0], ["Base", "27.3", "1.84"], ["Large", "", "1.79"]])
    page.canvas.setFillGray(0.6)
    page.text(162, 131, "28.4", centred=True)
    (table,) = named_grids(page.read().tables)
    assert [row.greyed for row in table.grid.rows] == [set(), {"BLEU"}]
