import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.lib.pagesizes import letter
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Table

from tasks.ingest.readers import pdf
from tasks.project.problems import InputError
from tests.tasks.ingest.readers.pdf_pages import PITCH, PROSE, Page, cells_of, texts

SCORES = [["Model", "BLEU", "Loss"], ["Base", "27.3", "1.84"], ["Large", "28.4", "1.79"]]
OTHERS = [["Norm", "Speed", "Memory"], ["Layer", "3.50", "12.5"], ["RMS", "3.68", "11.9"]]


@pytest.fixture
def page(tmp_path):
    return Page(tmp_path)


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("above", [True, False])
def test_a_table_between_paragraphs_is_read_without_them(page, above, ruled):
    page.canvas.showPage()
    page.prose(72, 60, 4)
    if above:
        page.text(72, 125, "Table 3: Scores of the two models on the")
        page.text(72, 137, "test set.")
    bottom = page.table(80, 145 if above else 115, SCORES, ruled)
    if not above:
        page.text(72, bottom + 18, "Table 3: Scores of the two models on the")
        page.text(72, bottom + 30, "test set.")
    page.text(72, 220, "4.2")
    page.text(97, 220, "Ablations")
    page.prose(72, 238, 4)
    (table,) = page.read().tables
    assert (table.name, table.caption) == ("Table 3", "Scores of the two models on the test set.")
    assert texts(table) == SCORES
    assert {row.place for row in table.rows} == {", page 2"}
    assert [row.rule_above for row in table.rows] == [False, ruled, False]
    assert table.header_rows == (1 if ruled else None)


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        (["Table 3. Scores"], "Table 3"),
        (["Table A.1: Scores"], "Table A.1"),
        (["Table 12 | Scores"], "Table 12"),
        (["Table 2 Scores"], "Table 2"),
        (["TABLE III", "Scores"], "Table III"),
    ],
)
def test_each_style_of_caption_names_its_table(page, lines, name):
    for at, line in enumerate(lines):
        page.text(160, 100 + at * PITCH, line, centred=True)
    page.table(80, 120, SCORES)
    (table,) = page.read().tables
    assert (table.name, table.caption, texts(table)) == (name, "Scores", SCORES)


@pytest.mark.parametrize("line", ["Table 3 shows that it helps.", "Table 3. It also helps."])
def test_a_sentence_that_names_a_table_is_no_caption(page, line):
    page.prose(72, 64, 3)
    page.text(72, 100, line)
    page.table(80, 110, SCORES)
    assert page.tables() == []


def test_the_labels_of_a_plot_are_no_table(page):
    page.canvas.beginForm("plot")
    for at in range(8):
        page.canvas.circle(90 + 20 * at, 700 + 5 * at, 2)
    page.row(80, 105, ["0.0", "0.5", "1.0"])
    page.row(80, 117, ["10", "20", "30"])
    page.canvas.endForm()
    page.canvas.doForm("plot")
    page.table(80, 124, SCORES)
    page.text(80, 188, "Table 1: Scores, under a plot of them.")
    assert page.tables() == [("Table 1", SCORES)]


def test_a_framed_prompt_is_no_table(page):
    page.text(72, 90, "Table 1: The prompt.")
    page.rule(70, 290, 100)
    page.prose(72, 112, 8)
    page.rule(70, 290, 202)
    assert page.tables() == []


@pytest.mark.parametrize("above", [True, False])
def test_stacked_tables_get_their_own_captions(page, above):
    for name, rows, y in (("Table 1", SCORES, 100), ("Table 2", OTHERS, 176)):
        page.table(80, y, rows)
        page.text(80, y - 12 if above else y + 64, f"{name}: Results.")
    assert page.tables() == [("Table 1", SCORES), ("Table 2", OTHERS)]


def test_tables_side_by_side_and_the_text_beside_them_stay_apart(page):
    for name, rows, x in (("Table 1", SCORES, 40), ("Table 2", OTHERS, 230)):
        page.table(x, 100, rows)
        page.text(x, 162, f"{name}: Results.")
    page.prose(415, 100, 8)
    assert page.tables() == [("Table 1", SCORES), ("Table 2", OTHERS)]


