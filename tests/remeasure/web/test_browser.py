"""The pages in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)
NOTE = "---\ntitle: A note\nversion: 1\n---\n\nThe new backbone is worth 2.3 points.\n"
OWN_CHECK = "select 'rule/' || n as subject, 'Rule ' || n as message from range(4) as rules (n)"

pytestmark = pytest.mark.skipif(
    not CHROMIUM, reason="No chromium on PATH, so the review pages were not tried in a browser."
)


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    stated = "    stated_in: [{doc: LIT-1, quote: 2.3 points}]\n"
    lab.write("papers/vision.yaml", lab.vision_paper + stated)
    lab.write("record/LIT-1.md", NOTE)
    lab.write("checks/own.sql", OWN_CHECK)
    lab.check()
    return lab


@pytest.fixture(scope="module")
def page(lab, serving):
    expect.set_options(timeout=60_000)
    with serving(lab) as client, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(base_url=str(client.base_url))
        page.goto(client.printed_address)
        yield page
        browser.close()


def test_a_ticket_is_opened_read_accepted_and_applied_and_the_next_check_resolves_it(page, lab):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto("/")
    page.get_by_role("link", name="but the arms also differ in augment").click()
    expect(page.locator("mark")).to_have_text("2.3 points")
    expect(page.get_by_role("row", name="augment")).to_contain_text("not credited")
    page.wait_for_load_state()
    assert page.get_by_alt_text("The reported effect").evaluate("it => it.naturalWidth") > 0

    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#status")).to_contain_text("accepted")
    assert (lab.root / "record/LIT-1.md").read_text() == NOTE
    page.get_by_role("button", name="Apply this patch").click()
    expect(page.locator(".history")).to_contain_text("Applied")
    assert "version: 2" in (lab.root / "record/LIT-1.md").read_text()

    page.get_by_role("main").get_by_role("button", name="Check again").click()
    expect(page.locator("#status")).to_contain_text("resolved")
    assert lab.column("select status from tickets where document = 'LIT-1'") == ["resolved"]
    assert complaints == []


def test_the_inbox_is_worked_through_by_keyboard(page, lab):
    def keys(*pressed):
        for key in pressed:
            page.keyboard.press(key)

    page.goto("/?check=own")
    keys("a")
    expect(page.get_by_role("status")).to_have_text("Select at least one ticket.")
    keys("j", "x", "j", "x", "d")
    page.keyboard.type("a known rule")
    keys("Enter")
    expect(page.get_by_role("link", name="Dismissed 2")).to_be_visible()
    keys("a")
    expect(page.get_by_role("link", name="Accepted 1")).to_be_visible()
    expect(page.get_by_role("link", name="To work on 1")).to_be_visible()
    with page.expect_navigation():
        keys("Enter")
    keys("c")
    page.keyboard.type("<b>ask</b>")
    keys("Control+Enter")
    expect(page.locator(".history")).to_contain_text("<b>ask</b>")
    expect(page.get_by_role("heading", level=1)).to_have_text("Rule 3")
    decided = lab.rows(
        "select status, reason from tickets where check_name = 'own' order by subject"
    )
    assert [tuple(it.values()) for it in decided] == [
        *[("dismissed", "a known rule")] * 2,
        ("accepted", None),
        ("open", None),
    ]


def test_no_page_is_wider_than_a_phone(page, lab):
    (ticket,) = lab.column("select ticket_id from tickets where document = 'LIT-1'")
    page.set_viewport_size({"width": 360, "height": 700})
    pages = ("/?status=all", "/findings", f"/tickets/{ticket}", "/papers/vision", "/coverage")
    for address in (*pages, "/sql"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address
    page.goto("/papers")
    expect(page.locator("td[data-label]:visible").last).to_be_in_viewport()
