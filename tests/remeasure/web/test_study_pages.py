"""What the pages and the report show of a study and of each kind of claim."""

import shutil
from base64 import b64decode
from datetime import UTC, datetime, timedelta

import pytest
from lxml import etree, html
from playwright.sync_api import sync_playwright

from tasks import steps
from tasks.project.results import RunRecord, store_result
from tasks.report.drawing import draw
from tasks.report.page import write_report
from tasks.report.plots import Curve, Curves, HeatMap, Strip, Strips
from tasks.runs.outcomes import RunOutcome

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)
PHONE = 375
PAPER = """\
id: fine
second_hand: true
tables:
  - id: main
    metric: loss
    dataset: books
    grid: |
      |       | dev    | test   |
      | ----- | ------ | ------ |
      | Plain | 1.2340 | 1.5340 |
      | Wide  | 1.2300 | 1.5300 |
      | Deep  | 1.2200 | 1.5200 |
      | Both  | 1.1106 | 1.4106 |
    columns: {dev: {split: dev}, test: {split: test}}
    rows:
      Plain: {factors: {width: 1, depth: 1}}
      Wide: {factors: {width: 2, depth: 1}}
      Deep: {factors: {width: 1, depth: 2}}
      Both: {factors: {width: 2, depth: 2}}
claims:
  - {id: on-test, treatment: Both, baseline: Plain, column: test, credits: [width]}
  - {id: on-dev, treatment: Wide, baseline: Plain, column: dev, credits: [width]}
  - {id: deeper, treatment: Deep, baseline: Plain, column: dev, credits: [depth]}
  - id: spans
    kind: range
    credits: [width]
    low: "0.3"
    high: "9"
    measure: relative_percent
    column: dev
    pairs: [{treatment: Wide, baseline: Plain}, {treatment: Both, baseline: Deep}]
  - {id: wins, kind: tally, treatment: Wide, baseline: Plain, credits: [width]}
  - {id: near, kind: tally, treatment: Plain, baseline: Wide, credits: [width],
     within: "0.01", holds_in: 1}
  - {id: falls, kind: trend, metric: loss, factor: depth, direction: falls}
  - {id: said, kind: value, value: 223M}
"""
STUDY = """\
id: both-splits
tests: [fine/on-test, fine/on-dev, fine/deeper]
trainer: {command: [train]}
scale: full
seeds: 3
"""
DEV = {"Plain": 1.2341, "Wide": 1.2302, "Deep": 1.2203, "Both": 1.1104}
NOISE = {"Plain": (-49, 0, 49), "Wide": (20, -50, 30), "Deep": (40, 10, -50), "Both": (0, 45, -45)}


def store(lab, run):
    dev = DEV[run.arm] + NOISE[run.arm][run.seed - 1] / 1e5
    kept = ("run_id", "study_id", "arm", "factors", "seed", "scale", "dataset", "config")
    record = RunRecord(
        **{key: getattr(run, key) for key in kept},
        status="completed",
        metrics=[
            {"name": "loss", "split": split, "value": value}
            for split, value in (("dev", dev), ("test", dev + 0.3))
        ],
        trainer={},
        device="cpu",
        seconds=1,
        finished_at=datetime.now(UTC),
    )
    store_result(lab.project, record)


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    lab.write("papers/fine.yaml", PAPER)
    lab.write("studies/fine.yaml", STUDY)
    lab.write("papers/vision.yaml", lab.vision_paper)
    lab.write("studies/vision.yaml", lab.vision_study)
    planned = lab.plan()
    for run in (it for it in planned if it.study_id == "both-splits"):
        store(lab, run)
    crashed, waiting = [it for it in planned if it.study_id == "rerun"][:2]
    nights = {
        "first": [RunOutcome(crashed, "crashed", "out of memory")],
        "second": [RunOutcome(it, "waiting", "it needs a GPU") for it in (crashed, waiting)],
    }
    for at, (name, outcomes) in enumerate(nights.items()):
        steps.record_night(lab.project, name, datetime.now(UTC) - timedelta(2 - at), outcomes)
    assert lab.check() == ""
    write_report(lab.project, [])
    return lab


