"""`remeasure audit --report`."""

from base64 import b64decode

import pytest
from lxml import html

from tests.faulty_papers import PAPERS, write_pdf


def test_the_report_is_one_file_with_the_evidence_and_is_not_audited_itself(lab):
    lab.write("list/<b>emphasis.md", PAPERS["emphasis"])
    lab.write("list/empty.pdf", "")
    write_pdf(lab.root / "list")
    done = lab.command("audit", "list", "--report", "list/report.html", "--format", "json")
    assert done.status == 2
    page = html.fromstring((lab.root / "list/report.html").read_bytes())

    titles = [f"{at}. {it['title']}" for at, it in enumerate(done.json, 1)]
    assert len(titles) == 3
    assert page.xpath("//article/h2/text()") == titles
    assert page.xpath("//mark/text()") == ["74.3"]
    assert len(page.find_class("marked")) == 7
    assert "list/<b>emphasis.md" in page.text_content()
    assert "empty.pdf" in page.find_class("notice")[0].text_content()
    pictures = [it.removeprefix("data:image/png;base64,") for it in page.xpath("//@src")]
    assert [b64decode(it)[1:4] for it in pictures] == [b"PNG"] * 4
    assert not page.xpath("//script | //link | //form | //@href[not(starts-with(., '#'))]")

    (lab.root / "list/paper.pdf").unlink()
    again = lab.command("audit", "list", "--report", "list/report.html")
    assert "Audited 1 document" in again.out
    assert len(html.parse(lab.root / "list/report.html").xpath("//article")) == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("paper.html", "is not a report"),
        ("a.md", "ends in .html"),
        ("nowhere/report.html", "no folder"),
    ],
)
def test_a_report_replaces_no_paper(lab, name, message):
    files = [lab.write("a.md", PAPERS["value"]), lab.write("paper.html", "<p>A paper</p>")]
    before = [it.read_bytes() for it in files]
    done = lab.command("audit", "a.md", "--report", name)
    assert (done.status, done.out) == (2, "")
    assert message in " ".join(done.err.split())
    assert [it.read_bytes() for it in files] == before