def test_subtables_share_a_name_and_keep_their_own_captions(page):
    for title, rows, x in (("(a) Sizes", SCORES, 80), ("(b) Norms", OTHERS, 290)):
        page.table(x, 100, rows)
        page.text(x + 60, 160, title)
    page.text(80, 180, f"Table 4: Ablations, in which {PROSE}.")
    first, second = page.read().tables
    assert (first.name, texts(first), first.caption[-9:]) == ("Table 4", SCORES, "(a) Sizes")
    assert (second.name, texts(second), second.caption[-9:]) == ("Table 4", OTHERS, "(b) Norms")


def test_a_subtable_without_labels_takes_those_of_its_neighbour(page):
    page.table(80, 100, SCORES)
    page.table(290, 100, [["Speed", "Memory"], ["3.50", "12.5"], ["3.68", "11.9"]])
    page.text(80, 165, f"Table 4: Ablations, in which {PROSE}.")
    assert page.cells()["Large", "Speed"].text == "3.68"


def test_a_second_header_starts_a_table_with_its_own_columns(page):
    page.text(80, 90, "Table 1: Results.")
    wider = [["Model", "de", "fr", "ro"], ["Base", "1.5", "2.5", "3.5"]]
    page.table(80, page.table(80, 100, SCORES), wider, step=40)
    assert page.tables() == [("Table 1", SCORES), ("Table 1", wider)]


def test_a_full_grid_is_read_with_its_spans(page):
    rows = [
        ["Method", "CIFAR", "", "SVHN", ""],
        ["", "few", "all", "some", "most"],
        ["Plain", "11.0", "6.2", "3.8", "2.9"],
        ["Two\nlines", "6.3", "5.1", "3.1", "2.4"],
    ]
    style = [
        ("GRID", (0, 0), (-1, -1), 0.5, "black"),
        ("ALIGN", (0, 0), (-1, -1), "CENTER"),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        *(("SPAN", *ends) for ends in (((0, 0), (0, 1)), ((1, 0), (2, 0)), ((3, 0), (4, 0)))),
    ]
    grid = Table(rows, style=style)
    _, height = grid.wrapOn(page.canvas, 400, 400)
    page.text(120, 90, "Table 1: Errors.")
    grid.drawOn(page.canvas, 80, letter[1] - 100 - height)
    cells = page.cells()
    assert len(cells) == 8
    assert cells["Plain", "CIFAR / all"].text == "6.2"
    assert cells["Two lines", "SVHN / some"].text == "3.1"


@pytest.mark.parametrize("underlined", [True, False])
def test_headers_span_the_columns_that_they_stand_over(page, underlined):
    page.text(80, 90, "Table 1: Results.")
    page.text(230, 110, "Quality", centred=True)
    page.text(380, 110, "Cost", centred=True)
    for left, right in [(150, 310), (330, 430)] * underlined:
        page.rule(left, right, 114)
    names = ["Model", "de", "fr", "ro", "time", "size"]
    page.table(80, 100, [[], names, ["Base", "1.1", "2.2", "3.3", "4.4", "5.5"]], header=2)
    assert [column for _, column in page.cells()] == [
        *("Quality / de", "Quality / fr", "Quality / ro", "Cost / time", "Cost / size")
    ]


def test_a_wrapped_header_does_not_spread_to_its_neighbours(page):
    page.text(80, 90, "Table 1: Results.")
    header = [["", "", "Accuracy", ""], ["Model", "Size", "(top-1)", "Speed"]]
    page.table(80, 100, [*header, ["Base", "7", "76.1", "3.5"]], header=2)
    assert [column for _, column in page.cells()] == ["Size", "Accuracy (top-1)", "Speed"]


def test_headers_set_as_close_as_words_are_parted_by_their_columns(page):
    page.text(80, 90, "Table 1: Results.")
    page.table(80, 100, [["Model", "", ""], ["Base", "1.5", "2.5"]], step=34)
    for x, name in ((144, "Params"), (178, "FLOPs")):
        page.text(x, 112, name, centred=True)
    assert [column for _, column in page.cells()] == ["Params", "FLOPs"]


