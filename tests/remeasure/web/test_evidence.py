"""The evidence for unaided findings, their PDF pages, and correcting them from their pages."""

import io
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from remeasure.web.pdf_pages import CellMark, PdfPage, draw_page
from tasks.project.problems import InputError
from tests.faulty_papers import PAPERS, SENTENCE, add_paper, write_pdf
from tests.remeasure.web.test_browser import CHROMIUM, OFFLINE
from tests.tasks.read.pdf.pages import Page

MARKUP = "<script>alert(1)</script>"
ODD = 'Kelp"><blink>Net'
# What is printed, what follows, the marked words, and how many tables and marked cells there are.
SHOWN = {
    "average": ("79.1", "75.10", [], 1, 4),
    "total": ("1985", "1885", [], 1, 4),
    "across": ("77.1", "75.10", [], 2, 4),
    "shares": ("31.2; 45.9; 32.9", "a total of 100", [], 1, 3),
    "difference": ("+15.5", "+13.5", [], 1, 3),
    "slip": ("6.91", "69.1", [], 1, 1),
    "emphasis": ("69.1", "70.9", [], 1, 2),
    "conflict": ("69.1", "69.7", [], 2, 2),
    "quotation": ("57.1", "57.7", [], 2, 2),
    "value": ("74.3", "74.8", ["74.3"], 1, 1),
    "gain": ("5.2", "3.2", ["5.2"], 1, 2),
    "ranking": ("60.2", "64.9", ["outperforms"], 1, 2),
    "credit": ("74.0", "71.2", ["gating", "71.2", "74.0"], 1, 2),
    "noted": ("74.3", "74.8", ["74.3"], 1, 1),
}


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    for kind in [*SHOWN, "source"]:
        add_paper(lab, kind)
    add_paper(lab, "average", "browsed")
    # A gap this small may be a slip in rounding, and so is `info`.
    for name in ("slight", "slighter"):
        add_paper(lab, "shares", name)
        lab.edit(f"sources/{name}.md", "45.9|32.9", "45.9|23.1")
    add_paper(lab, "value", "moved")
    add_paper(lab, "value", "markup")
    lab.edit("sources/markup.md", "So it wins.", f"So `{MARKUP}` wins.")
    path = add_paper(lab, "conflict", "odd")
    path.write_text(f"{path.read_text()}title: {ODD}\n")
    lab.write("sources/odd.md", PAPERS["conflict"].replace("KelpNet", f"`{ODD}`"))
    write_pdf(lab.root / "sources")
    lab.write("papers/pdf.yaml", "id: pdf\nsource: sources/paper.pdf\n")
    assert lab.check() == ""
    return lab


@pytest.fixture(scope="module")
def client(lab, serving):
    with serving(lab) as client:
        yield client


def address(lab, paper_id, check="%"):
    (found,) = lab.column(
        "select coalesce('/findings/' || confirm_as, '/tickets/' || ticket_id)"
        " from internal.findings left join internal.tickets using (finding_key)"
        " where split_part(findings.subject, '/', 1) in ($1, 'LIT-' || $1)"
        " and findings.check_name like $2",
        *(paper_id, check),
    )
    return found


@pytest.mark.parametrize("kind", SHOWN)
def test_each_kind_shows_its_numbers_words_and_cells(lab, client, kind):
    printed, expected, words, tables, cells = SHOWN[kind]
    page = client.page(address(lab, kind))
    assert page.xpath("//table[contains(@class, 'numbers')]//b/text()") == [printed, expected]
    assert page.xpath("//mark/text()") == words
    assert len(page.find_class("marked-table")) == tables
    assert len(page.find_class("marked")) == cells
    # Three digits leave a slipped point in doubt, so nothing is ruled out for it.
    assert bool(page.xpath("//ul[@class='ruled-out']/li")) == (kind != "slip")
    assert "Ruled out:" not in page.text_content()
    assert page.xpath("//form[contains(@action, '/corrections')]")


def test_a_sentence_stands_once_in_its_paragraph_and_stays_text(lab, client):
    page = client.page(address(lab, "markup"))
    quoted = page.xpath("//blockquote/p")[0].text_content()
    assert quoted.startswith(f"Table 1 gives the accuracy of each model. {SENTENCE}")
    assert MARKUP in quoted
    assert page.text_content().count(SENTENCE) == 1
    assert not page.xpath("//main//script")


def test_a_page_names_its_paper_and_the_last_one_leads_back_to_the_inbox(lab, client):
    for paper_id, up in (("total", "/?"), ("slighter", "/findings?")):
        page = client.page(address(lab, paper_id), q=f"{paper_id}/")
        assert page.xpath("//*[@id='paper']/a/@href") == [f"/papers/{paper_id}"]
        assert page.xpath("//nav/a[@data-key='j']/@href")[0].startswith(up)


def test_a_quoted_row_stands_before_its_source(lab, client):
    titles = client.words(address(lab, "quotation"), "//section/p[@class='title']")
    assert [it.split()[3] for it in titles] == ["quotation", "source"]


def submit(client, page_address, **answers):
    form = client.page(page_address).xpath("//form[contains(@action, '/corrections')]")[0]
    return client.act(form.action, **dict(form.form_values()) | answers)


