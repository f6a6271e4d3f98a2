import pytest

from tasks.audit import problems
from tasks.steps import ingest
from warehouse.writer import writing

SOURCE = """\
| | BLEU |
|-|-|
| PreNorm | 26.83 |
| PostNorm | 27.58 |

| steps | 4 | 6 |
|-|-|-|
| long | 1.5 | 2.5 |
"""
PAPER = """\
id: p
source: sources/p.md
tables:
  - {id: main, from: table 1, dataset: wmt14}
claims:
  - {id: c, table: main, treatment: PostNorm, baseline: PreNorm, credits: placement,
     difference: "+0.75"}
"""


def ingested(lab):
    """As `lab.check()`, without the time that the audit takes."""
    with writing(lab.project.warehouse) as writer:
        ingest(lab.project, writer)
        writer.publish()
        return "\n".join(problems(writer))


@pytest.fixture
def sourced(lab):
    lab.write("sources/p.md", SOURCE)
    lab.write("papers/p.yaml", PAPER)
    return lab


def test_every_table_of_the_source_lands_annotated_or_not(sourced):
    assert sourced.check() == ""
    cells = sourced.rows("select table_id, annotated, dataset, value, location from reported")
    assert [tuple(cell.values()) for cell in cells] == [
        ("main", True, "wmt14", 26.83, "sources/p.md:3"),
        ("main", True, "wmt14", 27.58, "sources/p.md:4"),
        ("Table 2", False, None, 1.5, "sources/p.md:8"),
        ("Table 2", False, None, 2.5, "sources/p.md:8"),
    ]
    assert sourced.column("select count(*) from reported_vs_measured") == [2]


def test_a_source_is_read_again_only_when_it_changes(sourced, monkeypatch):
    ingested(sourced)
    with monkeypatch.context() as patch:
        patch.delattr("tasks.load.document_cache.read_document")
        sourced.edit("papers/p.yaml", "wmt14", "wmt16")
        assert ingested(sourced) == ""
    query = "select dataset || ' ' || text from reported where row_label = 'PostNorm'"
    assert sourced.column(query) == ["wmt16 27.58"]
    sourced.edit("sources/p.md", "27.58", "27.98")
    ingested(sourced)
    assert sourced.column(query) == ["wmt16 27.98"]


def test_the_paper_file_can_correct_a_tables_layout(sourced):
    sourced.edit("papers/p.yaml", "claims:", "  - {id: wide, from: 2, label_columns: 2}\nclaims:")
    assert ingested(sourced) == ""
    cells = sourced.column("select cell_id from reported where table_id = 'wide'")
    assert cells == ["p/wide/long / 1.5/6"]


def test_a_path_may_start_from_the_paper_files_folder_unless_that_is_ambiguous(sourced):
    sourced.edit("papers/p.yaml", "sources/", "../sources/")
    assert ingested(sourced) == ""
    sourced.write("../sources/p.md", SOURCE)
    assert "papers/p.yaml:2: source: ../sources/p.md could be" in ingested(sourced)


def test_a_corrupt_or_missing_source_fails_alone(sourced):
    sourced.write("sources/bad.xlsx", "not a workbook")
    sourced.write("papers/bad.yaml", "id: bad\nsource: sources/bad.xlsx")
    sourced.write("papers/gone.yaml", "id: gone\nsource: gone.pdf")
    sourced.write("papers/typo.yaml", PAPER.replace("id: p", "id: q").replace("table 1", "Table 9"))
    sourced.write("papers/typed.yaml", sourced.vision_paper + "source: gone.pdf")
    assert ingested(sourced).splitlines() == [
        "papers/bad.yaml:2: source: sources/bad.xlsx: It is not a readable xlsx file (File is not "
        "a zip file). Save it again, with no password.",
        "papers/gone.yaml:2: source: gone.pdf: There is no such file or folder.",
        'papers/typo.yaml:4: tables[0].from: sources/p.md has no table "Table 9". Did you mean '
        '"Table 1"? `remeasure tables` shows what it has.',
    ]
    assert sourced.column("select distinct paper_id from reported order by 1") == ["p", "vision"]
    assert "not there" in sourced.column("select cause from coverage where subject = 'vision'")[0]


def test_a_latex_files_inputs_are_watched_and_a_missing_one_is_reported(lab):
    lab.write("sources/main.tex", r"\begin{document}\input{results}\end{document}")
    lab.write("papers/p.yaml", "id: p\nsource: sources/main.tex")
    ingested(lab)
    details = lab.column("select detail from coverage where subject = 'p'")
    assert any("It inputs results, which is not in" in it for it in details)
    assert "It inputs results" in lab.command("tables", "sources/main.tex").err
    table = r"\begin{table}\begin{tabular}{lr} & F1 \\ A & 1.5 \end{tabular}\end{table}"
    lab.write("sources/results.tex", table)
    ingested(lab)
    assert lab.column("select location from reported") == ["sources/main.tex, in results.tex:1"]


def test_rows_take_their_names_from_a_bibliography_that_comes_later(lab):
    table = r"\begin{table}\begin{tabular}{lr} & F1 \\ \citet{lee} & 1.5 \end{tabular}\end{table}"
    lab.write("sources/main.tex", table)
    lab.write("papers/p.yaml", "id: p\nsource: sources/main.tex")
    ingested(lab)
    lab.write("sources/main.bbl", r"\bibitem[Lee et~al.(2020)]{lee} A title.")
    ingested(lab)
    assert lab.column("select row_label from reported") == ["Lee et al. (2020)"]