def test_a_wrapped_label_is_one_label(page):
    page.text(80, 90, "Table 1: Results.")
    page.table(80, 100, SCORES[:1] + [["", "", ""]] * 3)
    page.text(80, 129, "Tied em-")
    page.text(80, 141, "beddings")
    page.row(80, 129, ["", "27.3", "1.84"])
    page.row(80, 153, ["Untied", "28.4", "1.79"])
    assert texts(page.read().tables[0])[1:] == [
        ["Tied embeddings", "27.3", "1.84"],
        ["Untied", "28.4", "1.79"],
    ]


@pytest.mark.parametrize("sizes", [(2, 3), (3, 3), (1, 3), (4, 2)])
def test_centred_group_labels_span_their_rows(page, sizes):
    page.text(80, 90, "Table 1: Results.")
    page.table(80, 100, [["Data", "Model", "Loss"]] + [["", "", ""]] * sum(sizes))
    y, expected = 129, []
    for group, size in zip(("Books", "News"), sizes, strict=True):
        page.text(80, y + (size - 1) * PITCH / 2, group)
        for name in ("Tiny", "Small", "Base", "Large")[:size]:
            page.row(80, y, ["", name, f"{y / 100:.2f}"])
            expected.append((f"{group} / {name}", f"{y / 100:.2f}"))
            y += PITCH
    assert [(row, cell.text) for (row, _), cell in page.cells().items()] == expected


def test_a_value_centred_on_several_columns_spans_them(page):
    page.text(80, 90, "Table 1: Results.")
    page.table(80, 100, [*SCORES, ["Steps", "", ""]])
    page.text(200, 153, "300", centred=True)
    last = page.read().tables[0].rows[-1]
    assert [(cell.text, cell.columns) for cell in last.cells] == [("Steps", 1), ("300", 2)]


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        ([("9.6·10", 10, 0), ("18", 7, 3.6)], "9.6·10^18"),
        ([("76.1", 10, 0), ("2", 7, 3.6)], "76.1^2"),
        ([("76.1", 10, 0), ("†", 7, 3.6)], "76.1†"),
        ([("2", 7, 3.6), ("76.1", 10, 0)], "^2 76.1"),
        ([("76.1", 10, 0), ("±0.2", 7, -1.5)], "76.1±0.2"),
        ([("76.1", 10, 0), ("2", 7, -1.5)], "76.1_2"),
        ([("76.1", 10, 0), ("2", 6, 0)], "76.1_2"),
        ([("76.1   ±   0.2", 10, 0)], "76.1 ± 0.2"),
        ([("−1.4", 10, 0)], "−1.4"),
    ],
)
def test_small_print_never_runs_into_a_number(page, pieces, text):
    page.text(80, 90, "Table 1: Results.")
    page.table(80, 100, [*SCORES, ["Huge", "29.0", ""]])
    x = 205
    for piece, size, rise in pieces:
        x = page.text(x, 153 - rise, piece, size)
    assert texts(page.read().tables[0])[-1] == ["Huge", "29.0", text]


def test_an_uncertainty_under_its_value_joins_it(page):
    page.text(80, 90, "Table 1: Results.")
    page.table(80, 100, [*SCORES[:2], ["", "±0.2", "±0.01"], SCORES[2]])
    cells = page.cells()
    assert len(cells) == 4
    assert str(cells["Base", "Loss"].uncertainty) == "0.01"


def test_ticks_are_not_the_digits_that_their_font_keeps_them_at(page):
    page.text(80, 90, "Table 1: Results.")
    page.table(80, 100, [["Model", "Loss", "Warm"], ["Base", "1.8", ""], ["Large", "1.7", ""]])
    page.text(230, 129, "✓", font="ZapfDingbats")
    page.text(230, 141, "✗", font="ZapfDingbats")
    assert [row[-1] for row in texts(page.read().tables[0])] == ["Warm", "✓", "✗"]


