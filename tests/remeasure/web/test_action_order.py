"""Deciding by keyboard in a real Chromium, mostly while a check holds the writer's lock."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tasks import steps
from tasks.tickets import tables
from tasks.tickets.journal import Event, Journal
from tests.remeasure.web.test_browser import CHROMIUM, OFFLINE
from warehouse.writer import writing

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="No chromium on PATH.")

# Each test searches for a paper of its own.
SIZES = dict.fromkeys(("order", "lost", "busy", "escape", "last", "gone", "undo"), 3)
SIZES |= {"pages": 53, "whole": 53}
RULES = " union all ".join(
    f"select format('{paper}/{{:02}}', n) as subject, '{paper}-' || n as message"
    f" from range({size}) as rules (n)"
    for paper, size in SIZES.items()
)
HINTS = "-- severity: info\nselect 'hint/' || n as subject, 'hint-' || n as message"


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    lab.write("checks/own.sql", RULES)
    lab.write("checks/hints.sql", f"{HINTS} from range(3) as hints (n)")
    lab.check()
    return lab


@pytest.fixture(scope="module")
def browsing(lab, serving):
    expect.set_options(timeout=60_000)
    with serving(lab) as client, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(base_url=str(client.base_url))
        page.goto(client.printed_address)
        yield page
        browser.close()


@pytest.fixture
def page(browsing):
    errors = []
    browsing.on("pageerror", lambda it: errors.append(it))
    yield browsing
    assert errors == []


def keys(page, *pressed):
    """A key, or else words to type."""
    for it in pressed:
        if it.endswith("."):
            page.keyboard.type(it)
        else:
            page.keyboard.press(it)


def go(page, key):
    with page.expect_navigation():
        keys(page, key)


def ids(lab, paper):
    query = "select ticket_id from tickets where starts_with(subject, ?) order by subject"
    return lab.column(query, f"{paper}/")


def decided(lab, paper):
    query = "select status, reason from tickets where starts_with(subject, ?) order by subject"
    return [tuple(it.values()) for it in lab.rows(query, f"{paper}/")]


def tab(page, name):
    expect(page.get_by_role("link", name=name, exact=True)).to_be_visible()


def in_focus(page, title):
    expect(page.get_by_role("link", name=title, exact=True)).to_be_focused()


def test_decisions_keep_their_order_across_pages(page, lab):
    first, second, _ = ids(lab, "order")
    page.goto(f"/tickets/{first}?q=order")
    with writing(lab.project.warehouse):
        # More than a browser has connections, none of which a waiting decision may hold.
        keys(page, *["a", "d", "Known.", "Enter"] * 4)
        go(page, "j")
        keys(page, "a")
        go(page, "k")
        keys(page, "a")
    expect(page.locator(".history li")).to_have_count(10)
    events = lab.rows("select ticket_id, event from ticket_events where event <> 'opened'")
    assert [tuple(it.values()) for it in events if it["ticket_id"] in (first, second)] == [
        *[(first, "accepted"), (first, "dismissed")] * 4,
        (second, "accepted"),
        (first, "accepted"),
    ]


def test_a_decision_that_fails_after_j_is_reported_until_it_is_discarded(page, lab):
    first, *_ = ids(lab, "lost")
    page.goto(f"/tickets/{first}?q=lost")
    with writing(lab.project.warehouse) as check:
        keys(page, "d", "A long reason.", "Enter")
        go(page, "j")
        Journal.read(lab.project).append([Event(ticket_id=first, event="resolved")])
        tables.catch_up(lab.project, check)
        check.publish()
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text(f"Not saved: Dismiss {first} A long reason.")
    go(page, "j")
    expect(alert).to_contain_text("is resolved")
    alert.get_by_role("button", name="Discard").click()
    page.reload()
    expect(alert).to_be_empty()


def test_a_decision_that_gets_no_answer_can_be_tried_again(page, lab):
    page.goto("/?q=gone")
    page.route("**/decisions", lambda route: route.abort())
    keys(page, "j", "d", "Known.", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("No answer came.")
    page.unroute("**/decisions")
    keys(page, "a")
    tab(page, "Accepted 1")
    page.get_by_role("button", name="Try again").click()
    tab(page, "Dismissed 1")
    assert decided(lab, "gone") == [("dismissed", "Known."), ("accepted", None), ("open", None)]


def test_rows_that_are_being_saved_cannot_be_selected(page, lab):
    page.goto("/?q=busy")
    with writing(lab.project.warehouse):
        keys(page, "j", "d", "Known.", "Enter", "X")
        expect(page.locator("#selected")).to_have_text("2 selected")
        page.reload()
        keys(page, "j", "g")
        expect(page.locator("#selected")).to_have_text("2 selected")
        keys(page, "a")
    expect(page.get_by_text("No ticket here matches")).to_be_focused()
    assert decided(lab, "busy") == [("dismissed", "Known."), *[("accepted", None)] * 2]


def test_escape_abandons_the_row_and_the_reason(page, lab):
    page.goto("/?q=escape")
    keys(page, "j", "d", "Abandoned.", "Escape")
    in_focus(page, "escape-0")
    expect(page.locator("#reason")).to_be_empty()
    keys(page, "j", "a")
    tab(page, "Accepted 1")
    assert decided(lab, "escape") == [("open", None), ("accepted", None), ("open", None)]


def test_deciding_the_last_row_keeps_the_focus_in_the_list(page):
    page.goto("/?q=last")
    keys(page, "j", "j", "j", "d", "Known.", "Enter")
    tab(page, "Dismissed 1")
    in_focus(page, "last-1")


def test_up_returns_to_the_tickets_page_and_row(page, lab):
    page.goto("/?q=pages&page=2")
    keys(page, "j", "j")
    go(page, "Enter")
    go(page, "u")
    in_focus(page, "pages-51")
    keys(page, "d", "Escape")
    in_focus(page, "pages-51")
    go(page, "Enter")
    keys(page, "a")
    expect(page.locator("#status")).to_contain_text("done")
    go(page, "u")
    in_focus(page, "pages-52")


def test_a_group_is_decided_whole_though_it_fills_two_pages(page, lab):
    page.goto("/?q=whole")
    keys(page, "j", "g")
    expect(page.locator("#selected")).to_have_text("53 selected, 3 of them on other pages")
    keys(page, "d", "One cause.", "Enter")
    tab(page, "Dismissed 53")
    keys(page, "z")
    tab(page, "Open 53")


def test_a_dismissed_ticket_is_reopened_on_its_page_and_in_the_list(page, lab):
    first, *_ = tickets = ids(lab, "undo")
    steps.decide_tickets(lab.project, tickets, "dismissed", "Known.")
    page.goto(f"/tickets/{first}")
    keys(page, "r")
    expect(page.locator(".history")).to_contain_text("Reopened")
    page.goto("/?q=undo&status=dismissed")
    keys(page, "j", "r")
    tab(page, "Open 2")
    assert decided(lab, "undo") == [("open", None), ("open", None), ("dismissed", "Known.")]


def test_findings_are_confirmed_dismissed_and_put_back_with_the_same_keys(page, lab):
    page.goto("/?q=hint")
    go(page, "t")
    keys(page, "j", "a", "d", "Wrong.", "Enter")
    tab(page, "To confirm 1")
    in_focus(page, "hint-2")
    assert decided(lab, "hint") == [("open", None), ("dismissed", "Wrong.")]
    keys(page, "z")
    tab(page, "To confirm 2")
    tab(page, "To work on 1")


def test_check_again_names_a_file_that_fails_to_load(page, lab):
    lab.write("papers/broken.yaml", "id: [")
    page.goto("/papers")
    page.get_by_role("button", name="Check again").click()
    expect(page.get_by_role("status")).to_contain_text("The check is incomplete.")
    expect(page.locator("#left-out summary")).to_contain_text("papers/broken.yaml")