def test_an_info_finding_has_a_page_on_which_it_is_corrected_or_confirmed(lab, client):
    corrected, confirmed = (address(lab, it) for it in ("slight", "slighter"))
    done = submit(client, corrected, shares="false")
    assert done.headers["location"].endswith(f"{corrected}?done=corrected")
    assert "no longer finds it" in client.words(corrected, done="corrected")[0]
    assert client.get(corrected).status_code == 404

    form = client.page(confirmed).xpath("//form[@action='/findings/decisions']")[0]
    assert client.act(form.action, **dict(form.form_values()), decision="confirmed").is_redirect
    assert "now the ticket" in client.words(confirmed, done="confirmed")[0]
    offered = client.page(confirmed, done="confirmed").xpath("//form[@action='/decisions']")
    assert [it.fields["ticket"] for it in offered] == [confirmed.rpartition("/")[2]]
    ticket = confirmed.replace("findings", "tickets")
    assert client.get(confirmed).headers["location"].endswith(ticket)
    assert client.page(ticket).find_class("marked")


def test_a_page_says_when_a_correction_explains_nothing_or_is_refused(lab, client):
    ticket = address(lab, "conflict")
    refused = submit(client, ticket, system="Wren", token="stale")
    assert (refused.status_code, "has changed" in refused.text) == (400, True)
    done = submit(client, ticket, origin="own")
    assert done.headers["location"].endswith(f"{ticket}?done=corrected")
    assert "still stands" in client.words(ticket, "//*[@id='outcome']", done="corrected")[0]


def test_naming_another_cell_leads_to_the_finding_on_that_cell(lab, client):
    form = client.page(address(lab, "moved")).xpath("//form[.//select]")[0]
    done = client.act(form.action, **dict(form.form_values()) | {"about.row": "ConvNet"})
    (page,) = client.words(done.headers["location"])
    assert "The text says 74.3, but Table 1 has 71.6" in page and "still stands" in page


def test_titles_labels_and_answers_stay_text(lab, client):
    ticket, answer = address(lab, "odd", "conflicting%"), f"{ODD} #2: {{x}}"
    assert submit(client, ticket, system=answer).is_redirect
    shown = dict.fromkeys((ticket, "/?status=all", "/papers/odd", "/results?q=blink"), ODD)
    shown[f"/systems/{quote(answer, safe='')}"] = answer
    for page_address, text in shown.items():
        page = client.page(page_address)
        assert text in page.text_content() and not page.xpath("//blink"), page_address
    assert answer in client.words(ticket, "//*[@class='history']")[0]


@pytest.mark.skipif(not CHROMIUM, reason="No chromium on PATH.")
def test_a_correction_in_a_browser_resolves_the_ticket(lab, client):
    ticket, complaints = address(lab, "browsed"), []
    before = (lab.root / "papers/browsed.yaml").read_text()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(base_url=str(client.base_url))
        page.goto(client.printed_address)
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(ticket)
        page.get_by_role("button", name="It is a weighted mean").click()
        expect(page.locator("#status")).to_contain_text("resolved", timeout=120_000)
        expect(page.locator(".history")).to_contain_text("derived: weighted")
        browser.close()
    after = (lab.root / "papers/browsed.yaml").read_text()
    assert after.endswith("derived: weighted\n") and after.startswith(before)
    assert complaints == []


def outlined(png):
    """The box around all that is outlined in red, as shares of the picture's width and height."""
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)
    ys, xs = np.nonzero((pixels[..., 0] > 150) & (pixels[..., 1] < 90) & (pixels[..., 2] < 60))
    height, width, _ = pixels.shape
    return xs.min() / width, ys.min() / height, xs.max() / width, ys.max() / height


def test_a_pdfs_page_is_drawn_with_only_the_right_places_marked(lab, client):
    def whole_page(check):
        _, whole = client.page(address(lab, "pdf", check)).xpath("//figure//img/@src")
        return client.get(whole).content

    with ThreadPoolExecutor() as pool:
        average, prose = map(outlined, pool.map(whole_page, ("arith%", "prose%")))
    # The text runs from 93 to 698 points down the page, and the table's last row is at 287.
    assert 0.3 < average[1] < average[3] < 0.37
    assert prose[1] < 0.05 and prose[3] == pytest.approx(average[3], abs=0.01)


def test_a_sentence_is_followed_onto_the_next_page(tmp_path):
    page = Page(tmp_path)
    page.prose(72, 100, 30)
    page.canvas.showPage()
    page.text(72, 100, "After a long day, KelpNet reaches 74.3 on the reef.")
    page.canvas.save()
    sentence = ("After a long day, KelpNet reaches ", "74.3", " on the reef.")
    left, _, right, _ = outlined(draw_page(page.path, PdfPage("a.pdf", 1, (sentence,), ()), False))
    assert 0.55 < left < right < 0.78


def test_a_page_that_cannot_be_drawn_is_an_error_with_its_name(tmp_path):
    path, cell = write_pdf(tmp_path), CellMark("79.1", (), 0, True)
    with pytest.raises(InputError, match=r"Page 9 of a\.pdf cannot be drawn"):
        draw_page(path, PdfPage("a.pdf", 9, (), (cell,)), False)


def test_a_pdf_that_has_changed_or_gone_is_not_shown_and_no_paper_is_read(lab, client):
    ticket, path = address(lab, "pdf", "arith%"), lab.root / "sources/paper.pdf"
    part, _ = client.page(ticket).xpath("//figure//img/@src")
    assert client.get(part).headers["content-type"] == "image/png"
    assert client.get(part.replace("/1.png", "/0.png")).status_code == 404
    for change, words in (
        (lambda: path.write_text(PAPERS["value"]), "changed"),
        (path.unlink, "No such"),
    ):
        change()
        assert words in client.words(ticket, "//figcaption")[0]
        assert client.page(ticket).find_class("marked")
        assert client.get(part).status_code == 404
