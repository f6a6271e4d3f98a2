import pytest
from pydantic import TypeAdapter

from tasks.read.document import Document
from tasks.read.formats import read_document
from tasks.read.named_grids import named_grids

PAPER = """<nav>Skip to content</nav>
<h1 class="ltx_title_document">Larks</h1>
<div class="ltx_abstract"><h6>Abstract</h6><p>We gain <math><semantics><mn>2.5</mn>
<annotation-xml><cn>2.5</cn></annotation-xml><annotation>2.5</annotation></semantics></math> BLEU.
</p></div><h2>1 Results</h2>
<p>Jay <cite class="ltx_cite">[<a href="#bib.bib1">1</a>]</cite> is worse.<span class="ltx_note"
><sup class="ltx_note_mark">1</sup><span class="ltx_note_content"><sup class="ltx_note_mark">1</sup
>On one seed.</span></span></p>
<figure class="ltx_table"><table class="ltx_tabular"><tr><td>Model<td>BLEU
<tr><td>Jay <cite class="ltx_cite">[<a href="#bib.bib1">1</a>]</cite><td>24.8†</table>
<p>† Taken from its paper.</p><figcaption>Table 1: Scores.</figcaption></figure>
<svg><text>axis 77.7</text></svg><h2>References</h2>
<ul><li id="bib.bib1" class="ltx_bibitem"><span class="ltx_tag_bibitem">[1]</span>
<span class="ltx_bibblock">Ann Lee and Bo Kim.</span><span class="ltx_bibblock">Jays sing.</span>
<span class="ltx_bibblock">arXiv:2001.08361, 2020.</span></li></ul>"""
SMALL = 'style="font-size:90%"'


@pytest.fixture
def read(tmp_path):
    def read(body):
        path = tmp_path / "page.html"
        path.write_text(f"<html><body>{body}</body></html>", encoding="utf-8")
        return read_document(path, "page.html")

    return read


def test_passages_come_in_order_with_their_lines_and_sections(read):
    assert [(it.kind, it.text, it.place, it.section) for it in read(PAPER).passages] == [
        ("title", "Larks", ":2", None),
        ("heading", "Abstract", ":3", None),
        ("abstract", "We gain 2.5 BLEU.", ":3", "Abstract"),
        ("heading", "1 Results", ":5", "Abstract"),
        ("paragraph", "Jay [1] is worse.", ":6", "1 Results"),
        ("footnote", "1 On one seed.", ":7", "1 Results"),
        ("caption", "Table 1: Scores.", ":11", "1 Results"),
        ("heading", "References", ":12", "1 Results"),
        (
            "reference",
            "Ann Lee and Bo Kim. Jays sing. arXiv:2001.08361, 2020.",
            ":13",
            "References",
        ),
    ]


def test_a_rows_citation_leads_to_its_reference(read):
    document = read(PAPER)
    (table,), (cited,) = named_grids(document.tables), document.references
    assert [(row.label, row.cites) for row in table.grid.rows] == [("Jay", [cited.key])]
    assert (cited.first_author, cited.year, cited.title) == ("Lee", 2020, "Jays sing")
    assert cited.arxiv == "2001.08361"
    assert table.printed.footnotes == ["† Taken from its paper."]


def test_text_holds_tables_and_figures_also_after_caching(read):
    adapter = TypeAdapter(Document)
    stored = adapter.validate_json(adapter.dump_json(read(PAPER), exclude_defaults=True))
    assert {"24.8†", "77.7", "axis", "Skip", "seed."} <= set(stored.text.split())


def test_a_page_whose_conversion_failed_says_so(read):
    error = '<span class="ltx_ERROR">Conversion to HTML had a Fatal error and exited.</span>'
    assert "Use the PDF" in read(error).gaps[0]


def test_lines_are_counted_past_the_parsers_limit(read):
    assert read("\n" * 70_000 + "<p>Late.</p>").passages[0].place == ":70001"


@pytest.mark.parametrize(
    ("typed", "value", "bold", "underlined"),
    [
        ('<span class="ltx_ERROR undefined">\\ul</span><b>25.6</b>', "25.6", True, True),
        ("<b>25.6</b> ± 0.1", "25.6", True, False),
        ("25.6 (<b>+1.2</b>)", "25.6", False, False),
        ("<u><strong>25.6</strong></u>", "25.6", True, True),
        ('<span class="best">25.6</span>', "25.6", True, False),
        ('<span style="font-weight: 700">25.6</span>', "25.6", True, False),
        ('<b><span class="ltx_font_medium">25.6</span></b>', "25.6", False, False),
        ('<math><mn mathvariant="bold">25.6</mn></math>', "25.6", True, False),
        ("<math><mn>𝟐𝟓</mn></math>", "25", True, False),
        ("<math><munder><mn>25.6</mn><mo>¯</mo></munder></math>", "25.6", False, True),
        ('<span style="color:white">0</span><b>5.6</b>', "5.6", True, False),
        (f"<u {SMALL}>0</u><span {SMALL}>.631</span>", "0.631", False, True),
        (f"<u {SMALL}>0.6</u><span {SMALL}>31</span>", "0.631", False, True),
        ('2<span class="ltx_text ltx_font_bold">5.6</span>', "25.6", False, False),
        (f"<b>25.6</b><span {SMALL}>1.2</span>", "25.6", True, False),
    ],
)
def test_emphasis_is_read_and_never_changes_the_number(read, typed, value, bold, underlined):
    style = "<style>td span, .best { font-weight: bold }</style>"
    document = read(f"{style}<table><tr><th>Model<th>F1<tr><td>A<td>{typed}</table>")
    (row,) = named_grids(document.tables)[0].grid.rows
    assert row.cells["F1"].digits == value
    assert ("F1" in row.bold, "F1" in row.underlined) == (bold, underlined)


@pytest.mark.parametrize(
    ("colour", "grey"),
    [("#999999", True), ("gray", True), ("#222222", False), ("#c08080", False)],
)
def test_grey_text_is_read(read, colour, grey):
    cell = f'<span style="background-color:#cccccc;color:{colour}">25.6</span>'
    (table,) = named_grids(read(f"<table><tr><th>Model<th>F1<tr><td>A<td>{cell}</table>").tables)
    assert bool(table.grid.rows[0].greyed) == grey