@pytest.fixture(scope="module")
def client(lab, serving):
    with serving(lab) as client:
        yield client


@pytest.fixture(scope="module")
def report(lab):
    return html.fromstring(lab.project.report.read_text())


@pytest.fixture(scope="module")
def phone(client):
    if not CHROMIUM:
        pytest.skip("No chromium on PATH, so the pages were not tried in a browser.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield browser.new_page(viewport={"width": PHONE, "height": 700})
        browser.close()


def words(elements):
    return [" ".join(" ".join(it.itertext()).split()) for it in elements]


def test_a_mean_has_the_decimals_of_its_spread_beside_the_papers_number(client, report):
    row = "//tr[th/span='fine · main · dev'][starts-with(normalize-space(th), 'Plain')]/td"
    for page in (client.page("/papers/fine"), report):
        reported, measured, *_ = words(page.xpath(row))
        assert reported.startswith("1.2340 dev loss")
        assert measured == "1.23410 ± 0.00049 full scale"


def test_seeds_and_effects_have_the_decimals_that_tell_them_apart(client):
    page = client.page("/studies/both-splits")
    assert words(page.xpath("//tr[th='Plain']/td"))[0] == "1.53361, 1.53410, 1.53459"
    reported, measured, *_ = words(page.xpath("//tr[contains(th, '/on-test')]/td"))
    assert (reported.split()[0], measured.split()[0]) == ("-0.1234", "-0.1237")
    effect, interval = words(page.xpath("//tr[th='depth']/td"))[1:3]
    low, high = map(float, interval.split(" to "))
    assert low < float(effect) < high and effect.startswith("-0.0668")


@pytest.mark.parametrize(
    ("split", "seed", "claims"), [("test", "1.53410", 1), ("dev", "1.23410", 2)]
)
def test_each_split_has_a_tab_on_which_everything_is_about_it(client, split, seed, claims):
    tabs = client.page("/studies/both-splits").xpath("//nav[@class='tabs']/a")
    (address,) = [it.get("href") for it in tabs if words([it]) == [f"{split} loss"]]
    page = client.page(f"/studies/both-splits{address}")
    titles = words(page.xpath("//h3"))
    assert all(it.count(f"{split} loss") == 1 for it in titles)
    assert sum(it.startswith("The measured effect") for it in titles) == claims
    assert seed in words(page.xpath("//tr[th='Plain']/td"))[0]
    assert bool(page.xpath("//tr[th='depth']")) == (split == "test")


def test_the_report_gives_the_seeds_of_both_splits(report):
    headings = words(report.xpath("//th[starts-with(., 'Each seed')]"))
    assert headings == [f"Each seed's {it} loss, at full scale" for it in ("test", "dev")]


@pytest.mark.parametrize(
    ("claim", "reported"),
    [
        ("spans", "0.3% to 9%"),
        ("wins", "better in 2 of 2"),
        ("near", "within 0.01 in 1 of 2"),
        ("falls", "falls with depth"),
        ("said", "223M"),
    ],
)
def test_every_kind_of_claim_shows_what_is_reported(client, claim, reported):
    cell = f"//tr[contains(th, '/{claim}')]/td[@data-label='Reported']"
    assert client.page("/papers/fine").xpath(cell)[0].text == reported


def test_the_report_marks_second_hand_figures_and_no_others(report):
    rows = words(report.xpath("//tr[td/@data-label='Reported']"))
    assert {("fine" in it, "second-hand" in it) for it in rows} == {(True, True), (False, False)}
    tickets = words(report.xpath("//article/p[1]"))
    assert {("fine/" in it, "second-hand" in it) for it in tickets} == {
        (True, True),
        (False, False),
    }
    picture = etree.fromstring(b64decode(report.xpath("//img/@src")[0].partition(",")[2]))
    assert "reported (second-hand)" in [it.text for it in picture.iter("{*}text")]


def test_a_crashed_run_is_called_crashed_with_its_reason(client, report):
    page = client.page("/studies/rerun")
    crashed, *others = words(page.xpath("//h2[@id='runs']/following::tbody/tr"))
    assert "✕ crashed out of memory" in crashed
    assert page.xpath("//a[.='Its night']/@href") == ["/nights/first", "/nights/second"]
    assert sum("waiting it needs a GPU" in it for it in others) == 1
    assert "1 crashed" in words(page.xpath("//main/p"))[0]
    for shown in (page, report):
        (claim,) = words(shown.xpath("//tr[contains(th, '/gain')]"))
        assert "✕ crashed" in claim and "not run" not in claim
    assert "✕ crashed" in client.words("/studies", "//tr[th/a='rerun']")[0]


def test_on_a_phone_every_verdict_is_on_the_screen(phone, client, lab):
    phone.goto(client.printed_address)
    pages = ("/studies/both-splits", "/studies/rerun", "/studies", "/papers/fine")
    for address in (*(f"{client.base_url}{it}" for it in pages), lab.project.report.as_uri()):
        phone.goto(address)
        edges = phone.locator(".wide .badge").evaluate_all(
            "all => all.map(it => it.getBoundingClientRect().right)"
        )
        assert 0 < min(edges) <= max(edges) <= PHONE, address
        assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE, address


LONG = [
    f"PreNorm + FixNorm + ScaleNorm with WARMUP of {it},000 steps, Xavier init" for it in (4, 8)
]
SHARED = {"title": "", "caption": "", "scale": f"Measured at reduced scale, on {LONG[0]}"}
PLOTS = {
    "curves": Curves(
        **SHARED,
        axis="the_negative_log_likelihood_of_a_subword",
        along="step",
        curves=tuple(
            Curve(label, ((100_000, (1.23401,)), (900_000, (1.23409,))), failed)
            for label in LONG
            for failed in (False, True)
        ),
    ),
    "strips": Strips(
        **SHARED,
        axis=f"{LONG[0]}, treatment minus baseline",
        rows=tuple(
            Strip(
                label, 0.00012341, (0.0001234, 0.0001235), (0.0001234,), 1, 0.0001234, "✕ 1 failed"
            )
            for label in LONG
        ),
        centre_label="measured, with its interval",
        reference=(0.0001233, "copying the source"),
        second_hand=True,
    ),
    "heat map": HeatMap(
        **SHARED,
        axis="cosine",
        along="distance",
        columns=(1,),
        rows=((LONG[0], (1,)), (LONG[1], (2,))),
    ),
}


@pytest.mark.parametrize("kind", PLOTS)
def test_a_plots_legend_and_labels_are_whole_and_overlap_nothing(phone, kind):
    svg = draw(PLOTS[kind])
    phone.set_content(svg[svg.index("<svg") :])
    frame, *boxes = phone.locator("svg, text").evaluate_all(
        "all => all.map(it => ({...it.getBoundingClientRect().toJSON(), text: it.textContent}))"
    )
    text = "".join(it["text"] for it in boxes).replace(" ", "")
    assert all(it.replace(" ", "") in text for it in LONG) and "…" not in text
    for at, box in enumerate(boxes):
        assert overlap(box, frame) > 0.97 * box["width"] * box["height"], box["text"]
        for other in boxes[:at]:
            smaller = min(it["width"] * it["height"] for it in (box, other))
            assert overlap(box, other) < 0.2 * smaller, (box["text"], other["text"])


def overlap(box, other):
    across, down = (
        max(min(box[end], other[end]) - max(box[start], other[start]), 0)
        for start, end in (("left", "right"), ("top", "bottom"))
    )
    return across * down
