"""What the pages show, on one project whose every name and sentence looks like markup."""

import json
from datetime import UTC, datetime
from urllib.parse import quote, urlsplit

import pytest
from lxml import etree, html

from remeasure.web.comparisons import compare_arms
from remeasure.web.grids import MOST_TABLES, grids_around
from tasks import steps
from tasks.nights.history import record_unrun_night
from tasks.runs.outcomes import RunOutcome
from warehouse.snapshots import reading

ODD = "<blink>$x^$&amp;"
STUDY = "<blink>a?b#c"
NOTE = f"""\
---
title: A note {ODD}
version: 1
---

An earlier paragraph.

We read that the new backbone {ODD} is
worth **2.3
points** on ImageNet.
"""
OWN_CHECK = f"""\
-- severity: error
select 'LIT-1/' || n as subject, 'LIT-1' as document, 'Rule ' || n || ' {ODD}' as message,
    'record/LIT-1.md:6' as location
from range(60) as rules (n)
"""


@pytest.fixture(scope="module")
def lab(new_lab):
    lab, started = new_lab(), datetime.now(UTC)
    paper = lab.vision_paper.replace("Ours", ODD).replace("mixup", json.dumps(ODD))
    stated = "    stated_in: [{doc: LIT-1, quote: worth 2.3 points}]\n"
    lab.write("papers/vision.yaml", f"title: {ODD}\n{paper}{stated}")
    lab.write("papers/broken.yaml", f"id: [{ODD}")
    tables = [{"id": f"t{at}", "grid": "| | x |\n|-|-|\n| a | 1 |"} for at in range(10)]
    lab.write("papers/long.yaml", json.dumps({"id": "long", "tables": tables}))
    lab.write("record/LIT-1.md", NOTE)
    lab.write("checks/own.sql", OWN_CHECK)
    lab.write("studies/s.yaml", lab.vision_study.replace("rerun", json.dumps(STUDY)))
    planned = lab.plan()
    lab.measure({"Baseline": [70, "diverged", 71], ODD: [72, 73, 74]}, STUDY, planned)
    rows = "".join(f"vision,Baseline,{seed},70.{seed},full\n" for seed in range(3))
    rows += "vision,Baseline,0,76.1,rescored\n"
    runs = lab.write("runs.csv", f"paper,row,seed,value,scale\n{rows}")
    lab.command("import-runs", str(runs))
    failed = next(it for it in planned if (it.arm, it.seed) == ("Baseline", 2))
    crashed, waiting = [it for it in planned if it is not failed][:2]
    outcomes = [
        RunOutcome(failed, "finished"),
        RunOutcome(waiting, "waiting", "it needs a GPU"),
        RunOutcome(crashed, "crashed", f"out of {ODD}"),
    ]
    steps.record_night(lab.project, "first", started, outcomes)
    record_unrun_night(lab.project, "missed", datetime.now(UTC), f"It was {ODD}")
    return lab


@pytest.fixture(scope="module")
def client(lab, serving):
    with serving(lab) as client:
        yield client


@pytest.fixture(scope="module")
def confound(lab):
    query = "select ticket_id from tickets where check_name = 'confounded_comparison'"
    return f"/tickets/{lab.column(query)[0]}"


def test_every_page_keeps_text_as_text_and_loads_nothing_from_outside(client, confound):
    assert client.act(f"{confound}/comments", text=ODD).status_code == 303
    study = "/studies/" + quote(STUDY)
    assert study in client.page("/studies").xpath("//tbody//a/@href")
    for address in (
        *(f"/?q={quote(ODD)}", confound, "/papers", "/papers/vision", study, "/nights/first"),
        *("/coverage?outcome=flagged", "/sql?q=from+reported", f"/tickets/{quote(ODD)}"),
    ):
        response = client.get(address)
        page = html.fromstring(response.text)
        assert ODD in page.text_content(), address
        assert not page.xpath("//blink | //script[not(@src)] | //*[@style]"), address
        assert all(link[0] in "/?#" for *_, link, _ in page.iterlinks()), address
        assert (
            "default-src 'none'; script-src 'self'" in response.headers["content-security-policy"]
        )


def test_a_ticket_shows_the_sentence_the_arms_the_cells_and_the_patch(client, confound):
    page = client.page(confound)

    def words(xpath):
        return [" ".join(" ".join(it.itertext()).split()) for it in page.xpath(xpath)]

    assert words("//*[@class='at']") == ["8", "9", "10"]
    assert words("//mark") == ["worth **2.3", "points"]
    assert words("//tr[@class='differs']") == [
        f"augment crop {ODD} ! differs, not credited",
        "backbone resnet convnext ≠ differs, credited",
    ]
    assert words("//td[@class='marked']") == ["76.1 baseline", "78.4 treatment"]
    assert "+version: 2" in words("//*[@class='added']")
    assert "reduced scale" in words("//main")[0]


