import re
from textwrap import dedent

import pytest

from tasks.read.formats import read_document
from tasks.read.named_grids import named_grids


@pytest.fixture
def texts(tmp_path, cells_of):
    def read(text):
        path = tmp_path / "note.md"
        path.write_text(dedent(text), encoding="utf-8")
        return {place[1:]: cell.text for place, cell in cells_of(path).items()}

    return read


@pytest.mark.parametrize(
    "text",
    [
        "| | a | b |\n|---|--:|:-:|\n| x | 1.0 | −2 |",
        "Some words.\nSystem | a | b\n--- | --- | ---\n**x** | *1.0* | `−2`",
        "- A bullet:\n\n  | | a | b |\n  |-|-|-|\n  | [x](x.md) | 1.0 | &minus;2 |",
        "> | | a | b |\n> |-|-|-|\n> | x | 1.0 | −2 |",
        "---\ntitle: T\n---\nWords.\n\n\ta\tb\nx\t1.0\t−2\n\nMore words.",
        "Words.\na\tb\nx\t1.0\t−2",
    ],
)
def test_ways_to_write_one_table(texts, text):
    assert texts(text) == {("x", "a"): "1.0", ("x", "b"): "−2"}


@pytest.mark.parametrize(
    "text",
    [
        "```\n| | a |\n|-|-|\n| x | 1 |\n```",
        "<!--\n| | a |\n|-|-|\n| x | 1 |\n-->",
        "Either a | b, or\n1 | 2.",
        "\tAn indented paragraph\n\tof 2 lines.",
        "1.\tFirst, 10\n2.\tSecond, 20",
    ],
)
def test_what_is_no_table(texts, text):
    assert texts(text) == {}


@pytest.mark.parametrize(
    ("source", "digits"),
    [
        ("10<sup>18</sup>", "1E+18"),
        ("**76.1**<sub>±0.2</sub>", "76.1"),
        ("28.4[1](#note)", "28.4"),
        ("85<small>3</small>", "85"),
        ("12<br>256", None),
        ("12<br>256M", None),
        ("5<br>100 ms", None),
        ("2*3*4", None),
        ("~~27.1~~", None),
    ],
)
def test_markup_never_makes_a_new_number(tmp_path, cells_of, source, digits):
    (tmp_path / "n.md").write_text(f"| | a | b |\n|-|-|-|\n| x | 1.0 | {source} |")
    assert cells_of(tmp_path / "n.md")["Table 1", "x", "b"].digits == digits


@pytest.mark.parametrize(
    "text",
    [
        "| | a |\n|-|-|\n| x | 1.0 |\n<!-- | z | 3.0 | -->\n| y | 2.0 |",
        "| | a |\n|-|\n| x | 1.0 |\n| y | 2.0 |",
        "```\n<!--\n```\n```code``` first.\n\n| | a |\n|-|-|\n| x | 1.0 |\n| y | 2.0 |",
        "<table><tr><th><th>a<tr><td>x<td>1.0<tr><td>y<td>2.0</table>",
        "\ta\nx\t1.0\n\ny\t2.0",
        "Model\tScores\tx\n\ta\t\t\nx\t1.0\t\t\ny\t2.0\t\t",
    ],
)
def test_no_row_is_lost(texts, text):
    assert texts(text) == {("x", "a"): "1.0", ("y", "a"): "2.0"}


def test_labels_keep_their_bars_signs_and_groups(texts):
    found = texts("len | a\n-|-\n>50 `a|b` | 1.0\n\nOurs\ny | 2.0")
    assert list(found) == [(">50 a|b", "a"), ("Ours / y", "a")]


def test_what_cannot_be_placed_is_reported(tmp_path, cells_of):
    path = tmp_path / "n.md"
    path.write_text("| | a |\n| x | 1.0 |\n\nWords.\n\nModel\tBLEU\tCost\nx\t1.0\t2.0\t3.0\t4.0")
    assert [gap[:6] for gap in read_document(path, "n.md").gaps] == ["Line 1", "Line 6"]
    assert [column for _, _, column in cells_of(path)] == ["#1", "#2", "#3", "#4"]


def test_a_caption_below_belongs_to_its_own_table(tmp_path):
    table = "| | a |\n|-|-|\n| x | 1 |\n\nTable {}: words\n\n"
    (tmp_path / "n.md").write_text(table.format(1) + table.format(2))
    tables = read_document(tmp_path / "n.md", "n.md").tables
    assert [table.caption for table in tables] == ["Table 1: words", "Table 2: words"]


def test_a_comma_that_could_mean_two_things_gives_no_value(tmp_path, cells_of):
    path = tmp_path / "note.md"
    table = "| | a | b |\n|-|-|-|\n| x | {} | {} |\n\n"
    path.write_text(table.format("1,25", "2,167") + table.format("0.5", "1,2"))
    assert [cell.digits for cell in cells_of(path).values()] == ["1.25", None, "0.5", None]


def test_captions_lines_and_citations(tmp_path):
    path = tmp_path / "note.md"
    table = "| | a |\n|-|-|\n| [x](https://arxiv.org/abs/1706.03762) | 1 |\n"
    path.write_text(
        f"# Title\n## Results\nWords.\n\nMore.\n\n{table}\n\n\n**Table 7:** Speed\n\n{table}"
    )
    first, second = read_document(path, "note.md").tables
    assert (first.caption, second.caption) == ("Results", "Table 7: Speed")
    assert first.rows[1].place == ":9"
    assert first.rows[1].cells[0].cites == ["https://arxiv.org/abs/1706.03762"]


