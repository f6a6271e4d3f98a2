import json

import pytest

from tasks.add.drafter import Additions
from tasks.add.exports import export_at, listed_papers
from tasks.read.reference_lists import is_reference_list, read_reference_list
from tests.tasks.add.local_arxiv import Version, serving
from tests.tasks.read.pdf.pages import Page


def entries(tmp_path, text, name="library.bib"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert is_reference_list(tmp_path / name)
    return read_reference_list(tmp_path / name, name).entries


@pytest.mark.parametrize(
    ("fields", "arxiv"),
    [
        ("eprint = {2010.04240}, archivePrefix = {arXiv}", "2010.04240"),
        ('journal = "arXiv preprint arXiv:2010.04240"', "2010.04240"),
        (
            "journal = {arXiv:2010.04240 [cs]}, url = {http://arxiv.org/abs/2010.04240v2}",
            "2010.04240v2",
        ),
        ("journal = {CoRR}, volume = {abs/2010.04240}", "2010.04240"),
        ("DOI = {10.48550/ARXIV.2010.04240}", "2010.04240"),
        ("note = {arXiv: 2010.04240 [cs.CL]}", "2010.04240"),
        (r"howpublished = {\url{https://arxiv.org/pdf/2010.04240.pdf}}", "2010.04240"),
        ("eprint = {cs/0112017}", "cs/0112017"),
        ("note = {It extends arXiv:2010.04240}, abstract = {See arXiv:2010.04240}", "None"),
        ("eprint = {28123456}, eprinttype = {pubmed}", "None"),
    ],
)
def test_an_arxiv_id_is_found_wherever_bibtex_keeps_it(tmp_path, fields, arxiv):
    (entry,) = entries(tmp_path, f"@misc{{key, {fields}}}")
    assert str(entry.arxiv) == arxiv


@pytest.mark.parametrize(
    ("author", "family"),
    [
        (r"M{\"u}ller, Thomas and Lee, Ada", "Müller"),
        (r"Petar Veli\v{c}kovi\'{c} AND Ada Lee", "Veličković"),
        ("van den Oord, Aaron and others", "van den Oord"),
        ("{Gemma Team} and Lee, Ada", "Gemma Team"),
    ],
)
def test_names_and_titles_lose_their_latex(tmp_path, author, family):
    title = r"{{BERT}}: 15% of Q\&A,\n  in {T}wo Lines".replace(r"\n", "\n")
    (entry,) = entries(tmp_path, f"@misc{{key, author = {{{author}}}, title = {{{title}}}}}")
    assert (entry.first_author, entry.title) == (family, "BERT: 15% of Q&A, in Two Lines")


@pytest.mark.parametrize(
    "typed",
    [
        "Snapshot:files/2/page.html:text/html;Full Text PDF:files/1/Lee_2020.pdf:application/pdf",
        r"PDF:C\:\\Users\\ann\\Zotero\\files\\1\\Lee_2020.pdf:application/pdf",
        "/Users/ann/files/1/Supplement.pdf;/Users/ann/files/1/Lee_2020.pdf",
        r":files/1/Lee{\_}2020.pdf:pdf",
    ],
)
def test_an_attachment_is_found_as_each_manager_writes_it(tmp_path, typed):
    for name in ("1/Lee_2020.pdf", "1/Supplement.pdf", "2/page.html"):
        (tmp_path / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "files" / name).touch()
    (tmp_path / "library.bib").write_text(f"@misc{{key, file = {{{typed}}}}}")
    (paper,) = listed_papers(export_at(tmp_path), "library.bib", Additions())
    assert paper.path == tmp_path / "files/1/Lee_2020.pdf"


def test_a_comment_is_skipped_and_a_missing_comma_is_reported(tmp_path):
    commented = "@misc{a,\n year = 2020, % Mine\n title = {Nets},\n % title = {Old},\n}\n"
    (path := tmp_path / "a.bib").write_text(commented + "@misc{b, title = {B}\n doi = {10.1/b}}")
    found = read_reference_list(path, "a.bib")
    assert [it.title for it in found.entries] == ["Nets"]
    assert [str(it)[:19] for it in found.errors] == ["a.bib:6: This entry"]


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ("year = 2020, see also title = {Nets}", "stray text before its `title`"),
        ("year = 2020,, title = {Nets}", "cannot be read"),
        ("year = 2020\n title = {Nets}", "cannot be read"),
        ("year = {2020} oops\n title = {Nets}", "cannot be read"),
        ("funding_text 1 = {A}, Short Title = {N}, title = {Nets}", None),
        ("annote = {@misc{b,\n title = {Other}}}, title = {Nets}", None),
    ],
)
def test_stray_text_never_hides_a_field(tmp_path, fields, error):
    (path := tmp_path / "a.bib").write_text(f"@misc{{a, {fields}}}")
    found = read_reference_list(path, "a.bib")
    assert [it.title for it in found.entries] == ([] if error else ["Nets"])
    assert [error in str(it) for it in found.errors] == ([True] if error else [])


CSL = {"id": "lee2020", "type": "article", "title": "Nets", "DOI": "10.1000/ABC"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.ris",
            "TY  - JOUR\r\nTI  - Nets\r\nAU  - Lee, Ada\r\nAU  - Kim, Bo\r\nDO  - 10.1000/ABC\r\n"
            "UR  - http://arxiv.org/abs/2010.04240\r\nER  - \r\n",
        ),
        (
            "a.json",
            json.dumps([CSL | {"author": [{"family": "Lee"}], "number": "arXiv:2010.04240"}]),
        ),
        (
            "a.csv",
            '\ufeff"Key","Item Type","Author","Title","DOI","Extra"\n'
            '"X","preprint","Lee, Ada; Kim, Bo","Nets","10.1000/ABC","arXiv:2010.04240 [cs]"\n',
        ),
    ],
    ids=["ris", "csl", "csv"],
)
def test_other_exports_give_the_same(tmp_path, name, text):
    (it,) = entries(tmp_path, text, name)
    assert (it.title, it.first_author, it.doi) == ("Nets", "Lee", "10.1000/abc")
    assert str(it.arxiv) == "2010.04240"


LIBRARY = """\
@string{acl = "ACL"}
@article{local, title = {Local Nets}, author = {Kim, Bo}, doi = {10.1000/x}, file = {FILE}}
@article{broken, title = {Never closed
@misc{lee2020, title = {Remote Nets}, eprint = {2010.04240}, year = 2020, year = 2021}
@book{book, title = {A Book}, publisher = acl}
"""


def test_a_library_is_added_and_linked_to_a_vault_by_its_keys(lab, monkeypatch, tmp_path):
    page = Page(tmp_path)
    page.text(72, 100, "Table 1: Scores.")
    page.table(72, 110, [["", "BLEU", "chrF"], ["Base", "20.5", "41.5"], ["Wide", "21.5", "42.5"]])
    page.canvas.save()
    lab.write("library.bib", LIBRARY.replace("FILE", str(page.path)))
    lab.write("record/@lee2020.md", "My notes.")
    lab.write("record/Mine.md", "---\nDOI: https://doi.org/10.1000/X\n---\n")
    papers = {"2010.04240": [Version("Remote Nets", ["Ada Lee"], "2020-10-08")]}
    with serving(lab, monkeypatch, papers):
        assert "with a paper file: 2 of 2" in lab.command("add", "--record", "library.bib").out
        finished = lab.command("add", "library.bib")
    assert "2 already there" in finished.out
    assert "library.bib:5: book: It has no attachment, and it has no arXiv id." in finished.out
    assert (finished.status, "library.bib:3: This entry cannot" in finished.err) == (2, True)