def test_a_tickets_plots_say_their_scale_and_their_failed_seeds(client, confound):
    texts = []
    for address in client.page(confound).xpath("//img/@src"):
        picture = etree.fromstring(client.get(address).content)
        texts.append([it.text for it in picture.iter("{*}text")])
    reported, effect, seeds = texts[:3]
    assert {"At the paper's scale", "76.1 → 78.4"} <= set(reported)
    assert {"Measured at reduced scale", "reported direction"} <= set(effect)
    assert {"Measured at reduced scale", "✕ 1 of 3 seeds failed", ODD} <= set(seeds)
    assert "reported" not in effect + seeds


def test_a_ticket_of_a_users_check_shows_the_line_that_it_points_at(client, lab):
    (ticket,) = lab.column("select ticket_id from tickets where subject = 'LIT-1/7'")
    shown = client.words(f"/tickets/{ticket}", "//h1 | //*[contains(@class, 'at-issue')]")
    assert shown == [f"Rule 7 {ODD}", "6 An earlier paragraph."]


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({}, 50),
        ({"page": 2}, 12),
        ({"page": 10**30}, 12),
        ({"check": "confounded_comparison"}, 1),
        ({"severity": "error", "q": "rule", "page": 2}, 10),
        ({"severity": "warning", "check": "own"}, 0),
        ({"q": "RULE  lit-1/59"}, 1),
        ({"q": "%"}, 0),
        ({"q": "' or true --"}, 0),
        ({"status": "dismissed"}, 0),
    ],
)
def test_the_inbox_filters_searches_and_pages(client, filters, count):
    assert len(client.page("/", **filters).xpath("//input[@name='ticket']")) == count


def test_next_goes_through_the_inbox_in_its_order(client):
    first, second, *_ = client.page("/", q="rule").xpath("//*[@class='tickets']//a/@href")
    assert client.page(first).xpath("//a[@data-key='j']/@href") == [second]
    assert client.page(second).xpath("//a[@data-key='k']/@href") == [first]


def test_every_page_warns_of_a_file_that_was_skipped(client, confound):
    lists = ("/", "/findings", "/papers", "/studies", "/nights", "/coverage", "/sql")
    for address in (*lists, confound, "/papers/vision", "/tickets/T-none"):
        (warning,) = html.fromstring(client.get(address).text).xpath("//*[@id='left-out']/summary")
        assert "papers/broken.yaml" in warning.text_content(), address


def test_the_inbox_groups_by_paper_and_by_cause(client):
    def headings(**filters):
        return client.words("/", "//*[@class='group']", **filters)

    assert headings() == [f"A note {ODD} LIT-1 · 60 tickets, 50 on this page"]
    assert headings(page=2)[1:] == [f"{ODD} vision · 2 tickets"]
    assert headings(page=2, group="cause") == [
        "own 60 tickets, 10 on this page",
        "A comparison changes more than it credits 1 ticket",
        "A rerun does not give the reported number 1 ticket",
    ]
    assert headings(group="none") == []


def test_search_finds_a_comments_words_and_the_row_shows_the_comment(client, lab):
    (ticket,) = lab.column("select ticket_id from tickets where subject = 'LIT-1/9'")
    for text in ("Ask about the Erratum.", "Asked."):
        assert client.act(f"/tickets/{ticket}/comments", text=text).status_code == 303
    comments = "//*[contains(@class, 'comments')]"
    assert client.words("/", comments, q="erratum rule") == ["2 comments: Ask about the Erratum."]
    assert client.words("/", comments, q=ticket) == ["2 comments: Asked."]


def test_a_papers_cells_carry_their_verdicts_in_words(client):
    cells = client.words("/papers/vision", "//td[contains(@class, 'judged')]")
    assert [it.partition(" ⚑")[0] for it in cells] == [
        "76.1 ✕ not reproduced",
        "78.4 ≠ not comparable",
    ]


def test_a_number_is_shown_beside_both_its_imported_seeds_and_its_released_output(client, lab):
    (ticket,) = lab.column("select ticket_id from tickets where check_name = 'not_reproduced'")
    page = client.page(f"/tickets/{ticket}")
    assert client.words(f"/tickets/{ticket}", "//td[@data-label='Measured']") == [
        "70.10 ± 0.10 full scale",
        "76.10 rescored outputs",
    ]
    studies = page.xpath("//a[starts-with(@href, '/studies/')]/@href")
    plots = page.xpath("//img/@src")
    assert [client.page(it).xpath("//img/@src") for it in studies] == [[it] for it in plots]
    seeds, output = (
        {it.text for it in etree.fromstring(client.get(plot).content).iter("{*}text")}
        for plot in plots
    )
    assert {"Measured at full scale, on imagenet", "3 seeds", "reported"} <= seeds
    assert {"Rescored outputs, on imagenet", "reported"} <= output
    assert not any("seed" in it for it in output)