def test_every_cell_of_a_real_record_and_of_pasted_notes_is_kept(shared, cells_of):
    """Against a plain split of each line: a field is a cell of its row, or part of its label."""
    tables = 0
    for path in [*shared.glob("record/*/*/*.md"), *shared.glob("notes/*")]:
        rows = {}
        for (table, label, column), cell in cells_of(path).items():
            rows.setdefault((table, label), {})[column] = cell.text
        text = re.sub(r"[*`]|\]\([^)]*\)|\[", "", path.read_text(encoding="utf-8"))
        expected = []
        for block in re.findall(r"(?:^ *\|.*\n|^.*\t.*\n)+", text, re.MULTILINE):
            lines = [line for line in block.splitlines() if "---" not in line]
            header, *body = ([it.strip() for it in re.split(r"[|\t]", line)] for line in lines)
            expected += [[it for it in zip(header, row, strict=True) if it[1]] for row in body]
            tables += 1
        for ((_, label), cells), fields in zip(rows.items(), expected, strict=True):
            labels = len(fields) - len(cells)
            assert label == " / ".join(text for _, text in fields[:labels]), path
            assert cells == dict(fields[labels:]), path
            assert not any(re.fullmatch(r"[\d.]+", text) for _, text in fields[1:labels]), path
    assert tables == 16


@pytest.fixture
def read(tmp_path):
    def read(text, name="paper.md"):
        (tmp_path / name).write_text(dedent(text), encoding="utf-8")
        return read_document(tmp_path / name, name)

    return read


@pytest.mark.parametrize(
    ("typed", "bold", "underlined"),
    [
        ("**25**_._**6**", True, False),
        ("25_._6", False, False),
        ("*25*.6", False, False),
        ("<u>2</u>5.6", False, True),
        ("__25.6__ ± 0.1", True, False),
        ("25.6 (**+1.2**)", False, False),
        ('<span style="font-weight:bold">25.6</span>', True, False),
        ('<span style="text-decoration: underline">25.6</span>', False, True),
        ("[**25.6**]{.underline}", True, True),
        (r"$\mathbf{25.6}$", True, False),
        (r"\(\underline{25.6}\pm 0.1\)", False, True),
    ],
)
def test_emphasis_is_read_and_never_changes_the_number(read, typed, bold, underlined):
    (row,) = named_grids(read(f"| Model | F1 |\n|-|-|\n| A | {typed} |").tables)[0].grid.rows
    assert row.cells["F1"].digits == "25.6"
    assert ("F1" in row.bold, "F1" in row.underlined) == (bold, underlined)


def test_passages_footnotes_and_references(read):
    document = read(
        r"""# Larks
## Abstract
We gain \(2.5\pm 0.1\)
**BLEU**.[^1]
## Results
| Model | BLEU |
|-|-|
| Jay [1] | 24.8† |

† Taken from its paper.

[^1]: On one seed.
## References
[1] Ann Lee. Jays sing. arXiv:2001.08361, 2020.
[2] Bo Kim. Herons. 2019.
"""
    )
    assert [(it.kind, it.text, it.place) for it in document.passages if it.kind != "heading"] == [
        ("title", "Larks", ":1"),
        ("abstract", "We gain 2.5 ± 0.1 BLEU.", ":3"),
        ("paragraph", "† Taken from its paper.", ":10"),
        ("footnote", "1 On one seed.", ":12"),
        ("reference", "[1] Ann Lee. Jays sing. arXiv:2001.08361, 2020.", ":14"),
        ("reference", "[2] Bo Kim. Herons. 2019.", ":15"),
    ]
    (table,) = named_grids(document.tables)
    assert [(row.label, row.cites) for row in table.grid.rows] == [("Jay [1]", ["[1]"])]
    assert table.printed.footnotes == ["† Taken from its paper."]
    assert document.references[0].arxiv == "2001.08361"


def test_nougat_writes_its_tables_in_latex(read):
    typed = r"""
    \begin{table}
    \begin{tabular}{l c} \hline Model & F1 (%) \\ \hline A & **1.5** \\ \hline \end{tabular}
    \end{table}
    Table 3: Scores.
    """
    document = read(typed, "paper.mmd")
    (table,) = named_grids(document.tables)
    assert (table.name, [row.bold for row in table.grid.rows]) == ("Table 3", [{"F1 (%)"}])
    assert [(it.kind, it.text) for it in document.passages] == [("caption", "Table 3: Scores.")]


def test_a_tabular_that_breaks_off_is_reported_and_hides_nothing(read):
    whole = r"\begin{tabular}{lc} Model & F1 \\ A & 1.5 \end{tabular}"
    document = read(f"\\begin{{tabular}}{{l c c\n\nWords.\n\n{whole}")
    assert document.gaps == ["Line 1 starts a tabular that never ends. It is left out."]
    assert [table.rows[1].place for table in document.tables] == [":5"]
    assert [passage.text for passage in document.passages] == ["Words."]