def test_ligatures_and_drawn_underscores_are_spelled_out(page):
    registerFont(TTFont("Vera", "Vera.ttf"))
    page.text(80, 90, "Table 1: Results.")
    page.table(80, 100, [SCORES[0], ["", "", ""], ["", "", ""]])
    page.text(80, 129, "ﬁne", font="Vera")
    page.row(80, 129, ["", "27.3", "1.84"])
    end = page.text(80, 141, "conv")
    page.rule(end + 0.6, end + 3.6, 141)
    page.text(end + 3.6, 141, "x")
    page.row(80, 141, ["", "28.4", "1.79"])
    assert [row[0] for row in texts(page.read().tables[0])] == ["Model", "fine", "conv_x"]


def test_subtables_with_plain_titles_are_both_read(page):
    page.text(80, 80, "Table 1: Results.")
    for title, rows, y in (("German", SCORES, 105), ("French", [SCORES[0], *OTHERS[1:]], 185)):
        page.text(165, y - 5, title, centred=True)
        page.table(80, y, rows)
    assert {
        (row, column): cell.text for (row, column), cell in page.cells().items() if "Loss" in column
    } == {
        ("Base", "German / Loss"): "1.84",
        ("Large", "German / Loss"): "1.79",
        ("Layer", "French / Loss"): "12.5",
        ("RMS", "French / Loss"): "11.9",
    }


def test_a_table_drawn_column_by_column_keeps_its_rows(page):
    page.text(80, 90, "Table 1: Results.")
    for column in range(3):
        page.table(80, 100, [[it * (at == column) for at, it in enumerate(row)] for row in SCORES])
    assert page.tables() == [("Table 1", SCORES)]


def test_the_running_head_does_not_draw_in_the_other_column(page):
    page.text(306, 52, "Norms Are Not All Alike", centred=True)
    page.rule(55, 541, 57)
    page.text(55, 80, "2.1   Norms")
    page.prose(55, 98, 6)
    page.table(330, 74, SCORES)
    page.text(325, 138, "Table 1. Results.")
    assert page.tables() == [("Table 1", SCORES)]