def test_of_too_many_tables_the_one_at_issue_is_kept(lab):
    marks = {f"long/t{at}/a/x": "baseline" for at in range(9)} | {"long/t9/a/x": "at issue"}
    with reading(lab.project.warehouse) as reader:
        shown = [it.first["table_id"] for it in grids_around(reader, marks)[:MOST_TABLES]]
    assert shown == ["t9", *(f"t{at}" for at in range(MOST_TABLES - 1))]


def test_a_pair_with_no_level_in_either_arm_does_not_make_a_factor_unknown(lab):
    def cell(**factors):
        protocol = dict.fromkeys(("metric", "dataset", "split", "scoring"))
        return {"row_label": "a", "factors": factors, **protocol}

    pairs = [
        {"baseline": cell(code="jax", depth="6"), "treatment": cell(code="jax")},
        {"baseline": cell(), "treatment": cell()},
    ]
    with reading(lab.project.warehouse) as reader:
        (comparison,) = compare_arms(reader, {"credits": []}, pairs)
    depth, code = comparison.aspects
    assert (depth.relation, code.relation) == ("unknown", "same")
    assert code.baseline == "jax; not given for 1 of 2 pairs"


def test_a_skipped_night_says_why_and_is_not_the_latest(client):
    skipped, finished = client.words("/nights", "//tbody/tr")
    assert f"skipped It was {ODD}" in skipped and "finished" in finished
    (page,) = client.words("/nights/missed")
    assert "did not start" in page and "nothing to run" not in page
    assert client.page("/").xpath("//a[.='The latest night']/@href") == ["/nights/first"]


def test_a_night_lists_crashes_first_and_a_diverged_run_as_such(client):
    assert client.words("/nights/first", "//*[@class='tiles']/li")[1] == "1 run crashed"
    crashed, failed, waiting = client.words("/nights/first", "//tbody/tr")
    assert crashed.startswith("✕ crashed") and crashed.endswith(f"out of {ODD}")
    assert failed.startswith("✕ diverged")
    assert waiting.endswith("it needs a GPU")


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [
        ("/tickets/T-none", 404, 'There is no ticket "T-none".'),
        ("/papers/none", 404, 'There is no paper "none".'),
        ("/studies/none", 404, 'There is no study "none".'),
        ("/nights/none", 404, 'There is no night "none".'),
        ("/plots/none.svg", 404, "Reload its page."),
        ("/docs", 404, "Not Found"),
        ("/?page=two", 400, "page: "),
        ("/?status=closed", 400, "status: "),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_so(client, address, status, message):
    response = client.get(address)
    assert response.status_code == status
    assert message in html.fromstring(response.text).get_element_by_id("error").text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "elsewhere.test", "Origin": "http://elsewhere.test"},
        {"Host": "localhost.elsewhere.test"},
    ],
)
def test_another_origin_or_host_changes_and_learns_nothing(client, lab, confound, headers):
    journal = lab.project.journal.read_bytes()
    form = {"ticket": confound.split("/")[-1], "decision": "accepted", "text": "Hello."}
    posts = (
        "/decisions",
        f"{confound}/comments",
        f"{confound}/repair",
        "/check",
        "/queued/1/check",
    )
    responses = [client.post(it, data=form, headers=headers) for it in posts]
    responses += [client.get(it, headers=headers) for it in ("/", confound, "/sql.csv?q=select+1")]
    assert {it.status_code for it in responses} == {403}
    assert len({it.text for it in responses}) == 1
    assert lab.project.journal.read_bytes() == journal


def test_an_action_needs_an_origin_a_small_form_and_leads_nowhere_else(client, confound):
    assert client.post("/check").status_code == 403
    assert client.act(f"{confound}/comments", text="x" * 2**20).status_code == 413
    headers = {"Origin": str(client.base_url), "Referer": "http://elsewhere.test//elsewhere.test"}
    response = client.post(f"{confound}/comments", data={"text": "Seen."}, headers=headers)
    assert urlsplit(response.headers["location"]).hostname == "127.0.0.1"


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"decision": "dismissed", "ticket": "T-none", "reason": " "}, "needs a reason"),
        ({"decision": "accepted"}, "Select at least one ticket."),
        ({"decision": "accepted", "ticket": "T-none"}, "There is no ticket"),
        ({"decision": "resolved", "ticket": "T-none"}, "decision: "),
    ],
)
def test_a_decision_that_cannot_be_made_says_why(client, form, message):
    response = client.act("/decisions", **form)
    assert (response.status_code, message in response.text) == (400, True)


def test_a_patch_that_was_not_the_one_shown_is_not_written(client, lab, confound):
    assert client.act(f"{confound}/repair", choice=1, token="another").status_code == 400
    assert (lab.root / "record/LIT-1.md").read_text() == NOTE
