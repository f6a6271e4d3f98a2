"""An Obsidian vault as the record."""

import pytest

from tasks.extract.notes.passages import ids_in, paragraphs_of
from tasks.extract.notes.results import NoteResults
from tasks.load.notes.files import record_files
from tasks.project.conventions import Conventions
from tasks.project.settings import load_settings
from tasks.read.note_papers import linked_notes, noted_paper
from tasks.read.notes import parse_note
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.notes import read, with_field


def paper_of(text, name="note"):
    return noted_paper(parse_note(text, name), name)


@pytest.mark.parametrize(
    "authors",
    [
        "Ada B. Lee, Bo Kim",
        "Lee, Ada; Kim, Bo",
        "Lee, A., Kim, B.",
        "Lee AB, Kim B",
        "Lee et al.",
        "[[Ada Lee]], [[Bo Kim]]",
        '["[[People/Ada Lee|Ada Lee]]", "[[Bo Kim]]"]',
        "\n  - [[Ada Lee]]\n  - [[Bo Kim]]",
        "\n  - {family: Lee, given: Ada}",
    ],
)
def test_the_first_author_is_read_from_any_list(authors):
    assert paper_of(f"---\nauthors: {authors}\nyear: 2020\n---\n").first_author == "Lee"


def test_what_a_plugin_pasted_without_quotes_is_read_and_can_be_patched():
    text = (
        "---\ntitle: BERT: It's Deep  # Mine\naliases: [@lee2020, BERT]\nyear: 2020\n---\nWords.\n"
    )
    paper = paper_of(text, "@lee2020")
    assert (paper.title.text, paper.citekey) == ("BERT: It's Deep", "lee2020")
    patched = with_field(EditedFile.of("a.md", text.encode()), "year", "2019")
    assert read(patched).fields == parse_note(text, "a.md").fields | {"year": "2019"}


def test_fields_in_the_body_count_in_an_imported_note_or_as_dataview_fields():
    body = (
        "> [!info]\n> **URL**{0} [link](http://arxiv.org/abs/2010.04240v2)\n> **DOI**{0} 10.1000/X"
    )
    for paper in (paper_of(body.format("::")), paper_of(body.format(":"), "@lee2020")):
        assert (str(paper.arxiv), paper.doi) == ("2010.04240v2", "10.1000/x")
    assert paper_of(body.format(":")).arxiv is None
    assert paper_of(body.format("::") + "\nurl:: arxiv.org/abs/2011.00001").arxiv is None


def test_a_blogs_author_and_a_templates_placeholders_name_no_paper():
    assert paper_of("---\nauthor: Jane Doe\narxiv: 2010.04240\n---\n").first_author is None
    template = '---\ncitekey: {{citekey}}\nauthors: "<% tp.x %>, {{y}}"\n---\n# {{title}}\n'
    paper = paper_of(template, "template")
    assert (paper.citekey, paper.first_author, paper.other_titles) == (None, None, ["template"])


def test_a_relation_may_be_a_wikilink():
    note = parse_note(
        '---\nsource: ["[[Papers/@lee2020#Results|Lee]]", [[LIT-001]]]\n---\n', "a.md"
    )
    assert linked_notes(note, "source") == ["@lee2020", "LIT-001"]


def test_a_citation_key_in_prose_names_a_document():
    prose = "pass@10 by me@lab24.org, with @torch.compile.\n[[Papers/@lee2020|Lee]]; [@kimDeep19a]."
    assert ids_in(prose) == {"@lee2020": 2, "@kimDeep19a": 2}


def test_a_number_beside_another_papers_citation_key_is_that_papers():
    def doubts(text):
        results = NoteResults(list(paragraphs_of(text)), {"@lee2020"}, Conventions())
        return [it.doubt for it in results.sentences([])]

    assert doubts("[[@kim2021]] reaches 27.1 BLEU.") == ["another paper"]
    assert doubts("[[@lee2020]] reaches 27.1 BLEU.") == [None]


def test_folders_are_left_out_by_the_setting_and_by_obsidians_own(lab):
    kept = ["Papers/@lee2020.md", "Papers/old/a.md", "Papers/Templates/a.md"]
    left_out = [".trash/a.md", "Templates/a.md", "My [t]/a.md", "Papers/daily/a.md", "old/a.md"]
    for name in (*kept, *left_out, "Plan.excalidraw.md", "Papers/draft 1.md"):
        lab.write(f"record/{name}", "Words.")
    lab.write("record/.obsidian/templates.json", '{"folder": "Templates"}')
    templater = "record/.obsidian/plugins/templater-obsidian/data.json"
    lab.write(templater, '{"templates_folder": "My [t]"}')
    lab.write("remeasure.toml", '[notes]\nexclude = ["Daily/", "/old", "draft *.md"]')
    found = record_files(lab.project, None, load_settings(lab.project), lambda _: False)
    assert {str(it.relative_to(found.folder)) for it in found.paths} == set(kept)