def test_line_numbers_in_the_margin_are_left_out(page):
    for number, y in enumerate(range(57, 300, PITCH), 101):
        page.text(40, y, str(number), size=7)
        if y == 93:
            page.text(80, y, "Table 1: Results.")
        elif y in (117, 129, 141):
            page.row(80, y, SCORES[(y - 117) // PITCH])
    assert page.tables() == [("Table 1", SCORES)]


def test_a_column_that_counts_the_rows_is_kept(page):
    rows = [["", "Loss", "BLEU"], *([str(at), f"1.{at}", f"2.{at}"] for at in range(1, 9))]
    page.text(140, 90, "Table 1: Results.")
    page.table(80, 100, rows)
    assert page.tables() == [("Table 1", rows)]


@pytest.mark.parametrize("degrees", [0, 90, 270])
def test_a_table_in_a_scaled_and_turned_form_is_read(page, degrees):
    page.canvas.beginForm("table")
    page.text(80, 90, "Table 1: Results.")
    page.table(80, 100, SCORES)
    page.canvas.endForm()
    page.canvas.translate(306, 396)
    page.canvas.rotate(degrees)
    page.canvas.scale(0.7, 0.7)
    page.canvas.translate(-306, -396)
    page.canvas.doForm("table")
    (table,) = page.read().tables
    assert (texts(table), table.header_rows) == (SCORES, 1)


@pytest.mark.parametrize("degrees", [90, 45])
def test_turned_headers_name_their_columns(page, degrees):
    page.text(80, 70, "Table 1: Results.")
    page.rule(75, 255, 78)
    page.text(80, 112, "Model")
    page.turned(172, 112, "BLEU", degrees)
    page.turned(232, 112, "Loss", degrees)
    page.table(80, 117, SCORES[1:], header=2)
    assert page.tables() == [("Table 1", SCORES)]


@settings(max_examples=25)
@given(
    values=st.integers(2, 6).flatmap(
        lambda width: st.lists(
            st.lists(st.none() | st.integers(-999, 9999), min_size=width, max_size=width),
            min_size=1,
            max_size=6,
        )
    ),
    step=st.integers(40, 70),
)
def test_gaps_never_move_a_number_to_another_column(tmp_path_factory, values, step):
    page = Page(tmp_path_factory.mktemp("gaps"))
    rows = [["Model", *"ABCDEF"[: len(values[0])]], ["Base", *["1.00"] * len(values[0])]]
    rows += [
        [f"Run{at}", *("" if it is None else f"{it / 100:.2f}" for it in row)]
        for at, row in enumerate(values)
    ]
    page.text(80, 90, "Table 1: Results.")
    page.table(80, 100, rows, step=step)
    assert page.tables() == [("Table 1", rows)]


def test_the_first_page_gives_title_author_and_stamp(page):
    page.text(306, 90, "Norms Are Not", 17, centred=True)
    page.text(306, 110, "All Alike", 17, centred=True)
    page.text(page.text(200, 150, "Ann van Example"), 146, "1,2", 7)
    page.text(330, 150, "Bo Other")
    page.prose(72, 200, 20)
    page.turned(32, 560, "arXiv:2102.00001v2  [cs.LG]  3 Feb 2021", size=20)
    document = page.read()
    assert (document.title, document.first_author) == ("Norms Are Not All Alike", "van Example")
    assert (document.arxiv, document.arxiv_version) == ("2102.00001", "v2")
    assert document.version_date == "2021-02-03"


def test_a_scan_is_called_one(page):
    page.canvas.rect(50, 50, 500, 700, fill=1)
    page.text(300, 770, "1")
    with pytest.raises(InputError, match=r"paper\.pdf: .*no text.*scan"):
        page.read()


def test_a_password_is_named_as_the_cause(tmp_path):
    page = Page(tmp_path, encrypt="secret")
    page.prose(72, 72, 5)
    with pytest.raises(InputError, match="password"):
        page.read()


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", b"%PDF-1.5\n1 0 obj\n<<"])
def test_a_damaged_file_is_called_one(tmp_path, content):
    (tmp_path / "paper.pdf").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        pdf.read(tmp_path / "paper.pdf", "paper.pdf")


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_BYTES", "MB"), ("MAX_PAGES", "2 pages"), ("MAX_PAGE_CHARACTERS", "Page 1 has 49")],
)
def test_a_file_past_a_limit_is_refused(page, monkeypatch, limit, message):
    monkeypatch.setattr(pdf, limit, 1)
    for _ in range(2):
        page.prose(72, 72, 1)
        page.canvas.showPage()
    with pytest.raises(InputError, match=f"{message}.* the limit"):
        page.read()


def test_narang_et_al_is_read_whole(shared):
    document = pdf.read(shared / "papers/pdf/2102.11972-narang.pdf", "narang.pdf")
    assert (document.first_author, document.arxiv) == ("Narang", "2102.11972")
    assert [table.rows[1].place for table in document.tables] == [", page 8", ", page 15"]
    first, second = cells_of(document, "Table 1"), cells_of(document, "Table 2")
    assert (len(first), len(second)) == (52 * 9, 55 * 8)
    assert first["RMS Norm", "Early loss"].text == "2.167 ± 0.008"
    assert first["Tied decoder input and output embeddings", "Params"].text == "248M"
    assert second["Vanilla Transformer", "Step/s"].text == "3.90"


def test_vaswani_et_al_keeps_powers_and_sparse_columns(shared):
    document = pdf.read(shared / "papers/pdf/1706.03762-attention.pdf", "attention.pdf")
    assert [table.name for table in document.tables] == [f"Table {at}" for at in (1, 2, 3, 4)]
    assert cells_of(document)["ConvS2S [9]", "Training Cost (FLOPs) / EN-DE"].text == "9.6 · 10^18"
    assert texts(document.tables[2])[6] == ["(B)", *[""] * 4, "16", *[""] * 4, "5.16", "25.1", "58"]
