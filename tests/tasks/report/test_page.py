from base64 import b64decode

import pytest
from lxml import etree, html

from tasks.report.page import MOST_TICKETS, write_report

LABEL = "<script>Ours"


def words(element):
    return " ".join(" ".join(element.itertext()).split())


@pytest.fixture(scope="module")
def page(new_lab):
    lab = new_lab()
    lab.write("papers/vision.yaml", lab.vision_paper.replace("Ours", LABEL))
    lab.write("papers/broken.yaml", "id: [")
    lab.write(
        "checks/own.sql",
        "select 'vision/' || range as subject, 'A rule.' as message from range(80)",
    )
    lab.write("studies/s.yaml", lab.vision_study)
    lab.measure({"Baseline": [70.5, "diverged", 73], LABEL: [72, 75, 76]})
    lab.check()
    write_report(lab.project, [])
    return html.fromstring(lab.project.report.read_text())


def test_the_report_stands_alone_and_keeps_text_as_text(page):
    assert not page.xpath("//script")
    assert all(link.startswith(("#", "data:")) for *_, link, _ in page.iterlinks())
    address = page.xpath("//img/@src")[0]
    picture = etree.fromstring(b64decode(address.partition(",")[2]))
    assert LABEL in [it.text for it in picture.iter("{*}text")]


@pytest.mark.parametrize(
    "expected",
    [
        f"{LABEL} 72.00, 75.00, 76.00",
        "70.50, ✕ diverged , 73.00",
        "the arms also differ in augment (crop → mixup)",
        "reduced scale 3 1 failed ≠ not comparable",
        "papers/broken.yaml:",
    ],
)
def test_the_report_shows_every_seed_the_scale_and_what_went_wrong(page, expected):
    assert expected in words(page)


def test_the_report_holds_only_so_many_tickets_and_counts_the_rest(page):
    assert len(page.xpath("//article")) == MOST_TICKETS
    assert f"And {81 - MOST_TICKETS} more tickets" in words(page)


def test_an_empty_project_has_a_report(lab):
    lab.check()
    write_report(lab.project, [])
    assert "Tickets to work on None." in words(html.fromstring(lab.project.report.read_text()))
